// Ways to cut a flat array into lines. A head is the first element of a line. Each way has
//   place(args, tile, capacity)        the tile's elements, and the lines that end among them
//   mark(thread, args, place, heads)   sets a bit in shared memory for each head
#ifndef SCANFOLD_KERNELS_CUTS_HPP
#define SCANFOLD_KERNELS_CUTS_HPP

#include "tagged.hpp"
#include "tile.hpp"

namespace scanfold {

struct Place {
  Extent extent;
  u64 first_line, end_line;
};

SF_DEVICE void mark_head(u32* heads, u32 at) { set_shared_bits(heads + at / 32, 1u << at % 32); }

// One line, whose init is the first tile's carry.
struct Whole {
  static SF_DEVICE Place place(const sf_args& args, u32 tile, u32 capacity) {
    return {even_extent(args, tile, capacity)};
  }
};

// Lines of one length.
struct Even {
  static SF_DEVICE Place place(const sf_args& args, u32 tile, u32) {
    return {even_extent(args, tile, u32(args.lines.piece))};
  }

  // A thread works out its own heads, so none are marked.
  template <int Run>
  static SF_DEVICE u64 heads_from(const sf_args& args, u64 first) {
    const u64 len = args.lines.len, past = first % len;
    u64 heads = 0;
    SF_NO_UNROLL
    for (u64 at = past ? len - past : 0; at < Run; at += len) heads |= 1ull << at;
    return heads;
  }
};

// Segments between offsets. A tile takes a stretch of the merged sequence of elements and segment
// ends, so neither long segments nor many empty ones unbalance it. Bad offsets are reported, and
// move no access out of bounds.
template <class I, int Slot, bool Mirrored>
struct Offsets {
  // The offset that is `step` after number `first`. Mirrored, both count from the other end.
  static SF_DEVICE u64 offset(const sf_args& args, u64 first, u32 step = 0) {
    const I* list = static_cast<const I*>(args.arrays[Slot]);
    if constexpr (Mirrored) return args.count - u64(*(list + (args.lines.count - first) - step));
    return u64((list + first)[step]);
  }

  static SF_DEVICE u64 diagonal(const sf_args& args, u64 tile) {
    return smaller(tile * args.lines.piece, args.count + args.lines.count);
  }

  // Finds how many segments end before a tile.
  static SF_DEVICE void partition(const sf_args& args, u64 tile) {
    if (tile > args.extent) return;
    const u64 steps = diagonal(args, tile);
    u64 low = steps - smaller(steps, args.count), high = smaller(steps, args.lines.count);
    while (low < high) {
      const u64 middle = (low + high) / 2;
      const bool has_ended = offset(args, middle + 1) < steps - middle;
      low = choose(has_ended, middle + 1, low);
      high = choose(has_ended, high, middle);
    }
    static_cast<u64*>(args.lines.table)[tile] = low;
  }

  static SF_DEVICE Place place(const sf_args& args, u32 tile, u32) {
    const u64* table = static_cast<const u64*>(args.lines.table) + tile;
    const u64 first_line = table[0], end_line = table[1];
    const u64 first = diagonal(args, tile) - first_line, end = diagonal(args, tile + 1) - end_line;
    if (first_line <= end_line && first <= end)
      return {Extent::of(first, u32(end - first)), first_line, end_line};
    report(args);
    return {Extent::of(first, 0), first_line, first_line};
  }

  template <int W>
  static SF_DEVICE void mark(const Thread<W>& thread, const sf_args& args, Place place,
                             u32* heads) {
    const u64 base = place.extent.base, first = base + place.extent.begin;
    const u32 count = place.extent.end - place.extent.begin;
    if (thread.index() == 0) {
      const u64 start = offset(args, place.first_line);
      if (first == 0) mark_head(heads, 0);
      if (start - first < count) mark_head(heads, u32(start - base));
      if (start > args.count) report(args);
    }
    bool is_bad = false;
    for_each_line(thread, args, place, [&](u32, u64 start, u64 end) {
      const bool is_outside = end - first > count;
      is_bad |= is_outside | (end < start);
      // A mark at the tile's end is past its valid elements.
      if (!is_outside) mark_head(heads, u32(end) - u32(base));
    });
    if (is_bad) report(args);
  }

  // Calls visit(number in the tile, start, end) for the lines that end in the tile, with several
  // loads in flight.
  template <int W, class Visit>
  static SF_DEVICE void for_each_line(const Thread<W>& thread, const sf_args& args, Place place,
                                      Visit visit) {
    constexpr u32 kAtOnce = SF_LANGUAGE_SYCL ? 2 : 6;
    const u32 threads = thread.warps() * W, lines = u32(place.end_line - place.first_line);
    u32 line = thread.index();
    SF_NO_UNROLL
    for (; line + threads < lines; line += kAtOnce * threads) {
      u64 starts[kAtOnce], ends[kAtOnce];
      SF_UNROLL
      for (u32 i = 0; i < kAtOnce; ++i) {
        const u32 step = smaller(line + i * threads, lines - 1);
        starts[i] = offset(args, place.first_line, step);
        ends[i] = offset(args, place.first_line, step + 1);
      }
      SF_UNROLL
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (line + i * threads < lines) visit(line + i * threads, starts[i], ends[i]);
      }
    }
    if (line < lines)
      visit(line, offset(args, place.first_line, line), offset(args, place.first_line, line + 1));
  }

 private:
  static SF_DEVICE void report(const sf_args& args) {
    store_to_host(static_cast<Word*>(args.lines.report), 1);
  }
};

// Runs of keys for which Rank gives zero.
template <class Rank, class Keys>
struct Runs : Whole {
  template <int W>
  static SF_DEVICE void mark(const Thread<W>& thread, const sf_args& args, Place place,
                             u32* heads) {
    using Key = typename Keys::Value;
    constexpr int K = kFoldCount<Keys>, R = kBatch<Keys, K, 64, 4>;
    const u32 stride = thread.warps() * W * K, end = place.extent.end;
    SF_NO_UNROLL
    for (u32 first = thread.index() * K; first < end; first += R * stride) {
      const int count = smaller<u32>(R, (end - first + stride - 1) >> highest_bit(stride));
      Pack<Key, K> packs[R];
      Keys::load(args, {i64(place.extent.base + first), stride, count}, packs);
      Key before[R] = {};
      SF_UNROLL
      for (int r = 0; r < R; ++r) {
        const u64 at = place.extent.base + first + r * stride;
        if (r < count && at > 0) before[r] = Keys::at(args, at - 1);
      }
      SF_UNROLL
      for (int r = 0; r < R; ++r) {
        const u32 at = first + r * stride;
        u32 bits = place.extent.base + at == 0;
        SF_UNROLL
        for (int i = 0; i < K; ++i) {
          const Key previous = choose(i > 0, packs[r].get((i + K - 1) % K), before[r]);
          bits |= u32(Rank::call(args, previous, packs[r].get(i)) != 0) << i;
        }
        if (r < count && bits) set_shared_bits(heads + at / 32, bits << at % 32);
      }
    }
  }
};

template <class Cuts>
constexpr bool kIsOffsets = false;
template <class I, int Slot, bool Mirrored>
constexpr bool kIsOffsets<Offsets<I, Slot, Mirrored>> = true;

}  // namespace scanfold

#endif
