//! The streams and pointers of `hip-runtime-sys`. None of its functions is called: its enums are those
//! of one version of ROCm.

use crate::{Buffer, Element, Queue, Result, Slice, SliceMut};
use hip_runtime_sys::{hipDeviceptr_t, hipStream_t};

impl Queue {
    /// [`from_raw_stream`](Self::from_raw_stream) for HIP's device of this number.
    ///
    /// # Safety
    /// As for `from_raw_stream`.
    ///
    /// # Errors
    /// As for `from_raw_stream`.
    pub unsafe fn from_hip_stream(device: usize, stream: hipStream_t) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::from_raw_stream(&format!("hip:{device}"), stream.cast()) }
    }

    /// [`raw_stream`](Self::raw_stream), if the queue is on HIP.
    pub fn hip_stream(&self) -> Option<hipStream_t> {
        (self.device().backend() == "hip").then(|| self.raw_stream().map(|stream| stream.cast()))?
    }
}

impl<'a, T: Element> Slice<'a, T> {
    /// [`from_raw_parts`](Self::from_raw_parts) for what `hipMalloc` gave.
    ///
    /// # Safety
    /// As for `from_raw_parts`.
    pub unsafe fn from_hip(queue: &'a Queue, address: hipDeviceptr_t, len: usize) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::from_raw_parts(queue, address.cast(), len) }
    }
}

impl<'a, T: Element> SliceMut<'a, T> {
    /// [`from_raw_parts`](Self::from_raw_parts) for what `hipMalloc` gave.
    ///
    /// # Safety
    /// As for `from_raw_parts`.
    pub unsafe fn from_hip(queue: &'a Queue, address: hipDeviceptr_t, len: usize) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::from_raw_parts(queue, address.cast(), len) }
    }
}

impl<T: Element> Buffer<T> {
    /// [`as_mut_ptr`](Self::as_mut_ptr), if the buffer is on HIP.
    pub fn as_hip_ptr(&mut self) -> Option<hipDeviceptr_t> {
        (self.device().backend() == "hip").then(|| self.as_mut_ptr().cast())
    }
}
