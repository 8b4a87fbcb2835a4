// The device primitives that the kernels use, once for each language. This is the only kernel
// header that knows a vendor. The macros that classify compiler, language and pass come from
// scanfold-probe, which identifies toolchains with them.
//
// A language provides:
//   SF_DEVICE, SF_UNROLL   qualifiers for device functions and loops
//   Word                   the widest integer that every device loads and stores atomically
//   Thread<Width>          position, shuffle, vote and barrier; a warp has `Width` lanes
//   load_relaxed, store_relaxed, store_to_host, fetch_increment, fence    memory ordering
//   load_pair, store_pair                                                 the same, two words
//   load_vector, store_vector, forget                                     bulk data
//   start_copy, finish_copies, prefetch_vectors                           bulk data, in advance
//   set_shared_bits, highest_bit, count_bits, smaller_halves, add_bytes
#ifndef SCANFOLD_TARGET_HPP
#define SCANFOLD_TARGET_HPP

#include <scanfold/detect.hpp>

#if SF_LANGUAGE_SYCL
#include <sycl/sycl.hpp>
#elif SF_LANGUAGE_HIP && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#if SF_LANGUAGE_CUDA || SF_LANGUAGE_HIP
#define SF_DEVICE __device__ __forceinline__
#else
#define SF_DEVICE inline __attribute__((always_inline))
#endif
#define SF_UNROLL _Pragma("unroll")
#define SF_PRAGMA(text) _Pragma(#text)
#define SF_UNROLL_BY(count) SF_PRAGMA(unroll count)
#define SF_NO_UNROLL SF_UNROLL_BY(1)
// For loops whose every step is a shuffle. SYCL compiles when the program runs, and its CPU device
// takes long over each one.
#if SF_LANGUAGE_SYCL
#define SF_UNROLL_SHUFFLES SF_NO_UNROLL
#else
#define SF_UNROLL_SHUFFLES SF_UNROLL
#endif

namespace scanfold {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

template <int N>
struct alignas(N % 4 == 0 ? 16 : 4) Words {
  u32 word[N];
};

// The 16 bytes that a lane moves at once.
using Vector = Words<4>;

#if SF_LANGUAGE_CUDA || SF_LANGUAGE_HIP

using Word = u64;

// GFX9 and older have 64 lanes, and HIP gives later chips 32. ROCm 7 has no macro for the width.
#if SF_PASS_AMDGCN && (defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__))
constexpr int kNativeWidth = 64;
#else
constexpr int kNativeWidth = 32;
#endif

template <int Width>
struct Thread {
  static constexpr int kWidth = Width;
  // The shuffle shows the compiler that the whole warp agrees, so that what follows from it lives
  // in uniform registers and branches on it are known not to diverge.
  const u32 warp_index = shuffle(threadIdx.x / Width, 0);
  SF_DEVICE u32 index() const { return threadIdx.x; }
  SF_DEVICE u32 lane() const { return threadIdx.x % Width; }
  SF_DEVICE u32 warp() const { return warp_index; }
  SF_DEVICE u32 warps() const { return blockDim.x / Width; }
  SF_DEVICE u32 block() const { return blockIdx.x; }
  SF_DEVICE u32 blocks() const { return gridDim.x; }
  SF_DEVICE void barrier() const { __syncthreads(); }
  // The first lane where `condition` holds, or Width. The whole warp must call it.
  SF_DEVICE u32 first_lane_where(bool condition) const {
#if SF_LANGUAGE_CUDA
    return __clz(__brev(__ballot_sync(~0u, condition)));
#else
    const u64 lanes = __ballot(condition);
    return lanes ? __builtin_ctzll(lanes) : Width;
#endif
  }
  // The word that lane `from` holds. The whole warp must call it.
  SF_DEVICE u32 shuffle(u32 word, u32 from) const {
#if SF_LANGUAGE_CUDA
    return __shfl_sync(~0u, word, from);
#else
    return __shfl(word, from, Width);
#endif
  }
};

SF_DEVICE u32 fetch_increment(u32* counter) { return atomicAdd(counter, 1u); }
SF_DEVICE void set_shared_bits(u32* word, u32 bits) { atomicOr(word, bits); }
SF_DEVICE void fence() { __threadfence(); }
SF_DEVICE u32 count_bits(u32 word) { return __popc(word); }
SF_DEVICE u32 highest_bit(u32 word) { return 31 - __clz(word); }

#endif

#if SF_LANGUAGE_CUDA

SF_DEVICE u32 load_relaxed(const u32* from) {
  u32 value;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
  return value;
}
SF_DEVICE u64 load_relaxed(const u64* from) {
  u64 value;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(from) : "memory");
  return value;
}
SF_DEVICE void store_relaxed(u32* to, u32 value) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(to), "r"(value) : "memory");
}
SF_DEVICE void store_relaxed(u64* to, u64 value) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(to), "l"(value) : "memory");
}
// PTX gives a volatile access relaxed ordering at system scope.
SF_DEVICE void store_to_host(Word* to, Word value) { *static_cast<volatile Word*>(to) = value; }

SF_DEVICE Vector load_vector(const Vector* from) {
  const uint4 v = *reinterpret_cast<const uint4*>(from);
  return {{v.x, v.y, v.z, v.w}};
}
SF_DEVICE void store_vector(Vector* to, Vector v) {
  // The compiler leaves this store where it is, so that it overlaps the work after it.
  __stwb(reinterpret_cast<uint4*>(to), make_uint4(v.word[0], v.word[1], v.word[2], v.word[3]));
}
// Stops the compiler from keeping values derived from `v` alive, at the price of registers.
SF_DEVICE void forget(Vector& v) {
  asm volatile("" : "+r"(v.word[0]), "+r"(v.word[1]), "+r"(v.word[2]), "+r"(v.word[3]));
}

#elif SF_LANGUAGE_HIP

// Clang has deprecated HIP's own atomics, and ROCm 5's has no others.
#if __has_builtin(__scoped_atomic_load_n)
#define SF_ATOMIC(verb, scope, hip_scope, ...) \
  __scoped_atomic_##verb##_n(__VA_ARGS__, __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope)
#else
#define SF_ATOMIC(verb, scope, hip_scope, ...) \
  __hip_atomic_##verb(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_##hip_scope)
#endif

template <class T>
SF_DEVICE T load_relaxed(const T* from) {
  return SF_ATOMIC(load, DEVICE, AGENT, from);
}
template <class T>
SF_DEVICE void store_relaxed(T* to, T value) {
  SF_ATOMIC(store, DEVICE, AGENT, to, value);
}
SF_DEVICE void store_to_host(Word* to, Word value) { SF_ATOMIC(store, SYSTEM, SYSTEM, to, value); }

#elif SF_LANGUAGE_SYCL

// 64-bit atomics are optional in SYCL.
using Word = u32;

// Positions come from the sub-group, because SYCL does not say which work-items form one.
template <int Width>
struct Thread {
  static constexpr int kWidth = Width;
  sycl::nd_item<1> item;
  SF_DEVICE u32 index() const { return warp() * Width + lane(); }
  SF_DEVICE u32 lane() const { return item.get_sub_group().get_local_linear_id(); }
  SF_DEVICE u32 warp() const { return item.get_sub_group().get_group_linear_id(); }
  // Without bounds, a loop that steps by the block's size seems endless if that is zero. Intel's
  // CPU device cannot vectorise a kernel with such a loop.
  SF_DEVICE u32 warps() const {
    return sycl::clamp(u32(item.get_local_range(0) / Width), 1u, u32(Width));
  }
  SF_DEVICE u32 block() const { return item.get_group(0); }
  SF_DEVICE u32 blocks() const { return item.get_group_range(0); }
  SF_DEVICE void barrier() const { sycl::group_barrier(item.get_group()); }
  SF_DEVICE u32 first_lane_where(bool condition) const {
    return sycl::reduce_over_group(item.get_sub_group(), condition ? lane() : u32(Width),
                                   sycl::minimum<u32>());
  }
  SF_DEVICE u32 shuffle(u32 word, u32 from) const {
    return sycl::select_from_group(item.get_sub_group(), word, from);
  }
};

using Atomic = sycl::atomic_ref<u32, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                sycl::access::address_space::global_space>;

SF_DEVICE u32 load_relaxed(const u32* from) { return Atomic(*const_cast<u32*>(from)).load(); }
SF_DEVICE void store_relaxed(u32* to, u32 value) { Atomic(*to).store(value); }
// System scope is optional too, so the host waits for the kernel's end instead of polling.
SF_DEVICE void store_to_host(Word* to, Word value) { *to = value; }
SF_DEVICE u32 fetch_increment(u32* counter) { return Atomic(*counter).fetch_add(1u); }
SF_DEVICE void set_shared_bits(u32* word, u32 bits) {
  sycl::atomic_ref<u32, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                   sycl::access::address_space::local_space>(*word)
      .fetch_or(bits);
}
SF_DEVICE u32 count_bits(u32 word) { return sycl::popcount(word); }
SF_DEVICE u32 highest_bit(u32 word) { return 31 - sycl::clz(word); }
SF_DEVICE void fence() {
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
}

#endif

#if SF_LANGUAGE_HIP || SF_LANGUAGE_SYCL

// The same bytes are also accessed as elements, which strict aliasing would otherwise forbid.
using RawVector = u32 __attribute__((vector_size(16), may_alias));

SF_DEVICE Vector load_vector(const Vector* from) {
  const RawVector v = *reinterpret_cast<const RawVector*>(from);
  return {{v[0], v[1], v[2], v[3]}};
}
SF_DEVICE void store_vector(Vector* to, Vector v) {
  *reinterpret_cast<RawVector*>(to) = RawVector{v.word[0], v.word[1], v.word[2], v.word[3]};
}
SF_DEVICE void forget(Vector&) {}

#endif

// Two words at a multiple of their joint size. Each is atomic; CUDA moves both in one request.
SF_DEVICE void load_pair(const Word* from, Word& first, Word& second) {
#if SF_LANGUAGE_CUDA
  asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(from)
               : "memory");
#else
  first = load_relaxed(from);
  second = load_relaxed(from + 1);
#endif
}
SF_DEVICE void store_pair(Word* to, Word first, Word second) {
#if SF_LANGUAGE_CUDA
  asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};"
               :
               : "l"(to), "l"(first), "l"(second)
               : "memory");
#else
  store_relaxed(to, first);
  store_relaxed(to + 1, second);
#endif
}

// The smaller of each 16-bit half.
SF_DEVICE u32 smaller_halves(u32 a, u32 b) {
#if SF_PASS_CUDA
  return __vminu2(a, b);
#else
  return ((a < b ? a : b) & 0xffff0000) | (u16(a) < u16(b) ? u16(a) : u16(b));
#endif
}

// `total` and the four bytes of `word`.
SF_DEVICE u32 add_bytes(u32 total, u32 word) {
#if SF_PASS_CUDA && __CUDA_ARCH__ >= 610
  return __dp4a(word, 0x01010101u, total);
#else
  const u32 pairs = (word & 0x00ff00ff) + (word >> 8 & 0x00ff00ff);
  return total + (pairs & 0xffff) + (pairs >> 16);
#endif
}

// Starts to bring global memory into the last cache, where the device has an engine for that.
SF_DEVICE void prefetch_vectors(const Vector* from, u32 count) {
#if SF_PASS_CUDA && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
               :
               : "l"(__cvta_generic_to_global(from)), "r"(count * u32(sizeof(Vector))));
#endif
}

// A copy from global to shared memory, which its thread may read after `finish_copies`.
#if SF_PASS_CUDA && __CUDA_ARCH__ >= 800
SF_DEVICE void start_copy(Vector* to, const Vector* from) {
  const u32 address = u32(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address), "l"(from) : "memory");
}
SF_DEVICE void start_copy(u32* to, const u32* from) {
  const u32 address = u32(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(address), "l"(from) : "memory");
}
SF_DEVICE void finish_copies() { asm volatile("cp.async.wait_all;" : : : "memory"); }
#else
SF_DEVICE void start_copy(Vector* to, const Vector* from) { *to = load_vector(from); }
SF_DEVICE void start_copy(u32* to, const u32* from) { *to = *from; }
SF_DEVICE void finish_copies() {}
#endif

}  // namespace scanfold

#endif
