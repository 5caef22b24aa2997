//! The options of a policy as the user chose them, before `manifest` adapted them to that policy.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;

use super::BadPolicy;
use super::installation::seconds;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;

/// This annotation marks a `failurePolicy: Ignore` that is only the default of a trial or of monitor mode.
pub const FAILS_OPEN_UNTIL_ENFORCED: &str = "field-guard/fails-open-until-enforced";
/// This annotation marks a `timeoutEvalSeconds` that is only the default of a policy that fails open.
pub const EVALUATES_UNTIL_TIMEOUT: &str = "field-guard/evaluates-until-timeout";
/// On a policy for Namespaces, this annotation holds the installation's `namespaceSelector` as JSON.
/// The policy tests it as a part of its `objectSelector`.
pub const NAMESPACE_SELECTOR: &str = "field-guard/namespace-selector";

/// What Kubewarden's CRD gives a policy that has no `timeoutSeconds`.
pub const DEFAULT_TIMEOUT: i32 = 10;

#[derive(PartialEq)]
pub struct Chosen {
    pub failure_policy: Option<FailurePolicy>,
    pub timeout_eval_seconds: Option<i32>,
    pub namespace_selector: Option<LabelSelector>,
    pub object_selector: Option<LabelSelector>,
}

impl Chosen {
    pub fn read(
        policy: &Document,
        spec: &ClusterAdmissionPolicySpec,
        timeout_seconds: Option<i32>,
    ) -> Result<Chosen> {
        let annotation = |key| policy.at(&["metadata", "annotations", key]);
        let is_only_the_default = |failure_policy: &FailurePolicy| {
            *failure_policy == FailurePolicy::Ignore
                && annotation(FAILS_OPEN_UNTIL_ENFORCED).is_some()
        };
        let timeout = timeout_seconds.unwrap_or(DEFAULT_TIMEOUT);
        let follows_the_timeout =
            |written: i32| written == timeout && annotation(EVALUATES_UNTIL_TIMEOUT).is_some();
        let mut chosen = Chosen {
            failure_policy: (spec.failure_policy.clone())
                .filter(|written| !is_only_the_default(written)),
            timeout_eval_seconds: seconds(policy, "timeoutEvalSeconds")?
                .filter(|&written| !follows_the_timeout(written)),
            namespace_selector: spec.namespace_selector.clone(),
            object_selector: spec.object_selector.clone(),
        };
        if let Some(written) = annotation(NAMESPACE_SELECTOR) {
            let selector: LabelSelector =
                serde_json::from_str(written.tree.text().unwrap_or_default()).map_err(|cause| {
                    let key = NAMESPACE_SELECTOR.to_owned();
                    (written.origin).error(BadPolicy::Selector(key, cause.to_string()))
                })?;
            let moved = requirements_of(&selector);
            chosen.object_selector = (chosen.object_selector).and_then(|all| without(all, &moved));
            chosen.namespace_selector.get_or_insert(selector);
        }
        Ok(chosen)
    }
}

/// All that a selector requires, as expressions.
pub fn requirements_of(selector: &LabelSelector) -> Vec<LabelSelectorRequirement> {
    let labels = selector.match_labels.iter().flatten();
    let of_labels = labels.map(|(key, value)| LabelSelectorRequirement {
        key: key.clone(),
        operator: "In".to_owned(),
        values: Some(vec![value.clone()]),
    });
    let expressions = selector.match_expressions.iter().flatten().cloned();
    expressions.chain(of_labels).collect()
}

/// What is left of a selector without some of its expressions, if anything is.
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
