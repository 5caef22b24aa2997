//! Groups values without changing their order, so that a filter follows the order of the settings.

use std::collections::HashMap;
use std::hash::Hash;

/// Returns the groups of values that have the same key, in the order of their first values.
pub fn grouped_by<T, K: Eq + Hash>(
    values: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for value in values {
        let position = *positions.entry(key_of(&value)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(value);
    }
    groups
}
