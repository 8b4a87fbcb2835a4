//! Plans a reduce's launch.

use super::bindings::*;
use super::context::{Context, Job};
use super::mailbox::TAG;
use super::tuning::{REDUCE_BLOCKS_PER_UNIT, SINGLE_BLOCK_PAGES};
use crate::Result;

impl Context {
    /// The bits of the input's total.
    ///
    /// # Safety
    /// The job's input must be a range of this context's memory.
    pub unsafe fn reduce(&self, job: &Job) -> Result<u64> {
        let element_bytes = job.builtin.element_bytes();
        self.with_mailbox(|mailbox| {
            let mut state = self.lock();
            let kernel = self.kernel(&mut state, job.id(SF_REDUCE))?;
            let threads = self.max_threads(&kernel);

            // Blocks take a power of two of pages, so that each is a subtree of the pairwise tree.
            let pages = job.bytes().div_ceil(SF_PAGE_BYTES.into());
            let share = pages / (REDUCE_BLOCKS_PER_UNIT * u64::from(self.device().units));
            let extent = if pages <= SINGLE_BLOCK_PAGES {
                pages
            } else {
                share
                    .next_power_of_two()
                    .clamp((threads / self.width).into(), SF_REDUCE_BLOCK_PAGES.into())
            };
            let blocks = pages.div_ceil(extent) as u32;

            let scratch = state.work.reserve(&self.pool, blocks as usize * element_bytes)?;
            let args = sf_args {
                output: mailbox.prepare(),
                scratch,
                extent: extent as u32,
                detail: TAG,
                ..job.args()
            };
            // SAFETY: the caller vouches for the input, and the scratch holds a total for each block.
            unsafe { self.stream().launch(&kernel, blocks, threads, &args) }?;
            drop(state);
            mailbox.receive(element_bytes)
        })
    }
}
