//! CEL that tests whether a rule selects a request: its kind, namespace, name, user and conditions.

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Bypass, Condition, Exception, Predicate, Rule, Side};
use field_guard_policy::value::{Compare, ValueList};
use serde_json::Value;

use super::criteria::MatchCriteria;
use super::expr::{BoolExpr, all, any, atom, bind, exists, ternary};
use super::strings::{is_one_of, may_match, string_list};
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
    // A Scale may keep its replica count in another field than its parent does.
    let conditions = rule.when.iter().filter(|_| rule.scale.is_none());
    all([
        if_some(rule.namespaces.as_ref(), |globs| {
            matches_namespace(rule, globs)
        }),
        if_some(rule.names.as_deref(), matches_name),
        if_some(criteria.exceptions.as_deref(), |exceptions| {
            any(exceptions.iter().copied().map(matches_client))
        }),
        all(conditions.filter_map(may_hold)),
    ])
}

/// Tests whether the stored object may have no `deletionTimestamp`.
pub fn may_not_be_terminating() -> BoolExpr {
    let keys = ["metadata", "deletionTimestamp"];
    Accessor::variable("oldObject").may_pass_at(&keys, |timestamp| timestamp.is_not("string"))
}

/// Tests whether the user is in the bypass. Unlike the other tests, this one is exact.
pub fn is_bypassed(bypass: &Bypass) -> BoolExpr {
    let groups = &bypass.groups;
    let is_member = if groups.is_empty() {
        BoolExpr::False
    } else {
        atom!("group in {GROUPS}")
    };
    let is_in_a_group = exists(
        &string_list(groups),
        "group",
        groups.len() as u64,
        is_member,
    );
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

/// Tests whether an exception's users, groups and `dryRun` may match the request.
fn matches_client(exception: &Exception) -> BoolExpr {
    let matches_a_group = |globs| match may_match("group", globs) {
        BoolExpr::True => BoolExpr::True,
        matches => any([
            atom!("size({GROUPS}) > {MAX_GROUPS}"),
            exists(GROUPS, "group", MAX_GROUPS, matches),
        ]),
    };
    all([
        if_some(exception.users.as_deref(), |globs| may_match(USER, globs)),
        if_some(exception.groups.as_deref(), matches_a_group),
        if_some(exception.dry_run, |expected| {
            atom!("request.?dryRun.orValue(false) == {expected}")
        }),
    ])
}

/// Tests whether a condition may hold. Returns `None` for one that is too hard to restate in CEL.
fn may_hold(condition: &Condition) -> Option<BoolExpr> {
    if condition.object.is_some() {
        return None;
    }
    let (from, keys) = (
        condition.subject.side(),
        condition.subject.path.plain_keys()?,
    );
    let is_exact = condition.compare.unwrap_or_default() == Compare::Exact;
    Some(match (&condition.predicate, condition.is_negated) {
        (Predicate::In(values), is_negated) if is_exact => {
            let list = list_literal(values)?;
            test_field(from, &keys, |field| {
                let is_listed = atom!("{} in {list}", field.value());
                if is_negated {
                    is_listed.negated()
                } else {
                    is_listed
                }
            })
        }
        // Any list or map may be empty, and so count as unset.
        (Predicate::Exists, true) => test_field(from, &keys, |field| {
            all([field.is_not("string"), field.is_not("bool")])
        }),
        (Predicate::In(_) | Predicate::Changed, _) | (_, true) => return None,
        // None of these can hold without a value.
        (
            Predicate::Exists
            | Predicate::Matches(_)
            | Predicate::SameAs(_)
            | Predicate::Ordered(..),
            false,
        ) => test_field(from, &keys, Accessor::has_value),
    })
}

/// Returns some values as a CEL list, if they are all strings or all booleans.
fn list_literal(values: &ValueList) -> Option<String> {
    let values = values.iter().map(|value| serde_json::to_value(value).ok());
    let values: Vec<Value> = values.collect::<Option<_>>()?;
    let strings: Option<Vec<&str>> = values.iter().map(Value::as_str).collect();
    let booleans: Option<Vec<bool>> = values.iter().map(Value::as_bool).collect();
    strings
        .map(|strings| string_list(&strings))
        .or_else(|| Some(format!("{:?}", booleans?)))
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
