// 128-bit integers. SPIR-V has none, and HIP's cannot be divided.
#ifndef SCANFOLD_MATH_WIDE_HPP
#define SCANFOLD_MATH_WIDE_HPP

#include "../kernels/words.hpp"

namespace scanfold {

template <bool Signed>
struct Wide {
  u64 low, high;

  Wide() = default;
  SF_DEVICE Wide(u64 low, u64 high) : low(low), high(high) {}
  template <bool Other>
  SF_DEVICE explicit Wide(Wide<Other> other) : low(other.low), high(other.high) {}
  template <class T>
  SF_DEVICE explicit Wide(T narrow) : low(u64(narrow)), high(narrow < T(0) ? ~0ull : 0) {}

  SF_DEVICE bool operator==(Wide b) const { return low == b.low && high == b.high; }
  SF_DEVICE bool operator<(Wide b) const {
    return high == b.high ? low < b.low : Signed ? i64(high) < i64(b.high) : high < b.high;
  }

  SF_DEVICE Wide operator~() const { return {~low, ~high}; }
  SF_DEVICE Wide operator&(Wide b) const { return {low & b.low, high & b.high}; }
  SF_DEVICE Wide operator|(Wide b) const { return {low | b.low, high | b.high}; }
  SF_DEVICE Wide operator^(Wide b) const { return {low ^ b.low, high ^ b.high}; }
  SF_DEVICE Wide operator+(Wide b) const {
    return {low + b.low, high + b.high + (low + b.low < low)};
  }
  SF_DEVICE Wide operator-(Wide b) const { return {low - b.low, high - b.high - (low < b.low)}; }

  SF_DEVICE Wide operator*(Wide b) const {
    const u64 a0 = u32(low), a1 = low >> 32, b0 = u32(b.low), b1 = b.low >> 32;
    const u64 middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + u32(middle);
    return {low * b.low, a1 * b1 + (middle >> 32) + (other >> 32) + low * b.high + high * b.low};
  }

  // Both shifts need a count below 128.
  SF_DEVICE Wide operator<<(u32 count) const {
    const u64 shifted = low << count % 64;
    const u64 joined = high << count % 64 | low >> 1 >> (63 - count % 64);
    return {count < 64 ? shifted : 0, choose(count < 64, joined, shifted)};
  }

  SF_DEVICE Wide operator>>(u32 count) const {
    const u64 sign = is_negative() ? ~0ull : 0, shifted = sign ^ (sign ^ high) >> count % 64;
    const u64 joined = low >> count % 64 | high << 1 << (63 - count % 64);
    return {choose(count < 64, joined, shifted), choose(count < 64, shifted, sign)};
  }

  // Long division. The divisor must not be zero.
  SF_DEVICE Wide operator/(Wide b) const {
    const Wide<false> divisor = b.magnitude();
    Wide<false> bits = magnitude(), rest(0);
    SF_NO_UNROLL
    for (int step = 0; step < 128; ++step) {
      rest = rest << 1 | bits >> 127;
      const bool fits = !(rest < divisor);
      rest = choose(fits, rest - divisor, rest);
      bits = bits << 1 | Wide<false>(fits);
    }
    return choose(is_negative() != b.is_negative(), Wide(0) - Wide(bits), Wide(bits));
  }

  SF_DEVICE bool is_negative() const { return Signed && i64(high) < 0; }
  SF_DEVICE Wide<false> magnitude() const {
    return Wide<false>(choose(is_negative(), Wide(0) - *this, *this));
  }
};

using u128 = Wide<false>;
using i128 = Wide<true>;

}  // namespace scanfold

#endif
