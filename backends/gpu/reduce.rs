//! Plans a reduce's launch.

use super::bindings::*;
use super::context::{Context, Job};
use super::mailbox::TAG;
use super::tuning::{HOST_JOINED_BLOCKS, REDUCE_BLOCKS_PER_UNIT};
use crate::Result;
use crate::cpu::Prefix;

impl Context {
    /// The bits of the input's total. `join` is the job's operator, on bits.
    ///
    /// # Safety
    /// The job's input must be a range of this context's memory.
    pub unsafe fn reduce(&self, job: &Job, join: &dyn Fn(u64, u64) -> u64) -> Result<u64> {
        let element_bytes = job.builtin.element_bytes();
        self.with_mailbox(|mailbox| {
            let mut state = self.lock();
            let kernel = self.kernel(&mut state, job.id(SF_REDUCE))?;
            let threads = self.max_threads(&kernel);

            // Blocks take a power of two of pages, so that each is a subtree of the pairwise tree.
            let pages = job.bytes().div_ceil(SF_PAGE_BYTES.into());
            let share = pages / (REDUCE_BLOCKS_PER_UNIT * u64::from(self.device().units));
            let extent = share
                .next_power_of_two()
                .clamp((threads / self.width).into(), SF_REDUCE_BLOCK_PAGES.into());
            let blocks = pages.div_ceil(extent) as usize;
            // Each value costs a synchronisation where the host cannot poll.
            let host_joins = blocks == 1
                || (blocks <= HOST_JOINED_BLOCKS && self.device().has(SF_HOST_CAN_POLL));
            let (flags, values) = if host_joins { (SF_HOST_JOINS, blocks) } else { (0, 1) };

            let scratch = state.work.reserve(&self.pool, blocks * element_bytes)?;
            let output = mailbox.prepare(values);
            let args = sf_args {
                output,
                scratch,
                flags,
                extent: extent as u32,
                detail: TAG,
                ..job.args()
            };
            // SAFETY: the caller vouches for the input, and the scratch holds a total for each block.
            unsafe { self.stream().launch(&kernel, blocks as u32, threads, &args) }?;
            drop(state);

            let mut tree = Prefix::new(None);
            for index in 0..values {
                tree.push(mailbox.receive(index, element_bytes)?, join);
            }
            self.stream().take_deferred()?;
            Ok(tree.total(join).expect("there is a block"))
        })
    }
}
