// Moves a warp's span of an array between memory and registers. Pack `r` of lane `l` is the
// span's pack r * W + l, whatever the array's alignment: memory is always accessed in aligned
// vectors, and a misaligned array is shifted across lanes.
#ifndef SCANFOLD_KERNELS_SPAN_HPP
#define SCANFOLD_KERNELS_SPAN_HPP

#include "input.hpp"
#include "warp.hpp"

namespace scanfold {

// The aligned vectors under a span. Offsets are bytes from the first of them.
template <class T>
struct Cover {
  char* base;
  u32 shift;  // where the span starts
  u32 end;    // where the array ends, or `limit` if that is nearer

  SF_DEVICE Cover(const T* array, u64 count, u64 first, u32 limit) {
    shift = reinterpret_cast<u64>(array) % kVectorBytes;
    base = reinterpret_cast<char*>(const_cast<T*>(array)) + first * sizeof(T) - shift;
    end = first < count ? u32(smaller<u64>((count - first) * sizeof(T), limit)) + shift : 0;
  }

  SF_DEVICE Vector* vector(u32 index) const { return reinterpret_cast<Vector*>(base) + index; }

  // The elements of vector `index` that lie in [begin, end), and `fill` for the others.
  SF_DEVICE Pack<T> load_inside(u32 index, u32 begin, Pack<T> fill) const {
    const T* from = reinterpret_cast<const T*>(vector(index));
    return Pack<T>::generate(
        [&](int i) { return inside(index, i, begin) ? from[i] : fill.get(i); });
  }

  // Stores the elements of vector `index` that lie in the span.
  SF_DEVICE void store_inside(u32 index, Pack<T> pack) const {
    SF_UNROLL
    for (int i = 0; i < Pack<T>::kCount; ++i) {
      if (inside(index, i, shift)) reinterpret_cast<T*>(vector(index))[i] = pack.get(i);
    }
  }

  SF_DEVICE bool inside(u32 index, int element, u32 begin) const {
    const u32 at = index * kVectorBytes + element * u32(sizeof(T));
    return at >= begin && at < end;
  }
};

// Loads the span that starts at element `first`. Elements past the array's end are `fill`.
template <int W, int R, class T>
SF_DEVICE void load_span(const Thread<W>& thread, const T* array, u64 count, u64 first,
                         Pack<T> fill, Pack<T> (&packs)[R]) {
  constexpr u32 kSpanBytes = R * W * kVectorBytes;
  const u32 lane = thread.lane();
  const Cover<T> cover(array, count, first, kSpanBytes + kVectorBytes);
  const u32 begin = first == 0 ? cover.shift : 0;
  Pack<T> beyond = fill;  // in lane 0, the extra vector that a shifted span reaches into

  if (begin == 0 && cover.end >= kSpanBytes + (cover.shift ? kVectorBytes : 0)) {
    SF_UNROLL
    for (int r = 0; r < R; ++r) packs[r].bits = load_vector(cover.vector(lane) + r * W);
    if (cover.shift && lane == 0) beyond.bits = load_vector(cover.vector(R * W));
  } else {
    const u32 tail = cover.end / kVectorBytes;
    Pack<T> edge = fill;
    if (lane == tail % W) edge = cover.load_inside(tail, begin, fill);
    SF_UNROLL
    for (int r = 0; r <= R; ++r) {
      const u32 index = r * W + lane;
      Pack<T> pack = choose(index == tail, edge, fill);
      if (index < tail && index * kVectorBytes >= begin)
        pack.bits = load_vector(cover.vector(lane) + r * W);
      (r < R ? packs[r % R] : beyond) = pack;
    }
    if (begin && lane == 0) packs[0] = cover.load_inside(0, begin, fill);
  }

  if (cover.shift) {
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      const Pack<T> offered = choose(lane == 0, r + 1 < R ? packs[(r + 1) % R] : beyond, packs[r]);
      packs[r] = window(packs[r], from_next_lane(thread, offered), cover.shift);
    }
  }
}

// The same for any input whose elements have the bits of a T.
template <class In, int W, int R, class T>
SF_DEVICE void load_input(const Thread<W>& thread, const sf_args& args, u64 first, Pack<T> fill,
                          Pack<T> (&packs)[R]) {
  if constexpr (kIsArray<In>) {
    load_span(thread, static_cast<const T*>(args.arrays[0]), args.count, first, fill, packs);
  } else {
    constexpr int K = Pack<T>::kCount, kPacks = kBatch<In, K, 128, R>;
    const u32 own = thread.lane() * K;
    SF_UNROLL
    for (int done = 0; done < R; done += kPacks) {
      Pack<typename In::Value, K> values[kPacks];
      In::load(args, {i64(first + own + done * W * K), W * K, kPacks}, values);
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) {
        packs[done + r].bits = values[r].bits;
        // Kept unpacked for the selections below, these would spill.
        if constexpr (sizeof(T) == 2) forget(packs[done + r].bits);
      }
    }
    if (first + R * W * K <= args.count) return;
    const u32 valid = first < args.count ? u32(args.count - first) : 0;
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      packs[r] = Pack<T>::generate([&](int i) {
        return choose(own + r * W * K + i < valid, packs[r].get(i), fill.first());
      });
    }
  }
}

// Stores the span that starts at element `first`, and nothing outside it or the array. Offer each
// pack as soon as it is ready, then finish with all of them.
template <int W, int R, class T>
struct SpanWriter {
  static constexpr u32 kSpanBytes = R * W * kVectorBytes;
  const Thread<W>& thread;
  const Cover<T> cover;

  SF_DEVICE SpanWriter(const Thread<W>& thread, T* array, u64 count, u64 first)
      : thread(thread), cover(array, count, first, kSpanBytes) {}

  SF_DEVICE bool whole_vectors() const { return cover.shift == 0 && cover.end == kSpanBytes; }

  SF_DEVICE void offer(int r, Pack<T> pack) const {
    if (whole_vectors()) store_vector(cover.vector(thread.lane()) + r * W, pack.bits);
  }

  SF_DEVICE void finish(Pack<T> (&packs)[R]) const {
    if (whole_vectors()) return;
    const u32 lane = thread.lane();
    Pack<T> edge = packs[R - 1];
    if (cover.shift) {
      edge = window(from_previous_lane(thread, edge), edge, kVectorBytes - cover.shift);
      SF_UNROLL
      for (int r = R - 1; r >= 0; --r) {
        const Pack<T> offered = choose(r > 0 && lane == W - 1, packs[(r + R - 1) % R], packs[r]);
        packs[r] =
            window(from_previous_lane(thread, offered), packs[r], kVectorBytes - cover.shift);
      }
    }
    const u32 tail = cover.end / kVectorBytes;
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      const u32 index = r * W + lane;
      edge = choose(index == tail, packs[r], edge);
      if (index < tail && index * kVectorBytes >= cover.shift) {
        store_vector(cover.vector(lane) + r * W, packs[r].bits);
      }
    }
    if (lane == tail % W) cover.store_inside(tail, edge);
    if (cover.shift && lane == 0) cover.store_inside(0, packs[0]);
  }
};

}  // namespace scanfold

#endif
