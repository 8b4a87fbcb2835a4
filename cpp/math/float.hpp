// Rust's float operations. src/expression/float.rs has the same for the CPU.
#ifndef SCANFOLD_MATH_FLOAT_HPP
#define SCANFOLD_MATH_FLOAT_HPP

#include "integer.hpp"

namespace scanfold::math {

#if SF_LANGUAGE_SYCL
#define SF_LIBRARY(name, suffix) sycl::name
#else
#define SF_LIBRARY(name, suffix) ::name##suffix
#endif

// These overloads are preferred to the integers' templates.
#define SF_FLOAT(Result, name, ...) SF_DEVICE Result name(__VA_ARGS__)
#define SF_UNARY(T, suffix, name, library) \
  SF_FLOAT(T, name, T a) { return SF_LIBRARY(library, suffix)(a); }
#define SF_BINARY(T, suffix, name, library) \
  SF_FLOAT(T, name, T a, T b) { return SF_LIBRARY(library, suffix)(a, b); }

#if SF_LANGUAGE_CUDA
// PTX puts -0 below +0.
#define SF_EXTREMES(T, suffix) SF_BINARY(T, suffix, min, fmin) SF_BINARY(T, suffix, max, fmax)
#else
#define SF_EXTREMES(T, suffix)                                                  \
  SF_FLOAT(T, min, T a, T b) {                                                  \
    return choose(is_nan(a) || b < a || (a == b && is_sign_negative(b)), b, a); \
  }                                                                             \
  SF_FLOAT(T, max, T a, T b) {                                                  \
    return choose(is_nan(a) || a < b || (a == b && is_sign_negative(a)), b, a); \
  }
#endif

// clang-format off
#define SF_FLOATS(T, Bits, suffix)                                                            \
  SF_FLOAT(T, add, T a, T b) { return a + b; }                                                \
  SF_FLOAT(T, sub, T a, T b) { return a - b; }                                                \
  SF_FLOAT(T, mul, T a, T b) { return a * b; }                                                \
  SF_FLOAT(T, div, T a, T b) { return a / b; }                                                \
  SF_FLOAT(T, neg, T a) { return -a; }                                                        \
  SF_FLOAT(T, mul_add, T a, T b, T c) { return SF_LIBRARY(fma, suffix)(a, b, c); }            \
  SF_FLOAT(bool, is_sign_negative, T a) { return copy_bits<Bits>(a) >> (kBits<T> - 1); }      \
  SF_FLOAT(bool, is_sign_positive, T a) { return !is_sign_negative(a); }                      \
  SF_FLOAT(bool, is_nan, T a) { return a != a; }                                              \
  SF_FLOAT(bool, is_finite, T a) { return a - a == 0; }                                       \
  SF_FLOAT(bool, is_infinite, T a) { return !is_nan(a) && !is_finite(a); }                    \
  SF_EXTREMES(T, suffix)                                                                      \
  SF_UNARY(T, suffix, abs, fabs) SF_UNARY(T, suffix, sqrt, sqrt)                              \
  SF_UNARY(T, suffix, floor, floor) SF_UNARY(T, suffix, ceil, ceil)                           \
  SF_UNARY(T, suffix, round, round) SF_UNARY(T, suffix, round_ties_even, rint)                \
  SF_UNARY(T, suffix, trunc, trunc) SF_UNARY(T, suffix, cbrt, cbrt)                           \
  SF_UNARY(T, suffix, exp, exp) SF_UNARY(T, suffix, exp2, exp2)                               \
  SF_UNARY(T, suffix, exp_m1, expm1) SF_UNARY(T, suffix, ln, log)                             \
  SF_UNARY(T, suffix, ln_1p, log1p) SF_UNARY(T, suffix, log2, log2)                           \
  SF_UNARY(T, suffix, log10, log10) SF_UNARY(T, suffix, sin, sin)                             \
  SF_UNARY(T, suffix, cos, cos) SF_UNARY(T, suffix, tan, tan)                                 \
  SF_UNARY(T, suffix, asin, asin) SF_UNARY(T, suffix, acos, acos)                             \
  SF_UNARY(T, suffix, atan, atan) SF_UNARY(T, suffix, sinh, sinh)                             \
  SF_UNARY(T, suffix, cosh, cosh) SF_UNARY(T, suffix, tanh, tanh)                             \
  SF_BINARY(T, suffix, rem, fmod) SF_BINARY(T, suffix, copysign, copysign)                    \
  SF_BINARY(T, suffix, powf, pow) SF_BINARY(T, suffix, atan2, atan2)                          \
  SF_BINARY(T, suffix, hypot, hypot)                                                          \
  SF_FLOAT(T, signum, T a) { return choose(is_nan(a), a, copysign(T(1), a)); }                \
  SF_FLOAT(T, fract, T a) { return a - trunc(a); }                                            \
  SF_FLOAT(T, recip, T a) { return 1 / a; }                                                   \
  SF_FLOAT(T, powi, T a, i32 exponent) {                                                      \
    T result = 1;                                                                             \
    for (u32 rest = u32(abs(exponent)); rest; rest /= 2, a *= a) result *= rest % 2 ? a : 1;  \
    return exponent < 0 ? 1 / result : result;                                                \
  }

SF_FLOATS(f32, u32, f)
SF_FLOATS(f64, u64, )
// clang-format on

#undef SF_FLOATS
#undef SF_EXTREMES
#undef SF_BINARY
#undef SF_UNARY
#undef SF_FLOAT
#undef SF_LIBRARY

}  // namespace scanfold::math

#endif
