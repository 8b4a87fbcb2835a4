//! Calls into CUB or rocPRIM.

use super::bindings::*;
use super::context::Context;
use super::kernels::Job;
use super::mailbox::Letter;
use crate::Result;
use crate::call::Builtin;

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
    /// The bytes of the total.
    ///
    /// # Safety
    /// The job's one array must be of this context's memory, and hold the operator's scalars.
    pub unsafe fn vendor_reduce(&self, mut job: Job, builtin: Builtin) -> Result<Letter> {
        job.set_init(&builtin.identity);
        self.with_mailbox(|mailbox| {
            job.args.output = mailbox.prepare(size_of::<u64>());
            // SAFETY: the caller vouches for the input, and the mailbox holds any one scalar.
            unsafe { self.run_vendor(SF_REDUCE, builtin, job.args) }?;
            mailbox.receive_plain(self.stream())
        })
    }

    /// # Safety
    /// The input and output must be equal or disjoint arrays of this context's memory, and hold the
    /// operator's scalars.
    pub unsafe fn run_vendor(
        &self,
        algorithm: sf_algorithm,
        builtin: Builtin,
        args: sf_args,
    ) -> Result<()> {
        let id = sf_call { algorithm, operation: builtin.operation, scalar: builtin.scalar };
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
