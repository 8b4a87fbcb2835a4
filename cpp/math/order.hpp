// The order of scalars. src/element/order.rs has the same for the CPU.
#ifndef SCANFOLD_MATH_ORDER_HPP
#define SCANFOLD_MATH_ORDER_HPP

#include "cast.hpp"
#include "float.hpp"

namespace scanfold::math {

// Negative if `a` wins, positive if `b` does, and otherwise zero.
template <bool Largest, bool NanWins, bool ZerosTie, class T>
SF_DEVICE i32 rank(T a, T b) {
  if constexpr (kHalf<T>) {
    return rank<Largest, NanWins, ZerosTie>(a.widened(), b.widened());
  } else {
    bool first = Largest ? b < a : a < b, second = Largest ? a < b : b < a;
    if constexpr (kFloat<T>) {
      const bool a_nan = is_nan(a), b_nan = is_nan(b);
      first |= a_nan != b_nan && a_nan == NanWins;
      second |= a_nan != b_nan && b_nan == NanWins;
      if (!ZerosTie && a == b && is_sign_negative(a) != is_sign_negative(b)) {
        first = is_sign_negative(a) != Largest;
        second = !first;
      }
    }
    return first ? -1 : second ? 1 : 0;
  }
}

}  // namespace scanfold::math

#endif
