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
use field_guard_policy::glob::Glob;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Exception, Location, Operand, OperandStart, Rule};

use crate::lint::conditions::{
    are_equivalent, is_among, is_lookup_of, looks_up_own_object, reads_name_or_namespace,
    reads_only_stored,
};
use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::edit::Edit;
use crate::lint::replica_counts::{checks_scale_of, replicas_path, sample_changes, scale_check};
use crate::lint::rule_index::InstalledRule;
use crate::lint::scenario::{Scenario, always_refuses, any_check, surely_holds};
use crate::lint::selection::is_as_wide_and_strict;
use crate::lint::wording::join;

pub(super) const LINT: Lint = Lint::error("open-scale", Topic::ReplicaCounts, 1);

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

/// An entry that would refuse a change of the count, and that a scale request bypasses.
struct BypassedEntry {
    location: Location,
    /// Whether its check would run on scale requests, if the rule had `scale`.
    supports_scale: bool,
    /// Whether it refuses every change, and not only some.
    is_frozen: bool,
}

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    for kind in scalable_kinds(context) {
        let Some(entry) = find_bypassed_entry(context, &kind) else {
            continue;
        };
        let ScalableKind { name, count, .. } = &kind;
        if entry.supports_scale {
            let state = if entry.is_frozen {
                "frozen"
            } else {
                "restricted"
            };
            report.at(
                entry.location,
                format!("{count} of {name} is {state}, but kubectl scale can still change it"),
                format!(
                    "{}, or make {count} mutable",
                    how_to_add_scale(context.rule, &kind, entry.is_frozen)
                ),
            );
        } else {
            report.at(
                entry.location,
                format!("kubectl scale can still change {count} of {name}, since only createOnly checks scale requests"),
                format!("add a rule with createOnly: [{count}] and {}, and an exception for those who may scale", kind.scale_key()),
            );
        }
    }
}

impl ScalableKind {
    /// The `scale` key of a rule for this kind, in YAML.
    fn scale_key(&self) -> String {
        format!(
            "scale: {{resources: [{}], replicasPath: {}}}",
            self.plural.text, self.count
        )
    }
}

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

/// The first entry that refuses a change of the count which no rule refuses in a scale request.
fn find_bypassed_entry(context: &RuleContext<'_>, kind: &ScalableKind) -> Option<BypassedEntry> {
    let (rule, count) = (context.rule, &kind.count);
    let guards = scale_guards(context, kind);
    let known = |condition: &Condition| is_among(condition, &rule.when).then_some(true);
    for scenario in Scenario::all(rule, &[count], &known) {
        for edit in sample_changes(count) {
            let check = scenario.refusing_check(&edit, any_check);
            let location = match check {
                Some(check) => scenario.entry_for(check, count),
                None => scenario.entry_refusing_takeover(count, SCALE_MANAGER),
            };
            if let Some(location) = location
                && !guards
                    .iter()
                    .any(|guard| refuses_scale(*guard, &scenario, &edit))
            {
                return Some(BypassedEntry {
                    location,
                    supports_scale: check.as_ref().is_some_and(scale_check),
                    is_frozen: sample_changes(count).all(|edit| scenario.refuses(&edit, any_check)),
                });
            }
        }
    }
    None
}

/// The rules that check the scale requests for all of the rule's objects of a kind.
fn scale_guards<'a>(context: &RuleContext<'a>, kind: &ScalableKind) -> Vec<InstalledRule<'a>> {
    let RuleContext {
        rule, policy_set, ..
    } = *context;
    let resources = kind.plural.forms();
    // A Scale has no labels or annotations, so it cannot match an exception that requires some.
    let applies_to_scale =
        |exception: &&Exception| exception.labels.is_empty() && exception.annotations.is_empty();
    let mut guards = policy_set.scale_candidates(rule, &resources);
    guards.retain(|guard| {
        (guard.is_copy_of(rule) || is_as_wide_and_strict(guard.rule, rule))
            && replicas_path(guard.rule).as_ref() == Some(&kind.count)
            && resources
                .iter()
                .any(|resource| checks_scale_of(guard.rule, resource))
            && !policy_set
                .loopholes(*guard, rule)
                .iter()
                .any(applies_to_scale)
    });
    guards
}

/// Whether a guard is sure to refuse an edit in a scale request, in one scenario of the checked rule.
fn refuses_scale(guard: InstalledRule<'_>, scenario: &Scenario<'_>, edit: &Edit<'_>) -> bool {
    if guard.is_copy_of(scenario.rule) {
        return scenario.refuses(edit, scale_check);
    }
    // In a scale request, a condition reads the parent's fields by looking the parent up.
    let known = |theirs: &Condition| {
        scenario.decides(|own| {
            are_equivalent(theirs, own)
                || (looks_up_own_object(theirs, scenario.rule) && is_lookup_of(theirs, own))
        })
    };
    surely_holds(&guard.rule.when, &known) && always_refuses(guard.rule, edit, scale_check, &known)
}

fn how_to_add_scale(rule: &Rule, kind: &ScalableKind, is_frozen: bool) -> String {
    let (count, scale) = (&kind.count, kind.scale_key());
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
            "add a rule with {entry} and {scale}, and the same conditions, giving each on {} object: {{apiVersion: {}, kind: {}, name: {{path: metadata.name}}}} and no from",
            join(fields, " or "),
            kind.api_version.as_deref().unwrap_or("GROUP/VERSION"),
            kind.name,
        ),
        None => format!(
            "add a rule with {entry} and {scale}, leaving out what a scale request cannot tell, which guards more than this rule does"
        ),
    }
}

/// Whether all that a rule reads is in a scale request, so that the rule itself can have `scale`.
fn reads_only_scale_fields(rule: &Rule, count: &Path) -> bool {
    let conditions = rule
        .when_clauses()
        .into_iter()
        .flat_map(|when| when.conditions);
    let read = conditions
        .flat_map(|condition| condition.own_object_operands().map(|(_, operand)| operand));
    let defaults = rule
        .create_only
        .iter()
        .filter_map(|entry| entry.default_from.as_deref());
    read.chain(defaults)
        .all(|operand| is_in_scale_request(operand, count))
}

/// The fields that a rule's conditions read and a scale request lacks. `None` unless there are some,
/// and each could be read by looking the parent up.
fn fields_to_look_up<'r>(rule: &'r Rule, count: &Path) -> Option<Vec<&'r Path>> {
    let conditions = rule
        .when_clauses()
        .into_iter()
        .filter(|when| {
            when.paths
                .is_none_or(|paths| paths.iter().any(|path| path.overlaps(count)))
        })
        .flat_map(|when| when.conditions);
    let mut fields = Vec::new();
    for condition in conditions {
        if condition
            .own_object_operands()
            .all(|(_, operand)| is_in_scale_request(operand, count))
        {
            continue;
        }
        let can_be_looked_up = condition.object.is_none()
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
    reads_name_or_namespace(operand)
        || (operand.start == OperandStart::Root && operand.path == *count)
}
