//! Probing, against scripted compilers on made-up machines.
#![cfg(all(unix, feature = "compile"))]

mod architectures;
mod failures;
mod fuzz;
mod header;
mod layouts;
mod machine;
mod requests;
