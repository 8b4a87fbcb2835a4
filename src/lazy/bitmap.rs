//! Bools that are packed into words.

use super::Positions;
use crate::expression::cast;
use crate::gpu::Program;
use crate::operand::Owner;
use crate::placement::Operands;
use crate::source::{Cursor, Source};
use crate::{Error, Input, Integer, Result};
use std::mem::MaybeUninit;

/// The first `len` bits of `words` as bools, the lowest bit of each word first, as in Apache Arrow.
///
/// # Errors
/// The words have fewer bits.
#[doc(alias = "bitset", alias = "validity")]
pub fn bitmap<A: Input<Item: Integer> + Copy>(
    words: A,
    len: usize,
) -> Result<impl Input<Item = bool> + Copy> {
    const { assert!(A::IS_PLAIN, "the words of a bitmap are a slice or a buffer") };
    let found = words.as_plain(None).map_or(0, |words| words.len());
    if found < len.div_ceil(8 * size_of::<A::Item>()) {
        return Err(Error::Shape(format!("{found} words of a bitmap have fewer than {len} bits")));
    }
    Ok(Bitmap { words, len })
}

#[derive(Clone, Copy)]
struct Bitmap<A> {
    words: A,
    len: usize,
}

impl<W: Integer, A: Input<Item = W>> Source for Bitmap<A> {
    type Value = bool;
    const ARRAYS: usize = 1;
    const IS_PACKED: bool = true;

    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.add_table(self.words.as_plain(None).expect("it is plain").untyped())?;
        operands.expect_len(self.len)
    }

    #[inline(always)]
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> bool {
        let width = 8 * size_of::<W>();
        // SAFETY: the position is within the length, which `bitmap` has checked against the words.
        let word: u128 = cast(unsafe { arrays[0].cast::<W>().add(cursor.at / width).read() });
        word >> (cursor.at % width) & 1 == 1
    }

    #[inline(always)]
    unsafe fn unpack(
        &self,
        arrays: &[*const u8],
        cursor: impl Fn(usize) -> Cursor,
        first: usize,
        slots: &mut [MaybeUninit<bool>],
    ) {
        let (words, width) = (arrays[0].cast::<W>(), 8 * size_of::<W>());
        let (head, body) =
            slots.split_at_mut((first.next_multiple_of(width) - first).min(slots.len()));
        let (start, whole) = (first + head.len(), body.len() / width * width);
        let (body, tail) = body.split_at_mut(whole);
        for (index, bools) in body.chunks_exact_mut(width).enumerate() {
            // SAFETY: its bits are within the length, which `bitmap` has checked against the words.
            let word: u128 = cast(unsafe { words.add(start / width + index).read() });
            for (eight, byte) in bools.as_chunks_mut::<8>().0.iter_mut().zip(word.to_le_bytes()) {
                *eight = SPREAD[usize::from(byte)].map(MaybeUninit::new);
            }
        }
        for (at, slot) in (first..).zip(head).chain((start + whole..).zip(tail)) {
            // SAFETY: passed on to the caller.
            slot.write(unsafe { self.element_at(arrays, cursor(at)) });
        }
    }

    fn describe_input(&self, program: &mut Program) -> String {
        let last_byte = self.len.saturating_sub(1) as u64 / 8;
        let (slot, last) = (program.next_slot(), program.capture(&last_byte));
        let positions = Positions(None).describe_input(program);
        program.name(|_| format!("Bitmap<{slot}, {last}, {positions}>"))
    }
}

impl<A: Input<Item: Integer>> Input for Bitmap<A> {
    type Item = bool;
    type Owned = <A::Owned as Owner<A::Item>>::Of<bool>;
}

/// The bits of each byte, the lowest first.
static SPREAD: [[bool; 8]; 256] = {
    let (mut table, mut at) = ([[false; 8]; 256], 0);
    while at < 8 * 256 {
        table[at / 8][at % 8] = (at / 8) >> (at % 8) & 1 == 1;
        at += 1;
    }
    table
};
