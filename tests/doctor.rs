//! The `scanfold` binary, as a script would use it.

use std::process::Command;

fn doctor(device: &str, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scanfold"));
    let output = command.args(arguments).env("SCANFOLD_DEVICE", device).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn checks_each_primitive() {
    let (status, text) = doctor(" CPU:portable ", &[]);
    assert_eq!(status, Some(0), "{text}");
    assert!(text.contains("Toolchains") && text.matches(" ok").count() == 4, "{text}");
}

#[test]
fn json_has_the_build_and_the_checks() {
    let (status, text) = doctor("cpu", &["--json", "--require=cpu"]);
    let found = json::parse(&text).unwrap();
    assert_eq!(status, Some(0));
    assert_eq!(found["target"], scanfold::target::BUILD.triple);
    assert_eq!(found["toolchains"][0]["built"], scanfold::target::CUDA);
    assert!(found["stale"].is_empty());
    assert_eq!(
        found["checks"].members().filter(|check| check["gb_per_s"].as_f64() > Some(0.0)).count(),
        4
    );
}

#[test]
fn the_exit_status_tells_what_went_wrong() {
    for (device, arguments, expected, words) in [
        ("cpu", &["--require", "cuda:99"][..], 3, "cuda:99 is unavailable"),
        ("hip:99", &[], 3, "hip:99 is unavailable"),
        ("cpu", &["--require", "tpu"], 2, "\"tpu\" is not a device"),
        ("cpu", &["--require"], 2, "needs a device"),
        ("cpu", &["--jason"], 2, "--jason"),
        ("cpu", &["--help"], 0, "Usage"),
    ] {
        let (status, text) = doctor(device, arguments);
        assert!(
            status == Some(expected) && text.contains(words),
            "{arguments:?}: {status:?}\n{text}"
        );
    }
}
