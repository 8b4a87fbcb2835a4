//! The doctor's findings, for people and for scripts.

use crate::Findings;
use json::{JsonValue, object};

const REFRESH: &str = "run `cargo clean -p scanfold` (with `--release` for a release build) and build again, or repeat `cargo install` with `--force`";

pub fn text(findings: &Findings) -> String {
    let mut text = findings.report.to_string();
    if !findings.stale.is_empty() {
        text += &format!(
            "\nThis build is stale: {}.\nTo refresh it, {REFRESH}.\n",
            findings.stale.join("; ")
        );
    }
    if !findings.checks.is_empty() {
        text += "\nChecks on u32, in GB/s read and written";
        text += if cfg!(debug_assertions) {
            " (unoptimised: build with --release for real figures)\n"
        } else {
            "\n"
        };
    }
    for checks in findings.checks.chunk_by(|a, b| a.device == b.device) {
        text += &format!("  {:<13}", checks[0].device);
        for check in checks {
            text += &match &check.outcome {
                Ok(speed) => format!(" {} {speed:>7.1} ok ", check.primitive),
                Err(problem) => format!(" {} FAILED ({problem})", check.primitive),
            };
        }
        text += "\n";
    }
    findings
        .missing
        .iter()
        .fold(text, |text, problem| text + &format!("\nRequired, but missing: {problem}"))
}

pub fn json(findings: &Findings) -> String {
    let build = findings.report.build;
    let toolchains = build.toolchains.iter().map(|toolchain| {
        object! {
            backend: toolchain.backend,
            built: toolchain.built,
            required: toolchain.required,
            compiler: toolchain.compiler,
            version: toolchain.version,
            architectures: toolchain.architectures,
            notes: toolchain.notes,
        }
    });
    let devices = findings.report.devices.iter().map(|device| {
        object! { id: device.id.clone(), model: device.status.clone().ok(), refused: device.status.clone().err() }
    });
    let checks = findings.checks.iter().map(|check| {
        object! {
            device: check.device.clone(),
            primitive: check.primitive,
            gb_per_s: check.outcome.clone().ok(),
            error: check.outcome.clone().err(),
        }
    });
    let all = object! {
        version: env!("CARGO_PKG_VERSION"),
        rustc: build.rustc,
        target: build.triple,
        backends: build.backends,
        toolchains: JsonValue::Array(toolchains.collect()),
        devices: JsonValue::Array(devices.collect()),
        checks: JsonValue::Array(checks.collect()),
        stale: findings.stale.clone(),
        missing: findings.missing.clone(),
    };
    all.pretty(2)
}
