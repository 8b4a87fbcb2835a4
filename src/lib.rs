//! Scan, reduce and adjacent difference on whatever hardware is there.
//!
//! The build compiles a backend for each GPU toolchain that it finds, beside the CPU's. A
//! [`Queue`] runs calls on one device, and its results are the same, bit for bit, on all of them.
//!
//! ```
//! use scanfold::ops::{Max, Sum};
//! use scanfold::{InPlace, Queue};
//!
//! let q = Queue::auto()?;
//! assert_eq!(q.cumsum(&[3, 1, 4])?, [3, 4, 8]);
//!
//! // A buffer stays on the device between calls.
//! let mut x = q.upload(&[0.5f32, 1.5, -1.0])?;
//! q.inclusive_scan(InPlace, &mut x, Sum)?;
//! assert_eq!(q.reduce(&x, f32::NEG_INFINITY, Max)?, 2.0);
//! # Ok::<(), scanfold::Error>(())
//! ```
//!
//! [`report`] tells which toolchains and devices were found or refused, and why.

#[path = "../backends/cpu/mod.rs"]
mod cpu;
#[path = "../backends/gpu/mod.rs"]
mod gpu;

mod buffer;
mod call;
mod device;
mod device_name;
mod difference;
mod element;
mod error;
mod operand;
pub mod ops;
mod placement;
mod queue;
mod reduce;
mod report;
mod scan;
mod slice;
pub mod target;

pub use buffer::Buffer;
pub use device::Device;
pub use element::{Bitwise, Element, Number};
pub use error::{Error, Result};
pub use operand::{InPlace, Input, InputOrInPlace, Output};
pub use queue::Queue;
pub use report::{DeviceStatus, Report, report};
pub use slice::{Slice, SliceMut};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
