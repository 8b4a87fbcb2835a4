// Rust's integer operations, for every width. They wrap, and each has a result for every operand.
// src/expression/integer.rs has the same for the CPU.
#ifndef SCANFOLD_MATH_INTEGER_HPP
#define SCANFOLD_MATH_INTEGER_HPP

#include "wide.hpp"

namespace scanfold::math {

template <int Bytes>
using UnsignedOf = typename Either<
    (Bytes <= 2), typename Either<Bytes == 1, u8, u16>::Type,
    typename Either<Bytes == 4, u32, typename Either<Bytes == 8, u64, u128>::Type>::Type>::Type;

template <class T>
constexpr bool kSigned =
    kSame<T, i8> || kSame<T, i16> || kSame<T, i32> || kSame<T, i64> || kSame<T, i128>;
template <class T>
constexpr u32 kBits = 8 * sizeof(T);

// Arithmetic on these is never promoted to int, where it could overflow.
template <class T, class U = UnsignedOf<kClamp<sizeof(T), 4, 16>>>
SF_DEVICE U raw(T value) {
  return U(UnsignedOf<sizeof(T)>(value));
}

// ptxas 13.0 widens a 16-bit negation of -32768 to +32768. Hiding the word keeps its arithmetic at
// 32 bits, where no sum or product can become such a negation.
template <class T, class U>
SF_DEVICE T wrapped(U word) {
#if SF_PASS_CUDA
  if constexpr (sizeof(T) == 2) asm("" : "+r"(word));
#endif
  return T(word);
}

// NVVM 13.0 turns `a < 0 ? a : 0` into a minimum, which gives -0 where Rust gives +0. It cannot
// when it does not see that the floats compared are those chosen between.
template <class T>
SF_DEVICE T compared(T value) {
  return value;
}
#if SF_PASS_CUDA
SF_DEVICE f32 compared(f32 value) {
  asm("" : "+f"(value));
  return value;
}
SF_DEVICE f64 compared(f64 value) {
  asm("" : "+d"(value));
  return value;
}
#endif

template <class T>
SF_DEVICE T lowest() {
  return kSigned<T> ? T(raw(T(1)) << (kBits<T> - 1)) : T(0);
}
template <class T>
SF_DEVICE T highest() {
  return T(~lowest<T>());
}

#define SF_INTEGER(Result, name, ...) \
  template <class T>                  \
  SF_DEVICE Result name(__VA_ARGS__)

SF_INTEGER(bool, eq, T a, T b) { return a == b; }
SF_INTEGER(bool, ne, T a, T b) { return !(a == b); }
SF_INTEGER(bool, lt, T a, T b) { return compared(a) < compared(b); }
SF_INTEGER(bool, gt, T a, T b) { return lt(b, a); }
SF_INTEGER(bool, le, T a, T b) { return lt(a, b) || a == b; }
SF_INTEGER(bool, ge, T a, T b) { return le(b, a); }
SF_INTEGER(T, min, T a, T b) { return choose(b < a, b, a); }
SF_INTEGER(T, max, T a, T b) { return choose(a < b, b, a); }
SF_INTEGER(T, clamp, T a, T low, T high) {
  return choose(lt(a, low), low, choose(lt(high, a), high, a));
}

SF_INTEGER(T, bit_and, T a, T b) { return T(a & b); }
SF_INTEGER(T, bit_or, T a, T b) { return T(a | b); }
SF_INTEGER(T, bit_xor, T a, T b) { return T(a ^ b); }
SF_INTEGER(T, bit_not, T a) { return T(~a); }
SF_DEVICE bool bit_not(bool a) { return !a; }
SF_INTEGER(T, shl, T a, u32 count) { return T(raw(a) << count % kBits<T>); }
SF_INTEGER(T, shr, T a, u32 count) { return T(a >> count % kBits<T>); }
SF_INTEGER(T, rotate_left, T a, u32 count) {
  return T(raw(a) << count % kBits<T> | raw(a) >> (0 - count) % kBits<T>);
}
SF_INTEGER(T, rotate_right, T a, u32 count) { return rotate_left(a, 0 - count); }

SF_INTEGER(T, add, T a, T b) { return wrapped<T>(raw(a) + raw(b)); }
SF_INTEGER(T, sub, T a, T b) { return wrapped<T>(raw(a) - raw(b)); }
SF_INTEGER(T, mul, T a, T b) { return wrapped<T>(raw(a) * raw(b)); }
SF_INTEGER(T, neg, T a) { return sub(T(0), a); }
SF_INTEGER(T, abs, T a) { return choose(a < T(0), neg(a), a); }
SF_INTEGER(T, signum, T a) { return T(int(T(0) < a) - int(a < T(0))); }
SF_INTEGER(UnsignedOf<sizeof(T)>, abs_diff, T a, T b) {
  return UnsignedOf<sizeof(T)>(sub(max(a, b), min(a, b)));
}

SF_INTEGER(T, div, T a, T b) {
  const bool by_zero = b == T(0), by_minus_one = kSigned<T> && b == T(-1);
  const T quotient = T(a / choose(by_zero || by_minus_one, T(1), b));
  return choose(by_zero, T(0), choose(by_minus_one, neg(a), quotient));
}
SF_INTEGER(T, rem, T a, T b) { return sub(a, mul(div(a, b), b)); }
SF_INTEGER(T, div_euclid, T a, T b) {
  return sub(div(a, b), choose(rem(a, b) < T(0), signum(b), T(0)));
}
SF_INTEGER(T, rem_euclid, T a, T b) { return sub(a, mul(div_euclid(a, b), b)); }

SF_INTEGER(T, pow, T a, u32 exponent) {
  T result = T(1);
  for (; exponent; exponent /= 2, a = mul(a, a))
    result = choose(exponent % 2, mul(result, a), result);
  return result;
}

SF_INTEGER(T, saturating_add, T a, T b) {
  const T sum = add(a, b);
  return choose((sum < a) == (b < T(0)), sum, choose(b < T(0), lowest<T>(), highest<T>()));
}
SF_INTEGER(T, saturating_sub, T a, T b) {
  const T rest = sub(a, b);
  return choose((a < rest) == (b < T(0)), rest, choose(b < T(0), highest<T>(), lowest<T>()));
}
SF_INTEGER(u32, count_ones, T a) {
  const Words<kWords<T>> bits = copy_bits<Words<kWords<T>>>(a);
  u32 count = 0;
  SF_UNROLL
  for (int i = 0; i < kWords<T>; ++i) count += count_bits(bits.word[i]);
  return count;
}
SF_INTEGER(u32, leading_zeros, T a) {
  const Words<kWords<T>> bits = copy_bits<Words<kWords<T>>>(a);
  u32 count = kBits<T>;
  SF_UNROLL
  for (int i = 0; i < kWords<T>; ++i) {
    if (bits.word[i]) count = kBits<T> - 1 - 32 * i - highest_bit(bits.word[i]);
  }
  return count;
}
SF_INTEGER(u32, count_zeros, T a) { return count_ones(bit_not(a)); }
SF_INTEGER(u32, trailing_zeros, T a) { return count_ones(bit_and(bit_not(a), sub(a, T(1)))); }

// The usual test, by division, is compiled to an instruction that SPIR-V lacks.
SF_INTEGER(T, saturating_mul, T a, T b) {
  using U = UnsignedOf<sizeof(T)>;
  const bool is_negative = (a < T(0)) != (b < T(0));
  const U x = U(abs(a)), y = U(abs(b)), half = mul(x, shr(y, 1)), size = mul(x, y);
  const T limit = choose(is_negative, lowest<T>(), highest<T>());
  const bool fits = leading_zeros(x) + leading_zeros(y) + 1 >= kBits<T> &&
                    leading_zeros(half) > 0 && le(add(half, half), size) && le(size, U(limit));
  return choose(fits, mul(a, b), limit);
}

#undef SF_INTEGER

}  // namespace scanfold::math

#endif
