//! The GPU backend, once for all vendors. It plans launches and owns memory; the shims behind
//! cpp/shim/abi.h do the rest. Elements are bytes here, and a `Program` names the kernel.
//!
//! Inputs are valid and not empty by the time they arrive here.

#[allow(
    non_camel_case_types,
    dead_code,
    unsafe_op_in_unsafe_fn,
    clippy::undocumented_unsafe_blocks
)]
pub(crate) mod bindings;

#[cfg(all(test, any(scanfold_cuda, scanfold_hip)))]
pub(crate) mod compile_tests;
#[cfg(any(scanfold_cuda, scanfold_hip))]
mod compiler;
mod context;
#[cfg(any(scanfold_cuda, scanfold_hip, all(test, target_os = "linux")))]
#[cfg_attr(not(any(scanfold_cuda, scanfold_hip)), allow(dead_code))]
mod disk_cache;
#[cfg(any(scanfold_hip, scanfold_sycl))]
mod embedded;
mod fault;
mod kernels;
mod lines;
mod mailbox;
mod memory;
mod program;
mod reduce;
mod runtime;
mod scan;
mod scratch;
mod self_test;
mod slots;
mod source_text;
mod stream;
mod tiles;
pub(crate) mod tuning;
mod vendor;

// Only some backends need these, and Cargo would warn of them in a build without those.
#[cfg(target_os = "linux")]
use libc as _;
#[cfg(any(target_os = "linux", windows))]
use {etcetera as _, libloading as _, xxhash_rust as _};

pub(crate) use context::{Context, Options};
pub(crate) use fault::Fault;
pub(crate) use kernels::Job;
pub(crate) use lines::Method;
pub(crate) use memory::{Memory, PinnedMemory};
pub use program::Program;
pub(crate) use program::{type_name, uses_f64};
pub(crate) use runtime::{Description, Runtime};
pub(crate) use slots::Slot;
pub(crate) use stream::{Adopted, Stream};
pub(crate) use vendor::VendorUse;
