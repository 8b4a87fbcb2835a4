//! Mapped host memory that a reduce writes its result to, in the form of cpp/kernels/tagged.hpp.
//! Watching for it saves a copy and a synchronisation, which are most of a small reduce's time.

use super::bindings::{SF_HOST_CAN_POLL, SF_TOTAL_WORDS};
use super::memory::{PinnedMemory, Pool};
use super::stream::Stream;
use super::tuning::{HOST_JOINED_BYTES, POLL_ROUNDS};
use crate::Result;
use std::ffi::c_void;
use std::sync::Arc;

/// The words are cleared before each use, so one tag serves.
pub const TAG: u32 = 1;

/// Holds any one value that a kernel sends.
pub type Letter = [u8; 4 * SF_TOTAL_WORDS as usize];

const MAILBOX_BYTES: usize = 4096;
const _: () =
    assert!(HOST_JOINED_BYTES <= MAILBOX_BYTES && 2 * size_of::<Letter>() <= MAILBOX_BYTES);

pub struct Mailbox(PinnedMemory);

impl Mailbox {
    pub fn new(pool: &Arc<Pool>) -> Result<Self> {
        pool.pin(MAILBOX_BYTES).map(Self)
    }

    /// The room that a value of `bytes` takes with its tags.
    pub fn tagged_bytes(&self, bytes: usize) -> usize {
        (2 * bytes).next_multiple_of(self.word_bytes())
    }

    /// Clears `bytes`, and returns where a kernel is to write.
    pub fn prepare(&mut self, bytes: usize) -> *mut c_void {
        assert!(bytes <= MAILBOX_BYTES);
        // SAFETY: the memory is ours, and the last kernel that had it has written all it will.
        unsafe { self.address().write_bytes(0, bytes.max(size_of::<Letter>())) };
        self.address()
    }

    /// Waits for tagged value number `index` among those prepared, each of `bytes` bytes.
    pub fn receive(&mut self, index: usize, bytes: usize, letter: &mut Letter) -> Result<()> {
        let stream = &self.0.pool.stream;
        for _ in 0..if stream.device.has(SF_HOST_CAN_POLL) { POLL_ROUNDS } else { 0 } {
            if self.read(index, bytes, letter) {
                return Ok(());
            }
            std::hint::spin_loop();
        }
        stream.synchronize()?;
        self.read(index, bytes, letter)
            .then_some(())
            .ok_or_else(|| stream.failure("a kernel ended without a result".to_owned()))
    }

    /// Waits for `stream`, and reads a value that has no tags.
    pub fn receive_plain(&mut self, stream: &Stream) -> Result<Letter> {
        stream.synchronize()?;
        // SAFETY: the memory is ours, and `prepare` initialises a letter at least.
        Ok(unsafe { self.address().cast::<Letter>().read_volatile() })
    }

    pub fn address(&self) -> *mut c_void {
        self.0.address()
    }

    /// Whether a kernel has set the first word, which is cleared again.
    pub fn take_mark(&mut self) -> bool {
        // SAFETY: the memory is ours, aligned and initialised by `prepare`. A mark is in the low bits.
        unsafe {
            let is_set = self.address().cast::<u32>().read_volatile() != 0;
            if is_set {
                self.address().cast::<u32>().write_volatile(0);
            }
            is_set
        }
    }

    fn word_bytes(&self) -> usize {
        self.0.pool.stream.runtime.api.word_bytes as usize
    }

    fn read(&self, index: usize, bytes: usize, letter: &mut Letter) -> bool {
        match self.word_bytes() {
            8 => self.read_pieces::<u64, 4>(index, bytes, letter),
            _ => self.read_pieces::<u32, 2>(index, bytes, letter),
        }
    }

    fn read_pieces<Word: Into<u64>, const PIECE: usize>(
        &self,
        index: usize,
        bytes: usize,
        letter: &mut Letter,
    ) -> bool {
        let count = bytes.div_ceil(PIECE);
        assert!((index + 1) * count * size_of::<Word>() <= MAILBOX_BYTES);
        letter.as_chunks_mut::<PIECE>().0[..count].iter_mut().zip(index * count..).all(
            |(piece, at)| {
                // SAFETY: the word is within the memory. The device writes each one whole, from outside
                // the program, which is what volatile reads are for.
                let word: u64 =
                    unsafe { self.address().cast::<Word>().add(at).read_volatile() }.into();
                piece.copy_from_slice(&word.to_le_bytes()[..PIECE]);
                word >> (8 * PIECE) == TAG.into()
            },
        )
    }
}
