//! CEL that tests whether a stored and an incoming value differ within a [`FieldMask`].

use super::expr::{Expr, Range, all, any, atom, bind, ternary};
use super::field_mask::{FieldMask, ItemMask, PartialMask};
use super::fields::{
    Field, Key, MAX_ITEMS_COMPARED, MAX_MEMBERS_SEARCHED, Pair, dotted, has_list_in_the_way,
    is_list, is_map, pairs_of, value_at, with_both_bound,
};
use super::masked_fields::MaskedFields;
use super::members::{may_select_item, may_select_key};
use super::shape::Shape;
use super::strings::string_literal;

/// Up to this many fields are compared on a line each. More are shorter in one list.
const MAX_COMPARED_SEPARATELY: usize = 4;

/// Tests whether the values differ within the mask.
pub fn differ_in(pair: Pair, mask: &FieldMask, shape: &Shape<'_>) -> Expr {
    any_differs(pair, &MaskedFields::of(Field::root(shape), mask))
}

/// Tests whether the values differ in any way that the policy can see.
pub fn differ(pair: Pair, shape: &Shape<'_>) -> Expr {
    fields_differ(pair, &[&Field::root(shape)])
}

fn any_differs(pair: Pair, fields: &MaskedFields<'_, '_>) -> Expr {
    let groups = fields.collections_by_test(|field, mask| {
        let pair = if field.keys.is_empty() {
            pair
        } else {
            Pair::BOUND
        };
        collections_differ(pair, mask, &field.shape)
    });
    let groups = groups.into_iter();
    let in_collections = any(groups.map(|(test, fields)| for_any_of(pair, &fields, test)));

    let collections: Vec<&Field<'_>> = fields.collections.iter().map(|(field, _)| field).collect();
    let is_unreadable = has_list_in_the_way("it", collections.iter().copied());
    any([
        fields_differ(pair, &fields.whole.iter().collect::<Vec<_>>()),
        ternary(
            pair.both().exists("it", is_unreadable),
            fields_differ(pair, &collections),
            in_collections,
        ),
    ])
}

/// Tests whether `test` passes with [`Pair::BOUND`] set to the values of one of some fields.
fn for_any_of(pair: Pair, fields: &[&Field<'_>], test: Expr) -> Expr {
    match fields {
        [itself] if itself.keys.is_empty() => test,
        [only] => pair.bind(|variable| only.value_in(variable), test),
        _ => pairs_of(pair, fields).exists("both", with_both_bound(test)),
    }
}

/// Tests whether the whole value of any of some fields differs. They must be sorted by their keys.
///
/// Values are compared inside lists, where the cost does not depend on their size.
fn fields_differ(pair: Pair, fields: &[&Field<'_>]) -> Expr {
    let Pair { old, new } = pair;
    let is_simple = |field: &&Field<'_>| {
        let is_readable = has_list_in_the_way("it", [*field]) == Expr::False;
        field.keys.is_empty() || (is_readable && field.shape.has_exact_equality())
    };
    let (mut simple, mut others): (Vec<_>, Vec<_>) = fields.iter().copied().partition(is_simple);
    if simple.len() > MAX_COMPARED_SEPARATELY {
        (simple, others) = (Vec::new(), fields.to_vec());
    }
    let separately = simple.into_iter().map(|field| {
        // Since Kubernetes 1.37, comparing an optional list or map with an optional null is an
        // error, and a list treats an error among its items as equality.
        let [old, new] = [old, new].map(|variable| {
            if field.shape.is_scalar() {
                field.optional_in(variable)
            } else {
                field.value_in(variable)
            }
        });
        let is_inexact = !field.shape.has_exact_equality();
        any([
            atom!("[{old}] != [{new}]"),
            print_differently(&old, &new).only_if(is_inexact),
        ])
    });
    any([any(separately), differ_together(pair, &others)])
}

/// Collects some fields of each object in a list, and tests whether the two lists differ.
fn differ_together(pair: Pair, fields: &[&Field<'_>]) -> Expr {
    if fields.is_empty() {
        return Expr::False;
    }
    let values = pair.both().map("it", as_one_value(values_of(fields, 0)));
    two_lists_differ(values, fields)
}

/// Tests whether the two items of `lists` differ. Each is a list that has the values of `fields`.
fn two_lists_differ(lists: Expr, fields: &[&Field<'_>]) -> Expr {
    let is_inexact = !fields.iter().all(|field| field.shape.has_exact_equality());
    let differ = any([
        atom!("both[0] != both[1]"),
        print_differently("both[0]", "both[1]").only_if(is_inexact),
    ]);
    bind("both", lists, differ)
}

/// Tests for the differences that [CEL's equality misses](Shape::has_exact_equality). `format` shows
/// all of those at any depth, but it rounds floats, so it cannot replace equality.
fn print_differently(old: &str, new: &str) -> Expr {
    atom!(r#"["%s".format([{old}])] != ["%s".format([{new}])]"#)
}

/// Returns the values, in the variable `it`, of some fields that share their first `depth` keys.
///
/// If a list is in the way, it stands for all the fields inside it. It is put in a map under its path,
/// so that it cannot equal anything else.
fn values_of(fields: &[&Field<'_>], depth: usize) -> Vec<Expr> {
    let first = fields[0];
    let keys = &first.keys[..depth];
    let value = value_at("it", keys, "null");
    if first.keys.len() == depth {
        return vec![Expr::atom(value)];
    }
    let children = fields.chunk_by(|a, b| a.keys.get(depth) == b.keys.get(depth));
    let values = children.flat_map(|fields| values_of(fields, depth + 1));
    if !first.may_have_list_at(depth) {
        return values.collect();
    }
    let path = string_literal(&dotted(keys));
    vec![ternary(
        atom!("type({value}) == list"),
        atom!("dyn({{{path}: {value}}})"),
        as_one_value(values.collect()),
    )]
}

/// Puts values in a list, unless there is only a conditional one, which is a list or a map already.
fn as_one_value(mut values: Vec<Expr>) -> Expr {
    match values[..] {
        [Expr::Ternary(_)] => values.remove(0),
        _ => Expr::List(values),
    }
}

/// Tests whether two lists or maps differ within a mask. If they are too large to search, or are not
/// of one type, any difference counts.
fn collections_differ(pair: Pair, mask: &PartialMask, shape: &Shape<'_>) -> Expr {
    let mut cases = Vec::new();
    if let Some(items) = mask.items.as_ref().filter(|_| shape.may_be_list()) {
        cases.push(items_differ(pair, items, shape));
    }
    let keys_differ = keys_differ(pair, mask, shape);
    if shape.may_be_map() && (mask.is_guarded || keys_differ != Expr::False) {
        cases.push((can_pair_keys(pair, mask, shape), keys_differ));
    }

    let by_case = |in_other_cases| {
        let last_first = cases.into_iter().rev();
        last_first.fold(in_other_cases, |otherwise, (case, differ)| {
            ternary(case, differ, otherwise)
        })
    };
    // If nearly all of the value matters, or is quick to compare, that is faster than a loop.
    if mask.is_guarded || shape.has_exact_equality() {
        all([differ(pair, shape), by_case(Expr::True)])
    } else {
        by_case(differ(pair, shape))
    }
}

/// Tests whether both values are maps that are small enough to search, or may count as empty maps.
fn can_pair_keys(pair: Pair, mask: &PartialMask, shape: &Shape<'_>) -> Expr {
    let may_be_large = mask.other_fields.is_some() && !shape.is_struct_within(MAX_MEMBERS_SEARCHED);
    let is_small = atom!("size(side) <= {MAX_MEMBERS_SEARCHED}").required_if(may_be_large);
    let can_pair = if mask.is_guarded && !mask.is_unset_when_empty {
        all([is_map("side", shape), is_small])
    } else if shape.is_map() {
        any([atom!("side == null"), is_small])
    } else {
        any([
            atom!("side == null"),
            all([is_map("side", shape), is_small]),
        ])
    };
    pair.both().all("side", can_pair)
}

/// Tests whether two maps differ within the mask. Either may be null.
fn keys_differ(pair: Pair, mask: &PartialMask, shape: &Shape<'_>) -> Expr {
    let named = MaskedFields::of_named_keys(&Field::root_map(shape), mask);
    let others = mask.other_fields.as_ref().map_or(Expr::False, |others| {
        let values_differ = differ_in(Pair::BOUND, &others.mask, &shape.any_field());
        let key_differs = all([
            may_select_key(mask, others),
            pair.bind_members(values_differ),
        ]);
        let keys = Range::bounded("side", MAX_MEMBERS_SEARCHED);
        let has_such_a_key = all([atom!("side != null"), keys.exists("key", key_differs)]);
        pair.both().exists("side", has_such_a_key)
    });
    any([any_differs(pair, &named), others])
}

/// Returns a test of whether both values are lists whose items can be compared, and a test of whether
/// such lists differ within the mask, or in the order of their keys.
fn items_differ(pair: Pair, mask: &ItemMask, list: &Shape<'_>) -> (Expr, Expr) {
    let item = list.items();
    let root = Field::root(&item);
    let mut fields = MaskedFields::of_partial(root.clone(), &mask.each);
    if !fields.whole.iter().any(|field| field.keys.is_empty()) {
        let is_in_key = |field: &Field<'_>| matches!(&field.keys[0], Key::Name(name) if mask.key_fields.contains(name));
        let whole = &mut fields.whole;
        whole.retain(|field| !is_in_key(field));
        whole.extend(mask.key_fields.iter().map(|key| root.child(key)));
        whole.sort_by(|a, b| a.keys.cmp(&b.keys));
    }
    let is_selected = may_select_item("it", mask, &item);
    let are_lists_within = |max_items: u64| {
        let is_short = all([is_list("side", list), atom!("size(side) <= {max_items}")]);
        pair.both().all("side", is_short)
    };

    // Reducing each item to its values takes one step for each item, instead of one for each position.
    if fields.collections.is_empty() && !fields.whole.is_empty() {
        let whole: Vec<&Field<'_>> = fields.whole.iter().collect();
        let mut items = Range::bounded("side", MAX_MEMBERS_SEARCHED);
        if is_selected != Expr::True {
            items = Range::of_at_most(items.filter("it", is_selected), MAX_MEMBERS_SEARCHED);
        }
        let values = items.map("it", as_one_value(values_of(&whole, 0)));
        let differ = two_lists_differ(pair.both().map("side", values), &whole);
        return (are_lists_within(MAX_MEMBERS_SEARCHED), differ);
    }

    let Pair { old, new } = pair;
    let is_either_selected = match is_selected {
        Expr::True => Expr::True,
        test => Pair::BOUND.both().exists("it", test),
    };
    let item_differs = all([
        atom!("i < size({new})"),
        pair.bind_items(all([is_either_selected, any_differs(Pair::BOUND, &fields)])),
    ]);
    let can_pair = all([
        are_lists_within(MAX_ITEMS_COMPARED),
        atom!("size({old}) == size({new})"),
    ]);
    (
        can_pair,
        Range::positions(MAX_ITEMS_COMPARED).exists("i", item_differs),
    )
}
