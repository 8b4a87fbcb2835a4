// Scan of any input with any operator, in a single pass: operands keep their order, and no
// identity is needed.
#ifndef SCANFOLD_KERNELS_TILE_SCAN_HPP
#define SCANFOLD_KERNELS_TILE_SCAN_HPP

#include "look_back.hpp"
#include "tile.hpp"

namespace scanfold {

// The total of a stretch of elements, which may be empty. Words leave it no padding.
template <class T>
struct Partial {
  u32 word[kWords<T>];
  u32 is_present;

  SF_DEVICE T value() const { return extract<T>(word, 0); }

  static SF_DEVICE Partial of(T value, bool is_present) {
    Partial partial{{}, is_present};
    insert(partial.word, 0, value);
    return partial;
  }
};

// Gives an operator the empty stretch as its identity.
template <class Op>
struct OnPartials {
  using Value = Partial<typename Op::Value>;
  Op op;

  static SF_DEVICE Value identity() { return {}; }

  SF_DEVICE Value operator()(Value a, Value b) const {
    const Value both = Value::of(op(a.value(), b.value()), true);
    return choose(b.is_present, choose(a.is_present, both, b), a);
  }
};

template <int W, class Op, class In, class Out>
struct TileScan {
  using T = typename Op::Value;
  using Join = OnPartials<Op>;
  using Total = typename Join::Value;
  using Elements = Tile<W, T>;
  static constexpr int kBlocksPerUnit = kTileShape.blocks_per_unit;
  static constexpr sf_shape kShape{Elements::kThreads, Elements::kRun,
                                   LookBack<W, Join>::kSlotBytes};

  struct Shared {
    Elements tile;
    typename LookBack<W, Join>::Shared look_back;
    Total warp_totals[kClamp<Elements::kThreads / W, 1, W>];
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const Join join{{args}};
    const LookBack<W, Join> look_back{thread, join, shared.look_back, args};
    const u32 pass = look_back.pass(), lane = thread.lane(), warps = thread.warps();
    const u32 tile = look_back.take_tile(pass == 0);
    if (pass == SF_PASS_GROUPS) return look_back.close_group(args.detail, tile);

    const Extent extent = even_extent(args, tile, warps * W * Elements::kRun);
    shared.tile.template load<In>(thread, args, extent);
    finish_copies();
    thread.barrier();

    // Whatever lies past the input's end reaches only totals that nothing reads.
    Pack<T>* run = shared.tile.run(thread);
    const Total through_lane = scan_lanes(thread, join, sweep<false>(join.op, args, run, {}), W);
    if (lane == W - 1) shared.warp_totals[thread.warp()] = through_lane;
    thread.barrier();
    const Total through_warp = scan_lanes(thread, join, shared.warp_totals[lane % warps], warps);
    const Total total = shuffle(thread, through_warp, warps - 1);
    if (pass == SF_PASS_TOTALS) return look_back.publish_total(tile, total);
    const Total in_tile =
        join(choose(thread.warp() > 0, shuffle(thread, through_warp, (thread.warp() - 1) % W), {}),
             choose(lane > 0, from_previous_lane(thread, through_lane), {}));

    const Total init = Total::of(extract<T>(args.init, 0), args.flags & SF_HAS_INIT);
    sweep<true>(join.op, args, run, join(look_back.carry_to(tile, init, total, pass == 0), in_tile));
    thread.barrier();
    shared.tile.template store<Out>(thread, args, extent);
  }

 private:
  // Applies a thread's run to `carry`.
  template <bool Writes>
  static SF_DEVICE Total sweep(const Op& op, const sf_args& args, Pack<T>* run, Total carry) {
    T total = carry.value();
    bool is_present = carry.is_present;
    SF_NO_UNROLL
    for (int index = 0; index < Elements::kPacks; ++index) {
      const Pack<T> pack = run[index];
      const Pack<T> results = Pack<T>::generate([&](int i) {
        const T before = total;
        total = choose(is_present, op(total, pack.get(i)), pack.get(i));
        is_present = true;
        return choose(args.flags & SF_EXCLUSIVE, before, total);
      });
      if constexpr (Writes) run[index] = results;
    }
    return Total::of(total, true);
  }
};

}  // namespace scanfold

#endif
