// A reduction by offsets needs a carry for only one segment of each tile. So its tiles do not look
// back: each leaves two totals, and a short last pass joins the segments that cross tiles.
#ifndef SCANFOLD_KERNELS_CROSSINGS_HPP
#define SCANFOLD_KERNELS_CROSSINGS_HPP

#include "cuts.hpp"
#include "partial.hpp"
#include "warp.hpp"

namespace scanfold {

template <class Total>
struct Edges {
  Total head;  // the tile's part of the first segment that ends in it
  Total tail;  // what comes after its last head
};

// A lane takes a tile. If its segment began many tiles before, the whole warp helps.
template <class Cuts, class Out, int W, class Join>
SF_DEVICE void join_crossings(const Thread<W>& thread, const Join& join, const sf_args& args) {
  using Total = typename Join::Value;
  constexpr u32 kFew = 4;
  const Edges<Total>* edges = static_cast<const Edges<Total>*>(after_header(args));
  const auto fold = [&](u32 first, u32 end) {
    Total total{};
    for (u32 at = first; at < end; ++at) total = join(total, edges[at].tail);
    return total;
  };

  const u32 tile = thread.block() * thread.warps() * W + thread.index();
  u32 origin = tile;
  u64 line = 0;
  if (tile < args.extent) {
    const Place place = Cuts::place(args, tile, 0);
    line = place.first_line;
    const u64 start = Cuts::offset(args, line);
    if (line < place.end_line && start < place.extent.base + place.extent.begin &&
        start != Cuts::offset(args, line + 1))
      origin = u32((start + line) / args.lines.piece);
  }

  bool is_far = tile - origin > kFew;
  Total carry = fold(is_far ? tile : origin, tile);
  for (u32 lane; (lane = thread.first_lane_where(is_far)) < W;) {
    const u32 first = shuffle(thread, origin, lane), end = shuffle(thread, tile, lane);
    const u32 share = (end - first + W - 1) / W, own = first + thread.lane() * share;
    const Total total = scan_lanes<W>(thread, join, fold(own, smaller(own + share, end)));
    carry = choose(thread.lane() == lane, shuffle(thread, total, W - 1), carry);
    is_far &= thread.lane() != lane;
  }
  if (origin < tile) Out::put(args, line, seeded(join.op, join(carry, edges[tile].head).value()));
}

}  // namespace scanfold

#endif
