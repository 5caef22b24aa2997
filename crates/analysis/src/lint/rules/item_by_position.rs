//! Finds `item` on a list whose stored and incoming items are paired by position. Removing an item
//! shifts the rest, so the condition then reads a different item.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! createOnly: [{path: "spec.volumes[*]", when: [{item: secret, exists: true}]}]
//! ```
//!
//! **Fix:** Pair the items by a key, here `spec.volumes[name=*]`.

use field_guard_apiserver::JsonType;

use crate::lint::conditions::reads_only_incoming_items;
use crate::lint::missing_paths::field_names;
use crate::lint::prelude::*;
use crate::schema_paths::schemas_at;

pub(super) const LINT: Lint = Lint::warning("item-by-position");

pub(super) fn check(context: &RuleContext<'_>, when: &WhenClause<'_>) {
    let mut entry_paths = when.paths.unwrap_or_default().iter();
    // If only the incoming item is read, it does not matter which stored item it is paired with.
    if !reads_only_incoming_items(when)
        && let Some(index) = when.conditions.iter().position(has_item_path)
        && let Some((list, fields)) =
            entry_paths.find_map(|path| positional_list(path, &context.schemas))
    {
        context.report(LINT).at(
            when.location(index),
            format!("{list} is paired by position, so removing an item shifts the others, and item then refers to the wrong one"),
            format!("pair the items by a key, as in {}", keyed_form(&list, &fields)),
        );
    }
}

/// The list whose items a path selects with `*`, and their fields. Only a schema says whether a `*`
/// enters a list or a map.
pub(super) fn positional_list(path: &Path, kinds: &[Schema<'_>]) -> Option<(Path, Vec<String>)> {
    let [list @ .., Step::Every] = path.steps_to_item()? else {
        return None;
    };
    let mut schemas = schemas_at(kinds, list);
    schemas.retain(|schema| schema.json_type() == Some(JsonType::Array));
    (!schemas.is_empty()).then(|| (Path::from_steps(list.to_vec()), field_names(&schemas)))
}

/// A path that selects every item of a list by its likely key. `fields` are those of the items.
pub(super) fn keyed_form(list: &Path, fields: &[String]) -> String {
    let is_field = |key: &&str| fields.iter().any(|field| field == key);
    let usual_key = paths::USUAL_LIST_KEYS.into_iter().find(is_field);
    format!("{list}[{}=*]", usual_key.unwrap_or("KEY"))
}

fn has_item_path(condition: &Condition) -> bool {
    let mut operands = condition.operands().into_iter();
    operands.any(|(_, operand)| operand.starts_at_item())
}
