//! Validates a call's operands, decides where it runs, and moves whatever is elsewhere.

use crate::buffer::host_is_full;
use crate::cpu::staged::{self, Feed};
use crate::device::Gpu;
use crate::gpu::bindings::SF_ARRAYS;
use crate::gpu::{Job, Memory, Program};
use crate::report::record_fallback;
use crate::source::{Cursor, Source};
use crate::untyped::Untyped;
use crate::{Device, Element, Error, Queue, Result};
use arrayvec::ArrayVec;
use std::mem::MaybeUninit;
use std::ops::Range;

const INPUTS: usize = SF_ARRAYS as usize;
const OUTPUTS: usize = 2;

/// The arrays of one call. Outputs are listed first, so that `InPlace` can name one.
pub struct Operands<'a> {
    queue: &'a Queue,
    inputs: ArrayVec<Untyped<'a>, INPUTS>,
    outputs: ArrayVec<Untyped<'a>, OUTPUTS>,
    len: Option<usize>,
    /// Whether the output's values are needed where the call runs.
    pub reads_output: bool,
    /// Whether the call has one array on each side, and may as well run in place.
    pub may_share: bool,
}

/// The operands, where the call runs.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub inputs: [*const u8; INPUTS],
    pub outputs: [*mut u8; OUTPUTS],
}

// SAFETY: these are only numbers. Whoever dereferences one answers for it.
unsafe impl Sync for Addresses {}

impl<'a> Operands<'a> {
    #[inline]
    pub fn new(queue: &'a Queue) -> Self {
        let (inputs, outputs) = Default::default();
        Self { queue, inputs, outputs, len: None, reads_output: false, may_share: false }
    }

    #[inline]
    pub fn add_source<S: Source>(&mut self, source: &'a S) -> Result<()> {
        source.list_inputs(self)
    }

    #[inline]
    pub fn add_input(&mut self, array: Untyped<'a>) -> Result<()> {
        self.expect_len(array.len)?;
        self.add_table(array)
    }

    /// An input with a length of its own.
    #[inline]
    pub fn add_table(&mut self, array: Untyped<'a>) -> Result<()> {
        self.inputs.try_push(array).map_err(|_| Error::TooManyArrays)?;
        self.queue.check_device(array.device)
    }

    #[inline]
    pub fn add_output(&mut self, array: Untyped<'a>) -> Result<()> {
        self.outputs.push(array);
        self.queue.check_device(array.device)
    }

    pub fn add_output_as_input<T: Element>(&mut self) -> Result<()> {
        let output = self.outputs[0];
        if (output.element.id)() != std::any::TypeId::of::<T>() {
            return Err(Error::InPlaceType {
                read: std::any::type_name::<T>(),
                output: (output.element.name)(),
            });
        }
        self.reads_output = true;
        self.add_input(output)
    }

    #[inline]
    pub fn expect_len(&mut self, len: usize) -> Result<()> {
        match *self.len.get_or_insert(len) {
            first if first == len => Ok(()),
            first => Err(Error::InputsDiffer { first, other: len }),
        }
    }

    /// The input's length.
    #[inline]
    pub fn len(&self) -> usize {
        self.len.unwrap_or(0)
    }

    /// Fails unless each output has this length.
    #[inline]
    pub fn expect_outputs(&self, len: usize) -> Result<()> {
        let wrong = self.outputs.iter().find(|output| output.len != len);
        wrong.map_or(Ok(()), |output| Err(Error::LengthMismatch { input: len, output: output.len }))
    }

    /// Fails unless the outputs have one element for each line or, if `may_be_longer`, all have one
    /// length. Returns that length.
    pub fn expect_lines(&self, lines: usize, may_be_longer: bool) -> Result<usize> {
        let lines = if may_be_longer { self.outputs[0].len } else { lines };
        let wrong = self.outputs.iter().find(|output| output.len != lines);
        wrong.map_or(Ok(lines), |output| Err(Error::LineCount { lines, output: output.len }))
    }

    /// Where the next input's address will be.
    pub fn next_slot(&self) -> usize {
        self.inputs.len()
    }

    /// Runs the call on the GPU with the kernel that `describe` names, or else on the CPU. With no
    /// elements to read or write, it only finds the kernel.
    ///
    /// The type of `describe` is the kernel's key, so the name must depend only on types and on what
    /// `Program::varies` is told.
    #[inline]
    pub fn run<R, D: Fn(&mut Program) -> String>(
        &self,
        describe: D,
        on_cpu: impl FnOnce(&Addresses) -> Result<R>,
        on_gpu: impl FnOnce(&Gpu, Job) -> Result<R>,
    ) -> Result<Option<R>> {
        #[cfg(all(test, any(scanfold_cuda, scanfold_hip)))]
        crate::gpu::compile_tests::compile_if_wanted(&describe);
        let is_near_gpu =
            self.queue.sends_slices || self.arrays().any(|array| array.gpu().is_some());
        let job =
            if is_near_gpu { self.queue.job_for(typeid::of::<D>(), &describe)? } else { None };
        if self.len() == 0 && self.outputs.iter().all(|output| output.len == 0) {
            return Ok(None);
        }
        if !is_near_gpu {
            return on_cpu(&self.addresses()).map(Some);
        }
        let staging = self.stage(job.as_ref().map(|_| self.queue.device()))?;
        let addresses = staging.placed.addresses();
        let result = match job {
            None => on_cpu(&addresses),
            Some((gpu, mut job)) => {
                job.args.arrays = addresses.inputs.map(|address| address.cast());
                [job.args.output, job.args.second_output] =
                    addresses.outputs.map(|address| address.cast());
                job.args.count = self.len() as u64;
                job.args.output_count = self.outputs.first().map_or(0, |output| output.len as u64);
                on_gpu(gpu, job)
            }
        }?;
        for (output, placed) in self.outputs.iter().zip(&staging.placed.outputs) {
            if output.address != placed.address {
                // SAFETY: the output is borrowed exclusively, and the call has written its copy.
                unsafe { output.copy_from(*placed) }?;
            }
        }
        Ok(Some(result))
    }

    #[inline]
    fn arrays(&self) -> impl Iterator<Item = &Untyped<'a>> {
        self.inputs.iter().chain(&self.outputs)
    }

    #[inline]
    fn addresses(&self) -> Addresses {
        let address =
            |array: Option<&Untyped<'_>>| array.map_or(std::ptr::null_mut(), |array| array.address);
        Addresses {
            inputs: std::array::from_fn(|slot| address(self.inputs.get(slot)).cast_const()),
            outputs: std::array::from_fn(|slot| address(self.outputs.get(slot))),
        }
    }

    /// Makes a copy on `device`, or on the host, of each array that is not there.
    fn stage(&self, device: Option<&'a Device>) -> Result<Staging<'a>> {
        let mut staging = Staging { placed: Self::new(self.queue), copies: Vec::new() };
        let is_misplaced = |array: &Untyped<'_>| array.gpu().is_some() != device.is_some();
        for input in &self.inputs {
            let placed =
                if is_misplaced(input) { staging.copy_of(*input, device, true)? } else { *input };
            staging.placed.inputs.push(placed);
        }
        for output in &self.outputs {
            let placed = match self.inputs.first() {
                _ if !is_misplaced(output) => *output,
                Some(input) if self.may_share && is_misplaced(input) => staging.placed.inputs[0],
                _ => staging.copy_of(*output, device, self.reads_output)?,
            };
            staging.placed.outputs.push(placed);
        }
        Ok(staging)
    }
}

#[derive(Clone, Copy)]
#[repr(align(128))]
struct Aligned(#[allow(dead_code)] MaybeUninit<[u8; 128]>);

struct Staging<'a> {
    placed: Operands<'a>,
    /// The original, its copy, and the copy's memory on one side or the other.
    copies: Vec<(Untyped<'a>, Untyped<'a>, Vec<Aligned>, Option<Memory>)>,
}

impl<'a> Staging<'a> {
    /// An array that a call names twice is copied once.
    fn copy_of(
        &mut self,
        array: Untyped<'a>,
        device: Option<&'a Device>,
        is_read: bool,
    ) -> Result<Untyped<'a>> {
        let is_same = |other: &Untyped<'_>| {
            (other.address, other.len, (other.element.id)())
                == (array.address, array.len, (array.element.id)())
        };
        if let Some((_, copy, ..)) = self.copies.iter().find(|known| is_same(&known.0)) {
            return Ok(*copy);
        }
        let (bytes, mut host) = (array.bytes(), Vec::<Aligned>::new());
        let gpu = device.and_then(|device| device.gpu.as_ref());
        let memory = gpu.map(|gpu| gpu.context.allocate(bytes)).transpose()?;
        if memory.is_none() {
            host.try_reserve_exact(bytes.div_ceil(size_of::<Aligned>()))
                .map_err(|_| host_is_full(bytes))?;
        }
        let address =
            memory.as_ref().map_or(host.as_mut_ptr().cast(), |memory| memory.address().cast());
        let copy = Untyped { address, device, ..array };
        if is_read {
            // SAFETY: the memory is new, aligned for any element, and as large as the array.
            unsafe { copy.copy_from(array) }?;
        }
        self.copies.push((array, copy, host, memory));
        Ok(copy)
    }
}

impl Queue {
    #[inline(always)]
    pub(crate) fn check_device(&self, device: Option<&Device>) -> Result<()> {
        match device {
            Some(device) if !device.shares_memory_with(self.device()) => Err(Error::WrongDevice {
                buffer: device.id().to_owned(),
                queue: self.device().id().to_owned(),
            }),
            _ => Ok(()),
        }
    }

    /// The queue's GPU and its kernel, or `None` if the CPU must take the call.
    fn job_for(
        &self,
        key: std::any::TypeId,
        describe: &dyn Fn(&mut Program) -> String,
    ) -> Result<Option<(&Gpu, Job)>> {
        let Some(gpu) = &self.device().gpu else { return Ok(None) };
        let reason = match gpu.context.job(key, describe)? {
            Ok(job) => return Ok(Some((gpu, job))),
            Err(reason) => reason,
        };
        if self.is_strict {
            return Err(Error::Unsupported { device: self.device().id().to_owned(), reason });
        }
        record_fallback(self.device().id(), reason);
        Ok(None)
    }

    /// Calls `read` with `source` as the CPU's kernels take it.
    ///
    /// # Safety
    /// `arrays` must start with the host addresses of the arrays that it listed, whose length is `len`.
    #[inline(always)]
    pub(crate) unsafe fn with_feed<S: Source, R>(
        &self,
        source: &S,
        (addresses, first_slot): (&Addresses, usize),
        len: usize,
        output_is_reversed: impl Fn() -> bool + Sync,
        read: impl FnOnce(Feed<'_, S::Value>) -> R,
    ) -> R {
        let fill = |range: Range<usize>, to: *mut u8| {
            // A copy, which LLVM can tell that the loop leaves alone.
            let (addresses, reversed) = (*addresses, &output_is_reversed);
            // SAFETY: a feed asks only for positions within `len`, and gives room for them.
            unsafe {
                staged::fill(
                    self.level,
                    range,
                    to,
                    #[inline(always)]
                    move |at| {
                        source.element_at(
                            &addresses.inputs[first_slot..],
                            Cursor::new(at, len, reversed()),
                        )
                    },
                );
            }
        };
        let is_array = S::IS_PLAIN && !output_is_reversed();
        // SAFETY: `fill` writes each element that it is asked for, and a plain source is its array.
        read(unsafe {
            Feed::new(len, &fill).of_array(is_array.then(|| addresses.inputs[first_slot]))
        })
    }
}
