//! The GPU backend, once for all vendors. It plans launches and owns memory; the shims behind
//! cpp/shim/abi.h do the rest. Elements are bytes here, described by a `Builtin`.
//!
//! Inputs are valid and not empty by the time they arrive here.

#[allow(
    non_camel_case_types,
    dead_code,
    unsafe_op_in_unsafe_fn,
    clippy::undocumented_unsafe_blocks
)]
pub(crate) mod bindings;

mod context;
mod difference;
#[cfg(any(scanfold_hip, scanfold_sycl))]
mod embedded;
mod mailbox;
mod memory;
mod reduce;
mod runtime;
mod scan;
mod self_test;
mod stream;
mod tuning;
mod vendor;

pub(crate) use context::{Context, Job, Options};
pub(crate) use memory::Memory;
pub(crate) use runtime::{Description, Runtime};
pub(crate) use vendor::VendorUse;
