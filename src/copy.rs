//! Copies, which also evaluate a lazy input.

use crate::buffer::host_is_full;
use crate::cpu::staged::Flow;
use crate::cpu::{self, Pass};
use crate::device::Gpu;
use crate::gpu::Program;
use crate::placement::Operands;
use crate::rewrite::{Aliasing, Rewrite, Sides};
use crate::source::{Sink, Source};
use crate::staging::{Parts, Staging};
use crate::windows::Reach;
use crate::{Buffer, Element, Input, InputOrInPlace, Output, Queue, Result, constant};

impl Queue {
    /// Copies `input` into a new buffer.
    ///
    /// # Errors
    /// The device is out of memory, or `input` is a buffer on another device.
    pub fn upload<T: Element>(&self, input: impl Input<Item = T>) -> Result<Buffer<T>> {
        // SAFETY: a copy that succeeds writes every element.
        unsafe { self.allocate_like(input, |input, output| self.copy(input, output)) }
    }

    /// Copies between buffers and host slices, in any direction. With a lazy input, it is an
    /// element-wise transform.
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, map, op};
    ///
    /// let q = Queue::auto()?;
    /// let mut x = q.zeros::<u8>(3)?;
    /// q.copy(&[7, 8], x.slice_mut(1..)?)?;
    /// q.copy(map(InPlace, op!(|v: u8| v + 1)), &mut x)?;
    /// assert_eq!(x.to_vec()?, [1, 8, 9]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The lengths differ, or a buffer is on another device.
    pub fn copy<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
    ) -> Result<()> {
        self.copy_between(input.into_source(), output.as_sink())
    }

    /// Sets every element.
    ///
    /// # Errors
    /// The buffer is on another device.
    #[doc(alias = "memset")]
    pub fn fill<T: Element>(&self, mut output: impl Output<Item = T>, value: T) -> Result<()> {
        let sink = output.as_sink();
        self.leaving_slices().copy_between(constant(value, self.room_in(&sink)?), sink)
    }

    /// Collects any iterator into a new buffer.
    ///
    /// ```
    /// let q = scanfold::Queue::auto()?;
    /// let lengths = q.upload_iter("a few short words".split(' ').map(str::len))?;
    /// assert_eq!(q.cumsum(&lengths)?.to_vec()?, [1, 4, 9, 14]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The host or the device is out of memory.
    #[doc(alias = "collect", alias = "from_iter")]
    pub fn upload_iter<T: Element>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> Result<Buffer<T>> {
        let values = collected(values.into_iter())?;
        if self.device().gpu.is_some() { self.upload(values) } else { Ok(self.host_buffer(values)) }
    }

    /// Copies any iterator that has the output's length.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy). A longer iterator is read only as far as its first extra element.
    pub fn copy_iter<T: Element>(
        &self,
        values: impl IntoIterator<Item = T>,
        mut output: impl Output<Item = T>,
    ) -> Result<()> {
        let sink = output.as_sink();
        let values = collected(values.into_iter().take(self.room_in(&sink)? + 1))?;
        self.leaving_slices().copy_between(values, sink)
    }

    fn room_in(&self, sink: &impl Sink) -> Result<usize> {
        let mut operands = Operands::new(self);
        sink.list_outputs(&mut operands)?;
        Ok(operands.arrays.outputs[0].len)
    }

    pub(crate) fn copy_between<T: Element, S: Source<Value = T>, K: Sink<Value = T>>(
        &self,
        source: S,
        sink: K,
    ) -> Result<()> {
        if const { !S::IS_PLAIN || !K::IS_PLAIN } {
            return self.rewrite(source, sink, &Evaluate).map(drop);
        }
        let operands = Operands::for_rewrite(self, &source, &sink)?;
        if operands.reads_output {
            return Ok(());
        }
        let staging = Staging::new(&operands, false)?;
        // SAFETY: the two have one type and length, and the output is borrowed exclusively.
        unsafe { staging.arrays.outputs[0].copy_from(staging.arrays.inputs[0]) }?;
        staging.finish()
    }
}

/// `collect` would abort on an iterator that is too long.
fn collected<T>(mut values: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut all: Vec<T> = Vec::new();
    while let Some(next) = values.next() {
        let wanted = values.size_hint().0.saturating_add(1);
        all.try_reserve(wanted).map_err(|_| host_is_full(wanted.saturating_mul(size_of::<T>())))?;
        all.push(next);
        let room = all.capacity() - all.len();
        all.extend(values.by_ref().take(room));
        if all.len() < all.capacity() {
            break;
        }
    }
    Ok(all)
}

struct Evaluate;

impl<T: Element> Rewrite<T> for Evaluate {
    type Outcome = ();

    fn on_cpu(&self, pass: Pass<'_, T>) -> Result<()> {
        cpu::copy(pass);
        Ok(())
    }

    fn on_cpu_staged(&self, flow: Flow<'_, T>) -> Result<()> {
        let threads = flow.feed.threads();
        flow.for_each(threads, flow.feed.chunks(threads), |_, pass| cpu::copy(pass));
        Ok(())
    }

    fn reach(&self) -> Reach {
        Reach::Own
    }

    fn describe(
        &self,
        program: &mut Program,
        Sides { input, output, .. }: Sides,
        _: usize,
    ) -> String {
        program.name(|_| format!("TileCopy, {input}, {output}"))
    }

    unsafe fn on_gpu(&self, gpu: &Gpu, parts: Parts<'_>, _: Aliasing) -> Result<()> {
        // SAFETY: passed on to the caller. No tile reads beyond itself.
        unsafe { parts.for_each(&mut |job| gpu.context.tiles(job, false)) }
    }
}
