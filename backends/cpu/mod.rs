//! The CPU backend: SIMD kernels chosen at run time, spread over the caller's rayon pool.
//!
//! Inputs are valid and not empty by the time they arrive here.

pub(crate) mod builtin;
pub(crate) mod closure;
pub(crate) mod columns;
pub(crate) mod cuts;
pub(crate) mod difference;
pub(crate) mod fold;
pub(crate) mod kernels;
pub(crate) mod lines;
pub(crate) mod locate;
pub(crate) mod monoid;
pub(crate) mod native_extreme;
pub(crate) mod staged;
pub(crate) mod strip;
pub(crate) mod sweep;

mod chained;
mod column_groups;
mod column_plan;
mod copy;
mod extreme;
mod level;
mod pass;
mod prefix;
mod shares;
mod simd_reduce;
mod simd_scan;
mod streaming;
pub mod team;
mod tiny;
mod tuning;
mod unoptimised;
mod vector;

pub(crate) use copy::copy;
pub use level::Level;
pub use pass::Pass;
pub(crate) use prefix::Prefix;
#[cfg(feature = "ndarray")]
pub(crate) use tuning::BYTES_PER_THREAD;
pub(crate) use tuning::UNPACKED_BITS;
