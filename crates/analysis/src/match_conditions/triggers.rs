//! CEL that tests whether a request makes one of the changes in some [`Triggers`].

use super::criteria::{Change, Triggers};
use super::differences::differ_in;
use super::expr::{Expr, all, any, atom};
use super::field_mask::FieldMask;
use super::fields::Pair;
use super::managed_fields;
use super::presence::has_value_in;
use super::selection::is_not_terminating;
use super::shape::Shape;
use super::strings::is_one_of;

impl Triggers {
    /// Merges triggers into one set whose masks follow only named fields, to at most `depth`. Any
    /// change to `managedFields` counts, if one of them checks ownership.
    pub fn simplified(all_triggers: &[&Triggers], depth: usize) -> Triggers {
        let each = || all_triggers.iter();
        let updates = each().flat_map(|triggers| &triggers.update);
        let scales = each().map(|triggers| &triggers.scale.mask);
        Triggers {
            deletion: each().any(|triggers| triggers.deletion),
            creation: FieldMask::simplified(each().map(|triggers| &triggers.creation), depth),
            update: vec![FieldMask::simplified(updates.map(|change| &change.mask), depth).into()],
            scale: FieldMask::simplified(scales, depth).into(),
            ownership: each()
                .any(|triggers| triggers.ownership.is_some())
                .then_some(Expr::True),
        }
    }

    /// Tests a write of an object that has this shape.
    pub fn in_write(&self, shape: &Shape<'_>) -> Expr {
        let ownership = self.ownership.clone();
        let changes_owners = ownership.map_or(Expr::False, managed_fields::changed_and);
        let changes_fields = self.update.iter().map(|change| {
            let differs = differ_in(Pair::OBJECTS, &change.mask, shape);
            change.unless_permitted(differs)
        });
        let by_operation = [
            ("CREATE", has_value_in("object", &self.creation, shape)),
            ("UPDATE", any([any(changes_fields), changes_owners])),
            ("DELETE", is_not_terminating().only_if(self.deletion)),
        ];
        any(by_operation.map(|(name, test)| all([is_one_of("request.operation", &[name]), test])))
    }

    /// Tests a request for the `scale` subresource.
    pub fn in_scale_request(&self) -> Expr {
        let differs = atom!("oldObject.?spec.?replicas != object.?spec.?replicas");
        let is_guarded = self.scale.mask != FieldMask::Nothing;
        self.scale.unless_permitted(differs.only_if(is_guarded))
    }
}

impl Change {
    fn unless_permitted(&self, differs: Expr) -> Expr {
        all([differs, self.is_permitted.clone().negated()])
    }
}
