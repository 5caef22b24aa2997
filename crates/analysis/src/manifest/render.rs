//! Turns a planned policy into a ClusterAdmissionPolicy document.

use std::collections::BTreeMap;

use field_guard_apiserver::wording::first_few;
use field_guard_manifests::notes::Notes;
use field_guard_policy::names::LAST_APPLIED;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kubewarden_policy_sdk::crd::policies::common::{
    ContextAwareResource, FailurePolicy, MatchPolicy,
};
use serde_json::json;

use super::audit::AuditVersions;
use super::documents::{MatchConditionDocument, PolicyDocument, PolicyMetadata, PolicySpec};
use super::names::{self, KindScope};
use super::options::ResolvedOptions;
use super::plan::PlannedPolicy;
use super::resources::{ResourceMatch, ResourceName, webhook_rules};
use super::yaml::InSourceOrder;
use crate::match_conditions;
use crate::policy::user_options::{
    EVALUATES_UNTIL_TIMEOUT, FAILS_OPEN_UNTIL_ENFORCED, NAMESPACE_SELECTOR, SELECTOR_FROM_RULES,
    requirements_of,
};
use crate::policy::{IGNORE, INSTALLATION_LABEL, Installation, Policy};
use crate::rule_facts::{condition_lookup_targets, distinct_targets, lookup_targets};

/// Everything that one policy's document is made from.
pub struct PolicyRenderer<'a> {
    /// The plan for the policy.
    pub planned: &'a PlannedPolicy,
    /// Its share of the settings.
    pub policy: &'a Policy,
    /// The options of the whole installation.
    pub options: &'a ResolvedOptions,
    /// The versions in which the installation is audited.
    pub audit: &'a AuditVersions<'a>,
    /// The policy of the same name in the input, if there is one.
    pub previous: Option<&'a Installation>,
}

impl PolicyRenderer<'_> {
    /// Returns the document.
    pub fn render(&self, notes: &mut Notes) -> PolicyDocument {
        let (planned, options, chosen) = (self.planned, self.options, &self.options.chosen);
        let audited = self.audited_resources(notes);
        let background_audit = audited.is_some();
        let resources = audited.unwrap_or_else(|| planned.resources.clone().into_iter().collect());
        let default_failure_policy = options
            .fails_open_by_default()
            .then_some(FailurePolicy::Ignore);
        let (namespace_selector, object_selector) = self.selectors();
        PolicyDocument {
            api_version: "policies.kubewarden.io/v1",
            kind: "ClusterAdmissionPolicy",
            metadata: self.metadata(),
            spec: PolicySpec {
                module: options.module.clone(),
                policy_server: options.policy_server.clone(),
                mode: options.mode.clone(),
                mutating: planned.is_mutating(),
                background_audit,
                failure_policy: chosen.failure_policy.clone().or(default_failure_policy),
                timeout_seconds: chosen.timeout_seconds,
                timeout_eval_seconds: chosen
                    .timeout_eval_seconds
                    .or(options.default_timeout_eval_seconds(&self.policy.settings)),
                match_policy: MatchPolicy::Equivalent,
                namespace_selector,
                object_selector,
                added_keys: options
                    .added_keys
                    .iter()
                    .map(|member| (member.key.clone(), InSourceOrder(member.value.clone())))
                    .collect(),
                rules: webhook_rules(&resources),
                context_aware_resources: self.context_aware_resources(),
                settings: InSourceOrder(self.policy.source.tree.clone()),
                match_conditions: self.match_conditions(notes),
            },
        }
    }

    /// Returns the policy's resources as the audit scanner needs them, or `None` if it is not audited.
    fn audited_resources(&self, notes: &mut Notes) -> Option<Vec<(ResourceName, ResourceMatch)>> {
        if !self.planned.wants_audit {
            return None;
        }
        let name = &self.planned.name;
        let split = self.audit.split_for_scanner(&self.planned.resources);
        notes.note(match &split {
            Ok(_) => {
                format!("to audit {name}, the audit scanner's account needs permission to list its resources")
            }
            Err(cause) => format!("{name} is not audited, since {cause}"),
        });
        split.ok()
    }

    /// Returns the installation's `namespaceSelector`, if this policy applies it as an `objectSelector`.
    fn moved_selector(&self) -> Option<&LabelSelector> {
        let selector = self.options.chosen.namespace_selector.as_ref();
        selector.filter(|_| self.planned.scope == KindScope::Namespaces)
    }

    /// Returns the expressions that the rules add to the `namespaceSelector`. They are a part of the
    /// filter, so `--no-filter` leaves them out.
    fn rule_selector(&self) -> &[LabelSelectorRequirement] {
        if self.options.has_filter {
            &self.planned.rule_selector
        } else {
            &[]
        }
    }

    /// Returns the policy's `namespaceSelector` and its `objectSelector`.
    fn selectors(&self) -> (Option<LabelSelector>, Option<LabelSelector>) {
        let chosen = &self.options.chosen;
        let (namespaces, objects) = match self.moved_selector() {
            Some(moved) => (
                None,
                narrowed(chosen.object_selector.clone(), &requirements_of(moved)),
            ),
            None => (
                chosen.namespace_selector.clone(),
                chosen.object_selector.clone(),
            ),
        };
        (narrowed(namespaces, self.rule_selector()), objects)
    }

    /// Returns the metadata, which keeps the labels and annotations that the user has added.
    fn metadata(&self) -> PolicyMetadata {
        let options = self.options;
        let mut labels = self.previous_metadata("labels");
        labels.insert(INSTALLATION_LABEL.to_owned(), names::label(&options.name));

        let mut annotations = self.previous_metadata("annotations");
        let mut set = |key: &str, value: Option<String>| match value {
            Some(value) => annotations.insert(key.to_owned(), value),
            None => annotations.remove(key),
        };
        let marker = |is_set: bool| is_set.then(|| "true".to_owned());
        let ignored: Vec<String> = options.ignored.iter().map(ToString::to_string).collect();
        let has_default_timeout = options
            .default_timeout_eval_seconds(&self.policy.settings)
            .is_some();
        let selector = self
            .moved_selector()
            .map(|selector| json!(selector).to_string());
        set(IGNORE, (!ignored.is_empty()).then(|| ignored.join(", ")));
        set(
            FAILS_OPEN_UNTIL_ENFORCED,
            marker(options.fails_open_by_default()),
        );
        set(EVALUATES_UNTIL_TIMEOUT, marker(has_default_timeout));
        set(NAMESPACE_SELECTOR, selector);
        let from_rules = Some(self.rule_selector()).filter(|selector| !selector.is_empty());
        set(
            SELECTOR_FROM_RULES,
            from_rules.map(|selector| json!(selector).to_string()),
        );
        set(LAST_APPLIED, None);

        PolicyMetadata {
            name: self.planned.name.clone(),
            labels,
            annotations,
        }
    }

    /// Returns the previous policy's `labels` or `annotations`.
    fn previous_metadata(&self, key: &str) -> BTreeMap<String, String> {
        self.previous
            .iter()
            .flat_map(|policy| policy.members_at(&["metadata", key]))
            .filter_map(|member| Some((member.key, member.value.text()?.to_owned())))
            .collect()
    }

    /// Returns the kinds that the policy looks up. A mutating policy does not check references.
    fn context_aware_resources(&self) -> Vec<ContextAwareResource> {
        let targets_of = if self.planned.is_mutating() {
            condition_lookup_targets
        } else {
            lookup_targets
        };
        distinct_targets(&self.policy.settings, targets_of)
            .into_iter()
            .map(|target| ContextAwareResource {
                api_version: target.api_version.clone(),
                kind: target.kind.clone(),
            })
            .collect()
    }

    /// Returns the conditions that the user has added, the bypass and the filter.
    fn match_conditions(&self, notes: &mut Notes) -> Vec<MatchConditionDocument> {
        let mut conditions = self.options.added_conditions.clone();
        conditions.extend(match_conditions::bypass(&self.policy.settings));
        if self.options.has_filter {
            let filter = match_conditions::filter(&self.policy.settings, self.rule_selector());
            if !filter.coarse_rules.is_empty() {
                notes.note(format!(
                    "an exact filter for {} would exceed the API server's limits, so it also sends some harmless writes under these rules: {}; to avoid that, install fewer rules under each --name, or give a rule fewer wildcards",
                    self.planned.name,
                    first_few(filter.coarse_rules.iter())
                ));
            }
            conditions.push(filter.condition);
        }
        conditions
            .into_iter()
            .map(|condition| MatchConditionDocument {
                name: condition.name,
                expression: condition.expression,
            })
            .collect()
    }
}

/// Adds expressions to a selector, which is `None` if it selects everything.
fn narrowed(
    selector: Option<LabelSelector>,
    added: &[LabelSelectorRequirement],
) -> Option<LabelSelector> {
    if added.is_empty() {
        return selector;
    }
    let mut selector = selector.unwrap_or_default();
    let expressions = selector.match_expressions.get_or_insert_default();
    expressions.extend_from_slice(added);
    Some(selector)
}
