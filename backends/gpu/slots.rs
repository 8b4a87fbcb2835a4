//! What carries windows of host arrays to the device and back: each slot has a stream, so that its
//! copies overlap the other slots' and the kernels, and pinned memory for arrays that are not.

use super::context::Context;
use super::memory::PinnedMemory;
use super::stream::Stream;
use crate::Result;
use std::sync::{MutexGuard, PoisonError};

pub struct Slot {
    pub stream: Stream,
    pub pinned: PinnedMemory,
}

/// Dropping it waits for the slots' copies, which may be using the caller's memory.
pub struct Slots<'a>(MutexGuard<'a, Vec<Slot>>, &'a Stream);

impl Context {
    /// At least `count` slots with `pinned_bytes` each. Calls take turns, as they would on the bus.
    pub fn slots(&self, count: usize, pinned_bytes: usize) -> Result<Slots<'_>> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|slot| slot.pinned.capacity() >= pinned_bytes);
        while slots.len() < count {
            slots.push(Slot {
                stream: self.stream().open_beside()?,
                pinned: self.pin(pinned_bytes)?,
            });
        }
        Ok(Slots(slots, self.stream()))
    }
}

impl std::ops::Deref for Slots<'_> {
    type Target = [Slot];

    fn deref(&self) -> &[Slot] {
        &self.0
    }
}

impl Drop for Slots<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|slot| self.1.defer(slot.stream.synchronize()));
    }
}
