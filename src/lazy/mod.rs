//! Inputs that are computed as they are read, in the same pass and with no temporary array.
//!
//! They nest, over at most eight arrays in one call. With [`op!`](crate::op) or a built-in operator
//! they run on any device; with a closure, on the CPU. A function may be called more than once for
//! an element.
//!
//! ```
//! use scanfold::ops::{Product, Sum};
//! use scanfold::{InPlace, Queue, cast, map, op, reversed, zip};
//!
//! let q = Queue::auto()?;
//! let (x, y) = ([1.0f32, 2.0, 3.0], [4.0f32, 5.0, 6.0]);
//! assert_eq!(q.sum(zip(&x, &y, Product))?, 32.0);
//! assert_eq!(q.sum(cast::<u32, _>(map(&x, op!(|v: f32| v > 1.5))))?, 2);
//!
//! // Each element becomes the sum of the squares from it to the end.
//! let mut z = x;
//! q.inclusive_scan(map(InPlace, op!(|v: f32| v * v)), reversed(&mut z), Sum)?;
//! assert_eq!(z, [14.0, 13.0, 9.0]);
//! # Ok::<(), scanfold::Error>(())
//! ```

mod bitmap;
mod gather;
mod generated;
mod map;
mod reversed;
mod views;
mod zip;

pub use bitmap::bitmap;
pub use gather::{Gather, Index, gather};
pub(crate) use generated::Positions;
pub use generated::{constant, counting};
pub(crate) use map::Converted;
pub use map::{As, Map, cast, map};
pub(crate) use reversed::Mirrored;
pub use reversed::{Reversed, reversed};
pub use views::strided;
pub use zip::{Zip, zip};
