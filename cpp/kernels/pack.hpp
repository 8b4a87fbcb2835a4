// Elements packed in a lane's registers.
#ifndef SCANFOLD_KERNELS_PACK_HPP
#define SCANFOLD_KERNELS_PACK_HPP

#include "../target.hpp"

namespace scanfold {

// The leading bytes of `from`, zero-extended. Every supported device is little-endian.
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

// `?:` on variables chooses between their addresses, which can force them out of registers.
template <class T>
SF_DEVICE T choose(bool condition, T yes, T no) {
  return condition ? yes : no;
}

template <class T>
SF_DEVICE T smaller(T a, T b) {
  return b < a ? b : a;
}

// Indices must be constants after unrolling, or the pack leaves the registers.
template <class T>
struct Pack {
  static constexpr int kCount = sizeof(Vector) / sizeof(T);
  Vector bits;

  SF_DEVICE T get(int i) const {
    if constexpr (sizeof(T) < 4) {
      return T(bits.word[i * sizeof(T) / 4] >> (i * sizeof(T) % 4 * 8));
    } else if constexpr (sizeof(T) == 4) {
      return copy_bits<T>(bits.word[i]);
    } else {
      return copy_bits<T>(bits.word[2 * i] | u64(bits.word[2 * i + 1]) << 32);
    }
  }

  SF_DEVICE void set(int i, T value) {
    if constexpr (sizeof(T) < 4) {
      const u32 shift = i * sizeof(T) % 4 * 8;
      u32& word = bits.word[i * sizeof(T) / 4];
      word = (word & ~(u32(T(~0u)) << shift)) | u32(value) << shift;
    } else if constexpr (sizeof(T) == 4) {
      bits.word[i] = copy_bits<u32>(value);
    } else {
      bits.word[2 * i] = u32(copy_bits<u64>(value));
      bits.word[2 * i + 1] = u32(copy_bits<u64>(value) >> 32);
    }
  }

  SF_DEVICE T first() const { return get(0); }
  SF_DEVICE T last() const { return get(kCount - 1); }

  // The pack of make(0), make(1) and so on, called in that order.
  template <class Make>
  static SF_DEVICE Pack generate(Make make) {
    Pack pack{};
    SF_UNROLL
    for (int i = 0; i < kCount; ++i) pack.set(i, make(i));
    return pack;
  }

  static SF_DEVICE Pack splat(T value) {
    return generate([&](int) { return value; });
  }
};

// Chooses word by word: a choice between whole structs makes compilers take their addresses.
template <class T>
SF_DEVICE Pack<T> choose(bool condition, Pack<T> yes, Pack<T> no) {
  SF_UNROLL
  for (int i = 0; i < 4; ++i)
    no.bits.word[i] = choose(condition, yes.bits.word[i], no.bits.word[i]);
  return no;
}

// The 16 bytes at `offset` in `low` followed by `high`. The offset is whole elements, under 16.
template <class T>
SF_DEVICE Pack<T> window(Pack<T> low, Pack<T> high, u32 offset) {
  u32 word[8];
  SF_UNROLL
  for (int i = 0; i < 4; ++i) {
    word[i] = low.bits.word[i];
    word[i + 4] = high.bits.word[i];
  }
  SF_UNROLL
  for (int i = 0; i < 6; ++i) word[i] = choose(offset & 8, word[i + 2], word[i]);
  if constexpr (sizeof(T) < 8) {
    SF_UNROLL
    for (int i = 0; i < 5; ++i) word[i] = choose(offset & 4, word[i + 1], word[i]);
  }
  const u32 shift = sizeof(T) < 4 ? offset % 4 * 8 : 0;
  SF_UNROLL
  for (int i = 0; i < 4; ++i) low.bits.word[i] = u32((u64(word[i + 1]) << 32 | word[i]) >> shift);
  return low;
}

// `value`, then all but the last element of `pack`.
template <class T>
SF_DEVICE Pack<T> push_front(T value, Pack<T> pack) {
  Pack<T> before{};
  before.set(Pack<T>::kCount - 1, value);
  return window(before, pack, sizeof(Vector) - sizeof(T));
}

// All but the first element of `pack`, then `value`.
template <class T>
SF_DEVICE Pack<T> push_back(Pack<T> pack, T value) {
  Pack<T> after{};
  after.set(0, value);
  return window(pack, after, sizeof(T));
}

}  // namespace scanfold

#endif
