//! The rest of the suite, whose GPU kernels are mostly compiled at run time: `op!`, composite
//! elements, lazy inputs, extrema and lines. It chooses its devices as `conformance` does.

#[allow(dead_code)]
#[path = "../common/model.rs"]
mod model;
#[allow(dead_code, unused_imports)]
#[path = "../common/support.rs"]
mod support;

mod arrays;
mod elements;
mod ends;
mod expressions;
mod extrema;
mod huge;
mod lazy;
mod lines;
mod windows;
