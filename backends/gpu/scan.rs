//! Plans a scan's launches.

use super::bindings::*;
use super::context::Context;
use super::kernels::Job;
use super::mailbox::Letter;
use super::scratch::State;
use super::tuning::{SCAN_BLOCKS_PER_UNIT, SHORT_SCAN_BLOCKS_PER_UNIT};
use crate::Result;
use crate::call::Start;
use crate::element::Layout;

/// Tags have 16 bits on some devices and advance by two, so slots are cleared before one recurs.
const SCANS_BETWEEN_CLEARS: u32 = 1 << 14;

impl Job {
    pub fn set_start<T: Layout>(&mut self, start: Start<T>) {
        if let Some(init) = start.init() {
            self.set_init(&init);
            self.args.flags |= SF_HAS_INIT | if start.is_exclusive() { SF_EXCLUSIVE } else { 0 };
        }
    }
}

impl Context {
    /// # Safety
    /// The job must have a scan's kernel, and arrays of this context's memory that suit it.
    pub unsafe fn scan(&self, mut job: Job) -> Result<()> {
        let shape = job.kernel.shape;
        let tiles = SHORT_SCAN_BLOCKS_PER_UNIT * u64::from(self.device().units);
        if job.args.count < tiles * u64::from(shape.max_threads * shape.grain) {
            job.kernel.shape.thread_count = shape.grain;
            job.args.flags |= SF_SHORT_TILES;
        }
        let (threads, tiles) = self.tiling(&job, SCAN_BLOCKS_PER_UNIT)?;
        // SAFETY: passed on to the caller.
        unsafe { self.look_back(&mut self.lock(), job, threads, tiles) }
    }

    /// The same on a whole array, and waits for the bytes of its total.
    ///
    /// # Safety
    /// As for `scan`.
    pub unsafe fn scan_with_total(&self, mut job: Job) -> Result<Letter> {
        self.with_mailbox(|mailbox| {
            job.args.total = mailbox.prepare(job.element_bytes);
            // SAFETY: passed on to the caller. The mailbox holds any element.
            unsafe { self.scan(job) }?;
            mailbox.receive_plain(self.stream())
        })
    }

    /// # Safety
    /// As for `scan`, and the tiles must be those that the kernel will make of the job.
    pub(super) unsafe fn look_back(
        &self,
        state: &mut State,
        mut job: Job,
        threads: u32,
        tiles: u32,
    ) -> Result<()> {
        // The slots in each level of the look-back tree.
        let levels = || {
            std::iter::successors(Some(tiles), |below| Some(below / self.width))
                .take_while(|slots| *slots > 0)
        };

        if state.scans_since_cleared == SCANS_BETWEEN_CLEARS {
            state.look_back.clear_before_next_use();
            state.scans_since_cleared = 0;
        }
        state.scans_since_cleared += 1;
        let bytes = levels().sum::<u32>() as usize * job.kernel.shape.total_bytes as usize;
        (job.args.scratch, job.args.extent) = (state.look_back.reserve(&self.pool, bytes)?, tiles);

        let flags = job.args.flags;
        let mut launch = |blocks: u32, threads: u32, pass: sf_flag, detail: u32| {
            (job.args.flags, job.args.detail) = (flags | pass, detail);
            // SAFETY: the caller vouches for the operands, and the scratch has a slot for each node.
            unsafe { self.stream().launch(&job.kernel, blocks, threads, &job.args) }
        };
        if !self.two_pass || tiles == 1 {
            return launch(tiles, threads, 0, 0);
        }
        launch(tiles, threads, SF_PASS_TOTALS, 0)?;
        for (level, groups) in (0..).zip(levels().skip(1)) {
            launch(groups, self.width, SF_PASS_GROUPS, level)?;
        }
        launch(tiles, threads, SF_PASS_FINISH, 0)
    }
}
