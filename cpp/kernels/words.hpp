// Values of any type as 32-bit words, which is how registers hold them. Every supported device is
// little-endian.
#ifndef SCANFOLD_KERNELS_WORDS_HPP
#define SCANFOLD_KERNELS_WORDS_HPP

#include "../target.hpp"

namespace scanfold {

// A tuple, array or struct of N bytes. Rust says where its fields are.
template <int N>
struct Record {
  u32 word[(N + 3) / 4];
};

// The size in memory.
template <class T>
constexpr u32 kBytes = sizeof(T);
template <int N>
constexpr u32 kBytes<Record<N>> = N;

template <class T>
constexpr int kWords = (sizeof(T) + 3) / 4;

template <class A, class B>
constexpr bool kSame = false;
template <class A>
constexpr bool kSame<A, A> = true;

template <bool Condition, class Yes, class No>
struct Either {
  using Type = Yes;
};
template <class Yes, class No>
struct Either<false, Yes, No> {
  using Type = No;
};

// For sizes that are known when compiling.
template <int N, int Low, int High>
constexpr int kClamp = N < Low    ? Low
                       : N > High ? High
                                  : N;
template <int N>
constexpr int kLowestBit = N & -N;
// For N below 32.
template <int N>
constexpr int kHighestBit = N >= 16  ? 16
                            : N >= 8 ? 8
                            : N >= 4 ? 4
                            : N >= 2 ? 2
                                     : 1;

// The leading bytes of `from`, zero-extended.
template <class To, class From>
SF_DEVICE To copy_bits(const From& from) {
  To to{};
#if SF_LANGUAGE_CUDA
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
#else
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
#endif
  return to;
}

// `?:` on variables or structs chooses between their addresses, which can force them out of
// registers.
template <class T>
SF_DEVICE T choose(bool condition, T yes, T no) {
  if constexpr (__is_class(T)) {
    const Words<kWords<T>> first = copy_bits<Words<kWords<T>>>(yes);
    Words<kWords<T>> chosen = copy_bits<Words<kWords<T>>>(no);
    SF_UNROLL
    for (int i = 0; i < kWords<T>; ++i)
      chosen.word[i] = choose(condition, first.word[i], chosen.word[i]);
    return copy_bits<T>(chosen);
  } else {
    return condition ? yes : no;
  }
}

template <class T>
SF_DEVICE T smaller(T a, T b) {
  return b < a ? b : a;
}

// The value at byte `at`. Only a record may be at less than its natural alignment.
template <class T>
SF_DEVICE T extract(const u32* words, u32 at) {
  const u32 index = at / 4, shift = at % 4 * 8;
  if constexpr (kSame<T, bool>) {
    return u8(words[index] >> shift) != 0;
  } else if constexpr (!__is_class(T) && sizeof(T) < 4) {
    return T(words[index] >> shift);
  } else if constexpr (!__is_class(T) && sizeof(T) == 4) {
    return copy_bits<T>(words[index]);
  } else if constexpr (!__is_class(T)) {
    return copy_bits<T>(words[index] | u64(words[index + 1]) << 32);
  } else {
    Words<kWords<T>> bits;
    SF_UNROLL
    for (int i = 0; i < kWords<T>; ++i) {
      bits.word[i] = words[index + i] >> shift;
      if (shift + 8 * smaller<u32>(4, kBytes<T> - 4 * i) > 32)
        bits.word[i] |= words[index + i + 1] << (32 - shift);
    }
    return copy_bits<T>(bits);
  }
}

template <class T>
SF_DEVICE void insert(u32* words, u32 at, T value) {
  const u32 index = at / 4, shift = at % 4 * 8;
  if constexpr (!__is_class(T) && sizeof(T) < 4) {
    constexpr u32 kMask = sizeof(T) == 1 ? 0xff : 0xffff;
    words[index] = (words[index] & ~(kMask << shift)) | (u32(value) & kMask) << shift;
  } else if constexpr (!__is_class(T)) {
    words[index] = u32(copy_bits<u64>(value));
    if constexpr (sizeof(T) == 8) words[index + 1] = u32(copy_bits<u64>(value) >> 32);
  } else {
    const Words<kWords<T>> bits = copy_bits<Words<kWords<T>>>(value);
    SF_UNROLL
    for (int i = 0; i < kWords<T>; ++i) {
      const u64 mask = ((1ull << 8 * smaller<u32>(4, kBytes<T> - 4 * i)) - 1) << shift;
      const u64 piece = u64(bits.word[i]) << shift & mask;
      words[index + i] = (words[index + i] & ~u32(mask)) | u32(piece);
      if (mask >> 32)
        words[index + i + 1] = (words[index + i + 1] & ~u32(mask >> 32)) | u32(piece >> 32);
    }
  }
}

}  // namespace scanfold

#endif
