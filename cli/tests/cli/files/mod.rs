//! Files as people save them, and repositories as teams keep them.

mod folders;
mod kustomize;
mod memory;
mod objects;
mod sops;
mod text;

use serde_json::json;

use crate::Desk;

const HEAD: &str =
    "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: dev}\n";

/// The `spec` of a Widget is frozen.
fn desk() -> Desk {
    Desk::with_rule(json!({"createOnly": "spec"}))
}

/// A Widget, whose `spec` is on its fourth line.
fn manifest(name: &str, spec: u8) -> String {
    HEAD.replace("name: w", &format!("name: {name}")) + &format!("spec: {spec}\n")
}

const FOLDERS: &str = "check policy.yaml --old old --new new";
