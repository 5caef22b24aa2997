//! Points out updates in which an `ownership` check has no owners to protect, and so admits anything.

use field_guard_apiserver::request::Operation;
use field_guard_manifests::notes::Notes;
use field_guard_policy::settings::Rule;

use crate::objects::Object;
use crate::result::AdmissionResult;

/// Adds a note if one of the `ownership_rules` selects the update from `old` to `new`, and `old` has
/// no `managedFields`.
pub(super) fn note_missing_owners(
    ownership_rules: &[&Rule],
    old: &Object,
    new: &Object,
    result: &mut AdmissionResult,
    notes: &mut Notes,
) {
    let namespace = result.namespace.as_deref();
    let selects = |rule: &&Rule| {
        rule.selects_kind(&new.identity.group, new.version(), &new.identity.kind)
            && namespace.is_none_or(|namespace| rule.selects_namespace(namespace))
    };
    if result.operation != Operation::Update || !ownership_rules.iter().any(selects) {
        return;
    }
    let metadata = |key| old.document.at(&["metadata", key]);
    if metadata("managedFields").is_some_and(|entries| !entries.tree.items().is_empty()) {
        return;
    }
    let consequence =
        "so ownership finds nothing; kubectl get shows them only with --show-managed-fields";
    let is_export = metadata("uid").is_some() || metadata("resourceVersion").is_some();
    if is_export {
        result.add_note(format!(
            "the stored object has no managedFields, {consequence}"
        ));
    } else {
        // Plain manifests never have any, so one note for the whole run is enough.
        notes.note(format!(
            "the stored objects have no managedFields, {consequence}"
        ));
    }
}
