//! What scans and differences do along one line.

use super::kernels::Kernels;
use super::tuning::SHORT;
use super::{Level, Pass, difference, fold};
use crate::Element;
use crate::call::{Side, Start};
use crate::gpu::Program;
use crate::ops::{Associative, Operator};

/// Each element's result comes from itself and the carry before it. A line's first element, if it
/// has no init, is its own result and carry.
pub trait Sweep<T: Element>: Sync {
    /// Whether a stretch's carry is its last element, so that the others need not be read for it.
    const CARRIES_LAST: bool;

    fn start(&self) -> Start<T>;
    fn commutes(&self) -> bool;
    /// The carry after a stretch whose own is `total`.
    fn join(&self, carry: T, total: T) -> T;
    fn result(&self, carry: T, value: T) -> T;
    /// A stretch's own carry.
    fn fold(&self, level: Level, values: &[T]) -> T;
    /// Rewrites one or more elements, no more than a stage, and returns the carry after them.
    fn line(&self, level: Level, pass: Pass<'_, T>, carry: Option<T>) -> T;
    /// Its type in cpp/kernels/operators.hpp.
    fn describe(&self, program: &mut Program) -> String;
}

pub struct Scanning<T, O> {
    pub start: Start<T>,
    pub op: O,
}

impl<T: Element, O: Associative<T>> Sweep<T> for Scanning<T, O> {
    const CARRIES_LAST: bool = false;

    #[inline(always)]
    fn start(&self) -> Start<T> {
        self.start
    }

    fn commutes(&self) -> bool {
        self.op.commutes()
    }

    #[inline(always)]
    fn join(&self, carry: T, total: T) -> T {
        self.op.apply(carry, total)
    }

    #[inline(always)]
    fn result(&self, carry: T, value: T) -> T {
        if self.start.is_exclusive() { carry } else { self.op.apply(carry, value) }
    }

    #[inline(always)]
    fn fold(&self, level: Level, values: &[T]) -> T {
        fold::fold_line(level, values, &self.op)
    }

    #[inline(always)]
    fn line(&self, level: Level, pass: Pass<'_, T>, carry: Option<T>) -> T {
        let (kernels, op) = (self.op.cpu_kernels(), |a: T, b: T| self.op.apply(a, b));
        let start = Start::new(self.start.is_exclusive(), carry);
        if pass.len() < 2 * SHORT || self.op.builtin().is_none() {
            return kernels.scan_short(pass, start, op);
        }
        kernels.scan(level, pass, start, op)
    }

    fn describe(&self, program: &mut Program) -> String {
        program.custom(&self.op)
    }
}

/// Left differences. Right ones are these on the reversed array.
pub struct Differencing<O>(pub O);

impl<T: Element, O: Operator<T>> Sweep<T> for Differencing<O> {
    const CARRIES_LAST: bool = true;

    #[inline(always)]
    fn start(&self) -> Start<T> {
        Start::Inclusive(None)
    }

    fn commutes(&self) -> bool {
        false
    }

    #[inline(always)]
    fn join(&self, _: T, total: T) -> T {
        total
    }

    #[inline(always)]
    fn result(&self, carry: T, value: T) -> T {
        self.0.apply(value, carry)
    }

    #[inline(always)]
    fn fold(&self, _: Level, values: &[T]) -> T {
        values[values.len() - 1]
    }

    #[inline(always)]
    fn line(&self, level: Level, pass: Pass<'_, T>, carry: Option<T>) -> T {
        let last = self.fold(level, pass.input());
        difference::plain(pass, Side::Left, carry, &|value, neighbour| {
            self.0.apply(value, neighbour)
        });
        last
    }

    fn describe(&self, program: &mut Program) -> String {
        let function = self.0.describe_operator(program);
        program.name(|program| format!("Differencing<{function}, {}>", program.type_name::<T>()))
    }
}
