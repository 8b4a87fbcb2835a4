//! Runs compilers: to identify them, to try them, and to build libraries.

mod architectures;
mod cuda;
mod hip;
mod library;
mod runner;
mod sycl;

pub use library::{Artifact, Library, Source};

use crate::search::places;
use crate::{Attempt, Backend, Environment, Refusal, find_compilers};
use runner::Runner;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A compiler that has built and linked a trial kernel.
#[derive(Clone, Debug)]
pub struct Toolchain {
    backend: Backend,
    compiler: PathBuf,
    version: String,
    architectures: Vec<String>,
    passed_over: Vec<Attempt>,
    /// For every call, linking included.
    flags: Vec<OsString>,
    compile_flags: Vec<OsString>,
    linking: Linking,
}

#[derive(Clone, Debug)]
enum Linking {
    /// Objects go into an archive, beside this static runtime.
    Static(PathBuf),
    /// The compiler links a shared object, with these flags.
    Shared(Vec<OsString>),
}

impl Linking {
    /// The shared object remembers where its runtime is, so that no variable has to say.
    fn shared(library_folder: &Path) -> Self {
        let mut flags = os_strings(["-shared"]);
        if let Ok(folder) = library_folder.canonicalize() {
            flags.extend(
                [os_strings(["-Xlinker", "-rpath", "-Xlinker"]), vec![folder.into()]].concat(),
            );
        }
        Self::Shared(flags)
    }
}

impl Toolchain {
    /// Without flags, and not yet tried.
    fn new(
        backend: Backend,
        compiler: &Path,
        version: String,
        architectures: Vec<String>,
        linking: Linking,
    ) -> Self {
        Self {
            backend,
            compiler: compiler.to_owned(),
            version,
            architectures,
            passed_over: Vec::new(),
            flags: Vec::new(),
            compile_flags: Vec::new(),
            linking,
        }
    }

    /// The language that it compiles.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The compiler's path.
    pub fn compiler(&self) -> &Path {
        &self.compiler
    }

    /// The compiler's version.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The devices that it generates code for.
    pub fn architectures(&self) -> &[String] {
        &self.architectures
    }

    /// What failed before this toolchain was found.
    pub fn passed_over(&self) -> &[Attempt] {
        &self.passed_over
    }

    /// The compiler, set to compile an optimised object with exact floating point. Add a source,
    /// `-c` and `-o`.
    pub fn command(&self, env: &Environment) -> Command {
        let mut command = self.driver(env);
        command.args(&self.compile_flags);
        command
    }

    /// For sources that use nothing newer than Ampere: with several later architectures, all are
    /// assembled from one PTX, which is much quicker to build. Only CUDA is affected.
    #[must_use]
    pub fn sharing_ptx(mut self) -> Self {
        if self.backend == Backend::Cuda {
            cuda::share_ptx(&mut self);
        }
        self
    }

    fn driver(&self, env: &Environment) -> Command {
        driver(self.backend, &self.compiler, &self.flags, env)
    }

    /// Builds and links a small kernel, as a real library would be.
    fn tried(self, trial: &str, runner: &Runner<'_>) -> Result<Self, Refusal> {
        let source = runner.write(&format!("trial.{}", extension(self.backend)), trial)?;
        Library::new("trial").file(source).build(&self, runner)?;
        Ok(self)
    }
}

/// Finds the first compiler for `backend` that proves usable.
///
/// # Errors
/// There is none, or a setting is wrong. The refusal holds every attempt.
pub fn probe(backend: Backend, env: &Environment) -> Result<Toolchain, Refusal> {
    let mut refusals: Vec<Refusal> = Vec::new();
    let os = env.unwatched("CARGO_CFG_TARGET_OS").unwrap_or_default();
    if os != "linux" && !(os == "windows" && backend == Backend::Cuda) {
        let problem = format!("{backend} is not supported on {}", os.display());
        return Err(Refusal::new(problem, "CUDA needs Linux or Windows; HIP and SYCL need Linux"));
    }
    for compiler in find_compilers(backend, env) {
        if compiler.exists() {
            env.watch(&compiler);
        }
        let runner = Runner::for_probing(backend, env)?;
        let found = match backend {
            Backend::Cuda => cuda::examine(&compiler, &runner),
            Backend::Hip => hip::examine(&compiler, &runner),
            Backend::Sycl => sycl::examine(&compiler, &runner),
        };
        match found {
            Ok(mut toolchain) => {
                toolchain.passed_over.splice(0..0, refusals.into_iter().flat_map(|r| r.attempts));
                return Ok(toolchain);
            }
            Err(refusal) => refusals.push(refusal),
        }
    }
    Err(merge(refusals).unwrap_or_else(|| not_found(backend, env)))
}

/// The first refusal, since it is about the best candidate, with the attempts of all.
fn merge(refusals: Vec<Refusal>) -> Option<Refusal> {
    refusals.into_iter().reduce(|first, next| first.after(next.attempts))
}

fn not_found(backend: Backend, env: &Environment) -> Refusal {
    let places = places(backend);
    let (compiler, home) = (places.compiler_settings[0], places.home_settings[0].0);
    if env.is_cross() {
        let suffix = env.target().replace(['-', '.'], "_");
        let problem =
            format!("no {backend} compiler is named for the cross target {}", env.target());
        return Refusal::new(problem, format!("set {compiler}_{suffix} to one"));
    }
    Refusal::new(
        format!("no {} in {home}, on PATH or in the usual folders", places.programs.join(" or ")),
        format!("install it, and set {compiler} to the compiler or {home} to its installation"),
    )
}

fn driver(backend: Backend, compiler: &Path, flags: &[OsString], env: &Environment) -> Command {
    let mut command = runner::command(compiler, env);
    if backend == Backend::Hip {
        // Beside nvcc and without an AMD GPU, hipcc would compile for NVIDIA.
        command.env("HIP_PLATFORM", "amd");
    }
    command.args(flags);
    command
}

fn extension(backend: Backend) -> &'static str {
    if backend == Backend::Sycl { "cpp" } else { "cu" }
}

/// Asks the preprocessor whether it speaks the backend's language, and returns its version.
fn identify(
    backend: Backend,
    mut command: Command,
    runner: &Runner<'_>,
) -> Result<String, Refusal> {
    let source =
        runner.write(&format!("identify.{}", extension(backend)), include_str!("identify.cpp"))?;
    let compiler = command.get_program().display().to_string();
    let unusable = |attempt: Attempt| {
        let setting = places(backend).compiler_settings[0];
        let fix = format!("act on the compiler's message, or set {setting} to another compiler");
        Refusal::new(format!("{compiler} does not work as a {backend} compiler"), fix)
            .after([attempt])
    };
    command.arg("-E").arg("-I").arg(runner.include_folder()?).arg(source);
    let output = runner.run(&mut command).map_err(unusable)?;
    let marker = format!("scanfold_found_{backend}");
    let Some(answer) = output.lines().find_map(|line| line.trim().strip_prefix(&marker)) else {
        return Err(unusable(runner::attempt(
            &command,
            format!("it does not compile {backend}"),
            &output,
        )));
    };
    Ok(answer.split_whitespace().collect::<Vec<_>>().join(" ").replace(" . ", "."))
}

fn os_strings<const N: usize>(flags: [&str; N]) -> Vec<OsString> {
    flags.map(OsString::from).into()
}
