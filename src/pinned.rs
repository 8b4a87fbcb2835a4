//! Host arrays that a GPU can reach directly.

use crate::buffer::zeroed_vec;
use crate::gpu::PinnedMemory;
use crate::{Element, Queue, Result};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// An array in page-locked host memory, which crosses the bus with no copy on the host. It derefs
/// to a slice. Give cudarc's copies the array itself: they do not wait for a bare slice of it.
pub struct Pinned<T>(Holder<T>);

enum Holder<T> {
    Locked(PinnedMemory, usize),
    Ordinary(Vec<T>),
}

impl Queue {
    /// A new pinned array of zeros. Pinning is slow, so keep it for many calls. On the CPU it is
    /// ordinary memory.
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, ops::Sum};
    ///
    /// let q = Queue::auto()?.strict();
    /// let mut x = q.pinned::<u32>(3)?;
    /// x.copy_from_slice(&[3, 1, 4]);
    /// q.inclusive_scan(InPlace, &mut x, Sum)?;
    /// assert_eq!(*x, [3, 4, 8]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// There is not that much memory to pin.
    #[doc(alias = "cudaMallocHost", alias = "pin_memory")]
    pub fn pinned<T: Element>(&self, len: usize) -> Result<Pinned<T>> {
        const { assert!(align_of::<T>() <= 128, "an element is aligned to at most 128") };
        let Some(gpu) = &self.device().gpu else {
            return Ok(Pinned(Holder::Ordinary(zeroed_vec(len)?)));
        };
        let memory = gpu.context.pin(len.saturating_mul(size_of::<T>()))?;
        // SAFETY: this is the new allocation.
        unsafe { memory.address().cast::<T>().write_bytes(0, len) };
        Ok(Pinned(Holder::Locked(memory, len)))
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            // SAFETY: zeros are elements, and a call on host memory is over when it returns.
            Holder::Locked(memory, len) => unsafe {
                std::slice::from_raw_parts(memory.address().cast(), *len)
            },
            Holder::Ordinary(values) => values,
        }
    }
}

impl<T> DerefMut for Pinned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            // SAFETY: as above, and the borrow is exclusive.
            Holder::Locked(memory, len) => unsafe {
                std::slice::from_raw_parts_mut(memory.address().cast(), *len)
            },
            Holder::Ordinary(values) => values,
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
