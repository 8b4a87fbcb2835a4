//! Sums of halves accumulate in `f32`. The algorithms know only that they have an `Element`, so
//! these conversions go by its kind.

use crate::call::Start;
use crate::element::{Kind, read_bytes, write_bytes};
use crate::gpu::Program;
use crate::lazy::Converted;
use crate::ops::Function;
use crate::source::{Sink, Source};
use crate::{Element, map};
use half::{bf16, f16};
use std::marker::PhantomData;

pub const fn is_half<T: Element>() -> bool {
    matches!(T::KIND, Some(Kind::F16 | Kind::Bf16))
}

#[inline(always)]
pub fn widen<T: Element>(value: T) -> f32 {
    let mut bytes = [0; 2];
    write_bytes(&value, &mut bytes);
    match T::KIND {
        Some(Kind::F16) => f16::from_ne_bytes(bytes).to_f32(),
        _ => bf16::from_ne_bytes(bytes).to_f32(),
    }
}

#[inline(always)]
pub fn narrow<T: Element>(value: f32) -> T {
    read_bytes(&match T::KIND {
        Some(Kind::F16) => f16::from_f32(value).to_ne_bytes(),
        _ => bf16::from_f32(value).to_ne_bytes(),
    })
}

/// A call's input, output and init, for the same call on `f32`.
#[inline(always)]
pub fn widened<T: Element>(
    source: impl Source<Value = T>,
    sink: impl Sink<Value = T>,
    start: Start<T>,
) -> (impl Source<Value = f32>, impl Sink<Value = f32>, Start<f32>) {
    (map(source, Widen), narrowing(sink), start.map(widen))
}

#[inline(always)]
pub fn narrowing<T: Element>(sink: impl Sink<Value = T>) -> impl Sink<Value = f32> {
    Converted::new(sink, Narrow::new())
}

pub struct Widen;
pub struct Narrow<T>(PhantomData<T>);

impl<T> Narrow<T> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T: Element> Function<(T,)> for Widen {
    type Output = f32;

    #[inline(always)]
    fn evaluate(&self, (value,): (T,)) -> f32 {
        widen(value)
    }

    fn describe(&self, program: &mut Program) -> String {
        program.name(|_| "As<f32>".to_owned())
    }
}

impl<T: Element> Function<(f32,)> for Narrow<T> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, (value,): (f32,)) -> T {
        narrow(value)
    }

    fn describe(&self, program: &mut Program) -> String {
        program.name(|program| format!("As<{}>", program.type_name::<T>()))
    }
}
