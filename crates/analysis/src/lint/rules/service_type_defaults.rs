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

use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Condition, Location};

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::edit::{Edit, holds_when_unset};
use crate::lint::paths;
use crate::lint::scenario::{Scenario, entry_that_may_refuse, may_hold, revertible_check};
use crate::lint::wording::join;
use crate::rule_facts::may_revert;

pub(super) const LINT: Lint = Lint::error("service-type-defaults", Topic::ApiServer, 7);

/// A field that the API server sets, and its value as JSON.
type DefaultedField = (&'static str, &'static str);

const TRAFFIC_POLICY: DefaultedField = ("spec.externalTrafficPolicy", r#""Cluster""#);
const NODE_PORTS: DefaultedField = ("spec.allocateLoadBalancerNodePorts", "true");

/// A Service's old type, its new type, and the fields that the API server then sets.
const TYPE_CHANGES: [(&str, &str, &[DefaultedField]); 5] = [
    ("ClusterIP", "LoadBalancer", &[TRAFFIC_POLICY, NODE_PORTS]),
    (
        "ExternalName",
        "LoadBalancer",
        &[TRAFFIC_POLICY, NODE_PORTS],
    ),
    ("ClusterIP", "NodePort", &[TRAFFIC_POLICY]),
    ("ExternalName", "NodePort", &[TRAFFIC_POLICY]),
    ("NodePort", "LoadBalancer", &[NODE_PORTS]),
];

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    if !context.rule.selects_kind("", "v1", "Service")
        || !may_revert(context.settings, context.rule)
    {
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
        report.at(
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
    let rule = context.rule;
    let fields: Vec<Path> = defaults
        .iter()
        .map(|(field, _)| paths::dotted(field))
        .collect();
    let known = |condition: &Condition| {
        change
            .decides(condition)
            .or_else(|| holds_when_unset(condition, &fields))
    };
    if !may_hold(&rule.when, &known) {
        return None;
    }
    Scenario::all(rule, &[change.field], &known)
        .iter()
        .find_map(|scenario| {
            let check = scenario.refusing_check(change, revertible_check)?;
            let location = scenario.entry_for(check, change.field)?;
            let mut left_behind = Vec::new();
            for (field, (_, value)) in fields.iter().zip(defaults) {
                let defaulting = Edit::new(field, None, Some(value));
                // An entry with a `when` of its own may well apply whenever it is needed.
                if entry_that_may_refuse(rule, &defaulting, revertible_check, &known).is_none()
                    && !context
                        .policy_set
                        .another_rule_reverts(scenario, &defaulting)
                {
                    left_behind.push(field.clone());
                }
            }
            (!left_behind.is_empty()).then_some((location, left_behind))
        })
}
