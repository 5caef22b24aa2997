//! CEL that tests whether a mask selects a list item or a map key.

use super::expr::{Expr, all, any, atom};
use super::field_mask::{ItemMask, OtherFieldsMask, PartialMask};
use super::fields::{Field, has_list_in_the_way};
use super::shape::Shape;
use super::strings::{is_none_of, is_one_of, may_match, surely_matches};

/// Tests whether the list item in a variable may have one of the mask's keys. A key that is not a
/// string passes, because it may be written the same as one that is selected.
pub fn may_select_item(variable: &str, mask: &ItemMask, item: &Shape<'_>) -> Expr {
    let Some(filter) = &mask.only else {
        return Expr::True;
    };
    let key = Field::root(item).child(&filter.field);
    let value = key.value_in(variable);
    any([
        has_list_in_the_way(variable, [&key]),
        atom!("type({value}) != string").only_if(!key.shape.is_string()),
        is_one_of(&value, &filter.values),
    ])
}

/// Tests whether the variable `key` may be one of the keys that no path names, but that `others`
/// includes.
pub fn may_select_key(mask: &PartialMask, others: &OtherFieldsMask) -> Expr {
    let named: Vec<&String> = mask.fields.keys().collect();
    all([
        is_none_of("key", &named),
        may_match("key", &others.include),
        surely_matches("key", &others.exclude).negated(),
    ])
}
