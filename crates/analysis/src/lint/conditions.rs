//! What a condition reads, and whether two conditions test the same thing.

use field_guard_policy::json::JsonRef;
use field_guard_policy::names::is_its_own_namespace;
use field_guard_policy::settings::{
    Check, Condition, LiteralOrOperand, Location, Operand, OperandStart, OtherObject, Predicate,
    Rule, Side, WhenClause,
};

/// Whether one of `others` is [equivalent](are_equivalent) to a condition.
pub fn is_among(condition: &Condition, others: &[Condition]) -> bool {
    others.iter().any(|other| are_equivalent(condition, other))
}

/// Whether two conditions apply the same test to the same field of the same object.
pub fn are_equivalent(first: &Condition, second: &Condition) -> bool {
    both_none_or(
        first.object.as_deref(),
        second.object.as_deref(),
        are_same_object,
    ) && read_same_field(&first.subject, &second.subject)
        && have_same_test(first, second)
}

/// Whether `lookup` tests in a looked-up object what `direct` tests in the request's stored object.
pub fn is_lookup_of(lookup: &Condition, direct: &Condition) -> bool {
    lookup.object.is_some()
        && direct.object.is_none()
        && lookup.operand().is_none()
        && read_same_field(&lookup.subject, &direct.subject)
        && have_same_test(lookup, direct)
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
        && both_none_or(first.operand(), second.operand(), read_same_field)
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

/// Whether a condition reads nothing of the incoming object, so that a request cannot influence it.
pub fn reads_only_stored(condition: &Condition) -> bool {
    !matches!(condition.predicate, Predicate::Changed)
        && condition
            .own_object_operands()
            .all(|(_, operand)| operand.source() == Side::Stored)
}

/// Whether a condition looks up the Namespace that the request's object is in.
pub fn looks_up_own_namespace(condition: &Condition) -> bool {
    condition.object.as_ref().is_some_and(|object| {
        is_its_own_namespace(object.target.group(), &object.target.kind)
            && is_named_by(object, "namespace")
    })
}

/// Whether a condition looks up the very object that a request to the rule is about.
pub fn looks_up_own_object(condition: &Condition, rule: &Rule) -> bool {
    condition.object.as_ref().is_some_and(|object| {
        is_named_by(object, "name")
            && object.namespace.is_none()
            && rule.api_groups.matches(object.target.group())
            && rule.kinds.matches(&object.target.kind)
    })
}

/// Whether a condition compares a field with another copy of that field, such as its stored value.
pub fn compares_field_with_itself(condition: &Condition) -> bool {
    condition
        .operand()
        .is_some_and(|operand| operand.path == condition.subject.path)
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
    operand.start == OperandStart::Root
        && operand
            .path
            .plain_keys()
            .is_some_and(|keys| keys == ["metadata", field])
}

/// Whether an operand reads the object's name or namespace, which no update changes.
pub fn reads_name_or_namespace(operand: &Operand) -> bool {
    reads_metadata_field(operand, "name") || reads_metadata_field(operand, "namespace")
}

/// The location of an operand, given that of its condition and the keys that lead on from there.
pub fn operand_location(condition: Location, keys: &[&str]) -> Location {
    keys.iter()
        .fold(condition, |location, key| location.key(key))
}

/// A condition that takes the name of the object to look up from a field of the request's object.
pub struct DynamicLookup<'r> {
    /// The condition.
    pub condition: &'r Condition,
    /// The object that it looks up.
    pub object: &'r OtherObject,
    /// The field that holds the object's name.
    pub name: &'r Operand,
    /// The location of that name in the rule.
    pub location: Location,
}

/// The conditions of a `when` that take an object's name from a field.
pub fn dynamic_lookups<'r>(when: &WhenClause<'r>) -> impl Iterator<Item = DynamicLookup<'r>> {
    when.conditions
        .iter()
        .enumerate()
        .filter_map(|(index, condition)| {
            let object = condition.object.as_ref()?;
            Some(DynamicLookup {
                condition,
                object,
                name: object.name.operand()?,
                location: when.location(index).key("object").key("name"),
            })
        })
}

fn is_named_by(object: &OtherObject, metadata_field: &str) -> bool {
    object
        .name
        .operand()
        .is_some_and(|name| reads_metadata_field(name, metadata_field))
}

fn are_same_object(first: &OtherObject, second: &OtherObject) -> bool {
    let have_same_name = match (&first.name, &second.name) {
        (LiteralOrOperand::Literal(name), LiteralOrOperand::Literal(other)) => name == other,
        (LiteralOrOperand::Operand(name), LiteralOrOperand::Operand(other)) => {
            read_same_field(name, other)
        }
        _ => false,
    };
    have_same_name && first.target == second.target && first.namespace == second.namespace
}

fn read_same_field(first: &Operand, second: &Operand) -> bool {
    (first.start, &first.path, first.source()) == (second.start, &second.path, second.source())
}

fn both_none_or<T>(first: Option<&T>, second: Option<&T>, are_same: fn(&T, &T) -> bool) -> bool {
    match (first, second) {
        (Some(first), Some(second)) => are_same(first, second),
        _ => first.is_none() && second.is_none(),
    }
}
