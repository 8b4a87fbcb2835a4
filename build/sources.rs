//! Which C++ files make up each backend.

use scanfold_probe::{Backend, Environment, Library, Refusal, Source, split_list};

/// The types that cpp/shim/scalars.inc lists.
const SCALARS: usize = 6;
const WIDTHS_SETTING: &str = "SCANFOLD_SYCL_WIDTHS";

pub fn library(backend: Backend, with_vendor: bool, env: &Environment) -> Result<Library, Refusal> {
    let (shim, kernels, setting) = match backend {
        Backend::Cuda | Backend::Hip => (
            "cpp/shim/runtime.cu",
            "cpp/shim/runtime_kernels.cu",
            format!("-DSF_WITH_VENDOR={}", u8::from(with_vendor)),
        ),
        Backend::Sycl => (
            "cpp/shim/sycl.cpp",
            "cpp/shim/sycl_kernels.cpp",
            format!("-DSF_SYCL_WIDTHS={}", sycl_widths(env)?),
        ),
    };
    // The adapter is first, so that missing headers are known at once.
    let typed = with_vendor.then_some("cpp/vendor/adapter.cu").into_iter().chain([kernels]);
    // Each unit pays seconds for the vendor's headers, so there are no more of them than jobs.
    let units = env.jobs().min(SCALARS);
    let mask = move |unit: usize| (unit..SCALARS).step_by(units).map(|bit| 1 << bit).sum::<u32>();
    let typed = typed.flat_map(|file| {
        (0..units).map(move |unit| Source::new(file).flag(format!("-DSF_SCALARS={}", mask(unit))))
    });
    // A program that needs no libstdc++ leaves a SYCL runtime free to load its own, newer one.
    let avoids_libstdcxx =
        backend == Backend::Cuda && !with_vendor && env.target().contains("linux");
    let host = avoids_libstdcxx.then_some("-Xcompiler=-fno-exceptions,-fno-threadsafe-statics");
    let sources = typed
        .chain([Source::new(shim)])
        .map(|source| host.into_iter().fold(source.flag(&setting), Source::flag));
    Ok(sources.fold(Library::new("scanfold"), Library::source))
}

/// The sum of the sub-group widths to compile. Every Intel GPU has 16; NVIDIA's and AMD's do not.
fn sycl_widths(env: &Environment) -> Result<u32, Refusal> {
    let targets = env.setting("SCANFOLD_SYCL_TARGETS");
    let default = if targets.is_some() { "16,32,64" } else { "16" };
    let list = env.setting(WIDTHS_SETTING).filter(|list| split_list(list).next().is_some());
    split_list(list.as_deref().unwrap_or(default)).try_fold(0, |sum, word| {
        match word.parse::<u32>() {
            Ok(width @ (8 | 16 | 32 | 64)) => Ok(sum | width),
            _ => Err(Refusal::new(
                format!("{WIDTHS_SETTING} cannot list {word:?}"),
                "list some of 8, 16, 32 and 64",
            )),
        }
    })
}
