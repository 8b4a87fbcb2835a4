//! Writes what the build found as Rust source, for `scanfold::target`. All text goes through
//! `Debug`, which makes it a string literal whatever it holds.

use crate::Built;
use scanfold_probe::{Backend, Directive, Environment, Need, Refusal, find_compilers, fingerprint};
use std::path::Path;

pub struct Outcome {
    pub backend: Backend,
    pub need: Need,
    /// `None` if the backend was not wanted.
    pub result: Option<Result<Built, Refusal>>,
}

impl Outcome {
    fn built(&self) -> Option<&Built> {
        self.result.as_ref()?.as_ref().ok()
    }

    pub fn built_names(&self) -> impl Iterator<Item = &'static str> {
        let has_vendor = self.built().is_some_and(|built| matches!(built.vendor, Some(Ok(()))));
        let vendor = self.backend.vendor_library().filter(|_| has_vendor);
        self.built().map(|_| self.backend.name()).into_iter().chain(vendor)
    }

    /// Dependents' build scripts read these as `DEP_SCANFOLD_CUDA_COMPILER` and so on.
    pub fn metadata(&self) -> Vec<Directive> {
        let Some(Built { toolchain, .. }) = self.built() else { return Vec::new() };
        let facts = [
            ("compiler", toolchain.compiler().display().to_string()),
            ("archs", toolchain.architectures().join(",")),
        ];
        facts
            .map(|(key, value)| {
                Directive::new("metadata", format!("{}_{key}={value}", self.backend))
            })
            .into()
    }

    fn notes(&self) -> String {
        let built = match &self.result {
            None => return "not wanted by the features or SCANFOLD_BACKENDS".to_owned(),
            Some(Err(refusal)) => return refusal.to_string(),
            Some(Ok(built)) => built,
        };
        let attempts = built.toolchain.passed_over().to_vec();
        let passed_over =
            Refusal::new("other compilers were passed over", "none is needed").after(attempts);
        let notes = (!passed_over.attempts.is_empty()).then(|| passed_over.to_string());
        let vendor = built.vendor.iter().filter_map(|vendor| vendor.as_ref().err());
        let vendor = vendor.map(|refusal| format!("built without the vendor library: {refusal}"));
        notes.into_iter().chain(vendor).collect::<Vec<_>>().join("\n")
    }

    fn source(&self, env: &Environment) -> String {
        let toolchain = self.built().map(|built| &built.toolchain);
        let is_searched = self.need != Need::Unwanted && !env.is_cross();
        let seen = is_searched.then(|| {
            let compilers = find_compilers(self.backend, env).into_iter();
            let seen = compilers
                .filter_map(|path| Some((path.display().to_string(), fingerprint(&path)?)));
            format!("Some(&{:?})", seen.collect::<Vec<_>>())
        });
        format!(
            "Toolchain {{ backend: {:?}, built: {}, required: {}, compiler: {:?}, version: {:?}, \
             architectures: &{:?}, notes: {:?}, seen: {} }},",
            self.backend.name(),
            toolchain.is_some(),
            self.need == Need::Required,
            toolchain.map(|toolchain| toolchain.compiler().display().to_string()),
            toolchain.map(|toolchain| toolchain.version()),
            toolchain.map_or(&[][..], |toolchain| toolchain.architectures()),
            self.notes(),
            seen.as_deref().unwrap_or("None"),
        )
    }
}

pub fn write(
    outcomes: &[Outcome],
    built: &[&str],
    env: &Environment,
) -> Result<(), Box<dyn std::error::Error>> {
    let toolchains: String = outcomes.iter().map(|outcome| outcome.source(env)).collect();
    let source = format!(
        "Build {{ rustc: {:?}, triple: {:?}, backends: &{built:?}, toolchains: [{toolchains}] }}",
        rustc_version::version()?.to_string(),
        env.target(),
    );
    let folder = env.unwatched("OUT_DIR").ok_or("OUT_DIR is not set")?;
    Ok(std::fs::write(Path::new(folder).join("build.rs"), source)?)
}
