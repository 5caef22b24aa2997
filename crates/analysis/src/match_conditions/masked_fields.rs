//! Flattens a [`FieldMask`] into the fields that CEL can select without a loop.

use super::expr::Expr;
use super::field_mask::{FieldMask, PartialMask};
use super::fields::Field;
use super::grouping::grouped_by;

/// The fields at which the named keys of a mask end, each sorted by its keys.
#[derive(Default)]
pub struct MaskedFields<'m, 'c> {
    /// The fields whose whole value is in the mask.
    pub whole: Vec<Field<'c>>,
    /// The lists and maps in which a loop must find the parts that are in the mask.
    pub collections: Vec<(Field<'c>, &'m PartialMask)>,
}

impl<'m, 'c> MaskedFields<'m, 'c> {
    /// Flattens the mask of a field.
    pub fn of(field: Field<'c>, mask: &'m FieldMask) -> Self {
        let mut fields = MaskedFields::default();
        fields.add(field, mask);
        fields
    }

    /// Flattens the partial mask of a field.
    pub fn of_partial(field: Field<'c>, mask: &'m PartialMask) -> Self {
        let mut fields = MaskedFields::default();
        fields.add_partial(field, mask);
        fields
    }

    /// Flattens only the named keys of a map's mask.
    pub fn of_named_keys(map: &Field<'c>, mask: &'m PartialMask) -> Self {
        let mut fields = MaskedFields::default();
        fields.add_named_keys(map, mask);
        fields
    }

    fn add(&mut self, field: Field<'c>, mask: &'m FieldMask) {
        match mask {
            FieldMask::Nothing => {}
            FieldMask::Whole => self.whole.push(field),
            FieldMask::Partial(mask) => self.add_partial(field, mask),
        }
    }

    fn add_partial(&mut self, field: Field<'c>, mask: &'m PartialMask) {
        if let Some(items) = mask.items.as_ref().filter(|_| field.shape.is_list())
            && let Some(positions) = &items.positions
        {
            for item in positions
                .iter()
                .filter_map(|&position| field.item(position))
            {
                self.add_partial(item, &items.each);
            }
            return;
        }
        let (may_be_list, may_be_map) = (field.shape.may_be_list(), field.shape.may_be_map());
        let searches_items = may_be_list && mask.items.is_some();
        let searches_keys = may_be_map && (mask.is_guarded || mask.other_fields.is_some());
        if searches_items || searches_keys {
            self.collections.push((field, mask));
        } else if may_be_map && mask.has_a_named_field() {
            self.add_named_keys(&field, mask);
        } else if may_be_list || !may_be_map {
            self.whole.push(field);
        }
    }

    fn add_named_keys(&mut self, map: &Field<'c>, mask: &'m PartialMask) {
        for (key, child) in &mask.fields {
            self.add(map.child(key), child);
        }
    }

    /// Groups the collections by the test that each needs, so that a test is written only once.
    pub fn collections_by_test<'f>(
        &'f self,
        test_of: impl Fn(&Field<'c>, &PartialMask) -> Expr,
    ) -> Vec<(Expr, Vec<&'f Field<'c>>)> {
        let with_test =
            |(field, mask): &'f (Field<'c>, &PartialMask)| (test_of(field, mask), field);
        let groups = grouped_by(self.collections.iter().map(with_test), |(test, _)| {
            test.clone()
        });
        let test_and_fields = |group: Vec<_>| {
            let (mut tests, fields): (Vec<Expr>, Vec<_>) = group.into_iter().unzip();
            (tests.swap_remove(0), fields)
        };
        groups.into_iter().map(test_and_fields).collect()
    }
}
