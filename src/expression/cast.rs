//! `as`, between any two scalars. cpp/math/cast.hpp has the same for a device.

use super::InOperator;
use crate::{Element, Scalar};

/// A scalar in a type that holds it exactly. After inlining, only one conversion is left.
pub enum Exact {
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F32(f32),
    F64(f64),
}

/// Seals [`Scalar`].
pub trait Primitive: PartialOrd + Sized {
    /// Holds the functions, so that their names cannot clash with those of a user's other bounds.
    type Math;
    /// The unsigned integer of the same size.
    type Unsigned: Element;

    fn to_exact(self) -> Exact;
    fn from_exact(value: Exact) -> Self;
}

#[inline(always)]
pub fn cast<To: Scalar, From: Scalar>(value: From) -> To {
    To::from_exact(value.to_exact())
}

macro_rules! primitives {
    ($($scalar:ty, $unsigned:ty, $exact:ident;)*) => {$(
        primitives!($scalar, $unsigned, |value| Exact::$exact(value as _), |exact| match exact {
            Exact::U64(value) => value as Self,
            Exact::I64(value) => value as Self,
            Exact::U128(value) => value as Self,
            Exact::I128(value) => value as Self,
            Exact::F32(value) => value as Self,
            Exact::F64(value) => value as Self,
        });
    )*};
    ($scalar:ty, $unsigned:ty, |$value:ident| $to:expr, |$exact:ident| $from:expr) => {
        impl Primitive for $scalar {
            type Math = InOperator;
            type Unsigned = $unsigned;

            #[inline(always)]
            fn to_exact(self) -> Exact {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_exact($exact: Exact) -> Self {
                $from
            }
        }
    };
}

primitives! {
    u8, u8, U64; u16, u16, U64; u32, u32, U64; u64, u64, U64; usize, usize, U64; u128, u128, U128;
    i8, u8, I64; i16, u16, I64; i32, u32, I64; i64, u64, I64; isize, usize, I64; i128, u128, I128;
    f32, u32, F32; f64, u64, F64;
}
primitives!(bool, u8, |value| Exact::U64(value.into()), |exact| f64::from_exact(exact) != 0.0);
#[cfg(feature = "half")]
primitives!(half::f16, u16, |value| Exact::F32(value.to_f32()), |exact| Self::from_f32(
    f32::from_exact(exact)
));
#[cfg(feature = "half")]
primitives!(half::bf16, u16, |value| Exact::F32(value.to_f32()), |exact| Self::from_f32(
    f32::from_exact(exact)
));
