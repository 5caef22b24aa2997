//! Finds a near miss of a known resource in `scale.resources`. The rule does not see that resource's
//! scale requests.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! createOnly: [spec.replicas]
//! scale: {resources: [deployment]}
//! ```
//!
//! **Fix:** Correct the resource, here to `deployments`.

use crate::lint::names::is_near_miss;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("unknown-resource");

pub(super) fn check(context: &RuleContext<'_>) {
    let RuleContext { rule, catalog, .. } = *context;
    let Some(resources) = rule.scaled_resources() else {
        return;
    };
    for (index, resource) in resources.iter().enumerate() {
        let Some(name) = resource.literal() else {
            continue;
        };
        let named = catalog.matching(&rule.api_groups, std::slice::from_ref(resource));
        if named.iter().any(|kind| kind.plural == name) {
            continue;
        }
        let in_groups = catalog.matching(&rule.api_groups, &[Glob::from("*")]);
        let mut plurals = in_groups.iter().map(|kind| &kind.plural);
        if let Some(plural) = plurals.find(|plural| is_near_miss(plural, name)) {
            context.report(LINT).at(
                key("scale").key("resources").index(index),
                format!("there is no resource {resource}"),
                format!("did you mean {plural}?"),
            );
        }
    }
}
