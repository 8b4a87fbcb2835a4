//! Which backends are wanted.

use scanfold_probe::Need::{IfUsable, Required, Unwanted};
use scanfold_probe::{Backend, Environment, Need, Refusal, Request, cfg_directives};

fn request(features: &[&str], settings: &[(&str, &str)]) -> Result<Request, Refusal> {
    let features = features.iter().map(|name| (format!("CARGO_FEATURE_{name}"), "1"));
    let settings = settings.iter().map(|(name, value)| (name.to_string(), *value));
    Request::from_environment(&Environment::new(features.chain(settings), "/"))
}

fn needs(features: &[&str], settings: &[(&str, &str)]) -> [Need; 3] {
    Backend::ALL.map(|backend| request(features, settings).unwrap().backend(backend))
}

#[test]
fn features_only_add() {
    assert_eq!(needs(&[], &[]), [Unwanted; 3]);
    assert_eq!(needs(&["DETECT"], &[]), [IfUsable; 3]);
    assert_eq!(needs(&["CUDA", "SYCL"], &[]), [Required, Unwanted, Required]);
    assert_eq!(needs(&["DETECT", "ROCPRIM"], &[]), [IfUsable, Required, IfUsable]);
    let vendors = |features| {
        Backend::ALL.map(|backend| request(features, &[]).unwrap().vendor_library(backend))
    };
    assert_eq!(vendors(&["DETECT"]), [Unwanted, IfUsable, Unwanted]);
    assert_eq!(vendors(&["CUB"]), [Required, Unwanted, Unwanted]);
}

#[test]
fn the_application_has_the_last_word() {
    for list in ["cuda,hip", " CUDA; Hip ", "'cuda hip'", "cpu,cub,hip,"] {
        assert_eq!(
            needs(&["DETECT", "SYCL"], &[("SCANFOLD_BACKENDS", list)]),
            [Required, Required, Unwanted]
        );
    }
    for list in ["none", " NONE ", "cpu"] {
        assert_eq!(needs(&["DETECT", "CUDA"], &[("SCANFOLD_BACKENDS", list)]), [Unwanted; 3]);
    }
    assert_eq!(needs(&["DETECT"], &[("SCANFOLD_BACKENDS", " ")]), [IfUsable; 3]);
    for (list, named) in [("cuda,rocm", "\"rocm\""), ("none,cuda", "\"none\"")] {
        assert!(request(&[], &[("SCANFOLD_BACKENDS", list)]).unwrap_err().problem.contains(named));
    }
}

#[test]
fn docs_rs_probes_nothing() {
    assert_eq!(needs(&["DETECT", "CUDA", "HIP"], &[("DOCS_RS", "1")]), [Unwanted; 3]);
}

#[test]
fn every_flag_is_declared_and_only_the_built_are_set() {
    let lines: Vec<String> =
        cfg_directives(&["hip", "bogus"]).iter().map(ToString::to_string).collect();
    assert_eq!(lines.iter().filter(|line| line.contains("check-cfg")).count(), 5);
    assert_eq!(lines[5..], ["cargo::rustc-cfg=scanfold_hip"]);
}
