//! Everything that probing learns from outside.

use crate::Directive;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Variables and a file system root. It remembers what was consulted, so that Cargo can watch it.
///
/// The platform comes from Cargo's `HOST` and `TARGET`, and files are written under `OUT_DIR`.
#[derive(Debug)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    root: PathBuf,
    read: Mutex<BTreeSet<String>>,
    watched: Mutex<BTreeSet<PathBuf>>,
}

impl Environment {
    /// The real environment.
    pub fn from_process() -> Self {
        Self::new(std::env::vars_os(), "/")
    }

    /// Only these variables, with the usual install folders (`/opt`, `/usr`) under `root`.
    pub fn new(
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        root: impl Into<PathBuf>,
    ) -> Self {
        Self {
            variables: variables.into_iter().map(|(k, v)| (k.into(), v.into())).collect(),
            root: root.into(),
            read: Mutex::default(),
            watched: Mutex::default(),
        }
    }

    /// A setting, without surrounding spaces or quotes. An empty one counts as unset.
    pub fn setting(&self, name: &str) -> Option<String> {
        self.targeted_setting(name).or_else(|| self.plain_setting(name))
    }

    /// The first of these settings that is set, and its name.
    pub fn first_setting<'a>(&self, names: &[&'a str]) -> Option<(&'a str, String)> {
        names.iter().find_map(|name| Some((*name, self.setting(name)?)))
    }

    /// Asks Cargo to probe again if a setting that was read, or a compiler that was run, changes.
    ///
    /// `PATH` is left out: editors and shells disagree about it, and would rebuild in turn.
    pub fn directives(&self) -> Vec<Directive> {
        let (read, watched) = (self.read.lock().unwrap(), self.watched.lock().unwrap());
        let variables = read.iter().map(|name| Directive::new("rerun-if-env-changed", name));
        variables.chain(watched.iter().map(Directive::watch)).collect()
    }

    /// A variable that Cargo sets, or whose change should not cause a rebuild.
    pub fn unwatched(&self, name: &str) -> Option<&OsStr> {
        let exact = self.variables.get(OsStr::new(name));
        let folded = || self.variables.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let found = exact.or_else(|| cfg!(windows).then(folded).flatten().map(|(_, value)| value));
        found.map(OsString::as_os_str)
    }

    /// The target triple.
    pub fn target(&self) -> &str {
        self.unwatched("TARGET").and_then(OsStr::to_str).unwrap_or_default()
    }

    /// Whether the build's result runs on another platform than the build.
    pub fn is_cross(&self) -> bool {
        self.unwatched("HOST") != self.unwatched("TARGET")
    }

    /// How many compilers may run at once.
    pub fn jobs(&self) -> usize {
        self.unwatched("NUM_JOBS").and_then(|jobs| jobs.to_str()?.parse().ok()).unwrap_or(1).max(1)
    }

    /// Watches a file, such as a compiler.
    pub fn watch(&self, path: &Path) {
        self.watched.lock().unwrap().insert(path.to_owned());
    }

    /// `NAME_x86_64_unknown_linux_gnu`, the form that the `cc` crate reads too.
    pub(crate) fn targeted_setting(&self, name: &str) -> Option<String> {
        let suffix = self.target().replace(['-', '.'], "_");
        self.plain_setting(&format!("{name}_{suffix}"))
    }

    fn plain_setting(&self, name: &str) -> Option<String> {
        self.read.lock().unwrap().insert(name.to_owned());
        let value = self.unwatched(name)?.to_string_lossy();
        let value = value.trim().trim_matches(['"', '\'']);
        (!value.is_empty()).then(|| value.to_owned())
    }

    pub(crate) fn host_is_windows(&self) -> bool {
        self.unwatched("HOST")
            .map_or(cfg!(windows), |host| host.to_string_lossy().contains("windows"))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    #[cfg(feature = "compile")]
    pub(crate) fn variables(&self) -> &BTreeMap<OsString, OsString> {
        &self.variables
    }
}
