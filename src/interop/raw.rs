//! Streams and device pointers as the vendors' APIs have them.

use crate::cpu::Level;
use crate::device_name::DeviceName;
use crate::gpu::Adopted;
use crate::home::Home;
use crate::{Buffer, Device, Element, Error, Queue, Result, Slice, SliceMut};
use std::ffi::c_void;

impl Queue {
    /// A queue whose calls go on your stream: a `cudaStream_t`, a `hipStream_t`, or the address of an
    /// in-order `sycl::queue`. `device` names its device, as for [`open`](Self::open).
    ///
    /// It tests the device and waits for the stream, so make one queue for a stream and keep it.
    ///
    /// # Safety
    /// `stream` must be a stream of that backend and device, from the runtime library that this crate
    /// loads. It and its context must stay open until the queue, its clones and all that they
    /// allocated are dropped.
    ///
    /// # Errors
    /// The name is not a GPU's, the device does not work, or the stream is the per-thread one.
    pub unsafe fn from_raw_stream(device: &str, stream: *mut c_void) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::adopt(device, &Adopted { native: stream, owner: None }) }
    }

    /// # Safety
    /// As for `from_raw_stream`, unless the owner sees to it.
    pub(super) unsafe fn adopt(device: &str, stream: &Adopted) -> Result<Self> {
        let DeviceName::Gpu(name) = DeviceName::parse(device)? else {
            let reason = "only cuda, hip, sycl, cub and rocprim have streams".to_owned();
            return Err(Error::UnknownDevice { name: device.to_owned(), reason });
        };
        // SAFETY: passed on to the caller.
        let device = unsafe { Device::open_first(name, |_| true, Some(stream)) }?;
        Ok(Self::new(Some(device), Level::best()))
    }

    /// The stream that orders this queue's calls and its buffers, for your own kernels. It is open
    /// as long as the queue is. The CPU has none.
    pub fn raw_stream(&self) -> Option<*mut c_void> {
        self.device().gpu.as_ref().map(|gpu| gpu.context.stream().expose())
    }
}

impl<'a, T: Element> Slice<'a, T> {
    /// Memory that you allocated, as an input. Calls treat it as a buffer that `queue` made.
    ///
    /// # Safety
    /// `address` must not be null, and must be aligned for `T` and hold `len` elements in the memory of
    /// the queue's device. Work that writes them must come before the call on the queue's stream.
    /// They must stay allocated and unchanged until that stream has run the call.
    pub unsafe fn from_raw_parts(queue: &'a Queue, address: *const T, len: usize) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::new(address, len, Home::Device(queue.device())) }
    }

    /// Its address on its device. Use it on the [stream](Queue::raw_stream) of the queue that made it.
    pub fn as_ptr(&self) -> *const T {
        self.address
    }
}

impl<'a, T: Element> SliceMut<'a, T> {
    /// Memory that you allocated, as an output.
    ///
    /// # Safety
    /// As for [`Slice::from_raw_parts`], and nothing else may use the elements meanwhile. On a GPU
    /// they need not be initialised unless the call reads them.
    pub unsafe fn from_raw_parts(queue: &'a Queue, address: *mut T, len: usize) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::new(address, len, Home::Device(queue.device())) }
    }

    /// See [`Slice::as_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.address()
    }
}

impl<T: Element> Buffer<T> {
    /// See [`Slice::as_ptr`].
    pub fn as_ptr(&self) -> *const T {
        self.view().as_ptr()
    }

    /// See [`Slice::as_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.view_mut().address()
    }
}
