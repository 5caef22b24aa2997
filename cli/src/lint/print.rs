//! Prints diagnostics as text, as JSON, or as annotations for a pull request.

use std::collections::BTreeSet;

use field_guard_analysis::lint::{Diagnostic, Ignore, Severity};
use field_guard_apiserver::wording::counted;
use field_guard_manifests::input::SourceTexts;
use serde_json::{Value, json};

use crate::annotations::{Annotation, Level};
use crate::output::{BAD, GOOD, Output, PLAIN};

/// How much of a source line is shown. Generated JSON may have a whole policy on one line.
const MAX_SOURCE_LINE_CHARS: usize = 160;

/// Prints errors to standard output, and warnings and accepted errors as notes.
pub fn text(diagnostics: &[Diagnostic], sources: &SourceTexts, output: &mut Output) {
    // Two rules that need the same thing from their policy may have errors that read alike.
    let mut printed_errors = BTreeSet::new();
    for diagnostic in diagnostics {
        let (lint, fix) = (diagnostic.lint, &diagnostic.fix);
        match (lint.severity, diagnostic.is_ignored) {
            (Severity::Error, false) => {
                let headline = format!("{diagnostic} [{}]", lint.code);
                if printed_errors.insert(headline.clone()) {
                    output.line(BAD, "finding: ", &headline);
                    if let Some(excerpt) = excerpt(diagnostic, sources) {
                        output.line(PLAIN, "", &excerpt);
                    }
                    output.line(PLAIN, "    fix: ", fix);
                }
            }
            (Severity::Error, true) => {
                let ignore = Ignore::for_diagnostic(diagnostic);
                output.note(format!("{}: ignored {ignore}", diagnostic.origin));
            }
            (Severity::Warning, false) => {
                let note = format!("{diagnostic}; {fix} [{}]", lint.code);
                output.note_with_excerpt(note, excerpt(diagnostic, sources));
            }
            (Severity::Warning, true) => {}
        }
    }
    match printed_errors.len() {
        0 => output.line(GOOD, "No findings.", ""),
        count => output.line(PLAIN, &counted(count, "finding"), "."),
    }
}

/// Prints all diagnostics as one JSON object, accepted ones included.
pub fn json(diagnostics: &[Diagnostic], passed: bool, sources: &SourceTexts, output: &mut Output) {
    let to_json = |diagnostic: &Diagnostic| {
        json!({
            "code": diagnostic.lint.code,
            // Scripts rely on these two values.
            "severity": if diagnostic.is_error() { "fault" } else { "advice" },
            "rule": diagnostic.rule,
            "message": diagnostic.message,
            "fix": diagnostic.fix,
            "source": diagnostic.origin,
            "sourceLine": source_line(diagnostic, sources),
            "place": diagnostic.location.as_ref().map(ToString::to_string),
            "ignored": diagnostic.is_ignored,
        })
    };
    let findings: Value = diagnostics.iter().map(to_json).collect();
    output.json(&json!({"passed": passed, "findings": findings}));
}

/// An annotation for each diagnostic that is not accepted.
pub fn annotations(diagnostics: &[Diagnostic]) -> Vec<Annotation> {
    let to_annotation = |diagnostic: &Diagnostic| {
        let (lint, message, fix) = (diagnostic.lint, &diagnostic.message, &diagnostic.fix);
        Annotation {
            level: match lint.severity {
                Severity::Error => Level::Error,
                Severity::Warning => Level::Note,
            },
            origin: diagnostic.origin.clone(),
            category: lint.code.to_owned(),
            text: match &diagnostic.location {
                Some(location) => format!("{location}: {message}; {fix}"),
                None => format!("{message}; {fix}"),
            },
        }
    };
    diagnostics
        .iter()
        .filter(|diagnostic| !diagnostic.is_ignored)
        .map(to_annotation)
        .collect()
}

/// The source line with its number.
fn excerpt(diagnostic: &Diagnostic, sources: &SourceTexts) -> Option<String> {
    let number = diagnostic.origin.line?;
    let line = source_line(diagnostic, sources)?;
    Some(format!("{number:>7} | {line}"))
}

/// The line that a diagnostic is about, shortened if it is long.
fn source_line(diagnostic: &Diagnostic, sources: &SourceTexts) -> Option<String> {
    let line = sources.line(&diagnostic.origin)?.trim_end();
    Some(match line.char_indices().nth(MAX_SOURCE_LINE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    })
}
