// Work within one lane's pack. Sums of narrow integers have forms that work on whole words,
// since one instruction per byte cannot keep up with memory.
#ifndef SCANFOLD_KERNELS_LANE_HPP
#define SCANFOLD_KERNELS_LANE_HPP

#include "functions.hpp"
#include "operators.hpp"

namespace scanfold {

template <class Op, class T, int K>
SF_DEVICE Pack<T, K> zip_pack(const Op& op, Pack<T, K> a, Pack<T, K> b) {
  return Pack<T, K>::generate([&](int i) { return op(a.get(i), b.get(i)); });
}

// `result_of` for each element.
template <class Op, class T, int K>
SF_DEVICE Pack<T, K> results_of(const Op& op, Pack<T, K> before, bool has_before,
                                Pack<T, K> through) {
  return result_of(op, before, has_before, through);
}

template <class Function, class T, int K>
SF_DEVICE Pack<T, K> results_of(const Differencing<Function, T>& op, Pack<T, K> before,
                                bool has_before, Pack<T, K> through) {
  return Pack<T, K>::generate(
      [&](int i) { return result_of(op, before.get(i), has_before, through.get(i)); });
}

// Joins neighbours among the first `valid` values, then neighbouring pairs, and so on.
template <class Op, class T, int N>
SF_DEVICE T fold_first(const Op& op, T (&values)[N], u32 valid) {
  SF_UNROLL
  for (u32 half = 1; half < N; half *= 2) {
    SF_UNROLL
    for (u32 i = 0; i < N; i += 2 * half)
      values[i] = choose(i + half < valid, op(values[i], values[i + half]), values[i]);
  }
  return values[0];
}

template <class Op, class T, int K>
SF_DEVICE T fold_pack(const Op& op, Pack<T, K> pack) {
  T values[K];
  SF_UNROLL
  for (int i = 0; i < K; ++i) values[i] = pack.get(i);
  return fold_first(op, values, K);
}

template <class Op, class T>
SF_DEVICE Pack<T> scan_pack(const Op& op, T carry, Pack<T> pack) {
  return Pack<T>::generate([&](int i) { return carry = op(carry, pack.get(i)); });
}

constexpr u32 kEvenBytes = 0x00ff00ff;
constexpr u32 kByteSigns = 0x80808080;

// Setting each byte's top bit keeps borrows from crossing into the next byte.
SF_DEVICE Pack<u8> zip_pack(const Subtract<u8>&, Pack<u8> a, Pack<u8> b) {
  SF_UNROLL
  for (int i = 0; i < 4; ++i) {
    const u32 x = a.bits.word[i], y = b.bits.word[i];
    a.bits.word[i] = ((x | kByteSigns) - (y & ~kByteSigns)) ^ ((x ^ ~y) & kByteSigns);
  }
  return a;
}

// Without their top bits, narrow integers carry nothing into the next.
template <class T, int K>
SF_DEVICE Pack<T, K> zip_pack(const Custom<Plus, T>& op, Pack<T, K> a, Pack<T, K> b) {
  if constexpr (__is_class(T) || sizeof(T) >= 4) {
    return Pack<T, K>::generate([&](int i) { return op(a.get(i), b.get(i)); });
  } else {
    constexpr u32 kSigns = sizeof(T) == 1 ? kByteSigns : 0x80008000;
    SF_UNROLL
    for (int i = 0; i < Pack<T, K>::kWordCount; ++i) {
      const u32 x = a.bits.word[i], y = b.bits.word[i];
      a.bits.word[i] = ((x & ~kSigns) + (y & ~kSigns)) ^ ((x ^ y) & kSigns);
    }
    return a;
  }
}

SF_DEVICE u8 fold_pack(const Add<u8>&, Pack<u8> pack) {
  u32 total = 0;
  SF_UNROLL
  for (int i = 0; i < 4; ++i) total = add_bytes(total, pack.bits.word[i]);
  return u8(total);
}

SF_DEVICE u16 least_of(Pack<u16> pack) {
  const u32* word = pack.bits.word;
  const u32 least =
      smaller_halves(smaller_halves(word[0], word[1]), smaller_halves(word[2], word[3]));
  return smaller(u16(least), u16(least >> 16));
}

SF_DEVICE u16 fold_pack(const Least<u16>&, Pack<u16> pack) { return least_of(pack); }

// The upper byte of a half decides its order, and a shift gives the other bytes their turn.
SF_DEVICE u8 fold_pack(const Least<u8>&, Pack<u8> pack) {
  Pack<u16> halves;
  SF_UNROLL
  for (int i = 0; i < 4; ++i)
    halves.bits.word[i] = smaller_halves(pack.bits.word[i], pack.bits.word[i] << 8);
  return u8(least_of(halves) >> 8);
}

// Bytes are summed in 16-bit fields, which have room for the carries.
SF_DEVICE Pack<u8> scan_pack(const Add<u8>&, u8 first, Pack<u8> pack) {
  u32 carry = first;
  SF_UNROLL
  for (int i = 0; i < 4; ++i) {
    u32& word = pack.bits.word[i];
    const u32 odd = word >> 8 & kEvenBytes;
    const u32 through_odd = (carry + (word & kEvenBytes) + odd) * 0x10001;
    word = ((through_odd - odd) & kEvenBytes) | (through_odd << 8 & ~kEvenBytes);
    carry = through_odd >> 16;
  }
  return pack;
}

}  // namespace scanfold

#endif
