//! Lets a call use arrays whose work another stream orders. The queue's stream waits for that one
//! first, and that one for the queue's afterwards, so their owners need not know.

use crate::gpu::Stream;
use crate::home::Home;
use crate::placement::ARRAYS;
use crate::untyped::Untyped;
use crate::{Error, Queue, Result};
use arrayvec::ArrayVec;
use std::ffi::c_void;

/// Must be kept until the call's work is enqueued.
pub struct Loan<'a> {
    queue: &'a Queue,
    lenders: ArrayVec<*mut c_void, ARRAYS>,
    #[cfg(feature = "cudarc")]
    guards: ArrayVec<cudarc::driver::SyncOnDrop<'a>, ARRAYS>,
}

impl<'a> Loan<'a> {
    #[inline]
    pub fn new(queue: &'a Queue) -> Self {
        Self {
            queue,
            lenders: ArrayVec::new(),
            #[cfg(feature = "cudarc")]
            guards: ArrayVec::new(),
        }
    }

    /// The array as one of the queue's own, if it is on a GPU.
    ///
    /// # Safety
    /// The queue must have checked its home.
    pub unsafe fn take(&mut self, array: Untyped<'a>) -> Result<Untyped<'a>> {
        let (address, lender) = match (array.home, array.home.gpu()) {
            (_, Some(gpu)) => (array.address, gpu.context.stream().native.stream),
            #[cfg(feature = "cudarc")]
            (Home::Cudarc(lender), _) => {
                let (base, guard) = lender.lend();
                self.guards.push(guard);
                (array.address.wrapping_add(base as usize), lender.home_stream().cu_stream().cast())
            }
            _ => return Ok(array),
        };
        if lender != self.stream().native.stream && !self.lenders.contains(&lender) {
            // SAFETY: the array keeps its stream open, and shares the queue's memory.
            unsafe { follow(self.stream(), lender, self.stream().native.stream) }?;
            self.lenders.push(lender);
        }
        Ok(Untyped { address, home: Home::Device(self.queue.device()), ..array })
    }

    fn stream(&self) -> &'a Stream {
        self.queue.device().gpu.as_ref().expect("it shares a GPU's memory").context.stream()
    }
}

impl Drop for Loan<'_> {
    #[inline]
    fn drop(&mut self) {
        for lender in &self.lenders {
            let stream = self.stream();
            // SAFETY: as in `take`.
            stream.defer(unsafe { stream.order(stream.native.stream, *lender) });
        }
    }
}

/// `Stream::order`, unless that would cross the edge of a graph.
///
/// # Safety
/// As for `Stream::order`.
pub unsafe fn follow(stream: &Stream, first: *mut c_void, then: *mut c_void) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        if stream.capture_of(first)? != stream.capture_of(then)? {
            return Err(Error::Capturing("uses an array of another stream"));
        }
        stream.order(first, then)
    }
}
