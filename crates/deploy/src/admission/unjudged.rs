//! Finds the rules that cannot be judged, because the files lack something that the cluster has.
//!
//! Each function that returns a text gives the cause and a remedy, for [`Judgement::unjudged`].

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::names::split_api_version;
use field_guard_policy::path::Path;
use field_guard_policy::quote::printable;
use field_guard_policy::report::Effect;
use field_guard_policy::settings::{Operation, Rule, Settings};
use serde_json::{Value, json};

use super::convert::{self, Unconvertible};
use super::offline::Offline;
use super::{Admission, Judgement};
use field_guard_analysis::policy::Policy;
use field_guard_analysis::policy::webhook::operation_name;

/// The keys of a rule that say which requests it is for, and what becomes of a violation.
const SELECTING_KEYS: [&str; 9] = [
    "name",
    "apiGroups",
    "apiVersions",
    "kinds",
    "namespaces",
    "names",
    "when",
    "action",
    "exceptions",
];

impl Admission<'_> {
    /// Records that `settings` got a request which could not be converted for them.
    pub(super) fn record_failed_conversion(
        &self,
        policy: &Policy,
        settings: &Settings,
        (request, failure): (&Value, Unconvertible),
        judgement: &mut Judgement,
    ) {
        let version = printable(text(request, "/kind/version"));
        let written = split_api_version(&judgement.api_version).1.to_owned();
        // Settings with a rule for each version say the same in the fields of each.
        let has_own_rule = self.has_rule_for_version(request, &written);
        for rule in settings
            .rules()
            .iter()
            .filter(|rule| selects(rule, request))
        {
            let conversion = format!(
                "the cluster would convert the object to {version} for rule {}",
                rule.name()
            );
            let is_stood_in_for = has_own_rule && !rule.selects_version(&written);
            if is_stood_in_for || !may_stop(policy, rule, request) {
                judgement.add_note(format!("{conversion}; its fields were judged as written"));
            } else {
                let remedy = failure.remedy(format!("write the object in {version}"));
                judgement.add_unjudged(format!("{conversion}, and {failure}; {remedy}"));
            }
        }
    }

    /// Whether a rule for the request's object lists `version` in its `apiVersions`.
    fn has_rule_for_version(&self, request: &Value, version: &str) -> bool {
        let (group, kind) = (text(request, "/kind/group"), text(request, "/kind/kind"));
        self.policies.iter().any(|(policy, ..)| {
            policy.settings.rules().iter().any(|rule| {
                rule.versions().is_some()
                    && rule.selects_kind(group, version, kind)
                    && selects_object(rule, request)
                    && may_stop(policy, rule, request)
            })
        })
    }

    /// For an update whose `stored` object was given in another API version than the incoming one.
    pub fn unconverted_stored_object(&self, request: &Value, mut stored: Value) -> Option<String> {
        let (own, wanted) = (
            text(&stored, "/apiVersion"),
            text(request, "/object/apiVersion"),
        );
        let own = printable(own);
        let failure = convert::object(&mut stored, wanted, self.catalog).err()?;
        let sides = [&stored, &request["object"]].into_iter();
        let keys = sides
            .filter_map(Value::as_object)
            .flat_map(|side| side.keys());
        // The rest of an object is the same in every version.
        let versioned =
            keys.filter(|key| !["apiVersion", "kind", "metadata"].contains(&key.as_str()));
        let fields: Vec<Path> = versioned.filter_map(|key| key.parse().ok()).collect();
        let rule = self.policies.iter().find_map(|(policy, _, conversions)| {
            let sent = self.unfiltered(policy, conversions, request);
            policy.settings.rules().iter().find(|rule| {
                sent.iter().any(|request| selects(rule, request))
                    && may_stop(policy, rule, request)
                    && fields.iter().any(|field| rule.minds_updates_of(field))
            })
        })?;
        let wanted = printable(wanted);
        let remedy = failure.remedy(format!("give the stored object as {wanted}"));
        Some(format!(
            "rule {} needs the stored object, which is in {own}, as {wanted}, and {failure}; {remedy}",
            rule.name()
        ))
    }

    /// For an update that does not say who owns its fields before and after. Only the API server
    /// works that out, so any change under an `ownership` path may be a takeover.
    pub fn unknown_owners(&self, request: &Value) -> Option<String> {
        let rule = self.policies.iter().find_map(|(policy, _, conversions)| {
            let rules = policy.settings.rules().iter().enumerate();
            let mut owning = rules.filter(|(_, rule)| rule.judges_ownership());
            owning.find(|(index, rule)| {
                let sent = self.unfiltered(policy, conversions, request);
                may_stop(policy, rule, request)
                    && sent.iter().any(|request| {
                        selects(rule, request) && self.changes_owned_fields(policy, *index, request)
                    })
            })
        });
        Some(format!(
            "it changes a field whose ownership rule {} guards, and only a dry-run on the cluster, as by --live, shows who would own it",
            rule?.1.name()
        ))
    }

    /// Whether a rule would stop the request if its `ownership` paths were create-only.
    fn changes_owned_fields(&self, policy: &Policy, rule_index: usize, request: &Value) -> bool {
        let mut written = policy.source.tree.to_json();
        let mut rule = written["rules"][rule_index].take();
        let entries = match rule["ownership"].take() {
            Value::Array(entries) => entries,
            entry => vec![entry],
        };
        // A field that is new had no owner.
        let frozen = entries.iter().map(|entry| {
            let mut frozen = json!({"path": entry.get("path").unwrap_or(entry), "allow": ["set"]});
            if let Some(when) = entry.get("when") {
                frozen["when"] = when.clone();
            }
            frozen
        });
        if let Some(members) = rule.as_object_mut() {
            members.retain(|key, _| SELECTING_KEYS.contains(&key.as_str()));
            members.insert("createOnly".into(), frozen.collect());
        }
        written["rules"] = json!([rule]);
        let installation = policy.installation.as_ref();
        let objects = &mut Offline::new(request, self.inventory, self.catalog, installation);
        let settings = Settings::parse(written.to_string().as_bytes()).ok();
        let verdict =
            settings.and_then(|settings| settings.judge(&request.to_string(), objects).ok());
        verdict.is_none_or(|verdict| {
            let mut objections = verdict.objections.iter();
            objections.any(|objection| objection.effect != Effect::Warn)
        })
    }
}

/// For an Event, which the API server converts to the other of its two groups for a rule on that one.
pub(super) fn unconverted_event(policy: &Policy, request: &Value) -> Option<String> {
    let own = text(request, "/kind/group");
    let (other, api_version) = match (own, text(request, "/kind/kind")) {
        ("", "Event") => ("events.k8s.io", "events.k8s.io/v1"),
        ("events.k8s.io", "Event") => ("", "v1"),
        _ => return None,
    };
    let rule = policy.settings.rules().iter().find(|rule| {
        rule.selects_kind(other, "v1", "Event")
            && !rule.groups().matches(own)
            && selects_object(rule, request)
            && may_stop(policy, rule, request)
    })?;
    (request["object"] != request["oldObject"]).then(|| {
        format!(
            "the cluster would convert the Event to {api_version} for rule {}, and {}; write it as {api_version}",
            rule.name(),
            Unconvertible::BuiltIn
        )
    })
}

fn text<'v>(value: &'v Value, pointer: &str) -> &'v str {
    let found = value.pointer(pointer);
    found.and_then(Value::as_str).unwrap_or_default()
}

fn operation_of(request: &Value) -> Option<Operation> {
    let all = [Operation::Create, Operation::Update, Operation::Delete];
    (all.into_iter()).find(|operation| request["operation"] == operation_name(*operation))
}

/// Whether a rule is for a request, whatever its conditions say.
fn selects(rule: &Rule, request: &Value) -> bool {
    let [group, version, kind] =
        ["/kind/group", "/kind/version", "/kind/kind"].map(|pointer| text(request, pointer));
    rule.selects_kind(group, version, kind) && selects_object(rule, request)
}

fn selects_object(rule: &Rule, request: &Value) -> bool {
    rule.selects_namespace(text(request, "/namespace")) && rule.selects_name(text(request, "/name"))
}

/// Whether a violation of a rule could have the request denied or reverted.
fn may_stop(policy: &Policy, rule: &Rule, request: &Value) -> bool {
    let (settings, user) = (&policy.settings, &request["userInfo"]);
    let groups = user["groups"].as_array().map_or(&[][..], Vec::as_slice);
    let bypass = &settings.bypass;
    let is_bypassed = bypass.users.iter().any(|name| user["username"] == *name)
        || (bypass.groups.iter()).any(|name| groups.iter().any(|group| group == name));
    let installation = policy.installation.as_ref();
    let only_watches =
        settings.is_trial || installation.is_some_and(|installed| installed.only_monitors());
    !is_bypassed
        && !only_watches
        && operation_of(request).is_some_and(|operation| settings.may_deny(rule, operation))
}
