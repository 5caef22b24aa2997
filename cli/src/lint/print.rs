//! Findings as text, as JSON, and as remarks on lines.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Finding, Ignore};
use crate::annotations::{Annotation, Level};
use crate::output::{BAD, GOOD, Output, PLAIN, counted};
use field_guard_manifests::input::Texts;

/// Generated JSON may have a whole policy on one line.
const MOST_CHARACTERS_OF_A_LINE: usize = 160;

pub fn text(findings: &[Finding], texts: &Texts, output: &mut Output) {
    // Two rules that need the same thing of their policy may have findings that read alike.
    let mut faults = BTreeSet::new();
    for finding in findings {
        let (code, fix) = (finding.problem.code(), finding.problem.fix());
        let excerpt = excerpt(finding, texts);
        match (finding.is_fault(), finding.is_ignored) {
            (true, false) => {
                let headline = format!("{finding} [{code}]");
                if faults.insert(headline.clone()) {
                    output.line(BAD, "finding: ", &headline);
                    if let Some(excerpt) = excerpt {
                        output.line(PLAIN, "", &excerpt);
                    }
                    output.line(PLAIN, "    fix: ", &fix);
                }
            }
            (true, true) => {
                output.note(format!(
                    "{}: ignored {}",
                    finding.origin,
                    Ignore::of(finding)
                ));
            }
            (false, false) => output.note_above(format!("{finding}; {fix} [{code}]"), excerpt),
            (false, true) => {}
        }
    }
    match faults.len() {
        0 => output.line(GOOD, "No findings.", ""),
        count => output.line(PLAIN, &counted(count, "finding"), "."),
    }
}

pub fn json(findings: &[Finding], passed: bool, texts: &Texts, output: &mut Output) {
    let entry = |finding: &Finding| {
        let code = finding.problem.code();
        json!({
            "code": code.name(),
            "severity": code.severity(),
            "rule": finding.rule_name(),
            "message": finding.problem.to_string(),
            "fix": finding.problem.fix(),
            "source": finding.origin,
            "sourceLine": source_line(finding, texts),
            "place": finding.place().map(|it| it.to_string()),
            "ignored": finding.is_ignored,
        })
    };
    let findings: Value = findings.iter().map(entry).collect();
    output.json(&json!({"passed": passed, "findings": findings}));
}

/// Those that are accepted are left out.
pub fn annotations(findings: &[Finding]) -> Vec<Annotation> {
    let annotation = |finding: &Finding| {
        let place = finding.place().map(|it| format!("{it}: "));
        let (problem, place) = (&finding.problem, place.unwrap_or_default());
        Annotation {
            level: match finding.is_fault() {
                true => Level::Error,
                false => Level::Note,
            },
            origin: finding.origin.clone(),
            category: problem.code().name().to_owned(),
            text: format!("{place}{problem}; {}", problem.fix()),
        }
    };
    let open = findings.iter().filter(|it| !it.is_ignored);
    open.map(annotation).collect()
}

fn excerpt(finding: &Finding, texts: &Texts) -> Option<String> {
    let (number, line) = finding.origin.line.zip(source_line(finding, texts))?;
    Some(format!("{number:>7} | {line}"))
}

fn source_line(finding: &Finding, texts: &Texts) -> Option<String> {
    let line = texts.line(&finding.origin)?.trim_end();
    Some(match line.char_indices().nth(MOST_CHARACTERS_OF_A_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    })
}
