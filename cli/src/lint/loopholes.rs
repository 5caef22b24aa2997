//! Ways around a rule: the scale subresource, and a condition that a writer can lift.

use field_guard_policy::internal::{Action, Condition, Glob, Path, Rule, Source, any_matches};
use field_guard_policy::{Cluster, ObjectRef, validate};
use serde_json::{Value, json};

use super::{Review, key};
use crate::kinds::Plural;

pub fn review(review: &mut Review<'_>) {
    scale(review);
    for (index, condition) in review.rule.when.iter().enumerate() {
        unquoted_values(review, index, condition);
        liftable_condition(review, index, condition);
    }
}

/// Whether another rule judges all that this one selects, at least as strictly.
fn stands_in(other: &Rule, rule: &Rule) -> bool {
    let covers =
        |theirs: &[Glob], ours: &[Glob]| ours.iter().all(|it| any_matches(theirs, &it.to_string()));
    let covers_optional = |theirs: &Option<Vec<Glob>>, ours: &Option<Vec<Glob>>| {
        let all = ["*".to_owned().into()];
        covers(
            theirs.as_deref().unwrap_or(&all),
            ours.as_deref().unwrap_or(&all),
        )
    };
    other.when.is_empty()
        && (other.action == rule.action || matches!(other.action, Action::Deny | Action::Revert))
        && covers(&other.api_groups, &rule.api_groups)
        && covers_optional(&other.api_versions, &rule.api_versions)
        && covers_optional(&other.namespaces, &rule.namespaces)
        && covers_optional(&other.names, &rule.names)
}

/// Asks the policy itself whether a rule's checks stop a change at a path.
fn stops(review: &Review<'_>, rule: usize, path: &Path, old: Value, new: Value) -> bool {
    struct NoCluster;
    impl Cluster for NoCluster {
        fn get(&mut self, _: &ObjectRef) -> Result<(), String> {
            Err(String::new())
        }
    }
    let (Some(keys), Some(rules)) = (path.plain_keys(), review.policy.source.get("rules")) else {
        return false;
    };
    let written = rules.tree.items()[rule].to_json();
    let object = |value| {
        keys.iter()
            .rev()
            .fold(value, |inner, key| json!({*key: inner}))
    };
    // `ownership` comes along because a mutable path may need it; with no managedFields it is idle.
    let probe = json!({
        "settings": {"rules": [{
            "name": "probe", "apiGroups": "*", "kinds": "*", "denyDelete": true,
            "createOnly": written["createOnly"], "forbidden": written["forbidden"],
            "ownership": written["ownership"], "mutable": written["mutable"],
        }]},
        "request": {"operation": "UPDATE", "kind": {"kind": "Probe"}, "oldObject": object(old), "object": object(new)},
    });
    !validate(probe.to_string().as_bytes(), &mut NoCluster).accepted
}

fn freezes_count(review: &Review<'_>, rule: usize, path: &Path) -> bool {
    // Scale requests meet no other check.
    let mut frozen = review.policy.settings.rules[rule]
        .create_only
        .iter()
        .flat_map(|it| &it.path);
    frozen.any(|it| it.overlaps(path))
        && [(1, 2), (2, 1)]
            .into_iter()
            .any(|(old, new)| stops(review, rule, path, json!(old), json!(new)))
}

fn scale(review: &mut Review<'_>) {
    let Review {
        rule,
        index,
        catalog,
        policy,
        ..
    } = *review;
    if let Some(path) = rule.scale.as_ref().map(|it| it.replicas_path())
        && !freezes_count(review, index, &path)
    {
        let problem = format!(
            "scale requests are judged as a change at {path}, which createOnly lets through"
        );
        review.report(
            key("scale"),
            problem,
            format!("add {path} to createOnly, or correct replicasPath"),
        );
    }

    let selected = catalog.selected_by(rule);
    let known = selected.iter().filter_map(|it| {
        Some((
            it.name.clone(),
            Plural::known(&it.plural),
            it.replicas_path.clone()?,
        ))
    });
    // With no schema, only a path that names the usual field suggests that the kind scales.
    let usual = rule
        .create_only
        .iter()
        .flat_map(|it| &it.path)
        .find(|it| it.to_string() == "spec.replicas");
    let unknown = rule
        .kinds
        .iter()
        .filter_map(|it| it.literal())
        .filter(|name| selected.iter().all(|it| it.name != *name));
    let unknown = unknown
        .filter_map(|name| Some((name.to_owned(), catalog.plural("", name), usual?.clone())));
    for (kind, plural, path) in known.chain(unknown) {
        let judges_scale = |(other_index, other): (usize, &Rule)| {
            other.scale.as_ref().is_some_and(|scale| {
                let is_named = |it: &str| plural.may_be(it);
                (any_matches(&scale.resources, &plural.text)
                    || scale
                        .resources
                        .iter()
                        .filter_map(|it| it.literal())
                        .any(is_named))
                    && scale.replicas_path() == path
                    && (other_index == index || stands_in(other, rule))
                    && freezes_count(review, other_index, &path)
            })
        };
        if freezes_count(review, index, &path)
            && !policy.settings.rules.iter().enumerate().any(judges_scale)
        {
            let setting = format!(
                "scale: {{resources: [{}], replicasPath: {path}}}",
                plural.text
            );
            let fix = match rule.when.is_empty() {
                true => format!("write {setting}, or make {path} mutable"),
                false => format!("add a rule with no when and {setting}, or make {path} mutable"),
            };
            review.report(
                key("createOnly"),
                format!("{path} of {kind} is frozen, but kubectl scale can still change it"),
                fix,
            );
        }
    }
}

fn is_label_or_annotation(path: &Path) -> bool {
    matches!(
        path.plain_keys().as_deref(),
        Some(["metadata", "labels" | "annotations", _])
    )
}

fn unquoted_values(review: &mut Review<'_>, index: usize, condition: &Condition) {
    let mut values = condition.one_of.iter().chain(&condition.not_in).flatten();
    if is_label_or_annotation(&condition.path) && values.any(|it| it.root().text().is_none()) {
        let problem = format!(
            "{} is always a string, and equals no boolean or number",
            condition.path
        );
        review.report(
            key("when").index(index),
            problem,
            "put the values in quotes".into(),
        );
    }
}

fn liftable_condition(review: &mut Review<'_>, index: usize, condition: &Condition) {
    let path = &condition.path;
    if !is_label_or_annotation(path) {
        return;
    }
    let (set, unset, change) = (
        (Value::Null, json!("a")),
        (json!("a"), Value::Null),
        (json!("a"), json!("b")),
    );
    let (verb, ways_out) = match (&condition.one_of, condition.exists) {
        (Some(_), _) => ("remove or change", vec![unset, change]),
        (_, Some(true)) => ("remove", vec![unset]),
        (_, Some(false)) => ("set", vec![set]),
        (None, None) => ("set or change", vec![set, change]),
    };
    let protects = |(other_index, other): (usize, &Rule)| {
        let has_kind = |kind: &Glob| any_matches(&other.kinds, &kind.to_string());
        let is_in_force = match other_index == review.index {
            // Read from the incoming object, the condition is lifted before the rule could object.
            true => condition.from == Source::Stored,
            false => stands_in(other, review.rule) && review.rule.kinds.iter().all(has_kind),
        };
        is_in_force
            && other.paths().any(|it| it.path.overlaps(path))
            && ways_out
                .iter()
                .all(|(old, new)| stops(review, other_index, path, old.clone(), new.clone()))
    };
    if !review
        .policy
        .settings
        .rules
        .iter()
        .enumerate()
        .any(protects)
    {
        let whose = if condition.from == Source::Stored {
            "this rule's"
        } else {
            "another rule's"
        };
        let problem =
            format!("anyone who may update the object can {verb} {path}, and so turn the rule off");
        review.report(
            key("when").index(index),
            problem,
            format!("add {path} to {whose} createOnly"),
        );
    }
}
