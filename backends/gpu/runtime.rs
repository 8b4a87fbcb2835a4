//! A vendor's runtime: loading it, listing its devices, and wording its failures.

use super::bindings::*;
use crate::target::BUILD;
use scanfold_probe::{Backend, Environment, amd_gpus};
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

/// Every function of a shim's table is present, except `vendor`.
macro_rules! call {
    ($runtime:expr, $function:ident($($argument:expr),*)) => {
        ($runtime.api.$function.expect("the shim fills its table"))($($argument),*)
    };
}
pub(super) use call;

#[derive(Clone, Copy)]
pub struct Runtime {
    pub backend: Backend,
    pub(super) api: &'static sf_api,
}

#[derive(Clone, Debug)]
pub struct Description {
    pub index: usize,
    pub name: String,
    pub architecture: String,
    pub memory: u64,
    pub units: u32,
    pub(super) max_threads: u32,
    pub(super) widths: u32,
    traits: u32,
}

impl Description {
    pub fn is_gpu(&self) -> bool {
        self.has(SF_IS_A_GPU)
    }

    pub(super) fn has(&self, wanted: sf_trait) -> bool {
        self.traits & wanted != 0
    }
}

impl Runtime {
    pub fn load(backend: Backend) -> Result<Self, String> {
        static LOADED: [OnceLock<Result<&'static sf_api, String>>; 3] =
            [const { OnceLock::new() }; 3];
        let api = LOADED[backend as usize].get_or_init(|| load_api(backend)).clone()?;
        Ok(Self { backend, api })
    }

    pub fn has_vendor_library(self) -> bool {
        self.api.vendor.is_some()
    }

    /// Of the runtime that the crate was built with, and of the driver.
    pub fn versions(self) -> [i32; 2] {
        let (mut runtime, mut driver) = (0, 0);
        // SAFETY: the pointers are to live integers.
        unsafe { call!(self, versions(&mut runtime, &mut driver)) };
        [runtime, driver]
    }

    /// Starts no context.
    pub fn devices(self) -> Result<Vec<Description>, String> {
        let mut count = 0;
        // SAFETY: the pointer is to a live integer.
        self.check(unsafe { call!(self, count_devices(&mut count)) }, None)?;
        if count == 0 {
            return Err("the runtime found no device".to_owned());
        }
        (0..count).map(|index| self.describe(index)).collect()
    }

    fn describe(self, index: i32) -> Result<Description, String> {
        let mut device = sf_device::default();
        // SAFETY: the pointer is to a live struct.
        self.check(unsafe { call!(self, describe(index, &mut device)) }, None)?;
        Ok(Description {
            index: index as usize,
            name: text(&device.name),
            architecture: text(&device.architecture),
            memory: device.memory,
            units: device.units.max(1),
            max_threads: device.max_threads,
            widths: device.widths,
            traits: device.traits,
        })
    }

    /// Must follow the call on the same thread, which holds its message.
    #[inline]
    pub(super) fn check(
        self,
        status: sf_status,
        device: Option<&Description>,
    ) -> Result<(), String> {
        if status == SF_OK { Ok(()) } else { Err(self.failure(status, device)) }
    }

    #[cold]
    fn failure(self, status: sf_status, device: Option<&Description>) -> String {
        // SAFETY: the message is a C string in this thread's storage, and is copied before the
        // next call.
        let message =
            unsafe { CStr::from_ptr(call!(self, last_error())).to_string_lossy().into_owned() };
        let architecture = device.map_or("unknown", |device| &device.architecture);
        let built = BUILD.toolchains[self.backend as usize].architectures.join(", ");
        match advice(self.backend, status, self.versions(), architecture, &built) {
            Some(advice) => format!("{message}. {advice}"),
            None => message,
        }
    }
}

fn advice(
    backend: Backend,
    status: sf_status,
    versions: [i32; 2],
    device: &str,
    built: &str,
) -> Option<String> {
    let [runtime, driver] =
        versions.map(|version| format!("{}.{}", version / 1000, version % 1000 / 10));
    let mismatch = format!("The binary has code for {built}, and the device is {device}");
    Some(match (backend, status) {
        (Backend::Cuda, SF_NO_DRIVER) if versions[1] == 0 => {
            "No NVIDIA driver is installed, or only its stub is found".to_owned()
        }
        (Backend::Cuda, SF_NO_DRIVER) => format!(
            "The binary was built with CUDA {runtime}, and the driver supports CUDA {driver}: update the driver, or rebuild with an older toolkit"
        ),
        (Backend::Cuda, SF_NO_CODE) => format!(
            "{mismatch}; it was built with CUDA {runtime}, and the driver supports CUDA {driver}: rebuild with SCANFOLD_CUDA_ARCHS={device}"
        ),
        (Backend::Hip, SF_NO_CODE) => {
            format!("{mismatch}: rebuild with SCANFOLD_HIP_ARCHS={device}")
        }
        (Backend::Sycl, SF_NO_CODE) => {
            format!("{mismatch}: rebuild with its target in SCANFOLD_SYCL_TARGETS")
        }
        _ => return None,
    })
}

/// Before ROCm 6, the first HIP call aborts the process if any GPU has no code in the binary.
fn check_rocm_5(version: &str, built: &[&str], env: &Environment) -> Result<(), String> {
    // With these, the runtime sees other GPUs than the kernel lists.
    let overrides = ["HSA_OVERRIDE_GFX_VERSION", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"];
    if !version.starts_with("HIP 5.") || env.first_setting(&overrides).is_some() {
        return Ok(());
    }
    let is_built = |gpu: &String| built.iter().any(|target| target.split(':').next() == Some(gpu));
    amd_gpus(env).into_iter().find(|gpu| !is_built(gpu)).map_or(Ok(()), |gpu| {
        Err(format!("the binary has no code for the {gpu} in this machine: add it to SCANFOLD_HIP_ARCHS and rebuild, or hide it with ROCR_VISIBLE_DEVICES"))
    })
}

fn load_api(backend: Backend) -> Result<&'static sf_api, String> {
    if backend == Backend::Hip {
        let hip = &BUILD.toolchains[backend as usize];
        check_rocm_5(
            hip.version.unwrap_or_default(),
            hip.architectures,
            &Environment::from_process(),
        )?;
        // A process gets one libstdc++, and SYCL's runtime may need a newer one than HIP would load.
        let _ = Runtime::load(Backend::Sycl);
    }
    #[cfg(scanfold_cuda)]
    unsafe extern "C" {
        safe fn scanfold_cuda_api() -> &'static sf_api;
    }
    match backend {
        #[cfg(scanfold_cuda)]
        Backend::Cuda => Ok(scanfold_cuda_api()),
        #[cfg(scanfold_hip)]
        // SAFETY: build.rs made this image from cpp/shim.
        Backend::Hip => unsafe {
            super::embedded::load(include_bytes!(env!("SCANFOLD_HIP_LIBRARY")), "scanfold_hip_api")
        },
        #[cfg(scanfold_sycl)]
        // SAFETY: as above.
        Backend::Sycl => unsafe {
            super::embedded::load(
                include_bytes!(env!("SCANFOLD_SYCL_LIBRARY")),
                "scanfold_sycl_api",
            )
        },
        #[allow(unreachable_patterns)]
        _ => {
            let reason =
                BUILD.toolchains[backend as usize].notes.lines().next().unwrap_or_default();
            Err(format!("the backend was not built: {reason}"))
        }
    }
}

fn text(characters: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rocm_5_is_not_loaded_beside_a_gpu_that_would_abort_it() {
        let root = tempfile::tempdir().unwrap();
        let node = root.path().join("sys/class/kfd/kfd/topology/nodes/1");
        std::fs::create_dir_all(&node).unwrap();
        std::fs::write(node.join("properties"), "gfx_target_version 100306\n").unwrap();
        let env = |name| Environment::new([(name, "0")], root.path());
        assert!(check_rocm_5("HIP 5.2", &["gfx1030"], &env("X")).unwrap_err().contains("gfx1036"));
        assert_eq!(check_rocm_5("HIP 5.2", &["gfx1036:xnack-"], &env("X")), Ok(()));
        assert_eq!(check_rocm_5("HIP 5.2", &["gfx1030"], &env("ROCR_VISIBLE_DEVICES")), Ok(()));
        assert_eq!(check_rocm_5("HIP 6.0", &["gfx1030"], &env("X")), Ok(()));
    }

    #[test]
    fn mismatches_name_both_versions_and_the_fix() {
        let say = |status, versions| {
            advice(Backend::Cuda, status, versions, "sm_90", "sm_80, compute_80").unwrap()
        };
        for part in ["sm_80, compute_80", "CUDA 13.5", "CUDA 13.0", "SCANFOLD_CUDA_ARCHS=sm_90"] {
            assert!(say(SF_NO_CODE, [13050, 13000]).contains(part), "{part}");
        }
        for part in ["CUDA 13.0", "CUDA 12.4", "update the driver"] {
            assert!(say(SF_NO_DRIVER, [13000, 12040]).contains(part), "{part}");
        }
        assert!(say(SF_NO_DRIVER, [13000, 0]).contains("No NVIDIA driver"));
    }
}
