//! Float functions on the CPU. A half is computed as an `f32`, and rounded after each function.

use super::integer::define;
use super::{FloatMath, InOperator, NumberMath, cast};

macro_rules! floats {
    ($($t:ty as $wide:ty),*) => {$(
        impl NumberMath<$t> for InOperator {
            floats!(@each $t, $wide:
                add(a, b) = a + b;
                sub(a, b) = a - b;
                mul(a, b) = a * b;
                div(a, b) = a / b;
                rem(a, b) = a % b;
                // Rust leaves the choice between zeros open.
                min(a, b) = if a.is_nan() | (b < a) | ((a == b) & b.is_sign_negative()) { b } else { a };
                max(a, b) = if a.is_nan() | (a < b) | ((a == b) & a.is_sign_negative()) { b } else { a };
                neg(a) = -a;
            );
            floats!(@std $t, $wide, $t: abs(a) signum(a));
        }

        impl FloatMath<$t> for InOperator {
            floats!(@std $t, $wide, $t:
                sqrt(a) floor(a) ceil(a) round(a) round_ties_even(a) trunc(a) fract(a) recip(a) cbrt(a)
                exp(a) exp2(a) exp_m1(a) ln(a) ln_1p(a) log2(a) log10(a)
                sin(a) cos(a) tan(a) asin(a) acos(a) atan(a) sinh(a) cosh(a) tanh(a)
                copysign(a, b) powf(a, b) atan2(a, b) hypot(a, b) mul_add(a, b, c)
            );
            floats!(@std $t, $wide, bool: is_nan(a) is_finite(a) is_infinite(a) is_sign_negative(a) is_sign_positive(a));

            // Rust leaves the order of the products open.
            #[inline(always)]
            fn powi(a: $t, exponent: i32) -> $t {
                let (mut power, mut result, mut rest): ($wide, $wide, u32) = (cast(a), 1.0, exponent.unsigned_abs());
                while rest > 0 {
                    result *= if rest % 2 == 1 { power } else { 1.0 };
                    (power, rest) = (power * power, rest / 2);
                }
                cast(if exponent < 0 { 1.0 / result } else { result })
            }
        }
    )*};
    (@each $t:ty, $wide:ty: $($name:ident($($argument:ident),*) = $body:expr;)*) => {
        define!($($name($($argument: $t),*) -> $t = {
            $(let $argument: $wide = cast($argument);)*
            cast($body)
        };)*);
    };
    (@std $t:ty, $wide:ty, $result:ty: $($name:ident($($argument:ident),*))*) => {
        define!($($name($($argument: $t),*) -> $result = cast(<$wide>::$name($(cast($argument)),*));)*);
    };
}

floats!(f32 as f32, f64 as f64);
#[cfg(feature = "half")]
floats!(half::f16 as f32, half::bf16 as f32);
