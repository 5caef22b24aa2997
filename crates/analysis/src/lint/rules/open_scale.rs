//! Finds a guarded replica count that `kubectl scale` can still change. That command writes the `scale`
//! subresource, which bypasses `createOnly` in a rule with no `scale`, `forbidden`, and an `ownership`
//! entry that would stop kubectl.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! createOnly: [spec.replicas]
//! ```
//!
//! **Fix:** Guard the count with `createOnly` and `scale`, here `scale: {resources: [deployments]}`, and
//! add an exception for those who may scale. If a condition reads a field that a scale request lacks,
//! this takes a second rule: repeat the condition there, and have it
//! [look up the parent](../settings/checks.md#conditions-on-a-scale-request).

use field_guard_apiserver::kinds::{Plural, builtin};
use field_guard_policy::settings::Exception;

use crate::lint::conditions::{
    is_among, reads_field, reads_name_or_namespace, reads_only, reads_only_stored, tests_same_as,
};
use crate::lint::edit::Edit;
use crate::lint::prelude::*;
use crate::lint::replica_counts::{checks_scale_of, replicas_path, sample_changes, scale_check};
use crate::lint::rule_index::InstalledRule;
use crate::lint::scenario::{Scenario, always_refuses, any_check, surely_holds};
use crate::lint::selection::is_as_wide_and_strict;

pub(super) const LINT: Lint = Lint::error("open-scale");

/// The field manager of `kubectl scale`.
const SCALE_MANAGER: &str = "kubectl";

/// A kind that has a `scale` subresource.
struct ScalableKind {
    /// `None` for a kind with no schema.
    api_version: Option<String>,
    name: String,
    plural: Plural,
    /// The field that a scale request changes.
    count: Path,
}

pub(super) fn check(context: &RuleContext<'_>) {
    for kind in scalable_kinds(context) {
        check_kind(context, &kind);
    }
}

/// The rule's kinds that have a `scale` subresource, or that seem to.
fn scalable_kinds(context: &RuleContext<'_>) -> Vec<ScalableKind> {
    let mut scalable = Vec::new();
    for kind in &context.kinds {
        if let Some(count) = &kind.replicas_path {
            let api_version = kube_core::GroupVersion::gv(&kind.group, &kind.version).api_version();
            scalable.push(ScalableKind {
                api_version: Some(api_version),
                name: kind.name.clone(),
                plural: Plural::known(&kind.plural),
                count: count.clone(),
            });
        }
    }

    // With no schema, only a path that names the usual field suggests that the kind scales.
    let mut entries = context.rule.checks().flat_map(|check| check.entries());
    if let Some(count) = builtin::usual_replicas_path()
        && entries.any(|entry| entry.paths.contains(&count))
    {
        for name in context.rule.kinds.iter().filter_map(Glob::literal) {
            if context.kinds.iter().all(|kind| kind.name != name) {
                scalable.push(ScalableKind {
                    api_version: None,
                    name: name.to_owned(),
                    plural: context.catalog.plural("", name),
                    count: count.clone(),
                });
            }
        }
    }
    scalable
}

/// Reports the first entry that refuses a change of the count which no rule refuses in a scale request.
fn check_kind(context: &RuleContext<'_>, kind: &ScalableKind) {
    let (rule, name, count) = (context.rule, &kind.name, &kind.count);
    let guards = scale_guards(context, kind);
    let known = |condition: &Condition| is_among(condition, &rule.when).then_some(true);
    for scenario in Scenario::all(rule, &[count], &known) {
        for edit in sample_changes(count) {
            let check = scenario.refusing_check(&edit, any_check);
            let location = match check {
                Some(check) => scenario.entry_for(check, count),
                None => scenario.entry_refusing_takeover(count, SCALE_MANAGER),
            };
            let refuses = |guard: &InstalledRule<'_>| refuses_scale(*guard, &scenario, &edit);
            let Some(location) = location.filter(|_| !guards.iter().any(refuses)) else {
                continue;
            };
            if !check.as_ref().is_some_and(scale_check) {
                return context.report(LINT).at(
                    location,
                    format!("kubectl scale can still change {count} of {name}, since only createOnly checks scale requests"),
                    format!("add a rule with createOnly: [{count}] and {}, and an exception for those who may scale", scale_key(kind)),
                );
            }
            let is_frozen = sample_changes(count).all(|edit| scenario.refuses(&edit, any_check));
            let state = if is_frozen { "frozen" } else { "restricted" };
            let add_scale = how_to_add_scale(rule, kind, is_frozen);
            return context.report(LINT).at(
                location,
                format!("{count} of {name} is {state}, but kubectl scale can still change it"),
                format!("{add_scale}, or make {count} mutable"),
            );
        }
    }
}

/// The `scale` key of a rule for a kind, in YAML.
fn scale_key(kind: &ScalableKind) -> String {
    let (resource, count) = (&kind.plural.text, &kind.count);
    format!("scale: {{resources: [{resource}], replicasPath: {count}}}")
}

/// The rules that check the scale requests for all of the rule's objects of a kind.
fn scale_guards<'a>(context: &RuleContext<'a>, kind: &ScalableKind) -> Vec<InstalledRule<'a>> {
    let (rule, policy_set) = (context.rule, context.policy_set);
    let resources = kind.plural.forms();
    // A Scale has no labels or annotations, so it cannot match an exception that requires some.
    let applies_to_scale =
        |exception: &&Exception| exception.labels.is_empty() && exception.annotations.is_empty();
    let mut guards = policy_set.scale_candidates(rule, &resources);
    guards.retain(|guard| {
        let is_checked = |resource: &String| checks_scale_of(guard.rule, resource);
        let loopholes = || policy_set.loopholes(*guard, rule);
        (guard.is_copy_of(rule) || is_as_wide_and_strict(guard.rule, rule))
            && replicas_path(guard.rule).as_ref() == Some(&kind.count)
            && resources.iter().any(is_checked)
            && !loopholes().iter().any(applies_to_scale)
    });
    guards
}

/// Whether a guard is sure to refuse an edit in a scale request, in one scenario of the checked rule.
fn refuses_scale(guard: InstalledRule<'_>, scenario: &Scenario<'_>, edit: &Edit<'_>) -> bool {
    if guard.is_copy_of(scenario.rule) {
        return scenario.refuses(edit, scale_check);
    }
    // In a scale request, a condition reads the parent's fields by looking the parent up.
    let known =
        |theirs: &Condition| scenario.decides(|own| tests_same_as(theirs, own, scenario.rule));
    surely_holds(&guard.rule.when, &known) && always_refuses(guard.rule, edit, scale_check, &known)
}

/// How to have scale requests checked too. `is_frozen` says whether the rule refuses every change.
fn how_to_add_scale(rule: &Rule, kind: &ScalableKind, is_frozen: bool) -> String {
    let (count, scale) = (&kind.count, scale_key(kind));
    if reads_only_scale_fields(rule, count) {
        return format!("write {scale}");
    }
    let entry = if is_frozen {
        format!("createOnly: [{count}]")
    } else {
        format!("the same createOnly entry for {count}")
    };
    match fields_to_look_up(rule, count) {
        Some(fields) => format!(
            "add a rule with {entry} and {scale}, and the same conditions; in each condition on {}, add object: {{apiVersion: {}, kind: {}, name: {{path: metadata.name}}}} and remove any from: stored or from: incoming",
            join(fields, " or "),
            kind.api_version.as_deref().unwrap_or("GROUP/VERSION"),
            kind.name,
        ),
        None => format!(
            "add a rule with {entry} and {scale}; omit the conditions that a scale request cannot decide, which makes it stricter than this rule"
        ),
    }
}

/// Whether all that a rule reads is in a scale request, so that the rule itself can have `scale`.
fn reads_only_scale_fields(rule: &Rule, count: &Path) -> bool {
    let is_in_request = |operand: &Operand| is_in_scale_request(operand, count);
    let whens = rule.when_clauses();
    let mut conditions = whens.iter().flat_map(|when| when.conditions);
    let mut entries = rule.create_only.iter();
    conditions.all(|condition| reads_only(condition, is_in_request))
        && entries.all(|entry| entry.default_from.as_deref().is_none_or(is_in_request))
}

/// The fields that a rule's conditions read and a scale request lacks. `None` unless there are some,
/// and each could be read by looking the parent up.
fn fields_to_look_up<'r>(rule: &'r Rule, count: &Path) -> Option<Vec<&'r Path>> {
    let covers_count = |paths: &[Path]| paths.iter().any(|path| path.overlaps(count));
    let mut whens = rule.when_clauses();
    whens.retain(|when| when.paths.is_none_or(covers_count));
    let mut fields = Vec::new();
    for condition in whens.iter().flat_map(|when| when.conditions) {
        if reads_only(condition, |operand| is_in_scale_request(operand, count)) {
            continue;
        }
        let can_be_looked_up = condition.subject.reads_own_object()
            && condition.operand().is_none()
            && reads_only_stored(condition)
            && !condition.reads_item();
        if !can_be_looked_up {
            return None;
        }
        if !fields.contains(&&condition.subject.path) {
            fields.push(&condition.subject.path);
        }
    }
    (!fields.is_empty()).then_some(fields)
}

/// Whether an operand reads the name, the namespace or the count, which is all that a scale request has.
fn is_in_scale_request(operand: &Operand, count: &Path) -> bool {
    operand.starts_at_request() || reads_name_or_namespace(operand) || reads_field(operand, count)
}
