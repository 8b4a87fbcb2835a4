// How a tile learns the total of all tiles before it.
//
// Totals form a tree in scratch memory: level 0 has a slot per tile, and each level above has a
// slot per W slots below. A tile reads at most W - 1 slots of each level, all levels at once, so
// no chain of prefixes forms and the association never depends on timing. A tile waits only for
// tiles with earlier tickets, which have already started.
//
// Slots are tagged with the launch's epoch, so nothing is cleared between launches. The epoch lives
// on the device, where a replayed graph advances it too.
#ifndef SCANFOLD_KERNELS_LOOK_BACK_HPP
#define SCANFOLD_KERNELS_LOOK_BACK_HPP

#include "args.h"
#include "tagged.hpp"
#include "warp.hpp"

namespace scanfold {

template <int W, class Op>
struct LookBack {
  using T = typename Op::Value;
  static constexpr u32 kLevelBits = kLog2<W>;

  struct Shared {
    // For each set bit of the tile's number, the total of the block of tiles that it stands for.
    T blocks[32];
    u32 tile;
    u32 tag;
  };

  const Thread<W>& thread;
  const Op& op;
  Shared& shared;
  char* scratch;
  u32 tiles;

  SF_DEVICE u32* next_ticket() const { return reinterpret_cast<u32*>(scratch); }
  SF_DEVICE u32* epoch() const { return reinterpret_cast<u32*>(scratch + SF_HEADER_BYTES / 2); }

  SF_DEVICE Word* slot(u32 level, u32 index) const {
    for (u32 below = 0; below < level; ++below) index += tiles >> (below * kLevelBits);
    return reinterpret_cast<Word*>(scratch + SF_HEADER_BYTES + u64(index) * SF_SLOT_BYTES);
  }

  // Gives the block its tile: by ticket if it may have to wait, else by position.
  SF_DEVICE u32 take_tile(bool by_ticket) const {
    if (tiles == 1) return 0;
    if (thread.index() == 0) {
      shared.tag = load_relaxed(epoch()) + 1;
#ifdef NOTICKET
      shared.tile = thread.block();
#else
      shared.tile = by_ticket ? fetch_increment(next_ticket()) : thread.block();
#endif
    }
#ifdef NOTICKET
    return thread.block();
#endif
    thread.barrier();
    return shared.tile;
  }

  SF_DEVICE void publish_tile(u32 tile, T total) const {
    if (thread.index() == 0) publish(slot(0, tile), total, shared.tag);
  }

  // The pairwise tree over the first `count` slots of a group, and `own` in the lanes after them.
  SF_DEVICE T read_group(u32 level, u32 group, u32 count, T own) const {
    if (thread.lane() < count) own = await<T>(slot(level, group * W + thread.lane()), shared.tag);
    return build_tree<W>(thread, op, own);
  }

  SF_DEVICE void publish_group(u32 level, u32 group, T tree) const {
    if (thread.lane() == W - 1) publish(slot(level + 1, group), tree, shared.tag);
  }

  // Applies to `carry` every tile before `tile`, whose own total is `total`. With `publishing`, it
  // also fills the slots that this tile completes.
  SF_DEVICE T carry_to(u32 tile, T carry, T total, bool publishing) const {
    if (tiles == 1) return carry;
    if (publishing) publish_tile(tile, total);
    for (u32 level = thread.warp(); level * kLevelBits < 32; level += thread.warps()) {
      const u32 position = tile >> (level * kLevelBits);
      if (position == 0) break;
      const u32 count = position % W, end = thread.lane() + 1;
      const T tree = read_group(level, position / W, count, total);
      // This cannot wait for the barrier, or each group would wait for the one before it.
      if (publishing && level == 0 && count == W - 1) publish_group(0, position / W, tree);
      SF_UNROLL
      for (u32 bit = 0; bit < kLevelBits; ++bit) {
        if (count >> bit & 1 && end == count >> bit << bit) {
          shared.blocks[level * kLevelBits + bit] = tree;
        }
      }
    }
    thread.barrier();

    if (thread.index() == 0) {
      if (publishing && (tile + 1) % (W * W) == 0) publish_upper_levels(tile, total);
      // Every other tile has published, so each has its ticket and has read the epoch.
      if (tile == tiles - 1 && publishing) advance();
    }
    for (u32 rest = tile; rest != 0;) {
      const u32 bit = highest_bit(rest);
      carry = op(carry, shared.blocks[bit]);
      rest ^= 1u << bit;
    }
    return carry;
  }

  SF_DEVICE void advance() const {
    store_relaxed(next_ticket(), 0u);
    store_relaxed(epoch(), shared.tag);
  }

  SF_DEVICE void publish_upper_levels(u32 tile, T total) const {
    for (u32 bits = 1; tile >> (bits - 1) & 1; ++bits) {
      total = op(shared.blocks[bits - 1], total);
      if (bits > kLevelBits && bits % kLevelBits == 0) {
        publish(slot(bits / kLevelBits, tile >> bits), total, shared.tag);
      }
    }
  }
};

}  // namespace scanfold

#endif
