//! Finds `notIn`, `notMatches`, `notSameAs` or `exists: false` on a path that enters a list without
//! brackets. Such a path selects a field of every item, and any one item makes the condition fail. So
//! a user can turn the rule off by adding an item.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! when: [{path: spec.containers.name, notIn: [debug]}]
//! createOnly: [spec.tolerations]
//! ```
//!
//! **Fix:** Name one item, as in `containers[name=app]`, or test each with `item` in an entry's `when`.
//! Write `[*]` if you do mean every item.

use crate::lint::context::{ConditionContext, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::types::{ImplicitListPath, negated_list_path};

pub(super) const LINT: Lint = Lint::error("any-item", Topic::Conditions, 6);

pub(super) fn check(_: &RuleContext<'_>, site: &ConditionContext<'_>, report: &mut Report<'_>) {
    if let Some(path) = negated_list_path(site.condition, &site.start_schemas) {
        let ImplicitListPath {
            list,
            first_item,
            every_item,
        } = path;
        report.at(
            site.location.clone(),
            format!("{list} is a list, so any one item of it can make the condition fail"),
            format!("name one item, by a key or as in {first_item}; test each on its own, with item in an entry's when; or write {every_item} if this is meant"),
        );
    }
}
