//! One `createOnly` entry at one field: the values that it compares, and the changes that it
//! denies.

use std::cell::LazyCell;
use std::slice;

use crate::checks::change::{DeniedChange, ItemRelation, Modification, Permissions, ValueChange};
use crate::checks::operand::OperandReader;
use crate::checks::violation::{OnViolation, Violation, ViolationKind};
use crate::json::JsonRef;
use crate::request::Request;
use crate::settings::CreateOnly;
use crate::value::{Equivalence, MaxStep, is_unset};
use crate::walk::{Dependencies, ObjectField, OldNew, PathMatch, Truth, Undecided, WalkNode};

/// A `createOnly` entry, prepared for checking fields.
#[derive(Clone, Copy)]
pub struct EntryChecker<'a> {
    entry: &'a CreateOnly,
    permissions: Permissions,
    equivalence: Equivalence,
}

/// A denied change, with the entry that denies it.
#[derive(Clone, Copy)]
pub struct Denial<'a> {
    entry: &'a CreateOnly,
    reason: DeniedChange,
    dependencies: Dependencies,
}

impl<'a> Denial<'a> {
    /// The violation at `field`. `guarded` is where the entry's path ends, at or above that field.
    pub fn violation<'p>(
        self,
        field: &ObjectField<'a>,
        guarded: &ObjectField<'a>,
        revert_at: &'p [ObjectField<'a>],
    ) -> Violation<'a, 'p> {
        let kind = ViolationKind::Changed {
            entry: self.entry,
            reason: self.reason,
            guarded_depth: guarded.depth(),
        };
        Violation {
            field: field.clone(),
            kind,
            revert_at,
            dependencies: self.dependencies,
        }
    }
}

/// The two values at a path, after applying the entry's options.
struct Compared<'a> {
    values: OldNew<JsonRef<'a>>,
    /// How they relate to the item that they are added or removed with, if they are.
    relation: Option<ItemRelation>,
    /// Whether one of them is not what the walk sees there, but a default or an empty list.
    is_supplied: bool,
}

impl<'a> EntryChecker<'a> {
    /// Prepares an entry.
    pub fn of(entry: &'a CreateOnly) -> Self {
        EntryChecker {
            entry,
            permissions: Permissions::of(entry),
            equivalence: entry.equivalence(),
        }
    }

    /// Checks the field where `path_match`, one of the entry's paths, ends.
    // Not inlined into the walk, whose frame is on the stack once per level.
    #[inline(never)]
    pub fn check(
        &self,
        request: &Request<'a>,
        node: &WalkNode<'a, '_>,
        path_match: PathMatch,
        on_violation: &mut OnViolation<'_, 'a>,
    ) {
        let with_truths = node
            .field
            .values()
            .map(|value| (value, node.is_set(value, self.equivalence)));
        let undecided_values = with_truths.and_then(|(_, truth)| truth.undecided());
        let maybe_set =
            with_truths.and_then(|(value, truth)| (truth != Truth::Fails).then_some(value));
        let surely_set =
            with_truths.and_then(|(value, truth)| (truth == Truth::Holds).then_some(value));

        // A value is unset if a path with an undecided condition matches everything in it. Setting
        // a value needs another permission than changing one, so every possible outcome has to be
        // allowed.
        let outcomes = [
            maybe_set,
            surely_set,
            OldNew::of(surely_set.old, maybe_set.new),
            OldNew::of(maybe_set.old, surely_set.new),
        ];
        let possible = match (undecided_values.old, undecided_values.new) {
            (None, None) => 1,
            (Some(old), Some(new)) if old != new => 4,
            _ => 2,
        };
        let undecided = Undecided::more_severe(undecided_values.old, undecided_values.new);
        let mut is_denied = false;
        for own in outcomes.into_iter().take(possible) {
            let compared = self.compared(request, node, path_match, own);
            self.check_values(node, compared, &mut |violation| {
                is_denied = true;
                on_violation(violation.depending_on(undecided.into()));
            });
            if is_denied {
                break;
            }
        }
    }

    /// The denial of a change at a node, unless the entry allows the change.
    pub fn denial(&self, node: &WalkNode<'a, '_>, change: ValueChange) -> Option<Denial<'a>> {
        Some(Denial {
            entry: self.entry,
            reason: self.permissions.permits(change).err()?,
            dependencies: node.dependencies(),
        })
    }

    /// Reports each difference between the compared values that the entry does not allow.
    fn check_values(
        &self,
        node: &WalkNode<'a, '_>,
        compared: Compared<'a>,
        on_violation: &mut OnViolation<'_, 'a>,
    ) {
        let Some(change) = self.change_in(&compared) else {
            return;
        };
        let Some(denial) = self.denial(node, change) else {
            return;
        };
        let OldNew { old, new } = compared.values;
        if matches!(change, ValueChange::Modified(_)) && self.is_a_transition(compared.values) {
            return;
        }
        let supplied = compared.is_supplied.then(|| node.with_values(old, new));
        let whole = supplied.as_ref().unwrap_or(node);
        if compared.values.has_only_one() && compared.values.new_or_old().is_some_and(is_unset) {
            // A comparison would find no difference between an empty list and nothing.
            let revert_at = slice::from_ref(&node.field);
            return on_violation(denial.violation(&whole.field, &node.field, revert_at));
        }
        let own_parts = LazyCell::new(|| self.own_parts(node));
        whole.differences(self.equivalence, |part, order| {
            let difference = match change {
                ValueChange::Modified(whole) => {
                    self.apply_max_step(whole.refined(order), part.field.values())
                }
                _ => change,
            };
            if let Some(denial) = self.denial(part, difference) {
                // A field inside a default is in neither object.
                let revert_at = if compared.is_supplied {
                    &own_parts[..]
                } else {
                    slice::from_ref(&part.field)
                };
                on_violation(denial.violation(&part.field, &node.field, revert_at));
            }
        });
    }

    /// The fields that make up the entry's value at a node, without those that deeper paths match.
    fn own_parts(&self, node: &WalkNode<'a, '_>) -> Vec<ObjectField<'a>> {
        let mut parts = Vec::new();
        if node.has_paths_below() {
            node.differences(Equivalence::default(), |part, _| {
                parts.push(part.field.clone())
            });
        }
        if parts.is_empty() {
            parts.push(node.field.clone());
        }
        parts
    }

    /// Applies the entry's options to `own`, the node's values that count as set.
    fn compared(
        &self,
        request: &Request<'a>,
        node: &WalkNode<'a, '_>,
        path_match: PathMatch,
        own: OldNew<JsonRef<'a>>,
    ) -> Compared<'a> {
        let field = &node.field;
        let is_kept_empty =
            |value: &JsonRef<'a>| self.entry.empty_is_value && value.is_list() && is_unset(*value);
        let empty_lists = field.written().filter(is_kept_empty);
        let values = own.or(empty_lists);

        let item = path_match
            .wildcard_depth
            .and_then(|depth| field.at_depth(depth));
        let item_values = item.map(|item| {
            if item.depth() != field.depth() {
                (ItemRelation::InsideItem, item.values())
            } else if item.is_item() {
                (ItemRelation::Item, item.values().or(empty_lists))
            } else {
                (ItemRelation::MapValue, item.values().or(empty_lists))
            }
        });
        let relation = item_values
            .filter(|(_, values)| values.has_only_one())
            .map(|(relation, _)| relation);
        // A default replaces a missing value, but not a whole item that one object lacks.
        let is_in_both =
            item_values.is_none_or(|(_, values)| values.old.is_some() && values.new.is_some());
        let values = match (&self.entry.default, &self.entry.default_from) {
            (Some(default), _) if is_in_both && values.has_only_one() => {
                values.or(OldNew::of(Some(default.root()), Some(default.root())))
            }
            (_, Some(operand)) if is_in_both => {
                let defaults = OperandReader { request, item }.first_values(operand);
                values.or(defaults.filter(|value| node.counts_as_set(*value, self.equivalence)))
            }
            _ => values,
        };
        Compared {
            values,
            relation,
            is_supplied: values.into_iter().count() > own.into_iter().count(),
        }
    }

    /// Classifies the change to the value as a whole. Two equal values count as modified, but have
    /// no differences.
    fn change_in(&self, compared: &Compared<'a>) -> Option<ValueChange> {
        let is_empty_string =
            |old: JsonRef<'a>| old.as_str() == Some("") && !self.entry.empty_is_value;
        let relation = compared.relation;
        Some(match (compared.values.old, compared.values.new) {
            (None, None) => return None,
            (None, Some(_)) => relation.map_or(ValueChange::Set, ValueChange::Added),
            (Some(_), None) => relation.map_or(ValueChange::Unset, ValueChange::Removed),
            (Some(old), Some(_)) if is_empty_string(old) => {
                ValueChange::Modified(Modification::FromEmptyString)
            }
            (Some(_), Some(_)) => ValueChange::Modified(Modification::Other),
        })
    }

    fn is_a_transition(&self, values: OldNew<JsonRef<'a>>) -> bool {
        values.old.zip(values.new).is_some_and(|(old, new)| {
            let mut transitions = self.entry.transitions_from(old);
            transitions.any(|transition| transition.to.has_match_for(new, self.equivalence))
        })
    }

    /// Distinguishes a move within the entry's `maxStep` or `maxStepDown` from one beyond it.
    fn apply_max_step(
        &self,
        modification: Modification,
        values: OldNew<JsonRef<'a>>,
    ) -> ValueChange {
        let (step, lesser, greater) = match modification {
            Modification::Increased => (&self.entry.max_step, values.old, values.new),
            Modification::Decreased => (&self.entry.max_step_down, values.new, values.old),
            _ => return ValueChange::Modified(modification),
        };
        let is_within = |step: JsonRef<'_>| {
            let parse = |value| self.equivalence.parse_ordered(value);
            let step = MaxStep::parse(step, self.equivalence.compare)?;
            Some(step.allows(&parse(lesser?)?, &parse(greater?)?))
        };
        ValueChange::Modified(match step {
            Some(step) if is_within(step.root()) != Some(true) => Modification::ExceededMaxStep,
            _ => modification,
        })
    }
}
