// The order of scalars. src/element/order.rs has the same for the CPU.
#ifndef SCANFOLD_MATH_ORDER_HPP
#define SCANFOLD_MATH_ORDER_HPP

#include "cast.hpp"
#include "float.hpp"

namespace scanfold::math {

template <bool Largest, bool NanWins, bool ZerosTie, class T>
SF_DEVICE bool beats(T a, T b) {
  if constexpr (kHalf<T>) {
    return beats<Largest, NanWins, ZerosTie>(a.widened(), b.widened());
  } else if constexpr (kFloat<T>) {
    // The first test also holds if either is NaN.
    const bool wins = !(Largest ? a <= b : a >= b) & !is_nan(choose(NanWins, b, a));
    const bool has_sign = is_sign_negative(a) != Largest && is_sign_negative(b) == Largest;
    return wins | (!ZerosTie && a == b && has_sign);
  } else {
    return Largest ? b < a : a < b;
  }
}

// Negative if `a` wins, positive if `b` does, and otherwise zero.
template <bool Largest, bool NanWins, bool ZerosTie, class T>
SF_DEVICE i32 rank(T a, T b) {
  return beats<Largest, NanWins, ZerosTie>(b, a) ? 1
                                                 : -i32(beats<Largest, NanWins, ZerosTie>(a, b));
}

}  // namespace scanfold::math

#endif
