//! Operators. The built-in ones and those of [`op!`](crate::op) run on every device; a closure runs
//! on the CPU's threads.
//!
//! Integer arithmetic wraps, in debug builds too, and accumulates in the input's type. A [`Sum`] of
//! `f16` or `bf16` accumulates in `f32`.

pub(crate) mod internal;

use crate::Element;
use crate::call::Builtin;
use crate::cpu::kernels::{Closure, Kernels};
use crate::element::{from_low_bits, from_scalars};
use crate::gpu::Program;

const CLOSURES_STAY: &str = "a closure cannot run on a GPU; write it with op!";

/// A function from a tuple of elements to an element, as [`map`](crate::map) and
/// [`zip`](crate::zip) take it: an [`op!`](crate::op), a built-in operator or a closure.
///
/// ```
/// use scanfold::{Number, op, ops::Function};
///
/// fn squared<T: Number>() -> impl Function<(T,), Output = T> + Copy {
///     op!(|v: T| v * v)
/// }
/// assert_eq!(squared().evaluate((16u8,)), 0);
/// ```
pub trait Function<Arguments>: Sync {
    /// The result's type.
    type Output: Element;

    /// Calls it on the CPU.
    fn evaluate(&self, arguments: Arguments) -> Self::Output;

    #[doc(hidden)]
    fn describe(&self, program: &mut Program) -> String {
        program.refuse(CLOSURES_STAY)
    }
}

macro_rules! closures {
    ($(($($argument:ident: $ty:ident),*))*) => {$(
        impl<$($ty,)* R: Element, F: Fn($($ty),*) -> R + Sync> Function<($($ty,)*)> for F {
            type Output = R;

            #[inline(always)]
            fn evaluate(&self, ($($argument,)*): ($($ty,)*)) -> R {
                self($($argument),*)
            }
        }
    )*};
}
closures!((a: A) (a: A, b: B));

/// A function of two elements of one type: an [`op!`](crate::op), a type of this module or a closure.
pub trait Operator<T: Element>: Sync {
    /// Combines two elements.
    fn apply(&self, left: T, right: T) -> T;

    #[doc(hidden)]
    #[inline(always)]
    fn is_sum(&self) -> bool {
        false
    }

    #[doc(hidden)]
    #[inline(always)]
    fn builtin(&self) -> Option<Builtin> {
        None
    }

    #[doc(hidden)]
    #[inline(always)]
    fn commutes(&self) -> bool {
        self.builtin().is_some_and(|builtin| builtin.is_associative())
    }

    /// The element that changes nothing, if it is known.
    #[doc(hidden)]
    #[inline(always)]
    fn identity(&self) -> Option<T> {
        if self.is_sum() {
            return Some(from_scalars(|kind| if kind.is_float() { kind.top_bit() } else { 0 }));
        }
        self.builtin()
            .filter(Builtin::is_associative)
            .map(|builtin| from_low_bits(builtin.identity.into()))
    }

    #[doc(hidden)]
    #[inline(always)]
    fn cpu_kernels(&self) -> impl Kernels<T>
    where
        Self: Sized,
    {
        Closure
    }

    #[doc(hidden)]
    fn describe_operator(&self, program: &mut Program) -> String {
        program.refuse(CLOSURES_STAY)
    }
}

/// An operator that scans and reductions may regroup: `(a . b) . c` equals `a . (b . c)`.
///
/// It need not commute or have an identity. Operands keep their order, and it sees only inputs
/// and its own results. If it is not really associative, results are unspecified but safe.
///
/// ```compile_fail
/// // Subtraction is not associative.
/// scanfold::Queue::cpu().reduce(&[1, 2, 3], 0, scanfold::ops::Sub);
/// ```
pub trait Associative<T: Element>: Operator<T> {}

impl<T: Element, F: Fn(T, T) -> T + Sync> Operator<T> for F {
    #[inline(always)]
    fn apply(&self, left: T, right: T) -> T {
        self(left, right)
    }
}

impl<T: Element, F: Fn(T, T) -> T + Sync> Associative<T> for F {}

/// `a + b`. Floats are summed in one fixed order, with the same bits on every backend.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "plus", alias = "Add")]
pub struct Sum;

/// `a * b`.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "multiplies", alias = "Mul")]
pub struct Product;

/// `a - b`, for adjacent differences only.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "minus")]
pub struct Sub;

/// The smaller operand. NaN is skipped unless both are NaN, and -0 is below +0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Min;

/// The larger operand. NaN is skipped unless both are NaN, and +0 is above -0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Max;

/// Like [`Min`], but NaN if either operand is, as IEEE 754's `minimum`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Minimum;

/// Like [`Max`], but NaN if either operand is, as IEEE 754's `maximum`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Maximum;

/// `a & b`.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "all")]
pub struct BitAnd;

/// `a | b`.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "any")]
pub struct BitOr;

/// `a ^ b`.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitXor;
