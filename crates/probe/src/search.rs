//! Where compilers may be. Nothing here runs one.

use crate::{Backend, Environment};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(crate) struct Places {
    /// Settings that name the compiler itself.
    pub compiler_settings: &'static [&'static str],
    /// Settings that name an installation, and the folder of programs inside it.
    pub home_settings: &'static [(&'static str, &'static str)],
    pub programs: &'static [&'static str],
    /// Folders under the file system's root, or under the folder in a variable.
    usual: &'static [(&'static str, &'static str)],
}

const ROOT: &str = "";

pub(crate) fn places(backend: Backend) -> Places {
    match backend {
        Backend::Cuda => Places {
            compiler_settings: &["NVCC", "CUDACXX"],
            home_settings: &[("CUDA_HOME", "bin"), ("CUDA_PATH", "bin"), ("CUDA_ROOT", "bin")],
            programs: &["nvcc"],
            usual: &[
                ("CONDA_PREFIX", "bin"),
                ("CONDA_PREFIX", "Library/bin"),
                ("CONDA_PREFIX", "lib/python*/site-packages/nvidia/cu*/bin"),
                ("VIRTUAL_ENV", "lib/python*/site-packages/nvidia/cu*/bin"),
                ("VIRTUAL_ENV", "Lib/site-packages/nvidia/cu*/bin"),
                ("ProgramFiles", "NVIDIA GPU Computing Toolkit/CUDA/v*/bin"),
                (ROOT, "usr/local/cuda/bin"),
                (ROOT, "usr/local/cuda-*/bin"),
                (ROOT, "opt/cuda/bin"),
                (ROOT, "opt/nvidia/hpc_sdk/*/*/cuda/bin"),
                (ROOT, "usr/bin"),
            ],
        },
        Backend::Hip => Places {
            compiler_settings: &["HIPCC"],
            home_settings: &[("HIP_PATH", "bin"), ("ROCM_PATH", "bin")],
            programs: &["hipcc"],
            usual: &[
                ("CONDA_PREFIX", "bin"),
                (ROOT, "opt/rocm/bin"),
                (ROOT, "opt/rocm-*/bin"),
                (ROOT, "usr/bin"),
            ],
        },
        Backend::Sycl => Places {
            compiler_settings: &["SYCLCXX"],
            home_settings: &[
                ("ONEAPI_ROOT", "compiler/latest/bin"),
                ("DPCPP_HOME", "llvm/build/bin"),
            ],
            programs: &["icpx", "acpp", "clang++"],
            usual: &[("CONDA_PREFIX", "bin"), (ROOT, "opt/intel/oneapi/compiler/latest/bin")],
        },
    }
}

/// The files that may be a backend's compiler, best first.
///
/// A compiler named by a setting is the only candidate, whether or not it exists. A cross build
/// looks only at settings that end in the target's triple.
pub fn find_compilers(backend: Backend, env: &Environment) -> Vec<PathBuf> {
    let places = places(backend);
    let setting =
        |name: &str| if env.is_cross() { env.targeted_setting(name) } else { env.setting(name) };
    if let Some(named) = places.compiler_settings.iter().find_map(|name| setting(name)) {
        return vec![on_path(&named, env).next().unwrap_or_else(|| named.into())];
    }

    let homes = places.home_settings.iter();
    let mut folders: Vec<PathBuf> =
        homes.filter_map(|(name, bin)| Some(Path::new(&setting(name)?).join(bin))).collect();
    if !env.is_cross() {
        folders.extend(path_folders(env));
        for (variable, pattern) in places.usual {
            let base = if *variable == ROOT {
                Some(env.root())
            } else {
                env.unwatched(variable).map(Path::new)
            };
            folders.extend(base.into_iter().flat_map(|base| matches(base, pattern)));
        }
    }
    let files = folders
        .iter()
        .flat_map(|folder| places.programs.iter().map(|name| program(folder, name, env)));
    distinct(files)
}

/// The targets of this machine's AMD GPUs, from the kernel driver, for which gfx90a is 90010.
pub fn amd_gpus(env: &Environment) -> Vec<String> {
    let nodes = matches(env.root(), "sys/class/kfd/kfd/topology/nodes/*/properties");
    let versions = nodes.iter().filter(|_| !env.is_cross()).filter_map(|node| {
        let properties = std::fs::read_to_string(node).ok()?;
        properties
            .lines()
            .find_map(|line| line.strip_prefix("gfx_target_version ")?.parse::<u32>().ok())
    });
    let gpus = versions.filter(|version| *version != 0);
    gpus.map(|version| {
        format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100)
    })
    .collect()
}

/// Changes when the file is replaced or removed.
pub fn fingerprint(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{}-{}", metadata.len(), modified.as_secs()))
}

/// The programs on `PATH` whose name matches `pattern`.
pub(crate) fn on_path(pattern: &str, env: &Environment) -> std::vec::IntoIter<PathBuf> {
    let is_bare = Path::new(pattern).components().count() == 1;
    let name = program(Path::new(""), pattern, env).to_string_lossy().into_owned();
    let folders = path_folders(env).filter(|_| is_bare);
    distinct(folders.flat_map(|folder| matches(&folder, &name))).into_iter()
}

/// The paths under `base` that match `pattern`, the highest version first.
pub(crate) fn matches(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let base = PathBuf::from(glob::Pattern::escape(&base.to_string_lossy()));
    let found = glob::glob(&base.join(pattern).to_string_lossy());
    let mut paths: Vec<PathBuf> = found.into_iter().flatten().flatten().collect();
    paths.sort_by_cached_key(|path| {
        let text = path.to_string_lossy();
        let numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        std::cmp::Reverse(numbers.collect::<Vec<u64>>())
    });
    paths
}

/// A relative entry would mean the dependency's own folder, where Cargo runs build scripts.
fn path_folders(env: &Environment) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(env.unwatched("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
}

fn program(folder: &Path, name: &str, env: &Environment) -> PathBuf {
    let needs_suffix = env.host_is_windows() && !name.ends_with(".exe");
    folder.join(format!("{name}{}", if needs_suffix { ".exe" } else { "" }))
}

/// The files that exist, each once however many links lead to it.
fn distinct(files: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::BTreeSet::new();
    files.filter(|file| file.is_file() && seen.insert(file.canonicalize().ok())).collect()
}
