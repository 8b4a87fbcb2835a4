#![doc = include_str!("../../docs/interop.md")]

#[cfg(feature = "cudarc")]
pub(crate) mod cudarc;
#[cfg(feature = "hip-runtime-sys")]
mod hip;
#[cfg(feature = "ndarray")]
pub(crate) mod ndarray;
#[cfg(feature = "ndarray")]
mod ndarray_axis;
mod raw;

#[cfg(feature = "cudarc")]
pub use self::cudarc::OnStream;
#[cfg(feature = "ndarray")]
pub use ndarray_axis::AlongAxis;
