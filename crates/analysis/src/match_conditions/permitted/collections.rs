//! Tests for the permitted changes in a list or a map, which is in the variables `old` and `new`.

use std::slice;

use field_guard_policy::path::{KeySelector, Step};
use field_guard_policy::settings::Allow;
use field_guard_policy::walk::{Area, Scope, Visibility};

use super::values::Runs;
use super::{Entry, are_same};
use crate::match_conditions::expr::{Expr, Range, all, any, atom, bind};
use crate::match_conditions::fields::{
    Field, MAX_ITEMS_COMPARED, MAX_MEMBERS_SEARCHED, Pair, has_list_in_the_way, is_list, is_map,
};
use crate::match_conditions::shape::Shape;
use crate::match_conditions::strings::{is_none_of, may_match};

/// The longest list in which added and removed items are looked for.
const MAX_ITEMS_SEARCHED: u64 = 128;

impl Entry<'_> {
    /// Tests the changes in a map, for a path that goes on with `step` and then `rest`.
    pub(super) fn permits_in_map(
        self,
        step: &Step,
        rest: &[Step],
        shape: &Shape<'_>,
        area: Area,
    ) -> Expr {
        let may_match_step = match step {
            Step::Field(glob) if shape.may_be_map() => may_match("key", slice::from_ref(glob)),
            Step::Every if shape.may_be_map() => Expr::True,
            _ => return Expr::False,
        };
        let mut unchecked = area.special_keys();
        unchecked.retain(|key| Scope::Checks.visibility(area, key) != Visibility::Open);
        let is_selected = all([is_none_of("key", &unchecked), may_match_step]);

        let member = shape.any_field();
        let is_changed_as_permitted = match rest {
            [] => self.permits_value(&member, Runs::ForEachMember),
            rest => self.permits_inside(rest, &member),
        };
        let is_permitted = any([
            atom!("old == null").only_if(self.allows(Allow::Add)),
            atom!("new == null").only_if(self.allows(Allow::Remove)),
            is_changed_as_permitted,
            are_same(&member),
        ]);
        let key_passes = any([
            is_selected.negated(),
            Pair::BOUND.bind_members(is_permitted),
        ]);
        let is_small_map = all([
            is_map("side", shape),
            atom!("size(side) <= {MAX_MEMBERS_SEARCHED}"),
        ]);
        let keys_pass = Range::bounded("side", MAX_MEMBERS_SEARCHED).all("key", key_passes);
        all([is_small_map, keys_pass].map(|test| Pair::BOUND.both().all("side", test)))
    }

    /// Tests the changes in a list, for a path that goes on with `step` and then `rest`.
    pub(super) fn permits_in_list(self, step: &Step, rest: &[Step], shape: &Shape<'_>) -> Expr {
        if !shape.may_be_list() {
            return Expr::False;
        }
        let item = shape.items();
        let (can_be_paired, is_permitted) = match step {
            Step::Field(_) => return Expr::False,
            Step::Every | Step::Position(_) => (Expr::True, self.by_position(step, rest, &item)),
            Step::Set => (is_plain_set_item(&item), self.by_value(step, shape)),
            Step::Scalars(_) if item.is_string() => (Expr::True, self.by_value(step, shape)),
            Step::Scalars(_) => (atom!("type(item) == string"), self.by_value(step, shape)),
            Step::Keyed(keys) => {
                let key = ItemKey::new(keys, &item);
                (key.is_plain(), self.by_key(step, rest, &key, shape))
            }
        };
        let is_searchable = all([
            is_list("side", shape),
            atom!("size(side) <= {MAX_ITEMS_SEARCHED}"),
            items_in("side").all("item", can_be_paired),
        ]);
        all([Pair::BOUND.both().all("side", is_searchable), is_permitted])
    }

    /// Whether the entry permits adding or removing what a step matches.
    fn allows_at(self, step: &Step, change: Allow) -> bool {
        step.is_wildcard() && self.allows(change)
    }

    /// Tests two lists that are paired by position, so that only their ends can be added or removed.
    fn by_position(self, step: &Step, rest: &[Step], item: &Shape<'_>) -> Expr {
        let is_changed_as_permitted = match rest {
            [] => self.permits_modification(item, Runs::ForEachMember),
            rest => self.permits_inside(rest, item),
        };
        let has_permitted_length =
            match [Allow::Add, Allow::Remove].map(|to| self.allows_at(step, to)) {
                [true, true] => Expr::True,
                [true, false] => atom!("size(new) >= size(old)"),
                [false, true] => atom!("size(new) <= size(old)"),
                [false, false] => atom!("size(new) == size(old)"),
            };
        let is_permitted = any([is_changed_as_permitted, are_same(item)]);
        all([has_permitted_length, at_each_position(is_permitted)])
    }

    /// Tests two sets. Without the items that may be added or removed, they must be the same. That
    /// also rules out a second copy of an item, which needs `change`.
    fn by_value(self, step: &Step, shape: &Shape<'_>) -> Expr {
        let mut test = are_same(shape);
        for (change, list, other) in [(Allow::Add, "new", "old"), (Allow::Remove, "old", "new")] {
            if self.allows_at(step, change) {
                let is_kept = Expr::costly_atom(format!("item in {other}"), MAX_ITEMS_SEARCHED);
                test = bind(list, items_in(list).filter("item", is_kept), test);
            }
        }
        if let Step::Scalars(glob) = step {
            for list in ["new", "old"] {
                let is_selected = may_match("item", slice::from_ref(glob));
                test = bind(list, items_in(list).filter("item", is_selected), test);
            }
        }
        test
    }

    /// Tests two keyed lists. Without the items that may be added or removed, they must have the same
    /// keys in the same order, so that pairing them by key is pairing them by position.
    fn by_key(self, step: &Step, rest: &[Step], key: &ItemKey<'_>, shape: &Shape<'_>) -> Expr {
        let mut test = if rest.is_empty() {
            are_same(shape)
        } else {
            let item = Field::root_map(&shape.items());
            let item_passes = all([
                atom!("{} == {}", key.of("old"), key.of("new")),
                self.permits_along(Pair::BOUND, item, rest, Area::Elsewhere),
            ]);
            all([
                atom!("size(new) == size(old)"),
                at_each_position(item_passes),
            ])
        };
        for (change, list, other) in [(Allow::Add, "new", "old"), (Allow::Remove, "old", "new")] {
            if self.allows_at(step, change) {
                let other_keys = items_in(other).map("item", Expr::atom(key.of("item")));
                let is_kept = format!("{} in keys", key.of("item"));
                let is_kept = Expr::costly_atom(is_kept, MAX_ITEMS_SEARCHED);
                let kept = items_in(list).filter("item", is_kept);
                test = bind("keys", other_keys, bind(list, kept, test));
            }
        }
        test
    }

    /// Tests the rest of a path inside a list item or a map's value, which both objects must have.
    fn permits_inside(self, rest: &[Step], shape: &Shape<'_>) -> Expr {
        all([
            is_map("old", shape),
            is_map("new", shape),
            self.permits_along(Pair::BOUND, Field::root_map(shape), rest, Area::Elsewhere),
        ])
    }
}

/// Returns the items of a list whose length has been tested.
fn items_in(variable: &str) -> Range {
    Range::bounded(variable, MAX_ITEMS_SEARCHED)
}

/// Tests the two items at each position that both lists have.
fn at_each_position(test: Expr) -> Expr {
    let passes = any([
        atom!("i >= size(old)"),
        atom!("i >= size(new)"),
        Pair::BOUND.bind_items(test),
    ]);
    all([
        any(["old", "new"].map(|list| atom!("size({list}) <= {MAX_ITEMS_COMPARED}"))),
        Range::positions(MAX_ITEMS_COMPARED).all("i", passes),
    ])
}

/// Tests whether CEL and the policy agree on which other items of a set equal the variable `item`.
fn is_plain_set_item(item: &Shape<'_>) -> Expr {
    if item.has_exact_equality() {
        Expr::True
    } else {
        is_string_or_integer("item")
    }
}

fn is_string_or_integer(value: &str) -> Expr {
    any(["string", "int"].map(|name| atom!("type({value}) == {name}")))
}

/// The fields that identify the items of a keyed list.
struct ItemKey<'c>(Vec<Field<'c>>);

impl<'c> ItemKey<'c> {
    fn new(keys: &KeySelector, item: &Shape<'c>) -> Self {
        let field = |name: &String| Field::root(item).at(name.split('.'));
        ItemKey(keys.fields.iter().map(field).collect())
    }

    /// Tests whether [`ItemKey::of`] can read the key of the variable `item`.
    fn is_plain(&self) -> Expr {
        let untyped = self.0.iter().filter(|field| !has_one_type(field));
        all([
            has_list_in_the_way("item", &self.0).negated(),
            all(untyped.map(|field| is_string_or_integer(&field.value_in("item")))),
        ])
    }

    /// Returns the source of an item's key, as a list. To the policy, 80 and "80" are the same key.
    fn of(&self, variable: &str) -> String {
        let part = |field: &Field<'_>| match field.value_in(variable) {
            value if has_one_type(field) => value,
            value => format!("dyn(string({value}))"),
        };
        let parts: Vec<String> = self.0.iter().map(part).collect();
        format!("[{}]", parts.join(", "))
    }
}

fn has_one_type(field: &Field<'_>) -> bool {
    field.shape.is_string() || field.shape.is_integer()
}
