// Adjacent difference of an array with a built-in operator, in registers.
#ifndef SCANFOLD_KERNELS_DIFFERENCE_HPP
#define SCANFOLD_KERNELS_DIFFERENCE_HPP

#include "edges.hpp"
#include "lane.hpp"
#include "shapes.hpp"
#include "span.hpp"

namespace scanfold {

template <int W, class Op>
struct Difference {
  using T = typename Op::Value;
  static constexpr int kThreads = kDifferenceShape.threads;
  static constexpr int kBlocksPerUnit = kDifferenceShape.blocks_per_unit;
  static constexpr int kPacks = kDifferenceShape.packs;
  static constexpr u32 kSpanCount = W * kPacks * Pack<T>::kCount;
  static constexpr sf_shape kShape{kThreads, kSpanCount / W, sizeof(T)};
  struct Shared {};

  static SF_DEVICE void run(const Thread<W>& thread, Shared&, const sf_args& args) {
    if (args.flags & SF_PASS_EDGES) return save_edges<Array<T, 0>>(thread, args);
    const Op op(args);
    const T* input = static_cast<const T*>(args.arrays[0]);
    T* output = static_cast<T*>(args.output);
    const bool right = args.flags & SF_RIGHT, in_place = input == output;
    const u32 lane = thread.lane(), warp = thread.warp();
    const u64 first = (u64(thread.block()) * thread.warps() + warp) * kSpanCount;

    if (lane == 0) prefetch<T>(input, args.count, first + kPrefetchBytes / sizeof(T), kSpanCount);

    // The element just outside the span. Before the array's start, the index wraps out of range.
    const u64 outside_at = right ? first + kSpanCount : first - 1;
    const bool outermost = warp == (right ? thread.warps() - 1 : 0);
    T outside{};
    if (first < args.count && outside_at < args.count) {
      outside = *(in_place && outermost
                      ? static_cast<const T*>(after_header(args)) + (thread.block() - !right)
                      : input + outside_at);
    }
    // The element with no neighbour is copied.
    const u64 copied_at = right ? args.count - 1 : 0;
    const bool has_copied = copied_at - first < kSpanCount;
    Pack<T> packs[kPacks];
    load_span(thread, input, args.count, first, Pack<T>{}, packs);
    if (in_place) thread.barrier();

    Pack<T> results[kPacks];
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) {
      Pack<T> neighbours;
      if (right) {
        const T wrapped = r + 1 < kPacks ? packs[(r + 1) % kPacks].first() : outside;
        neighbours =
            push_back(packs[r], from_next_lane(thread, lane == 0 ? wrapped : packs[r].first()));
      } else {
        const T wrapped = r > 0 ? packs[(r + kPacks - 1) % kPacks].last() : outside;
        neighbours = push_front(
            from_previous_lane(thread, lane == W - 1 ? wrapped : packs[r].last()), packs[r]);
      }
      results[r] = op.decode(zip_pack(op, op.encode(packs[r]), op.encode(neighbours)));
    }
    if (has_copied) {
      const u32 at = u32(copied_at - first), index = at / Pack<T>::kCount;
      const Pack<T> mask = mask_of(at % Pack<T>::kCount);
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) {
        SF_UNROLL
        for (int i = 0; i < 4; ++i) {
          const u32 keep = index == r * W + lane ? mask.bits.word[i] : 0;
          results[r].bits.word[i] ^= (results[r].bits.word[i] ^ packs[r].bits.word[i]) & keep;
        }
      }
    }
    const SpanWriter<W, kPacks, T> writer(thread, output, args.count, first);
    SF_UNROLL
    for (int r = 0; r < kPacks; ++r) writer.offer(r, results[r]);
    writer.finish(results);
  }

 private:
  // All ones in element `at`, and zeros elsewhere.
  static SF_DEVICE Pack<T> mask_of(u32 at) {
    return Pack<T>::generate([&](u32 i) { return copy_bits<T>(i == at ? ~0ull : 0ull); });
  }
};

}  // namespace scanfold

#endif
