//! Adds what the cluster said to a dry-run to a judgement.

use field_guard_client::cluster::{Refusal, Warning};
use field_guard_deploy::admission::{Complaint, Judgement, Outcome};

/// Stands where a rule's name would.
const CLUSTER: &str = "cluster";

/// How many characters are kept at each end of a long cause.
const KEPT_AT_EACH_END: usize = 200;

/// The server quotes a whole pod template before it says what is wrong with it.
fn without_middle(text: &str) -> String {
    let mut characters = text.chars();
    let start = String::from_iter(characters.by_ref().take(KEPT_AT_EACH_END));
    match characters.nth_back(KEPT_AT_EACH_END) {
        Some(_) => {
            let end = text.chars().skip(text.chars().count() - KEPT_AT_EACH_END);
            format!("{start} … {}", String::from_iter(end))
        }
        None => text.to_owned(),
    }
}

fn complaint(action: Outcome, path: &str, text: String) -> Complaint {
    Complaint {
        rule: CLUSTER.to_owned(),
        action,
        path: path.to_owned(),
        text,
        remedy: None,
        restores: None,
    }
}

pub fn add_refusal(judgement: &mut Judgement, refusal: &Refusal) {
    let of_a_field = |(field, text): &(String, String)| {
        // Some causes end in a diff of many lines.
        let text = &Vec::from_iter(text.lines().map(str::trim)).join(" ");
        complaint(
            Outcome::Deny,
            field,
            format!("{field}: {}", without_middle(text)),
        )
    };
    let complaints = match &refusal.causes[..] {
        [] => vec![complaint(Outcome::Deny, "", refusal.message.clone())],
        causes => causes.iter().map(of_a_field).collect(),
    };
    judgement.violations.splice(..0, complaints);
    (judgement.allowed, judgement.verdict) = (false, Outcome::Deny);
    (judgement.code, judgement.message) = (Some(refusal.code), Some(refusal.message.clone()));
}

pub fn add_warnings(judgement: &mut Judgement, warnings: &[Warning]) {
    for warning in warnings {
        // POLICY may be installed already, and then says the same.
        if judgement.warnings.contains(&warning.text) {
            continue;
        }
        let action = match warning.tells_of_a_revert {
            true => Outcome::Revert,
            false => Outcome::Warn,
        };
        (judgement.violations).push(complaint(action, "", warning.text.clone()));
        judgement.warnings.push(warning.text.clone());
        judgement.verdict = judgement.verdict.max(action);
    }
    if warnings.iter().any(|it| it.tells_of_a_revert) {
        let note =
            "a policy that is installed reverts part of this, and only what it leaves was judged";
        judgement.notes.push(note.into());
    }
}
