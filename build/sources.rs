//! Which C++ files make up each backend.

use scanfold_probe::{Backend, Environment, Library, Refusal, Source, split_list};

/// The slowest to compile come first, so that parallel jobs end together.
const SCALARS: [&str; 6] = ["u8", "u16", "u64", "u32", "f64", "f32"];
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
    let typed = typed.flat_map(|file| {
        SCALARS.map(|scalar| Source::new(file).flag(format!("-DSF_SCALAR={scalar}")))
    });
    let sources = typed.chain([Source::new(shim)]).map(|source| source.flag(&setting));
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
