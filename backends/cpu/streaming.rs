//! Cache control for large arrays: prefetching, and stores that bypass the cache. An ordinary store
//! first reads the line it will overwrite, which is a third of a large scan's traffic.

use super::Pass;
use super::tuning::STREAM_FROM_BYTES;

const STORE_BYTES: usize = 16;

/// Starts fetching as many bytes as `values` has, `ahead` bytes further on. Any address will do.
#[inline(always)]
pub fn prefetch<T>(values: &[T], ahead: usize) {
    for offset in (0..size_of_val(values)).step_by(64) {
        let _line = values.as_ptr().cast::<i8>().wrapping_add(ahead).wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        #[allow(unused_unsafe)]
        // SAFETY: a prefetch never faults, and every x86-64 has it.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T1);
        }
    }
}

/// Permission to stream. Dropping it orders the stores before whatever the thread does next.
pub struct Streaming(());

/// Whether a whole call should stream. In place, its lines have been read anyway.
#[inline]
pub fn is_worthwhile<T: Copy>(pass: &Pass<'_, T>) -> bool {
    size_of_val(pass.input()) >= STREAM_FROM_BYTES && !pass.is_in_place()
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
