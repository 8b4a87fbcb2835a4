// A built-in operator that is chosen when the kernel runs. SYCL compiles each kernel on the user's
// machine, for seconds, so these operators share one. Work on a pack chooses only once.
#ifndef SCANFOLD_KERNELS_CHOSEN_HPP
#define SCANFOLD_KERNELS_CHOSEN_HPP

#include "lane.hpp"

namespace scanfold {

template <class T>
struct Chosen {
  using Value = T;
  const sf_args& args;

  SF_DEVICE explicit Chosen(const sf_args& args) : args(args) {}

  template <class Visit>
  SF_DEVICE auto with(Visit visit) const {
    if (args.operation == SF_ADD) return visit(Add<T>(args));
    if constexpr (kAnyOrder<Add<T>>) {
      if (args.operation == SF_LEAST) return visit(Least<T>(args));
      if (args.operation == SF_AND) return visit(And<T>(args));
      if (args.operation == SF_XOR) return visit(Xor<T>(args));
    }
    return visit(Multiply<T>(args));
  }

  SF_DEVICE T identity() const {
    return with([](auto op) { return op.identity(); });
  }
  SF_DEVICE T operator()(T a, T b) const {
    return with([&](auto op) { return op(a, b); });
  }
  SF_DEVICE Pack<T> encode(Pack<T> pack) const {
    return with([&](auto op) { return op.encode(pack); });
  }
  SF_DEVICE Pack<T> decode(Pack<T> pack) const {
    return with([&](auto op) { return op.decode(pack); });
  }
};

// Only a difference subtracts, and it applies its operator only through this.
template <class T>
SF_DEVICE Pack<T> zip_pack(const Chosen<T>& chosen, Pack<T> a, Pack<T> b) {
  if (chosen.args.operation == SF_SUBTRACT) return zip_pack(Subtract<T>(chosen.args), a, b);
  return chosen.with([&](auto op) { return zip_pack(op, a, b); });
}

template <class T>
SF_DEVICE T fold_pack(const Chosen<T>& chosen, Pack<T> pack) {
  return chosen.with([&](auto op) { return fold_pack(op, pack); });
}

template <class T>
SF_DEVICE Pack<T> scan_pack(const Chosen<T>& chosen, T carry, Pack<T> pack) {
  return chosen.with([&](auto op) { return scan_pack(op, carry, pack); });
}

}  // namespace scanfold

#endif
