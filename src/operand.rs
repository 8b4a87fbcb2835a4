//! What calls accept as input and output.

use crate::buffer::Storage;
use crate::{Buffer, Element, Queue, Result, Slice, SliceMut};

/// Elements to read: a slice, array or `Vec` on the host, or a [`Buffer`] or part of one.
pub trait Input {
    /// The element type.
    type Item: Element;
    /// What the allocating calls return for it: a `Vec` for host data, a [`Buffer`] for a buffer.
    type Owned: Owner<Self::Item>;

    #[doc(hidden)]
    fn view(&self) -> Slice<'_, Self::Item>;
}

/// Elements to write: a mutable borrow of anything that is an [`Input`], or a [`SliceMut`].
pub trait Output {
    /// The element type.
    type Item: Element;

    #[doc(hidden)]
    fn view_mut(&mut self) -> SliceMut<'_, Self::Item>;
}

/// In place of an input: the output is read, then overwritten.
#[derive(Clone, Copy, Debug, Default)]
pub struct InPlace;

/// An [`Input`] of `T`, or [`InPlace`].
pub trait InputOrInPlace<T> {
    #[doc(hidden)]
    fn view_unless_in_place(&self) -> Option<Slice<'_, T>>;
}

impl<I: Input> InputOrInPlace<I::Item> for I {
    #[inline(always)]
    fn view_unless_in_place(&self) -> Option<Slice<'_, I::Item>> {
        Some(self.view())
    }
}

impl<T> InputOrInPlace<T> for InPlace {
    #[inline(always)]
    fn view_unless_in_place(&self) -> Option<Slice<'_, T>> {
        None
    }
}

pub trait Owner<T>: Sized {
    /// # Safety
    /// As for `Storage::filled`.
    unsafe fn filled(
        queue: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self>;
}

impl<T: Element> Owner<T> for Vec<T> {
    #[inline]
    unsafe fn filled(
        _: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Storage::filled(None, len, fill) }.map(Storage::into_vec)
    }
}

impl<T: Element> Owner<T> for Buffer<T> {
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
        impl<T: Element $(, const $n: usize)?> Input for $container {
            type Item = T;
            type Owned = Vec<T>;

            #[inline(always)]
            fn view(&self) -> Slice<'_, T> {
                // SAFETY: this is the borrowed slice's own range.
                unsafe { Slice::new(self.as_ptr(), self.len(), None) }
            }
        }

        impl<T: Element $(, const $n: usize)?> Output for &mut $container {
            type Item = T;

            #[inline(always)]
            fn view_mut(&mut self) -> SliceMut<'_, T> {
                let len = self.len();
                // SAFETY: this is the exclusively borrowed slice's own range.
                unsafe { SliceMut::new(self.as_mut_ptr(), len, None) }
            }
        }
    )*};
}
host!([T]; [T; N], const N; Vec<T>; Box<[T]>);

macro_rules! device {
    ($($container:ty => |$this:ident| $view:expr;)*) => {$(
        impl<T: Element> Input for $container {
            type Item = T;
            type Owned = Buffer<T>;

            #[inline(always)]
            fn view(&self) -> Slice<'_, T> {
                let $this = self;
                $view
            }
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
        impl<I: Input + ?Sized> Input for $reference {
            type Item = I::Item;
            type Owned = I::Owned;

            #[inline(always)]
            fn view(&self) -> Slice<'_, I::Item> {
                I::view(self)
            }
        }
    )*};
}
references!(&I, &mut I);

macro_rules! device_outputs {
    ($($container:ty => $view:path),*) => {$(
        impl<T: Element> Output for $container {
            type Item = T;

            #[inline(always)]
            fn view_mut(&mut self) -> SliceMut<'_, T> {
                $view(self)
            }
        }
    )*};
}
device_outputs!(&mut Buffer<T> => Buffer::view_mut, SliceMut<'_, T> => SliceMut::reborrow, &mut SliceMut<'_, T> => SliceMut::reborrow);
