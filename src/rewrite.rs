//! Runs the algorithms that write one element for each that they read.

use crate::cpu::Pass;
use crate::cpu::staged::{self, Flow, Outlet};
use crate::device::Gpu;
use crate::gpu::{Job, Program, VendorUse};
use crate::operand::Owner;
use crate::placement::{Addresses, Operands};
use crate::source::{Cursor, Sink, Source};
use crate::staging::Parts;
use crate::windows::Reach;
use crate::{Element, Error, Input, Queue, Result, SliceMut};
use std::ops::Range;

/// The device's types for a call's input and output.
pub struct Sides {
    pub input: String,
    pub output: String,
    /// Whether both are arrays as they are.
    pub are_plain: bool,
}

impl Sides {
    pub fn describe<S: Source, K: Sink>(program: &mut Program, source: &S, sink: &K) -> Self {
        program.output_is_reversed = K::IS_REVERSED;
        program.admit::<S::Value>();
        let (input, output) = (source.describe_input(program), sink.describe_output(program));
        Self { input, output, are_plain: S::IS_PLAIN && K::IS_PLAIN }
    }
}

/// On the CPU it must write every element, and read none of the output first unless it is the input.
pub trait Rewrite<T> {
    type Outcome;

    fn on_cpu(&self, pass: Pass<'_, T>) -> Result<Self::Outcome>;
    fn on_cpu_staged(&self, flow: Flow<'_, T>) -> Result<Self::Outcome>;
    fn reach(&self) -> Reach;
    /// The name of the kernel for `len` elements.
    fn describe(&self, program: &mut Program, sides: Sides, len: usize) -> String;
    /// # Safety
    /// The parts must have the kernel that `describe` named, and arrays that suit it.
    unsafe fn on_gpu(
        &self,
        gpu: &Gpu,
        parts: Parts<'_>,
        aliasing: Aliasing,
    ) -> Result<Self::Outcome>;
}

#[derive(Clone, Copy)]
pub struct Aliasing {
    /// Whether both sides are arrays as they are.
    pub are_plain: bool,
    reads_output: bool,
}

impl Aliasing {
    pub fn is_in_place(self, job: &Job) -> bool {
        self.reads_output || job.args.arrays[0] == job.args.output.cast_const()
    }
}

impl Queue {
    /// `None` if there are no elements.
    #[inline(always)]
    pub(crate) fn rewrite<T: Element, A: Rewrite<T>>(
        &self,
        source: impl Source<Value = T>,
        mut sink: impl Sink<Value = T>,
        algorithm: &A,
    ) -> Result<Option<A::Outcome>> {
        if let Some(mut output) = sink.as_plain()
            && let Some(input) = source.as_plain(Some(output.shared))
            && !self.sends_slices
            && input.home.is_host_memory()
            && output.shared.home.is_host_memory()
        {
            if input.len() != output.len() {
                return Err(Error::LengthMismatch { input: input.len(), output: output.len() });
            }
            self.check_home(input.home)?;
            self.check_home(output.shared.home)?;
            if output.is_empty() {
                return Ok(None);
            }
            // SAFETY: both are host memory of one length. Borrowing keeps them disjoint, unless
            // the input is the output itself.
            return algorithm
                .on_cpu(unsafe { Pass::new(input.address, output.address(), input.len()) })
                .map(Some);
        }
        self.rewrite_anywhere(&source, &sink, algorithm)
    }

    #[inline(never)]
    fn rewrite_anywhere<T: Element, S: Source<Value = T>, K: Sink<Value = T>, A: Rewrite<T>>(
        &self,
        source: &S,
        sink: &K,
        algorithm: &A,
    ) -> Result<Option<A::Outcome>> {
        let mut operands = Operands::for_rewrite(self, source, sink)?;
        operands.may_share = S::IS_PLAIN && K::IS_PLAIN;
        let (len, reads_output) = (operands.len(), operands.reads_output);
        let describe = |program: &mut Program| {
            let sides = Sides::describe(program, source, sink);
            algorithm.describe(program, sides, len)
        };
        // SAFETY: these are the listed arrays, on the host. Plain ones are equal or disjoint.
        let on_cpu = |addresses: &Addresses| unsafe {
            if const { S::IS_PLAIN && K::IS_PLAIN }
                && !(const { S::MAY_HAVE_GAPS } && operands.feeds_past_gaps)
            {
                algorithm.on_cpu(Pass::new(
                    addresses.inputs[0].cast(),
                    addresses.outputs[0].cast(),
                    len,
                ))
            } else {
                self.with_flow(source, sink, addresses, (len, reads_output), |flow| {
                    algorithm.on_cpu_staged(flow)
                })
            }
        };
        let aliasing = Aliasing { are_plain: operands.may_share, reads_output };
        // SAFETY: the parts have the described kernel, and the listed arrays on their GPU.
        let on_gpu =
            |gpu: &Gpu, parts: Parts<'_>| unsafe { algorithm.on_gpu(gpu, parts, aliasing) };
        operands.run_in_parts(self.windows_for(algorithm.reach()), describe, on_cpu, on_gpu)
    }

    /// A queue that names a vendor's library gives it whole arrays.
    #[inline]
    pub(crate) fn windows_for(&self, reach: Reach) -> Option<Reach> {
        let is_vendors = self.sends_slices
            && self.device().gpu.as_ref().is_some_and(|gpu| gpu.vendor == VendorUse::Always);
        (!is_vendors).then_some(reach)
    }

    /// Calls `run` with `source` and `sink` as the CPU's kernels take them.
    ///
    /// # Safety
    /// `addresses` must be those of the arrays that they listed, on the host, and `len` their length.
    #[inline(always)]
    pub(crate) unsafe fn with_flow<T: Element, S: Source<Value = T>, K: Sink<Value = T>, R>(
        &self,
        source: &S,
        sink: &K,
        addresses: &Addresses,
        (len, reads_output): (usize, bool),
        run: impl FnOnce(Flow<'_, T>) -> R,
    ) -> R {
        let drain = |range: Range<usize>, from: *const u8| {
            let addresses = *addresses;
            // SAFETY: a flow drains each position within `len` once, from that many results.
            unsafe {
                staged::drain(
                    self.level,
                    range,
                    from,
                    #[inline(always)]
                    move |at, value| {
                        sink.put(&addresses.outputs, Cursor::new(at, len, false), value);
                    },
                );
            }
        };
        let outlet = if const { K::IS_PLAIN } {
            Outlet::Array(addresses.outputs[0])
        } else {
            Outlet::Lazy(&drain)
        };
        // SAFETY: passed on to the caller. The sink is borrowed from an exclusive borrow.
        unsafe {
            self.with_feed(
                source,
                (addresses, 0),
                len,
                || K::IS_REVERSED,
                |feed| run(Flow::new(feed, outlet, reads_output)),
            )
        }
    }

    /// Calls `write`, which must write every element, on a new `Vec` or buffer as long as `input`.
    ///
    /// # Safety
    /// As for `Storage::filled`.
    #[inline]
    pub(crate) unsafe fn allocate_like<I: Input, O: Owner<I::Item>>(
        &self,
        input: I,
        write: impl FnOnce(I, SliceMut<'_, I::Item>) -> Result<()>,
    ) -> Result<O> {
        let len = self.len_of(&input)?;
        // SAFETY: passed on to the caller.
        unsafe { O::filled(self, len, |output| write(input, output)) }
    }

    #[inline]
    pub(crate) fn len_of(&self, input: &impl Input) -> Result<usize> {
        let mut operands = Operands::new(self);
        operands.add_source(input)?;
        Ok(operands.len())
    }
}

impl<'a> Operands<'a> {
    #[inline]
    pub fn for_rewrite(
        queue: &'a Queue,
        source: &'a impl Source,
        sink: &'a impl Sink,
    ) -> Result<Self> {
        let mut operands = Self::new(queue);
        sink.list_outputs(&mut operands)?;
        operands.add_fed(source)?;
        operands.expect_outputs(operands.len())?;
        Ok(operands)
    }
}
