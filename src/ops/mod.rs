//! Operators. The built-in ones run on every device; a closure runs on the CPU's threads.
//!
//! Integer arithmetic wraps, in debug builds too, and accumulates in the input's type.

pub(crate) mod internal;

use crate::Element;
use crate::call::{Builtin, Start};
use crate::cpu::{Level, Pass, closure};

/// A function of two elements. Closures are operators, as are the types of this module.
pub trait Operator<T: Element>: Sync {
    /// Combines two elements.
    fn apply(&self, left: T, right: T) -> T;

    #[doc(hidden)]
    #[inline]
    fn builtin(&self) -> Option<Builtin> {
        None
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
pub trait Associative<T: Element>: Operator<T> {
    #[doc(hidden)]
    #[inline]
    fn scan_on_cpu(&self, level: Level, pass: Pass<'_, T>, start: Start<T>) {
        closure::scan(level, pass, start, |left, right| self.apply(left, right));
    }

    #[doc(hidden)]
    #[inline]
    fn reduce_on_cpu(&self, level: Level, input: &[T]) -> T {
        closure::reduce(level, input, |left, right| self.apply(left, right))
    }
}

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
