//! kubectl against the test's own API server, and assertions on what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use crate::programs::isolated;

/// Runs kubectl as one user. A `target` is a kind, a name and perhaps flags: `pod web -n shop`.
#[derive(Clone)]
pub struct Kubectl {
    home: PathBuf,
    flags: Vec<String>,
}

/// What kubectl or Helm printed, and whether it succeeded.
#[derive(Debug)]
pub struct CommandOutput {
    /// Whether the exit code was 0.
    pub succeeded: bool,
    /// The standard output.
    pub stdout: String,
    /// The standard error, which holds warnings and denials.
    pub stderr: String,
}

impl Kubectl {
    /// kubectl with a kubeconfig that is in `home`.
    pub(super) fn new(home: &Path, kubeconfig: &str) -> Self {
        Kubectl {
            home: home.to_owned(),
            flags: vec![format!("--kubeconfig={kubeconfig}")],
        }
    }

    /// Impersonates a user whom RBAC lets do anything, so that only admission can refuse.
    pub fn as_user(&self, user: &str) -> Self {
        let mut other = self.clone();
        other.flags.extend([
            format!("--as={user}"),
            "--as-group=system:masters".to_owned(),
        ]);
        other
    }

    /// Runs kubectl. `arguments` are split at white space.
    pub fn run(&self, arguments: &str) -> CommandOutput {
        let mut command = isolated("kubectl", &self.home).expect("kubectl");
        command.args(&self.flags).args(arguments.split_whitespace());
        command.output().expect("kubectl runs").into()
    }

    /// Runs a command such as `create` on a manifest.
    pub fn send(&self, arguments: &str, manifest: &impl ToString) -> CommandOutput {
        self.run_on_file(arguments, "--filename", &manifest.to_string())
    }

    /// Sends a merge patch to the object that `target` names.
    pub fn patch(&self, target: &str, patch: &Value) -> CommandOutput {
        self.run_on_file(
            &format!("patch {target} --type=merge"),
            "--patch-file",
            &patch.to_string(),
        )
    }

    /// Reads an object, with its `managedFields`.
    pub fn get(&self, target: &str) -> Value {
        let output = self.run(&format!("get {target} --output=json --show-managed-fields"));
        serde_json::from_str(&output.succeeds().stdout).expect("kubectl prints JSON")
    }

    fn run_on_file(&self, arguments: &str, flag: &str, content: &str) -> CommandOutput {
        fs::write(self.home.join("input"), content).expect("the folder is writable");
        self.run(&format!("{arguments} {flag}=input"))
    }
}

impl From<Output> for CommandOutput {
    fn from(output: Output) -> Self {
        CommandOutput {
            succeeded: output.status.success(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl CommandOutput {
    /// Asserts that the command succeeded.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.succeeded, "{self:#?}");
        self
    }

    /// Asserts that the command succeeded with no warning.
    #[track_caller]
    pub fn succeeds_silently(self) {
        assert_eq!(self.succeeds().stderr, "");
    }

    /// Asserts that the command succeeded, with a warning that contains `text`.
    #[track_caller]
    pub fn warns(self, text: &str) {
        let is_expected = |line: &str| line.starts_with("Warning: ") && line.contains(text);
        assert!(
            self.succeeded && self.stderr.lines().any(is_expected),
            "expected a warning {text:?}: {self:#?}"
        );
    }

    /// Asserts that the API server tried to call a webhook, and got no answer.
    #[track_caller]
    pub fn fails_to_call(self) {
        let is_expected = self.stderr.contains("failed calling webhook");
        assert!(
            !self.succeeded && is_expected,
            "expected a failed call: {self:#?}"
        );
    }

    /// Asserts that a webhook denied the request with `text` in its message, and returns stderr.
    #[track_caller]
    pub fn is_denied(self, text: &str) -> String {
        let is_expected = self.stderr.contains("denied the request") && self.stderr.contains(text);
        assert!(
            !self.succeeded && is_expected,
            "expected a denial {text:?}: {self:#?}"
        );
        self.stderr
    }
}
