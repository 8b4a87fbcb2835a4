//! Copies, which also evaluate a lazy input.

use crate::call::Builtin;
use crate::cpu::staged::Flow;
use crate::cpu::{self, Pass};
use crate::device::Gpu;
use crate::gpu::{Job, Program};
use crate::placement::Operands;
use crate::rewrite::{Rewrite, Sides};
use crate::source::{Sink, Source};
use crate::{Buffer, Element, Input, InputOrInPlace, Output, Queue, Result};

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

    pub(crate) fn copy_between<T: Element, S: Source<Value = T>, K: Sink<Value = T>>(
        &self,
        source: S,
        mut sink: K,
    ) -> Result<()> {
        if const { !S::IS_PLAIN || !K::IS_PLAIN } {
            return self.rewrite(source, sink, &Evaluate);
        }
        Operands::for_rewrite(self, &source, &sink)?;
        let (input, output) = (source.as_plain(None), sink.as_plain());
        input.zip(output).map_or(Ok(()), |(input, mut output)| output.copy_from(input))
    }
}

struct Evaluate;

impl<T: Element> Rewrite<T> for Evaluate {
    fn on_cpu(&self, pass: Pass<'_, T>) {
        cpu::copy(pass);
    }

    fn on_cpu_staged(&self, flow: Flow<'_, T>) {
        let threads = flow.feed.threads();
        flow.for_each(threads, flow.feed.chunks(threads), |_, pass| cpu::copy(pass));
    }

    fn describe(&self, program: &mut Program, Sides { input, output, .. }: Sides) -> String {
        program.name(|_| format!("TileCopy, {input}, {output}"))
    }

    fn builtin(&self) -> Option<Builtin> {
        None
    }

    unsafe fn on_gpu(&self, gpu: &Gpu, job: Job, _: Option<Builtin>, _: bool) -> Result<()> {
        // SAFETY: passed on to the caller. No tile reads beyond itself.
        unsafe { gpu.context.tiles(job, false) }
    }
}
