//! Mapped host memory that a reduce writes its result to, in the form of cpp/kernels/tagged.hpp.
//! Watching for it saves a copy and a synchronisation, which are most of a small reduce's time.

use super::bindings::{SF_HOST_CAN_POLL, SF_MAPPED_MEMORY};
use super::memory::Pool;
use super::tuning::{HOST_JOINED_BLOCKS, POLL_ROUNDS};
use crate::Result;
use std::ffi::c_void;
use std::sync::Arc;

/// The most that one value takes.
const SLOT_BYTES: usize = 16;
/// The words are cleared before each use, so one tag serves.
pub const TAG: u32 = 1;

pub struct Mailbox {
    pool: Arc<Pool>,
    address: *mut c_void,
}

// SAFETY: the memory is owned, and belongs to no thread.
unsafe impl Send for Mailbox {}

impl Mailbox {
    pub fn new(pool: &Arc<Pool>) -> Result<Self> {
        Ok(Self {
            pool: Arc::clone(pool),
            address: pool.stream.allocate(SF_MAPPED_MEMORY, SLOT_BYTES * HOST_JOINED_BLOCKS)?,
        })
    }

    /// Makes room for `count` values, and returns where a kernel is to write.
    pub fn prepare(&mut self, count: usize) -> *mut c_void {
        assert!(count <= HOST_JOINED_BLOCKS);
        // SAFETY: the memory is ours, and the last kernel that had it has written all it will.
        unsafe { self.address.write_bytes(0, count * SLOT_BYTES) };
        self.address
    }

    /// Waits for tagged value number `index` among those prepared, each of `bytes` bytes.
    pub fn receive(&mut self, index: usize, bytes: usize) -> Result<u64> {
        let stream = &self.pool.stream;
        for _ in 0..if stream.device.has(SF_HOST_CAN_POLL) { POLL_ROUNDS } else { 0 } {
            if let Some(value) = self.read(index, bytes) {
                return Ok(value);
            }
            std::hint::spin_loop();
        }
        stream.synchronize()?;
        self.read(index, bytes)
            .ok_or_else(|| stream.failure("a reduce ended without a result".to_owned()))
    }

    /// Waits for the stream, and reads a value that has no tags.
    pub fn receive_plain(&mut self) -> Result<u64> {
        self.pool.stream.synchronize()?;
        // SAFETY: the memory is ours, aligned and initialised by `prepare`.
        Ok(unsafe { self.address.cast::<u64>().read_volatile() })
    }

    fn read(&self, index: usize, bytes: usize) -> Option<u64> {
        let word_bytes = self.pool.stream.runtime.api.word_bytes as usize;
        let piece_bits = 4 * word_bytes;
        let pieces = (8 * bytes).div_ceil(piece_bits);
        (0..pieces).try_fold(0, |value, piece| {
            let at = index * pieces + piece;
            // SAFETY: a value of 8 bytes takes `SLOT_BYTES`. The device writes each word whole, from
            // outside the program, which is what volatile reads are for.
            let word = unsafe {
                match word_bytes {
                    8 => self.address.cast::<u64>().add(at).read_volatile(),
                    _ => self.address.cast::<u32>().add(at).read_volatile().into(),
                }
            };
            let bits = word & ((1 << piece_bits) - 1);
            (word >> piece_bits == TAG.into()).then_some(value | bits << (piece * piece_bits))
        })
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: the memory came from `allocate`, and this is its only owner.
        unsafe { self.pool.stream.release(SF_MAPPED_MEMORY, self.address) };
    }
}
