//! Where compilers are found.

use crate::machine::{Machine, WRITE_OUTPUT};
use scanfold_probe::Backend::{Cuda, Hip, Sycl};
use scanfold_probe::{Backend, Library, find_compilers, fingerprint};

#[test]
fn nvcc_is_found_off_the_path() {
    let pip = "env/lib/python3.12/site-packages/nvidia/cu13";
    for (setting, value, program, library) in [
        ("NVCC", "odd/my compiler", "odd/my compiler", "elsewhere"),
        ("CUDA_HOME", "My CUDA", "My CUDA/bin/nvcc", "My CUDA/lib64"),
        ("CUDA_PATH", "cuda", "cuda/bin/nvcc", "cuda/targets/sbsa-linux/lib"),
        ("CONDA_PREFIX", "conda", "conda/bin/nvcc", "conda/targets/x86_64-linux/lib"),
        ("VIRTUAL_ENV", "env", &format!("{pip}/bin/nvcc"), &format!("{pip}/lib")),
        ("UNUSED", "", "usr/local/cuda/bin/nvcc", "usr/local/cuda/lib64"),
        ("UNUSED", "", "opt/cuda/bin/nvcc", "opt/cuda/lib64"),
        ("UNUSED", "", "usr/bin/nvcc", "usr/lib/aarch64-linux-gnu"),
    ] {
        let mut machine = Machine::new();
        machine.set_path(setting, value).nvcc(program, library, "");
        assert!(machine.is(machine.probe(Cuda).unwrap().compiler(), program), "{program}");
    }
}

#[test]
fn the_runtime_is_found_where_nvcc_does_not_look() {
    let machine = Machine::new();
    machine.nvcc("usr/bin/nvcc", "usr/lib/x86_64-linux-gnu", r#"[ "$1" = --dryrun ] && exit 0"#);
    assert!(machine.probe(Cuda).is_ok());
    std::fs::remove_dir_all(machine.path("usr/lib")).unwrap();
    machine.assert_refuses(Cuda, &["libcudart_static.a is not installed"]);
}

#[test]
fn the_newest_toolkit_comes_first() {
    let machine = Machine::new();
    for version in ["9.2", "12.10", "12.9"] {
        machine.nvcc(&format!("usr/local/cuda-{version}/bin/nvcc"), "lib", "");
    }
    assert!(machine.is(machine.probe(Cuda).unwrap().compiler(), "usr/local/cuda-12.10/bin/nvcc"));
}

#[test]
fn windows_has_its_own_names() {
    let (mut machine, triple) = (Machine::new(), "x86_64-pc-windows-gnu");
    machine.set("HOST", triple).set("TARGET", triple).set("CARGO_CFG_TARGET_OS", "windows");
    let home = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.0";
    machine.set_path("ProgramFiles", "Program Files");
    machine.nvcc(&format!("{home}/bin/nvcc.exe"), &format!("{home}/lib/x64"), "");
    let (env, toolchain) = (machine.env(), machine.probe(Cuda).unwrap());
    assert!(toolchain.command(&env).get_args().any(|flag| flag == "-Xcompiler=/MD"));
    let directives = Library::new("k").file("k.cu").compile(&toolchain, &env).unwrap().directives();
    assert!(directives.iter().all(|directive| !directive.to_string().contains("stdc++")));
    machine.assert_refuses(Hip, &["not supported on windows"]);
}

#[test]
fn macos_is_cpu_only() {
    for backend in Backend::ALL {
        Machine::with_nvcc("")
            .set("CARGO_CFG_TARGET_OS", "macos")
            .assert_refuses(backend, &["macos"]);
    }
}

#[test]
fn a_cross_build_needs_a_compiler_named_for_it() {
    for target in ["aarch64-unknown-linux-gnu", "x86_64-unknown-linux-musl"] {
        let (mut machine, setting) =
            (Machine::with_nvcc(""), format!("NVCC_{}", target.replace('-', "_")));
        machine
            .set("TARGET", target)
            .set_path("NVCC", "bin/nvcc")
            .assert_refuses(Cuda, &[&setting]);
        assert!(machine.set_path(&setting, "bin/nvcc").probe(Cuda).is_ok());
    }
    Machine::with_nvcc("")
        .set("TARGET", "wasm32-unknown-unknown")
        .set("CARGO_CFG_TARGET_OS", "unknown")
        .assert_refuses(Cuda, &["not supported"]);
}

#[test]
fn a_compiler_is_known_by_its_answer() {
    let mut machine = Machine::new();
    machine.script("bin/icpx", "echo 'int plain_cxx;'");
    machine.assert_refuses(Sycl, &["does not compile sycl"]);

    let adaptive = format!(
        r#"[ "$1" = -fsycl ] && exit 1; echo scanfold_found_sycl AdaptiveCpp; {WRITE_OUTPUT}"#
    );
    machine.script("oneapi/compiler/latest/bin/clang++", &adaptive);
    let toolchain = machine.set_path("ONEAPI_ROOT", "oneapi").probe(Sycl).unwrap();
    assert!(
        toolchain.command(&machine.env()).get_args().any(|flag| flag == "--acpp-targets=generic")
    );
}

#[test]
fn cargo_watches_settings_and_compilers_but_not_the_path() {
    let machine = Machine::with_nvcc("");
    let env = machine.env();
    scanfold_probe::probe(Cuda, &env).unwrap();
    let lines: Vec<String> = env.directives().iter().map(ToString::to_string).collect();
    for name in ["NVCC", "CUDA_HOME", "CUDA_PATH", "CUDAARCHS", "NVCC_CCBIN"] {
        assert!(lines.contains(&format!("cargo::rerun-if-env-changed={name}")), "{name}");
    }
    assert!(
        lines.contains(&format!("cargo::rerun-if-changed={}", machine.path("bin/nvcc").display()))
    );
    assert!(!lines.contains(&"cargo::rerun-if-env-changed=PATH".to_owned()));

    let compiler = &find_compilers(Cuda, &env)[0];
    let before = fingerprint(compiler);
    machine.nvcc("bin/nvcc", "lib", "VERSION=14");
    assert_ne!(fingerprint(compiler), before);
}
