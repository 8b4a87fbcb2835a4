// Ways to cut a flat array into lines. A head is the first element of a line. Each way has
//   place(args, tile, capacity)        the tile's elements, and the lines that end among them
//   mark(thread, args, place, heads)   sets a bit in shared memory for each head but element 0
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

// The same in an array of elements that are aligned words and divide a vector. A block takes a pair
// of tiles, so that memory stays busy while others look back.
struct WholeInPairs : Whole {};

// Lines of one length.
struct Even {
  static SF_DEVICE Place place(const sf_args& args, u32 tile, u32) {
    return {even_extent(args, tile, u32(args.lines.piece))};
  }
};

// The heads in a thread's run. `take` gives a bit for each element of the next pack of K.
template <int K>
struct MarkedHeads {
  u64 bits;

  SF_DEVICE bool any() const { return bits; }
  SF_DEVICE u32 take() {
    const u32 taken = u32(bits);
    bits >>= K;
    return taken;
  }
};

// The same for even lines, which need no marks, and so allow a run of any length.
template <int K, u32 Run>
struct EvenHeads {
  u32 len, next, pattern, back;

  static SF_DEVICE EvenHeads from(u64 first, u64 line) {
    const u64 past = first % line;
    const u32 len = u32(smaller<u64>(line, Run));
    u32 pattern = 1;
    SF_UNROLL
    for (u32 copies = 1; copies < K; copies *= 2)
      pattern |= pattern << smaller<u32>(copies * len, K);
    return {len, u32(smaller<u64>(past ? line - past : 0, Run)), pattern, K % len};
  }

  SF_DEVICE bool any() const { return next < Run; }
  SF_DEVICE u32 take() {
    const u32 taken = pattern << smaller<u32>(next, K);
    next += (next < back ? len : 0) - back;
    return taken;
  }
};

// Segments between offsets. A tile takes a stretch of the merged sequence of elements and segment
// ends, so neither long segments nor many empty ones unbalance it. Bad offsets are reported, and
// move no access out of bounds.
template <class I, int Slot, bool Mirrored>
struct Offsets {
  // Mirrored, both the offsets and their numbers count from the other end.
  static SF_DEVICE u64 offset(const sf_args& args, u64 number) {
    return position(args, *address(args, number));
  }

  static SF_DEVICE u64 diagonal(const sf_args& args, u64 tile) {
    return smaller(tile * args.lines.piece, args.count + args.lines.count);
  }

  // Finds how many segments end before a tile. If the first and last offsets are within the input,
  // the others need only be in order.
  static SF_DEVICE void partition(const sf_args& args, u64 tile) {
    if (tile > args.extent) return;
    if (tile < 2 && offset(args, tile * args.lines.count) > args.count) report(args);
    const u64 steps = diagonal(args, tile);
    u64 low = steps - smaller(steps, args.count), high = smaller(steps, args.lines.count);
    // The loads of a round overlap. One halves the range, and two try where the answer would be if
    // the segments between had the mean length.
    const float lines_per_step = float(args.lines.count) / float(args.count + args.lines.count);
    i64 guess = i64(float(steps) * lines_per_step);
    while (low < high) {
      const u64 near = smaller(guess > i64(low) ? u64(guess) : low, high - 1);
      const u64 tried[] = {near, near - (near > low), (low + high) / 2};
      u64 ends[3];
      SF_UNROLL
      for (int i = 0; i < 3; ++i) ends[i] = offset(args, tried[i] + 1);
      SF_UNROLL
      for (int i = 0; i < 3; ++i) {
        const bool is_open = tried[i] - low < high - low, has_ended = ends[i] < steps - tried[i];
        low = choose(is_open && has_ended, tried[i] + 1, low);
        high = choose(is_open && !has_ended, tried[i], high);
      }
      guess = near + i64(float(i64(steps - near - smaller(ends[0], args.count))) * lines_per_step);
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
    const Extent extent = place.extent;
    u32 is_bad = 0;
    for_each_line(thread, args, place, [&](u64, I start, I end) {
      is_bad |= Mirrored ? start < end : end < start;
      mark_head(heads, within(args, extent, end));
    });
    if (is_bad) report(args);
    // The last warp has the fewest lines.
    if (thread.index() != thread.warps() * W - 1) return;
    const u32 lines = u32(place.end_line - place.first_line) + 1;
    if constexpr (!Mirrored) {
      prefetch<I>(args.arrays[Slot], args.lines.count, place.first_line + kPrefetchTiles * lines,
                  lines);
    }
    const u64 first_head = offset(args, place.first_line) - extent.base;
    if (first_head < extent.end) mark_head(heads, u32(first_head));
  }

  // Where in the tile a line ends, given its entry in the list.
  static SF_DEVICE u32 within(const sf_args& args, Extent extent, I entry) {
    return smaller(u32(position(args, entry)) - u32(extent.base), extent.end);
  }

  // Calls visit(number, start, end) for the lines that end in the tile, with their entries in the
  // list. A warp takes neighbouring lines, so that one address serves several loads.
  template <int W, class Visit>
  static SF_DEVICE void for_each_line(const Thread<W>& thread, const sf_args& args, Place place,
                                      Visit visit) {
    constexpr int kAtOnce = SF_LANGUAGE_SYCL ? 1 : 5;
    const i32 lines = i32(place.end_line - place.first_line);
    SF_NO_UNROLL
    for (i32 line = thread.warp() * kAtOnce * W + thread.lane(); line < lines;
         line += thread.warps() * kAtOnce * W) {
      const u64 number = place.first_line + u32(line);
      const I* entries = address(args, number);
      I starts[kAtOnce] = {}, ends[kAtOnce] = {};
      SF_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (i * W >= lines - line) continue;
        starts[i] = entries[kStep * i * W];
        ends[i] = entries[kStep * (i * W + 1)];
      }
      SF_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (i * W < lines - line) visit(number + i * W, starts[i], ends[i]);
      }
    }
  }

 private:
  static constexpr int kStep = Mirrored ? -1 : 1;

  static SF_DEVICE const I* address(const sf_args& args, u64 number) {
    return static_cast<const I*>(args.arrays[Slot]) +
           (Mirrored ? args.lines.count - number : number);
  }

  static SF_DEVICE u64 position(const sf_args& args, I entry) {
    return Mirrored ? args.count - u64(entry) : u64(entry);
  }

  static SF_DEVICE void report(const sf_args& args) {
    store_to_host(static_cast<Word*>(args.lines.report), 1);
  }
};

// An input that has 1 where a key starts a run, and 0 where Rank gives zero for it and the one
// before.
template <class Rank, class Keys>
struct RunStarts {
  using Value = u8;
  static constexpr int kReadBytes = Keys::kReadBytes;

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<u8, K> (&packs)[R]) {
    using Key = typename Keys::Value;
    Pack<Key, K> keys[R];
    Keys::load(args, walk, keys);
    Key before[R] = {};
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      const u64 at = walk.start(r) - 1;
      if (r < walk.packs && at < args.count) before[r] = Keys::at(args, at);
    }
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      packs[r] = Pack<u8, K>::generate([&](int i) {
        const Key previous = choose(i > 0, keys[r].get((i + K - 1) % K), before[r]);
        return u8((i == 0 && walk.start(r) == 0) |
                  (Rank::call(args, previous, keys[r].get(i)) != 0));
      });
    }
  }
};

// Lines that start where an input is 1.
template <class Starts>
struct Runs : Whole {
  template <int W>
  static SF_DEVICE void mark(const Thread<W>& thread, const sf_args& args, Place place,
                             u32* heads) {
    constexpr int K = kFoldCount<Starts>, R = kBatch<Starts, K, 64, 4>;
    const u32 stride = thread.warps() * W * K, end = place.extent.end;
    SF_NO_UNROLL
    for (u32 first = thread.index() * K; first < end; first += R * stride) {
      const int count = smaller<u32>(R, (end - first + stride - 1) >> highest_bit(stride));
      Pack<u8, K> packs[R];
      Starts::load(args, {i64(place.extent.base + first), stride, count}, packs);
      SF_UNROLL
      for (int r = 0; r < R; ++r) {
        const u32 at = first + r * stride;
        u32 bits = 0;
        SF_UNROLL
        for (int i = 0; i < K; ++i) bits |= u32(packs[r].get(i)) << i;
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
