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

use crate::lint::prelude::*;
use crate::lint::types::negated_list_path;

pub(super) const LINT: Lint = Lint::error("any-item");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>, starts: &[Schema<'_>]) {
    if let Some(path) = negated_list_path(site.condition, starts) {
        context.report(LINT).at(
            site.location(),
            format!("{} is a list, so any one item of it can make the condition fail", path.list),
            format!("select one item by its key or position, as in {}; or test each item separately, with item in an entry's when; or write {} if this is intended", path.first_item, path.every_item),
        );
    }
}
