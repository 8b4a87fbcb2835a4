//! Validates a call's operands, decides where it runs, and moves whatever is elsewhere.

use crate::buffer::Storage;
use crate::call::Builtin;
use crate::cpu::Pass;
use crate::device::Gpu;
use crate::gpu::Job;
use crate::report::record_fallback;
use crate::{Device, Element, Error, Input, Queue, Result, Slice, SliceMut};

/// An algorithm that writes one element for each that it reads.
pub trait Rewrite<T> {
    fn builtin(&self) -> Option<Builtin>;
    /// Must write every element, and read none of the output first unless it is the input.
    fn on_cpu(&self, pass: Pass<'_, T>);
    /// # Safety
    /// The job's input and output must be equal or disjoint ranges of the GPU's memory.
    unsafe fn on_gpu(&self, gpu: &Gpu, job: &Job) -> Result<()>;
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

    #[inline(always)]
    pub(crate) fn check_operands<T: Element>(
        &self,
        input: Option<Slice<'_, T>>,
        output: &SliceMut<'_, T>,
    ) -> Result<()> {
        if let Some(input) = input {
            if input.len() != output.len() {
                return Err(Error::LengthMismatch { input: input.len(), output: output.len() });
            }
            self.check_device(input.device)?;
        }
        self.check_device(output.shared.device)
    }

    /// The queue's GPU if it can take the operator, or `None` if the CPU must.
    pub(crate) fn gpu_for(&self, builtin: Option<Builtin>) -> Result<Option<(&Gpu, Builtin)>> {
        let Some(gpu) = &self.device().gpu else { return Ok(None) };
        let reason = match builtin.map(|builtin| (builtin, gpu.context.lacks(builtin))) {
            Some((builtin, None)) => return Ok(Some((gpu, builtin))),
            Some((_, Some(reason))) => reason,
            None => "a closure cannot run on a GPU",
        };
        if self.is_strict {
            return Err(Error::Unsupported { device: self.device().id().to_owned(), reason });
        }
        record_fallback(self.device().id(), reason);
        Ok(None)
    }

    /// Calls `read` with `input` on the queue's GPU or on the host, copying it there if need be.
    pub(crate) fn with_placed<T: Element, R>(
        &self,
        input: Slice<'_, T>,
        on_gpu: bool,
        read: impl FnOnce(Slice<'_, T>) -> Result<R>,
    ) -> Result<R> {
        if input.gpu().is_some() == on_gpu {
            return read(input);
        }
        let device = on_gpu.then(|| self.device());
        // SAFETY: a copy writes every element, and the view names the device it was made on.
        unsafe {
            read(
                Storage::filled(device, input.len(), |mut copy| copy.copy_from(input))?
                    .view(device),
            )
        }
    }

    /// Runs `algorithm` from `input`, or in place, to `output`.
    #[inline(always)]
    pub(crate) fn rewrite<T: Element>(
        &self,
        input: Option<Slice<'_, T>>,
        mut output: SliceMut<'_, T>,
        algorithm: &impl Rewrite<T>,
    ) -> Result<()> {
        self.check_operands(input, &output)?;
        let input = input.unwrap_or(output.shared);
        if self.sends_slices || input.gpu().is_some() || output.shared.gpu().is_some() {
            return self.rewrite_near_gpu(input, output, algorithm);
        }
        if !output.is_empty() {
            // SAFETY: both are host memory of one length. Borrowing keeps them disjoint, unless the
            // input is the output itself.
            algorithm.on_cpu(unsafe { Pass::new(input.address, output.address(), input.len()) });
        }
        Ok(())
    }

    #[inline(never)]
    fn rewrite_near_gpu<T: Element>(
        &self,
        input: Slice<'_, T>,
        mut output: SliceMut<'_, T>,
        algorithm: &impl Rewrite<T>,
    ) -> Result<()> {
        let gpu = self.gpu_for(algorithm.builtin())?;
        let len = input.len();
        let run = |input: *const T, output: *mut T| match gpu {
            // SAFETY: below, both are `len` elements where the call runs, and equal or disjoint.
            Some((gpu, builtin)) => unsafe {
                algorithm
                    .on_gpu(gpu, &Job { builtin, input: input.cast(), output: output.cast(), len })
            },
            None => {
                // SAFETY: as above.
                algorithm.on_cpu(unsafe { Pass::new(input, output, len) });
                Ok(())
            }
        };
        let is_placed = |slice: &Slice<'_, T>| slice.gpu().is_some() == gpu.is_some();

        if len == 0 {
            Ok(())
        } else if is_placed(&output.shared) {
            self.with_placed(input, gpu.is_some(), |input| run(input.address, output.address()))
        } else {
            let device = gpu.map(|_| self.device());
            let fill = |mut staged: SliceMut<'_, T>| {
                if is_placed(&input) {
                    return run(input.address, staged.address());
                }
                staged.copy_from(input)?;
                run(staged.address(), staged.address())
            };
            // SAFETY: the algorithm writes every element, and the view names the same device.
            unsafe { output.copy_from(Storage::filled(device, len, fill)?.view(device)) }
        }
    }

    /// Runs `algorithm` into a new `Vec` or buffer.
    #[inline]
    pub(crate) fn rewritten<I: Input>(
        &self,
        input: I,
        algorithm: &impl Rewrite<I::Item>,
    ) -> Result<I::Owned> {
        let input = input.view();
        self.check_device(input.device)?;
        // SAFETY: the algorithm writes every element, and reads only the input.
        unsafe {
            crate::operand::Owner::filled(self, input.len(), |output| {
                self.rewrite(Some(input), output, algorithm)
            })
        }
    }
}
