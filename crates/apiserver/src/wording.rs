//! How messages show counts and short lists.

use std::fmt::Display;

/// How many items of a list a message names.
const MAX_LISTED: usize = 3;

/// A count with its noun, such as `1 rule` or `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of some items, and the number of the others: `a, b, c and 4 more`.
pub fn first_few(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let listed: Vec<_> = items
        .take(MAX_LISTED)
        .map(|item| item.to_string())
        .collect();
    match more {
        0 => listed.join(", "),
        _ => format!("{} and {more} more", listed.join(", ")),
    }
}
