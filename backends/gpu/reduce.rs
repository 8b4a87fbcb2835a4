//! Plans a reduce's launch.

use super::bindings::*;
use super::context::Context;
use super::kernels::Job;
use super::mailbox::{Letter, TAG};
use super::tuning::{HOST_JOINED_BYTES, HOST_JOINED_WARP_PAGES, REDUCE_BLOCKS_PER_UNIT};
use crate::{Error, Result};

impl Context {
    /// Calls `receive` with the bytes of one or more totals, whose pairwise total is the input's.
    ///
    /// # Safety
    /// The job must have a reduce's kernel, and arrays of this context's memory that suit it.
    pub unsafe fn reduce(&self, mut job: Job, receive: &mut dyn FnMut(&[u8])) -> Result<()> {
        self.with_mailbox(|mailbox| {
            let letter_bytes = mailbox.tagged_bytes(job.element_bytes);
            // Each value costs a synchronisation where the host cannot poll.
            let can_poll = self.device().has(SF_HOST_CAN_POLL);
            let most_letters = if can_poll { HOST_JOINED_BYTES / letter_bytes } else { 1 }.max(1);
            let (blocks, threads) = self.plan_reduce(&mut job, most_letters as u64)?;
            let host_joins = blocks <= most_letters;
            let letters = if host_joins { blocks } else { 1 };
            let mut state = self.lock();
            if host_joins {
                job.args.flags |= SF_HOST_JOINS;
            } else {
                job.args.scratch = state.work.reserve(&self.pool, totals_bytes(&job, blocks))?;
            }
            (job.args.output, job.args.detail) = (mailbox.prepare(letters * letter_bytes), TAG);
            // SAFETY: the caller vouches for the input, and the scratch holds a total for each block.
            unsafe { self.stream().launch(&job.kernel, blocks as u32, threads, &job.args) }?;
            drop(state);

            let mut letter: Letter = [0; _];
            for index in 0..letters {
                mailbox.receive(index, job.element_bytes, &mut letter)?;
                receive(&letter);
            }
            self.stream().take_deferred()
        })
    }

    /// Joins init to the total and stores it on the device, without waiting.
    ///
    /// # Safety
    /// As for `reduce`, and the job's total must be room for an element.
    pub unsafe fn reduce_on_device(&self, mut job: Job) -> Result<()> {
        let (blocks, threads) = self.plan_reduce(&mut job, 1)?;
        let mut state = self.lock();
        job.args.scratch = state.work.reserve(&self.pool, totals_bytes(&job, blocks))?;
        // SAFETY: the caller vouches for the operands, and the scratch holds a total for each block.
        unsafe { self.stream().launch(&job.kernel, blocks as u32, threads, &job.args) }
    }

    /// Sets the pages for each block, and returns the numbers of blocks and of their threads. It is
    /// worth a little to have no more than `few` blocks.
    fn plan_reduce(&self, job: &mut Job, few: u64) -> Result<(usize, u32)> {
        let (shape, threads) = (job.kernel.shape, self.max_threads(&job.kernel));
        let (page, warps) =
            (u64::from(shape.thread_count * self.width), u64::from(threads / self.width));
        let pages = job.args.count.div_ceil(page);
        let most = u64::from(shape.grain / (shape.max_threads / threads));
        // If the order matters, blocks take a power of two of pages: a subtree of the pairwise tree.
        let extent = match self.wave(&job.kernel) {
            _ if pages <= few * warps * HOST_JOINED_WARP_PAGES => {
                pages.div_ceil(few).next_power_of_two()
            }
            0 => (pages / (REDUCE_BLOCKS_PER_UNIT * u64::from(self.device().units)))
                .next_power_of_two(),
            wave => pages.div_ceil(pages.div_ceil(wave * most) * wave).next_multiple_of(warps),
        };
        let extent = extent.clamp(warps, most);
        let (blocks, limit) = (pages.div_ceil(extent), 1u64 << SF_TILE_BITS);
        if blocks > limit {
            return Err(Error::TooLong {
                len: job.args.count as usize,
                limit: limit * extent * page,
            });
        }
        job.args.extent = extent as u32;
        Ok((blocks as usize, threads))
    }
}

fn totals_bytes(job: &Job, blocks: usize) -> usize {
    blocks * job.kernel.shape.total_bytes as usize
}
