// Ways for a warp to total one page of a reduce. Each has
//   Total, operator()      the result, and the operator that joins two
//   kIsAnyOrder            whether a block may take any number of pages
//   fold(thread, page)     gives lane 0 the page's total
//   settle(thread, total)  turns a block's total, in lane 0, into what leaves the block
//   decode(total)          turns that into what the host gets
//   store(total)           or joins init to it, and stores it on the device
#ifndef SCANFOLD_KERNELS_PAGES_HPP
#define SCANFOLD_KERNELS_PAGES_HPP

#include "lane.hpp"
#include "shapes.hpp"
#include "span.hpp"

namespace scanfold {

// For built-in operators, in the order of docs/float-order.md.
template <int W, class Op, class In>
struct HalvedPages {
  using T = typename Op::Value;
  using Total = T;
  static constexpr int kPacks = SF_PAGE_BYTES / (W * kVectorBytes);
  static constexpr u32 kPageCount = SF_PAGE_BYTES / sizeof(T);
  static constexpr bool kIsAnyOrder = kAnyOrder<Op>;
  static constexpr int kThreadTotals = 16;
  // A second array needs more registers, unless it is narrow beside the first.
  static constexpr int kBlocksPerUnit =
      kReduceShape.blocks_per_unit - (2 * In::kReadBytes >= 3 * sizeof(T));
  const sf_args& args;
  const Op op{args};

  SF_DEVICE T operator()(T a, T b) const { return op(a, b); }
  SF_DEVICE T settle(const Thread<W>&, T total) const { return total; }
  SF_DEVICE T decode(T total) const { return op.decode(Pack<T>::splat(total)).first(); }

  SF_DEVICE void store(T total) const {
    if (args.flags & SF_HAS_INIT)
      total = op(op.encode(Pack<T>::splat(start_of<T>(args))).first(), total);
    *static_cast<T*>(args.total) = decode(total);
  }

  // Folds the page in half until one element is left. Every lane gets it.
  SF_DEVICE T fold(const Thread<W>& thread, u64 page) const {
    Pack<T> packs[kPacks];
    load_input<In>(thread, args, page * kPageCount, padding(op), packs);
    if constexpr (sizeof(T) < 4) {
      T total = op.identity();
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) total = op(total, fold_pack(op, op.encode(packs[r])));
      return fold_warp(thread, op, total);
    } else {
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) packs[r] = op.encode(packs[r]);
      SF_UNROLL
      for (int half = kPacks / 2; half > 0; half /= 2) {
        SF_UNROLL
        for (int r = 0; r < half; ++r) packs[r] = zip_pack(op, packs[r], packs[r + half]);
      }
      Pack<T> pack = packs[0];
      SF_UNROLL_SHUFFLES
      for (u32 half = W / 2; half > 0; half /= 2) {
        pack = zip_pack(op, pack, shuffle(thread, pack, thread.lane() ^ half));
      }
      SF_UNROLL
      for (u32 half = kVectorBytes / 2; half >= sizeof(T); half /= 2) {
        pack = zip_pack(op, pack, window(pack, pack, half));
      }
      return pack.first();
    }
  }
};

// For any operator: the pairwise tree over the elements, which keeps their order.
template <int W, class Op, class In>
struct PairwisePages {
  using T = typename Op::Value;
  using Total = T;
  // Mapped at once, a page of narrow elements would not fit in the registers.
  using Source = MappedLate<In>;
  static constexpr int K = kFoldCount<In>;
  using Held = Pack<typename Source::Input::Value, K>;
  static constexpr int kPacks = kBatch < In, K, 128,
                       kClamp<512 / (K * kBytes<T>), 1, K<16 ? 8 : 4>>;
  static constexpr u32 kPageCount = W * kPacks * K;
  static constexpr bool kIsAnyOrder = false;
  static constexpr int kThreadTotals = kBytes<T> <= 32 ? 4 : 1;
  static constexpr int kBlocksPerUnit = kBytes<T> <= 16 ? kReduceShape.blocks_per_unit : 1;
  const sf_args& args;
  const Op op{args};

  SF_DEVICE T operator()(T a, T b) const { return op(a, b); }
  SF_DEVICE T settle(const Thread<W>&, T total) const { return total; }
  SF_DEVICE T decode(T total) const { return total; }

  SF_DEVICE void store(T total) const {
    store_element(args.total, 0,
                  choose(args.flags & SF_HAS_INIT, op(start_of<T>(args), total), total));
  }

  SF_DEVICE T fold(const Thread<W>& thread, u64 page) const {
    const u64 first = page * kPageCount;
    Held packs[kPacks];
    Source::Input::load(args, {i64(first + thread.lane() * K), W * K, kPacks}, packs);
    if (first + kPageCount <= args.count) return fold_whole(thread, packs);
    return fold_part(thread, packs, u32(args.count - first));
  }

 private:
  SF_DEVICE T fold_held(Held pack, u32 valid) const {
    T values[K];
    SF_UNROLL
    for (int i = 0; i < K; ++i) values[i] = Source::finish(args, pack.get(i));
    return fold_first(op, values, valid);
  }

  // Each exchange joins two packs, so the page takes about as many shuffles as it has packs.
  SF_DEVICE T fold_whole(const Thread<W>& thread, const Held (&packs)[kPacks]) const {
    const u32 lane = thread.lane();
    const auto exchange = [&](u32 half, T low, T high) {
      const bool upper = lane & half;
      const T received = shuffle(thread, choose(upper, low, high), lane ^ half);
      return op(choose(upper, received, low), choose(upper, high, received));
    };
    T sums[kPacks];
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) sums[r] = fold_held(packs[r], K);
    SF_UNROLL
    for (int half = 1; half < kPacks; half *= 2) {
      SF_UNROLL
      for (int r = 0; r < kPacks; r += 2 * half) sums[r] = exchange(half, sums[r], sums[r + half]);
    }
    // Lane l now has pack l % kPacks, over its group of lanes.
    T sum = sums[0];
    SF_UNROLL_SHUFFLES
    for (u32 half = kPacks; half < W; half *= 2) sum = op(sum, shuffle(thread, sum, lane ^ half));
    return fold_lanes<kPacks>(thread, op, sum, kPacks);
  }

  // The last page is in no hurry, so it goes a pack at a time.
  SF_DEVICE T fold_part(const Thread<W>& thread, Held (&packs)[kPacks], u32 valid) const {
    const u32 lane = thread.lane(), rows = (valid + W * K - 1) / (W * K);
    T row_totals{};
    SF_NO_UNROLL
    for (u32 r = 0; r < rows; ++r, valid -= W * K) {
      const T own = fold_held(packs[0], valid - smaller(valid, lane * K));
      const T total = shuffle(thread, fold_lanes<W>(thread, op, own, (valid + K - 1) / K), 0);
      row_totals = choose(lane == r, total, row_totals);
      SF_UNROLL
      for (int next = 1; next < kPacks; ++next) packs[next - 1] = packs[next];
    }
    return fold_lanes<kPacks>(thread, op, row_totals, rows);
  }
};

}  // namespace scanfold

#endif
