//! Help, completions, colour and pipes.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::TestDir;

#[test]
fn help_version_and_completions() {
    let dir = TestDir::empty();
    for command in [
        "",
        "check",
        "lint",
        "manifest",
        "owners",
        "test",
        "completions",
    ] {
        let help = dir.run(&format!("{command} --help")).exits_with(0);
        assert!(help.stdout.contains("Example"), "{help}");
    }
    let version = dir.run("--version").exits_with(0).stdout;
    assert_eq!(
        version.trim_end(),
        concat!("field-guard ", env!("CARGO_PKG_VERSION"))
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = dir.run(&format!("completions {shell}")).exits_with(0);
        assert!(script.stdout.contains("as-group"), "{shell}");
    }
    assert_snapshot!(dir.run("check policy.yaml"), @"
    exit_code: 2
    ----- stderr -----
    error: the following required arguments were not provided:
      <--old <PATH>|--new <PATH>|--request <FILE>>

    Usage: field-guard check <--old <PATH>|--new <PATH>|--request <FILE>> <POLICY>

    For more information, try '--help'.
    ");
}

#[test]
fn piped_output_has_no_escape_sequences() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let object = |value| json!({"metadata": {"name": "a\u{1b}[2J\nb"}, "spec": {"a": value}});
    let run = dir.write_update(object(1), object(2)).check("");
    assert_snapshot!(run, @r"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/a\u001b[2J\nb (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    assert!(!run.stdout.contains('\u{1b}'));
    let forced = dir
        .command("lint policy.yaml")
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    assert!(forced.stdout.contains(&0x1b));
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    dir.write_update(json!({}), json!({"spec": 1}));
    for (arguments, code) in [
        ("check policy.yaml --old old.yaml --new new.yaml", 1),
        ("completions bash", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = dir.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.as_slice()),
            (Some(code), &b""[..]),
            "{arguments}"
        );
    }
}
