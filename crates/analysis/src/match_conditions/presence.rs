//! CEL that tests whether a new object has any value within a [`FieldMask`].

use super::expr::{Expr, Range, all, any, atom, bind, ternary};
use super::field_mask::{FieldMask, PartialMask};
use super::fields::{Field, MAX_MEMBERS_SEARCHED, has_list_in_the_way, is_list, is_map};
use super::masked_fields::MaskedFields;
use super::members::{may_select_item, may_select_key};
use super::shape::Shape;

/// Tests whether the value of a variable may have anything within the mask.
pub fn has_value_in(variable: &str, mask: &FieldMask, shape: &Shape<'_>) -> Expr {
    has_any(variable, &MaskedFields::of(Field::root(shape), mask))
}

fn has_any(variable: &str, fields: &MaskedFields<'_, '_>) -> Expr {
    let collections = fields.collections.iter().map(|(field, _)| field);
    let is_unreadable = has_list_in_the_way(variable, fields.whole.iter().chain(collections));
    let whole = fields.whole.iter();
    let is_set = whole.map(|field| atom!("{} != null", field.value_in(variable)));
    let groups = fields.collections_by_test(|field, mask| has_member(mask, &field.shape));
    let has_a_member = groups.into_iter().map(|(test, fields)| {
        let values = fields.iter().map(|field| field.value_in(variable));
        Range::of(values.map(Expr::atom)).exists("it", test)
    });
    any([is_unreadable, any(is_set), any(has_a_member)])
}

/// Tests whether the list or map in the variable `it` may have anything within the mask.
fn has_member(mask: &PartialMask, shape: &Shape<'_>) -> Expr {
    if mask.is_guarded {
        return atom!("it != null");
    }
    let any_member = |variable, test| {
        any([
            atom!("size(it) > {MAX_MEMBERS_SEARCHED}"),
            Range::bounded("it", MAX_MEMBERS_SEARCHED).exists(variable, test),
        ])
    };
    let in_list = mask.items.as_ref().map_or(Expr::True, |items| {
        let shape = shape.items();
        let fields = MaskedFields::of_partial(Field::root(&shape), &items.each);
        let is_selected = may_select_item("item", items, &shape);
        any_member("item", all([is_selected, has_any("item", &fields)]))
    });
    let named = MaskedFields::of_named_keys(&Field::root_map(shape), mask);
    let in_other_keys = mask.other_fields.as_ref().map_or(Expr::False, |others| {
        let has_value = has_value_in("item", &others.mask, &shape.any_field());
        let has_value = bind("item", atom!("it[key]"), has_value);
        let passes = all([may_select_key(mask, others), has_value]);
        all([is_map("it", shape), any_member("key", passes)])
    });
    let in_map = any([has_any("it", &named), in_other_keys]).only_if(shape.may_be_map());
    ternary(is_list("it", shape), in_list, in_map)
}
