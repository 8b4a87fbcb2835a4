//! Integer functions on the CPU. They wrap, and each has a result for every operand.

use super::{BitwiseMath, InOperator, IntegerMath, NumberMath};

/// Writes one inlined function for each line.
macro_rules! define {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $ty),*) -> $result {
            $body
        }
    )*};
}
pub(super) use define;

macro_rules! bitwise {
    ($($t:ty),*) => {$(
        impl BitwiseMath<$t> for InOperator {
            define! {
                bit_and(a: $t, b: $t) -> $t = a & b;
                bit_or(a: $t, b: $t) -> $t = a | b;
                bit_xor(a: $t, b: $t) -> $t = a ^ b;
                bit_not(a: $t) -> $t = !a;
            }
        }
    )*};
}

macro_rules! integers {
    ($($t:ty),*) => {$(
        bitwise!($t);

        impl NumberMath<$t> for InOperator {
            define! {
                add(a: $t, b: $t) -> $t = a.wrapping_add(b);
                sub(a: $t, b: $t) -> $t = a.wrapping_sub(b);
                mul(a: $t, b: $t) -> $t = a.wrapping_mul(b);
                div(a: $t, b: $t) -> $t = if b == 0 { 0 } else { a.wrapping_div(b) };
                rem(a: $t, b: $t) -> $t = if b == 0 { a } else { a.wrapping_rem(b) };
                min(a: $t, b: $t) -> $t = a.min(b);
                max(a: $t, b: $t) -> $t = a.max(b);
                neg(a: $t) -> $t = a.wrapping_neg();
                abs(a: $t) -> $t = a.abs_diff(0) as $t;
                signum(a: $t) -> $t = a.cmp(&0) as $t;
            }
        }

        impl IntegerMath<$t> for InOperator {
            define! {
                saturating_add(a: $t, b: $t) -> $t = a.saturating_add(b);
                saturating_sub(a: $t, b: $t) -> $t = a.saturating_sub(b);
                saturating_mul(a: $t, b: $t) -> $t = a.saturating_mul(b);
                div_euclid(a: $t, b: $t) -> $t = if b == 0 { 0 } else { a.wrapping_div_euclid(b) };
                rem_euclid(a: $t, b: $t) -> $t = if b == 0 { a } else { a.wrapping_rem_euclid(b) };
                shl(a: $t, count: u32) -> $t = a.wrapping_shl(count);
                shr(a: $t, count: u32) -> $t = a.wrapping_shr(count);
                pow(a: $t, count: u32) -> $t = a.wrapping_pow(count);
                rotate_left(a: $t, count: u32) -> $t = a.rotate_left(count);
                rotate_right(a: $t, count: u32) -> $t = a.rotate_right(count);
                count_ones(a: $t) -> u32 = a.count_ones();
                count_zeros(a: $t) -> u32 = a.count_zeros();
                leading_zeros(a: $t) -> u32 = a.leading_zeros();
                trailing_zeros(a: $t) -> u32 = a.trailing_zeros();
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
bitwise!(bool);
