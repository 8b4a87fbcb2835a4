//! A function of each element.

use crate::gpu::Program;
use crate::operand::Owner;
use crate::ops::Function;
use crate::placement::Operands;
use crate::source::{Cursor, Sink, Source};
use crate::{Element, Input, InputOrInPlace, Number, Result, Scalar, expression};
use std::marker::PhantomData;

/// What [`map`] and [`cast`] return.
#[derive(Clone, Copy, Debug)]
#[must_use = "a lazy input does nothing until a queue reads it"]
pub struct Map<S, F> {
    input: S,
    function: F,
}

/// The input whose element `i` is `function(input[i])`.
#[inline(always)]
#[doc(alias = "transform", alias = "transform_iterator", alias = "transform_reduce")]
#[doc(alias = "transform_inclusive_scan", alias = "transform_exclusive_scan")]
pub fn map<T, I: InputOrInPlace<T>, F: Function<(T,)>>(input: I, function: F) -> Map<I::Source, F> {
    Map { input: input.into_source(), function }
}

/// The input whose element `i` is `input[i] as To`. The type is inferred from the output or from
/// init, or is given as in `cast::<u64, _>(&x)`.
#[inline(always)]
#[doc(alias = "astype", alias = "widen")]
pub fn cast<To: Number, I: Source<Value: Scalar>>(input: I) -> Map<I, As<To>> {
    Map { input, function: As::new() }
}

/// The function of a [`cast`].
#[derive(Clone, Copy, Debug)]
pub struct As<To>(PhantomData<To>);

impl<To> As<To> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(PhantomData)
    }
}

impl<From: Scalar, To: Number> Function<(From,)> for As<To> {
    type Output = To;

    #[inline(always)]
    fn evaluate(&self, (value,): (From,)) -> To {
        expression::cast(value)
    }

    fn describe(&self, program: &mut Program) -> String {
        program.name(|program| format!("As<{}>", program.type_name::<To>()))
    }
}

impl<S: Source, F: Function<(S::Value,)>> Source for Map<S, F> {
    type Value = F::Output;
    const ARRAYS: usize = S::ARRAYS;

    #[inline]
    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        self.input.list_inputs(operands)
    }

    #[inline(always)]
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> F::Output {
        // SAFETY: passed on to the caller.
        self.function.evaluate((unsafe { self.input.element_at(arrays, cursor) },))
    }

    fn describe_input(&self, program: &mut Program) -> String {
        let (input, function) =
            (self.input.describe_input(program), self.function.describe(program));
        program.name(|_| format!("Map<{function}, {input}>"))
    }
}

impl<I: Input, F: Function<(I::Item,)>> Input for Map<I, F> {
    type Item = F::Output;
    type Owned = <I::Owned as Owner<I::Item>>::Of<F::Output>;
}

/// An output that stores a function of each result of type `T`.
pub(crate) struct Converted<K, F, T> {
    output: K,
    function: F,
    result: PhantomData<T>,
}

impl<T: Element, K: Sink, F: Function<(T,), Output = K::Value>> Converted<K, F, T> {
    #[inline(always)]
    pub fn new(output: K, function: F) -> Self {
        Self { output, function, result: PhantomData }
    }
}

impl<T: Element, K: Sink, F: Function<(T,), Output = K::Value>> Sink for Converted<K, F, T> {
    type Value = T;
    const IS_REVERSED: bool = K::IS_REVERSED;

    #[inline]
    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        self.output.list_outputs(operands)
    }

    #[inline(always)]
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: T) {
        // SAFETY: passed on to the caller.
        unsafe { self.output.put(arrays, cursor, self.function.evaluate((value,))) }
    }

    fn describe_output(&self, program: &mut Program) -> String {
        let (output, function) =
            (self.output.describe_output(program), self.function.describe(program));
        program.name(|_| format!("Converted<{function}, {output}>"))
    }
}
