//! Reads the annotations that tools are configured with.

use serde_json::Value;

/// The value of an object's annotation.
pub(super) fn annotation<'o>(object: &'o Value, key: &str) -> Option<&'o str> {
    object["metadata"]["annotations"][key].as_str()
}

/// The items of a comma-separated annotation.
pub(super) fn listed<'o>(object: &'o Value, key: &str) -> impl Iterator<Item = &'o str> + use<'o> {
    let items = annotation(object, key).unwrap_or_default().split(',');
    items.map(str::trim).filter(|item| !item.is_empty())
}

/// Whether a comma-separated annotation contains exactly this item.
pub(super) fn lists(object: &Value, key: &str, item: &str) -> bool {
    listed(object, key).any(|listed| listed == item)
}
