// Reduces and scans lines that lie side by side, in registers. A lane takes a pack of neighbouring
// lines, a few rows at a time. Where the lines are few, lanes also share out the rows.
#ifndef SCANFOLD_KERNELS_COLUMNS_HPP
#define SCANFOLD_KERNELS_COLUMNS_HPP

#include "lane.hpp"
#include "pieces.hpp"
#include "shapes.hpp"
#include "warp.hpp"

namespace scanfold {

// If rows start between vectors, a lane takes one column, so that a warp's loads still lie
// together.
template <int W, class Op, class In, class Out, bool Scans, bool IsRagged = false>
struct Columns {
  using T = typename Op::Value;
  static constexpr int K = IsRagged ? 1 : kFoldCount<In, 8>;
  static constexpr int kPackBytes = K * kBytes<T>;
  // The rows that a lane loads at once, of totals and of the input. A reduction need not hold what
  // it has made of its input.
  static constexpr int kTotalRows = kBatch<In, K, 64, kClamp<128 / kPackBytes, 1, Scans ? 16 : 4>>;
  static constexpr int kRows =
      Scans ? kTotalRows : kBatch<In, K, 64, kClamp<1024 / kPackBytes, 1, 16>>;
  static constexpr int kBlocksPerUnit = kColumnBlocksPerUnit<kPackBytes, Scans>;
  static constexpr sf_shape kShape{kColumnsShape.threads, kRows* K, kBytes<T>, K, kBlocksPerUnit};
  using Row = Pack<T, K>;
  struct Shared {};

  static SF_DEVICE void run(const Thread<W>& thread, Shared&, const sf_args& args) {
    run_level<Columns, In>(thread, args);
  }

  template <class Level>
  static SF_DEVICE void run_on(const Thread<W>& thread, const sf_args& args) {
    constexpr int R = kSame<Level, In> ? kRows : kTotalRows;
    const Op op{args};
    const auto join = [&](Row a, Row b) { return zip_pack(op, a, b); };
    const sf_lines& lines = args.lines;
    const u32 lane = thread.lane(), across = 1u << lines.across, along = 1u << lines.along;
    const u32 member = lane >> lines.across & (along - 1);

    // A group of lanes takes one strip of one piece of one block.
    const u64 unit =
        (u64(thread.block()) * thread.warps() * W + thread.index()) >> (lines.across + lines.along);
    const u64 strips = (lines.width + across * K - 1) >> highest_bit(across * K);
    const u64 slab = quotient(unit, strips), block = quotient(slab, lines.pieces);
    const u64 skipped = (slab - block * lines.pieces) * lines.piece;
    const u64 column = ((unit - slab * strips) * across + (lane & (across - 1))) * K;
    const bool is_real = block < lines.count && column < lines.width;
    const u32 rows = is_real ? u32(smaller(lines.piece, lines.len - skipped)) : 0;
    const bool is_scan = Scans && !(args.flags & SF_PASS_TOTALS);

    Row carry = Row::splat(extract<T>(args.init, 0));
    bool has_carry = args.flags & SF_HAS_INIT;
    if (is_scan && is_real && skipped > 0) {
      const Row earlier = Row::generate([&](int i) {
        return load_element<T>(lines.table,
                               (slab - 1) * lines.width + smaller(column + i, lines.width - 1));
      });
      carry = choose(has_carry, join(carry, earlier), earlier);
      has_carry = true;
    }

    SF_NO_UNROLL
    for (u32 done = 0; done < u32(lines.piece); done += along * R) {
      const u32 left = rows - smaller(rows, done), first = member * R;
      const int valid = smaller<u32>(R, left - smaller(left, first));
      const u64 start = (block * lines.len + skipped + done + first) * lines.width + column;
      Row packs[R];
      Level::load(args, {i64(start), i64(lines.width), valid}, packs);

      // Lanes past the last row hold anything, which reaches only later lanes.
      Row through = packs[0];
      SF_UNROLL
      for (int r = 1; r < R; ++r) through = choose(r < valid, join(through, packs[r]), through);
      SF_NO_UNROLL
      for (u32 step = 1; step < along; step *= 2) {
        const Row earlier = shuffle(thread, through, (lane - step * across) % W);
        through = choose(member >= step, join(earlier, through), through);
      }
      through = choose(has_carry, join(carry, through), through);

      if (is_scan) {
        Row before = carry;
        if (along > 1)
          before = choose(member > 0, shuffle(thread, through, (lane - across) % W), carry);
        SF_UNROLL
        for (int r = 0; r < R; ++r) {
          const bool has_before = r > 0 || member > 0 || has_carry;
          const Row after = choose(has_before, join(before, packs[r]), packs[r]);
          const Row results = results_of(op, before, has_before, after);
          if (r < valid) {
            put_level<Out>(args, start + r * lines.width,
                           choose(args.flags & SF_TO_PIECES, after, results), lines.width - column);
          }
          before = after;
        }
      }
      const u32 last = smaller(along - 1, (left - 1) / R);
      if (along > 1) through = shuffle(thread, through, lane + (last - member) * across);
      carry = choose(left > 0, through, carry);
      has_carry = true;
    }
    if (!is_scan && is_real && member == 0)
      put_level<Out>(args, slab * lines.width + column, carry, lines.width - column);
  }
};

template <int W, class Op, class In, class Out>
struct ColumnReduce : Columns<W, Op, In, Out, false> {};

template <int W, class Op, class In, class Out>
struct RaggedReduce : Columns<W, Op, In, Out, false, true> {};

template <int W, class Op, class In, class Out>
struct ColumnScan : Columns<W, Op, In, Out, true> {};

template <int W, class Op, class In, class Out>
struct RaggedScan : Columns<W, Op, In, Out, true, true> {};

}  // namespace scanfold

#endif
