//! Instructions to Cargo, as values.

use std::fmt;
use std::path::Path;

/// One `cargo::key=value` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    key: &'static str,
    value: String,
}

impl Directive {
    /// Line breaks in `value` become spaces, so that no text can start a directive of its own.
    pub fn new(key: &'static str, value: impl fmt::Display) -> Self {
        Self { key, value: value.to_string().replace(['\n', '\r'], " ") }
    }

    /// Runs the build script again when this file or folder changes or disappears.
    pub fn watch(path: impl AsRef<Path>) -> Self {
        Self::new("rerun-if-changed", path.as_ref().display())
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cargo::{}={}", self.key, self.value)
    }
}

/// Prints directives for Cargo.
pub fn emit(directives: impl IntoIterator<Item = Directive>) {
    for directive in directives {
        println!("{directive}");
    }
}
