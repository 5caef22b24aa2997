//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use field_guard_manifests::error::Origin;
use field_guard_policy::quote::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Annotation, Level, repository};
use crate::output::Output;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Prints a SARIF log with one run.
pub fn print(annotations: &[Annotation], output: &mut Output) {
    let categories: BTreeSet<_> = annotations
        .iter()
        .map(|annotation| &annotation.category)
        .collect();
    let rules = categories
        .iter()
        .map(|category| json!({"id": category, "shortDescription": message(category)}));
    output.json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "field-guard",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Vec<_>>(),
            }},
            "results": annotations.iter().map(result).collect::<Vec<_>>(),
        }],
    }));
}

/// The SARIF result for an annotation.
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

/// A result's location. Code scanning refuses a result without one, so even a pipe gets one.
fn location(origin: &Origin) -> Value {
    let path = repository::path_of(&origin.file).unwrap_or_else(|| origin.file.to_string());
    let uri = utf8_percent_encode(&path, ESCAPED_IN_URI).to_string();
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": origin.line.unwrap_or(1)},
    }})
}

/// A SARIF message, escaped so that `{0}` is not a placeholder and `[text](target)` is not a link.
fn message(text: &str) -> Value {
    let mut text = printable(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\");
        text = text.replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}
