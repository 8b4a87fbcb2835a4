// Operators. A built-in one has an identity, which pads partial tiles, and works on keys: `encode`
// follows every load and `decode` precedes every store.
#ifndef SCANFOLD_KERNELS_OPERATORS_HPP
#define SCANFOLD_KERNELS_OPERATORS_HPP

#include "args.h"
#include "pack.hpp"

namespace scanfold {

template <class T>
struct Unkeyed {
  using Value = T;
  SF_DEVICE explicit Unkeyed(const sf_args&) {}
  SF_DEVICE Pack<T> encode(Pack<T> pack) const { return pack; }
  SF_DEVICE Pack<T> decode(Pack<T> pack) const { return pack; }
};

// Only floats have a magnitude or a bias, so `Floats` spares the other kernels that work.
template <class T, bool Floats>
struct Keyed {
  using Value = T;
  T magnitude, flip, bias;

  SF_DEVICE explicit Keyed(const sf_args& args)
      : magnitude(T(args.key.magnitude)), flip(T(args.key.flip)), bias(T(args.key.bias)) {}

  SF_DEVICE Pack<T> encode(Pack<T> pack) const {
    if constexpr (!Floats) return flipped(pack);
    return Pack<T>::generate([&](int i) { return T((mirrored(pack.get(i)) ^ flip) + bias); });
  }

  SF_DEVICE Pack<T> decode(Pack<T> pack) const {
    if constexpr (!Floats) return flipped(pack);
    return Pack<T>::generate([&](int i) { return mirrored(T(pack.get(i) - bias) ^ flip); });
  }

 private:
  SF_DEVICE T mirrored(T bits) const {
    return bits ^ (T(0 - (bits >> (8 * sizeof(T) - 1))) & magnitude);
  }

  SF_DEVICE Pack<T> flipped(Pack<T> pack) const {
    const Pack<T> mask = Pack<T>::splat(flip);
    SF_UNROLL
    for (int i = 0; i < 4; ++i) pack.bits.word[i] ^= mask.bits.word[i];
    return pack;
  }
};

template <class T>
struct Add : Unkeyed<T> {
  using Unkeyed<T>::Unkeyed;
  // For floats this is -0, the only value that leaves both zeros as they are.
  static SF_DEVICE T identity() { return T(-T(0)); }
  SF_DEVICE T operator()(T a, T b) const { return a + b; }
};

template <class T>
struct Subtract : Unkeyed<T> {
  using Unkeyed<T>::Unkeyed;
  SF_DEVICE T operator()(T a, T b) const { return a - b; }
};

template <class T>
struct Multiply : Unkeyed<T> {
  using Unkeyed<T>::Unkeyed;
  static SF_DEVICE T identity() { return 1; }
  // Narrow integers would otherwise be promoted to int, and overflow it.
  SF_DEVICE T operator()(T a, T b) const { return decltype(a + 0u)(a) * b; }
};

// Every minimum and maximum: signed, unsigned and float.
template <class T>
struct Least : Keyed<T, sizeof(T) >= 4> {
  using Keyed<T, sizeof(T) >= 4>::Keyed;
  static SF_DEVICE T identity() { return T(~T(0)); }
  SF_DEVICE T operator()(T a, T b) const { return smaller(a, b); }
};

// Also `or`, with every bit flipped.
template <class T>
struct And : Keyed<T, false> {
  using Keyed<T, false>::Keyed;
  static SF_DEVICE T identity() { return T(~T(0)); }
  SF_DEVICE T operator()(T a, T b) const { return a & b; }
};

template <class T>
struct Xor : Unkeyed<T> {
  using Unkeyed<T>::Unkeyed;
  static SF_DEVICE T identity() { return 0; }
  SF_DEVICE T operator()(T a, T b) const { return a ^ b; }
};

// Whether neither the order nor the association of the operands can change a result.
template <class Op, class T = typename Op::Value>
constexpr bool kAnyOrder = !__is_class(T) && !kSame<T, f32> && !kSame<T, f64>;

// Any function of two elements. A function is pure and total, so kernels may also apply it to
// values that they will discard.
template <class Function, class T>
struct Custom {
  using Value = T;
  const sf_args& args;
  SF_DEVICE T operator()(T a, T b) const { return Function::call(args, a, b); }
};

// An adjacent difference as a scan, whose total is the last element.
template <class Function, class T>
struct Differencing {
  using Value = T;
  const sf_args& args;
  SF_DEVICE T operator()(T, T b) const { return b; }
};

// What a scan stores for an element, given the totals before and through it.
template <class Op, class T>
SF_DEVICE T result_of(const Op& op, T before, bool, T through) {
  return choose(op.args.flags & SF_EXCLUSIVE, before, through);
}

template <class Function, class T>
SF_DEVICE T result_of(const Differencing<Function, T>& op, T before, bool has_before, T through) {
  return choose(has_before, Function::call(op.args, through, before), through);
}

// A line's result. Init stands for an empty line, whether or not it applies to the others.
template <class Op, class T>
SF_DEVICE T seeded(const Op& op, T total, bool is_empty = false) {
  const T init = extract<T>(op.args.init, 0);
  return choose(is_empty, init, choose(op.args.flags & SF_HAS_INIT, op(init, total), total));
}

// The elements that pad a tile, before encoding.
template <class Op>
SF_DEVICE Pack<typename Op::Value> padding(const Op& op) {
  return op.decode(Pack<typename Op::Value>::splat(op.identity()));
}

}  // namespace scanfold

#endif
