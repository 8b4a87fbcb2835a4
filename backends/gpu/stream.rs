//! One in-order stream on one device: the shim's calls, with typed errors.

use super::bindings::*;
use super::runtime::{Description, Runtime, call};
use crate::{Error, Result};
use std::ffi::{CString, c_void};
use std::panic::AssertUnwindSafe;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// A stream of the caller's.
pub struct Adopted {
    pub native: *mut c_void,
    /// Keeps it open, unless the caller has promised to.
    pub owner: Option<Arc<dyn Send + Sync>>,
}

pub struct Stream {
    pub runtime: Runtime,
    pub device: Description,
    pub native: sf_native,
    handle: *mut sf_stream,
    /// Whether the caller has the native stream, and so may capture it.
    is_exposed: AtomicBool,
    modules: Mutex<Vec<*mut c_void>>,
    /// An error met where it could not be returned, for the next call that waits.
    deferred: Mutex<Option<Error>>,
    owner: AssertUnwindSafe<Option<Arc<dyn Send + Sync>>>,
}

// SAFETY: the ABI lets any thread call any function.
unsafe impl Send for Stream {}
// SAFETY: as above; all three runtimes allow concurrent calls on a stream.
unsafe impl Sync for Stream {}

impl Stream {
    /// # Safety
    /// No other thread may be in this function. An adopted stream must be this runtime's, and stay
    /// open as long as the result.
    pub unsafe fn open(
        runtime: Runtime,
        device: &Description,
        adopted: Option<&Adopted>,
    ) -> Result<Self, String> {
        let index = device.index as i32;
        // SAFETY: passed on to the caller. The pointer is to a live variable.
        let mut stream = Self::from_handle(runtime, device, |handle| unsafe {
            match adopted {
                Some(adopted) => call!(runtime, adopt(index, adopted.native, handle)),
                None => call!(runtime, open(index, handle)),
            }
        })?;
        *stream.is_exposed.get_mut() = adopted.is_some();
        *stream.owner = adopted.and_then(|adopted| adopted.owner.clone());
        Ok(stream)
    }

    /// Another stream that can use this one's memory and kernels.
    pub fn open_beside(&self) -> Result<Self> {
        // SAFETY: the handle lives as long as `self`, here and below.
        let open = |handle: &mut *mut sf_stream| unsafe {
            call!(self.runtime, open_beside(self.handle, handle))
        };
        let mut stream = Self::from_handle(self.runtime, &self.device, open)
            .map_err(|message| self.failure(message))?;
        *stream.owner = self.owner.clone();
        Ok(stream)
    }

    fn from_handle(
        runtime: Runtime,
        device: &Description,
        open: impl FnOnce(&mut *mut sf_stream) -> sf_status,
    ) -> Result<Self, String> {
        let mut handle = null_mut();
        runtime.check(open(&mut handle), Some(device))?;
        // SAFETY: the handle has just been opened.
        let native = unsafe { call!(runtime, native(handle)) };
        let (is_exposed, modules, deferred, owner) = Default::default();
        Ok(Self {
            runtime,
            device: device.clone(),
            native,
            handle,
            is_exposed,
            modules,
            deferred,
            owner,
        })
    }

    pub fn expose(&self) -> *mut c_void {
        self.is_exposed.store(true, Ordering::Relaxed);
        self.native.stream
    }

    pub fn shares_memory_with(&self, other: &Self) -> bool {
        let place =
            |stream: &Self| (stream.runtime.backend, stream.device.index, stream.native.context);
        place(self) == place(other)
    }

    pub fn name(&self) -> String {
        format!("{}:{}", self.runtime.backend, self.device.index)
    }

    pub fn failure(&self, message: String) -> Error {
        Error::Device { device: self.name(), message }
    }

    #[inline]
    fn check(&self, status: sf_status) -> Result<()> {
        self.runtime.check(status, Some(&self.device)).map_err(|message| self.failure(message))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.refuse_in_capture()?;
        // SAFETY: the handle is open.
        self.check(unsafe { call!(self.runtime, synchronize(self.handle)) })?;
        self.take_deferred()
    }

    /// Makes later work on `then` wait for earlier work on `first`.
    ///
    /// # Safety
    /// Both must be open native streams that share this one's memory.
    pub unsafe fn order(&self, first: *mut c_void, then: *mut c_void) -> Result<()> {
        // SAFETY: passed on to the caller.
        self.check(unsafe { call!(self.runtime, order(self.handle, first, then)) })
    }

    /// The number of the graph that is capturing this stream, or 0.
    #[inline]
    pub fn capture(&self) -> Result<u64> {
        if !self.is_exposed.load(Ordering::Relaxed) {
            return Ok(0);
        }
        // SAFETY: it is this stream.
        unsafe { self.capture_of(self.native.stream) }
    }

    /// # Safety
    /// As for `order`.
    pub unsafe fn capture_of(&self, native: *mut c_void) -> Result<u64> {
        let mut number = 0;
        // SAFETY: passed on to the caller.
        self.check(unsafe { call!(self.runtime, capture(self.handle, native, &mut number)) })?;
        Ok(number)
    }

    /// For a call that will wait. The vendor would refuse too, and spoil the graph.
    pub fn refuse_in_capture(&self) -> Result<()> {
        match self.capture()? {
            0 => Ok(()),
            _ => Err(Error::Capturing("waits for a result, or uses host memory")),
        }
    }

    pub fn defer(&self, result: Result<()>) {
        if let Err(error) = result {
            self.deferred.lock().unwrap().get_or_insert(error);
        }
    }

    pub fn take_deferred(&self) -> Result<()> {
        self.deferred.lock().unwrap().take().map_or(Ok(()), Err)
    }

    pub fn allocate(&self, kind: sf_memory, bytes: usize) -> Result<*mut c_void> {
        let mut memory = null_mut();
        // SAFETY: the pointer is to a live variable.
        match unsafe { call!(self.runtime, allocate(self.handle, kind, bytes as u64, &mut memory)) }
        {
            SF_OUT_OF_MEMORY => Err(Error::OutOfMemory { device: self.name(), bytes }),
            status => self.check(status).map(|()| memory),
        }
    }

    /// Waits for pending work, then frees.
    ///
    /// # Safety
    /// `memory` must come from `allocate` with this `kind`, and never be used again.
    pub unsafe fn release(&self, kind: sf_memory, memory: *mut c_void) {
        let waited = self.synchronize();
        // SAFETY: the caller gives the memory up, and no work that used it is pending.
        let released =
            self.check(unsafe { call!(self.runtime, release(self.handle, kind, memory)) });
        self.defer(waited.and(released));
    }

    pub fn is_pinned(&self, host_memory: *const u8, bytes: usize) -> bool {
        // SAFETY: the address is only looked up.
        let has = |at: usize| unsafe {
            call!(self.runtime, is_pinned(self.handle, host_memory.wrapping_add(at).cast())) != 0
        };
        has(0) && has(bytes - 1)
    }

    /// # Safety
    /// The range must be within memory of this stream.
    pub unsafe fn zero(&self, memory: *mut c_void, bytes: usize) -> Result<()> {
        // SAFETY: passed on to the caller.
        self.check(unsafe { call!(self.runtime, zero(self.handle, memory, bytes as u64)) })
    }

    /// Copies and waits, so host memory is free again on return.
    ///
    /// # Safety
    /// Each range must be valid, in host memory or in memory of this stream. They must not overlap.
    pub unsafe fn copy(&self, to: *mut c_void, from: *const c_void, bytes: usize) -> Result<()> {
        self.refuse_in_capture()?;
        // SAFETY: passed on to the caller.
        unsafe { self.start_copy(to, from, bytes) }?;
        self.synchronize()
    }

    /// # Safety
    /// As for `copy`, and host memory must stay valid until the stream is synchronised.
    pub unsafe fn start_copy(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        self.check(unsafe { call!(self.runtime, copy(self.handle, to, from, bytes as u64)) })
    }

    /// `None` if no kernel of this name was compiled with the crate.
    pub fn find_kernel(&self, name: &str, width: u32) -> Result<Option<sf_kernel>> {
        let (name, mut kernel) =
            (CString::new(name).expect("a name has no NUL"), sf_kernel::default());
        // SAFETY: the pointers are to a live string and struct.
        self.check(unsafe {
            call!(self.runtime, find_kernel(self.handle, name.as_ptr(), width, &mut kernel))
        })?;
        Ok(Some(kernel).filter(|kernel| !kernel.handle.is_null()))
    }

    /// The kernels `run` and `describe`, which live as long as the stream.
    ///
    /// # Safety
    /// `image` must be what the ABI's `load_module` takes.
    pub unsafe fn load_module(&self, image: &[u8]) -> Result<(sf_kernel, sf_kernel)> {
        let (mut run, mut describe) = <(sf_kernel, sf_kernel)>::default();
        // SAFETY: the caller vouches for the image, and the pointers are to live structs.
        let status = unsafe {
            call!(
                self.runtime,
                load_module(self.handle, image.as_ptr().cast(), &mut run, &mut describe)
            )
        };
        self.modules.lock().unwrap().extend(Some(run.module).filter(|module| !module.is_null()));
        self.check(status).map(|()| (run, describe))
    }

    /// # Safety
    /// `kernel` must come from this stream, and the shape and `args` must suit it.
    pub unsafe fn launch(
        &self,
        kernel: &sf_kernel,
        blocks: u32,
        threads: u32,
        args: &sf_args,
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        self.check(unsafe {
            call!(self.runtime, launch(self.handle, kernel, blocks, threads, args))
        })
    }

    /// Runs the vendor library or, with no scratch in `args`, only returns the scratch it needs.
    ///
    /// # Safety
    /// `args` must suit `id`, and its scratch must be null or hold `scratch_bytes`.
    pub unsafe fn vendor(
        &self,
        id: sf_call,
        args: &sf_args,
        scratch_bytes: usize,
    ) -> Result<usize> {
        let mut bytes = scratch_bytes as u64;
        // SAFETY: passed on to the caller.
        self.check(unsafe { call!(self.runtime, vendor(self.handle, id, args, &mut bytes)) })?;
        Ok(bytes as usize)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Err(error) = self.synchronize() {
            log::error!("no call was left to report this: {error}");
        }
        // SAFETY: no work is pending, and nothing uses the modules or the handle after this.
        unsafe {
            for module in self.modules.get_mut().unwrap().drain(..) {
                call!(self.runtime, unload_module(self.handle, module));
            }
            call!(self.runtime, close(self.handle));
        }
    }
}
