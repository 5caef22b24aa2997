//! Turns the two inputs of an update into the objects that admission would see.

use field_guard_manifests::error::Result;
use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::printable;
use serde_json::Value;

use super::previous::{self, PreviousApply};
use super::{rolling_update, tracking};
use crate::apply::client_side::{self, Client};
use crate::apply::server_side;
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::MANAGED_FIELDS;
use crate::storage::{self, PostMutationSteps, PrunedFields, builtin, is_live};

const NO_RECORD: &str = "the stored object does not say which fields were applied, so those that \
    the manifest omits are treated as removed; export it with --show-managed-fields";
const NOT_CONVERTED: &str =
    "the stored object is in another API version, and was compared without being converted";

/// The two objects of an update: as the user gave them, or as admission would see them.
#[derive(Clone)]
pub struct Update {
    /// The object before the update, which admission calls `oldObject`.
    pub stored: Value,
    /// The object after the update, which admission calls `object`.
    pub incoming: Value,
}

impl Update {
    /// Gives the incoming object the `managedFields` of the stored one.
    pub fn keep_stored_owners(&mut self) {
        self.incoming.copy_from(&self.stored, MANAGED_FIELDS);
    }
}

/// The object that the API server stores when it creates a manifest.
///
/// A live object is only decoded. An object of an unknown kind or version stays as it is.
pub fn created(mut inputs: Value, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Value> {
    let Some(kind) = kind else {
        return Ok(inputs);
    };
    notes.extend(make_stored(&mut inputs, kind)?.note());
    if kind.custom().is_some_and(|custom| custom.has_status) && !is_live(&inputs) {
        inputs.unset("status");
    }
    Ok(inputs)
}

/// The two objects that admission sees when `inputs.incoming` is deployed over `inputs.stored`.
///
/// Each may be a manifest or a live object. A manifest is applied, and a live object replaces the
/// stored one. Objects of an unknown kind or version stay as they are.
pub fn updated(inputs: Update, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Update> {
    let mut update = match kind {
        Some(kind) => predict(inputs, kind, Stage::Prepared, notes)?,
        None => with_stored_status(inputs, None),
    };
    // This comes last, because these fields distinguish a live object from a manifest.
    storage::copy_system_metadata(&update.stored, &mut update.incoming);
    Ok(update)
}

impl PostMutationSteps {
    /// The remaining steps for the update that [`updated`] predicts from the same arguments.
    pub fn of(inputs: &Update, kind: Option<&Kind>) -> PostMutationSteps {
        if let Some(kind) = kind
            && PostMutationSteps::is_needed_for(kind)
            && inputs.stored != inputs.incoming
            && let Ok(update) = predict(inputs.clone(), kind, Stage::Decoded, &mut Vec::new())
        {
            return PostMutationSteps::of_decoded(&update.incoming, kind);
        }
        PostMutationSteps::default()
    }
}

/// How far the API server has taken the incoming object.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It has its defaults, and goes to the mutating policies.
    Decoded,
    /// The registry has prepared it, and it goes to validation.
    Prepared,
}

/// Takes the two inputs of an update of a known kind as far as `stage`.
fn predict(inputs: Update, kind: &Kind, stage: Stage, notes: &mut Vec<String>) -> Result<Update> {
    let Update {
        stored: mut old,
        incoming: mut new,
    } = with_stored_status(inputs, Some(kind));
    if old == new && kind.is_built_in() {
        make_stored(&mut old, kind)?;
        let (stored, incoming) = (old.clone(), old);
        return Ok(Update { stored, incoming });
    }
    let predictor = Predictor {
        kind,
        stage,
        keeps_status: new.get("status") == old.get("status"),
        is_converted: convert(&mut old, &new["apiVersion"], kind, notes),
    };
    if predictor.keeps_status {
        new.unset("status");
    }
    if is_live(&new) {
        predictor.replace(old, new, notes)
    } else {
        predictor.apply_manifest(old, new, notes)
    }
}

/// Gives the incoming object the stored status, unless it has one that it is able to write.
fn with_stored_status(mut inputs: Update, kind: Option<&Kind>) -> Update {
    let has_subresource = kind.is_some_and(|kind| kind.has_subresource("status"));
    if has_subresource || inputs.incoming.get("status").is_none() {
        inputs.incoming.copy_from(&inputs.stored, "status");
    }
    inputs
}

/// Whether an object came from a cluster, even if its `uid` and `resourceVersion` were taken out.
fn has_server_metadata(object: &Value) -> bool {
    is_live(object)
        || storage::has_metadata(object, "creationTimestamp")
        || storage::has_metadata(object, "managedFields")
}

/// Decodes an exported object, or creates a manifest.
fn make_stored(object: &mut Value, kind: &Kind) -> Result<PrunedFields> {
    if has_server_metadata(object) {
        storage::decode(object, kind)
    } else {
        storage::create(object, kind)
    }
}

/// Converts the stored object to the incoming one's version, and returns whether that was possible.
fn convert(old: &mut Value, api_version: &Value, kind: &Kind, notes: &mut Vec<String>) -> bool {
    let Some(custom) = kind.custom() else {
        let is_converted = builtin::convert_built_in(old, api_version);
        notes.extend((!is_converted).then(|| NOT_CONVERTED.to_owned()));
        return is_converted;
    };
    let pruned = storage::prune(old, custom);
    let [from, to] = [&old["apiVersion"], api_version].map(|api_version| {
        let (_, version) = split_api_version(api_version.as_str().unwrap_or_default());
        printable(version)
    });
    if from == to {
        return true;
    }
    old["apiVersion"] = api_version.clone();
    if custom.is_converted_by_webhook {
        notes.push(format!(
            "the stored object is in {from}, and only the CRD's webhook can convert it; its fields were read as those of {to}"
        ));
    } else if let Some(lost) = pruned.names() {
        notes.push(format!(
            "the stored object is in {from}, and was read as {to}, which lacks {lost}"
        ));
    }
    true
}

/// What the steps of one prediction share.
struct Predictor<'k> {
    kind: &'k Kind,
    stage: Stage,
    /// Whether the update leaves the status as it is.
    keeps_status: bool,
    /// Whether both objects are in one API version.
    is_converted: bool,
}

impl Predictor<'_> {
    /// Applies a manifest to a live object, or to what an earlier manifest has created.
    fn apply_manifest(
        &self,
        old: Value,
        mut manifest: Value,
        notes: &mut Vec<String>,
    ) -> Result<Update> {
        let kind = self.kind;
        // Manifests that began as exports keep their `creationTimestamp` in each revision.
        let is_old_live =
            is_live(&old) || (has_server_metadata(&old) && !has_server_metadata(&manifest));
        let old_manifest = (!is_old_live).then(|| old.clone());
        let mut stored = old;
        make_stored(&mut stored, kind)?;
        let previous = if let Some(old_manifest) = old_manifest {
            PreviousApply::Manifest(old_manifest)
        } else {
            // A record names fields in the applied version, so it is no use across versions.
            let recorded =
                previous::recorded(&stored, &manifest, kind).filter(|_| self.is_converted);
            tracking::copy(&stored, &mut manifest);
            recorded.unwrap_or_else(|| previous::guessed(&stored, kind))
        };
        let mut incoming = self.apply(&stored, &previous, &manifest, notes)?;

        let is_guessed = matches!(previous, PreviousApply::Guessed(_));
        if is_guessed && self.is_converted && incoming != stored {
            let nothing = PreviousApply::Manifest(Value::Null);
            if incoming != self.apply(&stored, &nothing, &manifest, &mut Vec::new())? {
                notes.push(NO_RECORD.to_owned());
            }
        }
        let note = rolling_update::resolve(&stored, &mut incoming, &previous, kind);
        notes.extend(note);
        Ok(Update { stored, incoming })
    }

    /// Replaces the stored object with a live one.
    ///
    /// If `old` is a manifest, what the cluster added to `live` is assumed to be in the stored object too.
    fn replace(&self, mut old: Value, mut live: Value, notes: &mut Vec<String>) -> Result<Update> {
        if has_server_metadata(&old) {
            storage::decode(&mut old, self.kind)?;
        } else {
            notes.extend(storage::decode(&mut live, self.kind)?.note());
            let previous = previous::guessed(&live, self.kind);
            let status = old["status"].clone();
            tracking::copy(&live, &mut old);
            old = self.apply(&live, &previous, &old, &mut Vec::new())?;
            old.set("status", status);
            storage::create(&mut old, self.kind)?;
        }
        let (incoming, stored) = (self.receive(live, &old, notes)?, old);
        Ok(Update { stored, incoming })
    }

    /// Merges a manifest in the way of the previous apply, and receives the result.
    fn apply(
        &self,
        stored: &Value,
        previous: &PreviousApply,
        manifest: &Value,
        notes: &mut Vec<String>,
    ) -> Result<Value> {
        let schema = self.kind.schema();
        let merged = match previous {
            PreviousApply::ServerSide(prior) => server_side::merge(stored, manifest, prior, schema),
            PreviousApply::Manifest(previous) | PreviousApply::Guessed(previous) => {
                client_side::merge(stored, previous, manifest, schema, Client::Unknown)
            }
        };
        self.receive(merged, stored, notes)
    }

    /// Takes a whole incoming object through the API server's steps.
    fn receive(
        &self,
        mut incoming: Value,
        stored: &Value,
        notes: &mut Vec<String>,
    ) -> Result<Value> {
        notes.extend(storage::decode(&mut incoming, self.kind)?.note());
        if self.keeps_status {
            incoming.copy_from(stored, "status");
        }
        if self.stage == Stage::Prepared {
            storage::prepare_for_update(&mut incoming, stored, self.kind);
        }
        Ok(incoming)
    }
}

#[cfg(test)]
mod tests {
    use field_guard_manifests::error::Origin;
    use serde_json::json;

    use super::*;
    use crate::kinds::Catalog;

    /// The keys of `data` after an update, which must be the same for a ConfigMap and a custom resource.
    ///
    /// The stored object has the keys `a` to `d`. Each owner is a manager, its operation and its keys.
    fn keys_after(owners: &[(&str, &str, &str)], applied_keys: &str) -> String {
        let data = |keys: &str| -> Value { keys.chars().map(|key| (key, "x")).collect() };
        let entry = |&(manager, operation, keys): &(&str, &str, &str)| {
            let fields: Value = keys
                .chars()
                .map(|key| (format!("f:{key}"), json!({})))
                .collect();
            json!({"manager": manager, "operation": operation, "fieldsV1": {"f:data": fields}})
        };
        let entries: Value = owners.iter().map(entry).collect();
        let inputs = Update {
            stored: json!({"metadata": {"managedFields": entries}, "data": data("abcd")}),
            incoming: json!({"metadata": {}, "data": data(applied_keys)}),
        };

        let strings = json!({"type": "object", "additionalProperties": {"type": "string"}});
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "properties": {"data": strings}}});
        let crd = json!({"spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "schema": schema}],
        }});
        let mut catalog = Catalog::built_in();
        catalog.add_unless_known(&crd, &Origin::of("crd")).unwrap();
        let [built_in, custom] =
            [("", "ConfigMap"), ("example.com", "Widget")].map(|(group, name)| {
                let update = updated(inputs.clone(), catalog.find(group, name), &mut Vec::new());
                update.unwrap().incoming["data"].take()
            });
        assert_eq!(built_in, custom);
        custom.as_object().unwrap().keys().cloned().collect()
    }

    #[test]
    fn a_field_that_the_applier_drops_is_removed_although_another_manager_owns_more() {
        for operation in ["Apply", "Update"] {
            let owners = [("helm", "Apply", "ab"), ("operator", operation, "cd")];
            assert_eq!(keys_after(&owners, "acd"), "acd");
        }
        let owners = [("helm", "Update", "ab"), ("kubectl-patch", "Update", "cd")];
        assert_eq!(keys_after(&owners, "acd"), "acd");
    }

    #[test]
    fn a_controller_that_took_one_field_over_keeps_its_others() {
        for operation in ["Apply", "Update"] {
            let owners = [("helm", operation, "ab"), ("operator", "Update", "cd")];
            assert_eq!(keys_after(&owners, "abc"), "abcd");
        }
    }

    #[test]
    fn a_server_side_apply_keeps_a_field_that_it_shared() {
        let owners = [("helm", "Apply", "abc"), ("operator", "Apply", "cd")];
        assert_eq!(keys_after(&owners, "a"), "acd");
    }
}
