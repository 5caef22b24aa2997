//! A temporary directory to run the command in.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use field_guard_testkit::files;
use field_guard_testkit::request::{one_rule, widget};
use serde_json::Value;
use tempfile::TempDir;

use super::Run;

/// A temporary directory that is the command's working directory and its home.
pub struct TestDir(TempDir);

impl TestDir {
    /// Creates a directory with no files.
    pub fn empty() -> TestDir {
        TestDir(TempDir::new().unwrap())
    }

    /// Creates a directory with `policy.yaml`, which holds one rule, by default for Widgets.
    pub fn with_rule(rule: Value) -> TestDir {
        let dir = TestDir::empty();
        dir.write("policy.yaml", one_rule(rule).to_string());
        dir
    }

    /// The directory's absolute path.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Reads a file in the directory.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Writes a file, and creates its parent directories.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes `old.yaml` and `new.yaml`. Each holds one object, by default the Widget `dev/w`.
    pub fn write_update(&self, old: Value, new: Value) -> &Self {
        self.write("old.yaml", widget(old).to_string())
            .write("new.yaml", widget(new).to_string())
    }

    /// Builds the command. Arguments are split at white space, and `@/` is the repository's root.
    pub fn command(&self, arguments: &str) -> Command {
        let root = format!("{}/", files::root().display());
        let arguments = arguments.split_whitespace();
        let mut command = Command::new(env!("CARGO_BIN_EXE_field-guard"));
        command
            .args(arguments.map(|argument| argument.replace("@/", &root)))
            .current_dir(self.path())
            .env_remove("CLICOLOR_FORCE")
            // No run may find the user's own cluster.
            .env("HOME", self.path())
            .env("USERPROFILE", self.path())
            .env("KUBECONFIG", "kubeconfig")
            .env_remove("KUBERNETES_SERVICE_HOST")
            .env_remove("KUBERNETES_SERVICE_PORT")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs the command with empty standard input.
    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    /// Runs the command with `input` on standard input.
    pub fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        self.run_command(self.command(arguments), input)
    }

    /// Runs a command that [`TestDir::command`] built.
    pub fn run_command(&self, mut command: Command, input: &str) -> Run {
        let mut child = command.spawn().unwrap();
        let stdin = child.stdin.as_mut().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        Run::from(child.wait_with_output().unwrap())
    }

    /// Runs `check` on the update from `old.yaml` to `new.yaml`, under `policy.yaml`.
    pub fn check(&self, flags: &str) -> Run {
        self.run(&format!(
            "check policy.yaml --old old.yaml --new new.yaml {flags}"
        ))
    }
}
