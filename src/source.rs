//! What algorithms need of inputs and outputs, whether they are arrays or lazy. Users see only the
//! traits of operand.rs.

use crate::gpu::Program;
use crate::placement::Operands;
use crate::{Element, Result, Slice, SliceMut};
use std::mem::MaybeUninit;

/// A position in a call's input or output.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub at: usize,
    /// The same distance from the other end.
    pub mirrored: usize,
    /// Where the output's array has this element of the call.
    pub in_output: usize,
}

impl Cursor {
    #[inline(always)]
    pub fn new(at: usize, len: usize, output_is_reversed: bool) -> Self {
        let mirrored = len - 1 - at;
        Self { at, mirrored, in_output: if output_is_reversed { mirrored } else { at } }
    }

    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self { at: self.mirrored, mirrored: self.at, ..self }
    }
}

/// Each method takes the arrays in the same order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input",
    note = "inputs are slices, buffers, and the results of map, zip, cast, reversed, gather, counting and constant",
    note = "for a suffix scan in place, pass `InPlace` and `reversed(&mut output)`"
)]
pub trait Source: Sync {
    type Value: Element;
    const ARRAYS: usize;
    /// Whether it is one array, read as it is.
    const IS_PLAIN: bool = false;
    /// Whether that array can be one for which `Home::has_gaps` holds.
    const MAY_HAVE_GAPS: bool = false;
    /// Whether it reads a bitmap, so that `unpack` is much faster than `element_at`.
    const IS_PACKED: bool = false;

    #[inline(always)]
    fn as_plain<'a>(
        &'a self,
        _output: Option<Slice<'a, Self::Value>>,
    ) -> Option<Slice<'a, Self::Value>> {
        None
    }

    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()>;

    /// # Safety
    /// `arrays` must start with the host addresses of the listed arrays, and the cursor must be
    /// within the listed length.
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> Self::Value;

    /// If it is packed, fills `slots` with the elements from position `first` on.
    ///
    /// # Safety
    /// As for `element_at`, for each of those positions. `cursor` must give a cursor that is at it.
    unsafe fn unpack(
        &self,
        _arrays: &[*const u8],
        _cursor: impl Fn(usize) -> Cursor + Copy,
        _first: usize,
        _slots: &mut [MaybeUninit<Self::Value>],
    ) {
        unreachable!("it is not packed")
    }

    /// Its type in cpp/kernels/input.hpp.
    fn describe_input(&self, program: &mut Program) -> String;
}

pub trait Sink: Sync {
    type Value: Element;
    const IS_PLAIN: bool = false;
    const IS_REVERSED: bool = false;

    #[inline(always)]
    fn as_plain(&mut self) -> Option<SliceMut<'_, Self::Value>> {
        None
    }

    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()>;

    /// # Safety
    /// As for `Source::element_at`, and nothing else may use that element.
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: Self::Value);

    /// Its type in cpp/kernels/output.hpp.
    fn describe_output(&self, program: &mut Program) -> String;
}

impl<T: Element> Sink for SliceMut<'_, T> {
    type Value = T;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn as_plain(&mut self) -> Option<SliceMut<'_, T>> {
        Some(self.reborrow())
    }

    #[inline]
    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.add_output(self.shared.untyped())
    }

    #[inline(always)]
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: T) {
        // SAFETY: passed on to the caller.
        unsafe { arrays[0].cast::<T>().add(cursor.at).write(value) }
    }

    fn describe_output(&self, program: &mut Program) -> String {
        program.output()
    }
}

/// Implements `Source` for a type that is one array, given a slice of it.
macro_rules! array_source {
    ([$($generics:tt)*] $container:ty, |$this:ident| $view:expr $(, $more:item)?) => {
        impl<$($generics)*> $crate::source::Source for $container {
            type Value = T;
            const ARRAYS: usize = 1;
            const IS_PLAIN: bool = true;
            $($more)?

            #[inline(always)]
            fn as_plain<'s>(&'s self, _: Option<$crate::Slice<'s, T>>) -> Option<$crate::Slice<'s, T>> {
                let $this = self;
                Some($view)
            }

            #[inline]
            fn list_inputs<'s>(&'s self, operands: &mut $crate::placement::Operands<'s>) -> $crate::Result<()> {
                let $this = self;
                operands.add_input($view.untyped())
            }

            #[inline(always)]
            unsafe fn element_at(&self, arrays: &[*const u8], cursor: $crate::source::Cursor) -> T {
                // SAFETY: passed on to the caller.
                unsafe { arrays[0].cast::<T>().add(cursor.at).read() }
            }

            fn describe_input(&self, program: &mut $crate::gpu::Program) -> String {
                program.array::<T>()
            }
        }
    };
}
pub(crate) use array_source;
