//! Which rules a request meets, and which exception.

use std::collections::BTreeMap;

use crate::glob::{Glob, any_matches, selects};
use crate::json::{Document, Node};
use crate::request::Request;
use crate::settings::{Condition, Exception, Rule, Source};
use crate::value::Equivalence;
use crate::walk::Spot;

pub fn rule_matches(rule: &Rule, request: &Request<'_>) -> bool {
    let (subject, names) = match &rule.scale {
        _ if !request.is_scale() => (request.kind, &rule.kinds),
        Some(scale) => (request.resource, &scale.resources),
        None => return false,
    };
    any_matches(names, subject.name)
        && any_matches(&rule.api_groups, subject.group)
        && selects(&rule.api_versions, subject.version)
        && (rule.namespaces.is_none() || selects(&rule.namespaces, request.namespace()))
        && (rule.names.is_none() || selects(&rule.names, request.name()))
        && rule.when.iter().all(|condition| holds(condition, request))
}

fn holds(condition: &Condition, request: &Request<'_>) -> bool {
    let object = match condition.from {
        Source::Stored => request.objects.old.or(request.objects.new),
        Source::Incoming => request.objects.latest(),
    };
    if object.is_none() {
        // A DELETE without its object: what cannot be ruled out is guarded.
        return true;
    }
    let print = |value: Node<'_>| Equivalence::default().fingerprint(value);
    let listed = condition.one_of.iter().chain(&condition.not_in).flatten();
    let listed: Vec<String> = listed.map(Document::root).map(print).collect();
    let (mut is_set, mut is_listed) = (false, false);
    Spot::select_in(object, &condition.path, |value| {
        is_set = true;
        is_listed |= !listed.is_empty() && listed.contains(&print(value));
    });
    match condition.exists {
        Some(wanted) => is_set == wanted,
        None => is_listed == condition.one_of.is_some(),
    }
}

pub fn exception_matches(exception: &Exception, request: &Request<'_>) -> bool {
    let carries = |map: &str, wanted: &BTreeMap<String, Glob>| {
        wanted.iter().all(|(key, glob)| {
            let value = request.metadata(map).and_then(|map| map.get(key)?.text());
            value.is_some_and(|value| glob.matches(value))
        })
    };
    let is_in = |groups: &Vec<Glob>| request.groups().any(|group| any_matches(groups, group));
    exception
        .dry_run
        .is_none_or(|wanted| wanted == request.dry_run)
        && selects(&exception.users, request.user)
        && exception.groups.as_ref().is_none_or(is_in)
        && exception
            .terminating
            .is_none_or(|wanted| wanted == request.is_terminating())
        && carries("labels", &exception.labels)
        && carries("annotations", &exception.annotations)
}
