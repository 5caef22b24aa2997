//! What a message can say about the conditions that a violation depends on.

use super::{ConditionEvaluator, ListMatches};
use crate::checks::Violation;
use crate::checks::operand::OperandReader;
use crate::lookup::{LookupError, ObjectRef};
use crate::settings::Condition;

/// Explains a violation on demand. That is slow for a list, and most violations are never shown.
pub type Explain<'f> = dyn Fn() -> Explanation<'f> + 'f;

/// The conditions behind a violation that are worth mentioning.
pub struct Explanation<'a> {
    /// A condition that could not be decided.
    pub undecided: Option<UndecidedCondition<'a>>,
    /// What each `anyObject` and `noObject` that holds has found.
    pub lists: Vec<ListMatches<'a>>,
}

/// A condition that could not be decided, and why.
#[derive(Clone)]
pub struct UndecidedCondition<'a> {
    /// The condition.
    pub condition: &'a Condition,
    /// Why it could not be decided.
    pub reason: UndecidedReason,
}

/// Why a condition could not be decided.
#[derive(Clone, PartialEq)]
pub enum UndecidedReason {
    /// The values cannot be ordered.
    NoOrder,
    /// It has `sameKey`, and the item that is being checked has no key.
    NoKey,
    /// It reads another object, and lookups are deferred.
    LookupDeferred,
    /// The field that holds the other object's name or namespace has several values.
    SeveralNames,
    /// The other object's name is not valid.
    InvalidName,
    /// The other object's namespace is not valid.
    InvalidNamespace,
    /// A DELETE has no `oldObject`, which the condition reads.
    NoObject,
    /// The lookup of the other object failed.
    Lookup {
        /// The object.
        object: ObjectRef,
        /// Why it failed.
        error: LookupError,
        /// Whether its name or namespace is a value of a third object, and so must not be shown.
        is_confidential: bool,
    },
    /// The list call failed.
    List(LookupError),
}

impl UndecidedReason {
    /// Whether the cluster could not be asked, so that the same request might pass later.
    pub fn is_failed_lookup(&self) -> bool {
        matches!(
            self,
            UndecidedReason::Lookup {
                error: LookupError::Failed(_),
                ..
            } | UndecidedReason::List(LookupError::Failed(_))
        )
    }
}

impl<'a> ConditionEvaluator<'a, '_> {
    /// Explains a violation of a rule whose own `when` is `rule_when`. It makes no new lookup, since
    /// all these conditions have been evaluated.
    pub(crate) fn explain(
        &self,
        violation: &Violation<'a, '_>,
        rule_when: &'a [Condition],
    ) -> Explanation<'a> {
        let dependencies = violation.dependencies;
        let undecided = dependencies.undecided.and_then(|undecided| {
            let (conditions, _) = &*self.undecided_conditions.borrow();
            conditions.get(undecided.index).cloned()
        });
        let of_entry = dependencies.holding.and_then(|when| {
            let item = when
                .item_depth
                .and_then(|depth| violation.field.at_depth(depth));
            Some((self.registered.get(when.condition_id)?.conditions, item))
        });
        let mut lists = Vec::new();
        for (conditions, item) in [(rule_when, None)].into_iter().chain(of_entry) {
            let request = &self.request;
            for condition in conditions {
                if let Some(query) = condition.subject.query()
                    && let Ok(matches) =
                        self.matching_objects(query, OperandReader { request, item })
                    && (matches.count == 0) == condition.is_negated
                {
                    lists.push(matches);
                }
            }
        }
        Explanation { undecided, lists }
    }
}
