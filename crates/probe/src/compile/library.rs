//! Compiles sources into something that Rust can link or load.

use super::runner::{self, Runner, cannot_write};
use super::{Linking, Toolchain};
use crate::{Attempt, Directive, Environment, Refusal};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// What the static CUDA runtime and nvcc's host code need on Linux.
const SYSTEM_LIBRARIES: [&str; 4] = ["stdc++", "dl", "rt", "pthread"];

/// A source file, and the flags that only it gets.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    flags: Vec<OsString>,
}

impl Source {
    /// A file, relative to the crate's root.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), flags: Vec::new() }
    }

    /// Adds a compiler flag.
    #[must_use]
    pub fn flag(mut self, flag: impl Into<OsString>) -> Self {
        self.flags.push(flag.into());
        self
    }
}

/// Sources that are compiled in parallel, as many at once as Cargo has jobs.
#[derive(Clone, Debug)]
pub struct Library {
    name: String,
    sources: Vec<Source>,
}

/// A compiled [`Library`].
#[derive(Clone, Debug)]
pub struct Artifact {
    path: PathBuf,
    directives: Vec<Directive>,
}

impl Artifact {
    /// The archive or shared object.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For CUDA, these link the archive and the static runtime. HIP and SYCL give a shared object
    /// to load at run time, so that the program starts without their runtimes; these put its path
    /// in the compile-time variable `<NAME>_<BACKEND>_LIBRARY`.
    pub fn directives(&self) -> Vec<Directive> {
        self.directives.clone()
    }
}

impl Library {
    /// An empty library. The name may have letters, digits and underscores.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), sources: Vec::new() }
    }

    /// Adds a file, relative to the crate's root.
    #[must_use]
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        self.source(Source::new(path))
    }

    /// Adds a file with flags of its own.
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.sources.push(source);
        self
    }

    /// Compiles and links. Cargo is told nothing until the artifact's directives are emitted.
    ///
    /// # Errors
    /// A command failed or timed out.
    pub fn compile(&self, toolchain: &Toolchain, env: &Environment) -> Result<Artifact, Refusal> {
        if self.name.is_empty() || !self.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            let problem = format!("a library cannot be named {:?}", self.name);
            return Err(Refusal::new(problem, "use letters, digits and underscores"));
        }
        self.sources.iter().for_each(|source| env.watch(&source.path));
        self.build(toolchain, &Runner::for_library(&self.name, toolchain.backend, env)?)
    }

    pub(super) fn build(
        &self,
        toolchain: &Toolchain,
        runner: &Runner<'_>,
    ) -> Result<Artifact, Refusal> {
        let failed = |attempt: Attempt| {
            let problem = format!(
                "{} failed to build the {} library",
                toolchain.compiler.display(),
                self.name
            );
            Refusal::new(problem, "act on the message above, or choose another toolchain")
                .after([attempt])
        };
        let objects =
            self.compile_objects(toolchain, &runner.include_folder()?, runner).map_err(failed)?;
        let name = format!("{}_{}", self.name, toolchain.backend);
        let shared = runner.folder.join(format!("lib{name}.so"));
        match &toolchain.linking {
            Linking::Shared(flags) => {
                produce(toolchain.driver(runner.env).args(flags).args(&objects), &shared, runner)
                    .map_err(failed)?;
                let variable = format!("{}_LIBRARY={}", name.to_uppercase(), shared.display());
                Ok(Artifact {
                    path: shared,
                    directives: vec![Directive::new("rustc-env", variable)],
                })
            }
            Linking::Static(runtime) => {
                check_linking(&objects, runtime, &shared, runner).map_err(failed)?;
                archive(&name, &objects, runtime, runner)
            }
        }
    }

    fn compile_objects(
        &self,
        toolchain: &Toolchain,
        include: &Path,
        runner: &Runner<'_>,
    ) -> Result<Vec<PathBuf>, Attempt> {
        let objects: Vec<PathBuf> =
            (0..self.sources.len()).map(|index| runner.folder.join(format!("{index}.o"))).collect();
        let (next, failure) = (AtomicUsize::new(0), OnceLock::new());
        let work = || {
            while failure.get().is_none() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(source) = self.sources.get(index) else { break };
                let mut command = toolchain.command(runner.env);
                command.arg("-I").arg(include).args(&source.flags).arg("-c").arg(&source.path);
                if let Err(attempt) = produce(&mut command, &objects[index], runner) {
                    failure.get_or_init(|| attempt);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..objects.len().min(runner.env.jobs()) {
                scope.spawn(work);
            }
            work();
        });
        failure.into_inner().map_or(Ok(objects), Err)
    }
}

fn produce(
    command: &mut std::process::Command,
    file: &Path,
    runner: &Runner<'_>,
) -> Result<(), Attempt> {
    // An earlier trial may have left it.
    let _ = std::fs::remove_file(file);
    let output = runner.run(command.arg("-o").arg(file))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > 0) {
        return Ok(());
    }
    Err(runner::attempt(command, "it reported success, but wrote nothing".to_owned(), &output))
}

/// Links as rustc will, because a failure then would break the build with no way back.
fn check_linking(
    objects: &[PathBuf],
    runtime: &Path,
    output: &Path,
    runner: &Runner<'_>,
) -> Result<(), Attempt> {
    if runner.env.host_is_windows() {
        return Ok(());
    }
    let linker = runner.env.unwatched("RUSTC_LINKER").unwrap_or("cc".as_ref());
    let mut command = runner::command(linker.as_ref(), runner.env);
    command.args(["-shared", "-Wl,--no-undefined"]).args(objects).arg(runtime);
    produce(command.args(SYSTEM_LIBRARIES.map(|name| format!("-l{name}"))), output, runner)
}

fn archive(
    name: &str,
    objects: &[PathBuf],
    runtime: &Path,
    runner: &Runner<'_>,
) -> Result<Artifact, Refusal> {
    let env = runner.env;
    let host = env.unwatched("HOST").unwrap_or_default().to_string_lossy();
    let mut build = cc::Build::new();
    build.cargo_metadata(false).cargo_warnings(false).emit_rerun_if_env_changed(false);
    build.target(env.target()).host(&host).opt_level(0).debug(false).out_dir(&runner.folder);
    build.objects(objects).try_compile(name).map_err(|error| {
        Refusal::new(
            format!("cannot archive the {name} library: {error}"),
            "install binutils, or set AR",
        )
    })?;

    // Searching the toolkit's own folder could shadow system libraries, as conda's does.
    let copy = runner.folder.join(runtime.file_name().unwrap_or_default());
    std::fs::read(runtime)
        .and_then(|bytes| std::fs::write(&copy, bytes))
        .map_err(|error| cannot_write(&copy, &error))?;
    let mut directives = vec![
        Directive::new("rustc-link-search", format!("native={}", runner.folder.display())),
        Directive::new("rustc-link-lib", format!("static={name}")),
        Directive::new("rustc-link-lib", "static=cudart_static"),
    ];
    if !env.host_is_windows() {
        directives.extend(SYSTEM_LIBRARIES.map(|name| Directive::new("rustc-link-lib", name)));
    }
    Ok(Artifact { path: runner.folder.join(format!("lib{name}.a")), directives })
}
