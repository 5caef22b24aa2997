//! The linter: finds valid settings that can be bypassed, or that can never do what they say.
//!
//! Each lint is one file in `rules/`, with its check, its message and its documentation.
//! `rules/mod.rs` runs them, and says how to add one. The modules beside `rules/` hold the analysis
//! that several lints share.
//!
//! No lint restates what a rule does. It reads what the checks declare about themselves, or runs the
//! policy's checks on a small made-up request (see `scenario.rs`).

mod bindings;
mod conditions;
mod context;
mod crd_rules;
mod diagnostic;
mod edit;
mod editable_labels;
mod exceptions;
mod guarded_paths;
mod ignore;
mod label_edits;
mod label_values;
#[cfg(test)]
mod manual;
mod missing_paths;
mod names;

mod paths;
mod policy_index;
mod policy_set;
mod prelude;
mod replica_counts;
mod request_schema;
mod rule_index;
mod rules;
mod scenario;
mod selection;
#[cfg(test)]
mod tests;
mod types;
mod webhook_gaps;
mod webhook_index;
mod wording;

use std::cell::RefCell;

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use crate::policy::Policy;
use context::{PolicyContext, RuleContext};
use crd_rules::CrdRuleCache;
use policy_index::PolicyIndex;
use policy_set::PolicySet;

pub(crate) use conditions::looks_up_own_namespace;
pub use diagnostic::{Diagnostic, Lint, Severity};
pub use ignore::{Ignore, ParseIgnoreError};
pub use paths::NAMESPACE_NAME_LABEL;

/// Runs every lint on some policies. Their `field-guard/ignore` annotations are not read.
///
/// A rule that is in several policies of one installation gives each diagnostic once.
pub fn check(policies: &[Policy], catalog: &Catalog) -> Vec<Diagnostic> {
    let diagnostics = run_lints(&PolicyIndex::new(policies), catalog);
    diagnostic::deduplicate(diagnostics, policies)
}

/// Like [`check`], but marks the diagnostics that `ignores` or a policy's annotation accepts.
///
/// An item that matches no diagnostic gets a note. An invalid annotation is an error.
pub fn check_with_ignores(
    policies: &[Policy],
    catalog: &Catalog,
    ignores: &[Ignore],
    notes: &mut Notes,
) -> Result<Vec<Diagnostic>> {
    let index = PolicyIndex::new(policies);
    let mut diagnostics = run_lints(&index, catalog);
    ignore::mark_ignored(&mut diagnostics, ignores, &index, notes)?;
    Ok(diagnostic::deduplicate(diagnostics, policies))
}

/// The diagnostics of each policy in turn, with repeats.
fn run_lints(index: &PolicyIndex<'_>, catalog: &Catalog) -> Vec<Diagnostic> {
    let diagnostics = RefCell::default();
    let crd_rules = CrdRuleCache::default();
    for (position, policy) in index.policies.iter().enumerate() {
        let context = PolicyContext {
            policy,
            policy_set: PolicySet { index, position },
            catalog,
            diagnostics: &diagnostics,
        };
        for (rule_index, rule) in policy.settings.rules.iter().enumerate() {
            let catalog = catalog.narrowed_to(rule);
            rules::check_rule(&RuleContext::new(
                &context, rule_index, &catalog, &crd_rules,
            ));
        }
        rules::check_policy(&context);
    }
    diagnostics.into_inner()
}
