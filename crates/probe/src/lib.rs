//! Finds CUDA, HIP and SYCL toolchains from a build script, and compiles with them.
//!
//! There are three steps, each over an [`Environment`] that tests can replace:
//!
//! 1. [`Request`] decides which backends to try, and which of them must work.
//! 2. [`probe`] finds a compiler that works. A [`Library`] compiles sources with it.
//! 3. [`emit`] prints the [`Directive`]s that tell Cargo.
//!
//! ```no_run
//! use scanfold_probe::{Backend, Environment, Library, emit, probe};
//!
//! let env = Environment::from_process();
//! match probe(Backend::Cuda, &env) {
//!     Ok(cuda) => emit(Library::new("kernels").file("src/fill.cu").compile(&cuda, &env)?.directives()),
//!     Err(refusal) => eprintln!("building without CUDA: {refusal}"),
//! }
//! emit(env.directives());
//! # Ok::<(), scanfold_probe::Refusal>(())
//! ```
//!
//! A crate that depends on `scanfold` gets its backends from [`inherit`].

mod backend;
mod directive;
mod environment;
mod refusal;
mod request;
mod search;

pub use backend::Backend;
pub use directive::{Directive, emit};
pub use environment::Environment;
pub use refusal::{Attempt, Refusal};
pub use request::{Need, Request, cfg_directives, inherit};
pub use search::{amd_gpus, find_compilers, fingerprint};

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
pub use compile::{Artifact, Library, Source, Toolchain, probe};

/// The C++ header that classifies compiler, language and pass. Sources compiled by a [`Library`]
/// include it as `<scanfold/detect.hpp>`.
pub const DETECT_HEADER: &str = include_str!("../include/scanfold/detect.hpp");

/// The items of a list as people type it: in any case, quoted or not, and separated by commas,
/// semicolons or spaces.
pub fn split_list(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || ",;\"'".contains(c))
        .filter(|item| !item.is_empty())
        .map(str::to_ascii_lowercase)
}
