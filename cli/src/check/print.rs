//! Prints a result as text.

use anstyle::Style;
use field_guard_deploy::{AdmissionDecision, AdmissionResult};
use field_guard_policy::report::ViolationMessage;

use crate::output::{BAD, GOOD, NOTABLE, Output, PLAIN};

/// Prints a heading for the request, and under it the violations, exceptions and notes.
pub fn result(result: &AdmissionResult, output: &mut Output) {
    let label = format!("{:<9}", past_tense(result.decision));
    let heading = format!("{} ({})", result.title(), result.source);
    output.line(style(result.decision), &label, &heading);
    for of_one_rule in result
        .violations
        .chunk_by(|a, b| a.rule == b.rule && a.remedy == b.remedy)
    {
        for violation in of_one_rule {
            print_violation(violation, output);
        }
        if let Some(remedy) = &of_one_rule[0].remedy {
            output.line(PLAIN, "  remedy: ", remedy);
        }
    }
    if let Some(message) = result.denial_without_violation() {
        output.line(BAD, "  deny: ", message);
    }
    for exception in &result.exceptions {
        output.line(PLAIN, "  exception: ", exception);
    }
    for note in &result.notes {
        output.line(NOTABLE, "  note: ", note);
    }
}

/// Prints one violation, with what its revert restores.
fn print_violation(violation: &ViolationMessage, output: &mut Output) {
    let action = AdmissionDecision::from(violation.effect);
    let text = format!("{}: {}", violation.rule, violation.text);
    output.line(style(action), &format!("  {}: ", action.as_str()), &text);
    if let Some(restored) = &violation.restores {
        let path = &restored.path;
        match &restored.value {
            Some(value) => output.line(PLAIN, "    puts back ", &format!("{path}: {value}")),
            None => output.line(PLAIN, "    takes out ", path),
        }
    }
}

/// The word for a request with this decision, such as `denied`.
pub fn past_tense(decision: AdmissionDecision) -> &'static str {
    match decision {
        AdmissionDecision::Allow => "admitted",
        AdmissionDecision::Warn => "warned",
        AdmissionDecision::Revert => "reverted",
        AdmissionDecision::Deny => "denied",
    }
}

fn style(decision: AdmissionDecision) -> Style {
    match decision {
        AdmissionDecision::Allow => GOOD,
        AdmissionDecision::Warn | AdmissionDecision::Revert => NOTABLE,
        AdmissionDecision::Deny => BAD,
    }
}
