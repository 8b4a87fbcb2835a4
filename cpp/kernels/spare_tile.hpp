// A second tile, in a block's registers, which have more room than its shared memory.
#ifndef SCANFOLD_KERNELS_SPARE_TILE_HPP
#define SCANFOLD_KERNELS_SPARE_TILE_HPP

#include "tile.hpp"

namespace scanfold {

template <int W, class Elements>
struct SpareTile {
  static constexpr int kPacks = Elements::kPacks;
  Vector vectors[kPacks];

  // A full tile of an aligned array.
  SF_DEVICE void load(const Thread<W>& thread, const sf_args& args, Extent extent) {
    const Vector* from = static_cast<const Vector*>(args.arrays[0]) + extent.base / Elements::K;
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) vectors[r] = load_vector(from + first(thread) + r * W);
  }

  // These two need a barrier before them and after them.
  SF_DEVICE void exchange(const Thread<W>& thread, Elements& tile) {
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) {
      Vector& shared = tile.packs[first(thread) + r * W].bits;
      const Vector held = vectors[r];
      vectors[r] = shared;
      shared = held;
    }
  }

  SF_DEVICE void put(const Thread<W>& thread, Elements& tile) const {
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) tile.packs[first(thread) + r * W].bits = vectors[r];
  }

 private:
  static SF_DEVICE u32 first(const Thread<W>& thread) {
    return thread.warp() * W * kPacks + thread.lane();
  }
};

}  // namespace scanfold

#endif
