//! Plans the launches of a difference or a copy, whose tiles never wait for each other.

use super::bindings::*;
use super::context::Context;
use super::kernels::Job;
use super::tuning::DIFFERENCE_BLOCKS_PER_UNIT;
use crate::Result;

impl Context {
    /// `saves_edges` is for a difference that reads its own output.
    ///
    /// # Safety
    /// The job must have such a kernel, and arrays of this context's memory that suit it.
    pub unsafe fn tiles(&self, mut job: Job, saves_edges: bool) -> Result<()> {
        let (threads, tiles) = self.tiling(&job, DIFFERENCE_BLOCKS_PER_UNIT)?;
        job.args.extent = threads * job.kernel.shape.thread_count;
        let mut state = self.lock();
        if saves_edges && tiles > 1 {
            job.args.flags |= SF_IN_PLACE;
            job.args.scratch =
                state.work.reserve(&self.pool, tiles as usize * job.element_bytes)?;
            let args = sf_args { flags: job.args.flags | SF_PASS_EDGES, ..job.args };
            // SAFETY: the caller vouches for the input, and the scratch holds an element for each tile.
            unsafe {
                self.stream().launch(&job.kernel, tiles.div_ceil(self.width), self.width, &args)
            }?;
        }
        // SAFETY: the caller vouches for the operands, and the tiles cover them.
        unsafe { self.stream().launch(&job.kernel, tiles, threads, &job.args) }
    }
}
