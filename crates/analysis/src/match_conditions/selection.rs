//! CEL that tests whether a rule selects a request: its kind, namespace, name, user and conditions.

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Bypass, Rule, Side};
use serde_json::Value;

use super::criteria::{ExpectedValue, FieldCondition, MatchCriteria, Requester};
use super::expr::{BoolExpr, all, any, atom, bind, exists, ternary};
use super::strings::{is_one_of, may_match, string_list, string_literal};
use super::values::Accessor;

// The API server omits each of these fields when it is empty.
const USER: &str = r#"request.?userInfo.?username.orValue("")"#;
const GROUPS: &str = "request.?userInfo.?groups.orValue([])";
const NAMESPACE: &str = r#"request.?namespace.orValue("")"#;
const SUBRESOURCE: &str = r#"request.?subResource.orValue("")"#;

/// A user with more groups than this is assumed to match.
const MAX_GROUPS: u64 = 128;

/// Tests whether the request is for one of the rule's kinds.
pub fn matches_kind(rule: &Rule) -> BoolExpr {
    all([
        may_match("request.kind.kind", &rule.kinds),
        may_match("request.kind.group", &rule.api_groups),
        if_some(rule.api_versions.as_ref(), |versions| {
            may_match("request.kind.version", versions)
        }),
    ])
}

/// Tests whether the request scales one of the rule's resources.
///
/// The version is not tested, because CEL sees it before conversion and the policy sees it after.
pub fn matches_scaled_resource(rule: &Rule) -> BoolExpr {
    let Some(resources) = rule.scaled_resources() else {
        return BoolExpr::False;
    };
    all([
        is_scale_request(),
        may_match("request.resource.resource", resources),
        may_match("request.resource.group", &rule.api_groups),
    ])
}

/// Tests whether the request is for a `scale` subresource.
pub fn is_scale_request() -> BoolExpr {
    is_one_of(SUBRESOURCE, &["scale"])
}

/// Tests the request's namespace, name and user, and the rule's conditions.
pub fn is_in_scope(criteria: &MatchCriteria<'_>) -> BoolExpr {
    let rule = criteria.rule;
    all([
        if_some(rule.namespaces.as_ref(), |globs| {
            matches_namespace(rule, globs)
        }),
        if_some(rule.names.as_deref(), matches_name),
        if_some(criteria.requesters.as_ref(), |requesters| {
            any(requesters.iter().map(matches_requester))
        }),
        all(criteria.conditions.iter().map(may_hold)),
    ])
}

/// Tests whether the stored object may have no `deletionTimestamp`.
pub fn may_not_be_terminating() -> BoolExpr {
    let keys = ["metadata", "deletionTimestamp"];
    Accessor::variable("oldObject").may_pass_at(&keys, |timestamp| timestamp.is_not("string"))
}

/// Tests whether the user is in the bypass. Unlike the other tests, this one is exact.
pub fn is_bypassed(bypass: &Bypass) -> BoolExpr {
    let is_in_a_group = match &bypass.groups[..] {
        [] => BoolExpr::False,
        groups => {
            let is_member = atom!("group in {GROUPS}");
            exists(
                &string_list(groups),
                "group",
                groups.len() as u64,
                is_member,
            )
        }
    };
    any([is_one_of(USER, &bypass.users), is_in_a_group])
}

/// Applies a test to an optional selector. A selector that is absent matches every request.
fn if_some<T>(selector: Option<T>, test: impl FnOnce(T) -> BoolExpr) -> BoolExpr {
    selector.map_or(BoolExpr::True, test)
}

/// Tests the request's namespace. A Namespace object is matched by its own name instead.
fn matches_namespace(rule: &Rule, globs: &[Glob]) -> BoolExpr {
    let is_in_namespace = may_match(NAMESPACE, globs);
    if !(rule.api_groups.matches("") && rule.kinds.matches("Namespace")) {
        return is_in_namespace;
    }
    let is_a_namespace = all([
        is_one_of("request.kind.kind", &["Namespace"]),
        is_one_of("request.kind.group", &[""]),
    ]);
    ternary(is_a_namespace, matches_name(globs), is_in_namespace)
}

/// Tests `metadata.name`. `request.name` will not do: it is empty when a collection is deleted, and it
/// does not follow a mutation.
fn matches_name(globs: &[Glob]) -> BoolExpr {
    test_field(Side::Incoming, &["metadata", "name"], |name| {
        let may_be_selected = any([
            atom!("type(name) != string"),
            atom!("name == \"\""),
            may_match("name", globs),
        ]);
        bind("name", &name.value(), may_be_selected)
    })
}

fn matches_requester(requester: &Requester<'_>) -> BoolExpr {
    let matches_a_group = |globs| match may_match("group", globs) {
        BoolExpr::True => BoolExpr::True,
        matches => any([
            atom!("size({GROUPS}) > {MAX_GROUPS}"),
            exists(GROUPS, "group", MAX_GROUPS, matches),
        ]),
    };
    all([
        if_some(requester.users, |globs| may_match(USER, globs)),
        if_some(requester.groups, |globs| matches_a_group(globs)),
        if_some(requester.dry_run, |expected| {
            atom!("request.?dryRun.orValue(false) == {expected}")
        }),
    ])
}

fn may_hold(condition: &FieldCondition<'_>) -> BoolExpr {
    let literal = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), string_literal)
    };
    test_field(condition.from, &condition.keys, |field| {
        let is_listed = |values: &[Value]| {
            let literals: Vec<String> = values.iter().map(literal).collect();
            atom!("{} in [{}]", field.value(), literals.join(", "))
        };
        match &condition.expected {
            ExpectedValue::OneOf(values) => is_listed(values),
            ExpectedValue::NoneOf(values) => is_listed(values).negated(),
            ExpectedValue::Set => field.has_value(),
            // Any list or map may be empty, and so count as unset.
            ExpectedValue::Unset => all([field.is_not("string"), field.is_not("bool")]),
        }
    })
}

/// Tests a field of one object, or of the other object if the request has only that one.
fn test_field(from: Side, keys: &[&str], test: impl FnOnce(&Accessor) -> BoolExpr) -> BoolExpr {
    let object = match from {
        Side::Stored => "oldObject == null ? object : oldObject",
        Side::Incoming => "object == null ? oldObject : object",
    };
    let passes = Accessor::variable("it").may_pass_at(keys, test);
    bind("it", object, any([atom!("it == null"), passes]))
}
