//! Finds a rule that can revert a Service's `spec.type`, but not `externalTrafficPolicy` and
//! `allocateLoadBalancerNodePorts`. The API server sets those two for the new type. They stay behind
//! after the revert, and the write is refused with 422.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Service]
//! action: revert
//! createOnly: [spec.type]
//! ```
//!
//! **Fix:** Add both fields to `createOnly`.

use std::collections::BTreeSet;

use crate::lint::edit::{Edit, holds_when_unset};
use crate::lint::prelude::*;
use crate::lint::scenario::{Scenario, entry_that_may_refuse, revertible_check};

pub(super) const LINT: Lint = Lint::error("service-type-defaults");

/// A field that the API server sets, and its value as JSON.
type DefaultedField = (&'static str, &'static str);

const TRAFFIC_POLICY: DefaultedField = ("spec.externalTrafficPolicy", r#""Cluster""#);
const NODE_PORTS: DefaultedField = ("spec.allocateLoadBalancerNodePorts", "true");
const BOTH: &[DefaultedField] = &[TRAFFIC_POLICY, NODE_PORTS];

/// A Service's old type, its new type, and the fields that the API server then sets.
const TYPE_CHANGES: [(&str, &str, &[DefaultedField]); 5] = [
    ("ClusterIP", "LoadBalancer", BOTH),
    ("ExternalName", "LoadBalancer", BOTH),
    ("ClusterIP", "NodePort", &[TRAFFIC_POLICY]),
    ("ExternalName", "NodePort", &[TRAFFIC_POLICY]),
    ("NodePort", "LoadBalancer", &[NODE_PORTS]),
];

pub(super) fn check(context: &RuleContext<'_>) {
    if !context.rule.selects_kind("", "v1", "Service") || !context.may_revert() {
        return;
    }
    let service_type = paths::dotted("spec.type");
    let mut first_entry = None;
    let mut fields = BTreeSet::new();
    for (old, new, defaults) in TYPE_CHANGES {
        let (old, new) = (quoted(old), quoted(new));
        let change = Edit::new(&service_type, Some(&old), Some(&new));
        if let Some((location, left_behind)) = defaults_left_behind(context, &change, defaults) {
            first_entry.get_or_insert(location);
            fields.extend(left_behind);
        }
    }
    if let Some(location) = first_entry {
        let fields = join(fields, " and ");
        context.report(LINT).at(
            location,
            format!("a revert of spec.type leaves {fields} as the API server set it for the new type, so the write is refused with 422"),
            format!("add {fields} to createOnly, in an entry that does not allow set"),
        );
    }
}

/// The entry that may revert a change, and those of its defaults that no rule reverts along with it.
fn defaults_left_behind(
    context: &RuleContext<'_>,
    change: &Edit<'_>,
    defaults: &[DefaultedField],
) -> Option<(Location, Vec<Path>)> {
    let (rule, policy_set) = (context.rule, context.policy_set);
    let fields: Vec<Path> = defaults
        .iter()
        .map(|(field, _)| paths::dotted(field))
        .collect();
    let known = change.decides_or(|condition| holds_when_unset(condition, &fields));
    Scenario::possible(rule, change.field, &known).find_map(|scenario| {
        let location = scenario.refusing_entry(change, revertible_check)?;
        let mut left_behind = Vec::new();
        for (field, (_, value)) in fields.iter().zip(defaults) {
            let defaulting = Edit::new(field, None, Some(value));
            // An entry with a `when` of its own may well apply whenever it is needed.
            if entry_that_may_refuse(rule, &defaulting, revertible_check, &known).is_none()
                && !policy_set.another_rule_reverts(&scenario, &defaulting)
            {
                left_behind.push(field.clone());
            }
        }
        (!left_behind.is_empty()).then_some((location, left_behind))
    })
}
