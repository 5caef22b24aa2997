//! The documents that `manifest` prints.
//!
//! These mirror Kubewarden's and Kubernetes' types, whose own serialization does not put the keys in
//! the order in which people expect them.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::crd::policies::common::{
    ContextAwareResource, FailurePolicy, MatchPolicy, PolicyMode,
};
use serde::Serialize;

use super::yaml::{InSourceOrder, literal_block};

/// A ClusterAdmissionPolicy. Here and below, each field is the key of the same name.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyDocument {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub metadata: PolicyMetadata,
    pub spec: PolicySpec,
}

/// A policy's `metadata`.
#[derive(Serialize)]
pub struct PolicyMetadata {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

/// A policy's `spec`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicySpec {
    pub module: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_server: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<PolicyMode>,
    pub mutating: bool,
    pub background_audit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_policy: Option<FailurePolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_eval_seconds: Option<i32>,
    pub match_policy: MatchPolicy,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_selector: Option<LabelSelector>,
    /// The keys that the user has added to earlier output.
    #[serde(flatten)]
    pub added_keys: BTreeMap<String, InSourceOrder>,
    pub rules: Vec<WebhookRuleDocument>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context_aware_resources: Vec<ContextAwareResource>,
    pub settings: InSourceOrder,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchConditionDocument>,
}

/// The keys of `spec` that narrow or relax a policy, and that [`PolicySpec`] has a field for.
pub const OPTION_KEYS: [&str; 8] = [
    "namespaceSelector",
    "objectSelector",
    "matchConditions",
    "mode",
    "policyServer",
    "failurePolicy",
    "timeoutSeconds",
    "timeoutEvalSeconds",
];

/// The other keys that [`PolicySpec`] has a field for. They are always generated afresh.
pub const GENERATED_KEYS: [&str; 7] = [
    "module",
    "mutating",
    "backgroundAudit",
    "matchPolicy",
    "rules",
    "contextAwareResources",
    "settings",
];

/// An item of `spec.rules`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WebhookRuleDocument {
    pub api_groups: [String; 1],
    pub api_versions: BTreeSet<String>,
    pub resources: Vec<String>,
    pub operations: Vec<&'static str>,
}

/// An item of `spec.matchConditions`.
#[derive(Serialize)]
pub struct MatchConditionDocument {
    pub name: String,
    #[serde(serialize_with = "literal_block")]
    pub expression: String,
}
