//! `field-guard manifest`.

mod namespace_labels;
mod options;
mod output;
mod policies;
mod rollout;

use field_guard_testkit::files::yaml_documents;
use field_guard_testkit::request::widget_rule;
use serde_json::{Value, json};

use crate::support::{Run, TestDir};

/// Runs `manifest`. The rules are named `a`, `b` and so on, and are for Widgets by default.
pub fn manifest(rules: Value, flags: &str) -> Run {
    let named = rules
        .as_array()
        .unwrap()
        .iter()
        .zip('a'..)
        .map(|(rule, name)| {
            let mut rule = rule.clone();
            rule["name"] = name.to_string().into();
            widget_rule(rule)
        });
    TestDir::empty()
        .write(
            "s.yaml",
            json!({"rules": named.collect::<Value>()}).to_string(),
        )
        .run(&format!("manifest s.yaml --module m {flags}"))
}

/// The documents that a successful [`manifest`] prints.
pub fn manifest_documents(rules: Value, flags: &str) -> Vec<Value> {
    yaml_documents(&manifest(rules, flags).exits_with(0).stdout)
}
