//! Kubernetes' own rules, which are ordinary settings in `crates/apiserver/rules`.

use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::lookup::ObjectSource;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use field_guard_policy::settings::{Redaction, Settings};
use serde_json::{Value, json};

use super::feature_gates::without_gated_fields;
use super::rule_files::{INSTALLABLE, OFFLINE};
use super::verdict::{InputHints, ServerVerdict};
use crate::request::{AdmissionRequest, RequestExt};
use crate::version::KubeVersion;

/// All the built-in rules, loaded.
pub(super) struct BuiltInRules {
    /// The release that the rules describe.
    version: KubeVersion,
    /// The rules for particular built-in kinds.
    refusals: Settings,
    /// The rules for the `metadata` of every kind, custom ones included.
    metadata: Settings,
    /// The rules that only produce a note. They are kept apart, since a denial omits warnings.
    assumptions: Settings,
}

impl BuiltInRules {
    /// Parses the rules of one release. Their messages also hide `redactions`.
    pub fn load(version: KubeVersion, redactions: &[Redaction]) -> Result<Self> {
        let mut rules = Vec::new();
        for file in INSTALLABLE.iter().chain(OFFLINE) {
            let written = file.document(version)?.items_of("rules");
            rules.extend(written.iter().map(|rule| rule.tree.to_json()));
        }
        let (assumptions, rules): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(|rule| rule["action"] == "warn");
        let (metadata, refusals) = rules
            .into_iter()
            .partition(|rule| rule["kinds"] == json!(["*"]));
        let settings = |rules: Vec<Value>| -> Result<Settings> {
            let mut settings = Settings::parse(json!({"rules": rules}).to_string().as_bytes())
                .map_err(|error| Origin::of("the built-in rules").error(error))?;
            settings.redactions.extend_from_slice(redactions);
            Ok(settings)
        };
        Ok(BuiltInRules {
            version,
            refusals: settings(refusals)?,
            metadata: settings(metadata)?,
            assumptions: settings(assumptions)?,
        })
    }

    /// Checks an update of a built-in kind against that kind's rules.
    pub fn validate(
        &self,
        request: &AdmissionRequest,
        objects: &mut dyn ObjectSource,
        hints: InputHints,
    ) -> Result<ServerVerdict, UnreadableRequest> {
        if !request.subresource().is_empty() {
            let subresource = quoted(request.subresource());
            return Ok(ServerVerdict::unchecked(&format!(
                "the rules for the subresource {subresource} are not known"
            )));
        }
        let (text, gates) = match without_gated_fields(request, self.version) {
            Some((request, gates)) => (request.to_json_string(), gates),
            None => (request.to_json_string(), Vec::new()),
        };
        let refusals = violations(&self.refusals, &text, objects)?;
        let mut notes: Vec<String> = violations(&self.assumptions, &text, objects)?
            .into_iter()
            .filter_map(|violation| violation.remedy)
            .map(|message| message.replace("{objects}", hints.objects))
            .collect();
        notes.dedup();
        notes.extend(gates.iter().map(|gate| {
            format!(
                "the feature gate {gate} is assumed to be off, as in Kubernetes {}, so its fields are dropped; if it is on, the verdict may differ",
                self.version
            )
        }));
        Ok(ServerVerdict {
            refusals,
            notes,
            ..ServerVerdict::default()
        })
    }

    /// Checks an update of any kind against the rules for `metadata`.
    pub fn validate_metadata(
        &self,
        request: &AdmissionRequest,
        objects: &mut dyn ObjectSource,
    ) -> Result<Vec<ViolationMessage>, UnreadableRequest> {
        if request.object()["metadata"] == request.old_object()["metadata"] {
            return Ok(Vec::new());
        }
        violations(&self.metadata, &request.to_json_string(), objects)
    }
}

/// What some built-in rules find in a request, which is given as JSON.
fn violations(
    settings: &Settings,
    request: &str,
    objects: &mut dyn ObjectSource,
) -> Result<Vec<ViolationMessage>, UnreadableRequest> {
    let verdict = settings.judge(request, objects);
    let verdict = verdict.map_err(|error| UnreadableRequest(error.to_string()))?;
    match verdict.response.message {
        // A denial without a violation means that the request could not be evaluated.
        Some(message) if verdict.violations.is_empty() => Err(UnreadableRequest(message)),
        _ => Ok(verdict.violations),
    }
}

/// Why the built-in rules could not check a request.
#[derive(Debug, thiserror::Error)]
#[error("cannot judge this request: {0}")]
pub(super) struct UnreadableRequest(String);

#[cfg(test)]
mod tests {
    use field_guard_policy::testing::EmptyCluster;

    use super::*;
    use crate::kinds::Catalog;
    use crate::schema::Schema;

    /// For each quantity under a schema, a value in which only that quantity is set.
    fn with_each_quantity(schema: Schema, quantity: &str) -> Vec<Value> {
        if schema.is_quantity() {
            return vec![quantity.into()];
        }
        if let Some(items) = schema.items() {
            let items = with_each_quantity(items, quantity).into_iter();
            return items.map(|item| json!([item])).collect();
        }
        let map_values = schema.additional_properties().map(|map| ("storage", map));
        let is_written = |name: &str| {
            // Only a subresource writes the status and the ephemeral containers.
            !(schema.is_root() && name == "status") && name != "ephemeralContainers"
        };
        let fields = schema.properties().chain(map_values);
        let fields = fields.filter(|(name, _)| is_written(name));
        fields
            .flat_map(|(name, field)| {
                let values = with_each_quantity(field, quantity).into_iter();
                values.map(move |value| json!({name: value}))
            })
            .collect()
    }

    #[test]
    fn no_rule_refuses_another_spelling_of_a_quantity() {
        let rules = BuiltInRules::load(KubeVersion::NEWEST, &[]).unwrap();
        let catalog = Catalog::built_in();
        // A CRD's schema is recursive, and has no quantity.
        let kinds = catalog
            .all()
            .filter(|kind| kind.name != "CustomResourceDefinition");
        let (mut count, mut refused) = (0, Vec::new());
        for kind in kinds {
            let [stored, incoming] =
                ["1Gi", "1073741824"].map(|quantity| with_each_quantity(kind.schema(), quantity));
            for (stored, incoming) in stored.iter().zip(&incoming) {
                let request = json!({
                    "operation": "UPDATE",
                    "kind": {"group": kind.group, "version": kind.version, "kind": kind.name},
                    "oldObject": stored,
                    "object": incoming,
                });
                let found = violations(&rules.refusals, &request.to_string(), &mut EmptyCluster);
                refused.extend(
                    found
                        .unwrap()
                        .into_iter()
                        .map(|found| (found.rule, found.path)),
                );
                count += 1;
            }
        }
        assert!(count > 100, "{count}");
        assert_eq!(refused, []);
    }
}
