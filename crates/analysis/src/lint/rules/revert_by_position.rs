//! Finds a path through a list that is paired by position, such as `containers.resources` or
//! `containers[*].resources`, in a rule that reverts by its action or by an exception. If a request
//! changes more in that list, the policy cannot always tell an edited item from a moved one, and
//! [may deny the request instead](../settings/README.md#lists-paired-by-position).
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! action: revert
//! createOnly: [spec.template.spec.containers.resources]
//! ```
//!
//! **Fix:** Use the path that the finding prints, here with `containers[name=*].resources`. It has the
//! list's key if the schema declares one. Add `allow: [add, remove]` if items may come and go, or else
//! a revert removes a new item as a whole.
//!
//! This lint needs the kind's schema to tell a list from a map, except for a step such as `[0]`.

use field_guard_apiserver::{JsonType, list_keys};
use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::path::{KeySelector, Specificity};
use field_guard_policy::settings::{Check, RulePath};

use crate::lint::diagnostic::Report;
use crate::lint::prelude::*;
use crate::lint::scenario::revertible_check;
use crate::schema_paths::has_key;

pub(super) const LINT: Lint = Lint::warning("revert-by-position");

pub(super) fn check(context: &RuleContext<'_>) {
    if !context.may_revert() {
        return;
    }
    let mut kinds: Vec<Option<&Kind>> = context.kinds.iter().copied().map(Some).collect();
    if kinds.is_empty() {
        kinds.push(None);
    }
    let entries = context.rule.paths();
    let mut pairing_paths: Vec<&Path> = entries.iter().map(|entry| entry.path).collect();
    pairing_paths.retain(|path| path.pairs_by_content());
    for kind in kinds {
        for entry in &entries {
            if entry.check.is_some_and(|check| !revertible_check(&check)) {
                continue;
            }
            let search = ListSearch {
                entry,
                kind,
                pairing_paths: &pairing_paths,
                report: context.report(LINT),
            };
            search.follow(kind.map(Kind::schema), entry.path.steps(), Trail::default());
        }
    }
}

/// Follows one entry's path through a schema, and reports each way in which it enters a list by position.
struct ListSearch<'a> {
    entry: &'a RulePath<'a>,
    kind: Option<&'a Kind>,
    /// The rule's paths that pair some list by key or by value.
    pairing_paths: &'a [&'a Path],
    report: Report<'a>,
}

/// The steps that a search has taken so far.
#[derive(Clone, Default)]
struct Trail {
    /// The steps, with a field step for each map and an item step for each list.
    explicit: Vec<Step>,
    /// The steps as the fix suggests them, with every list paired by key or by value.
    suggested: Vec<Step>,
    /// The outermost list that was entered by position.
    first_list: Option<Path>,
    /// Whether `suggested` has a key that the schema does not declare.
    has_guessed_key: bool,
    /// Whether the path names one position, where `suggested` selects every item.
    names_position: bool,
}

impl Trail {
    /// The trail after one more step.
    fn then(mut self, explicit: &Step, suggested: &Step) -> Trail {
        self.explicit.push(explicit.clone());
        self.suggested.push(suggested.clone());
        self
    }

    /// The fix for a path that has been followed to its end.
    fn fix(self) -> String {
        let suggested = Path::from_steps(self.suggested);
        let mut fix = if self.has_guessed_key {
            format!(
                "the schema declares no key, but if their order does not matter, pair them by a field or by value, as in {suggested}"
            )
        } else {
            format!("pair them as the schema does, and write {suggested}")
        };
        if self.names_position {
            fix.push_str(", with that item's value instead of the *");
        }
        fix
    }
}

impl ListSearch<'_> {
    /// Takes the remaining steps. `schema` is `None` where nothing says what the value is.
    fn follow(&self, schema: Option<Schema<'_>>, steps: &[Step], trail: Trail) {
        let Some((step, rest)) = steps.split_first() else {
            if let Some(list) = &trail.first_list {
                let message = format!(
                    "{} pairs the items of {list} by position, so a request that changes more in that list may be denied instead of reverted",
                    self.entry.path
                );
                self.report.at(self.entry.location(), message, trail.fix());
            }
            return;
        };
        let schema = schema.filter(|schema| !schema.is_untyped());
        let item = schema.and_then(Schema::possible_items);
        match (step, item) {
            // A field step enters every item, and is then taken there.
            (Step::Field(_), Some(_)) => {
                self.follow(item, steps, self.enter_list(item, step, rest, trail))
            }
            (Step::Field(_) | Step::Every, None) => self.enter_map(schema, step, rest, trail),
            // The path does not fit the schema, which `unknown-path` reports.
            (_, None) if schema.is_some() => {}
            (Step::Every | Step::Position(_), _) => {
                self.follow(item, rest, self.enter_list(item, step, rest, trail))
            }
            (Step::Set | Step::Scalars(_) | Step::Keyed(_), _) => {
                self.follow(item, rest, trail.then(step, step))
            }
        }
    }

    /// Takes a field step or a `*` into a map.
    fn enter_map(&self, map: Option<Schema<'_>>, step: &Step, rest: &[Step], trail: Trail) {
        let key = match step {
            Step::Field(key) => key.clone(),
            _ => Glob::from("*"),
        };
        let field_step = Step::Field(key.clone());
        let Some(map) = map else {
            return self.follow(None, rest, trail.then(&field_step, step));
        };
        let value = match key.literal() {
            Some(name) => map.field(name).or_else(|| map.other_fields()),
            None => {
                let fields = map.fields().into_iter();
                for (name, field) in fields.filter(|(name, _)| key.matches(name)) {
                    let named = Step::field(name);
                    self.follow(Some(field), rest, trail.clone().then(&named, &named));
                }
                map.other_fields()
            }
        };
        if value.is_some() {
            self.follow(value, rest, trail.then(&field_step, step));
        }
    }

    /// The trail after a step that pairs a list by position, unless something else pairs that list.
    fn enter_list(
        &self,
        item: Option<Schema<'_>>,
        step: &Step,
        rest: &[Step],
        mut trail: Trail,
    ) -> Trail {
        let is_implicit = matches!(step, Step::Field(_));
        let declared_keys = self.declared_keys(&trail);
        // `ownership` follows `managedFields`, which names items by their declared keys.
        let is_ownership = matches!(self.entry.check, Some(Check::Ownership(_)));
        let pairs_this_list = |path: &&Path| pairs_list_at(path.steps(), &trail.explicit);
        let is_paired_otherwise = (is_ownership && declared_keys.is_some())
            || self.pairing_paths.iter().any(pairs_this_list);
        let is_whole_list =
            *step == Step::Every && rest.is_empty() && self.treats_all_changes_alike();

        let explicit = if is_implicit { &Step::Every } else { step };
        trail.explicit.push(explicit.clone());
        if is_paired_otherwise || is_whole_list {
            if !is_implicit {
                trail.suggested.push(step.clone());
            }
            return trail;
        }
        let this_list = || Path::from_steps(trail.suggested.clone());
        trail.first_list.get_or_insert_with(this_list);
        trail.names_position |= matches!(step, Step::Position(_));
        trail.has_guessed_key |= declared_keys.is_none();
        let keys = declared_keys.unwrap_or_else(|| guess_keys(item));
        trail.suggested.push(step_keyed_by(keys));
        trail
    }

    /// The keys that the schema declares for the list that a trail leads to. A set has an empty list.
    fn declared_keys(&self, trail: &Trail) -> Option<Vec<String>> {
        // The items of a list of lists have no keys.
        if !matches!(trail.explicit.last(), Some(Step::Field(_))) {
            return None;
        }
        let field_name = |step: &Step| match step {
            Step::Field(key) => Some(key.to_string()),
            _ => None,
        };
        let fields: Vec<String> = trail.explicit.iter().filter_map(field_name).collect();
        let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
        list_keys(self.kind, &fields).filter(|keys| keys.iter().all(|key| is_plain_key(key)))
    }

    /// Whether the entry refuses every change of what it selects, or allows every one. A list that such
    /// an entry covers is reverted as a whole, or not at all.
    fn treats_all_changes_alike(&self) -> bool {
        let has_options = match self.entry.check {
            Some(Check::CreateOnly(entries)) => {
                let entry = &entries[self.entry.entry];
                !entry.allow.is_empty() || entry.transitions.is_some()
            }
            _ => false,
        };
        !has_options && self.entry.when.is_empty()
    }
}

/// Whether a path pairs by key or by value the list that some explicit steps lead to.
fn pairs_list_at(path: &[Step], to_list: &[Step]) -> bool {
    let Some((step, path_rest)) = path.split_first() else {
        return false;
    };
    let Some((taken, to_list_rest)) = to_list.split_first() else {
        return matches!(step, Step::Set | Step::Scalars(_) | Step::Keyed(_));
    };
    let covers_step = match (step, taken) {
        (Step::Field(glob), Step::Field(key)) => glob.matches(&key.to_string()),
        (Step::Field(_), _) => return pairs_list_at(path, to_list_rest),
        (_, Step::Field(_)) => *step == Step::Every,
        _ => step == taken || step.specificity() == Specificity::Wildcard,
    };
    covers_step && pairs_list_at(path_rest, to_list_rest)
}

/// A likely key for items of this schema, or the placeholder `KEY`. Scalars have no key.
fn guess_keys(item: Option<Schema<'_>>) -> Vec<String> {
    let Some(item) = item.filter(|item| !item.is_untyped()) else {
        return vec!["KEY".to_owned()];
    };
    if item.other_fields().is_none() && item.json_type() != Some(JsonType::Object) {
        return Vec::new();
    }
    let usual = paths::USUAL_LIST_KEYS
        .into_iter()
        .find(|key| has_key(item, key));
    vec![usual.unwrap_or("KEY").to_owned()]
}

/// The step to every item, paired by these keys, or by value if there are none.
fn step_keyed_by(mut keys: Vec<String>) -> Step {
    if keys.is_empty() {
        return Step::Set;
    }
    keys.sort();
    Step::Keyed(KeySelector {
        wanted: vec![None; keys.len()],
        fields: keys.into(),
    })
}
