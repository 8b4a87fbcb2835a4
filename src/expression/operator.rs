//! The value that `op!` makes, and what it captures.

#![allow(missing_docs)]

use super::{Symbol, Tracer};
use crate::Element;
use crate::call::Builtin;
use crate::cpu::kernels::{Closure, Kernels};
use crate::gpu::{Program, type_name};
use crate::ops::internal::{Name, Spelling};
use crate::ops::{Associative, Function, Operator};
use std::fmt;
use std::marker::PhantomData;

/// `Spelled` is the built-in operator that the body is equal to, or [`Unnamed`].
#[derive(Clone, Copy)]
pub struct Op<Spelled, List, Native, Traced> {
    spelled: PhantomData<Spelled>,
    captures: List,
    native: Native,
    traced: Traced,
}

#[derive(Clone, Copy)]
pub struct Unnamed;

impl Spelling for Unnamed {
    const NAME: Option<Name> = None;
    type Kernels<T: Element> = Closure;
}

impl<S, L: Captures, N, D> Op<S, L, N, D> {
    #[inline(always)]
    pub fn new<A: Arguments, R: Element>(_spelled: S, captures: L, native: N, traced: D) -> Self
    where
        N: Fn(&L, A) -> R,
        D: Fn(&Tracer<R>, L::Symbols, A::Symbols) -> Symbol<R>,
    {
        // The source is cached by type, so it must not depend on anything else.
        const { assert!(size_of::<D>() == 0) };
        Self { spelled: PhantomData, captures, native, traced }
    }
}

impl<S, L, N, D> fmt::Debug for Op<S, L, N, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("op!(..)")
    }
}

impl<S: Spelling, L: Captures, A: Arguments, R: Element, N, D> Function<A> for Op<S, L, N, D>
where
    N: Fn(&L, A) -> R + Sync,
    D: Fn(&Tracer<R>, L::Symbols, A::Symbols) -> Symbol<R> + Sync,
{
    type Output = R;

    #[inline(always)]
    fn evaluate(&self, arguments: A) -> R {
        (self.native)(&self.captures, arguments)
    }

    fn describe(&self, program: &mut Program) -> String {
        let placed = self.captures.place(program);
        program.define(|program| {
            let tracer = Tracer::<R>::new();
            let (parameters, arguments) = A::declare(&tracer);
            tracer.finish::<()>((self.traced)(&tracer, L::symbols(placed, &tracer), arguments));
            let (body, uses_f64) = tracer.into_body();
            program.uses_f64 |= uses_f64;
            (type_name::<R>(), parameters, body)
        })
    }
}

impl<T: Element, S: Spelling, L, N, D> Operator<T> for Op<S, L, N, D>
where
    Self: Function<(T, T), Output = T>,
{
    #[inline(always)]
    fn apply(&self, left: T, right: T) -> T {
        self.evaluate((left, right))
    }

    #[inline(always)]
    fn is_sum(&self) -> bool {
        S::NAME == Some(Name::Sum)
    }

    #[inline(always)]
    fn builtin(&self) -> Option<Builtin> {
        const { Name::builtin(S::NAME, T::KIND) }
    }

    #[inline(always)]
    fn cpu_kernels(&self) -> impl Kernels<T> {
        S::Kernels::<T>::new(self.builtin())
    }

    fn describe_operator(&self, program: &mut Program) -> String {
        self.describe(program)
    }
}

impl<T: Element, S: Spelling, L, N, D> Associative<T> for Op<S, L, N, D> where
    Self: Function<(T, T), Output = T>
{
}

/// A value that travels as a kernel argument.
#[derive(Clone, Copy)]
pub struct Captured<T>(pub T);

/// An operator that is called with arguments `A`.
#[derive(Clone, Copy)]
pub struct Callee<F, A> {
    pub(super) function: F,
    arguments: PhantomData<fn(A)>,
}

impl<F, A> Callee<F, A> {
    #[inline(always)]
    pub fn new(function: F) -> Self {
        Self { function, arguments: PhantomData }
    }
}

/// A callee's name on a device.
pub struct Named<F, A> {
    pub(super) name: String,
    callee: PhantomData<Callee<F, A>>,
}

/// A list of captures, as nested pairs.
pub trait Captures: Sync {
    /// Where a device finds them.
    type Placed;
    type Symbols;

    fn place(&self, program: &mut Program) -> Self::Placed;
    fn symbols<R: Element>(placed: Self::Placed, tracer: &Tracer<R>) -> Self::Symbols;
}

impl Captures for () {
    type Placed = ();
    type Symbols = ();

    fn place(&self, _: &mut Program) {}
    fn symbols<R: Element>((): (), _: &Tracer<R>) {}
}

impl<T: Element, Rest: Captures> Captures for (Captured<T>, Rest) {
    type Placed = (usize, Rest::Placed);
    type Symbols = (Symbol<T>, Rest::Symbols);

    fn place(&self, program: &mut Program) -> Self::Placed {
        (program.capture(&self.0.0), self.1.place(program))
    }

    fn symbols<R: Element>((at, rest): Self::Placed, tracer: &Tracer<R>) -> Self::Symbols {
        let value =
            tracer.declare(format_args!("extract<{}>(args.captured, {at})", type_name::<T>()));
        (value, Rest::symbols(rest, tracer))
    }
}

impl<A, F: Function<A>, Rest: Captures> Captures for (Callee<F, A>, Rest) {
    type Placed = (String, Rest::Placed);
    type Symbols = (Named<F, A>, Rest::Symbols);

    fn place(&self, program: &mut Program) -> Self::Placed {
        (self.0.function.describe(program), self.1.place(program))
    }

    fn symbols<R: Element>((name, rest): Self::Placed, tracer: &Tracer<R>) -> Self::Symbols {
        (Named { name, callee: PhantomData }, Rest::symbols(rest, tracer))
    }
}

/// A tuple of parameters.
pub trait Arguments {
    type Symbols;

    /// The C++ parameter list, and symbols for it.
    fn declare<R: Element>(tracer: &Tracer<R>) -> (String, Self::Symbols);
    fn list(symbols: Self::Symbols) -> String;
}

macro_rules! arguments {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Element),*> Arguments for ($($ty,)*) {
            type Symbols = ($(Symbol<$ty>,)*);

            fn declare<R: Element>(tracer: &Tracer<R>) -> (String, Self::Symbols) {
                let parameters = [$(format!("{} p{}", type_name::<$ty>(), $index)),*];
                (parameters.join(", "), ($(tracer.declare(concat!("p", $index)),)*))
            }

            fn list(symbols: Self::Symbols) -> String {
                [$(symbols.$index.to_string()),*].join(", ")
            }
        }
    )*};
}
arguments!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
