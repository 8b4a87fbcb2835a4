//! nvcc.

use super::runner::{self, Runner};
use super::{Linking, Toolchain, architectures, driver, identify, merge, os_strings};
use crate::search::{matches, on_path};
use crate::{Backend, Environment, Refusal};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const ARCHITECTURE_SETTINGS: &[&str] = &["SCANFOLD_CUDA_ARCHS", "CUDAARCHS", "CUDA_COMPUTE_CAP"];
const HOST_COMPILER_SETTINGS: &[&str] = &["NVCC_CCBIN", "CUDAHOSTCXX"];
/// Volta, the first with a memory model for waiting between blocks.
const OLDEST: u32 = 70;
const AMPERE: u32 = 80;
const TRIAL: &str = "__global__ void trial(int* out) { *out = 1; }\n\
                     extern \"C\" void run(int* out) { trial<<<1, 1>>>(out); }\n";

pub(super) fn examine(compiler: &Path, runner: &Runner<'_>) -> Result<Toolchain, Refusal> {
    let mut refusals: Vec<Refusal> = Vec::new();
    for host in host_compilers(runner.env) {
        match examine_with_host(compiler, host.as_deref(), runner) {
            Ok(toolchain) => {
                let passed_over =
                    refusals.into_iter().flat_map(|refusal| refusal.attempts).collect();
                return Ok(Toolchain { passed_over, ..toolchain });
            }
            // Another host compiler cannot mend a setting, or an nvcc that never gave its verdict.
            Err(refusal)
                if !refusal.attempts.iter().any(|attempt| attempt.outcome.starts_with("exit")) =>
            {
                return Err(
                    refusal.after(refusals.into_iter().flat_map(|refusal| refusal.attempts))
                );
            }
            Err(refusal) => refusals.push(refusal),
        }
    }
    let mut refusal = merge(refusals).expect("there is always a host compiler to try");
    refusal.fix += "; NVCC_CCBIN chooses the host compiler";
    Err(refusal)
}

fn examine_with_host(
    compiler: &Path,
    host: Option<&Path>,
    runner: &Runner<'_>,
) -> Result<Toolchain, Refusal> {
    let env = runner.env;
    let flags: Vec<OsString> =
        host.into_iter().flat_map(|host| ["-ccbin".into(), host.into()]).collect();
    let version = identify(Backend::Cuda, driver(Backend::Cuda, compiler, &flags, env), runner)?;
    let ask = |question: &[&str]| {
        runner.run(driver(Backend::Cuda, compiler, &flags, env).args(question)).map_err(|attempt| {
            Refusal::new(format!("{version} is too old or broken"), "install CUDA 12 or later")
                .after([attempt])
        })
    };

    let listed = ask(&["--list-gpu-code"])?;
    let supported: BTreeSet<u32> = listed
        .split_whitespace()
        .filter_map(|code| code.strip_prefix("sm_")?.parse().ok())
        .collect();
    let architectures = choose_architectures(&supported, &version, runner)?;
    let runtime = find_runtime(compiler, &ask(&["--dryrun", "-c", "none.cu"])?, env)?;

    let mut compile_flags =
        os_strings(["-std=c++17", "-O3", "--fmad=false", "-Xfatbin=-compress-all"]);
    compile_flags.push(host_flags(env).into());
    compile_flags.extend(architectures.iter().map(|code| {
        format!("-gencode=arch={},code={code}", code.replace("sm_", "compute_")).into()
    }));
    let linking = Linking::Static(runtime);
    let bare = Toolchain::new(Backend::Cuda, compiler, version, architectures, linking);
    Toolchain { flags, compile_flags, ..bare }.tried(TRIAL, runner)
}

pub(super) fn share_ptx(toolchain: &mut Toolchain) {
    let numbers = toolchain
        .architectures
        .iter()
        .filter_map(|code| code.strip_prefix("sm_")?.parse::<u32>().ok());
    let (shared, older): (Vec<u32>, Vec<u32>) = numbers.partition(|number| *number >= AMPERE);
    let [first, _, ..] = shared[..] else { return };
    let ptx = format!("compute_{first}");
    toolchain.compile_flags.retain(|flag| !flag.to_string_lossy().starts_with("-gencode"));
    toolchain.architectures.retain(|code| code.starts_with("sm_"));
    toolchain.architectures.push(ptx.clone());
    for (at, code) in toolchain.architectures.iter().enumerate() {
        let source = if at < older.len() { code.replace("sm_", "compute_") } else { ptx.clone() };
        toolchain.compile_flags.push(format!("-gencode=arch={source},code={code}").into());
    }
}

/// The host compilers to try, where `None` is nvcc's own choice.
fn host_compilers(env: &Environment) -> Vec<Option<PathBuf>> {
    if env.is_cross() {
        let settings = HOST_COMPILER_SETTINGS.iter().chain(&["CXX"]);
        let named = settings.filter_map(|name| env.targeted_setting(name)).next();
        return vec![named.map(PathBuf::from)];
    }
    if let Some((_, named)) = env.first_setting(HOST_COMPILER_SETTINGS) {
        return vec![Some(named.into())];
    }
    let others: Vec<PathBuf> = if env.host_is_windows() {
        let msvc = cc::windows_registry::find_tool(env.target(), "cl.exe");
        msvc.map(|tool| tool.path().to_owned()).into_iter().collect()
    } else {
        ["g++-[0-9]*", "clang++", "clang++-[0-9]*"]
            .into_iter()
            .flat_map(|name| on_path(name, env))
            .collect()
    };
    std::iter::once(None).chain(others.into_iter().map(Some)).collect()
}

fn host_flags(env: &Environment) -> &'static str {
    let features = env.unwatched("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().to_string_lossy();
    match (env.host_is_windows(), features.contains("crt-static")) {
        (true, true) => "-Xcompiler=/MT",
        (true, false) => "-Xcompiler=/MD",
        (false, _) => "-Xcompiler=-fPIC",
    }
}

/// Machine code for each architecture, and PTX for the newest so that later GPUs run it too.
fn choose_architectures(
    supported: &BTreeSet<u32>,
    version: &str,
    runner: &Runner<'_>,
) -> Result<Vec<String>, Refusal> {
    let usable = || supported.range(OLDEST..).copied();
    let items = architectures::requested(
        runner.env,
        ARCHITECTURE_SETTINGS,
        "`80, 90` or `8.0;9.0`",
        parse,
    )?;
    // Code runs on every later chip of its generation. Generation 11 is for embedded boards only.
    let common = || -> Vec<u32> {
        let mut firsts: Vec<u32> = usable().filter(|code| code / 10 != 11).collect();
        firsts.dedup_by_key(|code| *code / 10);
        firsts
    };
    let native =
        || installed(runner).into_iter().filter(|gpu| usable().any(|code| code <= *gpu)).collect();

    let mut chosen: BTreeSet<u32> = BTreeSet::new();
    for wanted in architectures::expand(items, native, common) {
        let is_future = supported.last().is_some_and(|newest| wanted > *newest);
        let is_known =
            is_future || supported.contains(&wanted) || installed(runner).contains(&wanted);
        chosen.insert(usable().rfind(|code| *code <= wanted).filter(|_| is_known).ok_or_else(
            || {
                let list: Vec<String> = usable().map(|code| code.to_string()).collect();
                let fix =
                    format!("set {} to some of {}", ARCHITECTURE_SETTINGS[0], list.join(", "));
                Refusal::new(format!("{version} cannot build for sm_{wanted}"), fix)
            },
        )?);
    }
    let newest = chosen.last().ok_or_else(|| {
        Refusal::new(
            format!("{version} lists no architecture from sm_{OLDEST} on"),
            "install CUDA 12 or later",
        )
    })?;
    Ok(chosen
        .iter()
        .map(|code| format!("sm_{code}"))
        .chain([format!("compute_{newest}")])
        .collect())
}

fn installed(runner: &Runner<'_>) -> Vec<u32> {
    let tool = on_path("nvidia-smi", runner.env).next().filter(|_| !runner.env.is_cross());
    let answer = tool.and_then(|tool| {
        let mut query = runner::command(&tool, runner.env);
        runner.run(query.args(["--query-gpu=compute_cap", "--format=csv,noheader"])).ok()
    });
    answer.unwrap_or_default().lines().filter_map(|line| parse(line.trim())).collect()
}

/// The compute capability in `90`, `sm_90a`, `compute_90`, `9.0+ptx` or `90-real`.
fn parse(word: &str) -> Option<u32> {
    let word = ["sm_", "sm", "compute_"]
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix))
        .unwrap_or(word);
    let word = ["+ptx", "-real", "-virtual"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix))
        .unwrap_or(word);
    let word = word.strip_suffix(['a', 'f']).unwrap_or(word);
    let digits = match word.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => format!("{major}{minor}"),
        _ => word.to_owned(),
    };
    let is_number =
        (2..=3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| is_number)
}

/// Looks where nvcc's dry run says that it links from, then around the compiler: wheels and
/// Debian's packages keep libraries elsewhere than their nvcc.profile claims.
fn find_runtime(compiler: &Path, dry_run: &str, env: &Environment) -> Result<PathBuf, Refusal> {
    let name = if env.host_is_windows() { "cudart_static.lib" } else { "libcudart_static.a" };
    let declared = dry_run.lines().filter_map(|line| line.strip_prefix("#$ LIBRARIES="));
    let declared =
        declared.flat_map(|line| line.split('"')).flat_map(|part| part.split(" -L")).map(|part| {
            let part = part.trim();
            PathBuf::from(
                part.strip_prefix("-L").or_else(|| part.strip_prefix("/LIBPATH:")).unwrap_or(part),
            )
        });
    let home = compiler.parent().unwrap_or(compiler).join("..");
    let nearby =
        ["lib64", "lib", "lib/x64", "lib/*-linux-gnu"].into_iter().filter(|_| !env.is_cross());
    let folders = declared
        .filter(|folder| folder.is_absolute())
        .chain(nearby.flat_map(|folder| matches(&home, folder)));
    folders.map(|folder| folder.join(name)).find(|file| file.is_file()).ok_or_else(|| {
        Refusal::new(
            format!("{name} is not installed beside {}", compiler.display()),
            "install the toolkit's static runtime (cuda-cudart-dev, cuda-cudart-static or nvidia-cuda-runtime)",
        )
    })
}
