// The scan of one warp's span, in two steps: `total` does no more than the look-back needs, because
// later tiles wait for it, and `finish` does the rest while it stores.
#ifndef SCANFOLD_KERNELS_SPAN_SCAN_HPP
#define SCANFOLD_KERNELS_SPAN_SCAN_HPP

#include "lane.hpp"
#include "shapes.hpp"
#include "span.hpp"

namespace scanfold {

// Totals R values across lanes, pairwise, with one shuffle for every two. Afterwards sums[0] of
// lane l is the total of value l % R over its group of R lanes. Each other entry is the total of
// the lower half of the lanes that were joined there.
template <int W, int R, class Op, class T>
SF_DEVICE void transpose_sums(const Thread<W>& thread, const Op& op, T (&sums)[R]) {
  SF_UNROLL
  for (int half = 1; half < R; half *= 2) {
    const bool upper = thread.lane() & half;
    SF_UNROLL
    for (int r = 0; r < R; r += 2 * half) {
      const T low = sums[r], high = sums[r + half], kept = upper ? high : low;
      const T received = shuffle(thread, upper ? low : high, thread.lane() ^ half);
      sums[r] = op(kept, received);
      sums[r + half] = upper ? received : kept;
    }
  }
}

// For operators whose order cannot matter.
template <int W, int R, class Op>
struct AnyOrderScan {
  using T = typename Op::Value;

  // The total of pack(0) to pack(R - 1) over all lanes.
  template <class Get>
  SF_DEVICE T total(const Thread<W>& thread, const Op& op, Get pack) {
    T sum = op.identity();
    SF_UNROLL
    for (int r = 0; r < R; ++r) sum = op(sum, fold_pack(op, pack(r)));
    return fold_warp(thread, op, sum);
  }

  // Calls emit(r, results) for each pack.
  template <class Emit>
  SF_DEVICE void finish(const Thread<W>& thread, const Op& op, T carry, bool exclusive,
                        Pack<T> (&packs)[R], Emit emit) {
    SF_UNROLL
    for (int first = 0; first < R; first += kGroup) {
      T before[kGroup];
      SF_UNROLL
      for (int i = 0; i < kGroup; ++i) before[i] = fold_pack(op, packs[first + i]);
      carry = scan_sums(thread, op, carry, before);
      SF_UNROLL
      for (int i = 0; i < kGroup; ++i) {
        const Pack<T> pack = scan_pack(op, before[i], packs[first + i]);
        emit(first + i, choose(exclusive, push_front(before[i], pack), pack));
      }
    }
  }

 private:
  static constexpr int kGroup = kScanGroup<T> < R ? kScanGroup<T> : R;

  // Replaces each pack's total with what comes before the pack, and returns the next carry.
  template <int N>
  static SF_DEVICE T scan_sums(const Thread<W>& thread, const Op& op, T carry, T (&sums)[N]) {
    const u32 lane = thread.lane();
    transpose_sums(thread, op, sums);

    // Scan those totals in the span's order: by pack, then by group of lanes.
    constexpr u32 kSets = W / N;
    T through = shuffle(thread, sums[0], lane % kSets * N + lane / kSets);
    SF_UNROLL_SHUFFLES
    for (u32 step = 1; step < W; step *= 2) {
      const T left = shuffle(thread, through, (lane - step) % W);
      if (lane >= step) through = op(left, through);
    }
    const T left = shuffle(thread, through, (lane % N * kSets + lane / N - 1) % W);
    const T total = shuffle(thread, through, W - 1);
    sums[0] = lane == 0 ? carry : op(carry, left);

    // Undo the transposition, until each lane has what comes before each of its packs.
    SF_UNROLL
    for (int half = N / 2; half > 0; half /= 2) {
      SF_UNROLL
      for (int r = 0; r < N; r += 2 * half) {
        const T lower = sums[r], upper = op(lower, sums[r + half]);
        const T received = shuffle(thread, lane & half ? lower : upper, lane ^ half);
        sums[r] = lane & half ? received : lower;
        sums[r + half] = lane & half ? upper : received;
      }
    }
    return op(carry, total);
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

  // Packs that take each step side by side. Compilers keep shuffles in source order, so with one at
  // a time each would wait for the last.
  static constexpr int kAbreast = kClamp<kScanAbreast<T>, kRowSegments, R>;

  T tree;  // the pairwise tree over the segments, one lane each

  template <class Get>
  SF_DEVICE T total(const Thread<W>& thread, const Op& op, Get pack) {
    const u32 lane = thread.lane();
    T sums[R];
    SF_UNROLL
    for (int r = 0; r < R; ++r) sums[r] = fold_pack(op, pack(r));
    transpose_sums(thread, op, sums);
    T sum = sums[0];
    SF_UNROLL_SHUFFLES
    for (u32 half = R; half < kLanes; half *= 2) sum = op(sum, shuffle(thread, sum, lane ^ half));
    if constexpr (W > kLanes)
      sum = shuffle(thread, sum, lane % (W / kLanes) * kLanes + lane / (W / kLanes));
    tree = build_tree<kSegments>(thread, op, sum);
    return shuffle(thread, tree, kSegments - 1);
  }

  template <class Emit>
  SF_DEVICE void finish(const Thread<W>& thread, const Op& op, T carry, bool exclusive,
                        Pack<T> (&packs)[R], Emit emit) {
    // A branch among the shuffles costs 2% of the whole scan.
    if (exclusive) return finish_as<true>(thread, op, carry, packs, emit);
    finish_as<false>(thread, op, carry, packs, emit);
  }

 private:
  template <bool Exclusive, class Emit>
  SF_DEVICE void finish_as(const Thread<W>& thread, const Op& op, T span_carry, Pack<T> (&packs)[R],
                           Emit emit) {
    static_assert(kAbreast % kRowSegments == 0, "the packs of a row go abreast");
    const u32 lane = thread.lane();
    const T carries =
        carry_through_tree<kSegments>(thread, op, span_carry, tree, lane & ~(kRowSegments - 1));
    SF_UNROLL
    for (int first = 0; first < R; first += kAbreast) {
      const auto each = [&](auto step) {
        SF_UNROLL
        for (int i = 0; i < kAbreast; ++i) packs[first + i] = step(first + i, packs[first + i]);
      };
      const auto carry = [&](int r) { return shuffle(thread, carries, (r * W + lane) / kLanes); };

      // Sklansky's steps: within the pack, across lanes, then across segments.
      SF_UNROLL
      for (int half = 1; half < Pack<T>::kCount; half *= 2) {
        each([&](int, Pack<T> pack) {
          return Pack<T>::generate([&](int i) {
            return i & half ? op(pack.get((i & ~(half - 1)) - 1), pack.get(i)) : pack.get(i);
          });
        });
      }
      SF_UNROLL_SHUFFLES
      for (u32 half = 1; half < kLanes; half *= 2) {
        each([&](int, Pack<T> pack) {
          const T left = shuffle(thread, pack.last(), (lane & ~(2 * half - 1)) + half - 1);
          // The identity changes no bit, and choosing it is less work than choosing a pack.
          return prepend(op, choose(lane & half, left, op.identity()), pack);
        });
      }
      SF_UNROLL
      for (int half = 1; half < kRowSegments; half *= 2) {
        each([&](int r, Pack<T> pack) {
          return r & half ? prepend(op, shuffle(thread, tree, (r & ~(half - 1)) - 1), pack) : pack;
        });
      }
      if constexpr (Exclusive) {
        T previous{};
        each([&](int r, Pack<T> pack) {
          const T left = from_previous_lane(
              thread, kRowSegments > 1 && lane == W - 1 ? previous : pack.last());
          previous = pack.last();
          return push_front((r * W + lane) % kRowPacks == 0 ? op.identity() : left, pack);
        });
      }
      each([&](int r, Pack<T> pack) { return prepend(op, carry(r), pack); });
      SF_UNROLL
      for (int i = 0; i < kAbreast; ++i) emit(first + i, packs[first + i]);
    }
  }

  static SF_DEVICE Pack<T> prepend(const Op& op, T left, Pack<T> pack) {
    return zip_pack(op, Pack<T>::splat(left), pack);
  }
};

}  // namespace scanfold

#endif
