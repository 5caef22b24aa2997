//! Conditions that do not test what they seem to.

use super::misfits::{Misfit, is_container_image, starts_of};
use super::prelude::*;
use super::sorts::Held;
use field_guard_apiserver::kinds::{Shape, Sort, shapes_at};
use field_guard_policy::json::Node;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Condition, Operand, Predicate, Start};
use field_guard_policy::value::{Compare, Equivalence};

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
    let mut read = read.flat_map(|it| it.paths_from_top(paths));
    let image =
        read.find(|it| condition.compare == Some(Compare::Version) && is_container_image(it));
    let image = image.map(|path| Misfit::ImageAsVersion {
        path,
        has_literals: condition.literals().next().is_some(),
    });
    let found = [
        not_text,
        glob,
        image,
        regex_as_glob(condition),
        bare_version(condition),
    ];
    found.into_iter().flatten().collect()
}

fn regex_as_glob(condition: &Condition) -> Option<Misfit> {
    let Predicate::Matches(globs) = &condition.predicate else {
        return None;
    };
    let path = &condition.subject.path;
    let mut written = globs.iter().map(ToString::to_string);
    Some(Misfit::RegexAsGlob {
        value: written.find(|it| looks_like_a_regex(it, path))?,
        path: path.clone(),
    })
}

/// Some fields hold regular expressions, and a range of versions such as `^1.2` starts like one.
fn looks_like_a_regex(glob: &str, path: &Path) -> bool {
    if holds_only_names(path) {
        return glob.contains(['^', '$', '|', '?', '+', '(', '[', '{']);
    }
    let is_anchored = glob.strip_prefix('^').is_some_and(|rest| {
        rest.ends_with('$') || rest.starts_with(|it: char| it.is_alphabetic() || it == '(')
    });
    (is_anchored || glob.ends_with(".*$")) && !may_hold_patterns(path)
}

/// Text that is no image equals only itself. A label has no colon, so it holds no image to miss.
fn bare_version(condition: &Condition) -> Option<Misfit> {
    let path = &condition.subject.path;
    if condition.compare != Some(Compare::ImageVersion) || holds_only_names(path) {
        return None;
    }
    let versions = (condition.literals())
        .filter(|it| Equivalence::of(Compare::Version).measure(*it).is_some());
    Some(Misfit::BareVersion {
        value: versions.filter_map(Node::text).next()?.to_owned(),
        path: path.clone(),
    })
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
    let may_be_meant = value == "*"
        || value.starts_with("*.")
        || value.contains(char::is_whitespace)
        || may_hold_patterns(path);
    value.contains('*') && (holds_only_names(path) || !may_be_meant)
}

/// The API server lets these hold only letters, digits, `-`, `_` and `.`.
fn holds_only_names(path: &Path) -> bool {
    let keys = path.plain_keys().unwrap_or_default();
    matches!(
        keys[..],
        ["metadata", "labels", _] | ["metadata", "namespace"]
    )
}

fn may_hold_patterns(path: &Path) -> bool {
    let last_key = path.steps().iter().rev().find_map(Step::literal_key);
    let field = last_key.unwrap_or_default().to_lowercase();
    WORDS_OF_STARRED_FIELDS.iter().any(|it| field.contains(it))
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
