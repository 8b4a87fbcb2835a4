//! Decides which backends are wanted, probes for each, compiles it, and tells Cargo.

#[path = "build/record.rs"]
mod record;
#[path = "build/sources.rs"]
mod sources;

use record::Outcome;
use scanfold_probe::{
    Artifact, Backend, Directive, Environment, Need, Refusal, Request, Toolchain, cfg_directives,
    emit, probe,
};

/// A backend that compiled.
struct Built {
    toolchain: Toolchain,
    artifact: Artifact,
    /// `None` if the vendor adapter was not wanted.
    vendor: Option<Result<(), Refusal>>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let env = Environment::from_process();
    env.watch("cpp".as_ref());
    let request = Request::from_environment(&env)?;

    let mut outcomes: Vec<Outcome> = Vec::new();
    for backend in Backend::ALL {
        let need = request.backend(backend);
        let result = (need != Need::Unwanted).then(|| build(backend, &request, &env));
        match &result {
            Some(Ok(built)) => emit(built.artifact.directives()),
            Some(Err(refusal)) if need == Need::Required => {
                eprintln!(
                    "The {backend} backend is required, by a feature or by SCANFOLD_BACKENDS."
                );
                return Err(refusal.clone().into());
            }
            _ => {}
        }
        outcomes.push(Outcome { backend, need, result });
    }

    let built: Vec<&str> = outcomes.iter().flat_map(Outcome::built_names).collect();
    record::write(&outcomes, &built, &env)?;
    emit(cfg_directives(&built));
    emit([Directive::new("metadata", format!("backends={}", built.join(",")))]);
    emit(outcomes.iter().flat_map(Outcome::metadata));
    emit([Directive::new("rustc-check-cfg", "cfg(unoptimised)")]);
    let is_unoptimised = env.unwatched("OPT_LEVEL").is_some_and(|level| level == "0");
    emit(is_unoptimised.then(|| Directive::new("rustc-cfg", "unoptimised")));
    emit(env.directives());
    Ok(())
}

fn build(backend: Backend, request: &Request, env: &Environment) -> Result<Built, Refusal> {
    let (toolchain, need) = (probe(backend, env)?, request.vendor_library(backend));
    // CUB picks its tuning by the PTX version.
    let toolchain = if need == Need::Unwanted { toolchain.sharing_ptx() } else { toolchain };
    let compile =
        |with_vendor: bool| sources::library(backend, with_vendor, env)?.compile(&toolchain, env);
    let (artifact, vendor) = match (need, compile(need != Need::Unwanted)) {
        (Need::IfUsable, Err(refusal)) => (compile(false)?, Some(Err(refusal))),
        (_, result) => (result?, (need != Need::Unwanted).then_some(Ok(()))),
    };
    Ok(Built { toolchain, artifact, vendor })
}
