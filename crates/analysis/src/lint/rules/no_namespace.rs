//! Finds a rule that names the kind Namespace, and takes an object's `name` from `metadata.namespace`.
//! A Namespace does not have that field, so nothing is looked up and the tested path is always unset.
//!
//! **Fix:** Give Namespaces a rule of their own. Read their labels directly, and name any other object
//! by `metadata.name`.

use field_guard_policy::glob::Glob;
use field_guard_policy::names::is_its_own_namespace;
use field_guard_policy::settings::{Rule, WhenClause};

use crate::lint::conditions::reads_metadata_field;
use crate::lint::context::{ConditionContext, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::paths;

pub(super) const LINT: Lint = Lint::error("no-namespace", Topic::OtherObjects, 1);

pub(super) fn check(
    context: &RuleContext<'_>,
    site: &ConditionContext<'_>,
    report: &mut Report<'_>,
) {
    let Some(object) = &site.condition.object else {
        return;
    };
    let is_named_by_namespace = object
        .name
        .operand()
        .is_some_and(|name| reads_metadata_field(name, "namespace"));
    if !is_named_by_namespace || !applies_to_namespaces(context.rule, site.when) {
        return;
    }
    let fix = if is_its_own_namespace(object.target.group(), &object.target.kind) {
        "give Namespaces a rule of their own, whose condition has no object"
    } else {
        "give Namespaces a rule of their own, with name: {path: metadata.name}"
    };
    report.at(
        site.location.clone(),
        "a Namespace has no metadata.namespace, so for that kind nothing is looked up, and the path is always unset",
        fix,
    );
}

fn applies_to_namespaces(rule: &Rule, when: &WhenClause<'_>) -> bool {
    let is_namespace = |kind: &Glob| kind.literal() == Some("Namespace");
    // In a rule with several kinds, an entry outside `metadata` may be meant for the other kinds alone.
    let is_for_any_kind = when.paths.is_none_or(|entry| {
        entry
            .iter()
            .any(|path| paths::starts_with_field(path, "metadata"))
    });
    rule.api_groups.matches("")
        && rule.kinds.iter().any(is_namespace)
        && (is_for_any_kind || rule.kinds.iter().all(is_namespace))
}
