//! Borrowed ranges of elements, wherever they are.

use crate::buffer::Storage;
use crate::home::Home;
use crate::{Element, Error, Result};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// A read-only part of a [`Buffer`](crate::Buffer).
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T> {
    /// Valid for `len` initialised elements, at `home`. Only the host's may be dereferenced.
    pub(crate) address: *const T,
    len: usize,
    pub(crate) home: Home<'a>,
    borrow: PhantomData<&'a [T]>,
}

/// A writable part of a [`Buffer`](crate::Buffer).
#[derive(Debug)]
pub struct SliceMut<'a, T> {
    /// Its address came from an exclusive borrow. Inside this crate it may be uninitialised.
    pub(crate) shared: Slice<'a, T>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: these stand for `&[T]` and `&mut [T]`, and any thread may use a device's memory.
unsafe impl<T: Sync> Send for Slice<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Slice<'_, T> {}

impl<'a, T: Element> Slice<'a, T> {
    /// # Safety
    /// `address` must be valid for `len` elements at `home` for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn new(address: *const T, len: usize, home: Home<'a>) -> Self {
        const {
            let is_allowed = size_of::<T>() > 0 && size_of::<T>() <= 1024 && align_of::<T>() <= 128;
            assert!(is_allowed, "an element has 1 to 1024 bytes, and is aligned to at most 128");
        }
        Self { address, len, home, borrow: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A part of this slice.
    ///
    /// # Errors
    /// The range is out of bounds.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = (range.start_bound().cloned(), range.end_bound().cloned());
        let start = match range.0 {
            Bound::Included(start) => Some(start),
            Bound::Excluded(start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.1 {
            Bound::Included(end) => end.checked_add(1),
            Bound::Excluded(end) => Some(end),
            Bound::Unbounded => Some(self.len),
        };
        let (start, end) = start
            .zip(end)
            .filter(|(start, end)| start <= end && *end <= self.len)
            .ok_or(Error::OutOfBounds { range, len: self.len })?;
        Ok(Self { address: self.address.wrapping_add(start), len: end - start, ..*self })
    }

    /// Waits for earlier calls, and copies the elements to the host.
    ///
    /// # Errors
    /// The host is out of memory, or the device failed.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: a copy that succeeds writes every element.
        unsafe { Storage::filled(Home::Host, self.len, |mut output| output.copy_from(*self)) }
            .map(Storage::into_vec)
    }

    /// The elements, if the host can read them.
    #[inline(always)]
    pub(crate) fn on_host(&self) -> Option<&'a [T]> {
        // SAFETY: it is the host's memory, and is borrowed for `'a`.
        self.home
            .is_host_memory()
            .then(|| unsafe { std::slice::from_raw_parts(self.address, self.len) })
    }
}

impl<'a, T: Element> SliceMut<'a, T> {
    /// # Safety
    /// As for `Slice::new`, and nothing else may use the range.
    #[inline(always)]
    pub(crate) unsafe fn new(address: *mut T, len: usize, home: Home<'a>) -> Self {
        // SAFETY: passed on to the caller.
        Self { shared: unsafe { Slice::new(address, len, home) }, borrow: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.shared.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.shared.is_empty()
    }

    /// A read-only part of this slice.
    ///
    /// # Errors
    /// The range is out of bounds.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.shared.slice(range)
    }

    /// A writable part of this slice.
    ///
    /// # Errors
    /// The range is out of bounds.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.reborrow().narrow(range)
    }

    /// Waits for earlier calls, and copies the elements to the host.
    ///
    /// # Errors
    /// The host is out of memory, or the device failed.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.shared.to_vec()
    }

    pub(crate) fn narrow(self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(Self { shared: self.shared.slice(range)?, borrow: PhantomData })
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> SliceMut<'_, T> {
        SliceMut { shared: self.shared, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn address(&mut self) -> *mut T {
        self.shared.address.cast_mut()
    }

    /// Copies within one device, or between it and the host. Waits if the host is involved.
    pub(crate) fn copy_from(&mut self, from: Slice<'_, T>) -> Result<()> {
        // SAFETY: both are valid, and this one is exclusive.
        unsafe { self.shared.untyped().copy_from(from.untyped()) }
    }
}

impl<'a, T: Element> From<&'a [T]> for Slice<'a, T> {
    #[inline(always)]
    fn from(values: &'a [T]) -> Self {
        // SAFETY: this is the borrowed slice's own range.
        unsafe { Self::new(values.as_ptr(), values.len(), Home::Host) }
    }
}

impl<'a, T: Element> From<&'a mut [T]> for SliceMut<'a, T> {
    #[inline(always)]
    fn from(values: &'a mut [T]) -> Self {
        // SAFETY: this is the exclusively borrowed slice's own range.
        unsafe { Self::new(values.as_mut_ptr(), values.len(), Home::Host) }
    }
}
