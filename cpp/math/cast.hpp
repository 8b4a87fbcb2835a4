// Rust's `as`: integers wrap, floats saturate, and NaN gives 0. A half goes by way of f32.
#ifndef SCANFOLD_MATH_CAST_HPP
#define SCANFOLD_MATH_CAST_HPP

#include "half.hpp"
#include "integer.hpp"

namespace scanfold::math {

template <class T>
constexpr bool kFloat = kSame<T, f32> || kSame<T, f64>;
template <class T>
constexpr bool kHalf = kSame<T, f16> || kSame<T, bf16>;

// 2^exponent, for one that the type has or the next.
template <class F>
SF_DEVICE F power_of_two(u32 exponent) {
  if constexpr (kSame<F, f32>) {
    return copy_bits<F>((127 + exponent) << 23);
  } else {
    return copy_bits<F>(u64(1023 + exponent) << 52);
  }
}

// The top 64 bits round as the whole does, if the lowest records whether any were dropped.
template <class F, bool Signed>
SF_DEVICE F wide_to_float(Wide<Signed> value) {
  const u128 bits = value.magnitude();
  const u32 dropped = 64 - leading_zeros(bits.high);
  const u128 top = bits >> dropped;
  const F result = F(top.low | !((top << dropped) == bits)) * power_of_two<F>(dropped);
  return value.is_negative() ? -result : result;
}

template <class T, class F>
SF_DEVICE T float_to_integer(F value) {
  const F limit = power_of_two<F>(kBits<T> - kSigned<T>);
  const bool is_high = value >= limit, is_low = value <= (kSigned<T> ? -limit : F(0));
  const F inside = choose(is_high || is_low || value != value, F(0), value);
  T result;
  if constexpr (sizeof(T) < 16) {
    result = T(inside);
  } else {
    const F size = inside < 0 ? -inside : inside;
    const u64 high = u64(size / power_of_two<F>(64));
    result = T(u64(size - F(high) * power_of_two<F>(64)), high);
    result = choose(inside < 0, neg(result), result);
  }
  return choose(is_high, highest<T>(), choose(is_low, lowest<T>(), result));
}

template <class To, class From>
SF_DEVICE To cast(From value) {
  if constexpr (kSame<To, From>) {
    return value;
  } else if constexpr (kHalf<From>) {
    return cast<To>(value.widened());
  } else if constexpr (kHalf<To>) {
    return To::nearest(cast<f32>(value));
  } else if constexpr (kFloat<From> && !kFloat<To>) {
    return float_to_integer<To>(value);
  } else if constexpr (sizeof(From) == 16 && kFloat<To>) {
    return wide_to_float<To>(value);
  } else if constexpr (sizeof(From) == 16 && sizeof(To) < 16) {
    return To(value.low);
  } else {
    return To(value);
  }
}

}  // namespace scanfold::math

#endif
