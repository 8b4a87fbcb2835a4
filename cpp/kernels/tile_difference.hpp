// Adjacent difference of any input with any operator, and the copy that is left without one.
#ifndef SCANFOLD_KERNELS_TILE_DIFFERENCE_HPP
#define SCANFOLD_KERNELS_TILE_DIFFERENCE_HPP

#include "edges.hpp"
#include "tile.hpp"

namespace scanfold {

template <int W, class Op, class In, class Out>
struct TileDifference {
  using T = typename Op::Value;
  using Shared = Tile<W, T, kShortRuns>;
  static constexpr int kBlocksPerUnit = kTileShape.blocks_per_unit;
  static constexpr sf_shape kShape{Shared::kThreads, Shared::kRun, kBytes<T>};

  static SF_DEVICE void run(const Thread<W>& thread, Shared& tile, const sf_args& args) {
    if (args.flags & SF_PASS_EDGES) return save_edges<In>(thread, args);
    constexpr int K = Shared::K;
    const Op op{args};
    const Extent extent = even_extent(args, thread.block(), args.extent);
    Shared::template prefetch_later<In>(thread, args, extent);
    tile.template load<In>(thread, args, extent);

    // The neighbour beyond the thread's run. Before the start, positions wrap out of range.
    const bool right = args.flags & SF_RIGHT;
    const u32 own = thread.index() * Shared::kRun;
    const i32 beyond = right ? own + Shared::kRun : own - 1;
    const bool is_outside = u32(beyond) >= args.extent;
    T neighbour{};
    if (is_outside && extent.base + beyond < args.count) {
      neighbour = args.flags & SF_IN_PLACE
                      ? load_element<T>(after_header(args), thread.block() - !right)
                      : In::at(args, extent.base + beyond);
    }
    finish_copies();
    thread.barrier();
    if (!is_outside) neighbour = tile.get(beyond);
    thread.barrier();

    // The element with no neighbour is copied.
    const u32 copied = u32(smaller<u64>((right ? args.count - 1 : 0) - extent.base, ~0u));
    SF_NO_UNROLL
    for (int step = 0; step < Shared::kPacks; ++step) {
      const int index = right ? Shared::kPacks - 1 - step : step;
      const Pack<T> pack = tile.run(thread)[index];
      tile.run(thread)[index] = Pack<T>::generate([&](int i) {
        const T before = choose(i > 0, pack.get((i + K - 1) % K), neighbour);
        const T after = choose(i + 1 < K, pack.get((i + 1) % K), neighbour);
        return choose(own + index * K + i == copied, pack.get(i),
                      op(pack.get(i), choose(right, after, before)));
      });
      neighbour = choose(right, pack.first(), pack.last());
    }
    thread.barrier();
    tile.template store<Out>(thread, args, extent);
  }
};

template <int W, class In, class Out>
struct TileCopy {
  using Shared = Tile<W, typename In::Value, kShortRuns>;
  static constexpr int kBlocksPerUnit = kTileShape.blocks_per_unit;
  static constexpr sf_shape kShape{Shared::kThreads, Shared::kRun};

  static SF_DEVICE void run(const Thread<W>& thread, Shared& tile, const sf_args& args) {
    const Extent extent = even_extent(args, thread.block(), args.extent);
    tile.template load<In>(thread, args, extent);
    finish_copies();
    thread.barrier();
    tile.template store<Out>(thread, args, extent);
  }
};

}  // namespace scanfold

#endif
