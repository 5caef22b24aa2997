//! Finds a value such as `v1.30.*` in `in` or `notIn`. Those operators have no globs, so the field
//! would have to contain the `*` itself.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when: [{path: metadata.namespace, in: [prod-*]}]
//! createOnly: [data]
//! ```
//!
//! **Fix:** Use `matches` or `notMatches`.
//!
//! Real values can contain a `*` too. Unless the field is a label or a namespace, this lint skips a
//! lone `*`, a value that starts with `*.` or has a space, and fields with names like `host`, `path`
//! and `schedule`.

use field_guard_policy::json::JsonRef;

use crate::lint::conditions::literals;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("glob-value");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let path = &site.condition.subject.path;
    let mut values = literals(site.condition).filter_map(JsonRef::as_str);
    let Some(value) = values.find(|value| looks_like_glob(value, path)) else {
        return;
    };
    let fix = if site.condition.is_negated {
        "write notMatches instead of notIn"
    } else {
        "write matches instead of in"
    };
    let value = quoted(value);
    let message =
        format!("in and notIn do not expand globs, so {path} would have to be {value} itself");
    context.report(LINT).at(site.location(), message, fix);
}

/// Whether the `*` in a value is more likely meant as a wildcard than as part of the field's value.
fn looks_like_glob(value: &str, path: &Path) -> bool {
    // As in an RBAC rule, a wildcard host name or a cron schedule.
    let may_be_literal = value == "*"
        || value.starts_with("*.")
        || value.contains(char::is_whitespace)
        || paths::may_hold_patterns(path);
    value.contains('*') && (paths::holds_only_names(path) || !may_be_literal)
}
