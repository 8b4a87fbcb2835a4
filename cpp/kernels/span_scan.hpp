// The scan of one warp's span, in two steps: `total` does no more than the look-back needs, because
// later tiles wait for it, and `finish` does the rest while it stores.
#ifndef SCANFOLD_KERNELS_SPAN_SCAN_HPP
#define SCANFOLD_KERNELS_SPAN_SCAN_HPP

#include "lane.hpp"
#include "span.hpp"

namespace scanfold {

// For operators whose order cannot matter.
template <int W, int R, class Op>
struct AnyOrderScan {
  using T = typename Op::Value;

  // The total of pack(0) to pack(R - 1) over all lanes.
  template <class Get>
  SF_DEVICE T total(const Thread<W>& thread, const Op& op, Get pack) {
    T sum = Op::identity();
    SF_UNROLL
    for (int r = 0; r < R; ++r) sum = op(sum, fold_pack(op, pack(r)));
    return fold_warp(thread, op, sum);
  }

  // Calls emit(r, inclusive results, the result before them) for each pack.
  template <class Emit>
  SF_DEVICE void finish(const Thread<W>& thread, const Op& op, T carry, Pack<T> (&packs)[R],
                        Emit emit) {
    const u32 lane = thread.lane();
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      T through = fold_pack(op, packs[r]);
      SF_UNROLL
      for (u32 step = 1; step < W; step *= 2) {
        const T left = shuffle(thread, through, (lane - step) % W);
        if (lane >= step) through = op(left, through);
      }
      // Lane 0 has no left neighbour, and receives the total instead.
      const T left = op(carry, from_previous_lane(thread, through));
      const T before = lane == 0 ? carry : left;
      carry = shuffle(thread, left, 0);
      emit(r, scan_pack(op, before, packs[r]), before);
    }
  }
};

// In the order of docs/float-order.md. A segment is the part of a row that one pack of each lane
// covers: a whole row if warps have 32 lanes or more.
template <int W, int R, class Op>
struct FixedOrderScan {
  using T = typename Op::Value;
  static constexpr int kRowPacks = SF_ROW_BYTES / kVectorBytes;
  static constexpr int kLanes = W < kRowPacks ? W : kRowPacks;  // in a segment
  static constexpr int kSegments = R * W / kLanes;
  static constexpr int kRowSegments = kRowPacks / kLanes;
  static_assert(R <= kLanes && R >= kRowSegments, "a span is whole rows, with a lane per segment");

  T tree;  // the pairwise tree over the segments, one lane each

  template <class Get>
  SF_DEVICE T total(const Thread<W>& thread, const Op& op, Get pack) {
    const u32 lane = thread.lane();
    T sum = transposed_totals<0, R>(thread, op, pack);
    SF_UNROLL
    for (u32 half = R; half < kLanes; half *= 2) sum = op(sum, shuffle(thread, sum, lane ^ half));
    if constexpr (W > kLanes) sum = shuffle(thread, sum, lane % (W / kLanes) * kLanes + lane / (W / kLanes));
    tree = build_tree<kSegments>(thread, op, sum);
    return shuffle(thread, tree, kSegments - 1);
  }

  template <class Emit>
  SF_DEVICE void finish(const Thread<W>& thread, const Op& op, T span_carry, Pack<T> (&packs)[R],
                        Emit emit) {
    const u32 lane = thread.lane();
    const T carries = carry_through_tree<kSegments>(thread, op, span_carry, tree, lane & ~(kRowSegments - 1));
    T previous{};
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      // Sklansky's steps: within the pack, across lanes, then across segments.
      Pack<T> pack = packs[r];
      SF_UNROLL
      for (int half = 1; half < Pack<T>::kCount; half *= 2) {
        pack = Pack<T>::generate([&](int i) {
          return i & half ? op(pack.get((i & ~(half - 1)) - 1), pack.get(i)) : pack.get(i);
        });
      }
      SF_UNROLL
      for (u32 half = 1; half < kLanes; half *= 2) {
        const T left = shuffle(thread, pack.last(), (lane & ~(2 * half - 1)) + half - 1);
        if (lane & half) pack = prepend(op, left, pack);
      }
      SF_UNROLL
      for (int half = 1; half < kRowSegments; half *= 2) {
        if (r & half) pack = prepend(op, shuffle(thread, tree, (r & ~(half - 1)) - 1), pack);
      }

      const u32 position = r * W + lane;
      const T carry = shuffle(thread, carries, position / kLanes);
      pack = prepend(op, carry, pack);
      const T left = from_previous_lane(thread, kRowSegments > 1 && lane == W - 1 ? previous : pack.last());
      previous = pack.last();
      emit(r, pack, position % kRowPacks == 0 ? carry : left);
    }
  }

 private:
  static SF_DEVICE Pack<T> prepend(const Op& op, T left, Pack<T> pack) {
    return zip_pack(op, Pack<T>::splat(left), pack);
  }

  // Lane l returns the total of pack First + l % N over its group of N lanes. Each shuffle serves two packs.
  template <int First, int N, class Get>
  static SF_DEVICE T transposed_totals(const Thread<W>& thread, const Op& op, Get pack) {
    if constexpr (N == 1) {
      return fold_pack(op, pack(First));
    } else {
      const T low = transposed_totals<First, N / 2>(thread, op, pack);
      const T high = transposed_totals<First + N / 2, N / 2>(thread, op, pack);
      const bool upper = thread.lane() & N / 2;
      return op(upper ? high : low, shuffle(thread, upper ? low : high, thread.lane() ^ N / 2));
    }
  }
};

}  // namespace scanfold

#endif
