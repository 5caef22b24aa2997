//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use field_guard_policy::quote::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Annotation, Level, repository};
use crate::output::Output;
use field_guard_manifests::error::Origin;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn print(annotations: &[Annotation], output: &mut Output) {
    let categories = BTreeSet::from_iter(annotations.iter().map(|it| &it.category));
    let rules = categories
        .iter()
        .map(|it| json!({"id": it, "shortDescription": message(it)}));
    output.json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "field-guard",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            }},
            "results": Vec::from_iter(annotations.iter().map(result)),
        }],
    }));
}

fn result(annotation: &Annotation) -> Value {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    json!({
        "ruleId": annotation.category,
        "level": level,
        "message": message(&annotation.text),
        "locations": [location(&annotation.origin)],
    })
}

/// Code scanning refuses a result with no location, so even a pipe gets one.
fn location(origin: &Origin) -> Value {
    let path = repository::path_of(&origin.file).unwrap_or_else(|| origin.file.to_string());
    let uri = utf8_percent_encode(&path, ESCAPED_IN_A_PATH).to_string();
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": origin.line.unwrap_or(1)},
    }})
}

/// In a message, `{0}` would be a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let text = printable(text).replace('{', "{{").replace('}', "}}");
    let text = match text.contains("](") {
        true => (text.replace('\\', "\\\\"))
            .replace('[', "\\[")
            .replace(']', "\\]"),
        false => text,
    };
    json!({"text": text})
}
