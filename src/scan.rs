//! Scans.

use crate::call::{Builtin, Start};
use crate::cpu::{Level, Pass};
use crate::device::Gpu;
use crate::gpu::Job;
use crate::ops::{Associative, Sum};
use crate::placement::Rewrite;
use crate::{Element, Input, InputOrInPlace, Number, Output, Queue, Result};

impl Queue {
    /// Running totals: `output[i]` combines `input[0..=i]`.
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, ops::Max};
    ///
    /// let mut peaks = [3, 1, 4, 1, 5];
    /// Queue::auto()?.inclusive_scan(InPlace, &mut peaks, Max)?;
    /// assert_eq!(peaks, [3, 3, 4, 4, 5]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The lengths differ, a buffer is on another device, or scratch memory cannot be had.
    #[inline]
    #[doc(alias = "partial_sum", alias = "prefix_sum")]
    pub fn inclusive_scan<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.rewrite(
            input.view_unless_in_place(),
            output.view_mut(),
            &self.scan(Start::Inclusive(None), op),
        )
    }

    /// Running totals after a first value: `output[i]` combines `init` and `input[0..=i]`.
    ///
    /// # Errors
    /// As for [`inclusive_scan`](Self::inclusive_scan).
    #[inline]
    pub fn inclusive_scan_from<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.rewrite(
            input.view_unless_in_place(),
            output.view_mut(),
            &self.scan(Start::Inclusive(Some(init)), op),
        )
    }

    /// Totals of what comes before: `output[i]` combines `init` and `input[0..i]`.
    ///
    /// ```
    /// use scanfold::{Queue, ops::Sum};
    ///
    /// let mut offsets = [0; 3];
    /// Queue::auto()?.exclusive_scan(&[2, 7, 1], &mut offsets, 0, Sum)?;
    /// assert_eq!(offsets, [0, 2, 9]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`inclusive_scan`](Self::inclusive_scan).
    #[inline]
    pub fn exclusive_scan<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.rewrite(
            input.view_unless_in_place(),
            output.view_mut(),
            &self.scan(Start::Exclusive(init), op),
        )
    }

    /// [`inclusive_scan`](Self::inclusive_scan) into a new `Vec`, or a new buffer for a buffer.
    ///
    /// # Errors
    /// Memory cannot be had, or the buffer is on another device.
    #[inline]
    pub fn scanned<I: Input>(&self, input: I, op: impl Associative<I::Item>) -> Result<I::Owned> {
        self.rewritten(input, &self.scan(Start::Inclusive(None), op))
    }

    /// [`exclusive_scan`](Self::exclusive_scan) into a new `Vec`, or a new buffer for a buffer.
    ///
    /// # Errors
    /// As for [`scanned`](Self::scanned).
    #[inline]
    pub fn scanned_exclusive<I: Input>(
        &self,
        input: I,
        init: I::Item,
        op: impl Associative<I::Item>,
    ) -> Result<I::Owned> {
        self.rewritten(input, &self.scan(Start::Exclusive(init), op))
    }

    /// Running sums: [`scanned`](Self::scanned) with [`Sum`].
    ///
    /// # Errors
    /// As for [`scanned`](Self::scanned).
    #[inline]
    pub fn cumsum<I: Input<Item: Number>>(&self, input: I) -> Result<I::Owned> {
        self.scanned(input, Sum)
    }

    #[inline(always)]
    fn scan<T, O>(&self, start: Start<T>, op: O) -> Scan<T, O> {
        Scan { level: self.level, start, op }
    }
}

struct Scan<T, O> {
    level: Level,
    start: Start<T>,
    op: O,
}

impl<T: Element, O: Associative<T>> Rewrite<T> for Scan<T, O> {
    fn builtin(&self) -> Option<Builtin> {
        self.op.builtin()
    }

    #[inline]
    fn on_cpu(&self, pass: Pass<'_, T>) {
        self.op.scan_on_cpu(self.level, pass, self.start);
    }

    unsafe fn on_gpu(&self, gpu: &Gpu, job: &Job) -> Result<()> {
        let start = self.start.map(T::to_word);
        // SAFETY: passed on to the caller.
        unsafe {
            if gpu.vendor.takes_scan_or_reduce(job.builtin) {
                gpu.context.vendor_scan(job, start)
            } else {
                gpu.context.scan(job, start)
            }
        }
    }
}
