//! Maps each built-in operator and element type to the few kernels that serve them all.

use super::*;
use crate::call::Key;
use crate::cpu::kernels::Family;
use crate::cpu::native_extreme::NativeExtreme;
use crate::element::Kind;
use crate::element::order::Rank;
use crate::gpu::bindings::*;
use crate::{Bitwise, Number, op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Sum,
    Product,
    Sub,
    Extreme { largest: bool, nan_wins: bool },
    BitAnd,
    BitOr,
    BitXor,
}

/// A built-in operator, or an `op!` that may spell one.
pub trait Spelling: Sync {
    const NAME: Option<Name>;
    type Kernels<T: Element>: Kernels<T>;
}

impl Name {
    /// `None` if no precompiled kernel takes this operator on this type.
    pub const fn builtin(name: Option<Self>, kind: Option<Kind>) -> Option<Builtin> {
        let (Some(name), Some(kind)) = (name, kind) else { return None };
        if kind.size() > 8 || matches!(kind, Kind::F16 | Kind::Bf16) {
            return None;
        }
        let bits = [SF_U8, SF_U16, SF_U32, SF_U64][kind.size().ilog2() as usize];
        let (number, zero, one) = match kind {
            Kind::F32 => (SF_F32, f32::to_bits(-0.0) as u64, f32::to_bits(1.0) as u64),
            Kind::F64 => (SF_F64, f64::to_bits(-0.0), f64::to_bits(1.0)),
            _ => (bits, 0, 1),
        };
        let (operation, scalar, flip, identity) = match name {
            Self::Extreme { largest, nan_wins } => {
                return Some(extreme(kind, bits, largest, nan_wins));
            }
            Self::Sum => (SF_ADD, number, 0, zero),
            Self::Product => (SF_MULTIPLY, number, 0, one),
            Self::Sub => (SF_SUBTRACT, number, 0, 0),
            Self::BitAnd => (SF_AND, bits, 0, u64::MAX),
            Self::BitOr => (SF_AND, bits, u64::MAX, 0),
            Self::BitXor => (SF_XOR, bits, 0, 0),
        };
        Some(Builtin { operation, scalar, key: Key { magnitude: 0, flip, bias: 0 }, identity })
    }
}

/// The built-in minimum or maximum that skips NaN.
pub struct Extreme<const LARGEST: bool>;

impl<const LARGEST: bool> Extreme<LARGEST> {
    pub const fn builtin<T: Element>() -> Option<Builtin> {
        Name::builtin(Some(Name::Extreme { largest: LARGEST, nan_wins: false }), T::KIND)
    }
}

/// A minimum or maximum, as the least of unsigned keys.
///
/// Mirroring negative floats and flipping the sign orders them, with a run of NaNs at each end.
/// The bias rotates both runs to the top, where they lose, or to the bottom, where they win.
const fn extreme(kind: Kind, scalar: sf_scalar, largest: bool, nan_wins: bool) -> Builtin {
    let sign = kind.top_bit() as u64;
    let nans: u64 = (1 << kind.fraction_bits()) - 1;
    let key = Key {
        magnitude: if kind.is_float() { sign - 1 } else { 0 },
        flip: (if kind.has_sign() { sign } else { 0 }) ^ (if largest { u64::MAX } else { 0 }),
        bias: if nan_wins { nans } else { nans.wrapping_neg() },
    };
    let last = u64::MAX.wrapping_sub(key.bias) ^ key.flip;
    let identity = if last & sign != 0 { last ^ key.magnitude } else { last };
    Builtin { operation: SF_LEAST, scalar, key, identity }
}

#[inline(always)]
fn winner<T: Element, const LARGEST: bool, const NAN_WINS: bool>()
-> impl Function<(T, T), Output = T> {
    let rank = Rank::<LARGEST, NAN_WINS, false>;
    op!([rank] |a: T, b: T| if rank(a, b) <= 0 { a } else { b })
}

macro_rules! operators {
    ($($operator:ident: $bound:ident, $name:expr, $kernels:ty, $definition:expr $(, $precompiled:literal)?;)*) => {$(
        impl Spelling for $operator {
            const NAME: Option<Name> = Some($name);
            type Kernels<T: Element> = $kernels;
        }

        impl<T: $bound> Function<(T, T)> for $operator {
            type Output = T;

            #[inline(always)]
            fn evaluate(&self, (left, right): (T, T)) -> T {
                Operator::<T>::cpu_kernels(self).apply(left, right, |a, b| $definition.evaluate((a, b)))
            }

            fn describe(&self, program: &mut Program) -> String {
                $(if Operator::<T>::builtin(self).is_some() {
                    return program.name(|_| $precompiled.to_owned());
                })?
                $definition.describe(program)
            }
        }

        impl<T: $bound> Operator<T> for $operator {
            #[inline(always)]
            fn is_sum(&self) -> bool {
                $name == Name::Sum
            }

            #[inline(always)]
            fn apply(&self, left: T, right: T) -> T {
                self.evaluate((left, right))
            }

            #[inline(always)]
            fn builtin(&self) -> Option<Builtin> {
                const { Name::builtin(Self::NAME, T::KIND) }
            }

            #[inline(always)]
            fn cpu_kernels(&self) -> impl Kernels<T> {
                <$kernels as Kernels<T>>::new(Operator::<T>::builtin(self))
            }

            fn describe_operator(&self, program: &mut Program) -> String {
                Function::<(T, T)>::describe(self, program)
            }
        }
    )*};
}

type Least<T> = <<T as crate::element::Layout>::Family as Family>::Least<T>;

operators! {
    Sum: Number, Name::Sum, <T::Family as Family>::Add<T>, op!(|a: T, b: T| a + b), "Plus";
    Product: Number, Name::Product, <T::Family as Family>::Multiply<T>, op!(|a: T, b: T| a * b), "Times";
    Sub: Number, Name::Sub, Closure, op!(|a: T, b: T| a - b);
    Min: Element, Name::Extreme { largest: false, nan_wins: false }, NativeExtreme<Least<T>, false>, winner::<T, false, false>(), "Lesser";
    Max: Element, Name::Extreme { largest: true, nan_wins: false }, NativeExtreme<Least<T>, true>, winner::<T, true, false>(), "Greater";
    Minimum: Element, Name::Extreme { largest: false, nan_wins: true }, Least<T>, winner::<T, false, true>();
    Maximum: Element, Name::Extreme { largest: true, nan_wins: true }, Least<T>, winner::<T, true, true>();
    BitAnd: Bitwise, Name::BitAnd, <T::Family as Family>::And<T>, op!(|a: T, b: T| a & b);
    BitOr: Bitwise, Name::BitOr, <T::Family as Family>::And<T>, op!(|a: T, b: T| a | b);
    BitXor: Bitwise, Name::BitXor, <T::Family as Family>::Xor<T>, op!(|a: T, b: T| a ^ b);
}

macro_rules! associative {
    ($($operator:ident: $bound:ident),*) => {$(
        impl<T: $bound> Associative<T> for $operator {}
    )*};
}
associative!(Sum: Number, Product: Number, Min: Element, Max: Element, Minimum: Element, Maximum: Element);
associative!(BitAnd: Bitwise, BitOr: Bitwise, BitXor: Bitwise);
