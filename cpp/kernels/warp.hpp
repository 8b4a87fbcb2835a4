// Steps that a whole warp takes together.
#ifndef SCANFOLD_KERNELS_WARP_HPP
#define SCANFOLD_KERNELS_WARP_HPP

#include "pack.hpp"

namespace scanfold {

// For a warp's width.
template <int N>
constexpr int kLog2 = (N > 1) + (N > 2) + (N > 4) + (N > 8) + (N > 16) + (N > 32);

// The value that lane `from` holds, of any size.
template <int W, class T>
SF_DEVICE T shuffle(const Thread<W>& thread, T value, u32 from) {
  struct Words {
    u32 word[(sizeof(T) + 3) / 4];
  };
  Words words = copy_bits<Words>(value);
  SF_UNROLL
  for (u32& word : words.word) word = thread.shuffle(word, from);
  return copy_bits<T>(words);
}

template <int W, class T>
SF_DEVICE T from_previous_lane(const Thread<W>& thread, T value) {
  return shuffle(thread, value, (thread.lane() - 1) % W);
}

template <int W, class T>
SF_DEVICE T from_next_lane(const Thread<W>& thread, T value) {
  return shuffle(thread, value, (thread.lane() + 1) % W);
}

// Gives every lane the total of all lanes. The operator must be commutative.
template <int W, class Op, class T>
SF_DEVICE T fold_warp(const Thread<W>& thread, const Op& op, T value) {
  SF_UNROLL
  for (u32 half = 1; half < W; half *= 2)
    value = op(value, shuffle(thread, value, thread.lane() ^ half));
  return value;
}

// Builds the pairwise tree over the first `Count` lanes. Each lane gets the largest aligned
// power-of-two block that ends with it, so lane Count - 1 gets the total.
template <int Count, int W, class Op, class T>
SF_DEVICE T build_tree(const Thread<W>& thread, const Op& op, T value) {
  SF_UNROLL
  for (u32 half = 1; half < Count; half *= 2) {
    const T left = shuffle(thread, value, (thread.lane() - half) % W);
    if ((thread.lane() + 1) % (2 * half) == 0) value = op(left, value);
  }
  return value;
}

// Applies to `carry` the blocks of `tree` that cover the lanes before `end`, largest first.
template <int Count, int W, class Op, class T>
SF_DEVICE T carry_through_tree(const Thread<W>& thread, const Op& op, T carry, T tree, u32 end) {
  SF_UNROLL
  for (u32 size = Count / 2; size > 0; size /= 2) {
    const T block = shuffle(thread, tree, ((end & ~(size - 1)) - 1) % W);
    if (end & size) carry = op(carry, block);
  }
  return carry;
}

}  // namespace scanfold

#endif
