//! The command, run as users run it.

mod after_revert;
mod check;
mod ci_output;
mod costly_cel;
mod crd_rules;
mod derive;
mod examples;
mod files;
mod installation;
mod lint;
mod live;
mod live_access;
mod manifest;
mod manifest_options;
mod mock_cluster;
mod owners;
mod redaction;
mod replaced;
mod rollout;
mod routing;
mod server_rules;
mod shell;
mod stored;
mod stored_custom;
mod test_files;
mod test_files_errors;
mod test_files_requests;
mod unjudged;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use field_guard_testkit::request::{one_rule, widget};
use serde_json::Value;
use tempfile::TempDir;

/// A folder to run the command in. `@/` in an argument stands for the project's root.
pub struct Desk(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn empty() -> Desk {
        Desk(TempDir::new().unwrap())
    }

    /// With `policy.yaml`, which holds one rule for Widgets.
    pub fn with_rule(rule: Value) -> Desk {
        let desk = Desk::empty();
        desk.put("policy.yaml", one_rule(rule).to_string());
        desk
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes `old.yaml` and `new.yaml`, each one Widget.
    pub fn change(&self, old: Value, new: Value) -> &Self {
        self.put("old.yaml", widget(old).to_string())
            .put("new.yaml", widget(new).to_string())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let root = format!("{}/", field_guard_testkit::files::root().display());
        let mut command = Command::new(env!("CARGO_BIN_EXE_field-guard"));
        command.args(
            arguments
                .split_whitespace()
                .map(|it| it.replace("@/", &root)),
        );
        command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            // No run may find the user's own cluster.
            .env("HOME", self.0.path())
            .env("USERPROFILE", self.0.path())
            .env("KUBECONFIG", "kubeconfig");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Checks `old.yaml` against `new.yaml` under `policy.yaml`.
    pub fn check(&self, flags: &str) -> Run {
        self.run(&format!(
            "check policy.yaml --old old.yaml --new new.yaml {flags}"
        ))
    }
}

impl Run {
    /// Asserts the exit code, and texts on either stream.
    #[track_caller]
    pub fn gives(self, code: i32, texts: &[&str]) -> Run {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == code && texts.iter().all(|it| all.contains(it)),
            "expected {code} and {texts:?}, got {}:\n{all}",
            self.code
        );
        assert!(code != 2 || self.stdout.is_empty(), "{self:?}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// A ClusterAdmissionPolicy `p` that is sent all writes to Widgets, with other keys of `spec` as given.
pub fn installed(rule: Value, spec: Value) -> Value {
    let mut policy = serde_json::json!({
        "apiVersion": "policies.kubewarden.io/v1",
        "kind": "ClusterAdmissionPolicy",
        "metadata": {"name": "p"},
        "spec": {
            "module": "registry://registry.example.com/renamed:v1",
            "mutating": false,
            "rules": [{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"], "operations": ["*"]}],
            "settings": one_rule(rule),
        },
    });
    policy["spec"]
        .as_object_mut()
        .unwrap()
        .extend(spec.as_object().unwrap().clone());
    policy
}
