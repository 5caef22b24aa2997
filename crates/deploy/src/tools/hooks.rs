//! Hooks, which Helm and Argo CD treat alike but annotate differently.

use serde_json::Value;

use super::strategy::{Replacement, Trigger, UpdateStrategy};

/// One tool's annotations for hooks.
pub(super) struct HookAnnotations {
    /// What the tool's hooks are called in a note.
    pub description: &'static str,
    /// The annotation that lists the events on which a hook runs.
    pub events_key: &'static str,
    /// The events that the tool knows.
    pub events: &'static [&'static str],
    /// The annotation that lists when a hook is deleted.
    pub delete_policy_key: &'static str,
    /// The delete policy "before it runs again", which is the default.
    pub before_creation: &'static str,
    /// The delete policy "after it has succeeded".
    pub after_success: &'static str,
}

impl HookAnnotations {
    /// How the tool updates a hook, or `None` if the object is not one. Both arguments are an
    /// object's `metadata`.
    pub fn update_strategy(&self, incoming: &Value, stored: &Value) -> Option<UpdateStrategy> {
        let runs_on = |event: &&str| annotation_lists(incoming, self.events_key, event);
        if !self.events.iter().any(runs_on) {
            return None;
        }
        let key = self.delete_policy_key;
        // Only an object that was read from the cluster has a uid, so that one was not deleted.
        let was_deleted =
            annotation_lists(stored, key, self.after_success) && !stored["uid"].is_string();
        let is_deleted_first = incoming["annotations"][key].is_null()
            || annotation_lists(incoming, key, self.before_creation);
        Some(if was_deleted || is_deleted_first {
            UpdateStrategy::Replace(Replacement {
                reason: self.description,
                trigger: Trigger::Always,
            })
        } else {
            UpdateStrategy::InPlace
        })
    }
}

/// Whether a comma-separated annotation contains `item`, ignoring case.
pub(super) fn annotation_lists(metadata: &Value, key: &str, item: &str) -> bool {
    let list = metadata["annotations"][key].as_str().unwrap_or_default();
    list.split(',')
        .any(|listed| listed.trim().eq_ignore_ascii_case(item))
}
