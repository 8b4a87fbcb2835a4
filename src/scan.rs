//! Scans.

use crate::call::{Builtin, Start};
use crate::cpu::kernels::Kernels;
use crate::cpu::staged::Flow;
use crate::cpu::{Level, Pass};
use crate::device::Gpu;
use crate::gpu::bindings::SF_SCAN;
use crate::gpu::{Job, Program};
use crate::ops::{Associative, Sum};
use crate::rewrite::{Rewrite, Sides};
use crate::source::{Sink, Source};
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
        self.scan(input.into_source(), output.as_sink(), Start::Inclusive(None), op)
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
        self.scan(input.into_source(), output.as_sink(), Start::Inclusive(Some(init)), op)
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
        self.scan(input.into_source(), output.as_sink(), Start::Exclusive(init), op)
    }

    /// [`inclusive_scan`](Self::inclusive_scan) into a new `Vec`, or a new buffer for a buffer.
    ///
    /// # Errors
    /// Memory cannot be had, or the buffer is on another device.
    #[inline]
    pub fn scanned<I: Input>(&self, input: I, op: impl Associative<I::Item>) -> Result<I::Owned> {
        // SAFETY: a scan writes every element, and reads only the input.
        unsafe {
            self.allocate_like(input, |input, output| {
                self.scan(input, output, Start::Inclusive(None), op)
            })
        }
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
        // SAFETY: a scan writes every element, and reads only the input.
        unsafe {
            self.allocate_like(input, |input, output| {
                self.scan(input, output, Start::Exclusive(init), op)
            })
        }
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
    fn scan<T: Element>(
        &self,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        start: Start<T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            let (source, sink, start) = crate::widening::widened(source, sink, start);
            return self.rewrite(source, sink, &Scan { level: self.level, start, op: Sum });
        }
        self.rewrite(source, sink, &Scan { level: self.level, start, op })
    }
}

struct Scan<T, O> {
    level: Level,
    start: Start<T>,
    op: O,
}

impl<T: Element, O: Associative<T>> Rewrite<T> for Scan<T, O> {
    #[inline]
    fn on_cpu(&self, pass: Pass<'_, T>) {
        self.op.cpu_kernels().scan(self.level, pass, self.start, |a, b| self.op.apply(a, b));
    }

    fn on_cpu_staged(&self, flow: Flow<'_, T>) {
        self.op.cpu_kernels().scan_staged(self.level, flow, self.start, |a, b| self.op.apply(a, b));
    }

    fn describe(&self, program: &mut Program, Sides { input, output, are_plain }: Sides) -> String {
        if let Some(builtin) = self.op.builtin().filter(Builtin::is_associative) {
            let (op, input) = program.builtin(builtin, input, are_plain);
            return program.name(|_| format!("Scan, {op}, {input}, {output}"));
        }
        let op = program.custom(&self.op);
        program.name(|_| format!("TileScan, {op}, {input}, {output}, Whole"))
    }

    fn builtin(&self) -> Option<Builtin> {
        self.op.builtin().filter(Builtin::is_associative)
    }

    unsafe fn on_gpu(
        &self,
        gpu: &Gpu,
        mut job: Job,
        plain: Option<Builtin>,
        _: bool,
    ) -> Result<()> {
        job.set_start(self.start);
        // SAFETY: passed on to the caller.
        unsafe {
            match plain.filter(|builtin| gpu.vendor.takes_scan_or_reduce(*builtin)) {
                Some(builtin) => gpu.context.run_vendor(SF_SCAN, builtin, job.args),
                None => gpu.context.scan(job),
            }
        }
    }
}
