//! What the API server and Kubewarden do that a policy is not told of, or cannot undo.

use field_guard_analysis::questions::prelude::*;
use std::collections::BTreeSet;

use field_guard_analysis::questions::NameOf;
use field_guard_policy::glob::Glob;
use field_guard_policy::path::Path;

use super::problem::ServerProblem;
use super::{Review, key};
use field_guard_apiserver::kinds::{Kind, builtin};

/// What a binding does to one field of a Pod, with the values as JSON.
struct BindingWrite {
    field: &'static str,
    old: Option<&'static str>,
    new: Option<&'static str>,
}

const SCHEDULED: &str =
    r#"[{"type": "PodScheduled", "status": "True", "lastTransitionTime": "b"}]"#;
const UNSCHEDULABLE: &str = r#"[{"type": "PodScheduled", "status": "False", "lastTransitionTime": "a",
    "reason": "Unschedulable", "message": "no node fits"}]"#;

const BINDING_WRITES: [BindingWrite; 4] = [
    BindingWrite {
        field: "spec.nodeName",
        old: None,
        new: Some(r#""node""#),
    },
    BindingWrite {
        field: "status.conditions",
        old: None,
        new: Some(SCHEDULED),
    },
    BindingWrite {
        field: "status.conditions",
        old: Some(UNSCHEDULABLE),
        new: Some(SCHEDULED),
    },
    BindingWrite {
        field: "status.nominatedNodeName",
        old: Some(r#""node""#),
        new: None,
    },
];

/// A change of a Service's type, and the fields that the API server then sets, all with values as JSON.
struct TypeChange {
    types: [&'static str; 2],
    defaults: &'static [(&'static str, &'static str)],
}

const TRAFFIC_POLICY: (&str, &str) = ("spec.externalTrafficPolicy", r#""Cluster""#);
const NODE_PORTS: (&str, &str) = ("spec.allocateLoadBalancerNodePorts", "true");

const TYPE_CHANGES: [TypeChange; 5] = [
    TypeChange {
        types: [r#""ClusterIP""#, r#""LoadBalancer""#],
        defaults: &[TRAFFIC_POLICY, NODE_PORTS],
    },
    TypeChange {
        types: [r#""ExternalName""#, r#""LoadBalancer""#],
        defaults: &[TRAFFIC_POLICY, NODE_PORTS],
    },
    TypeChange {
        types: [r#""ClusterIP""#, r#""NodePort""#],
        defaults: &[TRAFFIC_POLICY],
    },
    TypeChange {
        types: [r#""ExternalName""#, r#""NodePort""#],
        defaults: &[TRAFFIC_POLICY],
    },
    TypeChange {
        types: [r#""NodePort""#, r#""LoadBalancer""#],
        defaults: &[NODE_PORTS],
    },
];

pub fn review(review: &mut Review<'_>) {
    let kinds = review.catalog.selected_by(review.rule);
    if review.rule.selects_kind("", "v1", "Pod") {
        bindings(review);
    }
    exempt_kinds(review, &kinds);
    kubewardens_namespace(review);
    service_account_alias(review, &kinds);
    if review.rule.selects_kind("", "v1", "Service") {
        service_type(review);
    }
}

fn bindings(review: &mut Review<'_>) {
    let rule = review.rule;
    // Only a Pod with no node can be bound.
    let unset = &Vec::from_iter(path("spec.nodeName"));
    for BindingWrite { field, old, new } in BINDING_WRITES {
        if let Some(place) = path(field).and_then(|it| rule.guard_against(&it, old, new, unset)) {
            review.report(place, ServerProblem::Binding { field });
        }
    }
    let guard_of = |map| rule.guard_against_writing_into(&path(map)?, unset);
    let field = "metadata.annotations";
    if let Some(place) = guard_of(field) {
        review.report(place, ServerProblem::Binding { field });
    }
    if let Some(place) = guard_of("metadata.labels") {
        review.report(place, ServerProblem::BindingLabels);
    }
}

fn exempt_kinds(review: &mut Review<'_>, selected: &[&Kind]) {
    let Review { rule, catalog, .. } = *review;
    let is_exempt = |kind: &Kind| kind.group == builtin::EXEMPT_GROUP;
    let exempt = || selected.iter().filter(|it| is_exempt(it));
    if exempt().next().is_none() {
        return;
    }
    let all = catalog.matching(&[Glob::from("*")], &[Glob::from("*")]);
    // A glob that matches nothing else is as good as a name.
    let names_it = |globs: &[Glob], name: &str, name_of: fn(&Kind) -> &str| {
        let mut matching = globs.iter().filter(|glob| glob.matches(name));
        matching.any(|glob| {
            (all.iter().copied())
                .filter(|it| glob.matches(name_of(it)))
                .all(is_exempt)
        })
    };
    let named = exempt().filter(|kind| {
        names_it(rule.groups(), &kind.group, |it| &it.group)
            || names_it(rule.kinds(), &kind.name, |it| &it.name)
    });
    let kinds: BTreeSet<String> = named.map(|it| it.name.clone()).collect();
    let problem = match kinds.is_empty() {
        true => ServerProblem::ExemptByWildcard,
        false => ServerProblem::ExemptKinds(Vec::from_iter(kinds)),
    };
    review.report(key("kinds"), problem);
}

fn kubewardens_namespace(review: &mut Review<'_>) {
    if (review.policy.installation.as_ref()).is_some_and(|it| it.is_allowed_inside) {
        return;
    }
    let patterns = review.rule.patterns().into_iter();
    for pattern in patterns.filter(|it| it.name_of == NameOf::Namespace) {
        let mut usual = builtin::KUBEWARDEN_NAMESPACES.into_iter();
        if let Some(namespace) = usual.find(|it| pattern.glob.literal() == Some(it)) {
            review.report(
                pattern.location,
                ServerProblem::KubewardenNamespace(namespace),
            );
        }
    }
}

fn service_account_alias(review: &mut Review<'_>, selected: &[&Kind]) {
    let Review { peers, rule, .. } = *review;
    let built_in = selected.iter().filter(|it| it.is_built_in());
    let specs: BTreeSet<&str> = built_in
        .filter_map(|it| pod_template_spec(&it.name))
        .collect();
    for spec in specs {
        let field = path(&format!("{spec}.serviceAccountName"));
        let alias = path(&format!("{spec}.serviceAccount"));
        if let Some((field, alias)) = field.zip(alias)
            && let Some((place, gap)) = peers.alias_gap(rule, &field, &alias)
        {
            review.report(place, ServerProblem::ServiceAccountAlias(gap));
        }
    }
}

fn service_type(review: &mut Review<'_>) {
    let Review { peers, rule, .. } = *review;
    let left_by = |TypeChange { types, defaults }: &TypeChange| {
        let defaults = defaults
            .iter()
            .filter_map(|(field, value)| Some((path(field)?, *value)));
        peers.defaults_left_behind(rule, &path("spec.type")?, *types, &Vec::from_iter(defaults))
    };
    let (places, fields): (Vec<_>, Vec<_>) = TYPE_CHANGES.iter().filter_map(left_by).unzip();
    if let Some(place) = places.into_iter().next() {
        let fields = fields.into_iter().flatten().collect();
        review.report(place, ServerProblem::ServiceTypeDefaults(fields));
    }
}

/// A Pod is not among these: it gets its account when it is created, and can never change it.
fn pod_template_spec(kind: &str) -> Option<&'static str> {
    match kind {
        "DaemonSet"
        | "Deployment"
        | "Job"
        | "ReplicaSet"
        | "ReplicationController"
        | "StatefulSet" => Some("spec.template.spec"),
        "CronJob" => Some("spec.jobTemplate.spec.template.spec"),
        "PodTemplate" => Some("template.spec"),
        _ => None,
    }
}

fn path(text: &str) -> Option<Path> {
    text.parse().ok()
}
