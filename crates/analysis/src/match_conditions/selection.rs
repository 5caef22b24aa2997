//! CEL that tests whether a rule selects a request: its kind, namespace, name, user and conditions.

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Bypass, Condition, Exception, Predicate, Rule, Side};
use field_guard_policy::value::{Compare, ValueList};
use serde_json::Value;

use super::criteria::MatchCriteria;
use super::expr::{Expr, Range, all, any, atom, bind, ternary};
use super::fields::{Field, has_list_in_the_way};
use super::shape::Shape;
use super::strings::{is_one_of, may_match, may_match_short, string_list};

// The API server omits each of these fields when it is empty.
const USER: &str = r#"request.?userInfo.?username.orValue("")"#;
const GROUPS: &str = "request.?userInfo.?groups.orValue([])";
const NAMESPACE: &str = r#"request.?namespace.orValue("")"#;
const SUBRESOURCE: &str = r#"request.?subResource.orValue("")"#;

/// A user with more groups than this is assumed to match.
const MAX_GROUPS: u64 = 128;

/// Tests whether the request is for one of the rule's kinds.
pub fn matches_kind(rule: &Rule) -> Expr {
    all([
        may_match_short("request.kind.kind", &rule.kinds),
        may_match_short("request.kind.group", &rule.api_groups),
        if_some(rule.api_versions.as_ref(), |versions| {
            may_match_short("request.kind.version", versions)
        }),
    ])
}

/// Tests whether the request scales one of the rule's resources.
///
/// The version is not tested, because CEL sees it before conversion and the policy sees it after.
pub fn matches_scaled_resource(rule: &Rule) -> Expr {
    let Some(resources) = rule.scaled_resources() else {
        return Expr::False;
    };
    all([
        is_scale_request(),
        may_match_short("request.resource.resource", resources),
        may_match_short("request.resource.group", &rule.api_groups),
    ])
}

/// Tests whether the request is for a `scale` subresource.
pub fn is_scale_request() -> Expr {
    is_one_of(SUBRESOURCE, &["scale"])
}

/// Tests the request's user, and the rule's conditions.
pub fn may_apply(criteria: &MatchCriteria<'_>) -> Expr {
    let rule = criteria.rule;
    // A Scale may keep its replica count in another field than its parent does.
    let conditions = rule.when.iter().filter(|_| rule.scale.is_none());
    all([
        if_some(criteria.exceptions.as_deref(), |exceptions| {
            any(exceptions.iter().copied().map(matches_client))
        }),
        all(conditions.filter_map(|condition| may_hold(condition, &criteria.shape))),
    ])
}

/// Tests whether the stored object has no `deletionTimestamp`.
pub fn is_not_terminating() -> Expr {
    atom!("oldObject.?metadata.?deletionTimestamp.orValue(null) == null")
}

/// Tests whether the user is in the bypass. Unlike the other tests, this one is exact.
pub fn is_bypassed(bypass: &Bypass) -> Expr {
    let groups = &bypass.groups;
    let is_member = if groups.is_empty() {
        Expr::False
    } else {
        atom!("group in {GROUPS}")
    };
    let listed = Range::bounded(&string_list(groups), groups.len() as u64);
    let is_in_a_group = listed.exists("group", is_member);
    any([is_one_of(USER, &bypass.users), is_in_a_group])
}

/// Applies a test to an optional selector. A selector that is absent matches every request.
pub fn if_some<T>(selector: Option<T>, test: impl FnOnce(T) -> Expr) -> Expr {
    selector.map_or(Expr::True, test)
}

/// Tests the request's namespace. A Namespace object is matched by its own name instead.
pub fn matches_namespace(globs: &[Glob], may_be_a_namespace: bool) -> Expr {
    let is_a_namespace = all([
        is_one_of("request.kind.kind", &["Namespace"]),
        is_one_of("request.kind.group", &[""]),
    ]);
    ternary(
        is_a_namespace.only_if(may_be_a_namespace),
        matches_name(globs),
        may_match_short(NAMESPACE, globs),
    )
}

/// Tests the object's name, in an expression that [`with_name`] completes. An object that has only a
/// `generateName` always passes.
pub fn matches_name(globs: &[Glob]) -> Expr {
    may_match("name", &[&[Glob::literal_of("")], globs].concat())
}

/// Declares the variable `name`. `request.name` will not do: it is empty when a collection is deleted,
/// and it does not follow a mutation.
pub fn with_name(test: Expr) -> Expr {
    let object = object_on(Side::Incoming);
    let name = atom!(r#"({object}).?metadata.?name.orValue("")"#);
    bind("name", name, any([atom!("name == null"), test]))
}

/// Tests whether an exception's users, groups and `dryRun` may match the request.
fn matches_client(exception: &Exception) -> Expr {
    let matches_a_group = |globs| match may_match("group", globs) {
        Expr::True => Expr::True,
        matches => any([
            atom!("size({GROUPS}) > {MAX_GROUPS}"),
            Range::bounded(GROUPS, MAX_GROUPS).exists("group", matches),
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
fn may_hold(condition: &Condition, shape: &Shape<'_>) -> Option<Expr> {
    if !condition.subject.reads_own_object() {
        return None;
    }
    let field = Field::root(shape).at(condition.subject.path.plain_keys()?);
    let value = field.value_in("it");
    let is_exact = condition.compare.unwrap_or_default() == Compare::Exact;
    let test = match (&condition.predicate, condition.is_negated) {
        (Predicate::In(values), is_negated) if is_exact => {
            let is_listed = atom!("{value} in {}", list_literal(values)?);
            if is_negated {
                is_listed.negated()
            } else {
                is_listed
            }
        }
        (Predicate::Exists, true) if field.shape.is_scalar() => atom!("{value} == null"),
        // Any list or map may be empty, and so count as unset.
        (Predicate::Exists, true) => {
            all(["string", "bool"].map(|name| atom!("type({value}) != {name}")))
        }
        (Predicate::In(_) | Predicate::Changed, _) | (_, true) => return None,
        // None of these can hold without a value.
        (
            Predicate::Exists
            | Predicate::Matches(_)
            | Predicate::SameAs(_)
            | Predicate::Ordered(..),
            false,
        ) => atom!("{value} != null"),
    };
    let passes = any([
        atom!("it == null"),
        has_list_in_the_way("it", [&field]),
        test,
    ]);
    let object = object_on(condition.subject.side());
    Some(bind("it", atom!("{object}"), passes))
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

/// Returns the source of one object, or of the other object if the request has only that one.
fn object_on(side: Side) -> &'static str {
    match side {
        Side::Stored => "oldObject == null ? object : oldObject",
        Side::Incoming => "object == null ? oldObject : object",
    }
}
