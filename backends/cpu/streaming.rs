//! Cache control for large arrays: prefetching, and stores that bypass the cache. An ordinary store
//! first reads the line it will overwrite, which is a third of a large scan's traffic.

use super::Pass;
use super::tuning::{
    OUTPUT_PREFETCH_BYTES, PREFETCH_BYTES, PREFETCHED_AT_ONCE, STREAMS, UNCACHED_OUTPUT_BYTES,
    is_large,
};

const STORE_BYTES: usize = 16;

/// Starts fetching as many bytes as `values` has, `ahead` bytes further on. Any address will do.
#[inline(always)]
pub fn prefetch<T>(values: &[T], ahead: usize) {
    prefetch_lines::<false>(values.as_ptr().cast::<i8>().wrapping_add(ahead), size_of_val(values));
}

/// The same for `len` elements of an output, into the first cache. Stores retire in order, so one
/// that misses holds up the rest.
#[inline(always)]
pub fn prefetch_output<T: Copy>(pass: &mut Pass<'_, T>, at: usize, len: usize) {
    let first = pass.output(at, len).cast::<i8>().wrapping_add(OUTPUT_PREFETCH_BYTES);
    prefetch_lines::<true>(first, len * size_of::<T>());
}

#[inline(always)]
fn prefetch_lines<const IS_NEAR: bool>(first: *const i8, bytes: usize) {
    for offset in (0..bytes).step_by(64) {
        let _line = first.wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        #[allow(unused_unsafe)]
        // SAFETY: a prefetch never faults, and every x86-64 has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
            if IS_NEAR {
                _mm_prefetch(_line, _MM_HINT_T0)
            } else {
                _mm_prefetch(_line, _MM_HINT_T1)
            }
        }
    }
}

/// Loads slices of one length side by side, for a kernel that then reads them out of order. A prefetch
/// would not set the hardware's own going.
#[inline(always)]
pub fn fetch<T: Copy>(streams: [&[T]; STREAMS]) {
    let (step, group) = (32 / size_of::<T>(), 128 / size_of::<T>());
    for start in (0..streams[0].len()).step_by(group) {
        for stream in streams {
            for value in stream[start..][..group].iter().step_by(step) {
                // SAFETY: it is a reference.
                unsafe { std::ptr::read_volatile(value) };
            }
        }
    }
}

/// Prefetches for a loop over lines, whose many instructions leave few loads in flight.
pub struct ReadAhead {
    /// The address from which on it has not prefetched.
    next: usize,
}

impl ReadAhead {
    #[inline(always)]
    pub fn new(input_bytes: usize) -> Self {
        Self { next: if is_large(input_bytes) { 0 } else { usize::MAX } }
    }

    #[inline(always)]
    pub fn before<T>(&mut self, line: &[T]) {
        let end = line.as_ptr_range().end.cast::<i8>();
        if end.addr() > self.next {
            let behind = (end.addr() - self.next).min(PREFETCHED_AT_ONCE.end);
            let first = end.wrapping_sub(behind).wrapping_add(PREFETCH_BYTES);
            prefetch_lines::<false>(first, behind + PREFETCHED_AT_ONCE.start);
            self.next = end.addr().saturating_add(PREFETCHED_AT_ONCE.start);
        }
    }
}

/// Permission to stream. Dropping it orders the stores before whatever the thread does next.
pub struct Streaming(());

/// Whether a whole call should stream. In place, its lines have been read anyway.
#[inline]
pub fn is_worthwhile<T: Copy>(pass: &Pass<'_, T>) -> bool {
    size_of_val(pass.input()) >= UNCACHED_OUTPUT_BYTES && !pass.is_in_place()
}

impl Streaming {
    /// Needs the output's element `at` to be aligned.
    #[inline(always)]
    pub fn start<T: Copy>(wanted: bool, pass: &Pass<'_, T>, at: usize) -> Option<Self> {
        let is_possible =
            cfg!(target_arch = "x86_64") && pass.len_to_alignment(at, STORE_BYTES) == 0;
        (wanted && is_possible).then(|| Self(()))
    }

    /// Like `Pass::write`, for whole aligned stores.
    ///
    /// # Safety
    /// `T` must have no padding. Nothing may access these elements again until `self` is dropped.
    #[inline(always)]
    pub unsafe fn write<T: Copy>(&self, pass: &mut Pass<'_, T>, at: usize, values: &[T]) {
        let to = pass.output(at, values.len()).cast::<[u8; STORE_BYTES]>();
        assert!(
            to.addr().is_multiple_of(STORE_BYTES)
                && size_of_val(values).is_multiple_of(STORE_BYTES)
        );
        for index in 0..size_of_val(values) / STORE_BYTES {
            // SAFETY: both ranges are in bounds, the output is aligned, and the caller waits for the fence.
            unsafe {
                let piece = values.as_ptr().cast::<[u8; STORE_BYTES]>().add(index).read();
                #[cfg(target_arch = "x86_64")]
                std::arch::x86_64::_mm_stream_si128(to.add(index).cast(), bytemuck::cast(piece));
                #[cfg(not(target_arch = "x86_64"))]
                to.add(index).write(piece);
            }
        }
    }
}

impl Drop for Streaming {
    #[inline(always)]
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unused_unsafe)]
        // SAFETY: every x86-64 has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
