//! NVRTC and hipRTC, which have one interface under two prefixes. Each is loaded at first need.

use super::disk_cache::DiskCache;
use super::runtime::Runtime;
use crate::target::BUILD;
use libloading::Library;
use scanfold_probe::Backend;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

type Handle = *mut c_void;

struct Compiler {
    backend: Backend,
    library: Library,
}

/// The code for one architecture, from the cache if it is there.
pub fn machine_code(runtime: Runtime, architecture: &str, source: &str) -> Result<Vec<u8>, String> {
    static LOADED: [OnceLock<Result<Compiler, String>>; 2] = [const { OnceLock::new() }; 2];
    let [built_with, driver] = runtime.versions();
    let compiler = LOADED[runtime.backend as usize]
        .get_or_init(|| Compiler::load(runtime.backend, built_with));
    let compiler = compiler.as_ref().map_err(String::clone)?;
    let (options, form) = compiler.options(architecture)?;
    // hipRTC's own version does not change between releases.
    let key =
        format!("{} {:?} {driver} {options:?}\n{source}", runtime.backend, compiler.version()?);
    DiskCache::for_user().get_or_make(&key, || compiler.compile(source, &options, form))
}

/// Calls a function of the library, given its name without the prefix, and checks its status.
macro_rules! call {
    ($compiler:expr, $name:expr $(, $argument:expr => $ty:ty)*) => {
        $compiler.function::<unsafe extern "C" fn($($ty),*) -> c_int>($name)
            .and_then(|function| match function($($argument),*) {
                0 => Ok(()),
                status => Err(format!("the compiler's {} failed with status {status}", $name)),
            })
    };
}

impl Compiler {
    /// Tries the toolkit that built the crate, then the system's folders.
    fn load(backend: Backend, version: i32) -> Result<Self, String> {
        let files = match (backend, version / 1000, version / 10_000_000) {
            (Backend::Cuda, major, _) if cfg!(windows) => vec![format!("nvrtc64_{major}0_0.dll")],
            (Backend::Cuda, 11, _) => vec!["libnvrtc.so.11.2".to_owned()],
            (Backend::Cuda, major, _) => vec![format!("libnvrtc.so.{major}")],
            // Early ROCm 5 has it in the runtime's library.
            (_, _, major) => {
                ["hiprtc", "amdhip64"].map(|name| format!("lib{name}.so.{major}")).into()
            }
        };
        let toolkit =
            BUILD.toolchains[backend as usize].compiler.and_then(|path| Path::new(path).parent());
        let folders = toolkit
            .into_iter()
            .flat_map(|bin| ["../lib64", "../lib", "x64", "."].map(|folder| bin.join(folder)));
        let folders: Vec<PathBuf> = folders.chain([PathBuf::new()]).collect();
        let paths =
            files.iter().flat_map(|file| folders.iter().map(move |folder| folder.join(file)));
        // SAFETY: these are the vendor's libraries, whose initialisers need nothing of the program.
        let library =
            paths.into_iter().find_map(|path| unsafe { Library::new(path.as_os_str()) }.ok());
        let missing = || {
            format!(
                "{} was not found: install it beside the toolkit, or on the library path",
                files[0]
            )
        };
        Ok(Self { backend, library: library.ok_or_else(missing)? })
    }

    /// # Safety
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        let prefix = if self.backend == Backend::Cuda { "nvrtc" } else { "hiprtc" };
        // SAFETY: passed on to the caller. The library is never unloaded.
        let symbol = unsafe { self.library.get::<F>(format!("{prefix}{name}").as_str()) };
        symbol.map(|function| *function).map_err(|_| format!("the compiler has no {prefix}{name}"))
    }

    fn version(&self) -> Result<(c_int, c_int), String> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: this is its signature, and the pointers are to live integers.
        unsafe { call!(self, "Version", &mut major => *mut c_int, &mut minor => *mut c_int) }?;
        Ok((major, minor))
    }

    /// The options, and the name of the form that the code comes in.
    fn options(&self, architecture: &str) -> Result<(Vec<String>, &'static str), String> {
        let (target, exact, form) = match self.backend {
            Backend::Cuda => {
                let (target, form) = self.cuda_target(architecture)?;
                (target, &["--fmad=false", "-default-device"][..], form)
            }
            _ => (
                architecture.to_owned(),
                &["-O3", "-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero"][..],
                "Code",
            ),
        };
        let mut options = vec!["-std=c++17".to_owned(), format!("--gpu-architecture={target}")];
        options.extend(exact.iter().map(|option| option.to_string()));
        Ok((options, form))
    }

    /// A GPU that is newer than NVRTC gets the newest PTX.
    fn cuda_target(&self, architecture: &str) -> Result<(String, &'static str), String> {
        let mut count: c_int = 0;
        // SAFETY: these are their signatures, and the list has room for the count.
        let known = unsafe {
            call!(self, "GetNumSupportedArchs", &mut count => *mut c_int)?;
            let mut known: Vec<c_int> = vec![0; count as usize];
            call!(self, "GetSupportedArchs", known.as_mut_ptr() => *mut c_int)?;
            known
        };
        let device: c_int = architecture.trim_start_matches("sm_").parse().unwrap_or(0);
        match known.into_iter().filter(|known| *known <= device).max() {
            Some(known) if known == device => Ok((architecture.to_owned(), "CUBIN")),
            Some(known) => Ok((format!("compute_{known}"), "PTX")),
            None => Err(format!("this NVRTC no longer supports {architecture}")),
        }
    }

    fn compile(&self, source: &str, options: &[String], form: &str) -> Result<Vec<u8>, String> {
        let c_string = |text: &str| CString::new(text).expect("generated text has no NUL");
        let (source, options): (CString, Vec<CString>) =
            (c_string(source), options.iter().map(|option| c_string(option)).collect());
        let options: Vec<*const c_char> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program: Handle = null_mut();
        // SAFETY: these are their signatures, the strings outlive the program, and it is destroyed last.
        unsafe {
            call!(self, "CreateProgram", &mut program => *mut Handle, source.as_ptr() => *const c_char,
                c"scanfold.cu".as_ptr() => *const c_char, 0 => c_int, null() => *const c_void, null() => *const c_void)?;
            let compiled = call!(self, "CompileProgram", program => Handle, options.len() as c_int => c_int,
                options.as_ptr() => *const *const c_char);
            let code = match compiled {
                Ok(()) => self.fetch(program, form),
                Err(failure) => self.fetch(program, "ProgramLog").and_then(|log| {
                    Err(format!(
                        "{failure}: {}",
                        CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy()
                    ))
                }),
            };
            call!(self, "DestroyProgram", &mut program => *mut Handle).and(code)
        }
    }

    /// One of a program's results, followed by a NUL.
    ///
    /// # Safety
    /// `program` must be live.
    unsafe fn fetch(&self, program: Handle, what: &str) -> Result<Vec<u8>, String> {
        let mut size: usize = 0;
        // SAFETY: every such pair has these signatures, and the second writes `size` bytes.
        unsafe {
            call!(self, &format!("Get{what}Size"), program => Handle, &mut size => *mut usize)?;
            let mut bytes = vec![0u8; size + 1];
            call!(self, &format!("Get{what}"), program => Handle, bytes.as_mut_ptr() => *mut u8)?;
            Ok(bytes)
        }
    }
}
