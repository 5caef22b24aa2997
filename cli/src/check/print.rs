//! Judgements as text for people.

use anstyle::Style;

use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN};
use field_guard_deploy::admission::{Complaint, Judgement, Outcome};

pub fn judgement(judgement: &Judgement, output: &mut Output) {
    let (style, word) = appearance(judgement.verdict);
    let heading = format!("{} ({})", judgement.request(), judgement.source);
    output.line(style, &format!("{word:<9}"), &heading);
    for violations in judgement.violations.chunk_by(|a, b| a.rule == b.rule) {
        violations.iter().for_each(|it| violation(it, output));
        if let Some(remedy) = &violations[0].remedy {
            output.line(PLAIN, "  remedy: ", remedy);
        }
    }
    if let Some(message) = judgement.unexplained_denial() {
        output.line(BAD, "  deny: ", message);
    }
    for exception in &judgement.exceptions {
        output.line(PLAIN, "  exception: ", exception);
    }
    for note in &judgement.notes {
        output.line(NOTABLE, "  note: ", note);
    }
}

fn violation(violation: &Complaint, output: &mut Output) {
    let label = match violation.action {
        Outcome::Deny => "  deny: ",
        Outcome::Revert => "  revert: ",
        Outcome::Warn | Outcome::Allow => "  warn: ",
    };
    output.line(
        appearance(violation.action).0,
        label,
        &format!("{}: {}", violation.rule, violation.text),
    );
    if let Some(restores) = &violation.restores {
        match &restores.value {
            Some(value) => output.line(
                PLAIN,
                "    puts back ",
                &format!("{}: {value}", restores.path),
            ),
            None => output.line(PLAIN, "    takes out ", &restores.path),
        }
    }
}

pub fn appearance(outcome: Outcome) -> (Style, &'static str) {
    match outcome {
        Outcome::Allow => (GOOD, "admitted"),
        Outcome::Warn => (NOTABLE, "warned"),
        Outcome::Revert => (NOTABLE, "reverted"),
        Outcome::Deny => (BAD, "denied"),
    }
}
