// Scans and reductions of the lines of a flat array, in a single pass. They take any input and any
// operator: operands keep their order, and no identity is needed.
#ifndef SCANFOLD_KERNELS_TILE_SCAN_HPP
#define SCANFOLD_KERNELS_TILE_SCAN_HPP

#include "crossings.hpp"
#include "look_back.hpp"
#include "spare_tile.hpp"

namespace scanfold {

template <int W, class Op, class In, class Out, class Cuts, bool Reduces>
struct TileSweep {
  using T = typename Op::Value;
  static constexpr bool kIsCut = !kSame<Cuts, Whole> && !kSame<Cuts, WholeInPairs>;
  static constexpr bool kIsPaired = kScanParks && kSame<Cuts, WholeInPairs>;
  static constexpr bool kIsMarked = kIsCut && !kSame<Cuts, Even>;
  // Whether a tile's total and carry must pass over what is not in it. Otherwise that is cut off by
  // a head, or reaches only totals that nothing reads.
  static constexpr bool kIsRagged = kIsOffsets<Cuts> && !Reduces;
  // The runs of a key are numbered by counting.
  using Marks = typename Either<Reduces && !kIsOffsets<Cuts>, u64, u32>::Type;
  using Join = OnPartials<Op, Marks>;
  using Total = typename Join::Value;
  // Short runs of narrow elements would leave a tile mostly empty.
  static constexpr bool kHasShortRuns = kIsMarked || (kIsCut && kBytes<T> >= 4);
  using Elements = Tile<W, T, kIsPaired ? kPaired : kHasShortRuns ? kShortRuns : kLongRuns>;
  static constexpr int kRun = Elements::kRun, kWarps = kClamp<Elements::kThreads / W, 1, W>;
  static constexpr int kBlocksPerUnit = kBytes<T> <= 16 ? Elements::kShape.blocks_per_unit : 1;
  static constexpr bool kLeavesEdges = Reduces && kIsOffsets<Cuts>;
  static constexpr sf_shape kShape{
      Elements::kThreads, (1 + kIsPaired) * kRun,
      kLeavesEdges ? u32(sizeof(Edges<Total>)) : LookBack<W, Join>::kSlotBytes};
  // Short sweeps overlap their loads if they are unrolled.
  static constexpr int kUnroll = Elements::K <= 4 && kBytes<T> <= 16 && SF_LANGUAGE_CUDA ? 3 : 1;
  static constexpr u32 kHeadWords = kIsMarked ? Elements::kThreads * kRun / 32 + 3 : 1;

  struct Shared {
    Elements tile;
    typename LookBack<W, Join>::Shared look_back;
    Total warp_totals[kWarps];
    u32 heads[kHeadWords];
  };

  // The elements of a thread's run that are in the tile, and those of them that are heads.
  using Heads = typename Either<kSame<Cuts, Even>, EvenHeads<Elements::K, kRun>,
                                MarkedHeads<Elements::K>>::Type;
  struct Bits {
    u64 valid;
    Heads heads;
    // Whether the thread's whole warp is past the tile's end, or has nothing to check.
    bool is_idle, is_plain;
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const u32 warps = thread.warps();
    if constexpr (kIsOffsets<Cuts>) {
      if (args.flags & SF_PASS_PARTITION)
        return Cuts::partition(args, u64(thread.block()) * warps * W + thread.index());
    }
    const Join join{{args}};
    if constexpr (kLeavesEdges) {
      if (args.flags & SF_PASS_CROSSINGS) return join_crossings<Cuts, Out>(thread, join, args);
    }
    const LookBack<W, Join> look_back{thread, join, shared.look_back, args};
    const u32 pass = kLeavesEdges ? 0 : look_back.pass();
    const u32 tile = are_apart(args) ? thread.block() : look_back.take_tile(pass == 0);
    if (pass == SF_PASS_GROUPS) return look_back.close_group(args.detail, tile);

    const u32 capacity = warps * W * kRun;
    Place place = Cuts::place(args, tile << kIsPaired, capacity);
    start_loading(thread, shared, args, place);
    const bool has_second = kIsPaired && place.extent.base + capacity < args.count;
    const auto second_place = [&] { return Cuts::place(args, 2 * tile + 1, capacity); };
    const bool loads_both = has_second && second_place().extent.end == capacity &&
                            is_aligned<kVectorBytes>(args.arrays[0]);
    SpareTile<W, Elements> spare{};
    if constexpr (kIsPaired) {
      if (loads_both) spare.load(thread, args, second_place().extent);
    }
    const Bits bits = finish_loading(thread, shared, args, place);

    const Summary first = summarise(thread, shared, join, bits);
    Summary summary = first;
    if constexpr (kIsPaired) {
      if (has_second) {
        place = second_place();
        spare.exchange(thread, shared.tile);
        if (!loads_both) {
          thread.barrier();
          start_loading(thread, shared, args, place);
        }
        const Summary second =
            summarise(thread, shared, join, finish_loading(thread, shared, args, place));
        summary = {join(first.total, second.total), join(first.total, second.before_run)};
      }
    }
    if (pass == SF_PASS_TOTALS) return look_back.publish_total(tile, summary.total);

    Total into_tile{};
    if constexpr (!kIsCut)
      into_tile = Total::of(start_of<T>(args), (args.flags & SF_HAS_INIT) != 0);
    if (!are_apart(args)) into_tile = look_back.carry_to(tile, into_tile, summary.total, pass == 0);
    Total carry = join(into_tile, summary.before_run);
    Pack<T>* run = shared.tile.run(thread);
    if constexpr (Reduces) {
      complete_first_line(join.op, run, carry, bits);
      thread.barrier();
      if constexpr (kLeavesEdges) {
        put_segments(thread, shared.tile, join.op, place);
      } else {
        put_runs(thread, shared.tile, join.op, place.extent, into_tile.value(), carry.heads(),
                 bits);
      }
    } else {
      if constexpr (!kIsCut) {
        if (args.total && tile == args.extent - 1) {
          put_total(thread, shared.tile, join, place.extent, carry);
          // It reads as elements what the sweep writes as words.
          thread.barrier();
        }
      }
      // The second of a pair is in shared memory by now, so it leaves first.
      SF_NO_UNROLL
      for (bool is_second = has_second;; is_second = false) {
        sweep<true>(join.op, run, carry, bits);
        thread.barrier();
        shared.tile.template store<Out>(thread, args, place.extent);
        if (!is_second) break;
        carry = join(into_tile, first.before_run);
        place = Cuts::place(args, 2 * tile, capacity);
        thread.barrier();
        if constexpr (kIsPaired) spare.put(thread, shared.tile);
        thread.barrier();
      }
    }
  }

 private:
  struct Summary {
    Total total, before_run;
  };

  static SF_DEVICE Summary summarise(const Thread<W>& thread, Shared& shared, const Join& join,
                                     Bits bits) {
    const u32 lane = thread.lane(), warps = thread.warps();
    const Total own = sweep<Reduces>(join.op, shared.tile.run(thread), {}, bits);
    const Total through_lane = scan_totals<W>(thread, join.op, own, W);
    if (lane == W - 1) shared.warp_totals[thread.warp()] = through_lane;
    thread.barrier();
    const Total through_warp =
        scan_totals<kWarps>(thread, join.op, shared.warp_totals[lane & (warps - 1)], warps);
    return {
        shuffle(thread, through_warp, warps - 1),
        join(choose(thread.warp() > 0, shuffle(thread, through_warp, (thread.warp() - 1) % W), {}),
             choose(lane > 0, from_previous_lane(thread, through_lane), {}))};
  }

  static SF_DEVICE bool are_apart(const sf_args& args) {
    return kLeavesEdges || (kSame<Cuts, Even> && args.flags & SF_TILES_APART);
  }

  static SF_DEVICE u64 bits_below(i32 count) {
    return count <= 0 ? 0 : count >= 64 ? ~0ull : (1ull << count) - 1;
  }

  static SF_DEVICE u32 count_set(u64 bits) {
    return count_bits(u32(bits)) + count_bits(bits >> 32);
  }
  static SF_DEVICE u32 first_set(u64 bits) { return count_set(~bits & (bits - 1)); }

  template <int Count>
  static SF_DEVICE Total scan_totals(const Thread<W>& thread, const Op& op, Total own, u32 count) {
    if constexpr (!kIsCut) return Total::of(scan_lanes<Count>(thread, op, own.value(), count), 1);
    return scan_lanes<Count>(thread, OnPartials<Op, Marks, kIsRagged>{op}, own, count);
  }

  static SF_DEVICE void start_loading(const Thread<W>& thread, Shared& shared, const sf_args& args,
                                      Place place) {
    if constexpr (kIsMarked) {
      const bool starts_line = kLeavesEdges || place.extent.base + place.extent.begin == 0;
      for (u32 at = thread.index(); at < kHeadWords; at += thread.warps() * W)
        shared.heads[at] = u32(at == 0 && starts_line) << place.extent.begin;
      thread.barrier();
    }
    if (!Reduces && are_apart(args))
      Elements::template prefetch_later<In>(thread, args, place.extent);
    shared.tile.template load<In>(thread, args, place.extent);
  }

  static SF_DEVICE Bits finish_loading(const Thread<W>& thread, Shared& shared, const sf_args& args,
                                       Place place) {
    if constexpr (kIsMarked) Cuts::mark(thread, args, place, shared.heads);
    const i32 first = thread.index() * kRun;
    const u64 valid = bits_below(smaller<i32>(place.extent.end - first, kRun)) &
                      ~bits_below(place.extent.begin - first);
    Heads heads{};
    if constexpr (kSame<Cuts, Even>) heads = Heads::from(place.extent.base + first, args.lines.len);
    finish_copies();
    thread.barrier();
    if constexpr (kIsMarked) {
      const u32* words = shared.heads + first / 32;
      heads.bits =
          valid & (extract<u64>(words, 0) >> first % 32 | u64(words[2]) << 32 << (32 - first % 32));
    }
    const bool has_checks = heads.any() || (kIsRagged && valid != bits_below(kRun));
    return {valid, heads, kIsCut && thread.warp() * W * kRun >= place.extent.end,
            !kIsCut || thread.first_lane_where(has_checks) == W};
  }

  // Applies a thread's run to `carry`.
  template <bool Writes>
  static SF_DEVICE Total sweep(const Op& op, Pack<T>* run, Total carry, Bits bits) {
    if (bits.is_idle) return {};
    if (bits.is_plain) return sweep_as<Writes, false>(op, run, carry, bits);
    return sweep_as<Writes, kIsCut>(op, run, carry, bits);
  }

  template <bool Writes, bool Checks>
  static SF_DEVICE Total sweep_as(const Op& op, Pack<T>* run, Total carry, Bits bits) {
    const T init = extract<T>(op.args.init, 0);
    const bool has_init = !Reduces && op.args.flags & SF_HAS_INIT;
    u32 head_count = bits.heads.any();
    if constexpr (sizeof(Marks) == 8) head_count = count_set(bits.heads.bits);
    const u32 marks = Checks ? 2 * head_count + (!kIsRagged || bits.valid) : 1;
    // The first element, if no carry comes before it.
    u64 opening = carry.is_present()    ? 0
                  : kIsRagged && Checks ? bits.valid & ~(bits.valid << 1)
                                        : 1;
    T total = carry.value();
    SF_UNROLL_BY(kUnroll)
    for (int index = 0; index < Elements::kPacks;
         ++index, bits.valid >>= Elements::K, opening >>= Elements::K) {
      const auto has = [](u32 set, int i) { return bool(set & 1u << i); };
      // Bare elements have nothing before them.
      const u32 heads = bits.heads.take(), bare = (has_init ? 0 : heads) | (u32(opening) & ~heads);
      const Pack<T> pack = run[index];
      const Pack<T> results = Pack<T>::generate([&](int i) {
        const T before = choose(Checks && !Reduces && has(heads, i), init, total);
        const bool has_before = Checks ? !has(bare, i) : index > 0 || i > 0 || carry.is_present();
        const T through = choose(has_before, op(before, pack.get(i)), pack.get(i));
        total = choose(!(Checks && kIsRagged) || has(u32(bits.valid), i), through, total);
        return choose(Reduces, through, result_of(op, before, has_before, through));
      });
      if constexpr (Writes) run[index] = results;
    }
    return Total::of(total, marks);
  }

  // The thread that has the input's last element applies its run as far as that.
  static SF_DEVICE void put_total(const Thread<W>& thread, const Elements& tile, const Join& join,
                                  Extent extent, Total total) {
    const u32 first = thread.index() * kRun;
    if (extent.end - 1 - first >= kRun) return;
    SF_NO_UNROLL
    for (u32 at = first; at < extent.end; ++at) total = join(total, Total::of(tile.get(at), 1));
    store_element(join.op.args.total, 0, total.value());
  }

  // Of the totals that a reduction reads from a run, only the first can lack what came before it.
  static SF_DEVICE void complete_first_line(const Op& op, Pack<T>* run, Total carry, Bits bits) {
    const u64 line = bits.valid & ~bits.heads.bits & (bits.heads.bits - 1);
    if (!line || !carry.is_present()) return;
    u32* words = reinterpret_cast<u32*>(run);
    const u32 last = (first_set(line) + count_set(line) - 1) * kBytes<T>;
    insert(words, last, op(carry.value(), extract<T>(words, last)));
  }

  // By now the total of each line's part in the tile is in its last element there.
  static SF_DEVICE void put_segments(const Thread<W>& thread, const Elements& tile, const Op& op,
                                     Place place) {
    const sf_args& args = op.args;
    const Extent extent = place.extent;
    const auto before = [&](u32 end) { return tile.get(end - (end > 0)); };
    Cuts::for_each_line(thread, args, place, [&](u64 line, auto start, auto end) {
      Out::put(args, line, seeded(op, before(Cuts::within(args, extent, end)), start == end));
    });
    if (thread.index() == 0) {
      const u64 end = Cuts::offset(args, place.first_line + (place.first_line < place.end_line));
      const u32 at = u32(smaller<u64>(end - extent.base, extent.end));
      static_cast<Edges<Total>*>(after_header(args))[thread.block()] = {
          Total::of(before(at), at > extent.begin), Total::of(before(extent.end), 1)};
    }
  }

  // A head ends the run before it, and the input's end the last.
  static SF_DEVICE void put_runs(const Thread<W>& thread, const Elements& tile, const Op& op,
                                 Extent extent, T into_tile, u64 runs, Bits bits) {
    const sf_args& args = op.args;
    const auto put = [&](u32 end) {
      const T total = choose(end > 0, tile.get(end - (end > 0)), into_tile);
      if (runs - 1 < args.output_count) Out::put(args, runs - 1, seeded(op, total));
    };
    const u32 first = thread.index() * kRun;
    SF_NO_UNROLL
    for (u64 heads = bits.heads.bits; heads; heads &= heads - 1, ++runs)
      put(first + first_set(heads));
    if (extent.base + extent.end == args.count && extent.end - 1 - first < kRun) {
      put(extent.end);
      publish_to_host(static_cast<Word*>(args.lines.report), runs, 1);
    }
  }
};

template <int W, class Op, class In, class Out, class Cuts>
struct TileScan : TileSweep<W, Op, In, Out, Cuts, false> {};

template <int W, class Op, class In, class Out, class Cuts>
struct TileReduce : TileSweep<W, Op, In, Out, Cuts, true> {};

}  // namespace scanfold

#endif
