//! Predicts a creation or an update of which the client is not known.

use field_guard_manifests::error::Result;
use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

use super::previous::{self, NO_RECORD, PreviousApply};
use super::stored::{self, has_server_metadata, make_stored};
use super::{Prediction, tracking};
use crate::apply::{Updater, WriteResult, server_side, three_way};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::MANAGED_FIELDS;
use crate::storage::{self, Nulls, is_live};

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
pub fn created(object: Value, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Value> {
    stored::created(object, kind, Nulls::Pruned, notes)
}

/// Predicts the write of `inputs.incoming`, which is a live object that someone has edited.
pub fn edited(inputs: Update, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Prediction> {
    if inputs.stored.is_null() {
        let incoming = created(inputs.incoming, kind, notes)?;
        return Ok(Prediction::of(Update { incoming, ..inputs }));
    }
    updated(inputs, kind, notes)
}

/// Predicts the update that deploys `inputs.incoming` over `inputs.stored`.
///
/// Each may be a manifest or a live object. A manifest is applied, and a live object replaces the
/// stored one. Objects of an unknown kind or version stay as they are.
pub fn updated(inputs: Update, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Prediction> {
    let Update {
        stored: mut old,
        incoming: mut new,
    } = inputs;
    let keeps_status = stored::keeps_status(&old, &new, kind);
    if keeps_status {
        new.copy_from(&old, "status");
    }
    let Some(kind) = kind else {
        storage::copy_system_metadata(&old, &mut new);
        return Ok(Prediction::of(Update {
            stored: old,
            incoming: new,
        }));
    };
    if old == new && kind.is_built_in() {
        make_stored(&mut old, Some(kind))?;
        return Ok(Prediction::unchanged(old));
    }
    let predictor = Predictor {
        kind,
        keeps_status,
        is_converted: stored::convert(&mut old, &new["apiVersion"], Some(kind), notes),
    };
    if keeps_status {
        new.unset("status");
    }
    let (stored, result) = if is_live(&new) {
        predictor.replace(old, new)?
    } else {
        predictor.apply_manifest(old, new)?
    };
    Ok(Prediction::of_result(stored, result, notes))
}

/// What the steps of one prediction share.
struct Predictor<'k> {
    kind: &'k Kind,
    /// Whether the update leaves the status as it is.
    keeps_status: bool,
    /// Whether both objects are in one API version.
    is_converted: bool,
}

impl Predictor<'_> {
    /// Applies a manifest to a live object, or to what an earlier manifest has created. Returns the
    /// stored object too.
    fn apply_manifest(
        &self,
        mut stored: Value,
        mut manifest: Value,
    ) -> Result<(Value, WriteResult)> {
        let kind = Some(self.kind);
        let old_manifest = (!stored::is_exported(&stored, &manifest)).then(|| stored.clone());
        make_stored(&mut stored, kind)?;
        let recorded = old_manifest.map(PreviousApply::Manifest).or_else(|| {
            let recorded = previous::recorded(&stored, &manifest, self.kind);
            copy_tool_metadata(&stored, &mut manifest);
            // A record names fields in the applied version, so it is no use across versions.
            recorded.filter(|_| self.is_converted)
        });
        if let Some(previous) = recorded {
            let result = self.apply(&stored, &previous, &manifest)?;
            return Ok((stored, result));
        }
        let guess = PreviousApply::Manifest(previous::guessed(&stored, kind));
        let mut result = self.apply(&stored, &guess, &manifest)?;
        if self.is_converted && result.object != stored {
            let nothing = PreviousApply::Manifest(Value::Null);
            if result.object != self.apply(&stored, &nothing, &manifest)?.object {
                result.notes.push(NO_RECORD.to_owned());
            }
        }
        Ok((stored, result))
    }

    /// Replaces the stored object with a live one. Returns the stored object too.
    ///
    /// If `old` is a manifest, what the cluster added to `live` is assumed to be in the stored object too.
    fn replace(&self, mut old: Value, live: Value) -> Result<(Value, WriteResult)> {
        if has_server_metadata(&old) {
            storage::decode(&mut old, self.kind, Nulls::Pruned)?;
        } else {
            let mut live = live.clone();
            storage::decode(&mut live, self.kind, Nulls::Pruned)?;
            let previous = PreviousApply::Manifest(previous::guessed(&live, Some(self.kind)));
            let status = old["status"].clone();
            copy_tool_metadata(&live, &mut old);
            old = self.apply(&live, &previous, &old)?.object;
            old.set("status", status);
            storage::create(&mut old, self.kind, Nulls::Pruned)?;
        }
        let result = self.store(&old, live)?;
        Ok((old, result))
    }

    /// Merges a manifest in the way of the previous apply, and stores the result.
    fn apply(
        &self,
        stored: &Value,
        previous: &PreviousApply,
        manifest: &Value,
    ) -> Result<WriteResult> {
        let schema = self.kind.schema();
        let merged = match previous {
            PreviousApply::ServerSide(prior) => server_side::merge(stored, manifest, prior, schema),
            PreviousApply::Manifest(previous) => {
                three_way::merge(stored, previous, manifest, schema)
            }
        };
        self.store(stored, merged)
    }

    /// Takes a whole incoming object through the API server's steps.
    fn store(&self, stored: &Value, mut incoming: Value) -> Result<WriteResult> {
        if self.keeps_status {
            incoming.copy_from(stored, "status");
        }
        Updater::new(Some(self.kind), "").store_untracked(stored, incoming)
    }
}

/// Adds what any tool may have put on a live object to a manifest that lacks it.
fn copy_tool_metadata(live: &Value, manifest: &mut Value) {
    const ANNOTATIONS: &str = "metadata.annotations";
    tracking::copy(live, manifest);
    if let Some(last_applied) = live.at(ANNOTATIONS).get(LAST_APPLIED) {
        let entry = [(LAST_APPLIED, last_applied.clone())];
        manifest.set_default_keys(ANNOTATIONS, entry.into_iter().collect());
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
                update.unwrap().update.incoming["data"].take()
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
