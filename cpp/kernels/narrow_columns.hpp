// Reduces and scans a few columns, whose rows are too short or too ragged for a lane's vectors.
// Whole rows pass through a tile as they lie. There a thread has one column of a share of the rows.
#ifndef SCANFOLD_KERNELS_NARROW_COLUMNS_HPP
#define SCANFOLD_KERNELS_NARROW_COLUMNS_HPP

#include "operators.hpp"
#include "pieces.hpp"
#include "tile.hpp"

namespace scanfold {

// Needs no more columns than threads.
template <int W, class Op, class In, class Out, bool Scans>
struct NarrowColumns {
  using T = typename Op::Value;
  using Source = typename Either<Scans, AsItIs<In>, MappedLate<In>>::Type;
  using Inputs = Tile<W, typename Source::Input::Value, kLongRuns>;
  using Totals = Tile<W, T, kLongRuns>;
  static constexpr int kThreads = kClamp<Inputs::kThreads, 1, Totals::kThreads>;
  static constexpr int kBlocksPerUnit = kBytes<T> <= 16 ? Totals::kShape.blocks_per_unit : 1;
  static constexpr sf_shape kShape{kThreads, Inputs::kRun, kBytes<typename Source::Input::Value>, 0,
                                   0,        Totals::kRun};

  struct Shared {
    // For a scan they are the same.
    union {
      Inputs inputs;
      Totals tile;
    };
    T totals[kThreads];
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const Op op{args};
    const sf_lines& lines = args.lines;
    const u32 width = u32(lines.width), share = lines.along, own = thread.index();
    const u32 groups = thread.warps() * W / width, group = own / width, column = own % width;
    const u64 slab = thread.block(), block = quotient(slab, lines.pieces);
    const u64 skipped = (slab - block * lines.pieces) * lines.piece;
    const u32 rows = u32(smaller(lines.piece, lines.len - skipped));
    const bool is_scan = Scans && !(args.flags & SF_PASS_TOTALS);

    T carry = extract<T>(args.init, 0);
    bool has_carry = args.flags & SF_HAS_INIT;
    if (is_scan && skipped > 0) {
      const T earlier = load_element<T>(lines.table, (slab - 1) * width + column);
      carry = choose(has_carry, op(carry, earlier), earlier);
      has_carry = true;
    }

    SF_NO_UNROLL
    for (u32 done = 0; done < rows; done += groups * share) {
      const u32 here = smaller(groups * share, rows - done);
      const Extent extent = Extent::of((block * lines.len + skipped + done) * width, here * width);
      // A group with no rows holds anything, which reaches only later groups.
      const u32 count = smaller(share, here - smaller(here, group * share));
      const u32 first = extent.begin + (count ? group * share * width : 0) + column;
      const auto fold = [&](auto source, auto& tile) {
        tile.template load<typename decltype(source)::Input>(thread, args, extent);
        finish_copies();
        thread.barrier();
        return fold_strided<decltype(source)>(op, tile, first, width, count);
      };
      T through;
      if (kIsArray<In> || args.flags & SF_FROM_PIECES) {
        through = fold(AsItIs<Array<T, 0>>{}, shared.tile);
      } else {
        through = fold(Source{}, shared.inputs);
      }
      shared.totals[own] = through;
      thread.barrier();
      SF_NO_UNROLL
      for (u32 back = width; back < groups * width; back *= 2) {
        if (own >= back) through = op(T(shared.totals[own - back]), through);
        thread.barrier();
        shared.totals[own] = through;
        thread.barrier();
      }
      const T total = shared.totals[(here - 1) / share * width + column];

      if (is_scan) {
        const T earlier = shared.totals[own - (group > 0 ? width : 0)];
        T before = choose(group == 0, carry, choose(has_carry, op(carry, earlier), earlier));
        SF_UNROLL_BY(kStridedUnroll)
        for (u32 row = 0; row < count; ++row) {
          const bool has_before = row > 0 || group > 0 || has_carry;
          const T value = shared.tile.get(first + row * width),
                  after = choose(has_before, op(before, value), value);
          shared.tile.set(first + row * width, choose(args.flags & SF_TO_PIECES, after,
                                                      result_of(op, before, has_before, after)));
          before = after;
        }
        thread.barrier();
        if (kSame<Out, Store> || args.flags & SF_TO_PIECES) {
          shared.tile.template store<Store>(thread, args, extent);
        } else {
          shared.tile.template store<Out>(thread, args, extent);
        }
      }
      carry = choose(has_carry, op(carry, total), total);
      has_carry = true;
      thread.barrier();
    }
    if (!is_scan && group == 0)
      put_level<Out>(args, slab * width + column, Pack<T, 1>::splat(carry), 1);
  }
};

template <int W, class Op, class In, class Out>
struct NarrowReduce : NarrowColumns<W, Op, In, Out, false> {};

template <int W, class Op, class In, class Out>
struct NarrowScan : NarrowColumns<W, Op, In, Out, true> {};

}  // namespace scanfold

#endif
