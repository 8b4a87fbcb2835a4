//! Loads a shim that travels inside the binary. HIP and SYCL runtimes are shared libraries, and
//! linking them would stop the program from starting where they are missing.

use super::bindings::sf_api;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};

type Entry = unsafe extern "C" fn() -> *const sf_api;

/// # Safety
/// `image` must be a shim built from cpp/shim, and `entry` its function.
pub unsafe fn load(image: &[u8], entry: &str) -> Result<&'static sf_api, String> {
    let path = memory_file(image)
        .map_err(|error| format!("cannot hold the backend in memory: {error}"))?;
    let describe = |error: libloading::Error| {
        std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
    };
    // SAFETY: a shim's initialisers only register its kernels, and `entry` has this signature.
    // The library is never unloaded, so its table lives as long as the process.
    unsafe {
        let library =
            std::mem::ManuallyDrop::new(libloading::Library::new(path).map_err(describe)?);
        Ok(&*library.get::<Entry>(entry).map_err(describe)?())
    }
}

fn memory_file(image: &[u8]) -> io::Result<String> {
    // SAFETY: the name ends with a NUL.
    let descriptor = unsafe { libc::memfd_create(c"scanfold".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(image)?;
    // It stays open: the loader knows libraries by path, and would mistake the next one for this.
    Ok(format!("/proc/self/fd/{}", file.into_raw_fd()))
}
