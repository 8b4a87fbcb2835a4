// Scans a few long columns in a single pass. A tile is a strip of packs, held in registers and
// shared memory, and each warp looks back for one of those packs. The look-back is the tree of
// look_back.hpp, with the levels taken in turn.
#ifndef SCANFOLD_KERNELS_COLUMN_CHAIN_HPP
#define SCANFOLD_KERNELS_COLUMN_CHAIN_HPP

#include "lane.hpp"
#include "look_back.hpp"
#include "output.hpp"
#include "shapes.hpp"

namespace scanfold {

// If rows start between vectors, a thread takes one column and as many times the rows, so that a
// warp's loads and stores still lie together.
template <int W, class Op, class In, class Out, bool IsRagged>
struct Chain {
  using T = typename Op::Value;
  static constexpr int K = kFoldCount<In, 8>;
  using Row = Pack<T, K>;
  static constexpr int kStrip = SF_STRIP_PACKS;
  // What a thread takes of a row, how many of those are a pack, and the threads down a tile.
  using Cell = Pack<T, IsRagged ? 1 : K>;
  static constexpr int L = Cell::kCount, kCells = K / L, kMembers = W / kCells;
  static constexpr int R =
      kClamp<kChainShape.packs * kVectorBytes / (K * kClamp<In::kReadBytes, kBytes<T>, 1024>), 1,
             kChainShape.packs>;
  // The rows before those, which a thread parks in shared memory.
  static constexpr int P =
      kIsArray<In> && !IsRagged && K * kBytes<T> == kVectorBytes ? kChainParkedPacks : 0;
  static constexpr int kRows = P + kCells * R;
  static constexpr int kBlocksPerUnit = sizeof(Row) <= 16 ? kChainShape.blocks_per_unit : 1;
  static constexpr sf_shape kShape{kStrip * W, (P + R) * K, kStrip* kSlotWords<Row> * sizeof(Word),
                                   K};

  struct Join {
    using Value = Row;
    Op op;
    template <int N>
    SF_DEVICE Pack<T, N> operator()(Pack<T, N> a, Pack<T, N> b) const {
      return zip_pack(op, a, b);
    }
  };

  struct Shared {
    Cell parked[P ? P : 1][P ? kStrip * W : 1];
    // The total of each thread's rows, and then what comes before them.
    Cell totals[kStrip * kCells][kMembers + 1];
    typename LookBack<W, Join>::Shared look_back;
  };

  static SF_DEVICE void run(const Thread<W>& thread, Shared& shared, const sf_args& args) {
    const Join join{{args}};
    const LookBack<W, Join> look_back{thread, join, shared.look_back, args};
    const sf_lines& lines = args.lines;
    // Neighbouring strips have neighbouring tickets, so that whole rows are read at about one time.
    const u32 ticket = look_back.take_tile(true), chains = args.extent / u32(lines.pieces);
    const u32 chain = ticket % chains, position = ticket / chains,
              strips = chains / u32(lines.count);
    const u32 cell = thread.index() % (kStrip * kCells),
              member = thread.index() / (kStrip * kCells);
    const u64 column = u64(chain % strips) * kStrip * K + cell * L;
    const u64 row = (u64(position) * kMembers + member) * kRows;
    const int valid =
        column < lines.width && row < lines.len ? int(smaller<u64>(kRows, lines.len - row)) : 0;
    const u64 start = (chain / strips * lines.len + row) * lines.width + column;
    const auto walk = [&](int first, int count) {
      return Walk{i64(start + first * lines.width), i64(lines.width),
                  smaller(count, valid - smaller(valid, first))};
    };

    // Whatever lies past the last row reaches only totals that nothing reads.
    if constexpr (P > 0) park(thread, shared, args, walk(0, P));
    Cell cells[kCells][R];
    SF_UNROLL
    for (int batch = 0; batch < kCells; ++batch)
      In::load(args, walk(P + batch * R, R), cells[batch]);
    finish_copies();
    const auto held = [&](int r) {
      if (r < P) return shared.parked[r][thread.index()];
      return cells[(r - P) / R][(r - P) % R];
    };
    Cell total = held(0);
    SF_UNROLL
    for (int r = 1; r < kRows; ++r) total = join(total, held(r));
    shared.totals[cell][member] = total;
    thread.barrier();
    scan_totals(thread, shared, join, chain, position);
    thread.barrier();

    // Kept unpacked since the first pass, narrow elements would spill.
    if constexpr (kBytes<T> < 4 && sizeof(Cell) == kVectorBytes) {
      SF_UNROLL
      for (Cell& own : cells[0]) forget(own.bits);
    }
    Cell before = shared.totals[cell][member];
    SF_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const bool has_before = r > 0 || row > 0 || args.flags & SF_HAS_INIT;
      const Cell after = choose(has_before, join(before, held(r)), held(r));
      if (r < valid) {
        put_pack(Out{}, args, start + r * lines.width,
                 results_of(join.op, before, has_before, after), lines.width - column);
      }
      before = after;
    }
    look_back.check_out();
  }

 private:
  // A warp takes the totals of one pack, and a lane those of one member.
  static SF_DEVICE void scan_totals(const Thread<W>& thread, Shared& shared, const Join& join,
                                    u32 chain, u32 position) {
    const sf_args& args = join.op.args;
    const u32 lane = thread.lane();
    const auto place = [&](int cell) -> Cell& {
      return shared.totals[thread.warp() * kCells + cell][lane];
    };
    Row own{};
    if (lane < kMembers) own = Row::generate([&](int i) { return place(i / L).get(i % L); });
    const Row through = scan_lanes<kMembers>(thread, join, own),
              earlier = from_previous_lane(thread, through);
    const bool has_init = args.flags & SF_HAS_INIT;
    const Row init = Row::splat(extract<T>(args.init, 0));
    Row carry = before_tile(thread, join, shared.look_back.tag, chain, position,
                            shuffle(thread, through, kMembers - 1));
    carry = choose(position == 0, init, choose(has_init, join(init, carry), carry));
    own = choose(lane == 0, carry, choose(position > 0 || has_init, join(carry, earlier), earlier));
    SF_UNROLL
    for (int cell = 0; cell < kCells; ++cell) {
      if (lane < kMembers)
        place(cell) = Cell::generate([&](int i) { return own.get(cell * L + i); });
    }
  }

  // These rows are whole vectors.
  static SF_DEVICE void park(const Thread<W>& thread, Shared& shared, const sf_args& args,
                             Walk walk) {
    const char* array = static_cast<const char*>(args.arrays[0]);
    SF_NO_UNROLL
    for (int r = 0; r < walk.packs; ++r) {
      Row& place = shared.parked[r][thread.index()];
      if (is_aligned<kVectorBytes>(array)) {
        start_copy(&place.bits, reinterpret_cast<const Vector*>(array + walk.start(r) * kBytes<T>));
      } else {
        Row packs[1];
        In::load(args, {walk.start(r), 0, 1}, packs);
        place = packs[0];
      }
    }
  }

  // Publishes the warp's `total`, and returns that of the tiles before it, if there are any.
  static SF_DEVICE Row before_tile(const Thread<W>& thread, const Join& join, u32 tag, u32 chain,
                                   u32 position, Row total) {
    const sf_args& args = join.op.args;
    const u32 chains = args.extent / u32(args.lines.pieces), lane = thread.lane();
    Word* first = static_cast<Word*>(after_header(args)) +
                  (u64(chain) * kStrip + thread.warp()) * kSlotWords<Row>;
    const u64 stride = u64(chains) * kStrip * kSlotWords<Row>;
    const u32 pieces = u32(args.lines.pieces), top = highest_bit(position | 1) / kLog2<W>;
    const auto slot = [&](u32 level, u32 index) {
      SF_NO_UNROLL
      for (u32 below = 0; below < level; ++below) index += pieces >> below * kLog2<W>;
      return first + index * stride;
    };
    if (pieces > 1 && lane == 0) publish(slot(0, position), total, tag);

    // A tile that closes groups must do so from the lowest up. Any other starts with the oldest.
    const bool goes_up = position % W == W - 1;
    Row carry = total;
    bool has_carry = false, closes = goes_up;
    SF_NO_UNROLL
    for (u32 step = 0; step <= top; ++step) {
      const u32 level = goes_up ? step : top - step, own = position >> level * kLog2<W>,
                count = own % W;
      closes &= count == W - 1;
      if (count == 0) continue;
      Row value = total;
      if (lane < count) await(slot(level, own - count + lane), tag, 0, value);
      const Row group = shuffle(thread, scan_lanes<W>(thread, join, value, count), count - 1);
      carry = choose(has_carry, join(choose(goes_up, group, carry), choose(goes_up, carry, group)),
                     group);
      has_carry = true;
      if (closes && lane == 0) publish(slot(level + 1, own / W), join(carry, total), tag);
    }
    return carry;
  }
};

template <int W, class Op, class In, class Out>
struct ColumnChain : Chain<W, Op, In, Out, false> {};

template <int W, class Op, class In, class Out>
struct RaggedChain : Chain<W, Op, In, Out, true> {};

}  // namespace scanfold

#endif
