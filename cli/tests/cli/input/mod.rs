//! Reading input: encodings, YAML, folders, Kustomize and SOPS.

mod folders;
mod kustomize;
mod memory;
mod objects;
mod sops;
mod text;

use serde_json::json;

use crate::support::TestDir;

const HEAD: &str =
    "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: dev}\n";

/// A directory with a rule that freezes a Widget's `spec`.
fn dir() -> TestDir {
    TestDir::with_rule(json!({"createOnly": "spec"}))
}

/// A Widget, whose `spec` is on its fourth line.
fn manifest(name: &str, spec: u8) -> String {
    HEAD.replace("name: w", &format!("name: {name}")) + &format!("spec: {spec}\n")
}

const FOLDERS: &str = "check policy.yaml --old old --new new";
