//! Walks over the parts of a rule, and calls the lints' checks on each.

use field_guard_apiserver::Schema;
use field_guard_policy::names::split_api_version;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Location};

use super::context::{ConditionContext, EntryContext, OrderedPath, RuleContext};
use super::diagnostic::{Lint, Report};
use super::missing_paths::start_schemas;
use super::names::UnresolvedName;
use super::types::{self, FieldTypes, TypeMismatch};
use super::webhook_gaps::{self, MissedRequest};
use crate::schema_paths::{follow, schemas_at};

/// A lint, and its function that checks a whole rule.
type WholeRuleCheck = (Lint, fn(&RuleContext<'_>, &mut Report<'_>));
/// A lint, and its function that checks one condition.
type ConditionCheck = (
    Lint,
    fn(&RuleContext<'_>, &ConditionContext<'_>, &mut Report<'_>),
);
/// A lint, and its function that checks a transition value of the wrong type.
type TransitionCheck = (Lint, fn(&Location, &TypeMismatch, &mut Report<'_>));
/// A lint, and its function that checks the options of one entry.
type EntryCheck = (
    Lint,
    fn(&RuleContext<'_>, &EntryContext<'_>, &mut Report<'_>),
);
/// A lint, and its function that checks one path whose values need an order.
type OrderedPathCheck = (Lint, fn(&OrderedPath<'_>, &mut Report<'_>));
/// A lint, and its function that checks one group or kind that is not known.
type NameCheck = (Lint, fn(&RuleContext<'_>, &UnresolvedName, &mut Report<'_>));
/// A lint, and its function that checks one request that the rule would miss.
type RequestCheck = (
    Lint,
    fn(&RuleContext<'_>, &MissedRequest<'_>, &mut Report<'_>),
);

/// Calls one check with a [`Report`] for its lint.
pub type Reporter<'a> = dyn FnMut(Lint, &dyn Fn(&mut Report<'_>)) + 'a;

/// One walk over a rule. All of its checks run on one part of the rule before it moves to the next.
pub enum Pass {
    /// Checks the rule as a whole.
    Rule(&'static [WholeRuleCheck]),
    /// Checks each condition.
    Conditions(TypeSource, &'static [ConditionCheck]),
    /// Checks each `from` and `to` of `transitions` that has a value of the wrong type.
    Transitions(TypeSource, &'static [TransitionCheck]),
    /// Checks each entry's options, and then its paths. It needs a schema for each of the rule's kinds.
    Entries(&'static [EntryCheck], &'static [OrderedPathCheck]),
    /// Checks each of the rule's groups and kinds that is not known.
    UnresolvedNames(&'static [NameCheck]),
    /// Checks each request that the rule needs and would miss. It needs a policy document.
    MissedRequests(&'static [RequestCheck]),
}

/// Where a pass gets the types of fields from.
#[derive(Clone, Copy)]
pub enum TypeSource {
    /// No schema. It is only known that labels and annotations are strings.
    NoSchema,
    /// The schemas of the rule's kinds. The pass is skipped if one of them has none, because any path
    /// may be meant for that kind.
    RuleKinds,
    /// The schema of the object that a condition looks up. Other conditions are skipped.
    LookedUpKind,
}

impl Pass {
    /// The lints that it runs.
    pub fn lints(&self) -> Vec<Lint> {
        fn lints_of<F>(checks: &[(Lint, F)]) -> Vec<Lint> {
            checks.iter().map(|(lint, _)| *lint).collect()
        }
        match self {
            Pass::Rule(checks) => lints_of(checks),
            Pass::Conditions(_, checks) => lints_of(checks),
            Pass::Transitions(_, checks) => lints_of(checks),
            Pass::Entries(options, paths) => [lints_of(options), lints_of(paths)].concat(),
            Pass::UnresolvedNames(checks) => lints_of(checks),
            Pass::MissedRequests(checks) => lints_of(checks),
        }
    }

    /// Runs its checks on one rule.
    pub fn run(&self, context: &RuleContext<'_>, reporter: &mut Reporter<'_>) {
        match *self {
            Pass::Rule(checks) => {
                for (lint, check) in checks {
                    reporter(*lint, &|report| check(context, report));
                }
            }
            Pass::Conditions(source, checks) => check_conditions(context, source, checks, reporter),
            Pass::Transitions(source, checks) => {
                for (location, mismatch) in transition_mismatches(context, source) {
                    for (lint, check) in checks {
                        reporter(*lint, &|report| check(&location, &mismatch, report));
                    }
                }
            }
            Pass::Entries(options, paths) => {
                for entry in entries(context) {
                    for (lint, check) in options {
                        reporter(*lint, &|report| check(context, &entry, report));
                    }
                    for path in ordered_paths(context, &entry) {
                        for (lint, check) in paths {
                            reporter(*lint, &|report| check(&path, report));
                        }
                    }
                }
            }
            Pass::UnresolvedNames(checks) => {
                for name in &context.names.unresolved {
                    for (lint, check) in checks {
                        reporter(*lint, &|report| check(context, name, report));
                    }
                }
            }
            Pass::MissedRequests(checks) => {
                for missed in webhook_gaps::missed_requests(context) {
                    for (lint, check) in checks {
                        reporter(*lint, &|report| check(context, &missed, report));
                    }
                }
            }
        }
    }
}

fn check_conditions(
    context: &RuleContext<'_>,
    source: TypeSource,
    checks: &[ConditionCheck],
    reporter: &mut Reporter<'_>,
) {
    for when in context.rule.when_clauses() {
        let entry_paths = when.paths.unwrap_or_default();
        for (index, condition) in when.conditions.iter().enumerate() {
            let Some((start_schemas, type_mismatch)) =
                type_check(context, source, condition, entry_paths)
            else {
                continue;
            };
            let condition = ConditionContext {
                condition,
                location: when.location(index),
                when: &when,
                is_last: index + 1 == when.conditions.len(),
                start_schemas,
                type_mismatch,
            };
            for (lint, check) in checks {
                reporter(*lint, &|report| check(context, &condition, report));
            }
        }
    }
}

/// The schemas at which a condition's path starts, and its type mismatch if it has one. `None` if a
/// pass with this source of types skips the condition.
fn type_check<'a>(
    context: &RuleContext<'a>,
    source: TypeSource,
    condition: &Condition,
    entry_paths: &[Path],
) -> Option<(Vec<Schema<'a>>, Option<TypeMismatch>)> {
    match source {
        TypeSource::NoSchema => Some((Vec::new(), types::label_mismatch(condition))),
        TypeSource::RuleKinds if !context.names.all_have_schemas => None,
        TypeSource::RuleKinds => {
            let starts = match condition.object {
                Some(_) => Vec::new(),
                None => start_schemas(&condition.subject, entry_paths, &context.schemas),
            };
            let mismatch = types::subject_mismatch(condition, &starts).or_else(|| {
                types::operand_mismatch(condition, &starts, entry_paths, &context.schemas)
            });
            Some((starts, mismatch))
        }
        TypeSource::LookedUpKind => {
            let target = &condition.object.as_ref()?.target;
            let (group, version) = split_api_version(&target.api_version);
            let starts = vec![
                context
                    .catalog
                    .version(group, version, &target.kind)?
                    .schema(),
            ];
            let mismatch = types::subject_mismatch(condition, &starts);
            Some((starts, mismatch))
        }
    }
}

fn transition_mismatches(
    context: &RuleContext<'_>,
    source: TypeSource,
) -> Vec<(Location, TypeMismatch)> {
    match source {
        TypeSource::NoSchema => types::transition_mismatches(context.rule, FieldTypes::of_label),
        TypeSource::RuleKinds if context.names.all_have_schemas => {
            types::transition_mismatches(context.rule, |path| {
                FieldTypes::unless_label(&context.schemas, path)
            })
        }
        TypeSource::RuleKinds | TypeSource::LookedUpKind => Vec::new(),
    }
}

/// The rule's entries, without those whose paths are all unknown: their options cannot be checked.
fn entries<'a>(context: &RuleContext<'a>) -> Vec<EntryContext<'a>> {
    let mut entries = Vec::new();
    if !context.names.all_have_schemas {
        return entries;
    }
    for check in context.rule.checks() {
        for (index, entry) in check.entries().enumerate() {
            let paths = entry.paths.iter();
            let selected: Vec<_> = paths
                .flat_map(|path| follow(&context.schemas, path.steps()))
                .collect();
            if !selected.is_empty() {
                entries.push(EntryContext {
                    entry,
                    location: check.location(index),
                    schemas: selected.iter().map(|field| field.schema).collect(),
                    parent_schemas: selected.iter().filter_map(|field| field.parent).collect(),
                });
            }
        }
    }
    entries
}

fn ordered_paths<'a>(context: &RuleContext<'a>, entry: &EntryContext<'a>) -> Vec<OrderedPath<'a>> {
    let facts = &entry.entry;
    if !facts.needs_order || facts.equivalence.compare.orders_strings() {
        return Vec::new();
    }
    let ordered_path = |path: &'a Path| OrderedPath {
        path,
        location: entry.location.clone(),
        schemas: schemas_at(&context.schemas, path.steps()),
    };
    facts.paths.iter().map(ordered_path).collect()
}
