//! Puts a case as changes of one chosen place, and the rest of it as conditions.

use super::{Refusal, Refusals};
use crate::translation::case::Case;
use crate::translation::cases::Budget;
use crate::translation::change::{Change, Direction};
use crate::translation::fact::{Claim, Compare, Fact, Operand, Relation, Side, Test};
use crate::translation::gap::Gap;
use crate::translation::leniency::Leniency;
use crate::translation::node::{Node, Type};
use crate::translation::place::{Place, Step};

/// Whether some update of a case leaves a place as it is.
pub fn may_stay(case: &Case, place: &Place) -> bool {
    let absent = Case::of(Side::BOTH.map(|it| it.at(place).is_not(Test::Present)));
    case.and(&absent).is_possible() || case.with(Fact::Stays(place.clone()).holds()).is_possible()
}

/// The place that an entry is to have.
pub struct Subject<'a> {
    pub root: Node<'a>,
    pub budget: &'a Budget,
    pub place: Place,
}

impl Subject<'_> {
    pub fn refusals(&self, case: &Case) -> Refusals {
        let mut refusals = Refusals {
            all: Vec::new(),
            gap: may_stay(case, &self.place).then_some(Gap::NoChange),
        };
        for change in Change::ALL {
            let Some(given) = change
                .at(&self.place)
                .filter(|it| it.and(case).is_possible())
            else {
                continue;
            };
            match self.refusal(change, case, &given, &mut refusals.gap) {
                Ok(refusal) => refusals.all.push(refusal),
                Err(gap) => refusals.gap = Some(gap),
            }
        }
        refusals
    }

    /// Sets `gap` if the refusal is narrower than the case.
    fn refusal(
        &self,
        change: Change,
        case: &Case,
        given: &Case,
        gap: &mut Option<Gap>,
    ) -> Result<Refusal, Gap> {
        self.place.as_path().ok_or(Gap::NoPath)?;
        let mut refusal = Refusal {
            place: self.place.clone(),
            change,
            direction: Direction::Any,
            compare: Compare::Exact,
            when: case.without_what_follows(given),
            leniency: Leniency::default(),
        };
        if change == Change::Modified {
            self.take_direction(&mut refusal);
            self.allow_for_leniency(&mut refusal, gap)?;
        } else if self.place.is_label_map() {
            return Err(Gap::Empty);
        }
        let mut when = Case::default();
        for claim in refusal.when.claims() {
            if !self.follows_from_schema(claim, &refusal.when.and(given)) {
                when = when.and(&self.as_conditions(claim, &refusal.when, change, gap)?);
            }
        }
        if !when.and(given).is_possible() {
            return Err(Gap::Empty);
        }
        refusal.when = when.without_what_follows(given);
        Ok(refusal)
    }

    /// Turns a comparison of the incoming value with the stored one from a condition into the change.
    fn take_direction(&self, refusal: &mut Refusal) {
        let found = refusal.when.claims().find_map(|claim| {
            let Fact::Relates(Operand::Field(low), relation, Operand::Field(high), compare) =
                &claim.fact
            else {
                return None;
            };
            let direction = match (relation, claim.holds, low.side) {
                _ if low.place != self.place || *high != low.counterpart() => return None,
                (Relation::AtMost, ..) if *compare != Compare::Exact => return None,
                (Relation::Same, false, _) => Direction::Any,
                (Relation::Same, ..) | (_, false, _) => return None,
                (_, _, Side::Incoming) => Direction::Down,
                (_, _, Side::Stored) => Direction::Up,
            };
            Some((claim.clone(), direction, *compare))
        });
        if let Some((claim, direction, compare)) = found {
            refusal.when = refusal.when.without(|it| *it == claim);
            (refusal.direction, refusal.compare) = (direction, compare);
        }
    }

    fn allow_for_leniency(&self, refusal: &mut Refusal, gap: &mut Option<Gap>) -> Result<(), Gap> {
        match self.root.type_at(&self.place) {
            Type::Duration => return Err(Gap::Spelling),
            // In whole seconds of UTC, as Kubernetes writes it, a time has only one spelling.
            Type::Time => {
                for field in Side::BOTH.map(|it| it.at(&self.place)) {
                    let is_in_utc = field.is(Test::Matching("*T*:*:*Z"));
                    let has_no_fraction = field.is_not(Test::Matching("*.*"));
                    refusal.when = refusal.when.with(is_in_utc).with(has_no_fraction);
                }
                *gap = Some(Gap::Spelling);
            }
            _ => refusal.leniency = Leniency::at(self.root, &self.place, self.budget)?,
        }
        if !refusal.leniency.respellable.is_empty() {
            *gap = Some(Gap::Spelling);
        }
        if !refusal.leniency.interchangeable.is_empty() {
            // In the entry for those members, `item` would read them instead.
            if refusal.when.reads_a_member() {
                return Err(Gap::UndeclaredFields);
            }
            *gap = Some(Gap::UndeclaredFields);
        }
        Ok(())
    }

    /// Whether it says that a field is there which the object must have. A stored object may be older
    /// than a `required`, so there only a default counts, and a required `spec`.
    fn follows_from_schema(&self, claim: &Claim, known: &Case) -> bool {
        let Some((field, Test::Present)) = claim.test().filter(|_| claim.holds) else {
            return false;
        };
        let rest = known.without(|it| it == claim);
        let mut place = field.place.clone();
        while let (Some(Step::Field(name)), Some(parent)) = (place.steps().last(), place.parent()) {
            let is_sure = self.root.at(&parent).is_some_and(|it| match field.side {
                Side::Stored if place != Place::spec() => it.has_default_for(name),
                _ => it.always_has(name),
            });
            // Another claim that the parent is there may be dropped too, but only if that is sure.
            if !is_sure || rest.implies(&field.side.at(&parent).is(Test::Present)) {
                return is_sure;
            }
            place = parent;
        }
        false
    }

    /// Claims that conditions can say, and that hold only where this one does.
    fn as_conditions(
        &self,
        claim: &Claim,
        case: &Case,
        change: Change,
        gap: &mut Option<Gap>,
    ) -> Result<Case, Gap> {
        let (fields, itself) = (claim.fact.fields(), Case::of([claim.clone()]));
        fields.iter().try_for_each(|it| self.reach(&it.place))?;
        match &claim.fact {
            Fact::Passes(field, Test::Present) if field.place.is_label_map() => Err(Gap::Empty),
            Fact::Passes(field, Test::Present) => {
                let Some(list) = self.root.at(&field.place).filter(|it| it.is_list()) else {
                    return Ok(itself);
                };
                let is_own_list =
                    self.place.is_member() && self.place.parent().as_ref() == Some(&field.place);
                match claim.holds {
                    true if list.is_never_empty() => Ok(Case::of([field.is(Test::Filled)])),
                    true if is_own_list && !case.reads_a_member() && change != Change::Modified => {
                        Ok(itself)
                    }
                    true => {
                        *gap = Some(Gap::Empty);
                        Ok(Case::of([field.is(Test::Filled)]))
                    }
                    false if list.is_never_empty() && field.side == Side::Incoming => {
                        Ok(Case::of([field.is_not(Test::Filled)]))
                    }
                    false => Err(Gap::Empty),
                }
            }
            Fact::Differs(place) | Fact::Stays(place) => {
                let is_exact = match claim.fact {
                    Fact::Stays(_) => self.has_no_list(place),
                    _ => Leniency::at(self.root, place, self.budget)?.is_none(),
                };
                if self.root.type_at(place) == Type::List {
                    *gap = Some(Gap::Empty);
                }
                (claim.holds && is_exact && !place.is_label_map())
                    .then_some(itself)
                    .ok_or(Gap::Comparison)
            }
            Fact::Relates(_, Relation::Below | Relation::AtMost, ..) if !claim.holds => {
                Err(Gap::Comparison)
            }
            _ => Ok(itself),
        }
    }

    /// To `changed`, an empty list is the same as none.
    fn has_no_list(&self, place: &Place) -> bool {
        let mut has_none = true;
        if let Some(node) = self.root.at(place) {
            node.walk(&mut Vec::new(), &mut |_, node| {
                has_none &= !node.is_list() && self.budget.affords(2);
                has_none
            });
        }
        has_none
    }

    /// A condition reads from the top of the object, or from within the entry's own member.
    fn reach(&self, place: &Place) -> Result<(), Gap> {
        place.as_path().ok_or(Gap::NoPath)?;
        match place.member() {
            Some(member) if place.is_member() || Some(&member) != self.place.member().as_ref() => {
                Err(Gap::OutOfReach)
            }
            _ => Ok(()),
        }
    }
}
