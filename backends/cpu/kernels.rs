//! Chooses by type between the SIMD kernels of a built-in operator and the loops that take any.

use super::fold::fold_short;
use super::monoid::{Add, And, Least, Monoid, Multiply, Xor};
use super::staged::Flow;
use super::{Level, Pass, builtin, closure, simd_reduce};
use crate::Element;
use crate::call::{Builtin, Start};
use crate::element::order::is_native_float;
use fearless_simd::Simd;
use std::marker::PhantomData;

/// Any operator, as the loops take it.
pub trait Combine<T>: Fn(T, T) -> T + Sync {}
impl<T, F: Fn(T, T) -> T + Sync> Combine<T> for F {}

/// In each call, `op` is the operator that these kernels stand for. A scan returns its total, with init.
pub trait Kernels<T: Element>: Copy + Sync {
    fn new(builtin: Option<Builtin>) -> Self;
    fn apply(self, left: T, right: T, op: impl Combine<T>) -> T;
    fn reduce(self, level: Level, input: &[T], op: impl Combine<T>) -> T;
    /// For no more than a stage, in any association.
    #[inline(always)]
    fn reduce_line(self, level: Level, input: &[T], op: impl Combine<T>) -> T {
        self.reduce(level, input, op)
    }
    /// The same for fewer than `INLINE_FOLD_BYTES`, inside a loop over lines.
    #[inline(always)]
    fn reduce_short(self, _level: Level, input: &[T], commutes: bool, op: impl Combine<T>) -> T {
        fold_short(input, commutes, |value| value, op)
    }
    /// The same for the first `len` of `input`, if reading past them is a faster way.
    #[inline(always)]
    fn reduce_first<S: Simd>(self, _simd: S, _input: &[T], _len: usize) -> Option<T> {
        None
    }
    /// Of `element(0)` to `element(len - 1)`. `staged` gives the same through a feed.
    #[inline(always)]
    fn reduce_lazy(
        self,
        _level: Level,
        _len: usize,
        _element: impl Fn(usize) -> T + Copy + Sync,
        staged: impl FnOnce() -> T,
    ) -> T {
        staged()
    }
    fn scan(self, level: Level, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T;
    /// For a few elements, inside a loop over lines, in any association.
    #[inline(always)]
    fn scan_short(self, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T {
        closure::scan_from(pass, start.init(), start.is_exclusive(), op)
    }
    fn scan_staged(
        self,
        level: Level,
        flow: Flow<'_, T>,
        start: Start<T>,
        op: impl Combine<T>,
    ) -> T;
}

#[derive(Clone, Copy)]
pub struct Closure;

impl<T: Element> Kernels<T> for Closure {
    #[inline(always)]
    fn new(_: Option<Builtin>) -> Self {
        Self
    }

    #[inline(always)]
    fn apply(self, left: T, right: T, op: impl Combine<T>) -> T {
        op(left, right)
    }

    #[inline(always)]
    fn reduce(self, level: Level, input: &[T], op: impl Combine<T>) -> T {
        closure::reduce(level, input, op)
    }

    #[inline(always)]
    fn scan(self, level: Level, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T {
        closure::scan(level, pass, start, op)
    }

    fn scan_staged(
        self,
        level: Level,
        flow: Flow<'_, T>,
        start: Start<T>,
        op: impl Combine<T>,
    ) -> T {
        closure::scan_staged(level, flow, start, op)
    }
}

/// Only [`Family`] pairs one with an element, and only with a scalar that its lanes can stand for:
/// any bits of the same size, or a bool under an operator that maps 0 and 1 to 0 and 1.
#[derive(Clone, Copy)]
pub struct Vectors<M>(M);

#[inline(always)]
fn recast<From: Copy, To: Copy>(value: From) -> To {
    assert!(size_of::<From>() == size_of::<To>());
    // SAFETY: see `Vectors`, which alone calls this, between an element and its lane.
    unsafe { std::mem::transmute_copy(&value) }
}

#[inline(always)]
fn lanes_of<T, Lane>(values: &[T]) -> &[Lane] {
    assert!(size_of::<T>() == size_of::<Lane>());
    // SAFETY: as for `recast`.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

impl<T: Element, M: Monoid> Kernels<T> for Vectors<M> {
    #[inline(always)]
    fn new(builtin: Option<Builtin>) -> Self {
        Self(M::new(builtin.expect("a type with lanes has the operator").key))
    }

    #[inline(always)]
    fn apply(self, left: T, right: T, _: impl Combine<T>) -> T {
        recast(self.0.apply(recast(left), recast(right)))
    }

    #[inline(always)]
    fn reduce(self, level: Level, input: &[T], _: impl Combine<T>) -> T {
        recast(builtin::reduce(level, self.0, lanes_of(input)))
    }

    #[inline(always)]
    fn reduce_line(self, level: Level, input: &[T], _: impl Combine<T>) -> T {
        recast(builtin::reduce_line(level, self.0, lanes_of(input)))
    }

    #[inline(always)]
    fn reduce_short(self, _: Level, input: &[T], _: bool, _: impl Combine<T>) -> T {
        let key = fold_short(lanes_of(input), true, |value| self.0.encode(value), M::combine);
        recast(self.0.decode(key))
    }

    #[inline(always)]
    fn reduce_first<S: Simd>(self, simd: S, input: &[T], len: usize) -> Option<T> {
        // Unoptimised, vectors are slower than a loop. Floats must keep their association all the same.
        if const { cfg!(unoptimised) && M::ANY_ORDER } {
            return None;
        }
        let key = simd_reduce::reduce_first(simd, self.0, lanes_of(input), len)?;
        Some(recast(self.0.decode(key)))
    }

    #[inline(always)]
    fn reduce_lazy(
        self,
        level: Level,
        len: usize,
        element: impl Fn(usize) -> T + Copy + Sync,
        staged: impl FnOnce() -> T,
    ) -> T {
        // The float order would read the arrays in strides, which memory serves more slowly.
        if const { !M::ANY_ORDER } {
            return staged();
        }
        recast(builtin::reduce_lazy(
            level,
            self.0,
            len,
            #[inline(always)]
            move |at| recast(element(at)),
        ))
    }

    #[inline(always)]
    fn scan(self, level: Level, pass: Pass<'_, T>, start: Start<T>, _: impl Combine<T>) -> T {
        // SAFETY: see `Vectors`.
        recast(builtin::scan(level, self.0, unsafe { pass.cast() }, start.map(recast)))
    }

    #[inline(always)]
    fn scan_short(self, pass: Pass<'_, T>, start: Start<T>, op: impl Combine<T>) -> T {
        // Only a float's key is slow to make, and the other loop takes one step fewer.
        if const { !M::ANY_ORDER || !is_native_float::<T>() } {
            return Closure.scan_short(pass, start, op);
        }
        // SAFETY: see `Vectors`.
        recast(builtin::scan_in_turn(self.0, unsafe { pass.cast() }, start.map(recast)))
    }

    fn scan_staged(
        self,
        level: Level,
        flow: Flow<'_, T>,
        start: Start<T>,
        _: impl Combine<T>,
    ) -> T {
        // SAFETY: see `Vectors`.
        recast(builtin::scan_staged(level, self.0, unsafe { flow.cast() }, start.map(recast)))
    }
}

/// The kernels that serve an element, for each kind of built-in operator.
pub trait Family {
    type Add<T: Element>: Kernels<T>;
    type Multiply<T: Element>: Kernels<T>;
    type Least<T: Element>: Kernels<T>;
    type And<T: Element>: Kernels<T>;
    type Xor<T: Element>: Kernels<T>;
}

/// The family of elements that no vector holds.
pub struct Composite;
pub struct Bools;
/// Signed integers wrap as unsigned ones do, so they share lanes.
pub struct Integers<Lane>(PhantomData<Lane>);
pub struct Floats<Lane, Bits>(PhantomData<(Lane, Bits)>);

macro_rules! families {
    ($($family:ty: $add:ty, $multiply:ty, $least:ty, $and:ty, $xor:ty;)*) => {$(
        impl Family for $family {
            type Add<T: Element> = $add;
            type Multiply<T: Element> = $multiply;
            type Least<T: Element> = $least;
            type And<T: Element> = $and;
            type Xor<T: Element> = $xor;
        }
    )*};
    ($($lane:ty),*) => {
        families!($(Integers<$lane>: Vectors<Add<$lane>>, Vectors<Multiply<$lane>>,
            Vectors<Least<$lane, false>>, Vectors<And<$lane>>, Vectors<Xor<$lane>>;)*);
    };
}

families!(u8, u16, u32, u64);
families! {
    Composite: Closure, Closure, Closure, Closure, Closure;
    Bools: Closure, Closure, Vectors<Least<u8, false>>, Vectors<And<u8>>, Vectors<Xor<u8>>;
    Floats<f32, u32>: Vectors<Add<f32>>, Vectors<Multiply<f32>>, Vectors<Least<u32, true>>, Closure, Closure;
    Floats<f64, u64>: Vectors<Add<f64>>, Vectors<Multiply<f64>>, Vectors<Least<u64, true>>, Closure, Closure;
}
