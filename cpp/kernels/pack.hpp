// Elements packed in a lane's registers.
#ifndef SCANFOLD_KERNELS_PACK_HPP
#define SCANFOLD_KERNELS_PACK_HPP

#include "words.hpp"

namespace scanfold {

// The fewest elements that fill whole vectors or, if that takes over four, whole words.
template <class T, int Unit = kClamp<kLowestBit<kBytes<T>>, 1, 16>>
constexpr int kPackCount = kBytes<T> / Unit <= 4 ? 16 / Unit : 4 / kClamp<Unit, 1, 4>;

constexpr u32 kVectorBytes = sizeof(Vector);

// Indices must be constants after unrolling, or the pack leaves the registers.
template <class T, int Count = kPackCount<T>>
struct Pack {
  static constexpr int kCount = Count;
  static constexpr int kWordCount = (Count * kBytes<T> + 3) / 4;
  Words<kWordCount> bits;

  SF_DEVICE T get(int i) const { return extract<T>(bits.word, i * kBytes<T>); }
  SF_DEVICE void set(int i, T value) { insert(bits.word, i * kBytes<T>, value); }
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

  SF_DEVICE Pack reversed() const {
    return generate([&](int i) { return get(kCount - 1 - i); });
  }

  static SF_DEVICE Pack splat(T value) {
    return generate([&](int) { return value; });
  }
};

// The same choice as for any struct, in fewer steps for the compiler.
template <class T, int K>
SF_DEVICE Pack<T, K> choose(bool condition, Pack<T, K> yes, Pack<T, K> no) {
  SF_UNROLL
  for (int i = 0; i < Pack<T, K>::kWordCount; ++i)
    no.bits.word[i] = choose(condition, yes.bits.word[i], no.bits.word[i]);
  return no;
}

// The 16 bytes at `offset` in `low` followed by `high`. The offset is whole elements, under 16.
template <class T, int K>
SF_DEVICE Pack<T, K> window(Pack<T, K> low, Pack<T, K> high, u32 offset) {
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
