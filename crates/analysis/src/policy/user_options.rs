//! The options that the user chose for a policy, before `manifest` adapted them to that policy.

use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;
use serde::de::DeserializeOwned;

use super::error::BadPolicy;

/// The annotation that marks `failurePolicy: Ignore` as only the default of a trial or of monitor mode.
pub(crate) const FAILS_OPEN_UNTIL_ENFORCED: &str = "field-guard/fails-open-until-enforced";
/// The annotation that marks `timeoutEvalSeconds` as only a default of `manifest`.
pub(crate) const EVALUATES_UNTIL_TIMEOUT: &str = "field-guard/evaluates-until-timeout";
/// The annotation that holds the installation's `namespaceSelector` as JSON, on the policy for
/// Namespaces. That policy applies the selector as a part of its `objectSelector`.
pub(crate) const NAMESPACE_SELECTOR: &str = "field-guard/namespace-selector";
/// The annotation that holds, as JSON, the expressions of a `namespaceSelector` that come from the
/// rules' conditions, and not from the user.
pub(crate) const SELECTOR_FROM_RULES: &str = "field-guard/selector-from-rules";

/// The default of `timeoutSeconds` in Kubewarden's CRD.
pub(crate) const DEFAULT_TIMEOUT: i32 = 10;

/// The options of a policy, without the defaults and adaptations that `manifest` adds.
#[derive(Clone, Default, PartialEq)]
pub struct UserOptions {
    /// The `failurePolicy`, unless it is only the default of a trial or of monitor mode.
    pub failure_policy: Option<FailurePolicy>,
    /// The `timeoutSeconds`, if the document sets it.
    pub timeout_seconds: Option<i32>,
    /// The `timeoutEvalSeconds`, unless it is only a default of `manifest`.
    pub timeout_eval_seconds: Option<i32>,
    /// The `namespaceSelector`, without the part that comes from the rules, and even if the policy
    /// applies it through its `objectSelector`.
    pub namespace_selector: Option<LabelSelector>,
    /// The `objectSelector`, without the part that comes from the `namespaceSelector`.
    pub object_selector: Option<LabelSelector>,
}

impl UserOptions {
    /// Reads the options from a policy's document and its parsed `spec`.
    pub(super) fn read(policy: &Document, spec: &ClusterAdmissionPolicySpec) -> Result<Self> {
        let annotation = |key| policy.at(&["metadata", "annotations", key]);

        let mut options = UserOptions {
            failure_policy: spec.failure_policy.clone(),
            timeout_seconds: spec_key(policy, "timeoutSeconds")?,
            timeout_eval_seconds: spec_key(policy, "timeoutEvalSeconds")?,
            namespace_selector: spec.namespace_selector.clone(),
            object_selector: spec.object_selector.clone(),
        };
        if annotation(FAILS_OPEN_UNTIL_ENFORCED).is_some() {
            options
                .failure_policy
                .take_if(|written| *written == FailurePolicy::Ignore);
        }
        if annotation(EVALUATES_UNTIL_TIMEOUT).is_some() {
            let timeout = options.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT);
            options
                .timeout_eval_seconds
                .take_if(|written| *written == timeout);
        }
        if let Some(from_rules) = selector_annotation::<Vec<_>>(policy, SELECTOR_FROM_RULES)? {
            options.namespace_selector = options
                .namespace_selector
                .and_then(|combined| without(combined, &from_rules));
        }
        if let Some(selector) = selector_annotation(policy, NAMESPACE_SELECTOR)? {
            let moved = requirements_of(&selector);
            options.object_selector = options
                .object_selector
                .and_then(|combined| without(combined, &moved));
            options.namespace_selector.get_or_insert(selector);
        }
        Ok(options)
    }
}

/// Reads an annotation that holds a selector, or its expressions, as JSON.
pub(super) fn selector_annotation<T: DeserializeOwned>(
    policy: &Document,
    key: &str,
) -> Result<Option<T>> {
    let Some(written) = policy.at(&["metadata", "annotations", key]) else {
        return Ok(None);
    };
    serde_json::from_str(written.tree.text().unwrap_or_default()).map_err(|cause| {
        let error = BadPolicy::Selector(key.to_owned(), cause.to_string());
        written.origin.error(error)
    })
}

/// Reads an optional key of a policy's `spec`, which the SDK's type lacks or gives a default.
pub(super) fn spec_key<T: DeserializeOwned>(policy: &Document, key: &str) -> Result<Option<T>> {
    policy
        .at(&["spec", key])
        .map_or(Ok(None), |written| written.read_as("policy"))
}

/// Returns everything that a selector requires, as `matchExpressions`.
pub(crate) fn requirements_of(selector: &LabelSelector) -> Vec<LabelSelectorRequirement> {
    let labels = selector.match_labels.iter().flatten();
    let from_labels = labels.map(|(key, value)| LabelSelectorRequirement {
        key: key.clone(),
        operator: "In".to_owned(),
        values: Some(vec![value.clone()]),
    });
    let expressions = selector.match_expressions.iter().flatten().cloned();
    expressions.chain(from_labels).collect()
}

/// Removes some expressions from a selector. Returns `None` if nothing is left.
fn without(
    mut selector: LabelSelector,
    removed: &[LabelSelectorRequirement],
) -> Option<LabelSelector> {
    let mut expressions = selector.match_expressions.unwrap_or_default();
    for expression in removed {
        if let Some(index) = expressions.iter().rposition(|own| own == expression) {
            expressions.remove(index);
        }
    }
    selector.match_expressions = (!expressions.is_empty()).then_some(expressions);
    (selector != LabelSelector::default()).then_some(selector)
}
