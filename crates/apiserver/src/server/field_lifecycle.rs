//! The fields that the schemas of stable built-in kinds have, but some supported releases do not.
//!
//! The schemas are those of Kubernetes 1.36. The table is the difference between the OpenAPI documents
//! of 1.30 to 1.36, and the fields that the Go types of 1.37 remove.

use serde_json::Value;

use super::decoding::Decoding;
use super::verdict::{ServerVerdict, refusal, warning};
use crate::field_path::{FieldPath, PathSegment};
use crate::kinds::Kind;
use crate::schema::Schema;
use crate::version::{KubeVersion, Releases};

/// More fields than this are not reported for one object.
const MAX_REPORTED: usize = 20;

/// Some fields of one Go type, and the releases that have them.
struct Fields {
    releases: Releases,
    /// The end of the type's full name.
    go_type: &'static str,
    names: &'static [&'static str],
}

const fn fields(
    releases: Releases,
    go_type: &'static str,
    names: &'static [&'static str],
) -> Fields {
    Fields {
        releases,
        go_type,
        names,
    }
}

/// The fields that the release 1.`minor` added.
const fn added(minor: u16, go_type: &'static str, names: &'static [&'static str]) -> Fields {
    fields(Releases::since(minor), go_type, names)
}

#[rustfmt::skip]
const FIELDS: &[Fields] = &[
    added(31, "coordination.v1.LeaseSpec", &["preferredHolder", "strategy"]),
    added(31, "core.v1.ContainerStatus", &["allocatedResourcesStatus", "user"]),
    added(31, "core.v1.NodeRuntimeHandlerFeatures", &["userNamespaces"]),
    added(31, "core.v1.NodeStatus", &["features"]),
    added(31, "core.v1.PodResourceClaim", &["resourceClaimName", "resourceClaimTemplateName"]),
    added(31, "core.v1.PodSecurityContext", &["supplementalGroupsPolicy"]),
    added(31, "core.v1.ResourceClaim", &["request"]),
    added(31, "core.v1.Volume", &["image"]),
    added(32, "core.v1.PodSecurityContext", &["seLinuxChangePolicy"]),
    added(32, "core.v1.PodSpec", &["resources"]),
    added(33, "apps.v1.DeploymentStatus", &["terminatingReplicas"]),
    added(33, "apps.v1.ReplicaSetStatus", &["terminatingReplicas"]),
    added(33, "autoscaling.v2.HPAScalingRules", &["tolerance"]),
    added(33, "core.v1.ContainerStatus", &["stopSignal"]),
    added(33, "core.v1.Lifecycle", &["stopSignal"]),
    added(33, "core.v1.NodeSystemInfo", &["swap"]),
    added(33, "core.v1.PodCondition", &["observedGeneration"]),
    added(33, "core.v1.PodStatus", &["observedGeneration"]),
    added(33, "discovery.v1.EndpointHints", &["forNodes"]),
    added(33, "storage.v1.CSIDriverSpec", &["nodeAllocatableUpdatePeriodSeconds"]),
    added(33, "storage.v1.VolumeError", &["errorCode"]),
    added(34, "core.v1.Container", &["restartPolicyRules"]),
    added(34, "core.v1.EnvVarSource", &["fileKeyRef"]),
    added(34, "core.v1.EphemeralContainer", &["restartPolicyRules"]),
    added(34, "core.v1.PodSpec", &["hostnameOverride"]),
    added(34, "core.v1.PodStatus", &["extendedResourceClaimStatus"]),
    added(34, "core.v1.VolumeProjection", &["podCertificate"]),
    added(35, "apiextensions.v1.CustomResourceDefinitionCondition", &["observedGeneration"]),
    added(35, "apiextensions.v1.CustomResourceDefinitionStatus", &["observedGeneration"]),
    added(35, "core.v1.NodeStatus", &["declaredFeatures"]),
    added(35, "core.v1.PodCertificateProjection", &["userAnnotations"]),
    added(35, "core.v1.PodStatus", &["allocatedResources", "resources"]),
    added(35, "storage.v1.CSIDriverSpec", &["serviceAccountTokenInSecrets"]),
    added(36, "core.v1.PodSpec", &["schedulingGroup"]),
    added(36, "core.v1.PodStatus", &["nodeAllocatableResourceClaimStatuses"]),
    added(36, "core.v1.ResourceHealth", &["message"]),
    added(36, "core.v1.VolumeMountStatus", &["volumeStatus"]),
    added(36, "resource.v1.DeviceAttribute", &["bools", "ints", "strings", "versions"]),
    added(36, "storage.v1.CSIDriverSpec", &["preventPodSchedulingIfMissing"]),
    fields(Releases::between(36, 36), "resource.v1.Device", &["nodeAllocatableResourceMappings"]),
];

/// The fields that the `v1` of PodCertificateRequest lacks, although it has the schema of the beta.
const ONLY_IN_BETA_REQUESTS: Fields = fields(
    Releases::until(36),
    "PodCertificateRequestSpec",
    &["pkixPublicKey", "proofOfPossession"],
);

impl Fields {
    fn includes(&self, parent: Schema, name: &str) -> bool {
        self.names.contains(&name) && parent.is_go_type(self.go_type)
    }
}

/// Adds the manifest's fields that the schemas have, but that `release` does not, to a verdict.
pub(super) fn validate(
    manifest: &Value,
    kind: &Kind,
    decoding: Decoding,
    release: KubeVersion,
    verdict: &mut ServerVerdict,
) {
    // Only these two kinds have lost a field since the release of the schemas.
    let may_lack_fields = release < KubeVersion::v1(36)
        || matches!(
            kind.name.as_str(),
            "PodCertificateRequest" | "ResourceSlice"
        );
    if !kind.is_built_in() || !may_lack_fields {
        return;
    }
    let only_in_beta = (kind.version == "v1").then_some(&ONLY_IN_BETA_REQUESTS);
    let all = FIELDS.iter().chain(only_in_beta);
    let mut search = Search {
        missing: all
            .filter(|fields| !fields.releases.contains(release))
            .collect(),
        found: Vec::new(),
    };
    search.visit(manifest, kind.schema());
    for MissingField {
        reversed_path,
        releases,
        is_null,
    } in search.found
    {
        let path = reversed_path
            .into_iter()
            .rev()
            .collect::<FieldPath>()
            .to_string();
        let (history, remedy) = if release < releases.first {
            let first = releases.first;
            (
                format!("is new in {first}"),
                format!("Remove the field, or upgrade the cluster to {first} first."),
            )
        } else {
            (
                format!("was removed in {}", releases.end()),
                "Remove the field.".to_owned(),
            )
        };
        let text =
            format!("{path}: Kubernetes {release} does not have this field, which {history}");
        // kubectl leaves a null out of what it creates, and in a patch a null removes the field.
        if decoding == Decoding::Warn || (decoding == Decoding::Strict && is_null) {
            let text = format!("{text}, and drops it");
            verdict
                .warnings
                .push(warning("unknown-field", path, text, remedy));
        } else {
            verdict
                .refusals
                .push(refusal("unknown-field", path, text, remedy));
        }
    }
}

/// A search of one manifest for the fields that a release lacks.
struct Search {
    missing: Vec<&'static Fields>,
    found: Vec<MissingField>,
}

/// A field of a manifest that the release lacks.
struct MissingField {
    /// The path from the field up, which grows as the search returns.
    reversed_path: Vec<PathSegment>,
    /// The releases that do have it.
    releases: Releases,
    is_null: bool,
}

impl Search {
    fn visit(&mut self, value: &Value, schema: Schema) {
        if let (Value::Array(items), Some(item_schema)) = (value, schema.items()) {
            for (index, item) in items.iter().enumerate() {
                self.under(
                    || PathSegment::Index(index),
                    |search| search.visit(item, item_schema),
                );
            }
        }
        for (name, member) in value.as_object().into_iter().flatten() {
            let Some(child) = schema.child(name) else {
                continue;
            };
            let missing = self
                .missing
                .iter()
                .find(|fields| fields.includes(schema, name))
                .copied();
            self.under(
                || PathSegment::Field(name.clone()),
                |search| match missing {
                    Some(fields) => search.found.push(MissingField {
                        reversed_path: Vec::new(),
                        releases: fields.releases,
                        is_null: member.is_null(),
                    }),
                    None => search.visit(member, child),
                },
            );
        }
    }

    /// Runs a search of one child, and adds the child's segment to the paths that it finds.
    fn under(&mut self, segment: impl Fn() -> PathSegment, search: impl FnOnce(&mut Self)) {
        let count = self.found.len();
        if count < MAX_REPORTED {
            search(self);
            for field in &mut self.found[count..] {
                field.reversed_path.push(segment());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::kinds::Catalog;

    /// Collects the entries' fields that occur under a schema.
    fn collect(schema: Schema, found: &mut BTreeSet<(&str, String)>) {
        // This type contains itself.
        if schema.is_go_type("JSONSchemaProps") {
            return;
        }
        for (name, property) in schema.properties() {
            let entry = FIELDS.iter().find(|fields| fields.includes(schema, name));
            found.extend(entry.map(|fields| (fields.go_type, name.to_owned())));
            collect(property, found);
        }
        for nested in schema
            .items()
            .into_iter()
            .chain(schema.additional_properties())
        {
            collect(nested, found);
        }
    }

    #[test]
    fn the_schemas_have_exactly_the_listed_fields_of_their_release() {
        let mut found = BTreeSet::new();
        for kind in Catalog::built_in().all() {
            collect(kind.schema(), &mut found);
        }
        let listed = FIELDS
            .iter()
            .filter(|fields| fields.releases.contains(KubeVersion::v1(36)));
        let expected = listed.flat_map(|fields| {
            fields
                .names
                .iter()
                .map(|name| (fields.go_type, (*name).to_owned()))
        });
        assert_eq!(found, expected.collect());
    }
}
