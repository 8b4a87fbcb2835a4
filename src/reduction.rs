//! A reduction apart from what it runs over, so that whole arrays and lines share each one.

use crate::Element;
use crate::cpu::Level;
use crate::cpu::fold::fold_line;
use crate::cpu::kernels::Kernels;
use crate::cpu::strip::Strip;
use crate::gpu::Program;
use crate::op;
use crate::ops::{Associative, Function, Operator};
use fearless_simd::Simd;
use std::marker::PhantomData;

/// Turns each element `V` into a total, and joins the totals.
pub trait Reduction<V: Element>: Sized + Sync {
    type Total: Element;
    /// Whether the totals are the elements themselves.
    const IS_DIRECT: bool = false;

    fn lift(&self, value: V) -> Self::Total;
    fn op(&self) -> &impl Associative<Self::Total>;
    fn describe_lift(&self, program: &mut Program) -> String;
    /// The total of one or more elements, on one thread if they are no more than a stage.
    fn fold(&self, level: Level, values: &[V]) -> Self::Total;

    /// That of the first `len` values, if reading past them is a faster way.
    #[inline(always)]
    fn fold_first<S: Simd>(&self, _simd: S, _values: &[V], _len: usize) -> Option<Self::Total> {
        None
    }

    /// Sets `totals`, which is empty, to those of the strip's columns.
    fn fold_columns(&self, strip: Strip<'_, V>, totals: &mut Vec<Self::Total>) {
        strip.reduce(self, totals);
    }

    #[inline(always)]
    fn join(&self, left: Self::Total, right: Self::Total) -> Self::Total {
        self.op().apply(left, right)
    }

    /// The device's operator and input.
    fn describe(&self, program: &mut Program, input: String) -> (String, String) {
        program.admit::<Self::Total>();
        let lift = self.describe_lift(program);
        let input =
            if Self::IS_DIRECT { input } else { program.name(|_| format!("Map<{lift}, {input}>")) };
        (program.custom(self.op()), input)
    }
}

pub struct Direct<O>(pub O);

impl<T: Element, O: Associative<T>> Reduction<T> for Direct<O> {
    type Total = T;
    const IS_DIRECT: bool = true;

    #[inline(always)]
    fn lift(&self, value: T) -> T {
        value
    }

    #[inline(always)]
    fn op(&self) -> &impl Associative<T> {
        &self.0
    }

    fn describe_lift(&self, program: &mut Program) -> String {
        program.name(|_| "Same".to_owned())
    }

    #[inline(always)]
    fn fold(&self, level: Level, values: &[T]) -> T {
        fold_line(level, values, &self.0)
    }

    #[inline(always)]
    fn fold_first<S: Simd>(&self, simd: S, values: &[T], len: usize) -> Option<T> {
        self.0.cpu_kernels().reduce_first(simd, values, len)
    }
}

/// `fold` is a faster way for the CPU to lift and join neighbours.
pub struct Lifted<L, O, F> {
    pub lift: L,
    pub op: O,
    pub fold: F,
}

impl<V: Element, L: Function<(V,)>, O: Associative<L::Output>, F> Reduction<V> for Lifted<L, O, F>
where
    F: Fn(Level, &[V]) -> L::Output + Sync,
{
    type Total = L::Output;

    #[inline(always)]
    fn lift(&self, value: V) -> L::Output {
        self.lift.evaluate((value,))
    }

    #[inline(always)]
    fn op(&self) -> &impl Associative<L::Output> {
        &self.op
    }

    fn describe_lift(&self, program: &mut Program) -> String {
        self.lift.describe(program)
    }

    #[inline(always)]
    fn fold(&self, level: Level, values: &[V]) -> L::Output {
        (self.fold)(level, values)
    }
}

/// Two reductions in one pass.
pub fn both<V: Element, A: Reduction<V>, B: Reduction<V>>(
    first: &A,
    second: &B,
) -> impl Reduction<V, Total = (A::Total, B::Total)> {
    let (lift_first, lift_second) = (LiftOf(first), LiftOf(second));
    let (join_first, join_second) = (Applied::new(first.op()), Applied::new(second.op()));
    Lifted {
        lift: op!([lift_first, lift_second] |value: V| (lift_first(value), lift_second(value))),
        op: op!([join_first, join_second] |a: (A::Total, B::Total), b: (A::Total, B::Total)| {
            (join_first(a.0, b.0), join_second(a.1, b.1))
        }),
        fold: |level: Level, values: &[V]| (first.fold(level, values), second.fold(level, values)),
    }
}

struct LiftOf<'a, R>(&'a R);

impl<V: Element, R: Reduction<V>> Function<(V,)> for LiftOf<'_, R> {
    type Output = R::Total;

    #[inline(always)]
    fn evaluate(&self, (value,): (V,)) -> R::Total {
        self.0.lift(value)
    }

    fn describe(&self, program: &mut Program) -> String {
        self.0.describe_lift(program)
    }
}

/// An operator as a function that `op!` can call.
pub struct Applied<'a, T, O>(&'a O, PhantomData<T>);

impl<'a, T, O> Applied<'a, T, O> {
    #[inline(always)]
    pub fn new(operator: &'a O) -> Self {
        Self(operator, PhantomData)
    }
}

impl<T: Element, O: Operator<T>> Function<(T, T)> for Applied<'_, T, O> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, (left, right): (T, T)) -> T {
        self.0.apply(left, right)
    }

    fn describe(&self, program: &mut Program) -> String {
        self.0.describe_operator(program)
    }
}

/// The operator on elements that each come with whether they count. It sees only those that do.
pub fn optional<T: Element>(op: &impl Associative<T>) -> impl Associative<(T, bool)> {
    let join = Applied::new(op);
    op!([join] |a: (T, bool), b: (T, bool)| {
        if !b.1 { a } else if !a.1 { b } else { (join(a.0, b.0), true) }
    })
}
