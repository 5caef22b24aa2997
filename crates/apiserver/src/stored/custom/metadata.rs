//! What others have put in a live object's metadata, which its manifest need not repeat.

use serde_json::Value;

use crate::stored::edit::Edit;
use crate::stored::{LAST_APPLIED, tool_marks};

/// `earlier` is the manifest that was last applied. Without it, all labels and annotations are taken
/// to be a manifest's, and finalizers and owners to be a controller's.
pub fn keep_unwritten(incoming: &mut Value, live: &Value, earlier: Option<&Value>) {
    let annotations = [tool_marks::ANNOTATIONS, &[LAST_APPLIED]].concat();
    for (path, marks) in [
        ("metadata.annotations", annotations),
        ("metadata.labels", tool_marks::labels_of(live)),
    ] {
        let stays = |key: &String| {
            marks.contains(&key.as_str()) || earlier.is_some_and(|it| it.at(path)[key].is_null())
        };
        let mut kept = live.at(path).as_object().cloned().unwrap_or_default();
        kept.retain(|key, _| stays(key));
        incoming.fill_members(path, kept.into());
    }
    for path in ["metadata.finalizers", "metadata.ownerReferences"] {
        if earlier.is_none_or(|it| it.at(path).is_null()) {
            incoming.fill_from(live, path);
        }
    }
}
