//! One ClusterAdmissionPolicy of an installation, as it is printed.

use field_guard_analysis::questions::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::Settings;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::crd::policies::common::{FailurePolicy, MatchPolicy};
use serde_json::json;

use super::documents::{
    ClusterAdmissionPolicy, ContextAwareResource, MatchCondition, Metadata, Spec,
};
use super::options::Options;
use super::plan::{Instance, Scope};
use super::routes::{Address, Route};
use super::yaml::{Block, Json, Text, Written};
use super::{names, webhooks};
use crate::lint::Ignore;
use crate::output::Output;
use field_guard_analysis::filter;
use field_guard_analysis::policy::chosen::{
    EVALUATES_UNTIL_TIMEOUT, FAILS_OPEN_UNTIL_ENFORCED, NAMESPACE_SELECTOR, requirements_of,
};
use field_guard_analysis::policy::{IGNORE, Installation, LABEL, Policy};

/// kubectl writes this annotation anew on each apply.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// All that one printed policy is made from.
pub struct Parts<'a> {
    pub instance: &'a Instance,
    /// The instance's own settings.
    pub own: &'a Policy,
    pub options: &'a Options,
    /// Its routes as the audit scanner needs them, if it is audited.
    pub audited_routes: Option<Vec<(Address, Route)>>,
    /// The policy of the same name in earlier output that was given back.
    pub earlier: Option<&'a Installation>,
}

impl Parts<'_> {
    pub fn document(&self, output: &mut Output) -> ClusterAdmissionPolicy {
        let Parts {
            instance, options, ..
        } = self;
        let plain_routes = || instance.routes.0.clone().into_iter().collect();
        let default_failure_policy = options
            .fails_open_by_default()
            .then_some(FailurePolicy::Ignore);
        let (namespace_selector, object_selector) = self.selectors();
        let added_keys = options.added_keys.iter().cloned();
        ClusterAdmissionPolicy {
            api_version: "policies.kubewarden.io/v1",
            kind: "ClusterAdmissionPolicy",
            metadata: self.metadata(),
            spec: Spec {
                module: Text(options.module.clone()),
                policy_server: options.policy_server.clone().map(Text),
                mode: options.mode.clone(),
                mutating: instance.is_mutating(),
                background_audit: self.audited_routes.is_some(),
                failure_policy: options.failure_policy.clone().or(default_failure_policy),
                timeout_seconds: options.timeout,
                timeout_eval_seconds: (options.timeout_eval_seconds)
                    .or(options.default_timeout_eval_seconds()),
                match_policy: MatchPolicy::Equivalent,
                namespace_selector: namespace_selector.map(|selector| Json(json!(selector))),
                object_selector: object_selector.map(|selector| Json(json!(selector))),
                others: (added_keys.map(|member| (Text(member.key), Written(member.value))))
                    .collect(),
                rules: webhooks::rules(&self.audited_routes.clone().unwrap_or_else(plain_routes)),
                context_aware_resources: granted(&self.own.settings, instance),
                settings: Written(self.own.source.tree.clone()),
                match_conditions: self.match_conditions(output),
            },
        }
    }

    /// The installation's `namespaceSelector`, if this policy tests it in its `objectSelector`.
    fn moved_selector(&self) -> Option<&LabelSelector> {
        let selector = self.options.namespace_selector.as_ref();
        selector.filter(|_| self.instance.scope == Scope::Namespaces)
    }

    /// The policy's `namespaceSelector` and its `objectSelector`.
    fn selectors(&self) -> (Option<LabelSelector>, Option<LabelSelector>) {
        let object_selector = self.options.object_selector.clone();
        let Some(moved) = self.moved_selector() else {
            return (self.options.namespace_selector.clone(), object_selector);
        };
        let mut both = object_selector.unwrap_or_default();
        let expressions = both.match_expressions.get_or_insert_default();
        expressions.extend(requirements_of(moved));
        (None, Some(both))
    }

    fn metadata(&self) -> Metadata {
        let options = self.options;
        let ignored: Vec<String> = options.ignored.iter().map(Ignore::to_string).collect();
        let labels = [(LABEL, Some(names::label(&options.name)))];
        let annotations = [
            (IGNORE, (!ignored.is_empty()).then(|| ignored.join(", "))),
            (
                FAILS_OPEN_UNTIL_ENFORCED,
                options.fails_open_by_default().then(|| "true".to_owned()),
            ),
            (
                EVALUATES_UNTIL_TIMEOUT,
                (options.default_timeout_eval_seconds()).map(|_| "true".to_owned()),
            ),
            (
                NAMESPACE_SELECTOR,
                (self.moved_selector()).map(|selector| json!(selector).to_string()),
            ),
            (LAST_APPLIED, None),
        ];
        Metadata {
            name: self.instance.name.clone(),
            labels: self.kept_and_own("labels", labels),
            annotations: self.kept_and_own("annotations", annotations),
        }
    }

    /// The earlier policy's labels or annotations, with some keys set or removed.
    fn kept_and_own<const N: usize>(
        &self,
        map: &str,
        own: [(&str, Option<String>); N],
    ) -> BTreeMap<Text, Text> {
        let earlier = self.earlier.into_iter();
        let kept = earlier.flat_map(|policy| policy.members_at(&["metadata", map]));
        let mut all: BTreeMap<Text, Text> = kept
            .filter_map(|member| Some((Text(member.key), Text(member.value.text()?.to_owned()))))
            .collect();
        for (key, value) in own {
            let key = Text(key.to_owned());
            match value {
                Some(value) => all.insert(key, Text(value)),
                None => all.remove(&key),
            };
        }
        all
    }

    fn match_conditions(&self, output: &mut Output) -> Vec<MatchCondition> {
        let mut conditions = self.options.added_conditions.clone();
        conditions.extend(filter::bypass(&self.own.settings));
        if self.options.has_filter {
            let filter = filter::of(&self.own.settings);
            if filter.is_coarse {
                output.note(format!(
                    "an exact filter for {} would be over the API server's limits, so it sends more; install fewer rules under each --name to have less sent",
                    self.instance.name
                ));
            }
            conditions.push(filter.condition);
        }
        let printed = conditions.into_iter().map(|condition| MatchCondition {
            name: Text(condition.name),
            expression: Block(condition.expression),
        });
        printed.collect()
    }
}

/// The kinds that a policy looks up. A mutating one follows no references.
fn granted(settings: &Settings, instance: &Instance) -> Vec<ContextAwareResource> {
    let looked_up = settings.rules().iter().flat_map(|rule| {
        if instance.is_mutating() {
            rule.targets_of_conditions()
        } else {
            rule.targets()
        }
    });
    let targets: BTreeSet<_> = looked_up.map(|(_, target)| target).collect();
    let granted = targets.into_iter().map(|target| ContextAwareResource {
        api_version: target.api_version.clone(),
        kind: target.kind.clone(),
    });
    granted.collect()
}
