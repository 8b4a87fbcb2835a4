// How a tile learns the total of all tiles before it. A tile waits only for tiles with earlier
// tickets, which have already started. There are two methods:
//
// The chain: a tile publishes its total and later its prefix, and reads back to the nearest prefix.
// Timing decides the association, so it serves only operators for which that cannot matter.
//
// The tree: level 0 has a slot per tile, and each level above has a slot per W slots below. A tile
// reads under W slots of each level, all levels at once. The association is fixed, and separate
// passes can fill the tree on a device where blocks must not wait. It is 4% slower on an H200.
//
// Slots are tagged with the launch's epoch, so nothing is cleared between launches. The epoch lives
// on the device, where a replayed graph advances it too.
#ifndef SCANFOLD_KERNELS_LOOK_BACK_HPP
#define SCANFOLD_KERNELS_LOOK_BACK_HPP

#include "operators.hpp"
#include "tagged.hpp"
#include "warp.hpp"

namespace scanfold {

template <int W, class Op>
struct LookBack {
  using T = typename Op::Value;
  static constexpr u32 kLevelBits = kLog2<W>;
  static constexpr u32 kSlotBytes =
      (kPieces<T> * sizeof(Word) + SF_LINE_BYTES - 1) / SF_LINE_BYTES * SF_LINE_BYTES;
  // Epochs are even, which leaves this bit of a tag to mark a prefix.
  static constexpr u32 kPrefix = 1;

  struct Shared {
    // For each set bit of the tile's number, the total of the block of tiles that it stands for.
    // The chain has one block, of all earlier tiles.
    T blocks[kAnyOrder<Op> && !SF_LANGUAGE_SYCL ? 1 : SF_TILE_BITS];
    u32 tile;
    u32 tag;
  };

  const Thread<W>& thread;
  const Op& op;
  Shared& shared;
  const sf_args& args;

  // Which of the passes that never wait this is, or 0. CUDA and HIP devices always keep a started
  // block running.
  SF_DEVICE u32 pass() const {
    return SF_LANGUAGE_SYCL ? args.flags & (SF_PASS_TOTALS | SF_PASS_GROUPS | SF_PASS_FINISH) : 0;
  }

  // Gives the block its tile: by ticket if it may have to wait, else by position.
  SF_DEVICE u32 take_tile(bool by_ticket) const {
    if (args.extent == 1) return 0;
    if (thread.index() == 0) {
      const u32 last_tag = load_relaxed(epoch());
      shared.tile = by_ticket ? fetch_increment(next_ticket()) : thread.block();
      shared.tag = last_tag + 2;
    }
    thread.barrier();
    return shared.tile;
  }

  // For a kernel whose last tile does not wait for all others: each block checks out after
  // `take_tile`, and the last to do so ends the epoch.
  SF_DEVICE void check_out() const {
    u32* count = next_ticket() + 1;
    if (args.extent > 1 && thread.index() == 0 && fetch_increment(count) == args.extent - 1) {
      store_relaxed(count, 0u);
      end_epoch();
    }
  }

  SF_DEVICE void publish_total(u32 tile, T total) const {
    if (thread.index() == 0) publish(slot(0, tile), total, shared.tag);
  }

  // One warp totals a full group of `level` into the level above.
  SF_DEVICE void close_group(u32 level, u32 group) const {
    publish_group(level, group, read_group(level, group, W, op.identity()));
  }

  // Applies to `carry` every tile before `tile`, whose own total is `total`. Unless `single_pass`,
  // earlier passes have filled the tree.
  SF_DEVICE T carry_to(u32 tile, T carry, T total, bool single_pass) const {
    if (args.extent == 1) return carry;
    if (single_pass) publish_total(tile, total);
    bool is_chained = false;
    if constexpr (kAnyOrder<Op>) {
      is_chained = single_pass;
      if (is_chained) carry = op(carry, through_chain(tile, total));
    }
    if (!is_chained) carry = through_tree(tile, carry, total, single_pass);
    // Every other tile has published by now, so each has its ticket and has read the epoch.
    if (single_pass && tile == args.extent - 1 && thread.index() == 0) end_epoch();
    return carry;
  }

  // After `carry_to`: the pairwise total of the tiles before `tile`, and its own `total`.
  SF_DEVICE T total_through(u32 tile, T total, bool single_pass) const {
    if (kAnyOrder<Op> && (single_pass || !SF_LANGUAGE_SYCL))
      return tile ? op(shared.blocks[0], total) : total;
    SF_NO_UNROLL
    for (u32 bit = 0; tile >> bit; ++bit) {
      if (tile >> bit & 1) total = op(shared.blocks[bit], total);
    }
    return total;
  }

 private:
  SF_DEVICE char* scratch() const { return static_cast<char*>(args.scratch); }
  SF_DEVICE u32* next_ticket() const { return reinterpret_cast<u32*>(scratch()); }
  SF_DEVICE u32* epoch() const { return reinterpret_cast<u32*>(scratch() + SF_HEADER_BYTES / 2); }

  SF_DEVICE void end_epoch() const {
    store_relaxed(next_ticket(), 0u);
    store_relaxed(epoch(), shared.tag);
  }

  SF_DEVICE Word* slot(u32 level, u32 index) const {
    SF_NO_UNROLL
    for (u32 below = 0; below < level; ++below) index += args.extent >> (below * kLevelBits);
    return reinterpret_cast<Word*>(scratch() + SF_HEADER_BYTES + u64(index) * kSlotBytes);
  }

  SF_DEVICE T through_chain(u32 tile, T total) const {
    if (thread.warp() == 0) {
      const u32 lane = thread.lane(), tag = shared.tag;
      T before = op.identity();
      for (u32 end = tile, nearest = W; nearest == W; end -= W) {
        T value = op.identity();
        nearest = thread.first_lane_where(lane >= end ||
                                          await(slot(0, end - 1 - lane), tag, kPrefix, value));
        if (lane <= nearest) before = op(value, before);
      }
      before = fold_warp(thread, op, before);
      if (lane == 0) {
        publish(slot(0, tile), op(before, total), tag | kPrefix);
        shared.blocks[0] = before;
      }
    }
    thread.barrier();
    return shared.blocks[0];
  }

  SF_DEVICE T through_tree(u32 tile, T carry, T total, bool publishing) const {
    SF_NO_UNROLL
    for (u32 level = thread.warp(); level * kLevelBits < 32; level += thread.warps()) {
      const u32 position = tile >> (level * kLevelBits);
      if (position == 0) break;
      const u32 count = position % W, end = thread.lane() + 1;
      const T tree = read_group(level, position / W, count, total);
      // This cannot wait for the barrier, or each group would wait for the one before it.
      if (publishing && level == 0 && count == W - 1) publish_group(0, position / W, tree);
      // Lane end - 1 holds a block of `size` slots, which counts if `count` begins with `end`.
      const u32 size = end & (0 - end);
      if ((count & (0 - size)) == end) shared.blocks[level * kLevelBits + highest_bit(size)] = tree;
    }
    thread.barrier();

    if (publishing && thread.index() == 0 && (tile + 1) % (W * W) == 0) {
      SF_NO_UNROLL
      for (u32 bits = 1; tile >> (bits - 1) & 1; ++bits) {
        total = op(shared.blocks[bits - 1], total);
        if (bits > kLevelBits && bits % kLevelBits == 0) {
          publish(slot(bits / kLevelBits, tile >> bits), total, shared.tag);
        }
      }
    }
    // Four bits at a time, so that the loads of each step overlap.
    SF_NO_UNROLL
    for (int low = highest_bit(tile | 1) & ~3u; low >= 0; low -= 4) {
      SF_UNROLL
      for (int bit = 3; bit >= 0; --bit) {
        if (tile >> low >> bit & 1) carry = op(carry, shared.blocks[low + bit]);
      }
    }
    return carry;
  }

  // The pairwise tree over the first `count` slots of a group, and `own` in the lanes after them.
  SF_DEVICE T read_group(u32 level, u32 group, u32 count, T own) const {
    if (thread.lane() < count) await(slot(level, group * W + thread.lane()), shared.tag, 0, own);
    return build_tree<W>(thread, op, own);
  }

  SF_DEVICE void publish_group(u32 level, u32 group, T tree) const {
    if (thread.lane() == W - 1) publish(slot(level + 1, group), tree, shared.tag);
  }
};

}  // namespace scanfold

#endif
