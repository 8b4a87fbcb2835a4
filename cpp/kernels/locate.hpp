// The position of an extreme. Pages are folded as for its value alone, and a block then searches
// only its winning page.
#ifndef SCANFOLD_KERNELS_LOCATE_HPP
#define SCANFOLD_KERNELS_LOCATE_HPP

#include "reduce.hpp"

namespace scanfold {

// Op is a Least.
template <int W, class Op, class In>
struct LocatingPages {
  using Keys = HalvedPages<W, Op, In>;
  using T = typename Op::Value;
  struct Total {
    u64 position;  // of a page until it is settled, and then of an element
    u64 key;
  };
  static constexpr u32 kPageCount = Keys::kPageCount;
  static constexpr bool kIsAnyOrder = true;
  static constexpr int kThreadTotals = 4;
  static constexpr int kBlocksPerUnit = Keys::kBlocksPerUnit;
  const sf_args& args;
  const Keys keys{args};

  SF_DEVICE Total operator()(Total a, Total b) const {
    const T left = tied(T(a.key)), right = tied(T(b.key));
    return choose(right < left || (right == left && args.flags & SF_LAST), b, a);
  }

  SF_DEVICE Total fold(const Thread<W>& thread, u64 page) const {
    return {page, keys.fold(thread, page)};
  }

  SF_DEVICE Total settle(const Thread<W>& thread, Total total) const {
    constexpr int K = Pack<T>::kCount;
    total = shuffle(thread, total, 0);
    const u64 first = total.position * kPageCount;
    const u32 valid = u32(smaller<u64>(kPageCount, args.count - first));
    // The least score wins, so the last position is the least once its bits are flipped.
    const u32 flip = args.flags & SF_LAST ? kPageCount - 1 : 0;
    Pack<T> packs[Keys::kPacks];
    load_input<In>(thread, args, first, Pack<T>{}, packs);
    u32 score = ~0u;
    SF_NO_UNROLL
    for (int r = 0; r < Keys::kPacks; ++r) {
      const Pack<T> pack = keys.op.encode(packs[0]);
      SF_UNROLL
      for (int i = 0; i < K; ++i) {
        const u32 at = (r * W + thread.lane()) * K + i;
        if (at < valid && tied(pack.get(i)) == tied(T(total.key)))
          score = smaller(score, at ^ flip);
      }
      SF_UNROLL
      for (int next = 1; next < Keys::kPacks; ++next) packs[next - 1] = packs[next];
    }
    const u64 position =
        first + smaller(fold_warp(thread, Least<u32>(args), score) ^ flip, valid - 1);
    // Only a zero or a NaN can differ from the best key.
    const T key = tied(T(total.key));
    if (!has_ties() || (key != key_of(0) && key != T(2 * args.key.bias))) return {position, key};
    return {position, key_of(copy_bits<T>(In::at(args, position)))};
  }

  SF_DEVICE Total decode(Total total) const { return {total.position, keys.decode(T(total.key))}; }
  // Positions reach device memory through the kernels for lines.
  SF_DEVICE void store(Total) const {}

 private:
  SF_DEVICE T key_of(T bits) const { return keys.op.encode(Pack<T>::splat(bits)).first(); }

  SF_DEVICE bool has_ties() const { return sizeof(T) >= 4 && args.key.magnitude; }

  // One key for both zeros, and one for all NaNs, which the bias has moved to the top.
  SF_DEVICE T tied(T key) const {
    if (!has_ties()) return key;
    const T zero = key_of(0), negative_zero = key_of(T(~args.key.magnitude));
    return choose(key == negative_zero, zero, smaller(key, T(2 * args.key.bias)));
  }
};

template <int W, class Op, class In>
struct Locate : ReduceOf<W, LocatingPages<W, Op, In>> {};

}  // namespace scanfold

#endif
