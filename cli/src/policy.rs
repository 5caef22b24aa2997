//! Finds field-guard settings in documents, with how they are installed.

use std::collections::BTreeMap;
use std::path::Path;

use field_guard_policy::internal::{Location, Settings, Target};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Origin, Result};
use crate::input::{self, Document};

pub struct Policy {
    pub settings: Settings,
    /// The settings as written.
    pub source: Document,
    /// `None` for bare settings.
    pub installation: Option<Installation>,
}

/// A ClusterAdmissionPolicy or an AdmissionPolicy.
pub struct Installation {
    pub name: String,
    /// An AdmissionPolicy's namespace, which is empty if the document leaves it to kubectl.
    pub namespace: Option<String>,
    pub spec: Spec,
    document: Document,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    #[serde(default)]
    pub rules: Vec<WebhookRule>,
    #[serde(default)]
    pub mutating: bool,
    pub mode: Option<String>,
    pub match_policy: Option<String>,
    pub match_conditions: Option<Vec<serde_json::Value>>,
    namespace_selector: Option<LabelSelector>,
    pub object_selector: Option<LabelSelector>,
    allow_inside_admission_controller_namespace: Option<bool>,
    context_aware_resources: Option<Vec<Target>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WebhookRule {
    #[serde(default)]
    pub api_groups: Vec<String>,
    #[serde(default)]
    pub api_versions: Vec<String>,
    #[serde(default)]
    pub resources: Vec<String>,
    #[serde(default)]
    pub operations: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
}

/// Whether a webhook rule's list has a value or `*`.
pub fn lists(list: &[String], value: &str) -> bool {
    list.iter().any(|it| it == "*" || it == value)
}

impl WebhookRule {
    pub fn has_scope(&self, is_namespaced: bool) -> bool {
        self.scope.as_deref()
            != Some(if is_namespaced {
                "Cluster"
            } else {
                "Namespaced"
            })
    }

    pub fn has_resource(&self, is_resource: impl Fn(&str) -> bool, subresource: &str) -> bool {
        self.resources.iter().any(|listed| {
            let (resource, listed_subresource) = listed.split_once('/').unwrap_or((listed, ""));
            (resource == "*" || is_resource(resource))
                && (listed_subresource == "*" || listed_subresource == subresource)
        })
    }
}

impl Installation {
    /// The line of a key of `spec`.
    pub fn origin_of(&self, key: &str) -> Origin {
        self.document
            .origin_of(&Location::default().key("spec").key(key))
    }

    pub fn drops_match_labels(&self) -> bool {
        self.spec.allow_inside_admission_controller_namespace != Some(true)
            && self
                .spec
                .namespace_selector
                .iter()
                .any(|it| it.match_labels.as_ref().is_some_and(|it| !it.is_empty()))
    }

    /// As Kubewarden hands it to the API server.
    pub fn namespace_selector(&self) -> Option<LabelSelector> {
        let mut selector = self.spec.namespace_selector.clone()?;
        selector.match_labels.take_if(|_| self.drops_match_labels());
        Some(selector)
    }

    /// The keys of `spec` that narrow or soften the policy, beyond its webhook rules.
    pub fn tuning_keys(&self) -> Vec<&'static str> {
        let keys = [
            "namespaceSelector",
            "objectSelector",
            "matchConditions",
            "mode",
            "policyServer",
            "failurePolicy",
        ];
        keys.into_iter()
            .filter(|key| self.document.at(&["spec", key]).is_some())
            .collect()
    }

    pub fn may_look_up(&self, api_version: &str, kind: &str) -> bool {
        let mut granted = self.spec.context_aware_resources.iter().flatten();
        self.namespace.is_none()
            && granted.any(|it| it.api_version == api_version && it.kind == kind)
    }
}

pub fn selects(selector: &LabelSelector, labels: &BTreeMap<String, String>) -> bool {
    let mut wanted = selector.match_labels.iter().flatten();
    wanted.all(|(key, value)| labels.get(key) == Some(value))
        && selector.match_expressions.iter().flatten().all(|test| {
            let value = labels.get(&test.key);
            let is_listed = test.values.iter().flatten().any(|it| Some(it) == value);
            match test.operator.as_str() {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => value.is_some(),
                _ => value.is_none(),
            }
        })
}

/// Every field-guard policy under a path. Other documents, such as its RBAC, are passed over.
pub fn read(path: &Path) -> Result<Vec<Policy>> {
    let documents = input::read(path)?;
    let policies = documents
        .into_iter()
        .filter_map(|document| match document.text("kind") {
            Some("ClusterAdmissionPolicy" | "AdmissionPolicy") if is_ours(&document) => {
                Some(installed(document))
            }
            None if !document.is_from_folder || document.get("rules").is_some() => {
                Some(policy(document, None))
            }
            _ => None,
        });
    let policies = policies.collect::<Result<Vec<_>>>()?;
    if policies.is_empty() {
        Err(input::origin(path).error(Cause::NoPolicy))
    } else {
        Ok(policies)
    }
}

/// A module can be published under any name, so the settings' shape tells too.
fn is_ours(document: &Document) -> bool {
    let module = document.at(&["spec", "module"]);
    let rules = document.at(&["spec", "settings", "rules"]);
    module.is_some_and(|it| {
        it.tree
            .text()
            .is_some_and(|url| url.contains("field-guard"))
    }) || rules.is_some_and(|it| {
        it.tree.items().iter().any(|rule| {
            ["kinds", "apiGroups"]
                .iter()
                .any(|key| rule.member(key).is_some())
        })
    })
}

fn installed(document: Document) -> Result<Policy> {
    let missing = |key: &str| {
        document
            .origin
            .error(Cause::Malformed("policy", format!("{key} is missing")))
    };
    let settings = document
        .at(&["spec", "settings"])
        .ok_or_else(|| missing("spec.settings"))?;
    let spec = document
        .get("spec")
        .ok_or_else(|| missing("spec"))?
        .read_as("policy")?;
    let metadata = |key| {
        document
            .get("metadata")
            .and_then(|it| it.text(key).map(str::to_owned))
            .unwrap_or_default()
    };
    let installation = Installation {
        name: metadata("name"),
        namespace: (document.text("kind") == Some("AdmissionPolicy"))
            .then(|| metadata("namespace")),
        spec,
        document,
    };
    policy(settings, Some(installation))
}

fn policy(source: Document, installation: Option<Installation>) -> Result<Policy> {
    match Settings::parse(source.tree.to_json().to_string().as_bytes()) {
        Ok(settings) => Ok(Policy {
            settings,
            source,
            installation,
        }),
        Err(error) => Err(source
            .origin_of(&error.location)
            .error(Cause::Settings(error))),
    }
}
