//! Adjacent differences.

use crate::call::Side;
use crate::cpu::staged::Flow;
use crate::cpu::{self, Level, Pass};
use crate::device::Gpu;
use crate::gpu::Program;
use crate::gpu::bindings::{SF_DIFFERENCE, SF_RIGHT};
use crate::ops::{Operator, Sub};
use crate::rewrite::{Aliasing, Rewrite, Sides};
use crate::staging::Parts;
use crate::windows::Reach;
use crate::{Element, Input, InputOrInPlace, Number, Output, Queue, Result};

impl Queue {
    /// `output[i] = op(input[i], input[i - 1])`, with the first element copied. With [`Sub`], it
    /// undoes a running sum.
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, ops::Sub};
    ///
    /// let mut times = [100u64, 103, 110];
    /// Queue::auto()?.adjacent_difference(InPlace, &mut times, Sub)?;
    /// assert_eq!(times, [100, 3, 7]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The lengths differ, a buffer is on another device, or scratch memory cannot be had.
    #[inline]
    #[doc(alias = "SubtractLeft")]
    pub fn adjacent_difference<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.rewrite(input.into_source(), output.as_sink(), &self.difference(Side::Left, op))
            .map(drop)
    }

    /// `output[i] = op(input[i], input[i + 1])`, with the last element copied.
    ///
    /// # Errors
    /// As for [`adjacent_difference`](Self::adjacent_difference).
    #[inline]
    #[doc(alias = "SubtractRight")]
    pub fn adjacent_difference_right<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.rewrite(input.into_source(), output.as_sink(), &self.difference(Side::Right, op))
            .map(drop)
    }

    /// [`adjacent_difference`](Self::adjacent_difference) with [`Sub`] into a new `Vec`, or a new
    /// buffer for a buffer. It has the input's length.
    ///
    /// # Errors
    /// Memory cannot be had, or the buffer is on another device.
    #[inline]
    #[doc(alias = "diff")]
    pub fn differences<I: Input<Item: Number>>(&self, input: I) -> Result<I::Owned> {
        // SAFETY: a difference writes every element, and reads only the input.
        unsafe {
            self.allocate_like(input, |input, output| self.adjacent_difference(input, output, Sub))
        }
    }

    #[inline(always)]
    fn difference<O>(&self, side: Side, op: O) -> Difference<O> {
        Difference { level: self.level, side, op }
    }
}

struct Difference<O> {
    level: Level,
    side: Side,
    op: O,
}

impl<T: Element, O: Operator<T>> Rewrite<T> for Difference<O> {
    type Outcome = ();

    #[inline(always)]
    fn on_cpu(&self, pass: Pass<'_, T>) -> Result<()> {
        cpu::difference::difference(self.level, pass, self.side, &self.op);
        Ok(())
    }

    fn on_cpu_staged(&self, flow: Flow<'_, T>) -> Result<()> {
        cpu::difference::difference_staged(self.level, flow, self.side, &self.op);
        Ok(())
    }

    fn reach(&self) -> Reach {
        if self.side == Side::Right { Reach::Right } else { Reach::Left }
    }

    fn describe(&self, program: &mut Program, sides: Sides, _: usize) -> String {
        let Sides { input, output, are_plain } = sides;
        if let Some(builtin) = self.op.builtin().filter(|_| are_plain) {
            let (op, _) = program.builtin(builtin, input, true);
            return program.name(|_| format!("Difference, {op}"));
        }
        let op = program.custom(&self.op);
        program.name(|_| format!("TileDifference, {op}, {input}, {output}"))
    }

    unsafe fn on_gpu(&self, gpu: &Gpu, parts: Parts<'_>, aliasing: Aliasing) -> Result<()> {
        let for_vendor = self
            .op
            .builtin()
            .filter(|builtin| aliasing.are_plain && gpu.vendor.takes_difference(*builtin));
        // SAFETY: passed on to the caller.
        unsafe {
            parts.for_each(&mut |mut job| {
                job.args.flags |= if self.side == Side::Right { SF_RIGHT } else { 0 };
                let is_in_place = aliasing.is_in_place(&job);
                match for_vendor {
                    Some(builtin) => gpu.context.run_vendor(SF_DIFFERENCE, builtin, job.args),
                    None => gpu.context.tiles(job, is_in_place),
                }
            })
        }
    }
}
