//! A function of two inputs.

use crate::cpu::UNPACKED_BITS;
use crate::gpu::Program;
use crate::operand::Owner;
use crate::ops::Function;
use crate::placement::Operands;
use crate::source::{Cursor, Source};
use crate::{Input, InputOrInPlace, Result};
use std::mem::MaybeUninit;

/// What [`zip`] returns.
#[derive(Clone, Copy, Debug)]
#[must_use = "a lazy input does nothing until a queue reads it"]
pub struct Zip<L, R, F> {
    left: L,
    right: R,
    function: F,
}

/// The input whose element `i` is `function(left[i], right[i])`. The call that reads it fails if
/// their lengths differ.
#[inline(always)]
#[doc(alias = "zip_iterator", alias = "zip_with")]
pub fn zip<A, B, L: InputOrInPlace<A>, R: InputOrInPlace<B>, F: Function<(A, B)>>(
    left: L,
    right: R,
    function: F,
) -> Zip<L::Source, R::Source, F> {
    Zip { left: left.into_source(), right: right.into_source(), function }
}

impl<L: Source, R: Source, F: Function<(L::Value, R::Value)>> Source for Zip<L, R, F> {
    type Value = F::Output;
    const ARRAYS: usize = L::ARRAYS + R::ARRAYS;
    const IS_PACKED: bool = R::IS_PACKED && size_of::<R::Value>() == 1;

    #[inline]
    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        self.left.list_inputs(operands)?;
        self.right.list_inputs(operands)
    }

    #[inline(always)]
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> F::Output {
        // SAFETY: passed on to the caller. The right side's arrays follow the left's.
        self.function.evaluate(unsafe {
            (
                self.left.element_at(arrays, cursor),
                self.right.element_at(&arrays[L::ARRAYS..], cursor),
            )
        })
    }

    #[inline(always)]
    unsafe fn unpack(
        &self,
        arrays: &[*const u8],
        cursor: impl Fn(usize) -> Cursor + Copy,
        first: usize,
        slots: &mut [MaybeUninit<F::Output>],
    ) {
        let mut room = [const { MaybeUninit::uninit() }; UNPACKED_BITS];
        for (first, slots) in (first..).step_by(UNPACKED_BITS).zip(slots.chunks_mut(UNPACKED_BITS))
        {
            let rights = &mut room[..slots.len()];
            // SAFETY: passed on to the caller, and `unpack` fills every slot.
            unsafe {
                self.right.unpack(&arrays[L::ARRAYS..], cursor, first, rights);
                for (at, (slot, right)) in
                    slots.iter_mut().zip(rights.assume_init_ref()).enumerate()
                {
                    let left = self.left.element_at(arrays, cursor(first + at));
                    slot.write(self.function.evaluate((left, *right)));
                }
            }
        }
    }

    fn describe_input(&self, program: &mut Program) -> String {
        let (left, right) = (self.left.describe_input(program), self.right.describe_input(program));
        let function = self.function.describe(program);
        program.name(|_| format!("Zip<{function}, {left}, {right}>"))
    }
}

impl<L: Input, R: Input, F: Function<(L::Item, R::Item)>> Input for Zip<L, R, F> {
    type Item = F::Output;
    type Owned = <L::Owned as Owner<L::Item>>::Of<F::Output>;
}
