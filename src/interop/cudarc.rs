//! cudarc's slices as operands, and buffers as arguments of its kernels.
//!
//! Its `DevicePtr` is a safe trait that anyone can implement, so only its own three types are taken.

use crate::ends::array_inits;
use crate::gpu::{Adopted, Memory, Program, Stream};
use crate::home::Home;
use crate::loan::follow;
use crate::placement::Operands;
use crate::source::{Cursor, Sink, array_source};
use crate::{
    Buffer, Device, Element, Error, Input, Number, Output, Pinned, Queue, Result, Slice, SliceMut,
};
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, HostSlice,
    LaunchArgs, PushKernelArg, SyncOnDrop,
};
use scanfold_probe::Backend;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering;

impl Queue {
    /// A queue whose calls go on a stream of cudarc's, in its context.
    ///
    /// It tests the device and waits for the stream, so make one queue for a stream and keep it.
    ///
    /// # Errors
    /// The device does not work, or the stream is the per-thread one.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        let device = place_of(stream);
        // The default stream is that of the thread's context.
        let bound = stream.context().bind_to_thread();
        bound.map_err(|error| Error::Device {
            device: device.clone(),
            message: error.to_string(),
        })?;
        let adopted =
            Adopted { native: stream.cu_stream().cast(), owner: Some(Arc::clone(stream) as _) };
        // SAFETY: the owner keeps the stream and its context open.
        unsafe { Self::adopt(&device, &adopted) }
    }
}

pub fn place_of(stream: &CudaStream) -> String {
    format!("cuda:{}", stream.context().ordinal())
}

/// The device's stream, if it is in the context of `theirs`.
#[inline]
pub fn shared_stream<'a>(device: &'a Device, theirs: &CudaStream) -> Option<&'a Stream> {
    let (own, context) = (device.gpu.as_ref()?.context.stream(), theirs.context().cu_ctx());
    (own.runtime.backend == Backend::Cuda && own.native.context == context.addr() as u64)
        .then_some(own)
}

/// An array of cudarc's. cudarc is told that it is used on its own stream, which a `Loan` then orders.
pub trait Lender: Sync {
    fn home_stream(&self) -> &CudaStream;
    /// What to add to the array's offset.
    fn lend(&self) -> (CUdeviceptr, SyncOnDrop<'_>);
}

/// An output, which is lent as soon as it is named.
struct Written<'a, T> {
    address: *mut T,
    len: usize,
    stream: &'a CudaStream,
    _guard: SyncOnDrop<'a>,
}

// SAFETY: it stands for an exclusive borrow of a slice, and the host never reads the address.
unsafe impl<T: Sync> Sync for Written<'_, T> {}

impl<'a, T: Element> Written<'a, T> {
    fn new(array: &'a mut impl DevicePtrMut<T>) -> Self {
        // SAFETY: cudarc's types never change their stream, which lives on the heap as long as they do.
        let (len, stream) = (array.len(), unsafe { &*Arc::as_ptr(array.stream()) });
        let (address, _guard) = array.device_ptr_mut(stream);
        Self { address: address as *mut T, len, stream, _guard }
    }

    fn view(&self) -> SliceMut<'_, T> {
        // SAFETY: the array is borrowed exclusively, and `lend` adds nothing to its address.
        unsafe { SliceMut::new(self.address, self.len, Home::Cudarc(self)) }
    }
}

impl<T: Element> Lender for Written<'_, T> {
    fn home_stream(&self) -> &CudaStream {
        self.stream
    }

    fn lend(&self) -> (CUdeviceptr, SyncOnDrop<'_>) {
        (0, SyncOnDrop::Sync(None))
    }
}

impl<T: Element> Sink for Written<'_, T> {
    type Value = T;
    const IS_PLAIN: bool = true;

    fn as_plain(&mut self) -> Option<SliceMut<'_, T>> {
        Some(self.view())
    }

    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        operands.add_output(self.view().shared.untyped())
    }

    #[inline(always)]
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: T) {
        // SAFETY: passed on to the caller.
        unsafe { self.view().put(arrays, cursor, value) }
    }

    fn describe_output(&self, program: &mut Program) -> String {
        program.output()
    }
}

fn view_of<T: Element>(array: &(impl Lender + DeviceSlice<T>)) -> Slice<'_, T> {
    // SAFETY: the array is borrowed, and `lend` gives the address of its elements.
    unsafe { Slice::new(std::ptr::null(), array.len(), Home::Cudarc(array)) }
}

macro_rules! inputs {
    ($($array:ty),*) => {$(
        impl<T: Element> Lender for $array {
            fn home_stream(&self) -> &CudaStream {
                DeviceSlice::stream(self)
            }

            fn lend(&self) -> (CUdeviceptr, SyncOnDrop<'_>) {
                self.device_ptr(self.home_stream())
            }
        }

        array_source!([T: Element] $array, |array| view_of(array));

        impl<T: Element> Input for $array {
            type Item = T;
            type Owned = Buffer<T>;
        }
    )*};
}
inputs!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);
array_inits!(&CudaSlice<T>, CudaView<'_, T>, &CudaView<'_, T>);

macro_rules! outputs {
    ($($output:ty => |$this:ident| $array:expr),*) => {$(
        impl<T: Element> Output for $output {
            type Item = T;

            fn as_sink(&mut self) -> impl Sink<Value = T> {
                let $this = self;
                Written::new($array)
            }
        }
    )*};
}
outputs!(&mut CudaSlice<T> => |slice| *slice, CudaViewMut<'_, T> => |view| view, &mut CudaViewMut<'_, T> => |view| *view);

/// A buffer on loan to a stream of cudarc's: a kernel's argument, and a `DevicePtr` for its libraries
/// and copies. Keep it until that work is enqueued. Work on the stream comes after earlier calls on the
/// buffer, and before later ones.
pub struct OnStream<'a, T, const WRITABLE: bool> {
    address: CUdeviceptr,
    len: usize,
    device: &'a Device,
    stream: &'a Arc<CudaStream>,
    memory: &'a Memory,
    /// It stays on its thread, whose own the stream may be.
    borrow: PhantomData<*const T>,
}

impl<T: Element> Buffer<T> {
    /// Lends the buffer to work on `stream` that reads it.
    ///
    /// # Errors
    /// The buffer is not in the stream's context.
    pub fn on_stream<'a>(&'a self, stream: &'a Arc<CudaStream>) -> Result<OnStream<'a, T, false>> {
        OnStream::new(self, stream)
    }

    /// Lends the buffer to work on `stream` that writes it.
    ///
    /// # Errors
    /// As for [`on_stream`](Self::on_stream).
    pub fn on_stream_mut<'a>(
        &'a mut self,
        stream: &'a Arc<CudaStream>,
    ) -> Result<OnStream<'a, T, true>> {
        OnStream::new(self, stream)
    }
}

impl<'a, T, const WRITABLE: bool> OnStream<'a, T, WRITABLE> {
    fn new(buffer: &'a Buffer<T>, stream: &'a Arc<CudaStream>) -> Result<Self>
    where
        T: Element,
    {
        let device = buffer.device();
        order(device, stream, true)?;
        let memory = buffer.memory().expect("it is in the stream's context");
        memory.loans.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            address: buffer.as_ptr() as CUdeviceptr,
            len: buffer.len(),
            device,
            stream,
            memory,
            borrow: PhantomData,
        })
    }

    /// cudarc may ask for the address on any stream. Another than the loan's is waited for afterwards.
    fn address_on<'s>(&self, stream: &'s CudaStream) -> (CUdeviceptr, SyncOnDrop<'s>) {
        if *stream == **self.stream {
            return (self.address, SyncOnDrop::Sync(None));
        }
        stream.context().record_err(stream.join(self.stream));
        (self.address, SyncOnDrop::sync_stream(stream))
    }
}

impl<T, const WRITABLE: bool> Drop for OnStream<'_, T, WRITABLE> {
    fn drop(&mut self) {
        let own = shared_stream(self.device, self.stream).expect("the loan checked it");
        let ordered = order(self.device, self.stream, false);
        self.memory.loans.fetch_sub(usize::from(ordered.is_ok()), Ordering::Relaxed);
        own.defer(ordered);
    }
}

/// Makes one of the device's stream and `theirs` wait for the other.
fn order(device: &Device, theirs: &CudaStream, own_is_first: bool) -> Result<()> {
    let wrong = || Error::WrongDevice {
        buffer: device.id().to_owned(),
        queue: format!("cudarc's context on {}", place_of(theirs)),
    };
    let stream = shared_stream(device, theirs).ok_or_else(wrong)?;
    let (own, theirs) = (stream.native.stream, theirs.cu_stream().cast());
    let (first, then) = if own_is_first { (own, theirs) } else { (theirs, own) };
    // SAFETY: both are borrowed, and in one context.
    if own == theirs { Ok(()) } else { unsafe { follow(stream, first, then) } }
}

impl<T, const WRITABLE: bool> DeviceSlice<T> for OnStream<'_, T, WRITABLE> {
    fn len(&self) -> usize {
        self.len
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.stream
    }
}

/// Only numbers, because cudarc's copies neither normalise bools nor skip padding.
impl<T: Number, const WRITABLE: bool> DevicePtr<T> for OnStream<'_, T, WRITABLE> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.address_on(stream)
    }
}

impl<T: Number> DevicePtrMut<T> for OnStream<'_, T, true> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.address_on(stream)
    }
}

// SAFETY: the argument is the address, which is borrowed for as long as the launch's others.
unsafe impl<'a, 'b: 'a, T, const WRITABLE: bool> PushKernelArg<&'b OnStream<'_, T, WRITABLE>>
    for LaunchArgs<'a>
{
    fn arg(&mut self, buffer: &'b OnStream<'_, T, WRITABLE>) -> &mut Self {
        self.arg(&buffer.address)
    }
}

// SAFETY: as above.
unsafe impl<'a, 'b: 'a, T> PushKernelArg<&'b mut OnStream<'_, T, true>> for LaunchArgs<'a> {
    fn arg(&mut self, buffer: &'b mut OnStream<'_, T, true>) -> &mut Self {
        self.arg(&buffer.address)
    }
}

/// cudarc does not wait for a copy of a bare slice, which only ordinary memory makes up for.
impl<T: Number> HostSlice<T> for Pinned<T> {
    fn len(&self) -> usize {
        <[T]>::len(self)
    }

    unsafe fn stream_synced_slice<'a>(
        &'a self,
        stream: &'a CudaStream,
    ) -> (&'a [T], SyncOnDrop<'a>) {
        (self, SyncOnDrop::sync_stream(stream))
    }

    unsafe fn stream_synced_mut_slice<'a>(
        &'a mut self,
        stream: &'a CudaStream,
    ) -> (&'a mut [T], SyncOnDrop<'a>) {
        (self, SyncOnDrop::sync_stream(stream))
    }
}
