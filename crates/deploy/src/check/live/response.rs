//! Adds the cluster's response to a dry run to a result.

use field_guard_client::{Refusal, Warning};
use field_guard_policy::report::{Effect, ViolationMessage};

use crate::result::AdmissionResult;

/// The rule name of a violation that the cluster reports.
const CLUSTER: &str = "cluster";

/// What to do about a refusal of which only the cluster knows the cause.
const REMEDY: &str =
    "Change the manifest as the cluster's message asks, or provide what it lacks first.";

/// How many characters are kept at each end of a long cause.
const KEPT_AT_EACH_END: usize = 200;

/// Denies the request with the cluster's refusal, which becomes one violation for each cause.
pub(super) fn add_refusal(result: &mut AdmissionResult, refusal: &Refusal) {
    let mut violations = Vec::new();
    for (field, cause) in &refusal.causes {
        // Some causes end in a diff of many lines.
        let lines: Vec<_> = cause.lines().map(str::trim).collect();
        let text = format!("{field}: {}", elide_middle(&lines.join(" ")));
        violations.push(violation(Effect::Deny, field, text));
    }
    if violations.is_empty() {
        violations.push(violation(Effect::Deny, "", refusal.message.clone()));
    }
    // A webhook gives its own advice, and a built-in rule's is more exact.
    let has_remedy = result.violations.iter().any(|known| known.remedy.is_some());
    if !refusal.is_from_admission && !has_remedy {
        for violation in &mut violations {
            violation.remedy = Some(REMEDY.to_owned());
        }
    }
    result.violations.splice(..0, violations);
    result.deny(Some(refusal.code), Some(refusal.message.clone()));
}

/// Adds the cluster's warnings, which include the reverts of a field-guard policy installed there.
pub(super) fn add_warnings(result: &mut AdmissionResult, warnings: &[Warning]) {
    for warning in warnings {
        // The policy under test may already be installed, and then gives the same warnings.
        if result.warnings.contains(&warning.text) {
            continue;
        }
        let effect = if warning.reports_revert {
            Effect::Revert
        } else {
            Effect::Warn
        };
        let text = &warning.text;
        result.violations.push(violation(effect, "", text.clone()));
        result.warnings.push(text.clone());
        result.decision = result.decision.max(effect.into());
    }
    if warnings.iter().any(|warning| warning.reports_revert) {
        result.add_note(
            "an installed policy reverts part of this change, and only the rest was checked",
        );
    }
}

fn violation(effect: Effect, path: &str, text: String) -> ViolationMessage {
    ViolationMessage {
        rule: CLUSTER.to_owned(),
        effect,
        path: path.to_owned(),
        text,
        remedy: None,
        restores: None,
    }
}

/// Shortens a long cause. The API server quotes a whole pod template before it says what is wrong.
fn elide_middle(text: &str) -> String {
    let length = text.chars().count();
    if length <= 2 * KEPT_AT_EACH_END {
        return text.to_owned();
    }
    let start: String = text.chars().take(KEPT_AT_EACH_END).collect();
    let end: String = text.chars().skip(length - KEPT_AT_EACH_END).collect();
    format!("{start} … {end}")
}
