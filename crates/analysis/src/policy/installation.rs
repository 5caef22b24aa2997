//! How a ClusterAdmissionPolicy or an AdmissionPolicy installs its settings.

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{Document, Member};
use field_guard_policy::settings::Location;
use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::api::rbac::v1::PolicyRule;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube_core::Selector;
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::{MatchPolicy, PolicyMode};
use serde_json::{Value, json};

use super::error::BadPolicy;
use super::user_options::{SELECTOR_FROM_RULES, UserOptions, selector_annotation, spec_key};
use super::webhook::lists;

/// The label that `manifest` puts on everything it prints, so that leftovers can be pruned.
pub(crate) const INSTALLATION_LABEL: &str = "field-guard/installation";
/// The annotation that lists the accepted lint findings, in the form of `--ignore`, separated by commas.
pub const IGNORE: &str = "field-guard/ignore";

/// A key of Kubewarden 1.36 that the SDK's type does not have.
const ALLOW_INSIDE: &str = "allowInsideAdmissionControllerNamespace";

/// The ClusterAdmissionPolicy or AdmissionPolicy that installs some settings.
pub struct Installation {
    /// Its `metadata.name`.
    pub name: String,
    /// An AdmissionPolicy's namespace, which is empty if the document leaves it to kubectl. It is `None`
    /// for a ClusterAdmissionPolicy.
    pub namespace: Option<String>,
    /// Its `spec`. An AdmissionPolicy's `spec` has a subset of the same keys.
    pub spec: ClusterAdmissionPolicySpec,
    /// The options as the user chose them, before `manifest` adapted them.
    pub(crate) chosen: UserOptions,
    /// Its `objectSelector`.
    pub object_selector: Option<Selector>,
    /// Its `namespaceSelector`, as Kubewarden passes it to the API server.
    pub namespace_selector: Option<Selector>,
    /// The expressions of that selector which `manifest` has made from the rules' conditions.
    pub(crate) rule_selector: Vec<LabelSelectorRequirement>,
    /// Whether Kubewarden drops `matchLabels` from the document's `namespaceSelector`.
    pub drops_match_labels: bool,
    /// Whether it also asks for the requests in Kubewarden's own namespace.
    pub is_allowed_inside: bool,
    /// The rules of its installation's ClusterRoles. `None` if none was read with it.
    pub(crate) role_rules: Option<Vec<PolicyRule>>,
    document: Document,
}

impl Installation {
    /// Reads a policy's document. `written_spec` is its `spec`.
    pub(super) fn read(document: Document, written_spec: &Document) -> Result<Installation> {
        let spec: ClusterAdmissionPolicySpec =
            written_spec.read_value_as(known_keys_of(written_spec), "policy")?;
        let is_allowed_inside = spec_key(&document, ALLOW_INSIDE)? == Some(true);

        // Kubewarden adds an expression for its own namespace, and in 1.36 copies only expressions.
        let mut namespace_selector = spec.namespace_selector.clone();
        let dropped_labels = namespace_selector
            .as_mut()
            .filter(|_| !is_allowed_inside)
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
        let metadata = |key| text_at(&document, &["metadata", key]).unwrap_or_default();
        let is_namespaced = document.text("kind") == Some("AdmissionPolicy");
        Ok(Installation {
            name: metadata("name"),
            namespace: is_namespaced.then(|| metadata("namespace")),
            object_selector: selector("objectSelector", spec.object_selector.clone())?,
            namespace_selector: selector("namespaceSelector", namespace_selector)?,
            rule_selector: selector_annotation(&document, SELECTOR_FROM_RULES)?.unwrap_or_default(),
            drops_match_labels: dropped_labels.is_some_and(|labels| !labels.is_empty()),
            is_allowed_inside,
            role_rules: None,
            chosen: UserOptions::read(&document, &spec)?,
            spec,
            document,
        })
    }

    /// Returns whether its `namespaceSelector` only repeats its rules' conditions, so that it cannot
    /// change a verdict.
    pub fn has_only_rule_selector(&self) -> bool {
        !self.rule_selector.is_empty() && self.chosen.namespace_selector.is_none()
    }

    /// Returns the file and line of a key of `spec`.
    pub(crate) fn origin_of(&self, key: &str) -> Origin {
        self.document
            .origin_of(&Location::default().key("spec").key(key))
    }

    /// Returns an annotation's file and line, and its value.
    pub(crate) fn annotation(&self, key: &str) -> Option<(Origin, String)> {
        let value = self.document.at(&["metadata", "annotations", key])?;
        Some((value.origin.clone(), value.tree.text()?.to_owned()))
    }

    /// Returns the label value that it shares with the other policies from one run of `manifest`.
    pub(crate) fn label(&self) -> Option<String> {
        text_at(&self.document, &["metadata", "labels", INSTALLATION_LABEL])
    }

    /// Takes the rules of those ClusterRoles that have its installation's label.
    pub(super) fn add_roles(&mut self, roles: &[&Document]) {
        let Some(label) = self.label() else {
            return;
        };
        for role in roles {
            if text_at(role, &["metadata", "labels", INSTALLATION_LABEL]).as_ref() == Some(&label) {
                // A rule that the API server would refuse grants nothing.
                let rules = role.items_of("rules").into_iter();
                let rules =
                    rules.filter_map(|rule| serde_json::from_value(rule.tree.to_json()).ok());
                self.role_rules.get_or_insert_default().extend(rules);
            }
        }
    }

    /// Returns `spec.rules`.
    pub fn webhook_rules(&self) -> &[RuleWithOperations] {
        self.spec.rules.as_deref().unwrap_or_default()
    }

    /// Returns whether it is in monitor mode.
    pub fn only_monitors(&self) -> bool {
        self.spec.mode == Some(PolicyMode::Monitor)
    }

    /// Returns `spec.backgroundAudit`, which Kubewarden defaults to true.
    pub(crate) fn asks_for_audit(&self) -> bool {
        json!(self.spec.background_audit) != false
    }

    /// Returns the version in which the policy receives a write, or `None` if it does not receive it.
    ///
    /// `rules` are its webhook rules that match the write in everything but the version. `targets` are
    /// the versions to which the write can be converted, if they are known.
    pub fn version_sent(
        &self,
        rules: &[&RuleWithOperations],
        written: &str,
        targets: Option<&[&str]>,
    ) -> Option<String> {
        if rules.iter().any(|rule| lists(&rule.api_versions, written)) {
            return Some(written.to_owned());
        }
        if self.spec.match_policy == Some(MatchPolicy::Exact) {
            return None;
        }
        // The first rule decides, and within it the kind's own order of versions.
        rules.iter().find_map(|rule| match targets {
            Some(targets) => targets
                .iter()
                .find(|version| lists(&rule.api_versions, version))
                .map(ToString::to_string),
            None => rule.api_versions.as_ref()?.first().cloned(),
        })
    }

    /// Returns the entry of `spec.matchConditions` that has this name.
    pub(crate) fn condition(&self, name: &str) -> Option<&MatchCondition> {
        let mut conditions = self.spec.match_conditions.iter().flatten();
        conditions.find(|condition| condition.name == name)
    }

    /// Returns the members of the map under `keys` in the document.
    pub(crate) fn members_at(&self, keys: &[&str]) -> Vec<Member> {
        let map = self.document.at(keys);
        let members = map.as_ref().and_then(|map| map.tree.members());
        members.unwrap_or_default().to_vec()
    }

    /// Returns whether `spec.contextAwareResources` grants a kind. An AdmissionPolicy is granted none.
    pub fn may_look_up(&self, api_version: &str, kind: &str) -> bool {
        let mut granted = self.spec.context_aware_resources.iter();
        self.namespace.is_none()
            && granted.any(|grant| grant.api_version == api_version && grant.kind == kind)
    }
}

/// Returns the string under a sequence of keys.
pub(super) fn text_at(document: &Document, keys: &[&str]) -> Option<String> {
    document.at(keys)?.tree.text().map(str::to_owned)
}

/// Returns the keys of `spec` that the SDK's type knows, with its defaults for the missing ones. That
/// type rejects unknown keys, and each Kubewarden release adds some.
fn known_keys_of(spec: &Document) -> Value {
    let mut known = json!(ClusterAdmissionPolicySpec::default());
    for (key, value) in known.as_object_mut().into_iter().flatten() {
        if let Some(written) = spec.get(key).filter(|written| !written.tree.is_null()) {
            *value = written.tree.to_json();
        }
    }
    known
}
