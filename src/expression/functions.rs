//! The functions that an operator may use. Each is declared here once, for both expansions, and has
//! a namesake in cpp/math.

#![allow(missing_docs, clippy::should_implement_trait, clippy::wrong_self_convention)]

use super::{Callee, Primitive, Symbol, Tracer, cast};
use crate::ops::Function;
use crate::{Bitwise, Element, Float, Integer, Number, Scalar};

/// Computes on the CPU. rustc names it when a body uses a method that `op!` lacks.
#[derive(Clone, Copy)]
pub struct InOperator;

/// Gives both expansions a function, from its body for the CPU and its name on a device.
macro_rules! both {
    ($bound:ident, $name:ident, $device:expr, ($($argument:ident: $ty:ty),*) -> $result:ty, $native:expr) => {
        impl InOperator {
            #[inline(always)]
            pub fn $name<T: $bound>(self, $($argument: $ty),*) -> $result {
                $native
            }
        }

        impl<R: Element> Tracer<R> {
            pub fn $name<T: $bound>(&self, $($argument: Symbol<$ty>),*) -> Symbol<$result> {
                self.compute($device, &[$($argument.operand()),*])
            }
        }
    };
}

macro_rules! functions {
    ($math:ident for $bound:ident { $($($name:ident $(| $alias:ident)?),+: $arguments:tt -> $result:ty;)* }) => {
        pub trait $math<T> {
            $($(fn $name $arguments -> $result;)+)*
        }
        $($(
            functions!($math, $bound, $name, $name, $arguments -> $result);
            functions!($math, $bound, $($alias,)? $name, $arguments -> $result);
        )+)*
    };
    ($math:ident, $bound:ident, $name:ident, $arguments:tt -> $result:ty) => {};
    ($math:ident, $bound:ident, $alias:ident, $name:ident, ($($argument:ident: $ty:ty),*) -> $result:ty) => {
        both!($bound, $alias, stringify!($name), ($($argument: $ty),*) -> $result, <T::Math as $math<T>>::$name($($argument),*));
    };
}

functions!(NumberMath for Number {
    add | wrapping_add, sub | wrapping_sub, mul | wrapping_mul, div | wrapping_div, rem | wrapping_rem, min, max: (a: T, b: T) -> T;
    neg | wrapping_neg, abs | wrapping_abs, signum: (a: T) -> T;
});

functions!(BitwiseMath for Bitwise {
    bit_and, bit_or, bit_xor: (a: T, b: T) -> T;
    bit_not: (a: T) -> T;
});

functions!(IntegerMath for Integer {
    saturating_add, saturating_sub, saturating_mul, div_euclid, rem_euclid: (a: T, b: T) -> T;
    shl | wrapping_shl, shr | wrapping_shr, pow | wrapping_pow, rotate_left, rotate_right: (a: T, count: u32) -> T;
    count_ones, count_zeros, leading_zeros, trailing_zeros: (a: T) -> u32;
});

functions!(FloatMath for Float {
    sqrt, floor, ceil, round, round_ties_even, trunc, fract, recip, cbrt: (a: T) -> T;
    exp, exp2, exp_m1, ln, ln_1p, log2, log10: (a: T) -> T;
    sin, cos, tan, asin, acos, atan, sinh, cosh, tanh: (a: T) -> T;
    copysign, powf, atan2, hypot: (a: T, b: T) -> T;
    mul_add: (a: T, b: T, c: T) -> T;
    powi: (a: T, exponent: i32) -> T;
    is_nan, is_finite, is_infinite, is_sign_negative, is_sign_positive: (a: T) -> bool;
});

both!(Scalar, eq, "eq", (a: T, b: T) -> bool, a == b);
both!(Scalar, ne, "ne", (a: T, b: T) -> bool, a != b);
both!(Scalar, lt, "lt", (a: T, b: T) -> bool, a < b);
both!(Scalar, le, "le", (a: T, b: T) -> bool, a <= b);
both!(Scalar, gt, "gt", (a: T, b: T) -> bool, a > b);
both!(Scalar, ge, "ge", (a: T, b: T) -> bool, a >= b);
both!(Number, clamp, "clamp", (a: T, low: T, high: T) -> T, if a < low { low } else if high < a { high } else { a });
both!(Integer, abs_diff, "abs_diff", (a: T, b: T) -> <T as Primitive>::Unsigned, {
    same_bits(T::Math::sub(T::Math::max(a, b), T::Math::min(a, b)))
});

/// For two numbers of one size.
#[inline(always)]
fn same_bits<To: Element, From: Element>(value: From) -> To {
    assert!(size_of::<To>() == size_of::<From>() && !To::HAS_BOOL && From::KIND.is_some());
    // SAFETY: a scalar has no padding, and any bits are an element that has no bool.
    unsafe { std::mem::transmute_copy(&value) }
}

impl InOperator {
    #[inline(always)]
    pub fn cast<To: Number, From: Scalar>(self, value: From) -> To {
        cast(value)
    }

    #[inline(always)]
    pub fn to_bits<T: Float>(self, value: T) -> T::Unsigned {
        same_bits(value)
    }

    #[inline(always)]
    pub fn from_bits<T: Float>(self, bits: T::Unsigned) -> T {
        same_bits(bits)
    }

    #[inline(always)]
    pub fn shift_left<T: Integer, Count: Integer>(self, value: T, count: Count) -> T {
        self.shl(value, cast(count))
    }

    #[inline(always)]
    pub fn shift_right<T: Integer, Count: Integer>(self, value: T, count: Count) -> T {
        self.shr(value, cast(count))
    }

    #[inline(always)]
    pub fn array<T: Element, const N: usize>(self, values: [T; N]) -> [T; N] {
        values
    }

    #[inline(always)]
    pub fn len<T: Element, const N: usize>(self, _: [T; N]) -> usize {
        N
    }

    #[inline(always)]
    pub fn at<T: Element, const N: usize>(self, index: usize, array: &[T; N]) -> &T {
        &array[index.min(N - 1)]
    }

    #[inline(always)]
    pub fn at_mut<T: Element, const N: usize>(self, index: usize, array: &mut [T; N]) -> &mut T {
        &mut array[index.min(N - 1)]
    }

    #[inline(always)]
    pub fn call<A, F: Function<A>>(self, callee: &Callee<F, A>, arguments: A) -> F::Output {
        callee.function.evaluate(arguments)
    }
}
