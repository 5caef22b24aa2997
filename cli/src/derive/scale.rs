//! The count that a kind's `scale` subresource changes, which the CRD's rules guard there too.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::path::Path;

use super::entry::Entry;
use field_guard_analysis::translation::{
    Change, Direction, Gap, Node, Scalar, Side, Step, Test, Translation,
};
use field_guard_apiserver::kinds::Kind;

#[derive(Clone, PartialEq)]
pub struct Count<'k> {
    pub path: &'k Path,
    pub resource: &'k str,
}

impl<'k> Count<'k> {
    /// `None` unless all served versions that can be scaled keep their count in the same field.
    pub fn shared_by(versions: &[&'k Kind]) -> Option<Self> {
        let served = versions.iter().filter(|kind| kind.is_served);
        let mut counts = served.filter_map(|kind| Count::of(kind));
        let first = counts.next()?;
        counts.all(|count| count == first).then_some(first)
    }

    fn of(kind: &'k Kind) -> Option<Self> {
        Some(Count {
            path: kind.replicas_path.as_ref()?,
            resource: &kind.plural,
        })
    }

    /// Whether an entry may stand in a rule with `scale`. A scale request carries only the count.
    pub fn can_answer(&self, entry: &Entry) -> bool {
        let mut read = entry.when.fields();
        read.all(|it| it.place.as_path().as_ref() == Some(self.path))
    }

    /// Whether an entry can judge scale requests, and has to.
    pub fn is_guarded_by(&self, entry: &Entry) -> bool {
        entry.refuses(Change::Modified)
            && (entry.place.as_path()).is_some_and(|it| self.path.is_within(&it))
            && self.can_answer(entry)
    }

    /// A scale request shows an unset count as 0, so a first scale would look like a change.
    pub fn admit_first_scale(&self, translation: &mut Translation<'_>, root: Node<'_>) {
        for refusal in &mut translation.refusals {
            let holder = refusal.place.parent().and_then(|it| root.at(&it));
            let may_be_unset = matches!((holder, refusal.place.steps().last()),
                (Some(holder), Some(Step::Field(name))) if !holder.always_has(name));
            let refuses_a_rise =
                refusal.change == Change::Modified && refusal.direction != Direction::Down;
            if may_be_unset && refuses_a_rise && refusal.place.as_path().as_ref() == Some(self.path)
            {
                let stored = Side::Stored.at(&refusal.place);
                refusal.when = refusal
                    .when
                    .with(stored.is_not(Test::Equal(Scalar::Integer(0))));
                translation.gap.get_or_insert(Gap::UnsetCount);
            }
        }
    }
}
