//! What happens to the data when a claim, a volume or a StatefulSet is deleted, or a volume is
//! reclaimed.

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::storage::is_live;
use field_guard_apiserver::truncate;
use field_guard_apiserver::wording::{counted, first_few};
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::{DataLossCheck, Outcome, is_terminating, items, text};
use crate::objects::Identity;

/// The kind of a claim.
pub(super) const CLAIM: &str = "PersistentVolumeClaim";
/// The kind of a volume.
pub(super) const VOLUME: &str = "PersistentVolume";
const RETAIN: &str = "Retain";
/// The longest name that an object can have.
const MAX_NAME_BYTES: usize = 253;

/// The outcome of deleting a PersistentVolume.
pub(super) fn volume_deletion(volume: &Value) -> Outcome {
    if !is_live(volume) {
        return Outcome::Lost("deleting the volume can delete its data; --live, or the exported volume, would show whether it is unused or retained".to_owned());
    }
    let (claim, phase) = (
        &volume["spec"]["claimRef"],
        text(&volume["status"]["phase"]),
    );
    let is_unused = claim.is_null() && ["", "Pending", "Available"].contains(&phase);
    if is_unused || reclaim_policy(volume) == RETAIN {
        return Outcome::Harmless;
    }
    let of_claim = match (text(&claim["namespace"]), text(&claim["name"])) {
        (_, "") => "its data".to_owned(),
        (namespace, name) => format!(
            "the data of the claim {}",
            shown(&format!("{namespace}/{name}"))
        ),
    };
    Outcome::Lost(format!(
        "deleting the volume loses {of_claim}, since its reclaim policy is not Retain"
    ))
}

impl DataLossCheck<'_> {
    /// The denial of an update that has the cluster reclaim a retained volume whose claim is gone.
    pub(super) fn volume_update(&self, old: &Value, new: &Value) -> Option<ViolationMessage> {
        const PATH: &str = "spec.persistentVolumeReclaimPolicy";
        let is_reclaimed = old["status"]["phase"] == "Released"
            && reclaim_policy(old) == RETAIN
            && reclaim_policy(new) != RETAIN
            && !new["spec"]["claimRef"]["uid"].is_null();
        is_reclaimed.then(|| {
            let text = format!(
                "{PATH}: the volume's claim is gone, so without Retain its data is deleted"
            );
            self.loss(PATH, text, "Keep the policy Retain.")
        })
    }

    /// The outcome of deleting a PersistentVolumeClaim.
    pub(super) fn claim_deletion(&self, identity: &Identity, claim: &Value) -> Outcome {
        let phase = if is_live(claim) {
            text(&claim["status"]["phase"])
        } else {
            ""
        };
        let name = text(&claim["spec"]["volumeName"]);
        match (phase, name) {
            ("Lost", _) | ("Pending", "") => return Outcome::Harmless,
            ("Bound", "") => return Outcome::Lost("deleting the claim loses the data in its volume".to_owned()),
            (_, "") => return Outcome::Lost("deleting the claim loses the data in its volume; --live, or the exported claim and volume, would show whether it is unbound or retained".to_owned()),
            _ => {}
        }
        let lost = |reason: &str| {
            let name = shown(name);
            Outcome::Lost(format!(
                "deleting the claim loses the data in the volume {name}{reason}"
            ))
        };
        let volume_identity = Identity::core(VOLUME, "", name);
        let volume = match self.live_volume(&volume_identity) {
            Ok(Some(volume)) => volume,
            Ok(None) if phase == "Pending" => return Outcome::Harmless,
            Ok(None) => return lost(", unless it is retained; the cluster has no such volume"),
            Err(reason) => return lost(&format!(", unless it is retained; {reason}")),
        };
        if reclaim_policy(&volume) != RETAIN {
            return lost(", whose reclaim policy is not Retain");
        }
        // The tool writes the volume before it prunes the claim.
        let incoming = self.known.incoming(&volume_identity);
        let incoming = incoming.map(|volume| volume.unpacked().to_json());
        if incoming.is_some_and(|volume| !["", RETAIN].contains(&reclaim_policy(&volume))) {
            return lost(", whose reclaim policy this deployment changes from Retain");
        }
        let stays = format!("the data stays in the volume {}", shown(name));
        if self.is_pruned(&volume_identity, Some(&volume)) {
            Outcome::Detached {
                text: format!(
                    "{stays}, but that is deleted too, so only the storage system will still have it"
                ),
                remedy: "Save the volume's manifest, which says where the data is.",
            }
        } else if self.known.incoming(identity).is_some() {
            Outcome::Detached {
                text: format!("{stays}, but the new claim will not be bound to it"),
                remedy: "To use the data again, name the volume in the claim's spec.volumeName, and clear the volume's spec.claimRef.",
            }
        } else {
            Outcome::Harmless
        }
    }

    /// The outcome of deleting a StatefulSet, which may be set to take its claims with it.
    pub(super) fn stateful_set_deletion(&self, identity: &Identity, set: &Value) -> Outcome {
        let spec = &set["spec"];
        let templates = items(&spec["volumeClaimTemplates"]);
        if templates.is_empty()
            || spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] != "Delete"
        {
            return Outcome::Harmless;
        }
        let lost = |claims: &str| {
            Outcome::Lost(format!(
                "spec.persistentVolumeClaimRetentionPolicy.whenDeleted is Delete, so deleting the StatefulSet loses the data in {claims}"
            ))
        };
        let Some(cluster) = self.cluster else {
            return lost("its claims");
        };
        let mut owned = Vec::new();
        let is_set = |owner: &Value| owner["uid"] == set["metadata"]["uid"];
        let claims = Resource::core(CLAIM, "persistentvolumeclaims", true);
        let listed = cluster.list_objects(&claims, &identity.namespace, |claim| {
            if items(&claim["metadata"]["ownerReferences"])
                .iter()
                .any(is_set)
                && !is_terminating(claim)
            {
                owned.push(claim.clone());
            }
            Ok(())
        });
        if let Err(error) = listed {
            return lost(&format!("its claims, if it has any; {error}"));
        }
        let names = owned.iter().filter_map(|claim| {
            let name = text(&claim["metadata"]["name"]);
            let claim_identity = Identity::core(CLAIM, &identity.namespace, name);
            let outcome = self.claim_deletion(&claim_identity, claim);
            matches!(outcome, Outcome::Lost(_)).then(|| shown(&claim_identity.name))
        });
        let names: Vec<_> = names.collect();
        if names.is_empty() {
            return Outcome::Harmless;
        }
        let count = counted(names.len(), "claim");
        lost(&format!("{count}: {}", first_few(names.iter())))
    }

    /// A volume as the cluster has it, or `None` if it has none. The error says why that is unknown.
    fn live_volume(&self, volume: &Identity) -> Result<Option<Value>, String> {
        let Some(cluster) = self.cluster else {
            let exported = self.known.stored(volume).filter(is_live).map(Some);
            return exported.ok_or_else(|| {
                "--live, or the exported volume in --objects, would show that".to_owned()
            });
        };
        let volumes = Resource::core(VOLUME, "persistentvolumes", false);
        let read = cluster.wait_for(cluster.get(&volumes, "", &volume.name));
        read.map_err(|error| error.to_string())
    }
}

fn reclaim_policy(volume: &Value) -> &str {
    text(&volume["spec"]["persistentVolumeReclaimPolicy"])
}

fn shown(name: &str) -> String {
    quoted(&truncate(name, MAX_NAME_BYTES))
}
