//! Reductions.

use crate::gpu::Job;
use crate::ops::{Associative, Sum};
use crate::{Element, Input, Number, Queue, Result, Slice};

impl Queue {
    /// Combines `init` with every element, and waits for the result. An empty input gives `init`.
    ///
    /// ```
    /// use scanfold::{Queue, ops::Min};
    ///
    /// let q = Queue::auto()?;
    /// assert_eq!(q.reduce(&[2.0, f64::NAN, 5.0], f64::INFINITY, Min)?, 2.0);
    /// assert_eq!(q.reduce(&[2, 3, 4], 1, |a: u32, b: u32| a * b)?, 24);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The buffer is on another device, scratch memory cannot be had, or the device failed.
    #[inline]
    #[doc(alias = "fold", alias = "accumulate")]
    pub fn reduce<T: Element>(
        &self,
        input: impl Input<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<T> {
        Ok(self.total(input.view(), &op)?.map_or(init, |total| op.apply(init, total)))
    }

    /// The sum of the elements, or zero if there are none.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    pub fn sum<T: Number>(&self, input: impl Input<Item = T>) -> Result<T> {
        Ok(self.total(input.view(), &Sum)?.unwrap_or_default())
    }

    #[inline(always)]
    fn total<T: Element>(
        &self,
        input: Slice<'_, T>,
        op: &impl Associative<T>,
    ) -> Result<Option<T>> {
        self.check_device(input.device)?;
        match input.on_host().filter(|_| !self.sends_slices) {
            Some([]) => Ok(None),
            Some(values) => Ok(Some(op.reduce_on_cpu(self.level, values))),
            None => self.total_near_gpu(input, op),
        }
    }

    #[inline(never)]
    fn total_near_gpu<T: Element>(
        &self,
        input: Slice<'_, T>,
        op: &impl Associative<T>,
    ) -> Result<Option<T>> {
        let gpu = self.gpu_for(op.builtin())?;
        if input.is_empty() {
            return Ok(None);
        }
        self.with_placed(input, gpu.is_some(), |input| {
            let Some((gpu, builtin)) = gpu else {
                return Ok(input.on_host().map(|values| op.reduce_on_cpu(self.level, values)));
            };
            let job = Job {
                builtin,
                input: input.address.cast(),
                output: std::ptr::null_mut(),
                len: input.len(),
            };
            let join = |a: u64, b: u64| op.apply(T::from_word(a), T::from_word(b)).to_word();
            // SAFETY: the input has been placed in this GPU's memory.
            let word = unsafe {
                if gpu.vendor.takes_scan_or_reduce(builtin) {
                    gpu.context.vendor_reduce(&job)
                } else {
                    gpu.context.reduce(&job, &join)
                }
            };
            Ok(Some(T::from_word(word?)))
        })
    }
}
