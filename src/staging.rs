//! Brings a call's arrays to where it runs, and its outputs back.

use crate::Result;
use crate::buffer::host_is_full;
use crate::device::Gpu;
use crate::gpu::{Job, Memory};
use crate::home::Home;
use crate::loan::Loan;
use crate::placement::{Arrays, Operands};
use crate::untyped::{Role, Untyped};
use crate::windows::{Reach, Windows};
use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
#[repr(align(128))]
struct Aligned(#[allow(dead_code)] MaybeUninit<[u8; 128]>);

struct Copied<'a> {
    original: Untyped<'a>,
    copy: Untyped<'a>,
    is_output: bool,
    _memory: (Vec<Aligned>, Option<Memory>),
}

pub struct Staging<'a> {
    pub arrays: Arrays<'a>,
    len: usize,
    windows: Option<Windows<'a>>,
    /// The GPU, while it may be using the host's arrays where they are.
    on_host_memory: Option<&'a Gpu>,
    copies: Vec<Copied<'a>>,
    loan: Loan<'a>,
}

/// A call's work on a GPU: one job, or one for each window of its host arrays.
pub struct Parts<'s> {
    job: Job,
    staging: &'s Staging<'s>,
}

impl<'a> Staging<'a> {
    /// Leaves each array in the host's memory or in that of the queue's own stream, but the first
    /// input where it is if `leaves_first`.
    pub fn new(operands: &Operands<'a>, leaves_first: bool) -> Result<Self> {
        let mut staging = Self {
            arrays: operands.arrays.clone(),
            len: operands.len(),
            windows: None,
            on_host_memory: None,
            copies: Vec::new(),
            loan: Loan::new(operands.queue),
        };
        for array in staging.arrays.iter_mut() {
            // SAFETY: listing checked its home.
            *array = unsafe { staging.loan.take(*array) }?;
        }
        staging.copy_to(Home::Host, operands, |slot, array| {
            !array.home.is_on_gpu() && !array.home.is_host_memory() && (slot > 0 || !leaves_first)
        })?;
        Ok(staging)
    }

    pub fn move_to_host(&mut self, operands: &Operands<'a>) -> Result<()> {
        self.copy_to(Home::Host, operands, |_, array| array.home.is_on_gpu())
    }

    /// With a `reach`, the call can take large arrays in windows.
    pub fn move_to_gpu(
        &mut self,
        gpu: &'a Gpu,
        operands: &Operands<'a>,
        reach: Option<Reach>,
    ) -> Result<()> {
        let on_host =
            || self.arrays.with_direction().filter(|(array, _)| array.home.is_host_memory());
        if on_host().next().is_none() {
            return Ok(());
        }
        gpu.context.stream().refuse_in_capture()?;
        if gpu.context.shares_host_memory {
            self.on_host_memory = Some(gpu);
            return Ok(());
        }
        // A window would overwrite its neighbour there, which the next one has yet to read.
        let overwrites = operands.reads_output
            && self.arrays.outputs.iter().any(|output| output.home.is_on_gpu());
        let reach = reach.filter(|reach| *reach == Reach::Own || !overwrites);
        self.windows = reach.and_then(|reach| {
            Windows::plan(gpu, self.len, reach, on_host(), operands.reads_output)
        });
        let is_windowed = self.windows.is_some();
        let is_left = |_, array: &Untyped<'_>| {
            array.home.is_host_memory() && (!is_windowed || array.role == Role::Table)
        };
        self.copy_to(Home::Device(operands.queue.device()), operands, is_left)
    }

    pub fn parts(&self, job: Job) -> Parts<'_> {
        Parts { job, staging: self }
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(gpu) = self.on_host_memory.take() {
            gpu.synchronize()?;
            for output in self.arrays.outputs.iter().filter(|output| output.home.is_host_memory()) {
                // SAFETY: the output is borrowed exclusively, and what the call left alone was valid.
                output
                    .element
                    .normalise
                    .inspect(|normalise| unsafe { normalise(output.address, output.len) });
            }
        }
        for copied in self.copies.iter().rev().filter(|copied| copied.is_output) {
            // SAFETY: the output is borrowed exclusively, and the call has written its copy.
            unsafe { copied.original.copy_from(copied.copy) }?;
        }
        Ok(())
    }

    /// Replaces each misplaced array with a copy at `home`. One that is named twice is copied once.
    fn copy_to(
        &mut self,
        home: Home<'a>,
        operands: &Operands<'a>,
        is_misplaced: impl Fn(usize, &Untyped<'a>) -> bool,
    ) -> Result<()> {
        let (first, inputs) = (self.copies.len(), self.arrays.inputs.len());
        for (slot, array) in
            self.arrays.iter_mut().enumerate().filter(|(slot, array)| is_misplaced(*slot, array))
        {
            let (is_output, copies) = (slot >= inputs, &mut self.copies);
            let may_share = is_output && operands.may_share;
            match copies[first..]
                .iter_mut()
                .find(|known| may_share || known.original.is_same_as(array))
            {
                Some(known) if is_output => (known.original, known.is_output) = (*array, true),
                Some(_) => {}
                None => copies.push(Copied::new(*array, home, is_output, operands.reads_output)?),
            }
            let known = copies[first..].iter().find(|known| known.original.is_same_as(array));
            *array = Untyped { role: array.role, ..known.expect("it is there by now").copy };
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The call has failed already, and only must not return while a kernel has the caller's memory.
        if let Some(stream) = self.on_host_memory.map(|gpu| gpu.context.stream()) {
            stream.defer(stream.synchronize());
        }
    }
}

impl<'a> Copied<'a> {
    fn new(
        original: Untyped<'a>,
        home: Home<'a>,
        is_output: bool,
        reads_output: bool,
    ) -> Result<Self> {
        let (bytes, mut host) = (original.bytes(), Vec::<Aligned>::new());
        let memory = home.gpu().map(|gpu| gpu.context.allocate(bytes)).transpose()?;
        if memory.is_none() {
            host.try_reserve_exact(bytes.div_ceil(size_of::<Aligned>()))
                .map_err(|_| host_is_full(bytes))?;
        }
        let address =
            memory.as_ref().map_or(host.as_mut_ptr().cast(), |memory| memory.address().cast());
        let copy = Untyped { address, home, ..original };
        if !is_output || reads_output {
            // SAFETY: the memory is new, aligned for any element, and as large as the array.
            unsafe { copy.copy_from(original) }?;
        }
        Ok(Self { original, copy, is_output, _memory: (host, memory) })
    }
}

impl Parts<'_> {
    pub fn is_whole(&self) -> bool {
        self.staging.windows.is_none()
    }

    /// The one job of a call that has no windows.
    pub fn into_whole(mut self) -> Job {
        assert!(self.is_whole());
        self.place(self.staging.len, |array| array.address);
        self.job.args.output_count =
            self.staging.arrays.outputs.first().map_or(0, |output| output.len as u64);
        self.job
    }

    /// Calls `run` with each job, in the order of their elements unless they reach left.
    ///
    /// # Safety
    /// `run` must enqueue work that writes all of a job's outputs.
    pub unsafe fn for_each(mut self, run: &mut dyn FnMut(Job) -> Result<()>) -> Result<()> {
        let Staging { windows: Some(windows), len, .. } = self.staging else {
            return run(self.into_whole());
        };
        // SAFETY: the call has borrowed the arrays, and the caller vouches for `run`.
        unsafe {
            windows.for_each(&mut |window| {
                self.place(window.range.len(), |array| window.address_of(array));
                let args = &mut self.job.args;
                (args.output_count, args.outside) =
                    (args.count, [window.range.start as u64, (len - window.range.end) as u64]);
                run(self.job.clone())
            })
        }
    }

    fn place(&mut self, len: usize, address_of: impl Fn(&Untyped<'_>) -> *mut u8) {
        let (addresses, args) = (self.staging.arrays.addresses_by(address_of), &mut self.job.args);
        args.arrays = addresses.inputs.map(|address| address.cast());
        [args.output, args.second_output] = addresses.outputs.map(|address| address.cast());
        args.count = len as u64;
    }
}
