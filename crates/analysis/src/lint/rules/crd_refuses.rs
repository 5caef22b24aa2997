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
use field_guard_policy::settings::{Allow, RulePath};

use crate::lint::crd_rules::CrdRefusal;
use crate::lint::guarded_paths::{entries_guarding, is_directed, refuses};
use crate::lint::paths::depth;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("crd-refuses");

/// How much of a CEL expression the message quotes.
const MAX_EXPRESSION_BYTES: usize = 160;

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    let mut exceptions = context.settings.exceptions_of(rule);
    let admitting = exceptions.find(|exception| !exception.action.can_deny());
    let Some(exception) = admitting.filter(|_| rule.action.can_deny()) else {
        return;
    };
    for kind in context.kinds.iter().filter(|kind| kind.is_served) {
        let refusals = context.crd_rules.refusals(kind);
        for (location, refusals) in group_by_entry(rule, &refusals) {
            let fields: BTreeSet<&Path> = refusals.iter().map(|refusal| &refusal.field).collect();
            let others = match fields.len() - 1 {
                0 => String::new(),
                1 => "; the same goes for 1 other field".to_owned(),
                count => format!("; the same goes for {count} other fields"),
            };
            let message = format!(
                "the exception {} admits changes of {} that the CRD of {} still refuses, by its rule {}{others}",
                quoted(&exception.name),
                refusals[0].field,
                kind.name,
                quoted(&truncate(&refusals[0].expression, MAX_EXPRESSION_BYTES)),
            );
            let fix = "remove that rule from the CRD, so that only the policy decides";
            context.report(LINT).at(location, message, fix);
        }
    }
}

/// What a CRD refuses under each entry. An entry such as `spec` may cover many of the CRD's rules, and
/// gets one diagnostic.
fn group_by_entry<'a>(rule: &Rule, all: &'a [CrdRefusal]) -> Vec<(Location, Vec<&'a CrdRefusal>)> {
    let mut groups: Vec<(Location, Vec<&CrdRefusal>)> = Vec::new();
    for refusal in all {
        if let Some(location) = entry_refusing(rule, &refusal.field, refusal.change) {
            match groups.iter_mut().find(|(entry, _)| *entry == location) {
                Some((_, refusals)) => refusals.push(refusal),
                None => groups.push((location, vec![refusal])),
            }
        }
    }
    groups
}

/// An entry that may refuse a change of a field. The change is given as the word that would allow it.
fn entry_refusing(rule: &Rule, field: &Path, change: Allow) -> Option<Location> {
    let field_depth = depth(field);
    let (above, below): (Vec<_>, Vec<_>) = entries_guarding(rule, field)
        .into_iter()
        .partition(|entry| depth(entry.path) <= field_depth);

    // The deepest entry with no `when` takes precedence over all that are above it.
    let unconditional = above.iter().filter(|entry| entry.when.is_empty());
    let deciding_depth = unconditional.map(|entry| depth(entry.path)).max();
    let is_deciding = |entry: &&RulePath<'_>| depth(entry.path) >= deciding_depth.unwrap_or(0);
    for entry in above.iter().filter(is_deciding) {
        // For an entry above the field, setting or removing the field is a change of its own value.
        let is_at_field = depth(entry.path) == field_depth;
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
