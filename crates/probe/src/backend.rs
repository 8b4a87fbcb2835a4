//! The kinds of toolchain.

use std::fmt;

/// A GPU programming model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Backend {
    /// NVIDIA's CUDA, through nvcc.
    Cuda,
    /// AMD's HIP, through hipcc.
    Hip,
    /// SYCL, through icpx, Clang or AdaptiveCpp.
    Sycl,
}

impl Backend {
    /// Every backend, the preferred first.
    pub const ALL: [Self; 3] = [Self::Cuda, Self::Hip, Self::Sycl];

    /// The name used in features, variables and cfg flags.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Hip => "hip",
            Self::Sycl => "sycl",
        }
    }

    /// The name of the vendor's own library of scans and reductions.
    pub const fn vendor_library(self) -> Option<&'static str> {
        match self {
            Self::Cuda => Some("cub"),
            Self::Hip => Some("rocprim"),
            Self::Sycl => None,
        }
    }

    /// The backend that `name` belongs to, and whether it names the vendor library.
    pub fn from_name(name: &str) -> Option<(Self, bool)> {
        Self::ALL.into_iter().find_map(|backend| {
            let is_vendor = backend.vendor_library() == Some(name);
            (is_vendor || backend.name() == name).then_some((backend, is_vendor))
        })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
