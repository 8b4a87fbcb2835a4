// Scan with a built-in operator, in a single pass. While a block looks back, each warp holds one
// span of the tile in registers and, where the tuning says so, parks a second in shared memory.
#ifndef SCANFOLD_KERNELS_SCAN_HPP
#define SCANFOLD_KERNELS_SCAN_HPP

#include "look_back.hpp"
#include "output.hpp"
#include "shapes.hpp"
#include "span_scan.hpp"

namespace scanfold {

// Needs a commutative operator, and a power-of-two block of at most W spans.
template <int W, class Op, class In, class Out>
struct Scan {
  using T = typename Op::Value;
  static constexpr int kThreads = kScanShapeOf<Op, In>.threads;
  static constexpr int kBlocksPerUnit = kScanShapeOf<Op, In>.blocks_per_unit;
  static constexpr int kSpanPacks = kScanShapeOf<Op, In>.packs;
  static constexpr int kWarpSpans = kScanParks ? 2 : 1;
  static constexpr int kSpans = kThreads / W * kWarpSpans < W ? kThreads / W * kWarpSpans : W;
  static constexpr int kShortPacks = kSame<Op, Add<T>> && kIsArray<In> ? kShortScanPacks : 0;
  static constexpr int K = Pack<T>::kCount;
  static constexpr sf_shape kShape{kThreads, kWarpSpans* kSpanPacks* K, LookBack<W, Op>::kSlotBytes,
                                   kShortPacks* K};

  struct Shared {
    Vector parked[kScanParks ? kSpanPacks : 1][kScanParks ? kThreads : 1];
    typename LookBack<W, Op>::Shared look_back;
    T span_totals[kSpans];
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    if constexpr (kShortPacks > 0) {
      if (args.flags & SF_SHORT_TILES) return run_with<kShortPacks, false>(thread, shared, args);
    }
    run_with<kSpanPacks, kScanParks>(thread, shared, args);
  }

 private:
  // Loads the warp's first span into `packs`, and parks its second.
  template <bool Parks, int R>
  static SF_DEVICE void load(const Thread<W>& thread, const Op& op, Shared& shared,
                             const sf_args& args, u64 first, Pack<T> (&packs)[R]) {
    const T* input = static_cast<const T*>(args.arrays[0]);
    constexpr u32 kSpanCount = W * R * K;
    int span = Parks;
    if (Parks && kIsArray<In> && is_aligned<kVectorBytes>(input) &&
        first + 2 * kSpanCount <= args.count) {
      const Vector* from =
          reinterpret_cast<const Vector*>(input + first + kSpanCount) + thread.lane();
      SF_UNROLL
      for (int r = 0; r < R; ++r) start_copy(&shared.parked[r][thread.index()], from + r * W);
      span = 0;
    }
    SF_NO_UNROLL
    for (;; --span) {
      load_input<In>(thread, args, first + span * kSpanCount, padding(op), packs);
      if (span == 0) break;
      SF_UNROLL
      for (int r = 0; r < R; ++r) shared.parked[r][thread.index()] = packs[r].bits;
    }
    SF_UNROLL
    for (int r = 0; r < R; ++r) packs[r] = op.encode(packs[r]);
  }

  template <int R>
  static SF_DEVICE void put_elements(const Thread<W>& thread, const sf_args& args, u64 first,
                                     const Pack<T> (&packs)[R]) {
    constexpr u32 kSpanCount = W * R * K;
    if (kSame<Out, Backwards<Store>> && first + kSpanCount <= args.count) {
      T* mirror = static_cast<T*>(args.output) + (args.count - first - kSpanCount);
      const SpanWriter<W, R, T> writer(thread, mirror, kSpanCount, 0);
      Pack<T> turned[R];
      SF_UNROLL
      for (int r = 0; r < R; ++r) {
        turned[r] = shuffle(thread, packs[R - 1 - r], W - 1 - thread.lane()).reversed();
        writer.offer(r, turned[r]);
      }
      return writer.finish(turned);
    }
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      const u64 at = first + (r * W + thread.lane()) * K;
      if (at < args.count) put_pack(Out{}, args, at, packs[r], args.count - at);
    }
  }

  template <int R, bool Parks>
  static SF_DEVICE void run_with(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    using SpanScan =
        typename Either<kAnyOrder<Op>, AnyOrderScan<W, R, Op>, FixedOrderScan<W, R, Op>>::Type;
    constexpr u32 kOwnSpans = 1 + Parks, kSpanCount = W * R * K;
    const Op op(args);
    const LookBack<W, Op> look_back{thread, op, shared.look_back, args};
    const u32 pass = look_back.pass();
    const u32 lane = thread.lane(), own = thread.warp() * kOwnSpans,
              spans = thread.warps() * kOwnSpans;

    const u32 tile = look_back.take_tile(pass == 0);
    if (pass == SF_PASS_GROUPS) return look_back.close_group(args.detail, tile);

    const u64 first = (u64(tile) * spans + own) * kSpanCount;
    Pack<T> packs[R];
    load<Parks>(thread, op, shared, args, first, packs);
    SpanScan scan{}, parked_scan{};
    const auto parked = [&](int r) { return op.encode({shared.parked[r][thread.index()]}); };
    T span_total = scan.total(thread, op, [&](int r) { return packs[r]; });
    SF_UNROLL
    for (int r = 0; r < R; ++r) forget(packs[r].bits);
    if constexpr (Parks) {
      finish_copies();
      const T parked_total = parked_scan.total(thread, op, parked);
      if (lane == 1) span_total = parked_total;
    }
    if (lane < kOwnSpans) shared.span_totals[own + lane] = span_total;
    thread.barrier();
    const T span_tree =
        build_tree<kSpans>(thread, op, lane < spans ? shared.span_totals[lane] : op.identity());
    const T total = shuffle(thread, span_tree, kSpans - 1);
    if (pass == SF_PASS_TOTALS) return look_back.publish_total(tile, total);

    const T init = args.flags & SF_HAS_INIT ? op.encode(Pack<T>::splat(start_of<T>(args))).first()
                                            : op.identity();
    T carry = look_back.carry_to(tile, init, total, pass == 0);
    if (args.total && tile == args.extent - 1 && thread.index() == 0) {
      const T bare = look_back.total_through(tile, total, pass == 0);
      const T key = args.flags & SF_TOTAL_OMITS_INIT ? bare : op(init, bare);
      *static_cast<T*>(args.total) = op.decode(Pack<T>::splat(key)).first();
    }
    carry = carry_through_tree<kSpans>(thread, op, carry, span_tree, own);

    SF_NO_UNROLL
    for (int span = 0;; ++span) {
      const SpanWriter<W, R, T> writer(thread, static_cast<T*>(args.output), args.count,
                                       first + span * kSpanCount);
      scan.finish(thread, op, carry, args.flags & SF_EXCLUSIVE, packs, [&](int r, Pack<T> results) {
        packs[r] = op.decode(results);
        if constexpr (kSame<Out, Store>) writer.offer(r, packs[r]);
      });
      if constexpr (kSame<Out, Store>) {
        writer.finish(packs);
      } else {
        put_elements(thread, args, first + span * kSpanCount, packs);
      }
      if (span == kOwnSpans - 1) break;
      SF_UNROLL
      for (int r = 0; r < R; ++r) packs[r] = parked(r);
      scan = parked_scan;
      carry = op(carry, shared.span_totals[own]);
    }
  }
};

}  // namespace scanfold

#endif
