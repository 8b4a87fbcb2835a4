//! One suite for every backend and SIMD level.
//!
//! It runs on every device that works. `SCANFOLD_TEST_DEVICES`, a list separated by spaces, names
//! the devices instead, and then a missing one fails. GPU queues are strict, so nothing passes by
//! falling back. The tests that need 40 GB are ignored unless asked for.

mod cases;
mod concurrency;
mod elements;
mod expressions;
mod extrema;
mod facade;
mod floats;
mod huge;
mod lazy;
mod lines;
mod model;
mod operators;
mod properties;
mod shapes;
mod support;
