//! Inputs that read no memory.

use crate::gpu::Program;
use crate::placement::Operands;
use crate::source::{Cursor, Source};
use crate::{Element, Input, Number, Result, map, op};

/// `len` numbers: element `i` is `start + i as T`.
#[doc(alias = "counting_iterator", alias = "iota", alias = "arange")]
pub fn counting<T: Number>(start: T, len: usize) -> impl Input<Item = T, Owned = Vec<T>> + Copy {
    map(Positions(Some(len)), op!([start] |at: u64| start + at as T))
}

/// `len` copies of a value.
#[doc(alias = "constant_iterator", alias = "repeat")]
pub fn constant<T: Element>(value: T, len: usize) -> impl Input<Item = T, Owned = Vec<T>> + Copy {
    map(Positions(Some(len)), op!([value] |_: u64| value))
}

/// The numbers below a length, or below that of the input beside them.
#[derive(Clone, Copy)]
pub struct Positions(pub Option<usize>);

impl Source for Positions {
    type Value = u64;
    const ARRAYS: usize = 0;

    #[inline]
    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        self.0.map_or(Ok(()), |len| operands.expect_len(len))
    }

    #[inline(always)]
    unsafe fn element_at(&self, _: &[*const u8], cursor: Cursor) -> u64 {
        cursor.at as u64
    }

    fn describe_input(&self, program: &mut Program) -> String {
        program.name(|program| format!("Position<{}>", program.is_mirrored))
    }
}

impl Input for Positions {
    type Item = u64;
    type Owned = Vec<u64>;
}
