//! Finds the exceptions that a request relies on.
//!
//! A policy's response is not enough for that. It lists an exception that matched even if its rule
//! found no violation, and omits one that the generated filter applied before the policy was called.

use std::fmt;

use field_guard_analysis::policy::BadPolicy;
use field_guard_apiserver::request::AdmissionRequest;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_policy::settings::Settings;
use serde_json::json;

use super::chain::Admission;

/// An exception that decided what happened to a rule's violation.
#[derive(PartialEq)]
pub struct UsedException {
    /// The name of the violated rule.
    pub rule: String,
    /// The name of the exception.
    pub exception: String,
}

impl fmt::Display for UsedException {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.rule, self.exception)
    }
}

impl Admission<'_> {
    /// For each rule that the request violates, the first exception that matches.
    pub fn used_exceptions(
        &self,
        request: &AdmissionRequest,
        origin: &Origin,
    ) -> Result<Vec<UsedException>> {
        let mut all_used = Vec::new();
        for webhook in &self.webhooks {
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
}

/// The first exception of a rule, or else of its settings, that is among the `matched` ones.
fn first_matched(
    rule: &Document,
    settings: &Document,
    matched: &[String],
) -> Option<UsedException> {
    let exceptions = [rule.items_of("exceptions"), settings.items_of("exceptions")].concat();
    exceptions
        .iter()
        .filter_map(|exception| exception.text("name"))
        .map(|name| UsedException {
            rule: rule.text("name").unwrap_or_default().to_owned(),
            exception: name.to_owned(),
        })
        .find(|used| matched.contains(&used.to_string()))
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
