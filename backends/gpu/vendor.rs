//! Calls into CUB or rocPRIM.

use super::bindings::*;
use super::context::{Context, Job};
use super::difference::difference_args;
use super::scan::scan_args;
use crate::Result;
use crate::call::{Builtin, Side, Start};

/// When a queue sends a call to the vendor's library instead of the native kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VendorUse {
    Never,
    /// Whenever it gives the native kernels' bits.
    IfExact,
    Always,
}

impl VendorUse {
    pub fn takes_scan_or_reduce(self, builtin: Builtin) -> bool {
        self == Self::Always
            || (self == Self::IfExact && !matches!(builtin.scalar, SF_F32 | SF_F64))
    }

    pub fn takes_difference(self, builtin: Builtin) -> bool {
        self != Self::Never && builtin.operation == SF_SUBTRACT
    }
}

impl Context {
    /// # Safety
    /// As for `scan`.
    pub unsafe fn vendor_scan(&self, job: &Job, start: Start<u64>) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.run_vendor(job.id(SF_SCAN), scan_args(job, start)) }
    }

    /// # Safety
    /// As for `difference`.
    pub unsafe fn vendor_difference(&self, job: &Job, side: Side) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.run_vendor(job.id(SF_DIFFERENCE), difference_args(job, side)) }
    }

    /// # Safety
    /// As for `reduce`.
    pub unsafe fn vendor_reduce(&self, job: &Job) -> Result<u64> {
        self.with_mailbox(|mailbox| {
            let args =
                sf_args { output: mailbox.prepare(1), init: job.builtin.identity, ..job.args() };
            // SAFETY: the caller vouches for the input, and the mailbox holds any one element.
            unsafe { self.run_vendor(job.id(SF_REDUCE), args) }?;
            mailbox.receive_plain()
        })
    }

    /// # Safety
    /// `args` must suit `id`, and have no scratch.
    unsafe fn run_vendor(&self, id: sf_kernel_id, args: sf_args) -> Result<()> {
        let mut state = self.lock();
        // SAFETY: the first call only measures. The second gets that much, after a header whose
        // size keeps the alignment that rocPRIM needs.
        unsafe {
            let bytes = self.stream().vendor(id, &args, 0)?;
            let scratch =
                state.work.reserve(&self.pool, bytes)?.wrapping_byte_add(SF_HEADER_BYTES as usize);
            self.stream().vendor(id, &sf_args { scratch, ..args }, bytes).map(drop)
        }
    }
}
