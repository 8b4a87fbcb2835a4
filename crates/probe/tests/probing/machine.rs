//! A folder that stands for a machine, with shell scripts for compilers.

use scanfold_probe::{Backend, Environment, Refusal, Toolchain, probe};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const LINUX: &str = "x86_64-unknown-linux-gnu";

/// Writes something to the file after `-o`.
pub const WRITE_OUTPUT: &str =
    r#"while [ $# -gt 1 ]; do [ "$1" = -o ] && echo object > "$2"; shift; done"#;

pub struct Machine {
    folder: tempfile::TempDir,
    variables: BTreeMap<String, String>,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("a [machine] ").tempdir().unwrap();
        let mut machine = Self { folder, variables: BTreeMap::new() };
        machine.script("bin/cc", WRITE_OUTPUT);
        machine.set_path("PATH", "bin").set_path("OUT_DIR", "out").set("NUM_JOBS", "2");
        machine.set("HOST", LINUX).set("TARGET", LINUX).set("CARGO_CFG_TARGET_OS", "linux");
        machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn set_path(&mut self, name: &str, relative: &str) -> &mut Self {
        let path = self.path(relative);
        self.set(name, path.to_str().unwrap())
    }

    pub fn file(&self, relative: &str, text: &str) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), text).unwrap();
    }

    /// A child writes it: a descriptor of ours could leak into another test's fork, and make the
    /// file busy when it is run.
    pub fn script(&self, relative: &str, body: &str) {
        self.file(relative, "");
        let mut writer = Command::new("sh");
        writer.args(["-c", r#"rm "$0" && cat > "$0" && chmod +x "$0""#]).arg(self.path(relative));
        let mut writer = writer.stdin(Stdio::piped()).spawn().unwrap();
        write!(writer.stdin.take().unwrap(), "#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\nexit 0\n")
            .unwrap();
        assert!(writer.wait().unwrap().success());
    }

    /// An nvcc 13.0 that runs `quirk` first, with its runtime in `library`.
    pub fn nvcc(&self, program: &str, library: &str, quirk: &str) {
        let runtime =
            if program.ends_with(".exe") { "cudart_static.lib" } else { "libcudart_static.a" };
        self.file(&format!("{library}/{runtime}"), "runtime");
        let library = self.path(library);
        let body = format!(
            r##"{quirk}
            case " $* " in
              *" -E "*) echo "scanfold_found_cuda nvcc ${{VERSION:-13 . 0 . 1}}" ;;
              *--list-gpu-code*) printf 'sm_%s\n' ${{CODES:-75 80 86 89 90 100 103 110 120 121}} ;;
              *--dryrun*) echo '#$ LIBRARIES= "-L/nowhere/stubs" "-L{}"' >&2 ;;
              *) {WRITE_OUTPUT} ;;
            esac"##,
            library.display()
        );
        self.script(program, &body);
    }

    pub fn with_nvcc(quirk: &str) -> Self {
        let machine = Self::new();
        machine.nvcc("bin/nvcc", "lib", quirk);
        machine
    }

    /// A hipcc that knows gfx90a, gfx942, gfx1030 and gfx11-generic, and is as noisy as Debian's.
    pub fn with_hipcc() -> Self {
        let machine = Self::new();
        let body = format!(
            r#"echo 'Traceback (most recent call last):' >&2
            for flag; do case $flag in
              --offload-arch=gfx90a | --offload-arch=gfx942 | --offload-arch=gfx1030 | --offload-arch=gfx11-generic) ;;
              --offload-arch=*) echo "invalid target ID $flag" >&2; exit 1 ;;
              -E) echo 'scanfold_found_hip HIP 6 . 4' ;;
            esac; done
            {WRITE_OUTPUT}"#
        );
        machine.script("bin/hipcc", &body);
        machine
    }

    pub fn env(&self) -> Environment {
        Environment::new(self.variables.clone(), self.folder.path())
    }

    pub fn probe(&self, backend: Backend) -> Result<Toolchain, Refusal> {
        probe(backend, &self.env())
    }

    pub fn architectures(&self, backend: Backend) -> String {
        self.probe(backend).unwrap().architectures().join(" ")
    }

    #[track_caller]
    pub fn assert_refuses(&self, backend: Backend, parts: &[&str]) {
        let message = self.probe(backend).unwrap_err().to_string();
        for part in parts.iter().chain(&["fix: "]) {
            assert!(message.contains(part), "{part:?} is not in:\n{message}");
        }
    }

    pub fn is(&self, path: &Path, relative: &str) -> bool {
        path == self.path(relative)
    }
}
