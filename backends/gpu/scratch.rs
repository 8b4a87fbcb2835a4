//! The memory in which a call's blocks and launches meet.

use super::bindings::SF_HEADER_BYTES;
use super::memory::{Memory, Pool};
use crate::Result;
use std::ffi::c_void;
use std::sync::Arc;

/// Held while a call enqueues, so that no other call comes between its launches.
#[derive(Default)]
pub struct State {
    /// Only ever holds counters and tagged words.
    pub look_back: Scratch<true>,
    pub scans_since_cleared: u32,
    /// Anything may be left here, after a header of zeros.
    pub work: Scratch<false>,
}

#[derive(Default)]
pub struct Scratch<const CLEARS_ALL: bool> {
    memory: Option<Memory>,
    /// The capture that it was last cleared in, or 0 for outside one. Each graph clears it for
    /// itself, since another may never be replayed.
    cleared_in: Option<u64>,
}

impl<const CLEARS_ALL: bool> Scratch<CLEARS_ALL> {
    /// A header, followed by at least `bytes`.
    pub fn reserve(&mut self, pool: &Arc<Pool>, bytes: usize) -> Result<*mut c_void> {
        let (header, capture) = (SF_HEADER_BYTES as usize, pool.stream.capture()?);
        if self.memory.as_ref().is_none_or(|memory| memory.capacity() < header + bytes) {
            *self =
                Self { memory: Some(pool.allocate(header + bytes + bytes / 8)?), cleared_in: None };
        }
        let memory = self.memory.as_mut().expect("there is enough by now");
        memory.is_in_graph |= capture != 0;
        if self.cleared_in != Some(capture) {
            // SAFETY: this is within the allocation.
            unsafe {
                pool.stream
                    .zero(memory.address(), if CLEARS_ALL { memory.capacity() } else { header })
            }?;
            self.cleared_in = Some(capture);
        }
        Ok(memory.address())
    }

    pub fn clear_before_next_use(&mut self) {
        self.cleared_in = None;
    }
}
