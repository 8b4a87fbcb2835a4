//! icpx, Clang with `-fsycl`, and AdaptiveCpp.

use super::runner::Runner;
use super::{Linking, Toolchain, driver, identify, os_strings};
use crate::{Backend, Refusal, split_list};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const TARGETS_SETTING: &str = "SCANFOLD_SYCL_TARGETS";
const TRIAL: &str = "#include <sycl/sycl.hpp>\n\
                     void run(sycl::queue& queue, int* out) { queue.single_task([=] { *out = 1; }); }\n";

pub(super) fn examine(compiler: &Path, runner: &Runner<'_>) -> Result<Toolchain, Refusal> {
    let env = runner.env;
    let ask = |flags: &[OsString]| {
        identify(Backend::Sycl, driver(Backend::Sycl, compiler, flags, env), runner)
    };
    // AdaptiveCpp needs no flag to speak SYCL.
    let version = ask(&os_strings(["-fsycl"])).or_else(|refusal| ask(&[]).map_err(|_| refusal))?;
    let is_adaptive = version.starts_with("AdaptiveCpp");

    let mut architectures: Vec<String> =
        split_list(&env.setting(TARGETS_SETTING).unwrap_or_default()).collect();
    let is_plain =
        |target: &&String| target.chars().all(|c| c.is_ascii_alphanumeric() || "_-:.".contains(c));
    if let Some(target) = architectures.iter().find(|target| !is_plain(target)) {
        let problem = format!("{TARGETS_SETTING} has an unknown target, {target:?}");
        return Err(Refusal::new(problem, "list them like `spir64, nvidia_gpu_sm_90`"));
    }
    if architectures.is_empty() {
        // Both are compiled for the device at run time.
        architectures.push(if is_adaptive { "generic" } else { "spir64" }.to_owned());
    }
    let flags = if is_adaptive {
        os_strings([&format!("--acpp-targets={}", architectures.join(";"))])
    } else {
        // With one image per kernel, a device compiles only those in use, and may lack f64.
        os_strings([
            "-fsycl",
            "-fsycl-device-code-split=per_kernel",
            "-fno-sycl-id-queries-fit-in-int",
            &format!("-fsycl-targets={}", architectures.join(",")),
        ])
    };

    let mut compile_flags = os_strings(["-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden"]);
    if version.starts_with("icpx") {
        // Its default reassociates floats.
        compile_flags.extend(os_strings(["-fp-model=precise", "-Wno-overriding-option"]));
    }
    compile_flags.push("-ffp-contract=off".into());

    let located =
        runner.run(driver(Backend::Sycl, compiler, &flags, env).arg("-print-file-name=libsycl.so"));
    let runtime = located
        .ok()
        .and_then(|answer| answer.lines().map(PathBuf::from).rfind(|path| path.is_file()));
    let library_folder =
        runtime.map_or_else(|| compiler.with_file_name("../lib"), |file| file.with_file_name(""));
    let linking = Linking::shared(&library_folder);
    let bare = Toolchain::new(Backend::Sycl, compiler, version, architectures, linking);
    Toolchain { flags, compile_flags, ..bare }.tried(TRIAL, runner)
}
