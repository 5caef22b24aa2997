//! Writes what an entry refuses as the options that permit the rest.

use super::conditions::compare_name;
use super::entry::{Entry, Fallback, Limit};
use super::transitions::Pair;
use super::yaml;
use field_guard_analysis::translation::{Change, Direction, Node, Scalar, Step};

/// Whether an entry has `emptyIsValue`.
#[derive(Clone, Copy, PartialEq)]
pub enum Empty {
    IsAValue,
    IsUnset,
    /// It makes no difference, so the entry can be grouped with either sort.
    Either,
}

pub struct Written {
    /// Lines of YAML.
    pub lines: Vec<String>,
    pub empty: Empty,
}

pub fn of(entry: &Entry, root: Node<'_>) -> Written {
    let node = root.at(&entry.place);
    let is_open = |change: Change| !entry.refuses(change) && change.at(&entry.place).is_some();
    // A word for what the conditions rule out would only puzzle a reader.
    let can_happen = |change: Change| {
        change
            .at(&entry.place)
            .is_some_and(|it| it.and(&entry.when).is_possible())
    };
    let may_be_set = is_open(Change::Set) && can_happen(Change::Set);
    let from_empty_text = Pair {
        from: Some(vec![Scalar::Text("".into())]),
        to: None,
    };
    let is_set_once =
        may_be_set && entry.options.limit == Some(Limit::AllBut(vec![from_empty_text]));
    // Where the list is a set, no item can be repeated, which is all that `change` would permit.
    let is_in_a_set = entry.place.steps().last() == Some(&Step::ByValue)
        && (entry.place.parent().and_then(|it| root.at(&it))).is_some_and(Node::is_set);
    let limit = entry.options.limit.as_ref();
    let words = [
        ("set", may_be_set),
        ("unset", is_open(Change::Unset) && can_happen(Change::Unset)),
        ("change", limit.is_none() && !is_in_a_set),
        (
            "increase",
            matches!(limit, Some(Limit::Moving(Direction::Down, _))),
        ),
        (
            "decrease",
            matches!(limit, Some(Limit::Moving(Direction::Up, _))),
        ),
        ("add", is_open(Change::Added)),
        ("remove", is_open(Change::Removed)),
    ];
    let allowed = Vec::from_iter(words.iter().filter(|it| it.1).map(|it| it.0.to_owned()));

    let mut lines =
        Vec::from_iter((!allowed.is_empty()).then(|| format!("allow: {}", yaml::list(allowed))));
    match limit {
        Some(Limit::Moving(_, compare)) => {
            lines.extend(compare_name(*compare).map(|it| format!("compare: {it}")))
        }
        Some(Limit::AllBut(pairs)) if !is_set_once => {
            lines.push("transitions:".to_owned());
            lines.extend(
                pairs
                    .iter()
                    .map(|it| format!("  - {{from: {}, to: {}}}", end(&it.from), end(&it.to))),
            );
        }
        _ => {}
    }
    if let Some(Fallback::Value(value)) = &entry.options.fallback {
        lines.push(format!("default: {}", yaml::scalar(value)));
    }
    let empty = match node {
        _ if is_set_once || entry.options.fallback == Some(Fallback::EmptyList) => Empty::IsUnset,
        Some(node) if node.may_be_a_list() => Empty::IsAValue,
        Some(node) if may_be_set && limit.is_some() && !node.is_never_empty() => Empty::IsAValue,
        _ => Empty::Either,
    };
    Written { lines, empty }
}

fn end(values: &Option<Vec<Scalar>>) -> String {
    match values.as_deref() {
        None => yaml::text("*"),
        Some([value]) => yaml::scalar(value),
        Some(values) => yaml::list(values.iter().map(yaml::scalar)),
    }
}
