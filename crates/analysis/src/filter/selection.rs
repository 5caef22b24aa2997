//! Tests for the requests that a rule selects: their kind, namespace, name, requester and conditions.

use crate::questions::{Expected, Interest, Precondition, Requester};
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;
use field_guard_policy::settings::{Bypass, Source};
use serde_json::Value;

use super::test::{Test, all, any, choice, exists, plain, with};
use super::text::{is_one_of, list, literal, may_match};
use super::values::Place;

// The API server leaves each of these out when it is empty.
const USER: &str = r#"request.?userInfo.?username.orValue("")"#;
const GROUPS: &str = "request.?userInfo.?groups.orValue([])";
const NAMESPACE: &str = r#"request.?namespace.orValue("")"#;
const SUBRESOURCE: &str = r#"request.?subResource.orValue("")"#;

/// The groups of a user who has more are not searched.
const MOST_GROUPS: u64 = 128;

pub fn is_for_its_kinds(rule: &Rule) -> Test {
    let versions = rule.versions();
    all([
        may_match("request.kind.kind", rule.kinds()),
        may_match("request.kind.group", rule.groups()),
        versions.map_or(Test::Always, |it| may_match("request.kind.version", it)),
    ])
}

/// CEL is told the version of the resource before conversion, and the policy after, so that is not tested.
pub fn is_a_scale_of_its_resources(rule: &Rule) -> Test {
    let resources = rule.scaled_resources();
    all([
        is_a_scale(),
        resources.map_or(Test::Never, |it| may_match("request.resource.resource", it)),
        may_match("request.resource.group", rule.groups()),
    ])
}

pub fn is_a_scale() -> Test {
    is_one_of(SUBRESOURCE, &["scale"])
}

pub fn is_in_scope(rule: &Rule, interest: &Interest<'_>) -> Test {
    let requesters = interest.requesters.as_ref();
    all([
        (interest.namespaces).map_or(Test::Always, |it| is_in_namespace(rule, it)),
        interest.names.map_or(Test::Always, |it| has_name(it)),
        requesters.map_or(Test::Always, |it| any(it.iter().map(is_requester))),
        all(interest.conditions.iter().map(may_hold)),
    ])
}

fn is_in_namespace(rule: &Rule, globs: &[Glob]) -> Test {
    let as_any_object = may_match(NAMESPACE, globs);
    if !(rule.groups().matches("") && rule.kinds().matches("Namespace")) {
        return as_any_object;
    }
    let is_a_namespace = all([
        is_one_of("request.kind.kind", &["Namespace"]),
        is_one_of("request.kind.group", &[""]),
    ]);
    choice(is_a_namespace, has_name(globs), as_any_object)
}

/// `request.name` is empty when a collection is deleted, and does not follow a mutation.
fn has_name(globs: &[Glob]) -> Test {
    at(Source::Incoming, &["metadata", "name"], |place| {
        let may_be_it = any([
            plain!("type(name) != string"),
            plain!("name == \"\""),
            may_match("name", globs),
        ]);
        with("name", &place.value(), may_be_it)
    })
}

fn is_requester(requester: &Requester<'_>) -> Test {
    let is_in = |groups| match may_match("group", groups) {
        Test::Always => Test::Always,
        is_it => any([
            plain!("size({GROUPS}) > {MOST_GROUPS}"),
            exists(GROUPS, "group", MOST_GROUPS, is_it),
        ]),
    };
    let is_dry_run = |wanted| plain!("request.?dryRun.orValue(false) == {wanted}");
    all([
        (requester.users).map_or(Test::Always, |it| may_match(USER, it)),
        requester.groups.map_or(Test::Always, |it| is_in(it)),
        requester.dry_run.map_or(Test::Always, is_dry_run),
    ])
}

fn may_hold(condition: &Precondition<'_>) -> Test {
    at(condition.from, &condition.keys, |place| {
        let is_among = |listed: &[Value]| {
            let written = |it: &Value| it.as_str().map_or_else(|| it.to_string(), literal);
            let listed: Vec<String> = listed.iter().map(written).collect();
            plain!("{} in [{}]", place.value(), listed.join(", "))
        };
        match &condition.expected {
            Expected::OneOf(listed) => is_among(listed),
            Expected::NoneOf(listed) => is_among(listed).negated(),
            Expected::Set => place.has_value(),
            // Any list or map may hold nothing, and so count as unset.
            Expected::Unset => all([place.is_not("string"), place.is_not("bool")]),
        }
    })
}

pub fn may_not_be_terminating() -> Test {
    let keys = ["metadata", "deletionTimestamp"];
    Place::top("oldObject").unsure_or(&keys, |stamp| stamp.is_not("string"))
}

/// Tests a place in one of the objects, or in the other if the request has only that.
fn at(from: Source, keys: &[&str], test: impl FnOnce(&Place) -> Test) -> Test {
    let object = match from {
        Source::Stored => "oldObject == null ? object : oldObject",
        Source::Incoming => "object == null ? oldObject : object",
    };
    let passes = Place::top("it").unsure_or(keys, test);
    with("it", object, any([plain!("it == null"), passes]))
}

/// Exact, unlike the others: the policy itself admits these requests.
pub fn is_bypassed(bypass: &Bypass) -> Test {
    let users: Vec<&str> = bypass.users.iter().map(String::as_str).collect();
    let is_in_a_group = match &bypass.groups[..] {
        [] => Test::Never,
        groups => {
            let listed = list(groups.iter().map(String::as_str));
            exists(
                &listed,
                "group",
                groups.len() as u64,
                plain!("group in {GROUPS}"),
            )
        }
    };
    any([is_one_of(USER, &users), is_in_a_group])
}
