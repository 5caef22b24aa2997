//! The fields that some supported Kubernetes has, and the schemas lack.
//!
//! The lists come from comparing the Go types in the releases of `k8s.io/api`.

use std::ops::RangeInclusive;

use crate::schema::Schema;
use crate::version::KubeVersion;

/// The release that k8s-openapi's schemas describe.
pub(super) const SCHEMA_VERSION: KubeVersion = KubeVersion::v1(36);

/// The Go types to which 1.37 adds a field, and that field.
const ADDED_IN_1_37: &[(&str, &str)] = &[
    ("BasicDevice", "nodeAllocatableResources"),
    ("CSINode", "status"),
    ("ClusterTrustBundleProjection", "user"),
    ("ConfigMapVolumeSource", "defaultUser"),
    ("Device", "nodeAllocatableResources"),
    ("DeviceRequestAllocationResult", "skipNodeOperations"),
    ("DownwardAPIVolumeFile", "user"),
    ("DownwardAPIVolumeSource", "defaultUser"),
    ("EmptyDirVolumeSource", "mode"),
    ("GRPCAction", "mode"),
    ("HTTPGetAction", "protocol"),
    ("HorizontalPodAutoscalerCondition", "observedGeneration"),
    ("JobSpec", "scheduling"),
    ("KeyToPath", "user"),
    ("NodeAllocatableResourceClaimStatus", "mapping"),
    ("NodeAllocatableResourceClaimStatus", "overhead"),
    ("NodeSpec", "podPreemptionPolicy"),
    ("PersistentVolumeClaimStatus", "healthStatus"),
    ("PodCertificateProjection", "user"),
    ("PodSpec", "evictionResponders"),
    ("PodStatus", "volumeHealth"),
    ("PoolStatus", "partitionSummary"),
    ("PoolStatus", "shareableSummary"),
    ("ProjectedVolumeSource", "defaultUser"),
    (
        "ResourcePoolStatusRequestSpec",
        "defaultPartitionTypeAttribute",
    ),
    ("ResourceSliceSpec", "partitionTypeAttribute"),
    ("ResourceSliceSpec", "skipNodeOperations"),
    ("SecretVolumeSource", "defaultUser"),
    ("ServiceAccountTokenProjection", "user"),
    ("VolumeMount", "bindMountOptions"),
];

/// The fields that were removed before 1.36, with the first and last minor version that had each.
const REMOVED: &[(&str, &str, u16, u16)] = &[
    ("DeviceTaintSelector", "deviceClassName", 33, 34),
    ("DeviceTaintSelector", "selectors", 33, 34),
    ("PodResourceClaim", "source", 30, 30),
    ("PodSpec", "workloadRef", 35, 35),
];

/// The releases in which a struct has a field that its schema lacks, if there are any.
pub(super) fn with_field(parent: Schema, name: &str) -> Option<RangeInclusive<KubeVersion>> {
    let added = ADDED_IN_1_37.iter();
    let added = added.map(|&(go_type, field)| (go_type, field, 37, u16::MAX));
    let mut all = added.chain(REMOVED.iter().copied());
    let (.., first, last) =
        all.find(|(go_type, field, ..)| *field == name && parent.is_go_type(go_type))?;
    Some(KubeVersion::v1(first)..=KubeVersion::v1(last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Catalog;

    /// Whether a schema contains the Go type, without the field.
    fn lacks(schema: Schema, go_type: &str, field: &str) -> bool {
        let schema = schema.items().unwrap_or(schema);
        if schema.is_go_type(go_type) {
            return schema.property(field).is_none();
        }
        let mut fields = schema.properties();
        !schema.is_go_type("JSONSchemaProps")
            && fields.any(|(_, nested)| lacks(nested, go_type, field))
    }

    #[test]
    fn every_listed_field_is_missing_from_a_type_that_exists() {
        let catalog = Catalog::built_in();
        let removed = REMOVED.iter().map(|&(go_type, field, ..)| (go_type, field));
        for (go_type, field) in removed.chain(ADDED_IN_1_37.iter().copied()) {
            let mut schemas = catalog.all().map(|kind| kind.schema());
            let is_missing = schemas.any(|schema| lacks(schema, go_type, field));
            assert!(is_missing, "{go_type}.{field}");
        }
    }
}
