//! Elements of an array, by index.

use crate::expression::cast;
use crate::gpu::Program;
use crate::placement::Operands;
use crate::source::{Cursor, Source};
use crate::{Error, Input, Integer, Result};

/// An integer of up to 64 bits, as a position in an array.
pub trait Index: Integer {
    /// The largest value.
    const MAX: Self;
}

macro_rules! indices {
    ($($index:ty),*) => {$(
        impl Index for $index {
            const MAX: Self = <$index>::MAX;
        }
    )*};
}
indices!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// What [`gather`] returns.
#[derive(Clone, Copy, Debug)]
#[must_use = "a lazy input does nothing until a queue reads it"]
pub struct Gather<A, I> {
    array: A,
    last: Option<usize>,
    indices: I,
}

/// The input whose element `i` is `array[indices[i]]`. As in [`op!`](crate::op), an index that is
/// out of range, or negative, means the last element. `array` cannot itself be lazy.
///
/// ```
/// let q = scanfold::Queue::auto()?;
/// assert_eq!(q.cumsum(scanfold::gather(&[10, 20, 30], &[2u32, 0, 0]))?, [30, 40, 50]);
/// # Ok::<(), scanfold::Error>(())
/// ```
#[inline]
#[doc(alias = "permutation_iterator", alias = "take")]
pub fn gather<A: Input, I: Input<Item: Index>>(array: A, indices: I) -> Gather<A, I> {
    const { assert!(A::IS_PLAIN, "gather takes a slice or a buffer: map what it returns instead") };
    let last = array.as_plain(None).and_then(|array| array.len().checked_sub(1));
    Gather { array, last, indices }
}

impl<A: Input, I: Input<Item: Index>> Source for Gather<A, I> {
    type Value = A::Item;
    const ARRAYS: usize = 1 + I::ARRAYS;

    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.add_table(self.array.as_plain(None).expect("it is plain").untyped())?;
        self.indices.list_inputs(operands)?;
        match (self.last, operands.len()) {
            (None, indices @ 1..) => Err(Error::NothingToGather { indices }),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> A::Item {
        // SAFETY: the indices' arrays follow this one, which is not empty if there is a cursor.
        unsafe {
            let index: u64 = cast(self.indices.element_at(&arrays[1..], cursor));
            arrays[0]
                .cast::<A::Item>()
                .add(index.min(self.last.unwrap_or(0) as u64) as usize)
                .read()
        }
    }

    fn describe_input(&self, program: &mut Program) -> String {
        let (slot, last) = (program.next_slot(), program.capture(&(self.last.unwrap_or(0) as u64)));
        let indices = self.indices.describe_input(program);
        program.name(|program| {
            format!("Gather<{}, {slot}, {last}, {indices}>", program.type_name::<A::Item>())
        })
    }
}

impl<A: Input, I: Input<Item: Index>> Input for Gather<A, I> {
    type Item = A::Item;
    type Owned = A::Owned;
}
