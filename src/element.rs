//! The types that arrays may hold.

use crate::cpu::monoid::{self, Monoid};
use crate::gpu::bindings::*;

/// A type that arrays may hold: an 8- to 64-bit integer, `usize`, `isize`, `f32`, `f64` or `bool`.
pub trait Element: Primitive + Copy + Default + Send + Sync + 'static {}

/// An integer or a float: what [`Sum`](crate::ops::Sum), [`Product`](crate::ops::Product) and
/// [`Sub`](crate::ops::Sub) take.
pub trait Number: Element + Arithmetic {}

/// An integer or a `bool`: what the bit operators take.
pub trait Bitwise: Element {}

/// Seals [`Element`], and tells the kernels how to read one. No element has padding, and zeroed
/// bytes are a valid one.
pub trait Primitive: bytemuck::NoUninit + bytemuck::CheckedBitPattern + bytemuck::Zeroable {
    type Least: Monoid;
    type And: Monoid;
    type Xor: Monoid;
    const SIGNED: bool;
    /// The bits of a float's fraction; 0 for other types.
    const FRACTION_BITS: u32;
    /// Whether some bit patterns are not values.
    const IS_BOOL: bool = false;
    const BITS_SCALAR: sf_scalar =
        [SF_U8, SF_U16, SF_U32, SF_U64][size_of::<Self>().ilog2() as usize];

    fn to_word(self) -> u64;
    /// Takes the low bits.
    fn from_word(word: u64) -> Self;
}

/// Signed integers wrap as unsigned ones do, so they share kernels.
pub trait Arithmetic: Primitive {
    type Add: Monoid;
    type Multiply: Monoid;
    const SCALAR: sf_scalar;
    const SUM_IDENTITY: u64;
    const PRODUCT_IDENTITY: u64;

    fn subtract(self, other: Self) -> Self;
}

macro_rules! primitive {
    ($element:ty, $bits:ty, $signed:expr, $fraction_bits:expr, |$value:ident| $to:expr, |$word:ident| $from:expr $(, $extra:item)?) => {
        impl Element for $element {}

        impl Primitive for $element {
            type Least = monoid::Least<$bits, { $fraction_bits > 0 }>;
            type And = monoid::And<$bits>;
            type Xor = monoid::Xor<$bits>;
            const SIGNED: bool = $signed;
            const FRACTION_BITS: u32 = $fraction_bits;
            $($extra)?

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to as u64
            }

            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    };
}

macro_rules! number {
    ($element:ty, $lane:ty, $scalar:expr, $zero:expr, $one:expr, |$a:ident, $b:ident| $subtract:expr) => {
        impl Number for $element {}

        impl Arithmetic for $element {
            type Add = monoid::Add<$lane>;
            type Multiply = monoid::Multiply<$lane>;
            const SCALAR: sf_scalar = $scalar;
            const SUM_IDENTITY: u64 = $zero as u64;
            const PRODUCT_IDENTITY: u64 = $one as u64;

            #[inline(always)]
            fn subtract(self, $b: Self) -> Self {
                let $a = self;
                $subtract
            }
        }
    };
}

macro_rules! integers {
    ($($element:ty => $bits:ty),*) => {$(
        primitive!($element, $bits, <$element>::MIN != 0, 0, |value| value as $bits, |word| word as $element);
        number!($element, $bits, Self::BITS_SCALAR, 0, 1, |a, b| a.wrapping_sub(b));
        impl Bitwise for $element {}
    )*};
}

macro_rules! floats {
    ($($element:ty => $bits:ty, $scalar:expr);*) => {$(
        primitive!($element, $bits, true, <$element>::MANTISSA_DIGITS - 1, |value| value.to_bits(), |word| Self::from_bits(word as $bits));
        number!($element, $element, $scalar, Self::to_bits(-0.0), Self::to_bits(1.0), |a, b| a - b);
    )*};
}

#[cfg(target_pointer_width = "64")]
type Address = u64;
#[cfg(target_pointer_width = "32")]
type Address = u32;

integers!(u8 => u8, i8 => u8, u16 => u16, i16 => u16, u32 => u32, i32 => u32, u64 => u64, i64 => u64);
integers!(usize => Address, isize => Address);
floats!(f32 => u32, SF_F32; f64 => u64, SF_F64);
primitive!(bool, u8, false, 0, |value| value, |word| word as u8 != 0, const IS_BOOL: bool = true;);
impl Bitwise for bool {}
