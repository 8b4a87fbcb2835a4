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
  Words<kWords<T>> words = copy_bits<Words<kWords<T>>>(value);
  SF_UNROLL
  for (int i = 0; i < kWords<T>; ++i) words.word[i] = thread.shuffle(words.word[i], from);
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
  SF_UNROLL_SHUFFLES
  for (u32 half = 1; half < W; half *= 2)
    value = op(value, shuffle(thread, value, thread.lane() ^ half));
  return value;
}

// Gives lane 0 the pairwise total of the first `valid` lanes, which are at most `Count`.
template <int Count, int W, class Op, class T>
SF_DEVICE T fold_lanes(const Thread<W>& thread, const Op& op, T value, u32 valid) {
  SF_UNROLL_SHUFFLES
  for (u32 half = 1; half < Count; half *= 2) {
    const T right = shuffle(thread, value, (thread.lane() + half) % W);
    value = choose(thread.lane() + half < valid, op(value, right), value);
  }
  return value;
}

// Gives each of the first `count` lanes, at most `Count`, the total of the lanes up to it.
template <int Count, int W, class Op, class T>
SF_DEVICE T scan_lanes(const Thread<W>& thread, const Op& op, T value, u32 count = Count) {
  SF_UNROLL_SHUFFLES
  for (u32 step = 1; step < Count && step < count; step *= 2) {
    const T left = shuffle(thread, value, (thread.lane() - step) % W);
    value = choose(thread.lane() >= step, op(left, value), value);
  }
  return value;
}

// Builds the pairwise tree over the first `Count` lanes. Each lane gets the largest aligned
// power-of-two block that ends with it, so lane Count - 1 gets the total.
template <int Count, int W, class Op, class T>
SF_DEVICE T build_tree(const Thread<W>& thread, const Op& op, T value) {
  SF_UNROLL_SHUFFLES
  for (u32 half = 1; half < Count; half *= 2) {
    const T left = shuffle(thread, value, (thread.lane() - half) % W);
    value = choose((thread.lane() + 1) % (2 * half) == 0, op(left, value), value);
  }
  return value;
}

// Applies to `carry` the blocks of `tree` that cover the lanes before `end`, largest first.
template <int Count, int W, class Op, class T>
SF_DEVICE T carry_through_tree(const Thread<W>& thread, const Op& op, T carry, T tree, u32 end) {
  SF_UNROLL_SHUFFLES
  for (u32 size = Count / 2; size > 0; size /= 2) {
    const T block = shuffle(thread, tree, ((end & ~(size - 1)) - 1) % W);
    if (end & size) carry = op(carry, block);
  }
  return carry;
}

}  // namespace scanfold

#endif
