//! Runs the algorithms that write one element for each that they read.

use crate::call::Builtin;
use crate::cpu::Pass;
use crate::cpu::staged::{self, Flow, Outlet};
use crate::device::Gpu;
use crate::gpu::{Job, Program};
use crate::operand::Owner;
use crate::placement::{Addresses, Operands};
use crate::source::{Cursor, Sink, Source};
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
    fn on_cpu(&self, pass: Pass<'_, T>);
    fn on_cpu_staged(&self, flow: Flow<'_, T>);
    /// The kernel's name.
    fn describe(&self, program: &mut Program, sides: Sides) -> String;
    fn builtin(&self) -> Option<Builtin>;
    /// `plain` is the operator if it is built in and both sides are plain.
    ///
    /// # Safety
    /// The job must have the kernel that `describe` named, and arrays that suit it.
    unsafe fn on_gpu(
        &self,
        gpu: &Gpu,
        job: Job,
        plain: Option<Builtin>,
        in_place: bool,
    ) -> Result<()>;
}

impl Queue {
    #[inline(always)]
    pub(crate) fn rewrite<T: Element>(
        &self,
        source: impl Source<Value = T>,
        mut sink: impl Sink<Value = T>,
        algorithm: &impl Rewrite<T>,
    ) -> Result<()> {
        if let Some(mut output) = sink.as_plain()
            && let Some(input) = source.as_plain(Some(output.shared))
            && !(self.sends_slices || input.gpu().is_some() || output.shared.gpu().is_some())
        {
            if input.len() != output.len() {
                return Err(Error::LengthMismatch { input: input.len(), output: output.len() });
            }
            self.check_device(input.device)?;
            self.check_device(output.shared.device)?;
            if !output.is_empty() {
                // SAFETY: both are host memory of one length. Borrowing keeps them disjoint, unless
                // the input is the output itself.
                algorithm
                    .on_cpu(unsafe { Pass::new(input.address, output.address(), input.len()) });
            }
            return Ok(());
        }
        self.rewrite_anywhere(&source, &sink, algorithm)
    }

    #[inline(never)]
    fn rewrite_anywhere<T: Element, S: Source<Value = T>, K: Sink<Value = T>>(
        &self,
        source: &S,
        sink: &K,
        algorithm: &impl Rewrite<T>,
    ) -> Result<()> {
        let mut operands = Operands::for_rewrite(self, source, sink)?;
        operands.may_share = S::IS_PLAIN && K::IS_PLAIN;
        let (len, reads_output) = (operands.len(), operands.reads_output);
        let describe = |program: &mut Program| {
            let sides = Sides::describe(program, source, sink);
            algorithm.describe(program, sides)
        };
        let on_cpu = |addresses: &Addresses| {
            if const { S::IS_PLAIN && K::IS_PLAIN } {
                // SAFETY: both are `len` elements on the host, and equal or disjoint.
                algorithm.on_cpu(unsafe {
                    Pass::new(addresses.inputs[0].cast(), addresses.outputs[0].cast(), len)
                });
            } else {
                // SAFETY: these are the listed arrays, on the host.
                unsafe {
                    self.with_flow(source, sink, addresses, (len, reads_output), |flow| {
                        algorithm.on_cpu_staged(flow)
                    })
                };
            }
            Ok(())
        };
        let on_gpu = |gpu: &Gpu, job: Job| {
            let in_place = reads_output || job.args.arrays[0] == job.args.output.cast_const();
            let plain = algorithm.builtin().filter(|_| operands.may_share);
            // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
            unsafe { algorithm.on_gpu(gpu, job, plain, in_place) }
        };
        operands.run(describe, on_cpu, on_gpu).map(drop)
    }

    /// Calls `run` with `source` and `sink` as the CPU's kernels take them.
    ///
    /// # Safety
    /// `addresses` must be those of the arrays that they listed, on the host, and `len` their length.
    #[inline(always)]
    pub(crate) unsafe fn with_flow<T: Element, S: Source<Value = T>, K: Sink<Value = T>>(
        &self,
        source: &S,
        sink: &K,
        addresses: &Addresses,
        (len, reads_output): (usize, bool),
        run: impl FnOnce(Flow<'_, T>),
    ) {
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
            );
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
        operands.add_source(source)?;
        operands.expect_outputs(operands.len())?;
        Ok(operands)
    }
}
