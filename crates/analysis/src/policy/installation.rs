//! How a ClusterAdmissionPolicy or an AdmissionPolicy installs its settings.

use field_guard_policy::settings::Location;
use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube_core::Selector;
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::{MatchPolicy, PolicyMode};
use serde_json::{Value, json};

use super::BadPolicy;
use super::chosen::Chosen;
use super::webhook::lists;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{Document, Member};

/// `manifest` puts this label on all that it prints, so that left-overs can be pruned.
pub const LABEL: &str = "field-guard/installation";
/// This annotation lists the findings that are accepted, as `--ignore` takes them, with commas between.
pub const IGNORE: &str = "field-guard/ignore";

const POLICY: &str = "policy";
/// The SDK's type does not have this key of Kubewarden 1.36.
const ALLOW_INSIDE: &str = "allowInsideAdmissionControllerNamespace";

pub struct Installation {
    pub name: String,
    /// An AdmissionPolicy's namespace, which is empty if the document leaves it to kubectl.
    pub namespace: Option<String>,
    /// An AdmissionPolicy's has a part of the same keys.
    pub spec: ClusterAdmissionPolicySpec,
    pub chosen: Chosen,
    /// `spec.timeoutSeconds`, if the document sets it.
    pub timeout_seconds: Option<i32>,
    pub object_selector: Option<Selector>,
    /// As Kubewarden hands it to the API server.
    pub namespace_selector: Option<Selector>,
    /// Whether that is without the `matchLabels` that the document has.
    pub drops_match_labels: bool,
    /// Whether it asks to be sent what happens in Kubewarden's own namespace too.
    pub is_allowed_inside: bool,
    document: Document,
}

impl Installation {
    pub fn read(document: Document, written_spec: &Document) -> Result<Installation> {
        let spec: ClusterAdmissionPolicySpec =
            written_spec.read_value_as(known_keys_of(written_spec), POLICY)?;
        let is_allowed_inside: Option<bool> = match written_spec.get(ALLOW_INSIDE) {
            Some(value) => value.read_as(POLICY)?,
            None => None,
        };

        // Kubewarden adds an expression for its own namespace, and in 1.36 copies only expressions.
        let mut namespace_selector = spec.namespace_selector.clone();
        let dropped_labels = (namespace_selector.as_mut())
            .filter(|_| is_allowed_inside != Some(true))
            .and_then(|selector| selector.match_labels.take());

        let selector = |key: &str, written: Option<LabelSelector>| {
            written
                .map(Selector::try_from)
                .transpose()
                .map_err(|error| {
                    let origin = written_spec.origin_of(&Location::default().key(key));
                    origin.error(BadPolicy::Selector(key.to_owned(), error.0))
                })
        };
        let metadata = |key| {
            let value = document.at(&["metadata", key]);
            value
                .and_then(|it| it.tree.text().map(str::to_owned))
                .unwrap_or_default()
        };
        let is_namespaced = document.text("kind") == Some("AdmissionPolicy");
        let timeout_seconds = seconds(&document, "timeoutSeconds")?;
        Ok(Installation {
            name: metadata("name"),
            namespace: is_namespaced.then(|| metadata("namespace")),
            object_selector: selector("objectSelector", spec.object_selector.clone())?,
            namespace_selector: selector("namespaceSelector", namespace_selector)?,
            drops_match_labels: dropped_labels.is_some_and(|it| !it.is_empty()),
            is_allowed_inside: is_allowed_inside == Some(true),
            chosen: Chosen::read(&document, &spec, timeout_seconds)?,
            timeout_seconds,
            spec,
            document,
        })
    }

    /// The line of a key of `spec`.
    pub fn origin_of(&self, key: &str) -> Origin {
        self.document
            .origin_of(&Location::default().key("spec").key(key))
    }

    /// The line of a key of `metadata.annotations`, and its text.
    pub fn annotation(&self, key: &str) -> Option<(Origin, String)> {
        let value = self.document.at(&["metadata", "annotations", key])?;
        Some((value.origin.clone(), value.tree.text()?.to_owned()))
    }

    /// What it shares with the other policies that one run of `manifest` has printed.
    pub fn label(&self) -> Option<String> {
        let value = self.document.at(&["metadata", "labels", LABEL])?;
        value.tree.text().map(str::to_owned)
    }

    pub fn webhook_rules(&self) -> &[RuleWithOperations] {
        self.spec.rules.as_deref().unwrap_or_default()
    }

    pub fn only_monitors(&self) -> bool {
        self.spec.mode == Some(PolicyMode::Monitor)
    }

    /// Kubewarden takes a missing `backgroundAudit` to be true.
    pub fn asks_for_audit(&self) -> bool {
        json!(self.spec.background_audit) != false
    }

    /// The version in which it is sent a write, given those of its webhook rules that match in all
    /// else. `targets` are the versions to which the write can be converted, if they are known.
    pub fn version_sent(
        &self,
        rules: &[&RuleWithOperations],
        written: &str,
        targets: Option<&[&str]>,
    ) -> Option<String> {
        if rules.iter().any(|it| lists(&it.api_versions, written)) {
            return Some(written.to_owned());
        }
        if self.spec.match_policy == Some(MatchPolicy::Exact) {
            return None;
        }
        // The first rule decides, and within it the kind's own order of versions.
        rules.iter().find_map(|rule| match targets {
            Some(targets) => {
                let listed = targets.iter().find(|it| lists(&rule.api_versions, it));
                listed.map(|it| (*it).to_owned())
            }
            None => rule.api_versions.as_ref()?.first().cloned(),
        })
    }

    pub fn condition(&self, name: &str) -> Option<&MatchCondition> {
        let mut conditions = self.spec.match_conditions.iter().flatten();
        conditions.find(|it| it.name == name)
    }

    /// The members of the map under some keys of the document.
    pub fn members_at(&self, keys: &[&str]) -> Vec<Member> {
        let map = self.document.at(keys);
        let members = map.as_ref().and_then(|map| map.tree.members());
        members.unwrap_or_default().to_vec()
    }

    pub fn may_look_up(&self, api_version: &str, kind: &str) -> bool {
        let mut granted = self.spec.context_aware_resources.iter();
        self.namespace.is_none()
            && granted.any(|it| it.api_version == api_version && it.kind == kind)
    }
}

/// The number of seconds under a key of a policy's `spec`.
pub(super) fn seconds(policy: &Document, key: &str) -> Result<Option<i32>> {
    match policy.at(&["spec", key]) {
        Some(written) => written.read_as(POLICY),
        None => Ok(None),
    }
}

/// The SDK's type refuses keys that it does not know, and each Kubewarden adds some. So this gives it
/// only its own, with its defaults for those that are left out.
fn known_keys_of(spec: &Document) -> Value {
    let mut known = json!(ClusterAdmissionPolicySpec::default());
    for (key, value) in known.as_object_mut().into_iter().flatten() {
        if let Some(written) = spec.get(key).filter(|it| !it.tree.is_null()) {
            *value = written.tree.to_json();
        }
    }
    known
}
