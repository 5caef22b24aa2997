//! Finds the exceptions that a request relies on.
//!
//! A policy's response is not enough for that. It lists an exception that matched even if its rule
//! found no violation, and omits one that the generated filter applied before the policy was called.

use field_guard_analysis::policy::BadPolicy;
use field_guard_apiserver::request::AdmissionRequest;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_policy::settings::Settings;
use serde_json::json;

use super::webhook::Webhook;

/// An exception that decided what happened to a rule's violation.
#[derive(PartialEq)]
pub struct UsedException {
    /// The name of the violated rule.
    pub rule: String,
    /// The name of the exception.
    pub exception: String,
}

/// For each rule that the request violates, the first exception that matches.
pub(super) fn used(
    webhooks: &[Webhook<'_>],
    request: &AdmissionRequest,
    origin: &Origin,
) -> Result<Vec<UsedException>> {
    let mut all_used = Vec::new();
    for webhook in webhooks {
        let policy = webhook.policy;
        for request in webhook.unfiltered_requests(request) {
            let evaluate = |settings: &Settings| {
                let verdict = webhook.evaluate(settings, &request);
                verdict.map_err(|error| origin.error(error))
            };
            let matched = evaluate(&policy.settings)?.response.exceptions;
            for rule in policy.source.items_of("rules") {
                if let Some(used) = first_matched(&rule, &policy.source, &matched)
                    && !all_used.contains(&used)
                    && !evaluate(&always_denying(&rule)?)?.violations.is_empty()
                {
                    all_used.push(used);
                }
            }
        }
    }
    Ok(all_used)
}

/// The first exception of a rule, or else of its settings, that is among the `matched` ones.
fn first_matched(
    rule: &Document,
    settings: &Document,
    matched: &[String],
) -> Option<UsedException> {
    let rule_name = rule.text("name").unwrap_or_default();
    let exceptions = [rule.items_of("exceptions"), settings.items_of("exceptions")].concat();
    let exception = exceptions
        .iter()
        .filter_map(|exception| exception.text("name"))
        .find(|name| matched.contains(&format!("{rule_name}/{name}")))?;
    Some(UsedException {
        rule: rule_name.to_owned(),
        exception: exception.to_owned(),
    })
}

/// Settings with only this rule, stripped of its exceptions and its action.
fn always_denying(rule: &Document) -> Result<Settings> {
    let mut json = rule.tree.to_json();
    if let Some(fields) = json.as_object_mut() {
        fields.remove("exceptions");
        fields.remove("action");
    }
    Settings::parse(json!({"rules": [json]}).to_string().as_bytes())
        .map_err(|error| rule.origin.error(BadPolicy::Settings(error)))
}
