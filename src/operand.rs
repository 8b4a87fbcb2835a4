//! What calls accept as input and output.

use crate::buffer::Storage;
use crate::gpu::Program;
use crate::home::Home;
use crate::placement::Operands;
use crate::source::{Cursor, Sink, Source, array_source};
use crate::{Buffer, Element, Pinned, Queue, Result, Slice, SliceMut};
use std::marker::PhantomData;

/// Elements to read: a slice, array or `Vec` on the host, a [`Buffer`] or part of one, a
/// [lazy](crate::lazy) input, or [another crate's array](crate::interop).
pub trait Input: Source<Value = <Self as Input>::Item> {
    /// The element type.
    type Item: Element;
    /// What the allocating calls return for it: a `Vec` for host data, a [`Buffer`] for a buffer.
    /// A lazy input follows the first input that it is made of.
    type Owned: Owner<Self::Item>;
}

/// Elements to write: a mutable borrow of a slice, array, `Vec` or [`Buffer`], a [`SliceMut`],
/// [another crate's array](crate::interop), or one of these [`reversed`](crate::reversed).
pub trait Output {
    /// The element type.
    type Item: Element;

    #[doc(hidden)]
    fn as_sink(&mut self) -> impl Sink<Value = Self::Item>;
}

/// In place of an input: the output is read, then overwritten. [`map`](crate::map) and
/// [`zip`](crate::zip) take it too.
#[derive(Clone, Copy, Debug, Default)]
pub struct InPlace;

/// An [`Input`] of `T`, [`InPlace`], or a lazy input made from it.
pub trait InputOrInPlace<T> {
    #[doc(hidden)]
    type Source: Source<Value = T>;

    #[doc(hidden)]
    fn into_source(self) -> Self::Source;
}

impl<S: Source> InputOrInPlace<S::Value> for S {
    type Source = S;

    #[inline(always)]
    fn into_source(self) -> S {
        self
    }
}

impl<T: Element> InputOrInPlace<T> for InPlace {
    type Source = Overwritten<T>;

    #[inline(always)]
    fn into_source(self) -> Overwritten<T> {
        Overwritten(PhantomData)
    }
}

/// [`InPlace`], once its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Overwritten<T>(PhantomData<T>);

impl<T: Element> Source for Overwritten<T> {
    type Value = T;
    const ARRAYS: usize = 1;
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn as_plain<'a>(&'a self, output: Option<Slice<'a, T>>) -> Option<Slice<'a, T>> {
        output
    }

    #[inline]
    fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.add_output_as_input::<T>()
    }

    #[inline(always)]
    unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> T {
        // SAFETY: passed on to the caller. Listing checked that the output holds this type.
        unsafe { arrays[0].cast::<T>().add(cursor.in_output).read() }
    }

    fn describe_input(&self, program: &mut Program) -> String {
        let array = program.array::<T>();
        if program.output_is_reversed != program.is_mirrored {
            program.name(|_| format!("Reversed<{array}>"))
        } else {
            array
        }
    }
}

pub trait Owner<T>: Sized {
    /// The same container, for other elements.
    type Of<U: Element>: Owner<U>;

    /// # Safety
    /// As for `Storage::filled`.
    unsafe fn filled(
        queue: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self>;
}

impl<T: Element> Owner<T> for Vec<T> {
    type Of<U: Element> = Vec<U>;

    #[inline]
    unsafe fn filled(
        _: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Storage::filled(Home::Host, len, fill) }.map(Storage::into_vec)
    }
}

impl<T: Element> Owner<T> for Buffer<T> {
    type Of<U: Element> = Buffer<U>;

    unsafe fn filled(
        queue: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Buffer::filled(queue, len, fill) }
    }
}

macro_rules! host {
    ($($container:ty $(, const $n:ident)?);*) => {$(
        array_source!([T: Element $(, const $n: usize)?] $container, |this| Slice::from(&this[..]));

        impl<T: Element $(, const $n: usize)?> Input for $container {
            type Item = T;
            type Owned = Vec<T>;
        }

        impl<T: Element $(, const $n: usize)?> Output for &mut $container {
            type Item = T;

            #[inline(always)]
            fn as_sink(&mut self) -> impl Sink<Value = T> {
                SliceMut::from(&mut self[..])
            }
        }
    )*};
}
host!([T]; [T; N], const N; Vec<T>; Box<[T]>; Pinned<T>);

macro_rules! device {
    ($($container:ty => |$this:ident| $view:expr;)*) => {$(
        array_source!([T: Element] $container, |$this| $view);

        impl<T: Element> Input for $container {
            type Item = T;
            type Owned = Buffer<T>;
        }
    )*};
}
device! {
    Buffer<T> => |buffer| Buffer::view(buffer);
    Slice<'_, T> => |slice| *slice;
    SliceMut<'_, T> => |slice| slice.shared;
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<I: Source + ?Sized> Source for $reference {
            type Value = I::Value;
            const ARRAYS: usize = I::ARRAYS;
            const IS_PLAIN: bool = I::IS_PLAIN;
            const MAY_HAVE_GAPS: bool = I::MAY_HAVE_GAPS;
            const IS_PACKED: bool = I::IS_PACKED;

            #[inline(always)]
            fn as_plain<'a>(&'a self, output: Option<Slice<'a, I::Value>>) -> Option<Slice<'a, I::Value>> {
                I::as_plain(self, output)
            }

            #[inline]
            fn list_inputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
                I::list_inputs(self, operands)
            }

            #[inline(always)]
            unsafe fn element_at(&self, arrays: &[*const u8], cursor: Cursor) -> I::Value {
                // SAFETY: passed on to the caller.
                unsafe { I::element_at(self, arrays, cursor) }
            }

            #[inline(always)]
            unsafe fn unpack(
                &self,
                arrays: &[*const u8],
                cursor: impl Fn(usize) -> Cursor + Copy,
                first: usize,
                slots: &mut [std::mem::MaybeUninit<I::Value>],
            ) {
                // SAFETY: passed on to the caller.
                unsafe { I::unpack(self, arrays, cursor, first, slots) }
            }

            fn describe_input(&self, program: &mut Program) -> String {
                I::describe_input(self, program)
            }
        }

        impl<I: Input + ?Sized> Input for $reference {
            type Item = I::Item;
            type Owned = I::Owned;
        }
    )*};
}
references!(&I, &mut I);

macro_rules! device_outputs {
    ($($container:ty => $view:path),*) => {$(
        impl<T: Element> Output for $container {
            type Item = T;

            #[inline(always)]
            fn as_sink(&mut self) -> impl Sink<Value = T> {
                $view(self)
            }
        }
    )*};
}
device_outputs!(&mut Buffer<T> => Buffer::view_mut, SliceMut<'_, T> => SliceMut::reborrow, &mut SliceMut<'_, T> => SliceMut::reborrow);
