// Scan in a single pass, in the order of docs/float-order.md. Totals go up a pairwise tree (lines,
// lanes, warps, tiles), and carries come down it.
#ifndef SCANFOLD_KERNELS_SCAN_HPP
#define SCANFOLD_KERNELS_SCAN_HPP

#include "line.hpp"
#include "look_back.hpp"
#include "stage.hpp"

namespace scanfold {

// Needs a power-of-two block of at most W warps.
template <int W, class Op>
struct Scan {
  using T = typename Op::Value;
  static constexpr int kThreads = SF_SCAN_THREADS;
  static constexpr int kBlocksPerUnit = SCAN_B;
  static constexpr int kWarps = kThreads / W < W ? kThreads / W : W;
  static constexpr int kLines = SF_SCAN_THREAD_BYTES / SF_LINE_BYTES;

  struct Shared {
    typename LookBack<W, Op>::Shared look_back;
    T warp_totals[kWarps];
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, Vector* staging,
                            const sf_args& args) {
    const Op op(args.key);
    const LookBack<W, Op> look_back{thread, op, shared.look_back, static_cast<char*>(args.scratch),
                                    args.extent};
    const bool single_pass = !(args.flags & (SF_PASS_TOTALS | SF_PASS_GROUPS | SF_PASS_FINISH));
    const u32 lane = thread.lane(), warp = thread.warp();

    const u32 tile = look_back.take_tile(single_pass);
    const u64 first = (u64(tile) * thread.warps() + warp) * Stage<W, T>::kCount;
    const Stage<W, T> stage(thread, staging);
    stage.load(static_cast<const T*>(args.input), args.count, first, padding(op));

    T line_tree[kLines];
    SF_UNROLL
    for (int i = 0; i < kLines; ++i) {
      line_tree[i] = Line<Op>(op, stage.own_run() + i * Line<Op>::kPacks).total(op);
    }
    const T lane_tree = build_tree<W>(thread, op, fold_pairwise(op, line_tree));
    if (lane == W - 1) shared.warp_totals[warp] = lane_tree;
    thread.barrier();
    const T warp_tree = build_tree<kWarps>(
        thread, op, lane < thread.warps() ? shared.warp_totals[lane] : Op::identity());
    const T total = shuffle(thread, warp_tree, kWarps - 1);

    T carry = args.flags & SF_HAS_INIT ? op.encode(Pack<T>::splat(copy_bits<T>(args.init))).first()
                                       : Op::identity();
    carry = look_back.carry_to(tile, carry, total, single_pass);
    carry = carry_through_tree<kWarps>(thread, op, carry, warp_tree, warp);
    carry = carry_through_tree<W>(thread, op, carry, lane_tree, lane);

    T carries[kLines] = {carry};
    SF_UNROLL
    for (int i = 0; i < kLines; ++i) {
      if (i > 0) carries[i] = op(carries[i & (i - 1)], line_tree[i - 1]);
      Vector* line = stage.own_run() + i * Line<Op>::kPacks;
      Line<Op>(op, line).scan(op, carries[i], args.flags & SF_EXCLUSIVE, line);
    }
    stage.store(static_cast<T*>(args.output), args.count, first);
  }
};

}  // namespace scanfold

#endif
