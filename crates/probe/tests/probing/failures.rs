//! Compilers that do not work.

use crate::machine::Machine;
use scanfold_probe::Backend::Cuda;
use scanfold_probe::{Backend, Directive, Library};

const NEEDS_OLD_GCC: &str =
    r#"case "$*" in *g++-11*) ;; *) echo 'error: unsupported GNU version!' >&2; exit 1 ;; esac"#;

#[test]
fn no_compiler_at_all() {
    for backend in Backend::ALL {
        Machine::new().assert_refuses(backend, &["on PATH", "install it"]);
    }
    Machine::with_nvcc("")
        .set("NVCC", "/missing/nvcc")
        .assert_refuses(Cuda, &["/missing/nvcc", "could not run it"]);
}

#[test]
fn other_host_compilers_are_tried_and_reported() {
    let mut machine = Machine::with_nvcc(NEEDS_OLD_GCC);
    machine.script("bin/g++-15", "");
    machine.assert_refuses(Cuda, &["unsupported GNU version", "g++-15", "NVCC_CCBIN"]);

    machine.script("bin/g++-11", "");
    let toolchain = machine.probe(Cuda).unwrap();
    assert_eq!(toolchain.passed_over().len(), 2);
    assert!(toolchain.passed_over()[1].command.contains("g++-15"));

    machine.set("NVCC_CCBIN", "g++-15").assert_refuses(Cuda, &["-ccbin g++-15"]);
    assert!(machine.set("NVCC_CCBIN", "/x/g++-11").probe(Cuda).unwrap().passed_over().is_empty());
}

#[test]
fn a_bad_compiler_is_passed_over_with_its_words() {
    for (quirk, outcome) in [
        ("echo 'thinking'; exec sleep 60", "timed out"),
        ("echo 'thinking'; kill -SEGV $$", "signal"),
        (r"echo 'thinking'; printf '\377\376'; exit 0", "does not compile cuda"),
        (r#"case "$*" in *trial*) echo 'thinking'; exit 0 ;; esac"#, "wrote nothing"),
    ] {
        let mut machine = Machine::with_nvcc(quirk);
        machine
            .set("SCANFOLD_PROBE_TIMEOUT", "2 s")
            .assert_refuses(Cuda, &[outcome, "| thinking", "tried: "]);
        machine.nvcc("opt/cuda/bin/nvcc", "lib", "echo 'harmless noise' >&2");
        let toolchain = machine.probe(Cuda).unwrap();
        assert!(machine.is(toolchain.compiler(), "opt/cuda/bin/nvcc"));
        assert!(toolchain.passed_over()[0].outcome.contains(outcome));
    }
}

#[test]
fn long_output_keeps_its_start_and_end() {
    let message = Machine::with_nvcc("seq 100000; exit 1").probe(Cuda).unwrap_err().to_string();
    assert!(
        message.contains("| 1\n") && message.contains("| 100000\n") && message.len() < 2000,
        "{message}"
    );
}

#[test]
fn objects_that_would_not_link_are_refused() {
    let machine = Machine::with_nvcc("");
    machine.script("bin/cc", "echo 'undefined reference to GLIBCXX_9' >&2; exit 1");
    machine.assert_refuses(Cuda, &["GLIBCXX_9"]);
}

#[test]
fn a_toolchain_may_pass_the_probe_and_fail_on_real_sources() {
    let machine = Machine::with_nvcc(
        r#"case "$*" in *hard.cu*) echo 'internal compiler error'; exit 2 ;; esac"#,
    );
    let library = Library::new("k").file("easy.cu").file("hard.cu");
    let refusal = library.compile(&machine.probe(Cuda).unwrap(), &machine.env()).unwrap_err();
    assert!(format!("{refusal:?}").contains("| internal compiler error"));
}

#[test]
fn a_bad_time_limit_is_named() {
    for limit in ["soon", "0", "-1", "nan"] {
        Machine::with_nvcc("")
            .set("SCANFOLD_PROBE_TIMEOUT", limit)
            .assert_refuses(Cuda, &["SCANFOLD_PROBE_TIMEOUT", limit]);
    }
}

#[test]
fn text_cannot_become_a_directive() {
    let directive = Directive::watch("nvcc\ncargo::rustc-cfg=injected\r\n");
    assert_eq!(directive.to_string().lines().count(), 1);
}
