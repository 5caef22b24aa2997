//! Being a good citizen of the shell.

use serde_json::json;

use crate::Desk;

#[test]
fn help_version_and_completions() {
    let desk = Desk::empty();
    for command in [
        "",
        "check",
        "lint",
        "manifest",
        "owners",
        "test",
        "completions",
    ] {
        desk.run(&format!("{command} --help"))
            .gives(0, &["Example"]);
    }
    desk.run("--version")
        .gives(0, &[concat!("field-guard ", env!("CARGO_PKG_VERSION"))]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        desk.run(&format!("completions {shell}"))
            .gives(0, &["as-group"]);
    }
    desk.run("check policy.yaml").gives(2, &["--old"]);
}

#[test]
fn nothing_steers_a_terminal_through_a_pipe() {
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    let object = |value| json!({"metadata": {"name": "a\u{1b}[2J\nb"}, "spec": {"a": value}});
    let run = desk
        .change(object(1), object(2))
        .check("")
        .gives(1, &["a\\u001b[2J\\nb"]);
    assert!(!run.stdout.contains('\u{1b}'));
    let forced = desk
        .command("lint policy.yaml")
        .env_remove("NO_COLOR")
        .env("CLICOLOR_FORCE", "1")
        .output()
        .unwrap();
    assert!(forced.stdout.contains(&0x1b));
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    desk.change(json!({}), json!({"spec": 1}));
    for (arguments, code) in [
        ("check policy.yaml --old old.yaml --new new.yaml", 1),
        ("completions bash", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.as_slice()),
            (Some(code), &b""[..]),
            "{arguments}"
        );
    }
}
