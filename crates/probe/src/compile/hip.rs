//! hipcc.

use super::runner::Runner;
use super::{Linking, Toolchain, architectures, driver, identify, os_strings};

use crate::{Attempt, Backend, Refusal, amd_gpus};
use std::path::Path;

const ARCHITECTURE_SETTINGS: &[&str] = &["SCANFOLD_HIP_ARCHS", "GPU_TARGETS", "AMDGPU_TARGETS"];
/// For each family, the target that also covers its later chips (ROCm 6.4 on), then its flagship.
const COMMON: &[&[&str]] = &[
    &["gfx90a"],
    &["gfx9-4-generic", "gfx942"],
    &["gfx10-3-generic", "gfx1030"],
    &["gfx11-generic", "gfx1100"],
    &["gfx12-generic", "gfx1201"],
];
const TRIAL: &str = "#include <hip/hip_runtime.h>\n\
                     __global__ void trial(int* out) { *out = 1; }\n\
                     extern \"C\" void run(int* out) { trial<<<1, 1>>>(out); }\n";

pub(super) fn examine(compiler: &Path, runner: &Runner<'_>) -> Result<Toolchain, Refusal> {
    let env = runner.env;
    let items = architectures::requested(env, ARCHITECTURE_SETTINGS, "`gfx90a, gfx1030`", parse)?;
    let for_target = |target: &str| {
        let mut command =
            driver(Backend::Hip, compiler, &os_strings(["-std=c++17", "-x", "hip"]), env);
        command.arg(offload_flag(target));
        command
    };
    // Every ROCm has this target. With none, hipcc asks the driver, or silently picks gfx803.
    let version = identify(Backend::Hip, for_target("gfx90a"), runner)?;

    let empty = runner.write("empty.cu", "")?;
    let accepts = |target: &str| -> Result<String, Attempt> {
        let mut command = for_target(target);
        command
            .args(["--cuda-device-only", "-nogpuinc", "-S", "-o"])
            .arg(runner.folder.join("empty.s"));
        runner.run(command.arg(&empty))
    };
    let native = || amd_gpus(env).into_iter().filter(|target| accepts(target).is_ok()).collect();
    let common = || {
        let accepted =
            COMMON.iter().filter_map(|family| family.iter().find(|target| accepts(target).is_ok()));
        accepted.map(|target| (*target).to_owned()).collect()
    };
    let architectures: Vec<String> = architectures::expand(items, native, common);
    let fix = format!(
        "set {} to targets that it knows, or install a later ROCm",
        ARCHITECTURE_SETTINGS[0]
    );
    if architectures.is_empty() {
        return Err(Refusal::new(format!("{version} cannot build for any common GPU"), fix)
            .after(accepts("gfx90a").err()));
    }
    if let Some((target, attempt)) =
        architectures.iter().find_map(|target| Some((target, accepts(target).err()?)))
    {
        return Err(
            Refusal::new(format!("{version} cannot build for {target}"), fix).after([attempt])
        );
    }

    let flags = architectures.iter().map(|target| offload_flag(target).into()).collect();
    let compile_flags = os_strings([
        "-std=c++17",
        "-O3",
        "-fPIC",
        "-fvisibility=hidden",
        "-ffp-contract=off",
        "-fno-gpu-flush-denormals-to-zero",
        "-x",
        "hip",
    ]);
    let library_folder = compiler.parent().unwrap_or(compiler).join("../lib");
    let linking = Linking::shared(&library_folder);
    let bare = Toolchain::new(Backend::Hip, compiler, version, architectures, linking);
    Toolchain { flags, compile_flags, ..bare }.tried(TRIAL, runner)
}

fn offload_flag(target: &str) -> String {
    format!("--offload-arch={target}")
}

/// Accepts `gfx90a`, `90a`, `gfx11-generic` and `gfx90a:xnack+`. hipcc hands its arguments to a
/// shell, so no other character may pass.
fn parse(word: &str) -> Option<String> {
    let chip = word.strip_prefix("gfx").unwrap_or(word);
    let is_plain = chip.chars().all(|c| c.is_ascii_alphanumeric() || ":+-".contains(c));
    (is_plain && chip.len() >= 3 && chip.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| format!("gfx{chip}"))
}
