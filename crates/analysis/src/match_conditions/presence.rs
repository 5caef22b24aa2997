//! CEL that compares a request's objects within a [`FieldMask`], whatever their structure.
//!
//! Selecting a key of a list is an error, and CEL cannot catch errors. So no key is selected until the
//! value is known not to be a list, and no loop is entered until its length is known.

use super::expr::{BoolExpr, all, any, atom, bind, exists, ternary};
use super::field_mask::{FieldMask, ItemMask, OtherFieldsMask, PartialMask};
use super::strings::{is_one_of, may_match, optional_select, string_list, surely_matches};

/// If a longer list differs, the request is sent without comparing its items.
const MAX_ITEMS_COMPARED: u64 = 16;
/// The same limit for the keys of a map, and for the list items of a new object.
const MAX_MEMBERS_SEARCHED: u64 = 64;

/// A CEL expression that selects a value in one object.
#[derive(Clone)]
pub struct Accessor {
    source: String,
    /// Whether `source` has an optional type, as it does after the first selection.
    is_optional: bool,
    /// The number of selections so far, which gives each loop variable a unique name.
    depth: usize,
}

impl Accessor {
    /// Refers to a variable that holds a map or null.
    pub fn variable(name: &str) -> Accessor {
        Accessor {
            source: name.to_owned(),
            is_optional: false,
            depth: 0,
        }
    }

    fn field(&self, key: &str) -> Accessor {
        self.select(&optional_select(key))
    }

    /// Selects the member whose key or position is in a variable.
    fn member(&self, variable: &str) -> Accessor {
        self.select(&format!("[?{variable}]"))
    }

    fn select(&self, selection: &str) -> Accessor {
        Accessor {
            source: format!("{}{selection}", self.source),
            is_optional: true,
            depth: self.depth + 1,
        }
    }

    /// Returns the source of the value, which is null if the value is absent.
    pub fn value(&self) -> String {
        if !self.is_optional {
            self.source.clone()
        } else if self.source.contains('[') {
            // After an index, the API server's type checker would infer that the value is null.
            format!("dyn({}.orValue(null))", self.source)
        } else {
            format!("{}.orValue(null)", self.source)
        }
    }

    /// Tests whether the value has a CEL type.
    fn is(&self, type_name: &str) -> BoolExpr {
        atom!("type({}) == {type_name}", self.value())
    }

    /// Tests whether the value has any other CEL type.
    pub fn is_not(&self, type_name: &str) -> BoolExpr {
        atom!("type({}) != {type_name}", self.value())
    }

    /// Tests whether the value is present and not null.
    pub fn has_value(&self) -> BoolExpr {
        atom!("{} != null", self.value())
    }

    /// Tests the value under `keys`. The test also passes if a list is in the way, since the value
    /// cannot be read then.
    pub fn may_pass_at(&self, keys: &[&str], test: impl FnOnce(&Accessor) -> BoolExpr) -> BoolExpr {
        let mut accessor = self.clone();
        let mut is_list = Vec::new();
        for key in keys {
            if accessor.is_optional {
                is_list.push(accessor.is("list"));
            }
            accessor = accessor.field(key);
        }
        any([any(is_list), test(&accessor)])
    }

    /// Tests whether the value has anything within the mask.
    pub fn has_value_in(&self, mask: &FieldMask) -> BoolExpr {
        match mask {
            FieldMask::Nothing => BoolExpr::False,
            FieldMask::Whole => self.has_value(),
            FieldMask::Partial(mask) => self.has_value_in_parts(mask),
        }
    }

    fn has_value_in_parts(&self, mask: &PartialMask) -> BoolExpr {
        if mask.is_guarded {
            return self.has_value();
        }
        let named = mask
            .fields
            .iter()
            .map(|(key, child)| self.field(key).has_value_in(child));
        let others = mask.other_fields.iter().map(|others| {
            self.any_other_field(self.depth, mask, others, |key| {
                self.member(key).has_value_in(&others.mask)
            })
        });
        let as_map = any(named.chain(others));
        if !self.is_optional {
            return as_map;
        }
        let as_list = mask.items.as_ref().map_or(BoolExpr::True, |items| {
            let name = format!("item{}", self.depth);
            let item = Accessor {
                depth: self.depth + 1,
                ..Accessor::variable(&name)
            };
            let is_selected = item.may_be_selected_by(items);
            let has_value = all([is_selected, item.has_value_in_parts(&items.each)]);
            self.any_member(&name, any([item.is("list"), has_value]))
        });
        ternary(self.is("list"), as_list, as_map)
    }

    /// Tests whether this list item, which is not itself a list, may have one of the mask's keys. A key
    /// that is not a string passes, because it may be written the same as one that is selected.
    fn may_be_selected_by(&self, items: &ItemMask) -> BoolExpr {
        items.only.as_ref().map_or(BoolExpr::True, |filter| {
            let key = self.field(&filter.field);
            any([
                key.is_not("string"),
                is_one_of(&key.value(), &filter.values),
            ])
        })
    }

    /// Tests whether a member of this list or map passes, or there are too many members to try.
    fn any_member(&self, name: &str, test: BoolExpr) -> BoolExpr {
        let members = self.value();
        any([
            atom!("size({members}) > {MAX_MEMBERS_SEARCHED}"),
            exists(&members, name, MAX_MEMBERS_SEARCHED, test),
        ])
    }

    /// Tests whether this is a map with a key that `others` includes, and that passes. `test` gets the
    /// name of the key's variable.
    fn any_other_field(
        &self,
        depth: usize,
        mask: &PartialMask,
        others: &OtherFieldsMask,
        test: impl FnOnce(&str) -> BoolExpr,
    ) -> BoolExpr {
        let key = format!("key{depth}");
        let named: Vec<&String> = mask.fields.keys().collect();
        let passes = all([
            is_one_of(&key, &named).negated(),
            may_match(&key, &others.include),
            surely_matches(&key, &others.exclude).negated(),
            test(&key),
        ]);
        all([self.is("map"), self.any_member(&key, passes)])
    }
}

/// Accessors for the same field in `oldObject` and in `object`.
pub struct AccessorPair {
    /// The field in the stored object.
    pub old: Accessor,
    /// The field in the incoming object.
    pub new: Accessor,
}

impl AccessorPair {
    /// Refers to the two objects of a request.
    pub fn objects() -> AccessorPair {
        AccessorPair {
            old: Accessor::variable("oldObject"),
            new: Accessor::variable("object"),
        }
    }

    /// Selects a key in both values.
    pub fn field(&self, key: &str) -> AccessorPair {
        AccessorPair {
            old: self.old.field(key),
            new: self.new.field(key),
        }
    }

    fn member(&self, variable: &str) -> AccessorPair {
        AccessorPair {
            old: self.old.member(variable),
            new: self.new.member(variable),
        }
    }

    /// Returns the source of a list of the stored and the incoming value.
    fn values(&self) -> String {
        format!("[{}, {}]", self.old.value(), self.new.value())
    }

    /// Tests whether either value has a CEL type.
    pub fn either_is(&self, type_name: &str) -> BoolExpr {
        any([self.old.is(type_name), self.new.is(type_name)])
    }

    fn either_is_not(&self, type_name: &str) -> BoolExpr {
        any([self.old.is_not(type_name), self.new.is_not(type_name)])
    }

    /// Tests whether CEL finds the values unequal.
    ///
    /// The values are wrapped in lists, where values of any size are compared for a fixed cost. They
    /// must not be optionals: since Kubernetes 1.37, comparing an optional list or map with an optional
    /// null is an error, and a list treats an error among its items as equality.
    pub fn is_unequal(&self) -> BoolExpr {
        atom!("[{}] != [{}]", self.old.value(), self.new.value())
    }

    /// Tests whether the values differ in any way that the policy can see.
    ///
    /// Equality alone misses some differences. It rounds an integer to compare it with a float. Since
    /// 1.37, inside a built-in object, it also compares quantities by value and treats null as an empty
    /// list. `format` shows all of those at any depth, but it rounds floats, so both are needed.
    fn differs(&self) -> BoolExpr {
        let differ = any([
            atom!("[both[0]] != [both[1]]"),
            atom!(r#"["%s".format([both[0]])] != ["%s".format([both[1]])]"#),
        ]);
        bind("both", &self.values(), differ)
    }

    /// Tests whether two maps differ at one of the keys. A loop is shorter than two comparisons.
    fn differs_at(&self, keys: &[impl AsRef<str>]) -> BoolExpr {
        if keys.len() < 2 {
            return any(keys.iter().map(|key| self.field(key.as_ref()).differs()));
        }
        let key = format!("key{}", self.new.depth);
        let differs = self.member(&key).differs();
        exists(&string_list(keys), &key, keys.len() as u64, differs)
    }

    /// Tests whether the values differ within the mask.
    pub fn differs_in(&self, mask: &FieldMask) -> BoolExpr {
        let mask = match mask {
            FieldMask::Nothing => return BoolExpr::False,
            FieldMask::Whole => return self.differs(),
            FieldMask::Partial(mask) => mask,
        };
        let as_maps = self.maps_differ_in(mask);
        if !self.new.is_optional {
            return as_maps;
        }
        let as_other_types = match &mask.items {
            Some(items) => self.lists_differ_in(items),
            None => BoolExpr::True,
        };
        if !mask.is_guarded {
            let as_lists = all([self.differs(), as_other_types]);
            return ternary(self.either_is("list"), as_lists, as_maps);
        }
        let either_is_not_a_map = if mask.is_unset_when_empty {
            any([&self.old, &self.new].map(|side| all([side.is_not("map"), side.has_value()])))
        } else {
            self.either_is_not("map")
        };
        all([
            self.differs(),
            ternary(either_is_not_a_map, as_other_types, as_maps),
        ])
    }

    /// Tests whether two values that are not lists differ within the mask of a map.
    fn maps_differ_in(&self, mask: &PartialMask) -> BoolExpr {
        let (whole, partial): (Vec<_>, Vec<_>) = mask
            .fields
            .iter()
            .partition(|(_, child)| **child == FieldMask::Whole);
        let whole_keys: Vec<&String> = whole.into_iter().map(|(key, _)| key).collect();
        let partial = partial
            .into_iter()
            .map(|(key, child)| self.field(key).differs_in(child));
        let others = any(mask.other_fields.iter().map(|others| {
            let depth = self.new.depth;
            let map = format!("map{depth}");
            let differs = Accessor::variable(&map).any_other_field(depth, mask, others, |key| {
                self.member(key).differs_in(&others.mask)
            });
            exists(&self.values(), &map, 2, differs)
        }));
        // A large map passes without being searched, so it must first be known to differ.
        let is_known_to_differ = mask.is_guarded && self.new.is_optional;
        let others = if is_known_to_differ {
            others
        } else {
            all([self.differs(), others])
        };
        any([self.differs_at(&whole_keys), any(partial), others])
    }

    /// Tests whether two values that are known to differ do so within the mask of a list.
    fn lists_differ_in(&self, mask: &ItemMask) -> BoolExpr {
        let position = format!("i{}", self.new.depth);
        let items = self.member(&position);
        let is_selected = any([&items.old, &items.new].map(|item| item.may_be_selected_by(mask)));
        let keys_differ = items.differs_at(&mask.key_fields);
        let maps_differ = all([
            is_selected,
            any([keys_differ, items.maps_differ_in(&mask.each)]),
        ]);
        let length = format!("length{}", self.new.depth);
        let item_differs = all([
            // Most positions are past the end of the list, and this saves evaluating both paths there.
            atom!("{position} < {length}"),
            items.differs(),
            any([items.either_is_not("map"), maps_differ]),
        ]);
        let positions = format!("{:?}", (0..MAX_ITEMS_COMPARED).collect::<Vec<_>>());
        let (old, new) = (self.old.value(), self.new.value());
        let lists_differ = any([
            atom!("{length} != size({old})"),
            atom!("{length} > {MAX_ITEMS_COMPARED}"),
            exists(&positions, &position, MAX_ITEMS_COMPARED, item_differs),
        ]);
        any([
            self.either_is_not("list"),
            bind(&length, &format!("size({new})"), lists_differ),
        ])
    }
}
