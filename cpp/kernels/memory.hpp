// Loads and stores of any size, in the widest units that the address allows.
#ifndef SCANFOLD_KERNELS_MEMORY_HPP
#define SCANFOLD_KERNELS_MEMORY_HPP

#include "args.h"
#include "pack.hpp"

namespace scanfold {

SF_DEVICE void* after_header(const sf_args& args) {
  return static_cast<char*>(args.scratch) + SF_HEADER_BYTES;
}

// The widest unit that divides a size.
template <int Bytes>
constexpr u32 kUnit = kClamp<kLowestBit<Bytes>, 1, kVectorBytes>;

template <u32 Unit>
using Unsigned = typename Either<Unit == 1, u8, typename Either<Unit == 2, u16, u32>::Type>::Type;

template <u32 Unit>
SF_DEVICE bool is_aligned(const void* address) {
  return reinterpret_cast<u64>(address) % Unit == 0;
}

template <int Bytes, u32 Unit>
SF_DEVICE Words<(Bytes + 3) / 4> load_units(const char* from) {
  Words<(Bytes + 3) / 4> bits{};
  SF_UNROLL
  for (u32 at = 0; at < Bytes; at += Unit) {
    if constexpr (Unit == 16) {
      insert(bits.word, at, load_vector(reinterpret_cast<const Vector*>(from + at)));
    } else if constexpr (Unit == 8) {
      insert(bits.word, at, *reinterpret_cast<const u64*>(from + at));
    } else {
      insert(bits.word, at, *reinterpret_cast<const Unsigned<Unit>*>(from + at));
    }
  }
  return bits;
}

// From any address, by aligned words. It may read three bytes more on each side.
template <int Bytes>
SF_DEVICE Words<(Bytes + 3) / 4> load_shifted(const char* from) {
  constexpr int kCount = (Bytes + 3) / 4;
  const u32 shift = reinterpret_cast<u64>(from) % 4;
  const u32* words = reinterpret_cast<const u32*>(from - shift);
  Words<kCount> bits;
  u32 low = words[0];
  SF_UNROLL
  for (int i = 0; i < kCount; ++i) {
    u32 high = 0;
    if (i + 1 < kCount || shift + Bytes > 4 * kCount) high = words[i + 1];
    bits.word[i] = u32((u64(high) << 32 | low) >> 8 * shift);
    low = high;
  }
  return bits;
}

// A scalar is aligned to its size, and a record perhaps to nothing.
template <class T>
SF_DEVICE T load_element(const void* array, u64 index) {
  constexpr u32 kSize = kBytes<T>, kWide = kUnit<kSize>, kNarrow = kClamp<kWide, 1, 4>;
  const char* from = static_cast<const char*>(array) + index * kSize;
  Words<kWords<T>> bits;
  if (!__is_class(T) || is_aligned<kWide>(array)) {
    bits = load_units<kSize, kWide>(from);
  } else if (is_aligned<kNarrow>(array)) {
    bits = load_units<kSize, kNarrow>(from);
  } else {
    bits = load_units<kSize, 1>(from);
  }
  return extract<T>(bits.word, 0);
}

// Prefetches about `count` elements from `first` on, if an array of `len` has them and more.
template <class T>
SF_DEVICE void prefetch(const void* array, u64 len, u64 first, u32 count) {
  if (first < kVectorBytes || first + count + kVectorBytes > len) return;
  const char* from = static_cast<const char*>(array) + first * kBytes<T>;
  prefetch_vectors(
      reinterpret_cast<const Vector*>(from - reinterpret_cast<u64>(from) % kVectorBytes),
      (count * kBytes<T> + kVectorBytes - 1) / kVectorBytes);
}

// The init of a call on a whole array.
template <class T>
SF_DEVICE T start_of(const sf_args& args) {
  if (args.start) return load_element<T>(args.start, 0);
  return extract<T>(args.init, 0);
}

template <int Bytes, u32 Unit>
SF_DEVICE void store_units(char* to, const u32* words) {
  SF_UNROLL
  for (u32 at = 0; at < Bytes; at += Unit) {
    if constexpr (Unit == 16) {
      store_vector(reinterpret_cast<Vector*>(to + at), extract<Vector>(words, at));
    } else if constexpr (Unit == 8) {
      *reinterpret_cast<u64*>(to + at) = extract<u64>(words, at);
    } else {
      *reinterpret_cast<Unsigned<Unit>*>(to + at) = extract<Unsigned<Unit>>(words, at);
    }
  }
}

template <class T>
SF_DEVICE void store_element(void* array, u64 index, T value) {
  constexpr u32 kSize = kBytes<T>, kWide = kUnit<kSize>, kNarrow = kClamp<kWide, 1, 4>;
  char* to = static_cast<char*>(array) + index * kSize;
  const Words<kWords<T>> bits = copy_bits<Words<kWords<T>>>(value);
  if (!__is_class(T) || is_aligned<kWide>(array)) {
    store_units<kSize, kWide>(to, bits.word);
  } else if (is_aligned<kNarrow>(array)) {
    store_units<kSize, kNarrow>(to, bits.word);
  } else {
    store_units<kSize, 1>(to, bits.word);
  }
}

}  // namespace scanfold

#endif
