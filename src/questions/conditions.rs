//! Conditions that do not test what they seem to.

use super::misfits::{Misfit, is_container_image, starts_of};
use super::needs::from_the_top;
use super::shape::{Shape, Sort, shapes_at};
use super::sorts::Held;
use crate::json::Node;
use crate::path::{Path, Step};
use crate::settings::{Condition, Operand, Predicate, Start};
use crate::value::Compare;

/// A field whose name has one of these words often holds a star that stands for itself.
const WORDS_OF_STARRED_FIELDS: [&str; 12] = [
    "commonname",
    "dns",
    "domain",
    "glob",
    "host",
    "match",
    "path",
    "pattern",
    "regex",
    "resource",
    "schedule",
    "url",
];

/// What is wrong with a condition whatever the kind. `paths` are those of its entry, if it has one.
pub fn misfits_in_any_kind(condition: &Condition, paths: &[Path]) -> Vec<Misfit> {
    let Operand { path, start, .. } = &condition.subject;
    let label = Held::of_label(path).filter(|_| *start == Start::Top);
    let not_text = label.and_then(|it| wrong_for_operator(condition, &it));

    let mut texts = condition.literals().filter_map(Node::text);
    let glob = texts.find(|it| looks_like_a_glob(it, path));
    let glob = glob.map(|value| Misfit::GlobValue {
        path: path.clone(),
        value: value.to_owned(),
        is_negated: condition.is_negated,
    });

    let read = [Some(&condition.subject), condition.operand()]
        .into_iter()
        .flatten();
    let mut read = read.flat_map(|it| from_the_top(it, paths));
    let image =
        read.find(|it| condition.compare == Some(Compare::Version) && is_container_image(it));
    let image = image.map(|path| Misfit::ImageAsVersion {
        path,
        has_literals: condition.literals().next().is_some(),
    });
    not_text.into_iter().chain(glob).chain(image).collect()
}

/// What is wrong with what a condition reads of the request's own object, in each of these kinds.
pub fn misfits<'s, S: Shape<'s>>(
    condition: &Condition,
    paths: &[Path],
    kinds: &[S],
) -> Vec<Misfit> {
    let held_by = |it: &Operand| Held::at(&starts_of(it, paths, kinds), &it.path);
    let subject = Some(&condition.subject).filter(|_| condition.object.is_none());
    let mut misfits = Vec::from_iter(
        (subject.into_iter())
            .flat_map(|it| misfits_of_subject(condition, &starts_of(it, paths, kinds))),
    );
    if misfits.is_empty()
        && let Some(operand) = condition.operand()
        && let Some(held) = held_by(operand)
    {
        let compare = condition.compare.unwrap_or_default();
        misfits.extend(match condition.predicate {
            Predicate::Ordered(..) => unordered(&operand.path, &held, compare),
            _ => subject.and_then(|subject| {
                let sides = [(&subject.path, &held_by(subject)?), (&operand.path, &held)];
                Held::never_the_same(sides, compare).map(Misfit::WrongSort)
            }),
        });
    }
    misfits
}

/// What is wrong with a condition's subject, whose path starts at one of these shapes.
pub fn misfits_of_subject<'s, S: Shape<'s>>(condition: &Condition, starts: &[S]) -> Vec<Misfit> {
    let path = &condition.subject.path;
    // A path that leads nowhere has been reported.
    if shapes_at(starts, path.steps()).is_empty() {
        return Vec::new();
    }
    let held = match condition.subject.start {
        Start::Top => Held::unless_label(starts, path),
        Start::Item => Held::at(starts, path),
    };
    let wrong = held.and_then(|it| wrong_for_operator(condition, &it));
    wrong
        .into_iter()
        .chain(any_item(condition, starts))
        .collect()
}

fn wrong_for_operator(condition: &Condition, held: &Held) -> Option<Misfit> {
    let (path, compare) = (
        &condition.subject.path,
        condition.compare.unwrap_or_default(),
    );
    let wrong = match &condition.predicate {
        Predicate::In(listed) => (listed.iter()).find_map(|it| held.against(path, it, compare)),
        Predicate::Matches(_) => held.against_globs(path),
        Predicate::Ordered(..) => return unordered(path, held, compare),
        Predicate::SameAs(_) | Predicate::Exists | Predicate::Changed => None,
    };
    wrong.map(Misfit::WrongSort)
}

fn unordered(path: &Path, held: &Held, compare: Compare) -> Option<Misfit> {
    match held.is_only_text() && !compare.orders_text() {
        true => Some(Misfit::NoOrderInCondition(path.clone())),
        false => held.against_order(path).map(Misfit::WrongSort),
    }
}

/// Real values have stars too: RBAC's `*`, a wildcard host name, a cron schedule.
fn looks_like_a_glob(value: &str, path: &Path) -> bool {
    let keys = path.plain_keys().unwrap_or_default();
    let never_has_a_star = matches!(
        keys[..],
        ["metadata", "labels", _] | ["metadata", "namespace"]
    );
    let last_key = path.steps().iter().rev().find_map(Step::literal_key);
    let field = last_key.unwrap_or_default().to_lowercase();
    let may_be_meant = value == "*"
        || value.starts_with("*.")
        || value.contains(char::is_whitespace)
        || WORDS_OF_STARRED_FIELDS.iter().any(|it| field.contains(it));
    value.contains('*') && (never_has_a_star || !may_be_meant)
}

/// A negative test fails as soon as one value does, and a field step selects one in every item.
/// Whoever writes the wildcard out has seen that there is a list.
fn any_item<'s, S: Shape<'s>>(condition: &Condition, starts: &[S]) -> Option<Misfit> {
    if !condition.is_negated || matches!(condition.predicate, Predicate::Changed) {
        return None;
    }
    let mut here = starts.to_vec();
    let (mut first_list, mut in_first, mut in_every) = (None, Vec::new(), Vec::new());
    for step in condition.subject.path.steps() {
        let is_a_list = here.iter().any(|it| it.sort() == Some(Sort::List));
        if is_a_list && matches!(step, Step::Field(_)) {
            first_list.get_or_insert_with(|| Path::from_steps(in_first.clone()));
            in_first.push(Step::Position(0));
            in_every.push(Step::Every);
        }
        in_first.push(step.clone());
        in_every.push(step.clone());
        here = shapes_at(&here, std::slice::from_ref(step));
    }
    Some(Misfit::AnyItem {
        list: first_list?,
        in_first_item: Path::from_steps(in_first),
        in_every_item: Path::from_steps(in_every),
    })
}
