//! kubectl against the test's own API server, and assertions on what it prints.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::programs::isolated;

#[derive(Clone)]
pub struct Kubectl {
    home: PathBuf,
    flags: Vec<String>,
}

#[derive(Debug)]
pub struct CommandOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Kubectl {
    pub(super) fn new(home: &Path, kubeconfig: &str) -> Self {
        Kubectl {
            home: home.to_owned(),
            flags: vec![format!("--kubeconfig={kubeconfig}")],
        }
    }

    /// Acts as another user, whom RBAC lets do anything, so that only admission says no.
    pub fn as_user(&self, user: &str) -> Self {
        let mut other = self.clone();
        other.flags.extend([
            format!("--as={user}"),
            "--as-group=system:masters".to_owned(),
        ]);
        other
    }

    /// `arguments` are split at white space.
    pub fn run(&self, arguments: &str) -> CommandOutput {
        let mut command = isolated("kubectl", &self.home).expect("kubectl");
        let output = command
            .args(&self.flags)
            .args(arguments.split_whitespace())
            .output()
            .expect("kubectl runs");
        CommandOutput {
            succeeded: output.status.success(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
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

    pub fn get(&self, target: &str) -> Value {
        let outcome = self.run(&format!("get {target} --output=json --show-managed-fields"));
        serde_json::from_str(&outcome.succeeds().stdout).expect("kubectl prints JSON")
    }

    fn run_on_file(&self, arguments: &str, flag: &str, content: &str) -> CommandOutput {
        fs::write(self.home.join("input"), content).expect("the folder is writable");
        self.run(&format!("{arguments} {flag}=input"))
    }
}

impl CommandOutput {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.succeeded, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn succeeds_silently(self) {
        assert_eq!(self.succeeds().stderr, "");
    }

    #[track_caller]
    pub fn warns(self, text: &str) {
        let is_it = |line: &str| line.starts_with("Warning: ") && line.contains(text);
        assert!(
            self.succeeded && self.stderr.lines().any(is_it),
            "expected a warning {text:?}: {self:#?}"
        );
    }

    /// The API server tried to call a webhook, and got no answer.
    #[track_caller]
    pub fn fails_to_call(self) {
        let is_it = self.stderr.contains("failed calling webhook");
        assert!(
            !self.succeeded && is_it,
            "expected a failed call: {self:#?}"
        );
    }

    #[track_caller]
    pub fn is_denied(self, text: &str) -> String {
        let is_it = self.stderr.contains("denied the request") && self.stderr.contains(text);
        assert!(
            !self.succeeded && is_it,
            "expected a denial {text:?}: {self:#?}"
        );
        self.stderr
    }
}
