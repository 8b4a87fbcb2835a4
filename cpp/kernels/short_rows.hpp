// Reduces short lines of one length. Whole lines pass through a tile as they lie, and there a
// thread takes one at a time.
#ifndef SCANFOLD_KERNELS_SHORT_ROWS_HPP
#define SCANFOLD_KERNELS_SHORT_ROWS_HPP

#include "operators.hpp"
#include "tile.hpp"

namespace scanfold {

template <int W, class Op, class In, class Out>
struct ShortRows {
  using Source = MappedLate<In>;
  using Shared = Tile<W, typename Source::Input::Value, kLongRuns>;
  static constexpr int kBlocksPerUnit = Shared::kShape.blocks_per_unit;
  static constexpr sf_shape kShape{Shared::kThreads, Shared::kRun};

  static SF_DEVICE void run(const Thread<W>& thread, Shared& tile, const sf_args& args) {
    const Op op{args};
    const u32 len = u32(args.lines.len), piece = u32(args.lines.piece),
              threads = thread.warps() * W;
    const Extent extent = even_extent(args, thread.block(), piece);
    tile.template load<typename Source::Input>(thread, args, extent);
    finish_copies();
    thread.barrier();

    u64 line = u64(thread.block()) * (piece / len) + thread.index();
    SF_NO_UNROLL
    for (u32 first = extent.begin + thread.index() * len; first < extent.end;
         first += threads * len, line += threads)
      Out::put(args, line, seeded(op, fold_strided<Source>(op, tile, first, 1, len)));
  }
};

}  // namespace scanfold

#endif
