//! Finds the rules that cannot be evaluated because the files lack something that the cluster has.
//!
//! Each message names the cause and a remedy, and ends up in [`AdmissionResult::inconclusive`].

use field_guard_analysis::policy::{Installation, Policy};
use field_guard_analysis::rule_facts;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_policy::names::split_api_version;
use field_guard_policy::path::Path;
use field_guard_policy::quote::printable;
use field_guard_policy::report::Effect;
use field_guard_policy::settings::{self, Rule, Settings};
use serde_json::{Value, json};

use super::chain::Admission;
use super::convert::{self, ConversionError};
use super::webhook::Webhook;
use crate::result::AdmissionResult;

/// The keys of a rule that are not checks: they select requests, or say what a violation leads to.
const NON_CHECK_KEYS: [&str; 10] = [
    "name",
    "apiGroups",
    "apiVersions",
    "kinds",
    "namespaces",
    "names",
    "when",
    "during",
    "action",
    "exceptions",
];

/// The top-level fields that are the same in every API version.
const UNVERSIONED_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

impl Admission<'_> {
    /// Records that `request` could not be converted to the version that `settings` need. The result
    /// becomes inconclusive for each rule that might block it, and gets a note for the others.
    pub(super) fn record_failed_conversion(
        &self,
        policy: &Policy,
        settings: &Settings,
        request: &AdmissionRequest,
        error: ConversionError,
        result: &mut AdmissionResult,
    ) {
        let hints = self.state.inventory.hints;
        let version = printable(&request.kind.version);
        let original_version = split_api_version(&result.api_version).1.to_owned();
        // Settings with a rule for each version are assumed to guard the same fields in each.
        let has_own_rule = self.has_rule_for_version(request, &original_version);
        for rule in settings.rules.iter().filter(|rule| selects(rule, request)) {
            let conversion = format!(
                "the cluster would convert the object to {version} for rule {}",
                rule.name
            );
            let is_covered = has_own_rule && !rule.selects_version(&original_version);
            if is_covered || !can_block(policy, rule, request) {
                result.add_note(format!("{conversion}; its fields were checked as written"));
            } else {
                let remedy = error.remedy(hints, format!("write the object in {version}"));
                result.add_inconclusive(format!("{conversion}, and {error}; {remedy}"));
            }
        }
    }

    /// Whether a rule that could block the request lists `version` in its `apiVersions`.
    fn has_rule_for_version(&self, request: &AdmissionRequest, version: &str) -> bool {
        self.webhooks.iter().any(|Webhook { policy, .. }| {
            policy.settings.rules.iter().any(|rule| {
                rule.api_versions.is_some()
                    && rule.selects_kind(&request.kind.group, version, &request.kind.kind)
                    && selects_object(rule, request)
                    && can_block(policy, rule, request)
            })
        })
    }

    /// Checks an update whose `stored` object was given in another API version than the incoming
    /// one. Returns why the result is inconclusive, if a rule needs a conversion that cannot be made
    /// offline.
    pub fn check_stored_version(
        &self,
        request: &AdmissionRequest,
        mut stored: Value,
    ) -> Option<String> {
        let stored_version = printable(stored["apiVersion"].as_str().unwrap_or_default());
        let incoming_version = request.object()["apiVersion"].as_str().unwrap_or_default();
        let error = convert::object(&mut stored, incoming_version, self.state.catalog).err()?;
        let versioned_fields: Vec<Path> = [&stored, request.object()]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|object| object.keys())
            .filter(|key| !UNVERSIONED_FIELDS.contains(&key.as_str()))
            .filter_map(|key| key.parse().ok())
            .collect();
        let rule = self.webhooks.iter().find_map(|webhook| {
            let received = webhook.unfiltered_requests(request);
            webhook.policy.settings.rules.iter().find(|rule| {
                received.iter().any(|request| selects(rule, request))
                    && can_block(webhook.policy, rule, request)
                    && versioned_fields
                        .iter()
                        .any(|field| rule_facts::checks_updates_of(rule, field))
            })
        })?;
        let incoming_version = printable(incoming_version);
        let fallback = format!("give the stored object as {incoming_version}");
        let remedy = error.remedy(self.state.inventory.hints, fallback);
        Some(format!(
            "rule {} needs the stored object, which is in {stored_version}, as {incoming_version}, and {error}; {remedy}",
            rule.name
        ))
    }

    /// Checks an update that lacks `managedFields` on either side. Returns why the result is
    /// inconclusive, if it changes a field under an `ownership` rule, since that might be a takeover.
    pub(crate) fn check_unknown_owners(&self, request: &AdmissionRequest) -> Option<String> {
        for webhook in &self.webhooks {
            for (index, rule) in webhook.policy.settings.rules.iter().enumerate() {
                let is_affected = |received: &AdmissionRequest| {
                    selects(rule, received) && changes_owned_fields(webhook, index, received)
                };
                if rule.checks_ownership()
                    && can_block(webhook.policy, rule, request)
                    && webhook.unfiltered_requests(request).iter().any(is_affected)
                {
                    return Some(format!(
                        "it changes a field whose ownership rule {} guards, and only a dry-run with --live can show who would own it",
                        rule.name
                    ));
                }
            }
        }
        None
    }
}

/// Whether a rule would block the request if its `ownership` paths were `createOnly`.
fn changes_owned_fields(
    webhook: &Webhook<'_>,
    rule_index: usize,
    request: &AdmissionRequest,
) -> bool {
    let mut settings = webhook.policy.source.tree.to_json();
    let mut rule = settings["rules"][rule_index].take();
    let entries = match rule["ownership"].take() {
        Value::Array(entries) => entries,
        entry => vec![entry],
    };
    let create_only = entries.iter().map(|entry| {
        // Setting a field is allowed, since a new field had no owner.
        let mut converted = json!({"path": entry.get("path").unwrap_or(entry), "allow": ["set"]});
        if let Some(when) = entry.get("when") {
            converted["when"] = when.clone();
        }
        converted
    });
    if let Some(fields) = rule.as_object_mut() {
        fields.retain(|key, _| NON_CHECK_KEYS.contains(&key.as_str()));
        fields.insert("createOnly".into(), create_only.collect());
    }
    settings["rules"] = json!([rule]);
    let Ok(settings) = Settings::parse(settings.to_string().as_bytes()) else {
        return true;
    };
    let Ok(verdict) = webhook.evaluate(&settings, request) else {
        return true;
    };
    let mut violations = verdict.violations.iter();
    violations.any(|violation| violation.effect != Effect::Warn)
}

/// Reports a rule on Events of the other API group. The API server converts between the two groups.
pub(super) fn unconverted_event(policy: &Policy, request: &AdmissionRequest) -> Option<String> {
    let group = request.kind.group.as_str();
    let (other_group, api_version) = match (group, request.kind.kind.as_str()) {
        ("", "Event") => ("events.k8s.io", "events.k8s.io/v1"),
        ("events.k8s.io", "Event") => ("", "v1"),
        _ => return None,
    };
    let rule = policy.settings.rules.iter().find(|rule| {
        rule.selects_kind(other_group, "v1", "Event")
            && !rule.api_groups.matches(group)
            && selects_object(rule, request)
            && can_block(policy, rule, request)
    })?;
    (request.object() != request.old_object()).then(|| {
        format!(
            "the cluster would convert the Event to {api_version} for rule {}, and {}; write it as {api_version}",
            rule.name,
            ConversionError::BuiltIn
        )
    })
}

/// Whether a rule selects a request, ignoring its conditions.
fn selects(rule: &Rule, request: &AdmissionRequest) -> bool {
    let kind = &request.kind;
    rule.selects_kind(&kind.group, &kind.version, &kind.kind) && selects_object(rule, request)
}

fn selects_object(rule: &Rule, request: &AdmissionRequest) -> bool {
    rule.selects_namespace(request.namespace()) && rule.selects_name(&request.name)
}

/// Whether a violation of a rule could cause the request to be denied or reverted.
fn can_block(policy: &Policy, rule: &Rule, request: &AdmissionRequest) -> bool {
    let operation = match request.operation {
        Operation::Create => settings::Operation::Create,
        Operation::Update => settings::Operation::Update,
        Operation::Delete => settings::Operation::Delete,
        Operation::Connect => return false,
    };
    let (settings, user) = (&policy.settings, &request.user_info);
    let mut groups = user.groups.iter().flatten();
    let is_bypassed = user
        .username
        .iter()
        .any(|name| settings.bypass.users.contains(name))
        || groups.any(|group| settings.bypass.groups.contains(group));
    let only_monitors = policy.installation.iter().any(Installation::only_monitors);
    !is_bypassed
        && !settings.is_trial
        && !only_monitors
        && rule_facts::may_deny(settings, rule, operation)
}
