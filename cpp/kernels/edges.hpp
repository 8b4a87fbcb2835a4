// In place, the neighbour beyond a tile may be overwritten before the tile's differences are
// taken, so an earlier pass saves it.
#ifndef SCANFOLD_KERNELS_EDGES_HPP
#define SCANFOLD_KERNELS_EDGES_HPP

#include "input.hpp"

namespace scanfold {

// Slot t of the scratch gets the element across the boundary between tiles t and t + 1.
template <class In, int W>
SF_DEVICE void save_edges(const Thread<W>& thread, const sf_args& args) {
  const u64 slot = u64(thread.block()) * thread.warps() * W + thread.index();
  const u64 boundary = (slot + 1) * args.extent;
  if (boundary >= args.count) return;
  const u64 outer = args.flags & SF_RIGHT ? boundary : boundary - 1;
  store_element(after_header(args), slot, In::at(args, outer));
}

}  // namespace scanfold

#endif
