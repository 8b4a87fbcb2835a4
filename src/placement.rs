//! Validates a call's operands, and decides where it runs.

use crate::cpu::staged::{self, Feed};
use crate::device::Gpu;
use crate::gpu::bindings::SF_ARRAYS;
use crate::gpu::{Job, Program};
use crate::home::Home;
use crate::report::record_fallback;
use crate::source::{Cursor, Source};
use crate::staging::{Parts, Staging};
use crate::untyped::{Role, Untyped};
use crate::windows::Reach;
use crate::{Element, Error, Queue, Result};
use arrayvec::ArrayVec;
use std::ops::Range;

const INPUTS: usize = SF_ARRAYS as usize;
const OUTPUTS: usize = 2;
pub const ARRAYS: usize = INPUTS + OUTPUTS;

#[derive(Clone)]
pub struct Arrays<'a> {
    pub inputs: ArrayVec<Untyped<'a>, INPUTS>,
    pub outputs: ArrayVec<Untyped<'a>, OUTPUTS>,
}

/// The arrays of one call. Outputs are listed first, so that `InPlace` can name one.
pub struct Operands<'a> {
    pub queue: &'a Queue,
    pub arrays: Arrays<'a>,
    len: Option<usize>,
    /// That of the arrays being listed.
    role: Role,
    /// Whether the output's values are needed where the call runs.
    pub reads_output: bool,
    /// Whether the call has one array on each side, and may as well run in place.
    pub may_share: bool,
    /// Whether the first input has gaps, and the CPU's feed copies it a block at a time.
    pub feeds_past_gaps: bool,
}

/// The operands, where the call runs.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub inputs: [*const u8; INPUTS],
    pub outputs: [*mut u8; OUTPUTS],
}

// SAFETY: these are only numbers. Whoever dereferences one answers for it.
unsafe impl Sync for Addresses {}

impl Addresses {
    /// The element of `source` at any position. It holds a copy of the addresses, which LLVM can tell
    /// that a loop leaves alone.
    ///
    /// # Safety
    /// From `first_slot` on, these must be the host addresses of the arrays that it listed. Their
    /// length must be `len`, and each position below that.
    #[inline(always)]
    pub unsafe fn elements_of<S: Source>(
        self,
        source: &S,
        first_slot: usize,
        len: usize,
        output_is_reversed: impl Fn() -> bool + Copy + Sync,
    ) -> impl Fn(usize) -> S::Value + Copy + Sync {
        #[inline(always)]
        move |at| {
            let (addresses, cursor) = (&self, Cursor::new(at, len, output_is_reversed()));
            // SAFETY: passed on to the caller.
            unsafe { source.element_at(&addresses.inputs[first_slot..], cursor) }
        }
    }
}

impl<'a> Arrays<'a> {
    /// Each array, the inputs first, with whether it is an output.
    #[inline]
    pub fn with_direction(&self) -> impl Iterator<Item = (Untyped<'a>, bool)> {
        self.inputs
            .iter()
            .map(|input| (*input, false))
            .chain(self.outputs.iter().map(|output| (*output, true)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Untyped<'a>> {
        self.inputs.iter_mut().chain(&mut self.outputs)
    }

    #[inline]
    fn has_any_on_gpu(&self) -> bool {
        self.with_direction().any(|(array, _)| array.home.is_on_gpu())
    }

    #[inline]
    fn are_in_host_memory(&self) -> bool {
        self.with_direction().all(|(array, _)| array.home.is_host_memory())
    }

    #[inline]
    fn addresses(&self) -> Addresses {
        self.addresses_by(|array| array.address)
    }

    #[inline]
    pub fn addresses_by(&self, address_of: impl Fn(&Untyped<'a>) -> *mut u8) -> Addresses {
        let address = |array: Option<&Untyped<'a>>| array.map_or(std::ptr::null_mut(), &address_of);
        Addresses {
            inputs: std::array::from_fn(|slot| address(self.inputs.get(slot)).cast_const()),
            outputs: std::array::from_fn(|slot| address(self.outputs.get(slot))),
        }
    }
}

impl<'a> Operands<'a> {
    #[inline]
    pub fn new(queue: &'a Queue) -> Self {
        let arrays = Arrays { inputs: ArrayVec::new(), outputs: ArrayVec::new() };
        Self {
            queue,
            arrays,
            len: None,
            role: Role::Forward,
            reads_output: false,
            may_share: false,
            feeds_past_gaps: false,
        }
    }

    /// Lists arrays that are used from their other end.
    #[inline]
    pub fn mirrored(&mut self, list: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let role = self.role;
        self.role = if role == Role::Forward { Role::Mirrored } else { Role::Forward };
        list(self).map(|()| self.role = role)
    }

    #[inline]
    pub fn add_source<S: Source>(&mut self, source: &'a S) -> Result<()> {
        source.list_inputs(self)
    }

    /// Lists the call's first input. If it has gaps, the CPU must read it through `with_feed`.
    #[inline]
    pub fn add_fed<S: Source>(&mut self, source: &'a S) -> Result<()> {
        self.feeds_past_gaps = with_gaps(source).is_some();
        self.add_source(source)
    }

    #[inline]
    pub fn add_input(&mut self, array: Untyped<'a>) -> Result<()> {
        self.expect_len(array.len)?;
        self.push_input(Untyped { role: self.role, ..array })
    }

    /// An input with a length of its own.
    #[inline]
    pub fn add_table(&mut self, array: Untyped<'a>) -> Result<()> {
        self.push_input(Untyped { role: Role::Table, ..array })
    }

    #[inline]
    fn push_input(&mut self, array: Untyped<'a>) -> Result<()> {
        self.arrays.inputs.try_push(array).map_err(|_| Error::TooManyArrays)?;
        self.queue.check_home(array.home)
    }

    #[inline]
    pub fn add_output(&mut self, array: Untyped<'a>) -> Result<()> {
        self.arrays.outputs.push(Untyped { role: self.role, ..array });
        self.queue.check_home(array.home)
    }

    pub fn add_output_as_input<T: Element>(&mut self) -> Result<()> {
        let output = self.arrays.outputs[0];
        if (output.element.id)() != std::any::TypeId::of::<T>() {
            return Err(Error::InPlaceType {
                read: std::any::type_name::<T>(),
                output: (output.element.name)(),
            });
        }
        self.reads_output = true;
        self.expect_len(output.len)?;
        self.push_input(output)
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

    #[inline]
    fn has_no_elements(&self) -> bool {
        self.len() == 0 && self.arrays.outputs.iter().all(|output| output.len == 0)
    }

    /// Fails unless each output has this length.
    #[inline]
    pub fn expect_outputs(&self, len: usize) -> Result<()> {
        let wrong = self.arrays.outputs.iter().find(|output| output.len != len);
        wrong.map_or(Ok(()), |output| Err(Error::LengthMismatch { input: len, output: output.len }))
    }

    /// Fails unless the outputs have one element for each line or, if `may_be_longer`, all have one
    /// length. Returns that length.
    pub fn expect_lines(&self, lines: usize, may_be_longer: bool) -> Result<usize> {
        let lines = if may_be_longer { self.arrays.outputs[0].len } else { lines };
        let wrong = self.arrays.outputs.iter().find(|output| output.len != lines);
        wrong.map_or(Ok(lines), |output| Err(Error::LineCount { lines, output: output.len }))
    }

    /// Where the next input's address will be.
    pub fn next_slot(&self) -> usize {
        self.arrays.inputs.len()
    }

    /// Runs the call on the GPU with the kernel that `describe` names, or else on the CPU. With no
    /// elements to read or write, it only finds the kernel.
    ///
    /// The type of `describe` is the kernel's key, so the name must depend only on types and on what
    /// `Program::varies` is told.
    #[inline]
    pub fn run<R>(
        &self,
        describe: impl Fn(&mut Program) -> String,
        on_cpu: impl FnOnce(&Addresses) -> Result<R>,
        on_gpu: impl FnOnce(&Gpu, Job) -> Result<R>,
    ) -> Result<Option<R>> {
        self.run_in_parts(None, describe, on_cpu, |gpu, parts| on_gpu(gpu, parts.into_whole()))
    }

    /// The same for a call that, given a `reach`, can take its host arrays in windows.
    #[inline]
    pub fn run_in_parts<R, D: Fn(&mut Program) -> String>(
        &self,
        reach: Option<Reach>,
        describe: D,
        on_cpu: impl FnOnce(&Addresses) -> Result<R>,
        on_gpu: impl FnOnce(&Gpu, Parts<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        let (mut result, mut ways) = (None, Some((on_cpu, on_gpu)));
        self.place(reach, typeid::of::<D>(), &describe, &mut |place| {
            let (on_cpu, on_gpu) = ways.take().expect("a call has one place");
            result = Some(match place {
                Place::Cpu(addresses) => on_cpu(addresses),
                Place::Gpu(gpu, parts) => on_gpu(gpu, parts),
            }?);
            Ok(())
        })?;
        Ok(result)
    }

    /// It has no type parameters, so that it is not compiled again for each call site.
    fn place(
        &self,
        reach: Option<Reach>,
        key: std::any::TypeId,
        describe: &dyn Fn(&mut Program) -> String,
        run: &mut dyn FnMut(Place<'_>) -> Result<()>,
    ) -> Result<()> {
        #[cfg(all(test, any(scanfold_cuda, scanfold_hip)))]
        crate::gpu::compile_tests::compile_if_wanted(describe);
        let is_near_gpu = self.queue.sends_slices || self.arrays.has_any_on_gpu();
        let job = if is_near_gpu { self.queue.job_for(key, describe)? } else { None };
        if self.has_no_elements() {
            return Ok(());
        }
        if !is_near_gpu && self.arrays.are_in_host_memory() {
            return run(Place::Cpu(&self.arrays.addresses()));
        }
        let mut staging = Staging::new(self, self.feeds_past_gaps && job.is_none())?;
        match job {
            None => {
                staging.move_to_host(self)?;
                run(Place::Cpu(&staging.arrays.addresses()))?;
            }
            Some((gpu, job)) => {
                staging.move_to_gpu(gpu, self, reach)?;
                run(Place::Gpu(gpu, staging.parts(job)))?;
            }
        }
        staging.finish()
    }
}

#[allow(clippy::large_enum_variant)]
enum Place<'a> {
    Cpu(&'a Addresses),
    Gpu(&'a Gpu, Parts<'a>),
}

#[inline(always)]
fn with_gaps<S: Source>(source: &S) -> Option<Home<'_>> {
    let array = if const { S::MAY_HAVE_GAPS } { source.as_plain(None) } else { None };
    array.map(|array| array.home).filter(|home| home.has_gaps())
}

impl Queue {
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
    /// From `first_slot` on, `addresses` must have the host addresses of the arrays that it listed,
    /// whose length is `len`. One with gaps needs none.
    #[inline(always)]
    pub(crate) unsafe fn with_feed<S: Source, R>(
        &self,
        source: &S,
        (addresses, first_slot): (&Addresses, usize),
        len: usize,
        output_is_reversed: impl Fn() -> bool + Sync,
        read: impl FnOnce(Feed<'_, S::Value>) -> R,
    ) -> R {
        let with_gaps = with_gaps(source);
        let fill = |range: Range<usize>, to: *mut u8| {
            #[cfg(feature = "ndarray")]
            if const { S::MAY_HAVE_GAPS }
                && let Some(Home::Scattered(array)) = with_gaps
            {
                // SAFETY: as below.
                return unsafe { array.gather(range.start, range.len(), to) };
            }
            // SAFETY: a feed asks only for positions within `len`, and gives room for them.
            unsafe {
                if const { S::IS_PACKED } {
                    let arrays = addresses.inputs;
                    let cursor = |at: usize| Cursor::new(at, len, output_is_reversed());
                    return staged::fill_slots(
                        self.level,
                        range.len(),
                        to,
                        #[inline(always)]
                        move |slots| {
                            source.unpack(&arrays[first_slot..], cursor, range.start, slots)
                        },
                    );
                }
                let element = addresses.elements_of(source, first_slot, len, &output_is_reversed);
                staged::fill(self.level, range, to, element);
            }
        };
        let is_array = S::IS_PLAIN && with_gaps.is_none() && !output_is_reversed();
        // SAFETY: `fill` writes each element that it is asked for, and a plain source is its array.
        read(unsafe {
            Feed::new(len, &fill).of_array(is_array.then(|| addresses.inputs[first_slot]))
        })
    }
}
