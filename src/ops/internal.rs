//! Maps each built-in operator and element type to the few kernels that serve them all.

use super::*;
use crate::call::Key;
use crate::cpu::builtin;
use crate::cpu::monoid::Monoid;
use crate::gpu::bindings::*;
use crate::{Bitwise, Number};
use bytemuck::checked::cast;

pub trait BuiltIn<T> {
    type Monoid: Monoid;
    const BUILTIN: Builtin;
}

const NO_KEY: Key = Key { magnitude: 0, flip: 0, bias: 0 };

const fn arithmetic<T: Number>(operation: sf_operation, identity: u64) -> Builtin {
    Builtin { operation, scalar: T::SCALAR, key: NO_KEY, identity }
}

const fn bitwise<T: Element>(operation: sf_operation, flip: u64, identity: u64) -> Builtin {
    Builtin { operation, scalar: T::BITS_SCALAR, key: Key { flip, ..NO_KEY }, identity }
}

/// A minimum or maximum, as the least of unsigned keys.
///
/// Mirroring negative floats and flipping the sign orders them, with a run of NaNs at each end.
/// The bias rotates both runs to the top, where they lose, or to the bottom, where they win.
const fn extreme<T: Element>(largest: bool, nan_wins: bool) -> Builtin {
    let sign: u64 = 1 << (8 * size_of::<T>() - 1);
    let nans: u64 = (1 << T::FRACTION_BITS) - 1;
    let key = Key {
        magnitude: if T::FRACTION_BITS > 0 { sign - 1 } else { 0 },
        flip: (if T::SIGNED { sign } else { 0 }) ^ (if largest { u64::MAX } else { 0 }),
        bias: if nan_wins { nans } else { nans.wrapping_neg() },
    };
    let last = u64::MAX.wrapping_sub(key.bias) ^ key.flip;
    let identity = if last & sign != 0 { last ^ key.magnitude } else { last };
    Builtin { operation: SF_LEAST, scalar: T::BITS_SCALAR, key, identity }
}

macro_rules! associative {
    ($($operator:ident: $bound:ident => $monoid:ident, $builtin:expr;)*) => {$(
        impl<T: $bound> BuiltIn<T> for $operator {
            type Monoid = T::$monoid;
            const BUILTIN: Builtin = $builtin;
        }

        impl<T: $bound> Operator<T> for $operator {
            #[inline(always)]
            fn apply(&self, left: T, right: T) -> T {
                cast(monoid::<T, Self>().apply(cast(left), cast(right)))
            }

            #[inline]
            fn builtin(&self) -> Option<Builtin> {
                Some(<Self as BuiltIn<T>>::BUILTIN)
            }
        }

        impl<T: $bound> Associative<T> for $operator {
            #[inline]
            fn scan_on_cpu(&self, level: Level, pass: Pass<'_, T>, start: Start<T>) {
                // SAFETY: a lane is any bits of its size. Only bool is less, and its operators
                // map 0 and 1 to 0 and 1.
                builtin::scan(level, monoid::<T, Self>(), unsafe { pass.cast() }, start.map(cast));
            }

            #[inline]
            fn reduce_on_cpu(&self, level: Level, input: &[T]) -> T {
                cast(builtin::reduce(level, monoid::<T, Self>(), bytemuck::cast_slice(input)))
            }
        }
    )*};
}

#[inline(always)]
fn monoid<T, O: BuiltIn<T>>() -> O::Monoid {
    Monoid::new(O::BUILTIN.key)
}

associative! {
    Sum: Number => Add, arithmetic::<T>(SF_ADD, T::SUM_IDENTITY);
    Product: Number => Multiply, arithmetic::<T>(SF_MULTIPLY, T::PRODUCT_IDENTITY);
    Min: Element => Least, extreme::<T>(false, false);
    Max: Element => Least, extreme::<T>(true, false);
    Minimum: Element => Least, extreme::<T>(false, true);
    Maximum: Element => Least, extreme::<T>(true, true);
    BitAnd: Bitwise => And, bitwise::<T>(SF_AND, 0, u64::MAX);
    BitOr: Bitwise => And, bitwise::<T>(SF_AND, u64::MAX, 0);
    BitXor: Bitwise => Xor, bitwise::<T>(SF_XOR, 0, 0);
}

impl<T: Number> Operator<T> for Sub {
    #[inline(always)]
    fn apply(&self, left: T, right: T) -> T {
        left.subtract(right)
    }

    #[inline]
    fn builtin(&self) -> Option<Builtin> {
        Some(arithmetic::<T>(SF_SUBTRACT, 0))
    }
}
