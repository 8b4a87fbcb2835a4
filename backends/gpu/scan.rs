//! Plans a scan's launches.

use super::bindings::*;
use super::context::{Context, Job, Scratch};
use super::tuning::SCAN_BLOCKS_PER_UNIT;
use crate::Result;
use crate::call::Start;

/// Tags have 16 bits on some devices and advance by two, so slots are cleared before one recurs.
const SCANS_BETWEEN_CLEARS: u32 = 1 << 14;

pub(super) fn scan_args(job: &Job, start: Start<u64>) -> sf_args {
    let flags = if start.is_exclusive() { SF_EXCLUSIVE } else { 0 }
        | start.init().map_or(0, |_| SF_HAS_INIT);
    sf_args { init: start.init().unwrap_or(0), flags, ..job.args() }
}

impl Context {
    /// # Safety
    /// The job's input and output must be equal or disjoint ranges of this context's memory.
    pub unsafe fn scan(&self, job: &Job, start: Start<u64>) -> Result<()> {
        let mut state = self.lock();
        let kernel = self.kernel(&mut state, job.id(SF_SCAN))?;
        let (threads, tiles) = self.tiling(&kernel, job, SCAN_BLOCKS_PER_UNIT)?;
        // The slots in each level of the look-back tree.
        let levels = || {
            std::iter::successors(Some(tiles), |below| Some(below / self.width))
                .take_while(|slots| *slots > 0)
        };

        if state.scans_since_cleared == SCANS_BETWEEN_CLEARS {
            (state.look_back, state.scans_since_cleared) = (Scratch::default(), 0);
        }
        state.scans_since_cleared += 1;
        let scratch = state
            .look_back
            .reserve(&self.pool, levels().sum::<u32>() as usize * SF_SLOT_BYTES as usize)?;
        let args = sf_args { scratch, extent: tiles, ..scan_args(job, start) };

        let launch = |blocks: u32, threads: u32, pass: sf_flag, detail: u32| {
            // SAFETY: the caller vouches for the operands, and the scratch has a slot for each node.
            unsafe {
                self.stream().launch(
                    &kernel,
                    blocks,
                    threads,
                    &sf_args { flags: args.flags | pass, detail, ..args },
                )
            }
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
