//! Arrays that live on a device.

use crate::gpu::Memory;
use crate::home::Home;
use crate::{Device, Element, Error, Queue, Result, Slice, SliceMut};
use bytemuck::allocation::{TransparentWrapperAlloc, try_zeroed_vec};
use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

/// An array on a queue's device. Dropping it while calls are pending is safe.
pub struct Buffer<T> {
    storage: Storage<T>,
    device: Arc<Device>,
}

/// Initialised elements, on the host or on a GPU.
pub enum Storage<T> {
    Host(Vec<T>),
    Gpu(Memory, usize),
}

impl<T: Element> Storage<T> {
    /// Allocates without clearing.
    ///
    /// # Safety
    /// `fill` must write every element if it succeeds, and read none that it has not written.
    #[inline]
    pub unsafe fn filled(
        home: Home<'_>,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        if let Some(gpu) = home.gpu() {
            let memory = if T::HAS_BOOL {
                gpu.context.allocate_valid(bytes)
            } else {
                gpu.context.allocate(bytes)
            }?;
            // SAFETY: the memory is new, and holds `len` elements.
            fill(unsafe { SliceMut::new(memory.address().cast(), len, home) })?;
            return Ok(Self::Gpu(memory, len));
        }
        let mut values: Vec<T> = Vec::new();
        values.try_reserve_exact(len).map_err(|_| host_is_full(bytes))?;
        // SAFETY: the capacity is reserved, and the caller's `fill` initialises it.
        unsafe {
            fill(SliceMut::new(values.as_mut_ptr(), len, home))?;
            values.set_len(len);
        }
        Ok(Self::Host(values))
    }

    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Host(values) => values,
            Self::Gpu(..) => unreachable!("it was allocated on the host"),
        }
    }

    /// # Safety
    /// `home` must be where this was allocated.
    #[inline]
    pub unsafe fn view<'a>(&'a self, home: Home<'a>) -> Slice<'a, T> {
        let (address, len) = match self {
            Self::Host(values) => (values.as_ptr(), values.len()),
            Self::Gpu(memory, len) => (memory.address().cast_const().cast(), *len),
        };
        // SAFETY: the storage is borrowed, and the caller vouches for the device.
        unsafe { Slice::new(address, len, home) }
    }

    /// # Safety
    /// As for `view`.
    #[inline]
    pub unsafe fn view_mut<'a>(&'a mut self, home: Home<'a>) -> SliceMut<'a, T> {
        let (address, len) = match self {
            Self::Host(values) => (values.as_mut_ptr(), values.len()),
            Self::Gpu(memory, len) => (memory.address().cast(), *len),
        };
        // SAFETY: the storage is borrowed exclusively, and the caller vouches for the device.
        unsafe { SliceMut::new(address, len, home) }
    }
}

#[repr(transparent)]
struct Zeroed<T>(T);

// SAFETY: zero is a value of every scalar, and so of every element.
unsafe impl<T: Element> bytemuck::Zeroable for Zeroed<T> {}
// SAFETY: it is transparent, and adds no rule.
unsafe impl<T> bytemuck::TransparentWrapper<T> for Zeroed<T> {}

pub fn zeroed_vec<T: Element>(len: usize) -> Result<Vec<T>> {
    let values = try_zeroed_vec::<Zeroed<T>>(len);
    values.map(Zeroed::peel_vec).map_err(|()| host_is_full(len.saturating_mul(size_of::<T>())))
}

pub fn host_is_full(bytes: usize) -> Error {
    Error::OutOfMemory { device: "the host".to_owned(), bytes }
}

impl<T: Element> Buffer<T> {
    /// # Safety
    /// As for `Storage::filled`.
    pub(crate) unsafe fn filled(
        queue: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        let device = Arc::clone(queue.shared_device());
        // SAFETY: passed on to the caller.
        Ok(Self { storage: unsafe { Storage::filled(Home::Device(&device), len, fill) }?, device })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.view().is_empty()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A read-only part of the buffer.
    ///
    /// # Errors
    /// The range is out of bounds.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.view().slice(range)
    }

    /// A writable part of the buffer.
    ///
    /// # Errors
    /// The range is out of bounds.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.view_mut().narrow(range)
    }

    /// Waits for earlier calls, and copies the elements to the host.
    ///
    /// # Errors
    /// The host is out of memory, or the device failed.
    #[doc(alias = "download")]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    #[cfg(feature = "cudarc")]
    pub(crate) fn memory(&self) -> Option<&Memory> {
        if let Storage::Gpu(memory, _) = &self.storage { Some(memory) } else { None }
    }

    #[inline]
    pub(crate) fn view(&self) -> Slice<'_, T> {
        // SAFETY: the storage was allocated on this device.
        unsafe { self.storage.view(Home::Device(&self.device)) }
    }

    #[inline]
    pub(crate) fn view_mut(&mut self) -> SliceMut<'_, T> {
        // SAFETY: as above.
        unsafe { self.storage.view_mut(Home::Device(&self.device)) }
    }
}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("len", &self.len())
            .field("device", &self.device.id())
            .finish()
    }
}

impl Queue {
    /// A new buffer of zeros, or of `false`.
    ///
    /// # Errors
    /// The device is out of memory.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        let Some(gpu) = &self.device().gpu else {
            return Ok(self.host_buffer(zeroed_vec(len)?));
        };
        // SAFETY: the whole output is zeroed, which makes valid elements.
        unsafe {
            Buffer::<T>::filled(self, len, |mut output| {
                gpu.context.stream().zero(output.address().cast(), bytes)
            })
        }
    }

    /// A new buffer for a call to write. Its elements are valid but unspecified, which spares a GPU
    /// clearing them.
    ///
    /// # Errors
    /// The device is out of memory.
    #[doc(alias = "uninit", alias = "empty", alias = "malloc")]
    pub fn allocate<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        if T::HAS_BOOL || self.device().gpu.is_none() {
            return self.zeros(len);
        }
        // SAFETY: Rust reads a GPU's memory only through the vendor's copies, which initialise what
        // they write, and any bits are an element that has no bool.
        unsafe { Buffer::filled(self, len, |_| Ok(())) }
    }

    /// For a queue on the CPU.
    pub(crate) fn host_buffer<T>(&self, values: Vec<T>) -> Buffer<T> {
        Buffer { storage: Storage::Host(values), device: Arc::clone(self.shared_device()) }
    }
}
