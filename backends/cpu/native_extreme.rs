//! The kernels of `Min` and `Max`. Keys order every float, but take five times the work of the
//! processor's own comparison, so they only settle what that leaves open.

use super::chained::Chunks;
use super::extreme::{best_of_few, best_of_many};
use super::fold::fold_short;
use super::kernels::{Combine, Kernels};
use super::level::dispatch;
use super::staged::Flow;
use super::tuning::{KEYED_LINE, PLAIN_ROW, READ_BYTES_PER_THREAD, is_large};
use super::{Level, Pass, team};
use crate::Element;
use crate::call::{Builtin, Start};
use crate::element::order::{beats, bound, equals, is_native, is_native_float};
use crate::element::zeroed;
use fearless_simd::Simd;
use std::hint::select_unpredictable;
use std::mem::transmute_copy;
use std::ops::Range;

/// `K` are the same operator's kernels by keys.
#[derive(Clone, Copy)]
pub struct NativeExtreme<K, const LARGEST: bool>(K);

/// A zero may have the wrong sign, and the bound may stand for NaNs alone.
#[inline(always)]
fn is_settled<T: Element, const LARGEST: bool>(best: T) -> bool {
    !is_native_float::<T>() || !(equals(best, zeroed()) | equals(best, bound::<T, LARGEST>()))
}

#[inline(always)]
fn winner<T: Element, const LARGEST: bool>(left: T, right: T) -> T {
    let best = select_unpredictable(beats::<T, LARGEST>(left, right), left, right);
    let best = select_unpredictable(equals(right, right), best, left);
    select_unpredictable(equals(left, right), of_equals::<T, LARGEST>(left, right), best)
}

/// The bits of equal floats together give the zero that wins.
#[inline(always)]
fn of_equals<T: Element, const LARGEST: bool>(left: T, right: T) -> T {
    macro_rules! by_bits {
        ($bits:ty) => {
            // SAFETY: `T` is the float of this size, and any bits are one.
            unsafe {
                let [a, b] = [left, right].map(|value| transmute_copy::<T, $bits>(&value));
                transmute_copy(&if LARGEST { a & b } else { a | b })
            }
        };
    }
    assert!(is_native_float::<T>());
    if size_of::<T>() == 4 { by_bits!(u32) } else { by_bits!(u64) }
}

impl<K, const LARGEST: bool> NativeExtreme<K, LARGEST> {
    #[inline(never)]
    fn reduce_floats<T: Element>(self, level: Level, input: &[T], op: impl Combine<T>) -> T
    where
        K: Kernels<T>,
    {
        let best = dispatch!(level, _simd => best_of_many::<T, LARGEST>(input));
        if is_settled::<T, LARGEST>(best) { best } else { self.0.reduce_line(level, input, op) }
    }
}

impl<T: Element, K: Kernels<T>, const LARGEST: bool> Kernels<T> for NativeExtreme<K, LARGEST> {
    #[inline(always)]
    fn new(builtin: Option<Builtin>) -> Self {
        Self(K::new(builtin))
    }

    #[inline(always)]
    fn apply(self, left: T, right: T, op: impl Combine<T>) -> T {
        match const { is_native_float::<T>() } {
            true => winner::<T, LARGEST>(left, right),
            false => self.0.apply(left, right, op),
        }
    }

    #[inline(always)]
    fn reduce(self, level: Level, input: &[T], op: impl Combine<T>) -> T {
        // Memory bounds a large input, and the other kernel prefetches.
        if const { !is_native_float::<T>() } || is_large(size_of_val(input)) {
            return self.0.reduce(level, input, op);
        }
        let threads = team::threads_for(size_of_val(input), READ_BYTES_PER_THREAD, false);
        let total = |range: Range<usize>| self.reduce_floats(level, &input[range], &op);
        Chunks::of::<T>(input.len()).total(threads, total, &op)
    }

    #[inline(always)]
    fn reduce_line(self, level: Level, input: &[T], op: impl Combine<T>) -> T {
        match const { is_native_float::<T>() } {
            true => self.reduce_floats(level, input, op),
            false => self.0.reduce_line(level, input, op),
        }
    }

    #[inline(always)]
    fn reduce_short(self, level: Level, input: &[T], commutes: bool, op: impl Combine<T>) -> T {
        if const { !is_native::<T>() } || input.len() <= PLAIN_ROW {
            return fold_short(input, commutes, |value| value, op);
        }
        let best = best_of_few::<T, LARGEST>(input);
        if is_settled::<T, LARGEST>(best) { best } else { self.0.reduce(level, input, op) }
    }

    #[inline(always)]
    fn reduce_first<S: Simd>(self, simd: S, input: &[T], len: usize) -> Option<T> {
        if is_native_float::<T>() && len > KEYED_LINE {
            return None;
        }
        self.0.reduce_first(simd, input, len)
    }

    #[inline(always)]
    fn reduce_lazy(
        self,
        level: Level,
        len: usize,
        element: impl Fn(usize) -> T + Copy + Sync,
        staged: impl FnOnce() -> T,
    ) -> T {
        self.0.reduce_lazy(level, len, element, staged)
    }

    #[inline(always)]
    fn scan(self, level: Level, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T {
        self.0.scan(level, pass, start, op)
    }

    #[inline(always)]
    fn scan_short(self, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T {
        self.0.scan_short(pass, start, op)
    }

    #[inline(always)]
    fn scan_staged(
        self,
        level: Level,
        flow: Flow<'_, T>,
        start: Start<T>,
        op: impl Combine<T>,
    ) -> T {
        self.0.scan_staged(level, flow, start, op)
    }
}
