// A block's part of the input, in shared memory. It comes and goes in the order that suits global
// memory, and in between each thread has a run of neighbouring elements. That serves any element
// and any operator, with loops that stay rolled and so compile quickly.
#ifndef SCANFOLD_KERNELS_TILE_HPP
#define SCANFOLD_KERNELS_TILE_HPP

#include "input.hpp"
#include "output.hpp"
#include "shapes.hpp"

namespace scanfold {

// The elements [base + begin, base + end), where base is a multiple of kVectorBytes.
struct Extent {
  u64 base;
  u32 begin, end;

  static SF_DEVICE Extent of(u64 first, u32 count) {
    const u32 begin = first % kVectorBytes;
    return {first - begin, begin, begin + count};
  }
};

// With short runs, a thread can keep a bit for each element in 64. A paired tile has a spare.
enum TileKind { kShortRuns, kLongRuns, kPaired };

template <int W, class T, TileKind Kind>
struct Tile {
  static constexpr Shape kShape = Kind == kShortRuns  ? kTileShape
                                  : Kind == kLongRuns ? kLongTileShape
                                                      : kPairedTileShape;
  static constexpr int K = kPackCount<T>;
  static constexpr int kPackBytes = K * kBytes<T>;
  static constexpr int kRoom = kShape.packs * kVectorBytes;
  // An odd count keeps the threads' runs in different banks.
  static constexpr int kPacks =
      (kClamp<kRoom / kPackBytes, 1, (Kind == kShortRuns ? 64 : 1024) / K> - 1) | 1;
  static constexpr int kRun = kPacks * K;
  static constexpr int kThreads = kClamp<kShape.threads / (kPackBytes <= kRoom       ? 1
                                                           : kPackBytes <= 2 * kRoom ? 2
                                                                                     : 4),
                                         W, 1024>;

  alignas(Vector) Pack<T> packs[kThreads * kPacks];

  SF_DEVICE Pack<T>* run(const Thread<W>& thread) { return packs + thread.index() * kPacks; }

  SF_DEVICE T get(u32 index) const {
    const char* from = reinterpret_cast<const char*>(packs) + index * kBytes<T>;
    return extract<T>(load_units<kBytes<T>, kAccess>(from).word, 0);
  }

  SF_DEVICE void set(u32 index, T value) {
    store_units<kBytes<T>, kAccess>(reinterpret_cast<char*>(packs) + index * kBytes<T>,
                                    copy_bits<Words<kWords<T>>>(value).word);
  }

  // Needs `finish_copies` and a barrier before use.
  template <class In>
  SF_DEVICE void load(const Thread<W>& thread, const sf_args& args, Extent extent) {
    if constexpr (kIsArray<In>) {
      if (is_aligned<kVectorBytes>(args.arrays[0])) return copy_in<Vector>(thread, args, extent);
      constexpr bool kIsWords = Kind == kPaired || kIsWordAligned<T>;
      if (kIsWords || is_aligned<4>(args.arrays[0])) return copy_in<u32>(thread, args, extent);
    }
    load_packs<In>(thread, args, extent);
  }

  // Fetches the input of a later tile, where blocks neither wait nor only read.
  template <class In>
  static SF_DEVICE void prefetch_later(const Thread<W>& thread, const sf_args& args,
                                       Extent extent) {
    if (kIsArray<In> && thread.index() == thread.warps() * W - 1)
      prefetch<T>(args.arrays[0], args.count, extent.base + kPrefetchBytes / kBytes<T>, extent.end);
  }

  // Needs a barrier before it.
  template <class Out>
  SF_DEVICE void store(const Thread<W>& thread, const sf_args& args, Extent extent) const {
    if constexpr (kSame<Out, Store>) {
      copy_out(thread, args, extent);
    } else {
      for (u32 at = extent.begin + thread.index(); at < extent.end; at += thread.warps() * W)
        Out::put(args, extent.base + at, get(at));
    }
  }

 private:
  static constexpr u32 kAccess = kClamp<kUnit<kBytes<T>>, 1, 4>;

  template <class In>
  SF_DEVICE void load_packs(const Thread<W>& thread, const sf_args& args, Extent extent) {
    constexpr int kAtOnce = kBatch<In, K, 128, kClamp<kPacks, 1, 8>>;
    const u32 wanted = (extent.end + K - 1) / K, threads = thread.warps() * W;
    SF_NO_UNROLL
    for (u32 pack = thread.index(); pack < wanted; pack += kAtOnce * threads) {
      const int count =
          smaller<u32>(kAtOnce, (wanted - pack + threads - 1) >> highest_bit(threads));
      Pack<typename In::Value, K> values[kAtOnce];
      In::load(args, {i64(extent.base + pack * K), threads * K, count}, values);
      SF_UNROLL
      for (int r = 0; r < kAtOnce; ++r) {
        if (r < count) packs[pack + r * threads].bits = values[r].bits;
      }
    }
  }

  template <class Unit>
  SF_DEVICE void copy_in(const Thread<W>& thread, const sf_args& args, Extent extent) {
    const char* from = static_cast<const char*>(args.arrays[0]) + extent.base * kBytes<T>;
    const u32 bytes = extent.end * kBytes<T>, whole = bytes / sizeof(Unit);
    const u32 threads = thread.warps() * W;
    for (u32 at = thread.index(); at < whole; at += threads)
      start_copy(reinterpret_cast<Unit*>(packs) + at, reinterpret_cast<const Unit*>(from) + at);
    SF_NO_UNROLL
    for (u32 at = whole * sizeof(Unit) + thread.index(); at < bytes; at += threads)
      reinterpret_cast<char*>(packs)[at] = from[at];
  }

  // Aligned vectors of the output, then the bytes before and after them.
  SF_DEVICE void copy_out(const Thread<W>& thread, const sf_args& args, Extent extent) const {
    char* to = static_cast<char*>(args.output) + extent.base * kBytes<T>;
    const u32 begin = extent.begin * kBytes<T>, end = extent.end * kBytes<T>;
    const u32 body =
        smaller(end, begin + u32(0 - reinterpret_cast<u64>(to + begin)) % kVectorBytes);
    const u32 whole = (end - body) / kVectorBytes, shift = body % kVectorBytes;
    const u32 threads = thread.warps() * W;
    const Pack<u8>* from = reinterpret_cast<const Pack<u8>*>(packs) + body / kVectorBytes;
    Vector* vectors = reinterpret_cast<Vector*>(to + body);
    if (shift == 0) {
      for (u32 at = thread.index(); at < whole; at += threads)
        store_vector(vectors + at, from[at].bits);
    } else {
      SF_NO_UNROLL
      for (u32 at = thread.index(); at < whole; at += threads)
        store_vector(vectors + at, window(from[at], from[at + 1], shift).bits);
    }
    SF_NO_UNROLL
    for (u32 at = begin + thread.index(); at < end - whole * kVectorBytes; at += threads) {
      const u32 byte = at < body ? at : at + whole * kVectorBytes;
      to[byte] = reinterpret_cast<const char*>(packs)[byte];
    }
  }
};

// The total of `count` elements of a tile, or of its first if that is zero, which are `step` apart.
template <class Source, class Op, class Elements>
SF_DEVICE typename Op::Value fold_strided(const Op& op, const Elements& tile, u32 first, u32 step,
                                          u32 count) {
  typename Op::Value total = Source::finish(op.args, tile.get(first));
  SF_UNROLL_BY(kStridedUnroll)
  for (u32 at = 1; at < count; ++at)
    total = op(total, Source::finish(op.args, tile.get(first + at * step)));
  return total;
}

// The extent of tile number `tile`, where each has `count` elements.
SF_DEVICE Extent even_extent(const sf_args& args, u32 tile, u32 count) {
  const u64 first = u64(tile) * count;
  return Extent::of(first, u32(smaller<u64>(count, args.count - first)));
}

}  // namespace scanfold

#endif
