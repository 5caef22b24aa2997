//! Finds `sameKey` where the last wildcard of the condition's path, or of the entry's, is a `*` that
//! selects the items of a list. Those have no key, so the condition is always undecided.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! createOnly:
//!   - path: "spec.containers[name=*].image"
//!     when: [{path: status.containerStatuses.*.ready, sameKey: true, in: [true]}]
//! ```
//!
//! **Fix:** Select the items by their key, here `status.containerStatuses[name=*].ready`.

use super::item_by_position::{keyed_form, positional_list};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("same-key-on-list");

pub(super) fn check(context: &RuleContext<'_>, when: &WhenClause<'_>) {
    for site in ConditionContext::all_in(when) {
        for (location, operand) in site.operands() {
            if operand.same_key.is_none() {
                continue;
            }
            let own_path = Some(&operand.path).filter(|_| operand.reads_own_object());
            let mut paths = own_path.into_iter().chain(site.entry_paths());
            let list = paths.find_map(|path| positional_list(path, &context.schemas));
            if let Some((list, fields)) = list {
                context.report(LINT).at(
                    location,
                    format!("{list} is a list, and * gives its items no key, so sameKey cannot be decided"),
                    format!("select the items by a key, as in {}", keyed_form(&list, &fields)),
                );
            }
        }
    }
}
