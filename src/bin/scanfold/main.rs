//! The doctor: says what was built and which devices work, and checks and times each of them.

mod checks;
mod output;

use checks::Check;
use scanfold::{Queue, Report};
use std::io::Write;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: scanfold [--json] [--require DEVICE]...

Prints the toolchains and devices that were found or refused, then checks and times each primitive
on each device. SCANFOLD_DEVICE limits the checks to one device.

  --json            print one JSON object instead of text
  --require DEVICE  fail unless DEVICE works: gpu, cpu, cuda, cuda:1, hip, sycl, cub or rocprim

Exit status: 0 all is well, 1 a check failed, 2 bad arguments, 3 a required device does not work.";

/// Everything that the doctor found.
struct Findings {
    report: Report,
    stale: Vec<String>,
    checks: Vec<Check>,
    missing: Vec<String>,
}

fn main() -> ExitCode {
    let (mut json, mut required) = (false, Vec::<String>::new());
    let mut arguments =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        match argument
            .split_once('=')
            .map_or((argument.as_str(), None), |(flag, value)| (flag, Some(value)))
        {
            ("--json", None) => json = true,
            ("--require", value) => match value.map(str::to_owned).or_else(|| arguments.next()) {
                Some(name) => required.push(name),
                None => return misuse("--require needs a device"),
            },
            ("-h" | "--help", None) => return finish(USAGE, 0),
            _ => return misuse(&format!("unknown argument {argument:?}")),
        }
    }
    let demanded = std::env::var("SCANFOLD_DEVICE").ok().filter(|name| !name.trim().is_empty());

    let report = scanfold::report();
    let working: Vec<String> = report
        .devices
        .iter()
        .filter(|device| device.status.is_ok())
        .map(|device| device.id.clone())
        .collect();
    let mut missing: Vec<String> = Vec::new();
    for name in required.iter().chain(&demanded) {
        if name.trim().eq_ignore_ascii_case("gpu") {
            let has_gpu =
                working.iter().any(|id| Queue::open(id).is_ok_and(|queue| queue.device().is_gpu()));
            missing.extend((!has_gpu).then(|| "no GPU works".to_owned()));
        } else {
            match Queue::open(name) {
                Err(error @ scanfold::Error::UnknownDevice { .. }) => {
                    return misuse(&error.to_string());
                }
                opened => missing.extend(opened.err().map(|error| error.to_string())),
            }
        }
    }

    let checked =
        if missing.is_empty() { demanded.map_or(working, |name| vec![name]) } else { Vec::new() };
    let stale =
        report.build.toolchains.iter().filter_map(|toolchain| toolchain.staleness()).collect();
    let findings = Findings {
        report,
        stale,
        checks: checked.iter().flat_map(|name| checks::run(name)).collect(),
        missing,
    };
    let has_failed = findings.checks.iter().any(|check| check.outcome.is_err());
    let status = if findings.missing.is_empty() { u8::from(has_failed) } else { 3 };
    finish(&if json { output::json(&findings) } else { output::text(&findings) }, status)
}

fn finish(text: &str, status: u8) -> ExitCode {
    // A reader that stops early, such as `head`, does not change the verdict.
    let _ = writeln!(std::io::stdout(), "{}", text.trim_end());
    status.into()
}

fn misuse(problem: &str) -> ExitCode {
    eprintln!("scanfold: {problem}\n\n{USAGE}");
    2.into()
}
