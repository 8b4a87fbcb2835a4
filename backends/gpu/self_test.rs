//! A device is used only after it has computed something right.

use super::bindings::SF_ADD;
use super::context::Context;
use super::program::Program;
use crate::{Error, Result};
use std::any::TypeId;

/// Several tiles and a ragged end, so that blocks have to communicate.
const LEN: u32 = 20_011;

impl Context {
    pub(super) fn self_test(&self) -> Result<(), String> {
        match self.scan_ones() {
            Ok(sums) if sums.iter().copied().eq(1..=LEN) => Ok(()),
            Ok(_) => Err("the self-test's scan gave wrong values".to_owned()),
            Err(Error::Device { message, .. }) => Err(message),
            Err(error) => Err(error.to_string()),
        }
    }

    fn scan_ones(&self) -> Result<Vec<u32>> {
        let mut values = vec![1u32; LEN as usize];
        let bytes = size_of_val(values.as_slice());
        let memory = self.allocate(bytes)?;
        let describe = |program: &mut Program| {
            program.admit::<u32>();
            program.args.operation = SF_ADD;
            "Scan, Add<u32>, Array<u32, 0>, Store".to_owned()
        };
        let mut job = self
            .job(TypeId::of::<Self>(), &describe)?
            .map_err(|reason| self.stream().failure(reason.to_owned()))?;
        (job.args.arrays[0], job.args.output, job.args.count) =
            (memory.address(), memory.address(), LEN.into());
        // SAFETY: the vector and the device memory both hold `bytes`.
        unsafe {
            self.stream().copy(memory.address(), values.as_ptr().cast(), bytes)?;
            self.scan(job)?;
            self.stream().copy(values.as_mut_ptr().cast(), memory.address(), bytes)?;
        }
        Ok(values)
    }
}
