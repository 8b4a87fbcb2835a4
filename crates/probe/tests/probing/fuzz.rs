//! Any setting and any output of a compiler gives a toolchain or a refusal, and stays text.

use crate::machine::{Machine, WRITE_OUTPUT};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use scanfold_probe::{Backend, Request};

/// `PROPTEST_CASES` gives a longer run.
fn seeded() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Mostly pieces that the parsers look for, in any order.
fn text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![6 => prop::sample::select(pieces).prop_map(str::to_owned), 2 => "[ ,;.:+_\\-\"'\n]", 1 => "[0-9]{1,21}", 1 => "[^\0]{1,3}"];
    prop::collection::vec(piece, 0..9).prop_map(|pieces| pieces.concat())
}

const SETTINGS: &[&str] = &[
    "sm_", "compute_", "90", "8.0", "9.0a", "+PTX", "-real", "gfx", "gfx90a", "GFX1030", ":xnack-",
    "native", "all", "cuda", "none", "detect", " ", ",", "$(x)", "cargo::",
];
const OUTPUT: &[&str] = &[
    "scanfold_found_cuda ",
    "scanfold_found_hip ",
    "scanfold_found_sycl ",
    "nvcc 13 . 0",
    "HIP 6 . 4",
    "sm_",
    "sm_90\n",
    "#$ LIBRARIES=",
    " \"-L",
    "\"",
    "\ncargo::rustc-cfg=x",
    "\n",
];

fn check_probes(machine: &Machine, backends: &[Backend]) {
    let env = machine.env();
    for backend in backends {
        match scanfold_probe::probe(*backend, &env) {
            Ok(toolchain) => {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+:".contains(c);
                assert!(
                    toolchain.architectures().iter().all(|name| name.chars().all(is_plain)),
                    "{toolchain:?}"
                );
            }
            Err(refusal) => assert!(refusal.to_string().contains("fix: "), "{refusal}"),
        }
    }
    assert!(env.directives().iter().all(|directive| directive.to_string().lines().count() == 1));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_setting(setting in text(SETTINGS)) {
        let mut machine = Machine::with_hipcc();
        machine.nvcc("bin/nvcc", "lib", "");
        for name in ["SCANFOLD_CUDA_ARCHS", "SCANFOLD_HIP_ARCHS", "SCANFOLD_BACKENDS"] {
            machine.set(name, &setting);
        }
        check_probes(&machine, &[Backend::Cuda, Backend::Hip]);
        if let Err(refusal) = Request::from_environment(&machine.env()) {
            prop_assert!(refusal.to_string().contains("SCANFOLD_BACKENDS"));
        }
    }

    #[test]
    fn any_output(output in text(OUTPUT), question in prop::sample::select(&["-E", "--list-gpu-code", "--dryrun"][..])) {
        let machine = Machine::new();
        machine.file("said", &output);
        let say = format!("cat '{0}'; cat '{0}' >&2", machine.path("said").display());
        machine.nvcc("bin/nvcc", "lib", &format!(r#"case " $* " in *" {question} "*) {say}; exit 0 ;; esac"#));
        for compiler in ["bin/hipcc", "bin/icpx"] {
            machine.script(compiler, &format!("{say}\n{WRITE_OUTPUT}"));
        }
        check_probes(&machine, &Backend::ALL);
    }
}
