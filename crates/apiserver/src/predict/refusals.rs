//! Words what a server-side apply or a patch cannot do with a list.

use field_guard_policy::report::ViolationMessage;

use crate::apply::client_side::{Damage, MergeMistake, PatchError, PatchFault};
use crate::apply::list_items::RefusedItem;
use crate::server::refusal;

const APPLY_RULE: &str = "server-side-apply";
const PATCH_RULE: &str = "client-side-patch";

const PORT_REMEDY: &str = "Apply server-side, which tells ports apart by protocol too. Or replace the object once, or give each port a number of its own.";
const DUPLICATE_REMEDY: &str = "Keep one item for each key. Removing a duplicate makes a patch delete both, so deploy that twice, or replace the object once.";

/// The refusal of a list item by a server-side apply.
pub(super) fn of_item(item: RefusedItem) -> ViolationMessage {
    match item {
        RefusedItem::Duplicate(path) => refusal(
            APPLY_RULE,
            path.to_string(),
            format!(
                "{path} is in the list more than once, and a server-side apply refuses duplicate keys"
            ),
            "Keep one of the items.",
        ),
        RefusedItem::Null(list) => refusal(
            APPLY_RULE,
            list.to_string(),
            format!("{list} has an item that is null, which a server-side apply refuses"),
            "Remove the empty item.",
        ),
    }
}

/// The refusal for a patch that the client cannot create, or the API server cannot apply.
pub(super) fn of_patch(error: &PatchError) -> ViolationMessage {
    let path = error.path();
    let (problem, remedy) = match &error.fault {
        PatchFault::Order => (
            "is in the manifest more than once, so a client-side patch of the list fails: its order does not match $setElementOrder".to_owned(),
            if error.is_in_ports() { PORT_REMEDY } else { DUPLICATE_REMEDY },
        ),
        PatchFault::NoMergeKey(key) => (
            format!("has an item without {key}, in the manifest or the stored object, so no client-side patch can be created"),
            "Remove that item from the manifest. If the stored object has it, replace the object once.",
        ),
        PatchFault::UnknownField => (
            "is not a field of this kind, and Helm cannot create a patch when such a field changes".to_owned(),
            "Remove the field from the manifest, or correct its name or indentation.",
        ),
    };
    refusal(
        PATCH_RULE,
        path.to_string(),
        format!("{path} {problem}"),
        remedy,
    )
}

/// Reports an item that a successful patch gets wrong.
///
/// A wrong port breaks the application, so it is a refusal. In other lists a repeated key is usually
/// meant to override, and it gets a note.
pub(super) fn report_mistake(
    mistake: &MergeMistake,
    refusals: &mut Vec<ViolationMessage>,
    notes: &mut Vec<String>,
) {
    let effect = match mistake.damage {
        Damage::Dropped => "would be dropped without an error",
        Damage::Altered => "would not be stored as it is written",
        Damage::LeftBehind => "would be stored although the manifest does not have it",
    };
    let (path, key) = (&mistake.path, &mistake.merge_key);
    let text = format!(
        "{path} {effect}, because a client-side patch confuses the items that have the same {key}"
    );
    if mistake.is_port {
        refusals.push(refusal(PATCH_RULE, path.to_string(), text, PORT_REMEDY));
    } else {
        notes.push(text);
    }
}
