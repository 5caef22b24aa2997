//! Judgements as text for people, and as JSON for scripts.

use anstyle::Style;
use serde_json::json;

use crate::admission::{Complaint, Judgement, Outcome};
use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN, counted};

pub fn json(results: &[Judgement], output: &mut Output) {
    let allowed = results.iter().all(|it| it.allowed);
    output.json(&json!({"allowed": allowed, "results": results}));
}

pub fn text(results: &[Judgement], output: &mut Output) {
    for result in results {
        let Judgement {
            operation,
            kind,
            namespace,
            name,
            source,
            ..
        } = result;
        let (style, word) = appearance(result.verdict);
        let namespace = namespace
            .as_ref()
            .map(|it| format!("{it}/"))
            .unwrap_or_default();
        output.line(
            style,
            &format!("{word:<9}"),
            &format!("{operation} {kind} {namespace}{name} ({source})"),
        );
        for violations in result.violations.chunk_by(|a, b| a.rule == b.rule) {
            violations.iter().for_each(|it| violation(it, output));
            if let Some(remedy) = &violations[0].remedy {
                output.line(PLAIN, "  remedy: ", remedy);
            }
        }
        let is_explained = result
            .violations
            .iter()
            .any(|it| it.action == Outcome::Deny);
        for message in result.message.iter().filter(|_| !is_explained) {
            output.line(BAD, "  deny: ", message);
        }
        result
            .exceptions
            .iter()
            .for_each(|it| output.line(PLAIN, "  exception: ", it));
        result
            .notes
            .iter()
            .for_each(|it| output.line(NOTABLE, "  note: ", it));
    }
    let tally = [
        Outcome::Allow,
        Outcome::Warn,
        Outcome::Revert,
        Outcome::Deny,
    ]
    .into_iter()
    .filter_map(|outcome| {
        let count = results.iter().filter(|it| it.verdict == outcome).count();
        (count > 0).then(|| format!(", {count} {}", appearance(outcome).1))
    });
    output.line(
        PLAIN,
        &counted(results.len(), "request"),
        &tally.collect::<String>().replacen(',', ":", 1),
    );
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

fn appearance(outcome: Outcome) -> (Style, &'static str) {
    match outcome {
        Outcome::Allow => (GOOD, "admitted"),
        Outcome::Warn => (NOTABLE, "warned"),
        Outcome::Revert => (NOTABLE, "reverted"),
        Outcome::Deny => (BAD, "denied"),
    }
}
