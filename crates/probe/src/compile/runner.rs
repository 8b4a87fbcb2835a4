//! Runs commands in a folder of their own, with a time limit.

use crate::{Attempt, Backend, DETECT_HEADER, Environment, Refusal};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const TIMEOUT_SETTING: &str = "SCANFOLD_PROBE_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Real sources get this many times a probe's limit.
const COMPILE_FACTOR: u32 = 30;
const LINES_KEPT: usize = 30;
const LINE_WIDTH_KEPT: usize = 400;

pub(super) struct Runner<'a> {
    pub env: &'a Environment,
    pub folder: PathBuf,
    timeout: Duration,
    logs: AtomicUsize,
}

impl<'a> Runner<'a> {
    pub fn for_probing(backend: Backend, env: &'a Environment) -> Result<Self, Refusal> {
        Self::new(&format!("probe-{backend}"), 1, env)
    }

    pub fn for_library(
        name: &str,
        backend: Backend,
        env: &'a Environment,
    ) -> Result<Self, Refusal> {
        Self::new(&format!("{name}-{backend}"), COMPILE_FACTOR, env)
    }

    fn new(name: &str, factor: u32, env: &'a Environment) -> Result<Self, Refusal> {
        let out = env
            .unwatched("OUT_DIR")
            .ok_or_else(|| Refusal::new("OUT_DIR is not set", "call this from a build script"))?;
        let folder = Path::new(out).join(name);
        // An output left by an earlier compiler must not pass for this one's.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("include/scanfold"))
            .map_err(|error| cannot_write(&folder, &error))?;
        Ok(Self {
            env,
            folder,
            timeout: timeout(env)?.saturating_mul(factor),
            logs: AtomicUsize::new(0),
        })
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf, Refusal> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(|error| cannot_write(&path, &error))?;
        Ok(path)
    }

    /// The folder that holds `scanfold/detect.hpp`.
    pub fn include_folder(&self) -> Result<PathBuf, Refusal> {
        self.write("include/scanfold/detect.hpp", DETECT_HEADER)?;
        Ok(self.folder.join("include"))
    }

    /// Returns everything that the command printed, if it succeeds.
    pub fn run(&self, command: &mut Command) -> Result<String, Attempt> {
        // A pipe would stay open for as long as any child of a killed compiler lives.
        let log = self.folder.join(format!("{}.log", self.logs.fetch_add(1, Ordering::Relaxed)));
        let ended = self.wait_for(command, &log);
        let output = String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()).into_owned();
        let outcome = match ended {
            Ok(Some(status)) if status.success() => return Ok(output),
            Ok(Some(status)) => status.to_string(),
            Ok(None) => {
                format!("timed out after {:?}; {TIMEOUT_SETTING} sets the limit", self.timeout)
            }
            Err(error) => format!("could not run it: {error}"),
        };
        Err(attempt(command, outcome, &output))
    }

    fn wait_for(&self, command: &mut Command, log: &Path) -> io::Result<Option<ExitStatus>> {
        let log = File::create(log)?;
        let mut child =
            command.stdin(Stdio::null()).stderr(log.try_clone()?).stdout(log).spawn()?;
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        child.kill()?;
        child.wait()?;
        Ok(None)
    }
}

/// A command that sees the variables of `env` and no others.
pub(super) fn command(program: &Path, env: &Environment) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(env.variables());
    command
}

/// Keeps the start and the end of a long output, where compilers put the cause and the verdict.
pub(super) fn attempt(command: &Command, outcome: String, output: &str) -> Attempt {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<String> = words.map(|word| quoted(&word.to_string_lossy())).collect();
    let lines = output.lines().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<String> =
        lines.map(|line| line.chars().take(LINE_WIDTH_KEPT).collect()).collect();
    if lines.len() > LINES_KEPT {
        lines.splice(LINES_KEPT / 2..lines.len() - LINES_KEPT / 2, ["[...]".to_owned()]);
    }
    Attempt { command: words.join(" "), outcome, output: lines.join("\n") }
}

fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_=+/.,:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn timeout(env: &Environment) -> Result<Duration, Refusal> {
    let Some(text) = env.setting(TIMEOUT_SETTING) else { return Ok(DEFAULT_TIMEOUT) };
    let seconds = text.trim_end_matches(['s', 'S']).trim().parse::<f64>().ok();
    let limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or_else(|| {
        Refusal::new(
            format!("{TIMEOUT_SETTING} cannot be {text:?}"),
            "give a positive number of seconds",
        )
    })
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Refusal {
    Refusal::new(
        format!("cannot write {}: {error}", path.display()),
        "check the disk and the build folder",
    )
}
