//! What a condition reads, and whether two conditions test the same thing.

use field_guard_policy::json::JsonRef;
use field_guard_policy::names::is_its_own_namespace;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{
    Check, Condition, LiteralOrOperand, ObjectQuery, Operand, OtherObject, Predicate, Rule, Side,
    WhenClause,
};

/// Whether one of `others` is [equivalent](are_equivalent) to a condition.
pub fn is_among(condition: &Condition, others: &[Condition]) -> bool {
    others.iter().any(|other| are_equivalent(condition, other))
}

/// Whether two conditions apply the same test to the same field of the same object.
pub fn are_equivalent(first: &Condition, second: &Condition) -> bool {
    are_same_operand(&first.subject, &second.subject) && have_same_test(first, second)
}

/// Whether `lookup` tests in a looked-up object what `direct` tests in the request's stored object.
pub fn is_lookup_of(lookup: &Condition, direct: &Condition) -> bool {
    lookup.object().is_some()
        && direct.subject.reads_own_object()
        && lookup.operand().is_none()
        && read_same_field(&lookup.subject, &direct.subject)
        && have_same_test(lookup, direct)
}

/// Whether a condition is equivalent to `other`, or tests the same by looking up the rule's own object.
pub fn tests_same_as(condition: &Condition, other: &Condition, rule: &Rule) -> bool {
    are_equivalent(condition, other)
        || (looks_up_own_object(condition, rule) && is_lookup_of(condition, other))
}

/// Whether two conditions have the same operator, values and `compare`.
pub fn have_same_test(first: &Condition, second: &Condition) -> bool {
    let json = |value: JsonRef<'_>| serde_json::to_string(&value).ok();
    let have_same_values = match (&first.predicate, &second.predicate) {
        (Predicate::Matches(globs), Predicate::Matches(others)) => globs[..] == others[..],
        _ => literals(first).map(json).eq(literals(second).map(json)),
    };
    (first.operator(), first.is_negated) == (second.operator(), second.is_negated)
        && first.compare.unwrap_or_default() == second.compare.unwrap_or_default()
        && have_same_values
        && both_none_or(first.operand(), second.operand(), are_same_operand)
}

/// The values that a condition lists, or the bound that it compares with.
pub fn literals(condition: &Condition) -> impl Iterator<Item = JsonRef<'_>> {
    let (listed, bound) = match &condition.predicate {
        Predicate::In(values) => (Some(values), None),
        Predicate::Ordered(_, bound) if let LiteralOrOperand::Literal(literal) = &**bound => {
            (None, Some(literal.root()))
        }
        _ => (None, None),
    };
    listed
        .into_iter()
        .flat_map(|values| values.iter())
        .chain(bound)
}

/// Whether each operand with which a condition reads the request's own object passes a test.
pub fn reads_only(condition: &Condition, test: impl Fn(&Operand) -> bool) -> bool {
    let mut operands = condition.own_object_operands();
    operands.all(|(_, operand)| test(operand))
}

/// Whether a condition reads a field of the request itself, such as its user.
pub fn reads_request(condition: &Condition) -> bool {
    let mut operands = condition.operands().into_iter();
    operands.any(|(_, operand)| operand.starts_at_request())
}

/// Whether a condition reads nothing of the incoming object or the request, so that a request cannot
/// influence it.
pub fn reads_only_stored(condition: &Condition) -> bool {
    !matches!(condition.predicate, Predicate::Changed)
        && !reads_request(condition)
        && reads_only(condition, |operand| operand.side() == Side::Stored)
}

/// Whether an operand reads exactly this field, from the top of the object.
pub fn reads_field(operand: &Operand, field: &Path) -> bool {
    operand.starts_at_root() && operand.path == *field
}

/// Whether a condition looks up the Namespace that the request's object is in.
pub fn looks_up_own_namespace(condition: &Condition) -> bool {
    condition.object().is_some_and(|object| {
        is_its_own_namespace(object.target.group(), &object.target.kind)
            && is_named_by(object, "namespace")
            && object
                .namespace
                .as_ref()
                .and_then(LiteralOrOperand::operand)
                .is_none()
    })
}

/// Whether a condition looks up the very object that a request to the rule is about.
pub fn looks_up_own_object(condition: &Condition, rule: &Rule) -> bool {
    condition
        .object()
        .is_some_and(|object| is_own_object(object, rule))
}

/// Whether an `object` is the very one that a request to the rule is about.
pub fn is_own_object(object: &OtherObject, rule: &Rule) -> bool {
    is_named_by(object, "name")
        && object.namespace.is_none()
        && rule.api_groups.matches(object.target.group())
        && rule.kinds.matches(&object.target.kind)
}

/// Whether a condition compares a field with another copy of that field, such as its stored value.
pub fn compares_field_with_itself(condition: &Condition) -> bool {
    condition
        .operand()
        .is_some_and(|operand| operand.reads_own_object() && operand.path == condition.subject.path)
}

/// Whether an `item` in these conditions is always read from the incoming object.
pub fn reads_only_incoming_items(when: &WhenClause<'_>) -> bool {
    matches!(
        when.check,
        Some(Check::References(_) | Check::EscapeHatches(_))
    )
}

/// Whether an operand reads exactly this field of the object's `metadata`.
pub fn reads_metadata_field(operand: &Operand, field: &str) -> bool {
    operand.starts_at_root() && operand.path.plain_keys() == Some(vec!["metadata", field])
}

/// Whether an operand reads the object's name or namespace, which no update changes.
pub fn reads_name_or_namespace(operand: &Operand) -> bool {
    reads_metadata_field(operand, "name") || reads_metadata_field(operand, "namespace")
}

/// Whether a looked-up object's name is taken from this field of the request's `metadata`.
pub fn is_named_by(object: &OtherObject, metadata_field: &str) -> bool {
    let name = object.name.operand();
    name.is_some_and(|name| name.reads_own_object() && reads_metadata_field(name, metadata_field))
}

/// Whether two operands select the same values.
fn are_same_operand(first: &Operand, second: &Operand) -> bool {
    read_same_field(first, second)
        && both_none_or(
            first.object.as_deref(),
            second.object.as_deref(),
            are_same_object,
        )
        && both_none_or(first.query(), second.query(), are_same_query)
}

fn are_same_object(first: &OtherObject, second: &OtherObject) -> bool {
    first.target == second.target
        && are_same_name(&first.name, &second.name)
        && both_none_or(
            first.namespace.as_ref(),
            second.namespace.as_ref(),
            are_same_name,
        )
}

fn are_same_query(first: &ObjectQuery, second: &ObjectQuery) -> bool {
    let has_all_of = |own: &ObjectQuery, other: &ObjectQuery| {
        let mut conditions = other.conditions.iter();
        conditions.all(|condition| is_among(condition, &own.conditions))
    };
    first.target == second.target
        && both_none_or(
            first.namespace.as_ref(),
            second.namespace.as_ref(),
            are_same_name,
        )
        && has_all_of(first, second)
        && has_all_of(second, first)
}

fn are_same_name(first: &LiteralOrOperand<String>, second: &LiteralOrOperand<String>) -> bool {
    match (first, second) {
        (LiteralOrOperand::Literal(name), LiteralOrOperand::Literal(other)) => name == other,
        (LiteralOrOperand::Operand(name), LiteralOrOperand::Operand(other)) => {
            are_same_operand(name, other)
        }
        _ => false,
    }
}

/// Whether two operands read the same field, in whichever object.
fn read_same_field(first: &Operand, second: &Operand) -> bool {
    let field_of = |operand: &Operand| (operand.key(), operand.side(), operand.same_key.is_some());
    first.path == second.path && field_of(first) == field_of(second)
}

fn both_none_or<T>(first: Option<&T>, second: Option<&T>, are_same: fn(&T, &T) -> bool) -> bool {
    match (first, second) {
        (Some(first), Some(second)) => are_same(first, second),
        _ => first.is_none() && second.is_none(),
    }
}
