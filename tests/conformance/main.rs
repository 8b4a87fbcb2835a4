//! One suite for every backend and SIMD level: built-in operators on plain arrays.
//!
//! It runs on every device that works. `SCANFOLD_TEST_DEVICES`, a list separated by spaces, names
//! the devices instead, and then a missing one fails. GPU queues are strict, so nothing passes by
//! falling back. The tests that need 40 GB are ignored unless asked for.

#[allow(dead_code)]
#[path = "../common/model.rs"]
mod model;
#[allow(dead_code, unused_imports)]
#[path = "../common/support.rs"]
mod support;

mod cases;
mod concurrency;
mod ends;
mod facade;
mod floats;
mod huge;
mod operators;
mod properties;
mod shapes;
mod streams;
mod transfers;
