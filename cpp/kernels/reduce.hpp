// Reduce in one launch: warps fold pages, each block joins its pages pairwise, and the host or the
// block that finishes last joins the blocks.
#ifndef SCANFOLD_KERNELS_REDUCE_HPP
#define SCANFOLD_KERNELS_REDUCE_HPP

#include "pages.hpp"
#include "shapes.hpp"
#include "tagged.hpp"

namespace scanfold {

// Needs a power-of-two block of at most W warps.
template <int W, class Pages>
struct ReduceOf {
  using T = typename Pages::Total;
  static constexpr int kWarps = kClamp<kReduceShape.threads / W, 1, W>;
  static constexpr int kBlocksPerUnit = Pages::kBlocksPerUnit;
  // Values that each thread takes in `join`: enough for a block's pages.
  static constexpr int kRun = Pages::kThreadTotals;
  static constexpr int kBlockPages = kClamp<kWarps * W * kRun, 1, 1024>;
  static constexpr sf_shape kShape{kWarps * W, Pages::kPageCount / W, sizeof(T), kBlockPages,
                                   Pages::kIsAnyOrder ? kBlocksPerUnit : 0};

  struct Shared {
    T totals[kBlockPages];
    T warp_totals[kWarps];
    bool is_last;
  };

  // Gives lane 0 the pairwise total of `count` values, at most kRun for each thread of the block.
  template <class Load>
  static SF_DEVICE T join(const Thread<W>& thread, const Pages& op, Shared& shared, u32 count,
                          Load load) {
    const auto among = [&](u32 first, u32 each) {
      return (count - smaller(count, first) + each - 1) / each;
    };
    const u32 first = thread.index() * kRun;
    T run[kRun] = {};
    SF_UNROLL
    for (int i = 0; i < kRun; ++i) {
      if (first + i < count) run[i] = load(first + i);
    }
    const T total = fold_lanes<W>(thread, op, fold_first(op, run, among(first, 1)),
                                  among(thread.warp() * W * kRun, kRun));
    if (thread.lane() == 0) shared.warp_totals[thread.warp()] = total;
    thread.barrier();
    return fold_lanes<kWarps>(thread, op, shared.warp_totals[thread.lane() % thread.warps()],
                              smaller(among(0, W * kRun), thread.warps()));
  }

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const Pages op{args};
    const u64 first_page = u64(thread.block()) * args.extent;
    const u64 all_pages = (args.count + Pages::kPageCount - 1) / Pages::kPageCount;
    const u32 pages = u32(smaller<u64>(args.extent, all_pages - first_page));
    const auto from_shared = [&](u32 at) { return shared.totals[at]; };

    T total{};
    for (u32 page = thread.warp(); page < pages; page += thread.warps()) {
      total = op.fold(thread, first_page + page);
      if (thread.lane() == 0) shared.totals[page] = total;
    }
    if (pages > 1) {
      thread.barrier();
      total = join(thread, op, shared, pages, from_shared);
    }
    if (thread.warp() == 0) total = op.settle(thread, total);

    const bool host_joins = args.flags & SF_HOST_JOINS;
    if (!host_joins) {
      u32* finished = static_cast<u32*>(args.scratch);
      T* block_totals = static_cast<T*>(after_header(args));
      if (thread.index() == 0) {
        block_totals[thread.block()] = total;
        fence();
        shared.is_last = fetch_increment(finished) == thread.blocks() - 1;
        if (shared.is_last) {
          fence();
          store_relaxed(finished, 0u);
        }
      }
      thread.barrier();
      if (!shared.is_last) return;

      // Each round leaves a total for each batch at the front.
      const u32 batch = thread.warps() * W * kRun;
      SF_NO_UNROLL
      for (u32 count = thread.blocks(); count > 1; count = (count + batch - 1) / batch) {
        SF_NO_UNROLL
        for (u32 i = 0; i * batch < count; ++i) {
          total = join(thread, op, shared, count - i * batch,
                       [&](u32 at) { return block_totals[i * batch + at]; });
          if (count > batch && thread.index() == 0) block_totals[i] = total;
          thread.barrier();
        }
      }
    }
    if (thread.index() == 0) {
      if (args.total) return op.store(total);
      Word* slot = static_cast<Word*>(args.output) + (host_joins ? thread.block() * kPieces<T> : 0);
      publish_to_host(slot, op.decode(total), args.detail);
    }
  }
};

template <int W, class Op, class In>
struct Reduce : ReduceOf<W, HalvedPages<W, Op, In>> {};

template <int W, class Op, class In>
struct PairwiseReduce : ReduceOf<W, PairwisePages<W, Op, In>> {};

}  // namespace scanfold

#endif
