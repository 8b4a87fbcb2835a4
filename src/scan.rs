//! Scans.

use crate::call::{Builtin, Start};
use crate::cpu::kernels::Kernels;
use crate::cpu::staged::Flow;
use crate::cpu::{Level, Pass, Prefix};
use crate::device::Gpu;
use crate::element::read_bytes;
use crate::ends::{Ends, Total};
use crate::gpu::Program;
use crate::gpu::bindings::{SF_SCAN, SF_TOTAL_OMITS_INIT};
use crate::gpu::tuning::PAIRED_FROM_BYTES;
use crate::ops::{Associative, Sum};
use crate::rewrite::{Aliasing, Rewrite, Sides};
use crate::source::{Sink, Source};
use crate::staging::Parts;
use crate::windows::Reach;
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
        self.scan_to_host(source, sink, start, false, op).map(drop)
    }

    /// Returns the total, with init, if it is wanted and there are elements.
    #[inline(always)]
    pub(crate) fn scan_to_host<T: Element>(
        &self,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        start: Start<T>,
        wants_total: bool,
        op: impl Associative<T>,
    ) -> Result<Option<T>> {
        let level = self.level;
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            let (source, sink, start) = crate::widening::widened(source, sink, start);
            let total = self.rewrite(
                source,
                sink,
                &Scan { level, start, wants_total, ends: None, op: Sum },
            )?;
            return Ok(total.and_then(Total::on_host).map(crate::widening::narrow));
        }
        self.rewrite(source, sink, &Scan { level, start, wants_total, ends: None, op })
            .map(|total| total.and_then(Total::on_host))
    }
}

pub struct Scan<'a, T, O> {
    pub level: Level,
    /// With `ends`, its init is a placeholder.
    pub start: Start<T>,
    pub wants_total: bool,
    pub ends: Option<&'a Ends<'a, T>>,
    pub op: O,
}

impl<T: Element, O: Associative<T>> Scan<'_, T, O> {
    fn builtin(&self) -> Option<Builtin> {
        self.op.builtin().filter(Builtin::is_associative)
    }

    #[inline(always)]
    fn start_on_host(&self) -> Result<Start<T>> {
        let init = self.ends.map_or(Ok(None), Ends::init_on_host)?;
        Ok(self.start.map(|own| init.unwrap_or(own)))
    }

    /// The host hands each part its carry. Those of a built-in operator follow the float order.
    ///
    /// # Safety
    /// As for `on_gpu`.
    unsafe fn chain(&self, gpu: &Gpu, parts: Parts<'_>) -> Result<T> {
        let (start, join) = (self.start_on_host()?, |a: T, b: T| self.op.apply(a, b));
        let (mut tree, mut carry) = (Prefix::new(start.init()), start.init());
        // SAFETY: passed on to the caller.
        unsafe {
            parts.for_each(&mut |mut job| {
                job.set_start(Start::new(start.is_exclusive(), carry));
                job.args.flags |= SF_TOTAL_OMITS_INIT;
                let total = read_bytes(&gpu.context.scan_with_total(job)?);
                carry = Some(if self.builtin().is_some() { tree.push(total, join) } else { total });
                Ok(())
            })
        }?;
        gpu.fault.take()?;
        let with_init = |total: T| start.init().map_or(total, |init| join(init, total));
        Ok(tree.total(join).map(with_init).or(carry).expect("there is a part"))
    }
}

impl<T: Element, O: Associative<T>> Rewrite<T> for Scan<'_, T, O> {
    type Outcome = Total<T>;

    #[inline(always)]
    fn on_cpu(&self, pass: Pass<'_, T>) -> Result<Total<T>> {
        let start = self.start_on_host()?;
        Ok(Total::OnHost(
            self.op.cpu_kernels().scan(self.level, pass, start, |a, b| self.op.apply(a, b)),
        ))
    }

    fn on_cpu_staged(&self, flow: Flow<'_, T>) -> Result<Total<T>> {
        let start = self.start_on_host()?;
        Ok(Total::OnHost(
            self.op.cpu_kernels().scan_staged(self.level, flow, start, |a, b| self.op.apply(a, b)),
        ))
    }

    fn reach(&self) -> Reach {
        Reach::Own
    }

    fn describe(&self, program: &mut Program, sides: Sides, len: usize) -> String {
        let Sides { input, output, are_plain } = sides;
        if let Some(builtin) = self.builtin() {
            let (op, input) = program.builtin(builtin, input, are_plain);
            return program.name(|_| format!("Scan, {op}, {input}, {output}"));
        }
        let op = program.custom(&self.op);
        let suits_pairs = are_plain && matches!(size_of::<T>(), 4 | 8 | 16) && align_of::<T>() >= 4;
        let is_paired = program.varies(suits_pairs && len >= PAIRED_FROM_BYTES / size_of::<T>());
        let cuts = if is_paired { "WholeInPairs" } else { "Whole" };
        program.name(|_| format!("TileScan, {op}, {input}, {output}, {cuts}"))
    }

    unsafe fn on_gpu(&self, gpu: &Gpu, parts: Parts<'_>, aliasing: Aliasing) -> Result<Total<T>> {
        // SAFETY: passed on to the caller. Ends are an element each, on this GPU.
        unsafe {
            if self.wants_total || !parts.is_whole() {
                return self.chain(gpu, parts).map(Total::OnHost);
            }
            let mut job = parts.into_whole();
            job.set_start(self.start);
            self.ends.inspect(|ends| ends.give_to(&mut job));
            let is_ordinary = aliasing.are_plain && self.ends.is_none();
            match self
                .builtin()
                .filter(|builtin| is_ordinary && gpu.vendor.takes_scan_or_reduce(*builtin))
            {
                Some(builtin) => gpu.context.run_vendor(SF_SCAN, builtin, job.args)?,
                None => gpu.context.scan(job)?,
            }
        }
        Ok(Total::OnDevice)
    }
}
