//! Unions: structs in which only one of several fields may be set.

use serde_json::Value;

use super::validator::{Invalid, Ratcheting, Validator};
use crate::json::ValueExt;
use crate::server::field_errors::{FieldError, Place};

const RULE: &str = "invalid-union";

/// The sources that a Pod's volume and a PersistentVolume have in common.
const SHARED_VOLUME_SOURCES: [&str; 21] = [
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "csi",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "glusterfs",
    "hostPath",
    "iscsi",
    "nfs",
    "photonPersistentDisk",
    "portworxVolume",
    "quobyte",
    "rbd",
    "scaleIO",
    "storageos",
    "vsphereVolume",
];

/// The members that the API server drops until their feature gate is on by default, with that
/// minor version.
const GATED_MEMBERS: [(&str, u16); 4] = [
    ("clusterTrustBundle", 37),
    ("fileKeyRef", 35),
    ("image", 35),
    ("podCertificate", 37),
];

/// Refuses a struct that sets more than one of `members`.
pub(super) fn at_most_one<'v>(validator: &mut Validator<'v>, union: &'v Value, members: &[&str]) {
    refuse_several(validator, union, |name| members.contains(&name));
}

/// Refuses a volume with several sources. `own` are those that only its kind of volume has.
pub(super) fn one_volume_source<'v>(
    validator: &mut Validator<'v>,
    volume: &'v Value,
    own: &[&str],
) {
    let is_source = |name: &str| own.contains(&name) || SHARED_VOLUME_SOURCES.contains(&name);
    refuse_several(validator, volume, is_source);
}

/// Refuses a struct that sets `member` although its `type` is `excluding`.
pub(super) fn not_with_type<'v>(
    validator: &mut Validator<'v>,
    union: &'v Value,
    member: &'static str,
    excluding: &str,
) {
    if union["type"] == excluding && !union[member].is_null() {
        let problem = format!("cannot have {member} when its type is {excluding}");
        let error = FieldError::new(RULE, union, problem, format!("Remove {member}."));
        validator.errors.push(Invalid {
            error,
            ratcheting: Ratcheting::None,
            members: vec![member],
        });
    }
}

/// Adds to the remedy if the stored object has one member of the union, which a merge may have kept.
pub(super) fn explain_leftover(invalid: &mut Invalid, place: &Place, stored: &Value) {
    if invalid.members.is_empty() {
        return;
    }
    let union = place.value_in(stored);
    let mut kept = invalid
        .members
        .iter()
        .filter(|name| union.get(name).is_some());
    if let (Some(name), None) = (kept.next(), kept.next()) {
        invalid.error.remedy += &format!(
            " The stored object has {name}, which an apply keeps if it is a default or someone else set it. If your manifest does not have it, remove it from the cluster's object first, or set it to null in a client-side apply."
        );
    }
}

fn refuse_several<'v>(
    validator: &mut Validator<'v>,
    union: &'v Value,
    is_member: impl Fn(&str) -> bool,
) {
    let is_dropped = |name: &str| {
        let mut gated = GATED_MEMBERS.iter();
        gated.any(|(member, since)| *member == name && !validator.is_since(*since))
    };
    let set_members = || {
        let fields = union.members().filter(|(_, value)| !value.is_null());
        let names = fields.map(|(name, _)| name.as_str());
        names.filter(|name| is_member(name) && !is_dropped(name))
    };
    if set_members().nth(1).is_none() {
        return;
    }
    let members: Vec<_> = set_members().collect();
    let problem = format!("cannot have {} together", members.join(" and "));
    validator.errors.push(Invalid {
        error: FieldError::new(RULE, union, problem, "Keep only one of them."),
        ratcheting: Ratcheting::None,
        members,
    });
}
