//! Scan, reduce, adjacent difference and extrema on whatever hardware is there.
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
//! [`op!`] defines operators of your own, [`lazy`] inputs fuse into the call that reads them, and
//! [`Lines`] runs a call along an axis, over segments or by key. [`interop`] has other crates'
//! arrays and streams. [`report`] tells which toolchains and devices were found or refused, and why.

#[path = "../backends/cpu/mod.rs"]
mod cpu;
#[path = "../backends/gpu/mod.rs"]
mod gpu;

// So that the crate's own uses of `op!` expand as anyone's do.
extern crate self as scanfold;

mod buffer;
mod call;
mod copy;
mod device;
mod device_name;
mod difference;
mod element;
mod ends;
mod error;
mod expression;
mod extrema;
mod home;
pub mod interop;
pub mod lazy;
pub mod lines;
mod loan;
mod mask;
mod norm;
mod operand;
pub mod ops;
mod pinned;
mod placement;
mod queue;
mod reduce;
mod reduction;
mod report;
mod rewrite;
mod scan;
mod slice;
mod source;
mod staging;
pub mod target;
mod untyped;
#[cfg(feature = "half")]
mod widening;
mod windows;

pub use buffer::Buffer;
pub use device::Device;
pub use element::{Bitwise, Element, Float, Integer, Number, Scalar};
pub use ends::Init;
pub use error::{Error, Result};
pub use extrema::Ties;
#[doc(no_inline)]
pub use lazy::{Index, bitmap, cast, constant, counting, gather, map, reversed, strided, zip};
#[doc(no_inline)]
pub use lines::{Lines, unravel};
pub use mask::{Mask, Masked, Selection, masked};
pub use operand::{InPlace, Input, InputOrInPlace, Output};
pub use pinned::Pinned;
pub use queue::Queue;
pub use report::{DeviceStatus, Report, report};
pub use slice::{Slice, SliceMut};

/// Makes a struct an [`Element`](trait@Element). It must be `Copy`, not packed, and made of elements.
///
/// ```
/// use scanfold::{Element, Queue, op};
///
/// #[derive(Clone, Copy, Debug, PartialEq, Element)]
/// struct Span {
///     low: i16,
///     high: i16,
/// }
///
/// let hull = op!(|a: Span, b: Span| Span { low: a.low.min(b.low), high: a.high.max(b.high) });
/// let spans = [Span { low: 2, high: 5 }, Span { low: -1, high: 3 }];
/// assert_eq!(Queue::auto()?.scanned(&spans, hull)?[1], Span { low: -1, high: 5 });
/// # Ok::<(), scanfold::Error>(())
/// ```
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy, scanfold::Element)]
/// struct Name(&'static str);
/// ```
///
/// ```compile_fail,E0793
/// #[derive(Clone, Copy, scanfold::Element)]
/// #[repr(packed)]
/// struct Tight(u8, u32);
/// ```
pub use scanfold_macros::Element;
#[doc = include_str!("../docs/operators.md")]
pub use scanfold_macros::op;

#[doc(hidden)]
pub mod __private {
    pub use crate::expression::{
        Callee, Captured, Composite, InOperator, Kind, Layout, Op, Symbol, Unnamed,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
