//! Calls on each line of an array: along an axis, between offsets, or over runs of equal keys.

mod axis;
mod divide;
mod keys;
mod offsets;
mod reduce;
mod sinks;
mod sweep;

pub(crate) use axis::element_count;
pub use axis::{Axis, unravel};
pub use keys::Keys;
pub use offsets::Offsets;

use crate::Queue;
use divide::{Call, Divide, Seed};

/// A queue, and a way to divide an input into lines: see [`Queue::along`], [`Queue::segments`] and
/// [`Queue::by_key`].
///
/// A reduction writes one result for each line. A scan or difference starts afresh on each line, and
/// its output is laid out as its input is. The work is shared out by elements, however the lines
/// differ. Results repeat on a device, but float sums may differ between devices in the last bits.
#[derive(Clone, Copy, Debug)]
#[must_use = "lines do nothing until one of their methods is called"]
pub struct Lines<'q, D> {
    queue: &'q Queue,
    division: D,
}

/// [`Axis`], [`Offsets`] or [`Keys`].
pub trait Division: Divide {
    /// What a reduction returns: the number of runs for keys, and `()` for the others.
    type Count;

    #[doc(hidden)]
    fn count(lines: usize) -> Self::Count;
}
