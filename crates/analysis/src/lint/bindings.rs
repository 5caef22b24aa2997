//! What the lints about `pods/binding` share: whether a rule would refuse what a binding writes.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Location, Rule};

use super::edit::{ARBITRARY, Edit, example_of, holds_when_unset};
use super::guarded_paths::keys_named_in;
use super::paths;
use super::scenario::{Scenario, any_check, entry_that_may_refuse};

/// The fix for a rule that a binding bypasses.
pub fn fix(code: &str) -> String {
    format!(
        "use RBAC to let only schedulers create pods/binding and bindings, and then use --ignore {code}"
    )
}

/// The entry that may refuse an edit of a Pod that is not yet bound.
pub fn entry_refusing(rule: &Rule, edit: &Edit<'_>) -> Option<Location> {
    entry_that_may_refuse(rule, edit, any_check, &edit.decides_or(holds_while_unbound))
}

/// The entry that may refuse to let some key of a map of strings be set or overwritten, in a Pod that
/// is not yet bound.
pub fn entry_refusing_key_in(rule: &Rule, map: &Path) -> Option<Location> {
    let mut keys = keys_named_in(rule, map);
    for entry in &rule.escape_hatches {
        keys.extend(entry.reserved.iter().map(example_of));
    }
    keys.push(ARBITRARY.to_owned());

    let (one, another) = (Some(r#""a""#), Some(r#""b""#));
    keys.iter().find_map(|key| {
        let field = paths::child(map, key);
        entry_refusing(rule, &Edit::new(&field, None, one))
            .or_else(|| entry_refusing(rule, &Edit::new(&field, one, another)))
            .or_else(|| entry_refusing_takeover(rule, &field))
    })
}

/// The `ownership` entry that may refuse to let a binding take a field from its owner.
fn entry_refusing_takeover(rule: &Rule, field: &Path) -> Option<Location> {
    Scenario::possible(rule, field, &holds_while_unbound)
        .find_map(|scenario| scenario.entry_refusing_takeover(field, ARBITRARY))
}

/// Whether a condition holds for a Pod with no node, which is the only kind that can be bound.
fn holds_while_unbound(condition: &Condition) -> Option<bool> {
    holds_when_unset(condition, &[paths::dotted("spec.nodeName")])
}
