//! What can go wrong.

use std::ops::Bound;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Nothing has been written, except after what only a device can see:
/// [`Error::Device`], and [`Error::BadOffsets`] for offsets in its memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input and the output differ in length.
    #[error("the input has {input} elements, but the output has {output}")]
    LengthMismatch {
        /// The input's length.
        input: usize,
        /// The output's length.
        output: usize,
    },

    /// The inputs that a call reads side by side differ in length.
    #[error("one input has {first} elements, but another has {other}")]
    InputsDiffer {
        /// The first input's length.
        first: usize,
        /// The length that differs from it.
        other: usize,
    },

    /// A function of [`InPlace`](crate::InPlace) takes another type than the output holds.
    #[error("InPlace is read as {read}, but the output holds {output}")]
    InPlaceType {
        /// The function's parameter.
        read: &'static str,
        /// The output's element.
        output: &'static str,
    },

    /// [`gather`](crate::gather) has indices, and an empty array.
    #[error("{indices} indices point into an empty array")]
    NothingToGather {
        /// How many there are.
        indices: usize,
    },

    /// A shape, axis, stride or bitmap does not fit its array. The text says how.
    #[error("{0}")]
    Shape(String),

    /// A reduction's output does not suit its lines.
    #[error("there are {lines} lines, but an output has {output} elements")]
    LineCount {
        /// The number of lines.
        lines: usize,
        /// The output's length.
        output: usize,
    },

    /// The offsets of segments are not a rising sequence within the input.
    #[error("the offsets decrease, or lie outside the input")]
    BadOffsets,

    /// The type of a position cannot count through a line and keep its largest value spare.
    #[error("{index} is too small for the positions in {len} elements")]
    IndexTooSmall {
        /// The type.
        index: &'static str,
        /// The longest line.
        len: usize,
    },

    /// A call reads more arrays than a kernel can be given.
    #[error("a call reads at most eight arrays, counting its mask and its offsets or keys")]
    TooManyArrays,

    /// A sub-slice is reversed, or ends after its buffer.
    #[error("the range {range:?} is not within {len} elements")]
    OutOfBounds {
        /// The range that was asked for.
        range: (Bound<usize>, Bound<usize>),
        /// The length of what was sliced.
        len: usize,
    },

    /// A buffer was given to a queue on another device.
    #[error("the buffer is on {buffer}, but the queue is on {queue}")]
    WrongDevice {
        /// The buffer's device.
        buffer: String,
        /// The queue's device.
        queue: String,
    },

    /// An init or a total was given as an array that does not have one element.
    #[error("an init or a total is one element, but this array has {len}")]
    NotOne {
        /// The array's length.
        len: usize,
    },

    /// A graph is being captured, and cannot hold this call. The capture goes on unharmed.
    #[error("a graph cannot capture a call that {0}")]
    Capturing(&'static str),

    /// An allocation failed. The queue still works.
    #[error("{device} has no room for {bytes} more bytes")]
    OutOfMemory {
        /// The device that ran out.
        device: String,
        /// The size asked for, or `usize::MAX` if it overflows.
        bytes: usize,
    },

    /// The input is more than one launch can cover.
    #[error("{len} elements are more than the {limit} that the device takes in one call")]
    TooLong {
        /// The input's length.
        len: usize,
        /// The most elements of this type.
        limit: u64,
    },

    /// A device's name could not be understood.
    #[error("{name:?} is not a device: {reason}")]
    UnknownDevice {
        /// The name as it was given.
        name: String,
        /// What is wrong with it.
        reason: String,
    },

    /// A device was demanded, and does not work.
    #[error("{device} is unavailable: {reason}")]
    Unavailable {
        /// The device that was demanded.
        device: String,
        /// The cause.
        reason: String,
    },

    /// A strict queue would have had to send a call to the CPU.
    #[error("{device} cannot take this call, and the queue is strict: {reason}")]
    Unsupported {
        /// The queue's device.
        device: String,
        /// What the device lacks.
        reason: &'static str,
    },

    /// The vendor's runtime reported a failure, possibly of an earlier call. Outputs of pending
    /// calls hold unspecified values.
    #[error("{device} failed: {message}")]
    Device {
        /// The device that failed.
        device: String,
        /// The runtime's words.
        message: String,
    },
}
