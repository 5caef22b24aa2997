//! Finds an exception with `allow` or `warn`, where a validation rule in the kind's CRD refuses a change
//! that `createOnly` or `forbidden` would refuse too. The API server applies the CRD's rule after the
//! policy, and to everyone, so the exception does not let that change through.
//!
//! **Fix:** Take the rule out of the CRD. If the exception is meant for other fields, accept the finding.
//!
//! This lint needs `--crd`, and knows the rules that [`derive`](derive.md#what-is-not-translated) can
//! translate. It compares fields and kinds of change, but not the conditions or `transitions` of either
//! side.

use std::collections::BTreeSet;

use field_guard_apiserver::truncate;
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Allow, Check, Location, Rule, RulePath};

use crate::lint::context::RuleContext;
use crate::lint::crd_rules::CrdRefusal;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::guarded_paths::entries_guarding;
use crate::lint::paths;

pub(super) const LINT: Lint = Lint::warning("crd-refuses", Topic::ApiServer, 8);

/// How much of a CEL expression the message quotes.
const MAX_EXPRESSION_BYTES: usize = 160;

/// What a CRD refuses under one entry. An entry such as `spec` may cover many of the CRD's rules, and
/// gets one diagnostic.
struct EntryOverlap<'a> {
    location: Location,
    first: &'a CrdRefusal,
    fields: BTreeSet<&'a Path>,
}

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    if !rule.action.can_deny() {
        return;
    }
    let Some(exception) = context
        .settings
        .exceptions_of(rule)
        .find(|exception| !exception.action.can_deny())
    else {
        return;
    };
    for kind in context.kinds.iter().filter(|kind| kind.is_served) {
        let refusals = context.crd_rules.refusals(kind);
        for EntryOverlap {
            location,
            first,
            fields,
        } in overlaps_by_entry(rule, &refusals)
        {
            let others = match fields.len() - 1 {
                0 => String::new(),
                1 => "; the same goes for 1 other field".to_owned(),
                count => format!("; the same goes for {count} other fields"),
            };
            let message = format!(
                "the exception {} admits changes of {} that the CRD of {} still refuses, by its rule {}{others}",
                quoted(&exception.name),
                first.field,
                kind.name,
                quoted(&truncate(&first.expression, MAX_EXPRESSION_BYTES)),
            );
            report.at(
                location,
                message,
                "take that rule out of the CRD, so that the policy alone decides",
            );
        }
    }
}

fn overlaps_by_entry<'a>(rule: &Rule, refusals: &'a [CrdRefusal]) -> Vec<EntryOverlap<'a>> {
    let mut overlaps: Vec<EntryOverlap<'_>> = Vec::new();
    for refusal in refusals {
        let Some(location) = entry_refusing(rule, &refusal.field, refusal.change) else {
            continue;
        };
        match overlaps
            .iter_mut()
            .find(|overlap| overlap.location == location)
        {
            Some(overlap) => {
                overlap.fields.insert(&refusal.field);
            }
            None => overlaps.push(EntryOverlap {
                location,
                first: refusal,
                fields: [&refusal.field].into(),
            }),
        }
    }
    overlaps
}

/// An entry that may refuse a change of a field. The change is given as the word that would allow it.
fn entry_refusing(rule: &Rule, field: &Path, change: Allow) -> Option<Location> {
    let field_depth = paths::depth(field);
    let (above, below): (Vec<_>, Vec<_>) = entries_guarding(rule, field)
        .into_iter()
        .partition(|entry| paths::depth(entry.path) <= field_depth);

    // The deepest entry with no `when` takes precedence over all that are above it.
    let unconditional = above.iter().filter(|entry| entry.when.is_empty());
    let deciding_depth = unconditional
        .map(|entry| paths::depth(entry.path))
        .max()
        .unwrap_or(0);
    for entry in above
        .iter()
        .filter(|entry| paths::depth(entry.path) >= deciding_depth)
    {
        // For an entry above the field, setting or removing the field is a change of its own value.
        let is_at_field = paths::depth(entry.path) == field_depth;
        let seen_as = if is_at_field || is_directed(change) {
            change
        } else {
            Allow::Change
        };
        if refuses(entry, seen_as) {
            return Some(entry.location());
        }
    }

    // Whatever an entry below the field refuses is a change of the field's value.
    if change != Allow::Change {
        return None;
    }
    below
        .iter()
        .find(|entry| refuses(entry, Allow::Change) || refuses(entry, Allow::Unset))
        .map(RulePath::location)
}

fn refuses(entry: &RulePath<'_>, change: Allow) -> bool {
    match entry.check {
        Some(Check::CreateOnly(entries)) => {
            let allowed = &entries[entry.entry].allow;
            !(allowed.contains(&change)
                || (is_directed(change) && allowed.contains(&Allow::Change)))
        }
        Some(Check::Forbidden(_)) => !matches!(change, Allow::Unset | Allow::Remove),
        _ => false,
    }
}

fn is_directed(change: Allow) -> bool {
    matches!(change, Allow::Increase | Allow::Decrease)
}
