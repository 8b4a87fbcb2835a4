// One thread's work on a line of SF_LINE_BYTES, in the order of docs/float-order.md. Narrow
// integers are exact in any order, so they take the cheapest.
#ifndef SCANFOLD_KERNELS_LINE_HPP
#define SCANFOLD_KERNELS_LINE_HPP

#include "lane.hpp"

namespace scanfold {

template <class Op>
struct Line {
  using T = typename Op::Value;
  static constexpr int kPacks = SF_LINE_BYTES / sizeof(Vector);
  static constexpr int kPackCount = Pack<T>::kCount;
  static constexpr int kCount = kPacks * kPackCount;

  Pack<T> packs[kPacks];

  SF_DEVICE Line(const Op& op, const Vector* from) {
    SF_UNROLL
    for (int p = 0; p < kPacks; ++p) packs[p] = op.encode(Pack<T>{from[p]});
  }

  SF_DEVICE T total(const Op& op) const {
    T totals[kPacks];
    SF_UNROLL
    for (int p = 0; p < kPacks; ++p) totals[p] = fold_pack(op, packs[p]);
    return fold_pairwise(op, totals);
  }

  SF_DEVICE void scan(const Op& op, T carry, bool exclusive, Vector* to) {
    if constexpr (sizeof(T) < 4) {
      SF_UNROLL
      for (int p = 0; p < kPacks; ++p) {
        packs[p] = scan_pack(op, p == 0 ? carry : packs[(p + kPacks - 1) % kPacks].last(), packs[p]);
      }
    } else {
      SF_UNROLL
      for (int half = 1; half < kCount; half *= 2) {
        SF_UNROLL
        for (int i = 0; i < kCount; ++i) {
          if (i & half) set(i, op(get((i & ~(half - 1)) - 1), get(i)));
        }
      }
      SF_UNROLL
      for (int i = 0; i < kCount; ++i) set(i, op(carry, get(i)));
    }
    SF_UNROLL
    for (int p = 0; p < kPacks; ++p) {
      to[p] = op.decode(choose(exclusive, push_front(carry, packs[p]), packs[p])).bits;
      carry = packs[p].last();
    }
  }

 private:
  SF_DEVICE T get(int i) const { return packs[i / kPackCount].get(i % kPackCount); }
  SF_DEVICE void set(int i, T value) { packs[i / kPackCount].set(i % kPackCount, value); }
};

}  // namespace scanfold

#endif
