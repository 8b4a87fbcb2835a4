//! Device memory. Freed blocks are kept for reuse, because the vendors' allocators wait for the
//! device. Reuse needs no wait: all work on a block is ordered by its one stream.

use super::bindings::{SF_DEVICE_MEMORY, SF_MAPPED_MEMORY, sf_memory};
use super::stream::Stream;
use super::tuning::{CACHED_BLOCKS, CACHED_FRACTION};
use crate::{Error, Result};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy)]
struct Block {
    address: *mut c_void,
    capacity: usize,
}

// SAFETY: a block is only an address. Whoever dereferences it answers for that.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

pub struct Pool {
    pub stream: Stream,
    /// The oldest first.
    free: Mutex<VecDeque<Block>>,
    /// Dropped blocks that a graph or another stream may still use.
    kept: Mutex<Vec<(sf_memory, Block)>>,
}

/// An allocation with unspecified contents.
pub struct Memory {
    pool: Arc<Pool>,
    block: Block,
    pub(super) is_in_graph: bool,
    /// The loans to other streams that have not been ended.
    pub loans: AtomicUsize,
}

/// Host memory that the device can reach, with unspecified contents.
pub struct PinnedMemory {
    pub(super) pool: Arc<Pool>,
    block: Block,
}

impl Pool {
    pub fn new(stream: Stream) -> Arc<Self> {
        Arc::new(Self { stream, free: Mutex::default(), kept: Mutex::default() })
    }

    pub fn allocate(self: &Arc<Self>, bytes: usize) -> Result<Memory> {
        if bytes as u64 > self.stream.device.memory {
            return Err(Error::OutOfMemory { device: self.stream.name(), bytes });
        }
        let (capacity, is_in_graph) = (bytes.max(1), self.stream.capture()? != 0);
        let block = match (!is_in_graph).then(|| self.reuse(capacity)).flatten() {
            Some(block) => block,
            None => Block { address: self.allocate_fresh(capacity)?, capacity },
        };
        Ok(Memory { pool: Arc::clone(self), block, is_in_graph, loans: AtomicUsize::new(0) })
    }

    pub fn pin(self: &Arc<Self>, bytes: usize) -> Result<PinnedMemory> {
        if bytes > isize::MAX as usize {
            return Err(Error::OutOfMemory { device: self.stream.name(), bytes });
        }
        let address = self.stream.allocate(SF_MAPPED_MEMORY, bytes.max(1))?;
        Ok(PinnedMemory { pool: Arc::clone(self), block: Block { address, capacity: bytes } })
    }

    pub fn is_capturing(&self) -> bool {
        self.stream.capture().is_ok_and(|number| number != 0)
    }

    fn reuse(&self, bytes: usize) -> Option<Block> {
        let fits = bytes..=bytes.saturating_add((bytes / 4).max(4096));
        let mut free = self.free.lock().unwrap();
        let at = free.iter().rposition(|block| fits.contains(&block.capacity))?;
        free.remove(at)
    }

    fn allocate_fresh(&self, bytes: usize) -> Result<*mut c_void> {
        match self.stream.allocate(SF_DEVICE_MEMORY, bytes) {
            // Releasing memory waits, which a capture cannot.
            Err(Error::OutOfMemory { .. }) if !self.is_capturing() => {
                self.trim(0);
                self.stream.allocate(SF_DEVICE_MEMORY, bytes)
            }
            result => result,
        }
    }

    /// Releases the oldest blocks until at most `limit` bytes are kept.
    fn trim(&self, limit: u64) {
        while let Some(block) = self.take_excess(limit) {
            // SAFETY: the block has left the list, and its `Memory` is gone.
            unsafe { self.stream.release(SF_DEVICE_MEMORY, block.address) };
        }
    }

    fn take_excess(&self, limit: u64) -> Option<Block> {
        let mut free = self.free.lock().unwrap();
        if free.back()?.capacity as u64 > limit {
            return free.pop_back();
        }
        let kept: u64 = free.iter().map(|block| block.capacity as u64).sum();
        if kept > limit || free.len() > CACHED_BLOCKS { free.pop_front() } else { None }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim(0);
        for (kind, block) in self.kept.get_mut().unwrap().drain(..) {
            // SAFETY: the block has left the list, and a graph may not outlive its queue.
            unsafe { self.stream.release(kind, block.address) };
        }
    }
}

impl Memory {
    pub fn address(&self) -> *mut c_void {
        self.block.address
    }

    pub fn capacity(&self) -> usize {
        self.block.capacity
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.is_in_graph || *self.loans.get_mut() > 0 || self.pool.is_capturing() {
            return self.pool.kept.lock().unwrap().push((SF_DEVICE_MEMORY, self.block));
        }
        self.pool.free.lock().unwrap().push_back(self.block);
        self.pool.trim(self.pool.stream.device.memory / CACHED_FRACTION);
    }
}

impl PinnedMemory {
    pub fn address(&self) -> *mut c_void {
        self.block.address
    }

    pub fn capacity(&self) -> usize {
        self.block.capacity
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        if self.pool.is_capturing() {
            return self.pool.kept.lock().unwrap().push((SF_MAPPED_MEMORY, self.block));
        }
        // SAFETY: the memory came from `pin`, and this is its only owner.
        unsafe { self.pool.stream.release(SF_MAPPED_MEMORY, self.block.address) };
    }
}
