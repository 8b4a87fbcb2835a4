//! Decides which backends a build wants.

use crate::{Backend, Directive, Environment, Refusal, emit, split_list};

/// How much a build wants something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Not to be probed.
    Unwanted,
    /// Built if it works.
    IfUsable,
    /// The build fails without it.
    Required,
}

/// What the crate's features (`detect`, `cuda`, `hip`, `sycl`, `cub`, `rocprim`) ask for, unless
/// `SCANFOLD_BACKENDS` overrides them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    detect: bool,
    forced: Vec<(Backend, bool)>,
}

impl Request {
    /// Reads the request. On docs.rs nothing is wanted.
    ///
    /// # Errors
    /// `SCANFOLD_BACKENDS` has an unknown name, or `none` beside another.
    pub fn from_environment(env: &Environment) -> Result<Self, Refusal> {
        let mut request = Self::default();
        if env.setting("DOCS_RS").is_some() {
            return Ok(request);
        }
        let Some(list) = env.setting("SCANFOLD_BACKENDS") else {
            for name in names().chain(["detect"]) {
                if env.unwatched(&format!("CARGO_FEATURE_{}", name.to_uppercase())).is_some() {
                    request.add(name);
                }
            }
            return Ok(request);
        };
        let fix = "set it to `none`, or to a list of detect, cuda, hip, sycl, cub and rocprim";
        let items: Vec<String> = split_list(&list).filter(|item| item != "cpu").collect();
        if items == ["none"] {
            return Ok(request);
        }
        match items.iter().find(|item| !request.add(item)) {
            Some(item) => Err(Refusal::new(format!("SCANFOLD_BACKENDS cannot list {item:?}"), fix)),
            None => Ok(request),
        }
    }

    /// The need for a backend.
    pub fn backend(&self, backend: Backend) -> Need {
        need(self.forced.iter().any(|(forced, _)| *forced == backend), self.detect)
    }

    /// The need for the adapter to a backend's vendor library. Only rocPRIM is detected.
    pub fn vendor_library(&self, backend: Backend) -> Need {
        need(self.forced.contains(&(backend, true)), self.detect && backend == Backend::Hip)
    }

    fn add(&mut self, name: &str) -> bool {
        let forced = Backend::from_name(name);
        self.forced.extend(forced);
        self.detect |= name == "detect";
        forced.is_some() || name == "detect"
    }
}

fn need(forced: bool, detected: bool) -> Need {
    match (forced, detected) {
        (true, _) => Need::Required,
        (false, true) => Need::IfUsable,
        (false, false) => Need::Unwanted,
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    Backend::ALL
        .into_iter()
        .flat_map(|backend| [Some(backend.name()), backend.vendor_library()])
        .flatten()
}

/// Declares every `scanfold_<name>` cfg flag, and sets those of the backends and vendor libraries
/// in `built`.
pub fn cfg_directives(built: &[impl AsRef<str>]) -> Vec<Directive> {
    let declared =
        names().map(|name| Directive::new("rustc-check-cfg", format!("cfg(scanfold_{name})")));
    let set = names().filter(|name| built.iter().any(|item| item.as_ref() == *name));
    declared
        .chain(set.map(|name| Directive::new("rustc-cfg", format!("scanfold_{name}"))))
        .collect()
}

/// Gives a direct dependent of `scanfold` the same cfg flags (`scanfold_cuda` and so on), and
/// returns the backends that were built. Call it from the dependent's build script.
pub fn inherit() -> Vec<Backend> {
    let built: Vec<String> =
        split_list(&std::env::var("DEP_SCANFOLD_BACKENDS").unwrap_or_default()).collect();
    emit(cfg_directives(&built));
    Backend::ALL
        .into_iter()
        .filter(|backend| built.iter().any(|name| name == backend.name()))
        .collect()
}
