//! The built-in operators on lanes and vectors. They mirror cpp/kernels/operators.hpp: each has
//! an identity, and works on keys that `encode` and `decode` translate.

use super::vector::{Lane, Vector};

use crate::call::Key;
use fearless_simd::{Simd, SimdBase, SimdInt};
use std::marker::PhantomData;

pub trait Monoid: Copy + Send + Sync {
    type Lane: Lane;
    const IDENTITY: Self::Lane;
    /// Whether neither the order nor the association of the operands can change a result.
    const ANY_ORDER: bool = true;

    fn new(key: Key) -> Self;
    fn combine(left: Self::Lane, right: Self::Lane) -> Self::Lane;
    fn combine_vectors<S: Simd>(
        left: Vector<Self::Lane, S>,
        right: Vector<Self::Lane, S>,
    ) -> Vector<Self::Lane, S>;

    #[inline(always)]
    fn encode(self, value: Self::Lane) -> Self::Lane {
        value
    }

    #[inline(always)]
    fn decode(self, key: Self::Lane) -> Self::Lane {
        key
    }

    #[inline(always)]
    fn encode_vector<S: Simd>(self, values: Vector<Self::Lane, S>) -> Vector<Self::Lane, S> {
        values
    }

    #[inline(always)]
    fn decode_vector<S: Simd>(self, keys: Vector<Self::Lane, S>) -> Vector<Self::Lane, S> {
        keys
    }

    /// The operator on values instead of keys.
    #[inline(always)]
    fn apply(self, left: Self::Lane, right: Self::Lane) -> Self::Lane {
        self.decode(Self::combine(self.encode(left), self.encode(right)))
    }
}

#[derive(Clone, Copy)]
pub struct Add<T>(PhantomData<T>);
#[derive(Clone, Copy)]
pub struct Multiply<T>(PhantomData<T>);
#[derive(Clone, Copy)]
pub struct Xor<T>(PhantomData<T>);
/// Also `or`, with every bit flipped.
#[derive(Clone, Copy)]
pub struct And<T>(Key, PhantomData<T>);
/// Every minimum and maximum. Only floats need more of the key than its flip.
#[derive(Clone, Copy)]
pub struct Least<T, const FLOAT: bool>(Key, PhantomData<T>);

/// The identity and the two forms of an operator.
macro_rules! operator {
    ($lane:ty, $identity:expr, |$a:ident, $b:ident| $scalar:expr, $vector:expr) => {
        type Lane = $lane;
        const IDENTITY: $lane = $identity;

        #[inline(always)]
        fn combine($a: $lane, $b: $lane) -> $lane {
            $scalar
        }

        #[inline(always)]
        fn combine_vectors<S: Simd>(
            $a: Vector<$lane, S>,
            $b: Vector<$lane, S>,
        ) -> Vector<$lane, S> {
            $vector
        }
    };
}

macro_rules! unkeyed {
    ( $name:ident<$lane:ty>, $any_order:literal, $($operator:tt)*) => {
        impl Monoid for $name<$lane> {
            operator!($lane, $($operator)*);
            const ANY_ORDER: bool = $any_order;

            #[inline(always)]
            fn new(_: Key) -> Self {
                Self(PhantomData)
            }
        }

    };
}

/// The key's mapping, which `sf_key` in cpp/kernels/args.h defines.
macro_rules! keyed {
    ($lane:ty, $float:expr) => {
        #[inline(always)]
        fn new(key: Key) -> Self {
            Self(key, PhantomData)
        }

        keyed!($lane, $float, encode, decode, $lane);
        keyed!($lane, $float, encode_vector, decode_vector, Vector<$lane, S>, S);
    };
    ($lane:ty, $float:expr, $encode:ident, $decode:ident, $value:ty $(, $simd:ident)?) => {
        #[inline(always)]
        fn $encode$(<$simd: Simd>)?(self, bits: $value) -> $value {
            let (magnitude, flip) = (self.0.magnitude as $lane, self.0.flip as $lane);
            if !$float {
                return bits ^ flip;
            }
            let negative = (bits.cast_signed() >> (<$lane>::BITS - 1)).cast_unsigned();
            keyed!(@add bits ^ (negative & magnitude) ^ flip, self.0.bias as $lane $(, $simd)?)
        }

        #[inline(always)]
        fn $decode$(<$simd: Simd>)?(self, key: $value) -> $value {
            let (magnitude, flip) = (self.0.magnitude as $lane, self.0.flip as $lane);
            if !$float {
                return key ^ flip;
            }
            let bits = keyed!(@add key, self.0.bias.wrapping_neg() as $lane $(, $simd)?) ^ flip;
            bits ^ ((bits.cast_signed() >> (<$lane>::BITS - 1)).cast_unsigned() & magnitude)
        }
    };
    (@add $a:expr, $b:expr) => { ($a).wrapping_add($b) };
    (@add $a:expr, $b:expr, $simd:ident) => { ($a) + $b };
}

macro_rules! integers {
    ($($lane:ty),*) => {$(
        unkeyed!(Add<$lane>, true, 0, |a, b| a.wrapping_add(b), a + b);
        unkeyed!( Multiply<$lane>, true, 1, |a, b| a.wrapping_mul(b), a * b);
        unkeyed!( Xor<$lane>, true, 0, |a, b| a ^ b, a ^ b);

        impl Monoid for And<$lane> {
            operator!($lane, <$lane>::MAX, |a, b| a & b, a & b);
            keyed!($lane, false);
        }


        impl<const FLOAT: bool> Monoid for Least<$lane, FLOAT> {
            operator!($lane, <$lane>::MAX, |a, b| a.min(b), a.min(b));
            keyed!($lane, FLOAT);
        }

    )*};
}
integers!(u8, u16, u32, u64);

macro_rules! floats {
    ($($lane:ty),*) => {$(
        // -0 is the only value that leaves both zeros as they are.
        unkeyed!(Add<$lane>, false, -0.0, |a, b| a + b, a + b);
        unkeyed!( Multiply<$lane>, false, 1.0, |a, b| a * b, a * b);
    )*};
}
floats!(f32, f64);
