//! An input or output from its last element to its first.

use crate::gpu::Program;
use crate::placement::Operands;
use crate::source::{Cursor, Sink, Source};
use crate::{Input, Output, Result};

/// What [`reversed`] returns.
#[derive(Clone, Copy, Debug)]
#[must_use = "a lazy input does nothing until a queue reads it"]
pub struct Reversed<X>(X);

/// An input or an output, from its last element to its first.
///
/// Reversing both gives a suffix scan, whose operator gets the later elements on its left.
/// [`InPlace`](crate::InPlace) reads the output as it is given, so it needs no reversing itself.
///
/// ```
/// use scanfold::{Queue, ops::Min, reversed};
///
/// let mut lows = [0; 4];
/// Queue::auto()?.inclusive_scan(reversed(&[1, 5, 2, 4]), reversed(&mut lows), Min)?;
/// assert_eq!(lows, [1, 2, 2, 4]);
/// # Ok::<(), scanfold::Error>(())
/// ```
#[inline(always)]
#[doc(alias = "reverse_iterator", alias = "rev", alias = "suffix_scan")]
pub fn reversed<X>(operand: X) -> Reversed<X> {
    Reversed(operand)
}

/// A reversed input that may be made from `InPlace`, which still follows the output.
pub(crate) struct Mirrored<S>(pub S);

macro_rules! sources {
    ($($reversed:ident: $bound:ident),*) => {$(
        impl<S: $bound> Source for $reversed<S> {
            type Value = S::Value;
            const ARRAYS: usize = S::ARRAYS;

            #[inline]
            fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
                operands.mirrored(|operands| self.0.list_inputs(operands))
            }

            #[inline(always)]
            unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> S::Value {
                // SAFETY: the mirrored position is within the same length.
                unsafe { self.0.element_at(arrays, cursor.flipped()) }
            }

            fn describe_input(&self, program: &mut Program) -> String {
                program.is_mirrored ^= true;
                let input = self.0.describe_input(program);
                program.is_mirrored ^= true;
                program.name(|_| format!("Reversed<{input}>"))
            }
        }
    )*};
}
sources!(Reversed: Input, Mirrored: Source);

impl<I: Input> Input for Reversed<I> {
    type Item = I::Item;
    type Owned = I::Owned;
}

impl<O: Output> Output for Reversed<O> {
    type Item = O::Item;

    #[inline(always)]
    fn as_sink(&mut self) -> impl Sink<Value = O::Item> {
        Reversed(self.0.as_sink())
    }
}

impl<K: Sink> Sink for Reversed<K> {
    type Value = K::Value;
    const IS_REVERSED: bool = !K::IS_REVERSED;

    #[inline]
    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.mirrored(|operands| self.0.list_outputs(operands))
    }

    #[inline(always)]
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: K::Value) {
        // SAFETY: mirroring maps the caller's positions one to one.
        unsafe { self.0.put(arrays, cursor.flipped(), value) }
    }

    fn describe_output(&self, program: &mut Program) -> String {
        let output = self.0.describe_output(program);
        program.name(|_| format!("Backwards<{output}>"))
    }
}
