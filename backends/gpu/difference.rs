//! Plans an adjacent difference's launches.

use super::bindings::*;
use super::context::{Context, Job};
use super::tuning::DIFFERENCE_BLOCKS_PER_UNIT;
use crate::Result;
use crate::call::Side;

pub(super) fn difference_args(job: &Job, side: Side) -> sf_args {
    sf_args { flags: if side == Side::Right { SF_RIGHT } else { 0 }, ..job.args() }
}

impl Context {
    /// # Safety
    /// The job's input and output must be equal or disjoint ranges of this context's memory.
    pub unsafe fn difference(&self, job: &Job, side: Side) -> Result<()> {
        let mut state = self.lock();
        let kernel = self.kernel(&mut state, job.id(SF_DIFFERENCE))?;
        let (threads, tiles) = self.tiling(&kernel, job, DIFFERENCE_BLOCKS_PER_UNIT)?;
        let mut args = difference_args(job, side);

        if job.input == job.output.cast_const() && tiles > 1 {
            let element_bytes = job.builtin.element_bytes();
            // Saving an element does not depend on the operator, so only sums have this kernel.
            let edges =
                self.kernel(&mut state, sf_kernel_id { operation: SF_ADD, ..job.id(SF_EDGES) })?;
            args.scratch = state.work.reserve(&self.pool, tiles as usize * element_bytes)?;
            args.extent = threads * kernel.thread_bytes / element_bytes as u32;
            // SAFETY: the caller vouches for the input, and the scratch holds an element for each tile.
            unsafe {
                self.stream().launch(&edges, tiles.div_ceil(2 * self.width), 2 * self.width, &args)
            }?;
        }
        // SAFETY: the caller vouches for the operands, and the tiles cover them.
        unsafe { self.stream().launch(&kernel, tiles, threads, &args) }
    }
}
