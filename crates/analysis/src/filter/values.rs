//! Tests on the watched parts of a request's objects, which may have any shape.
//!
//! A step to a key fails on a list, and CEL cannot catch that. So no step is taken until the value
//! is known to be no list, and no loop is entered until its length is known.

use crate::questions::{Items, OtherFields, Parts, Watch};

use super::test::{Test, all, any, choice, exists, plain, with};
use super::text::{is_one_of, list, may_match, step, surely_matches};

/// A longer list that differs is sent, without a look at its items.
const MOST_ITEMS_COMPARED: u64 = 16;
/// The same for a map's keys, and for the items of a new object's list.
const MOST_MEMBERS_SEARCHED: u64 = 64;

/// A place in one object, as CEL.
#[derive(Clone)]
pub struct Place {
    text: String,
    is_optional: bool,
    /// It makes the names of loops' variables unique.
    depth: usize,
}

impl Place {
    /// A variable that holds a map, or null.
    pub fn top(variable: &str) -> Place {
        Place {
            text: variable.to_owned(),
            is_optional: false,
            depth: 0,
        }
    }

    pub fn field(&self, key: &str) -> Place {
        self.then(&step(key))
    }

    /// The member whose key or position a variable holds.
    fn member(&self, variable: &str) -> Place {
        self.then(&format!("[?{variable}]"))
    }

    fn then(&self, step: &str) -> Place {
        Place {
            text: format!("{}{step}", self.text),
            is_optional: true,
            depth: self.depth + 1,
        }
    }

    /// The value, which is null if there is none.
    pub fn value(&self) -> String {
        // After a step in brackets, the API server's type checker would take the value to be null.
        match (self.is_optional, self.text.contains('[')) {
            (true, true) => format!("dyn({}.orValue(null))", self.text),
            (true, false) => format!("{}.orValue(null)", self.text),
            (false, _) => self.text.clone(),
        }
    }

    pub fn is(&self, type_name: &str) -> Test {
        plain!("type({}) == {type_name}", self.value())
    }

    pub fn is_not(&self, type_name: &str) -> Test {
        plain!("type({}) != {type_name}", self.value())
    }

    /// Passes if a list stands on the way to some keys, or if what they lead to passes.
    pub fn unsure_or(&self, keys: &[&str], test: impl FnOnce(&Place) -> Test) -> Test {
        let mut place = self.clone();
        let mut lists = Vec::new();
        for key in keys {
            lists.extend(place.is_optional.then(|| place.is("list")));
            place = place.field(key);
        }
        any([any(lists), test(&place)])
    }
}

/// A place in the stored and in the incoming object.
pub struct Pair {
    pub old: Place,
    pub new: Place,
}

impl Pair {
    pub fn of_objects() -> Pair {
        Pair {
            old: Place::top("oldObject"),
            new: Place::top("object"),
        }
    }

    pub fn field(&self, key: &str) -> Pair {
        self.map(|it| it.field(key))
    }

    fn map(&self, change: impl Fn(&Place) -> Place) -> Pair {
        Pair {
            old: change(&self.old),
            new: change(&self.new),
        }
    }

    /// Passes if CEL finds the values unequal.
    ///
    /// Inside lists, two values of any size are compared for a fixed cost. The items must not be
    /// optionals. Since Kubernetes 1.37, it is an error to compare an optional list or map with an
    /// optional null, and a list takes an error among its items for equality.
    pub fn is_unequal(&self) -> Test {
        plain!("[{}] != [{}]", self.old.value(), self.new.value())
    }

    /// Passes if the values differ in any way that the policy can see.
    ///
    /// Equality alone misses some. It rounds an integer to compare it with a float. Since 1.37, inside
    /// a built-in object, it also compares quantities by value, and takes null for an empty list.
    /// `format` shows all of those at any depth, but rounds floats. So both are needed.
    pub fn differs(&self) -> Test {
        let differ = any([
            plain!("[both[0]] != [both[1]]"),
            plain!(r#"["%s".format([both[0]])] != ["%s".format([both[1]])]"#),
        ]);
        with("both", &self.values(), differ)
    }

    /// A list of the stored and the incoming value.
    fn values(&self) -> String {
        format!("[{}, {}]", self.old.value(), self.new.value())
    }

    /// Passes if two maps differ at one of the keys. A loop is shorter than two comparisons.
    fn differs_at(&self, keys: &[&str]) -> Test {
        if keys.len() < 2 {
            return any(keys.iter().map(|key| self.field(key).differs()));
        }
        let key = format!("key{}", self.new.depth);
        let differs = self.map(|place| place.member(&key)).differs();
        exists(
            &list(keys.iter().copied()),
            &key,
            keys.len() as u64,
            differs,
        )
    }

    pub fn either_is(&self, type_name: &str) -> Test {
        any([self.old.is(type_name), self.new.is(type_name)])
    }

    fn either_is_not(&self, type_name: &str) -> Test {
        any([self.old.is_not(type_name), self.new.is_not(type_name)])
    }

    /// Passes if a watched part differs.
    pub fn differs_in(&self, watch: &Watch) -> Test {
        let parts = match watch {
            Watch::Nothing => return Test::Never,
            Watch::Whole => return self.differs(),
            Watch::Parts(parts) => parts,
        };
        let as_maps = self.maps_differ_in(parts);
        if !self.new.is_optional {
            return as_maps;
        }
        let as_others = match &parts.items {
            Some(item) => self.lists_differ_in(item),
            None => Test::Always,
        };
        let is_no_map = |it: &Place| match parts.is_unset_when_empty {
            true => all([it.is_not("map"), it.has_value()]),
            false => it.is_not("map"),
        };
        let either_is_no_map = any([is_no_map(&self.old), is_no_map(&self.new)]);
        match parts.is_guarded {
            true => all([self.differs(), choice(either_is_no_map, as_others, as_maps)]),
            false => choice(
                self.either_is("list"),
                all([self.differs(), as_others]),
                as_maps,
            ),
        }
    }

    fn maps_differ_in(&self, parts: &Parts) -> Test {
        let (whole, in_part): (Vec<_>, Vec<_>) =
            (parts.fields.iter()).partition(|(_, watch)| **watch == Watch::Whole);
        let whole: Vec<&str> = whole.iter().map(|(key, _)| key.as_str()).collect();
        let in_part = (in_part.into_iter()).map(|(key, watch)| self.field(key).differs_in(watch));
        let others = parts.other_fields.iter().map(|others| {
            let map = format!("map{}", self.new.depth);
            let in_either =
                some_other_field(&Place::top(&map), self.new.depth, parts, others, |key| {
                    self.map(|it| it.member(key)).differs_in(&others.watch)
                });
            exists(&self.values(), &map, 2, in_either)
        });
        // A large map is not searched, so it must be known to differ.
        let others = match parts.is_guarded && self.new.is_optional {
            true => any(others),
            false => all([self.differs(), any(others)]),
        };
        any([self.differs_at(&whole), any(in_part), others])
    }

    /// For two values that differ.
    fn lists_differ_in(&self, watched: &Items) -> Test {
        let position = format!("i{}", self.new.depth);
        let items = self.map(|it| it.member(&position));
        let is_watched = any([
            items.old.may_be_among(watched),
            items.new.may_be_among(watched),
        ]);
        let key_fields: Vec<&str> = watched.key_fields.iter().map(String::as_str).collect();
        let keys_differ = items.differs_at(&key_fields);
        let maps_differ = all([
            is_watched,
            any([keys_differ, items.maps_differ_in(&watched.each)]),
        ]);
        let length = format!("length{}", self.new.depth);
        let item_differs = all([
            // Most positions lie beyond the end, and this spares them the walk along both paths.
            plain!("{position} < {length}"),
            items.differs(),
            any([items.either_is_not("map"), maps_differ]),
        ]);
        let positions = format!("{:?}", Vec::from_iter(0..MOST_ITEMS_COMPARED));
        let (old, new) = (self.old.value(), self.new.value());
        let lists_differ = any([
            plain!("{length} != size({old})"),
            plain!("{length} > {MOST_ITEMS_COMPARED}"),
            exists(&positions, &position, MOST_ITEMS_COMPARED, item_differs),
        ]);
        any([
            self.either_is_not("list"),
            with(&length, &format!("size({new})"), lists_differ),
        ])
    }
}

impl Place {
    /// Passes if there is anything in a watched part.
    pub fn has_any_of(&self, watch: &Watch) -> Test {
        match watch {
            Watch::Nothing => Test::Never,
            Watch::Whole => self.has_value(),
            Watch::Parts(parts) => self.has_any_in(parts),
        }
    }

    pub fn has_value(&self) -> Test {
        plain!("{} != null", self.value())
    }

    /// For an item that is no list. A key that is no text may still be spelt as one that is wanted.
    fn may_be_among(&self, items: &Items) -> Test {
        items.only.as_ref().map_or(Test::Always, |wanted| {
            let key = self.field(&wanted.field);
            let texts: Vec<&str> = wanted.texts.iter().map(String::as_str).collect();
            any([key.is_not("string"), is_one_of(&key.value(), &texts)])
        })
    }

    fn has_any_in(&self, parts: &Parts) -> Test {
        if parts.is_guarded {
            return self.has_value();
        }
        let named = (parts.fields.iter()).map(|(key, watch)| self.field(key).has_any_of(watch));
        let others = parts.other_fields.iter().map(|others| {
            some_other_field(self, self.depth, parts, others, |key| {
                self.member(key).has_any_of(&others.watch)
            })
        });
        let as_map = any(named.chain(others));
        if !self.is_optional {
            return as_map;
        }
        let as_list = parts.items.as_ref().map_or(Test::Always, |items| {
            let name = format!("item{}", self.depth);
            let item = Place {
                depth: self.depth + 1,
                ..Place::top(&name)
            };
            let has_it = any([
                item.is("list"),
                all([item.may_be_among(items), item.has_any_in(&items.each)]),
            ]);
            self.some_member(&name, has_it)
        });
        choice(self.is("list"), as_list, as_map)
    }

    /// For a list or a map. Passes also if it has too many members to try.
    fn some_member(&self, name: &str, test: Test) -> Test {
        let members = self.value();
        any([
            plain!("size({members}) > {MOST_MEMBERS_SEARCHED}"),
            exists(&members, name, MOST_MEMBERS_SEARCHED, test),
        ])
    }
}

/// Passes if `map` has a watched key that no path names, and that passes. `test` gets the key's variable.
fn some_other_field(
    map: &Place,
    depth: usize,
    parts: &Parts,
    others: &OtherFields,
    test: impl FnOnce(&str) -> Test,
) -> Test {
    let key = format!("key{depth}");
    let named: Vec<&str> = parts.fields.keys().map(String::as_str).collect();
    let passes = all([
        is_one_of(&key, &named).negated(),
        may_match(&key, &others.among),
        surely_matches(&key, &others.except).negated(),
        test(&key),
    ]);
    all([map.is("map"), map.some_member(&key, passes)])
}
