// Reduce in one launch, in the order of docs/float-order.md: warps fold pages, each block joins
// its pages, and the host or the block that finishes last joins the blocks.
#ifndef SCANFOLD_KERNELS_REDUCE_HPP
#define SCANFOLD_KERNELS_REDUCE_HPP

#include "lane.hpp"
#include "shapes.hpp"
#include "span.hpp"
#include "tagged.hpp"

namespace scanfold {

// Needs a commutative operator, and a power-of-two block of at most W warps.
template <int W, class Op>
struct Reduce {
  using T = typename Op::Value;
  static constexpr int kThreads = kReduceShape.threads;
  static constexpr int kBlocksPerUnit = kReduceShape.blocks_per_unit;
  static constexpr int kWarps = kThreads / W < W ? kThreads / W : W;
  static constexpr int kPacks = SF_PAGE_BYTES / (W * kVectorBytes);
  static constexpr u32 kPageCount = SF_PAGE_BYTES / sizeof(T);
  // Values that each thread takes in `join`: enough for a block's pages.
  static constexpr int kRun = 16;

  struct Shared {
    T totals[SF_REDUCE_BLOCK_PAGES];
    T warp_totals[kWarps];
    bool is_last;
  };

  // Folds a page in half until one element is left.
  static SF_DEVICE T fold_page(const Thread<W>& thread, const Op& op, const sf_args& args,
                               u64 page) {
    Pack<T> packs[kPacks];
    load_span(thread, static_cast<const T*>(args.input), args.count, page * kPageCount, padding(op),
              packs);
    if constexpr (sizeof(T) < 4) {
      T total = Op::identity();
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) total = op(total, fold_pack(op, op.encode(packs[r])));
      return fold_warp(thread, op, total);
    } else {
      SF_UNROLL
      for (int r = 0; r < kPacks; ++r) packs[r] = op.encode(packs[r]);
      SF_UNROLL
      for (int half = kPacks / 2; half > 0; half /= 2) {
        SF_UNROLL
        for (int r = 0; r < half; ++r) packs[r] = zip_pack(op, packs[r], packs[r + half]);
      }
      Pack<T> pack = packs[0];
      SF_UNROLL
      for (u32 half = W / 2; half > 0; half /= 2) {
        pack = zip_pack(op, pack, shuffle(thread, pack, thread.lane() ^ half));
      }
      SF_UNROLL
      for (u32 half = kVectorBytes / 2; half >= sizeof(T); half /= 2) {
        pack = zip_pack(op, pack, window(pack, pack, half));
      }
      return pack.first();
    }
  }

  // The pairwise total of `count` values, at most kRun for each thread of the block.
  template <class Load>
  static SF_DEVICE T join(const Thread<W>& thread, const Op& op, Shared& shared, u32 count,
                          Load load) {
    T run[kRun];
    SF_UNROLL
    for (int i = 0; i < kRun; ++i) {
      const u32 at = thread.index() * kRun + i;
      run[i] = at < count ? load(at) : Op::identity();
    }
    const T tree = build_tree<W>(thread, op, fold_pairwise(op, run));
    if (thread.lane() == W - 1) shared.warp_totals[thread.warp()] = tree;
    thread.barrier();
    const T own =
        thread.lane() < thread.warps() ? shared.warp_totals[thread.lane()] : Op::identity();
    return shuffle(thread, build_tree<kWarps>(thread, op, own), kWarps - 1);
  }

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const Op op(args.key);
    const u64 first_page = u64(thread.block()) * args.extent;
    const u64 all_pages = (args.count + kPageCount - 1) / kPageCount;
    const u32 pages = u32(smaller<u64>(args.extent, all_pages - first_page));
    const auto from_shared = [&](u32 at) { return shared.totals[at]; };

    T total = Op::identity();
    for (u32 page = thread.warp(); page < pages; page += thread.warps()) {
      total = fold_page(thread, op, args, first_page + page);
      if (thread.lane() == 0) shared.totals[page] = total;
    }
    if (pages > 1) {
      thread.barrier();
      total = join(thread, op, shared, pages, from_shared);
    }

    const bool host_joins = args.flags & SF_HOST_JOINS;
    if (!host_joins) {
      u32* finished = static_cast<u32*>(args.scratch);
      T* block_totals = reinterpret_cast<T*>(static_cast<char*>(args.scratch) + SF_HEADER_BYTES);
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

      const u32 batch = thread.warps() * W * kRun;
      const u32 batches = (thread.blocks() + batch - 1) / batch;
      for (u32 i = 0; i < batches; ++i) {
        total = join(thread, op, shared, thread.blocks() - i * batch,
                     [&](u32 at) { return block_totals[i * batch + at]; });
        if (thread.index() == 0) shared.totals[i] = total;
        thread.barrier();
      }
      if (batches > 1) total = join(thread, op, shared, batches, from_shared);
    }
    if (thread.index() == 0) {
      Word* slot = static_cast<Word*>(args.output) + (host_joins ? thread.block() * kPieces<T> : 0);
      publish_to_host(slot, op.decode(Pack<T>::splat(total)).first(), args.detail);
    }
  }
};

}  // namespace scanfold

#endif
