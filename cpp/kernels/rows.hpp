// Reduces lines of one length that lie end to end, in registers. Each lane folds a stretch of
// neighbouring elements, and a group of lanes takes a line or a piece of one.
#ifndef SCANFOLD_KERNELS_ROWS_HPP
#define SCANFOLD_KERNELS_ROWS_HPP

#include "operators.hpp"
#include "pieces.hpp"
#include "shapes.hpp"
#include "warp.hpp"

namespace scanfold {

template <int W, class Op, class In, class Out>
struct Rows {
  using T = typename Op::Value;
  // A lane holds packs as they are in memory, and maps their elements as it folds them. With
  // large totals, so many elements would take long to compile.
  template <class Level>
  struct Held {
    using Source = typename Either<kBytes<T> <= 24, MappedLate<Level>, AsItIs<Level>>::Type;
    using Input = typename Source::Input;
    static constexpr int K = kFoldCount<Input>, kBytesWanted = kSame<Level, In> ? 64 : 256;
    static constexpr int R =
        kBatch<Input, K, kBytesWanted, kClamp<256 / (K * kBytes<typename Input::Value>), 1, 4>>;
    static constexpr int kRun = R * K;
  };
  static constexpr int kBlocksPerUnit = kBytes<T> <= 16 ? kRowsShape.blocks_per_unit : 1;
  static constexpr sf_shape kShape{
      kRowsShape.threads, Held<In>::kRun, kBytes<T>, Held<In>::K, 0, Held<Array<T, 0>>::kRun};
  struct Shared {};

  static SF_DEVICE void run(const Thread<W>& thread, Shared&, const sf_args& args) {
    run_level<Rows, In>(thread, args);
  }

  template <class Level>
  static SF_DEVICE void run_on(const Thread<W>& thread, const sf_args& args) {
    using Source = typename Held<Level>::Source;
    constexpr int K = Held<Level>::K, R = Held<Level>::R;
    const Op op{args};
    const sf_lines& lines = args.lines;
    const u64 warp = u64(thread.block()) * thread.warps() + thread.warp();
    // Lines that fit in a pack: a lane takes several.
    const bool is_short = lines.len <= K && !(args.flags & SF_FROM_PIECES);
    const u32 group = 1u << lines.along, member = thread.lane() & (group - 1);
    const u64 unit =
        is_short ? warp * R * W + thread.lane() : (warp * W + thread.lane()) >> lines.along;
    const u64 line = quotient(unit, lines.pieces),
              skipped = (unit - line * lines.pieces) * lines.piece;
    const u64 start = line * lines.len + skipped;
    const bool is_real = line < lines.count;

    // Loads start at a whole pack, and positions count from there.
    const u32 begin = is_short ? 0 : start % K, step = group * R * K;
    const u32 end = is_real ? begin + u32(smaller(lines.piece, lines.len - skipped)) : 0;
    const u32 longest = is_short ? 1 : u32(lines.piece) + (lines.len % K ? K - 1 : 0);
    T total{};
    SF_NO_UNROLL
    for (u32 done = 0; done < longest; done += step) {
      const u32 first = done + member * R * K, valid = end - smaller(end, first);
      const u64 wanted = !is_real   ? 0
                         : is_short ? (lines.count - line + W - 1) / W
                                    : (valid + K - 1) / K;
      const Walk walk{i64(start - begin + first), is_short ? i64(W * lines.len) : K,
                      int(smaller<u64>(wanted, R))};
      Pack<typename Source::Input::Value, K> packs[R];
      Source::Input::load(args, walk, packs);
      if (is_short) {
        SF_UNROLL
        for (int r = 0; r < R; ++r) {
          if (r < walk.packs) put(op, unit + r * W, fold<Source, 1>(op, packs + r, 0, valid));
        }
        return;
      }
      // With constant bounds, a fold has no selections.
      const u32 from = first == 0 ? begin : 0;
      T own;
      if (thread.first_lane_where(from > 0 || valid < R * K) == W) {
        own = fold<Source, R>(op, packs, 0, R * K);
      } else {
        own = fold<Source, R>(op, packs, from, valid);
      }
      for (u32 half = 1; half < group; half *= 2) {
        const T right = shuffle(thread, own, (thread.lane() + half) % W);
        own = choose(half * R * K < valid, op(own, right), own);
      }
      total = choose(valid == 0, total, choose(done == 0, own, op(total, own)));
    }
    if (is_real && member == 0) put(op, unit, total);
  }

 private:
  // The total of elements [begin, end) of N packs, where `begin` is in the first.
  template <class Source, int N, class Element, int K>
  static SF_DEVICE T fold(const Op& op, const Pack<Element, K>* packs, u32 begin, u32 end) {
    T total = Source::finish(op.args, packs[0].first());
    SF_UNROLL
    for (u32 i = 1; i < N * K; ++i) {
      // A line of half a run would otherwise take as long as a whole one.
      if (i == N * K / 2 && i >= end) break;
      const T value = Source::finish(op.args, packs[i / K].get(i % K));
      total = choose(i < K && i <= begin, value, choose(i < end, op(total, value), total));
    }
    return total;
  }

  static SF_DEVICE void put(const Op& op, u64 index, T total) {
    Pack<T, 1> pack{};
    pack.set(0, seeded(op, total));
    put_level<Out>(op.args, index, pack, 1);
  }
};

}  // namespace scanfold

#endif
