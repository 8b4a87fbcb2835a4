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

// Unless its runs are long, a thread can keep a bit for each element in 64.
template <int W, class T, bool HasLongRuns = false>
struct Tile {
  static constexpr Shape kShape = HasLongRuns ? kLongTileShape : kTileShape;
  static constexpr int K = kPackCount<T>;
  static constexpr int kPackBytes = K * kBytes<T>;
  static constexpr int kRoom = kShape.packs * kVectorBytes;
  // An odd count keeps the threads' runs in different banks.
  static constexpr int kPacks =
      (kClamp<kRoom / kPackBytes, 1, (HasLongRuns ? 1024 : 64) / K> - 1) | 1;
  static constexpr int kRun = kPacks * K;
  static constexpr int kThreads = kClamp<kShape.threads / (kPackBytes <= kRoom       ? 1
                                                           : kPackBytes <= 2 * kRoom ? 2
                                                                                     : 4),
                                         W, 1024>;

  alignas(Vector) Pack<T> packs[kThreads * kPacks];

  SF_DEVICE Pack<T>* run(const Thread<W>& thread) { return packs + thread.index() * kPacks; }

  SF_DEVICE T get(u32 index) const {
    return extract<T>(reinterpret_cast<const u32*>(packs), index * kBytes<T>);
  }

  // Needs `finish_copies` and a barrier before use.
  template <class In>
  SF_DEVICE void load(const Thread<W>& thread, const sf_args& args, Extent extent) {
    const u32 threads = thread.warps() * W;
    if constexpr (kIsArray<In>) {
      if (is_aligned<kVectorBytes>(args.arrays[0])) return copy_in(thread, args, extent);
    }
    constexpr int kAtOnce = kBatch<In, K, 128, kClamp<kPacks, 1, 8>>;
    const u32 wanted = (extent.end + K - 1) / K;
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
  SF_DEVICE void copy_in(const Thread<W>& thread, const sf_args& args, Extent extent) {
    const char* from = static_cast<const char*>(args.arrays[0]) + extent.base * kBytes<T>;
    const u32 bytes = extent.end * kBytes<T>, whole = bytes / kVectorBytes;
    const u32 threads = thread.warps() * W;
    for (u32 at = thread.index(); at < whole; at += threads)
      start_copy(reinterpret_cast<Vector*>(packs) + at, reinterpret_cast<const Vector*>(from) + at);
    SF_NO_UNROLL
    for (u32 at = whole * kVectorBytes + thread.index(); at < bytes; at += threads)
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

// The extent of tile number `tile`, where each has `count` elements.
SF_DEVICE Extent even_extent(const sf_args& args, u32 tile, u32 count) {
  const u64 first = u64(tile) * count;
  return Extent::of(first, u32(smaller<u64>(count, args.count - first)));
}

}  // namespace scanfold

#endif
