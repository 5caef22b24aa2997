//! What happens to an object that a tool does not write.

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::notes::Notes;
use serde_json::Value;

use crate::objects::Object;
use crate::tools::{Kept, RemovedObject, Tools};

/// Whether the tool deletes `old`, which is no longer deployed. If it does not, a note says
/// why, unless the object is one that the tool never deletes.
pub(super) fn is_deleted(
    tools: &Tools<'_>,
    old: &Object,
    stored: &Value,
    catalog: &Catalog,
    notes: &mut Notes,
) -> bool {
    let removed = RemovedObject {
        object: old,
        stored,
    };
    let kept = tools.reason_to_keep(&removed, old.kind_in(catalog));
    let reason = match kept {
        None => return true,
        Some(Kept::Untracked) => return false,
        Some(Kept::ByAnnotation(annotation)) => format!("it has {annotation}"),
        Some(Kept::Since(reason)) => reason.to_owned(),
    };
    let (origin, identity) = (&old.document.origin, &old.identity);
    notes.note(format!(
        "{origin}: {identity} stays in the cluster, since {reason}"
    ));
    false
}

/// Adds a note that a manifest is not applied, unless it is the same as the previous one.
pub(super) fn note_not_applied(
    new: &Object,
    previous: Option<&Object>,
    reason: Option<&str>,
    notes: &mut Notes,
) {
    if let Some(reason) = reason
        && previous.is_none_or(|previous| previous.to_json() != new.to_json())
    {
        let (origin, identity) = (&new.document.origin, &new.identity);
        notes.note(format!(
            "{origin}: {identity} is not applied, since {reason}"
        ));
    }
}
