//! What the build found and compiled, as constants.
//!
//! ```
//! if scanfold::target::CUDA {
//!     println!("kernels for {:?}", scanfold::target::BUILD.toolchains[0].architectures);
//! }
//! ```

use scanfold_probe::{Backend, Environment, find_compilers, fingerprint};
use std::path::Path;

/// Whether the CUDA backend was built.
pub const CUDA: bool = cfg!(scanfold_cuda);
/// Whether the HIP backend was built.
pub const HIP: bool = cfg!(scanfold_hip);
/// Whether the SYCL backend was built.
pub const SYCL: bool = cfg!(scanfold_sycl);
/// Whether the CUB adapter was built.
pub const CUB: bool = cfg!(scanfold_cub);
/// Whether the rocPRIM adapter was built.
pub const ROCPRIM: bool = cfg!(scanfold_rocprim);

/// This build.
pub static BUILD: Build = include!(concat!(env!("OUT_DIR"), "/build.rs"));

/// What a build was made with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Build {
    /// The version of rustc.
    pub rustc: &'static str,
    /// The target triple.
    pub triple: &'static str,
    /// The GPU backends and vendor adapters that were built.
    pub backends: &'static [&'static str],
    /// CUDA's, HIP's and SYCL's, in that order.
    pub toolchains: [Toolchain; 3],
}

/// How the search for one backend's toolchain ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Toolchain {
    /// `cuda`, `hip` or `sycl`.
    pub backend: &'static str,
    /// Whether the backend is in the binary.
    pub built: bool,
    /// Whether a feature or `SCANFOLD_BACKENDS` forced it.
    pub required: bool,
    /// The compiler's path, if built.
    pub compiler: Option<&'static str>,
    /// The compiler's version, if built.
    pub version: Option<&'static str>,
    /// The devices that there is code for.
    pub architectures: &'static [&'static str],
    /// Why it was not built, or what was passed over, with each command and its output.
    pub notes: &'static str,
    /// The candidates that the build saw, and their fingerprints, if it looked.
    seen: Option<&'static [(&'static str, &'static str)]>,
}

impl Toolchain {
    /// How this machine's compilers differ from those that the build saw, if they do. Cargo cannot
    /// notice a new installation by itself. A binary that was copied from another machine differs too.
    pub fn staleness(&self) -> Option<String> {
        let (seen, (backend, _)) = (self.seen?, Backend::from_name(self.backend)?);
        let is_used = |path: &str| self.compiler.is_none_or(|compiler| compiler == path);
        let changed =
            seen.iter().filter(|(path, _)| is_used(path)).find_map(
                |(path, then)| match fingerprint(Path::new(path)) {
                    None => Some(format!("{path} is gone")),
                    Some(now) => (now != *then).then(|| format!("{path} has changed")),
                },
            );
        changed.or_else(|| {
            let is_seen = |found: &Path| {
                seen.iter().any(|(_, then)| fingerprint(found).is_none_or(|now| now == *then))
            };
            let mut found = find_compilers(backend, &Environment::from_process()).into_iter();
            let new = found.find(|found| !self.built && found.is_file() && !is_seen(found))?;
            Some(format!("{} is new", new.display()))
        })
    }
}
