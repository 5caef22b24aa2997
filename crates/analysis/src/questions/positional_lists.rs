//! Paths that go through a list whose items are paired by position.
//!
//! If a request changes more than the guarded values in such a list, a revert may not be able to tell
//! an edited item from a moved one, and then denies the request.

use field_guard_apiserver::kinds::{Shape, Sort, has_key, shapes_at};
use field_guard_policy::glob::Glob;
use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::path::{Breadth, Keys, Pairing, Path, Step};
use field_guard_policy::settings::{Check, Location, Rule, RulePath};

/// The fields that usually tell a list's items apart, for lists whose schema declares no key.
pub const USUAL_KEYS: [&str; 4] = ["name", "id", "key", "type"];

/// One way in which a path goes through lists by position.
#[derive(Debug)]
pub struct PositionalList {
    /// The path as the rule has it.
    pub path: Path,
    /// The outermost of those lists.
    pub list: Path,
    /// The path with all of them paired by key, or as sets.
    pub keyed: Path,
    /// Whether the schema declares all of those keys. Otherwise some are guesses, or the word `KEY`.
    pub is_key_declared: bool,
    /// Whether the path names one position, where `keyed` selects every item.
    pub names_a_position: bool,
}

/// The keys that a schema declares for the list at some fields. An empty list of keys means a set.
pub type DeclaredKeys<'k> = dyn Fn(&[&str]) -> Option<Vec<String>> + 'k;

pub trait RulePositionalLists {
    /// The lists that a revert goes through by position, each with its entry's place in the rule.
    /// With no schema, only a step such as `[0]` shows that there is a list.
    fn lists_reverted_by_position<'s, S: Shape<'s>>(
        &self,
        schema: Option<S>,
        declared_keys: &DeclaredKeys<'_>,
    ) -> Vec<(Location, PositionalList)>;
}

impl RulePositionalLists for Rule {
    fn lists_reverted_by_position<'s, S: Shape<'s>>(
        &self,
        schema: Option<S>,
        declared_keys: &DeclaredKeys<'_>,
    ) -> Vec<(Location, PositionalList)> {
        let paths = self.paths();
        let pairing: Vec<&Path> = (paths.iter().map(|entry| entry.path))
            .filter(|path| path.pairs_by_content())
            .collect();
        let mut lists = Vec::new();
        for entry in &paths {
            if (entry.check).is_some_and(|check| !check.facts().can_be_reverted) {
                continue;
            }
            let mut search = Search {
                entry,
                pairing: &pairing,
                declared_keys,
                found: Vec::new(),
            };
            search.follow(schema, entry.path.steps(), Route::default());
            lists.extend(
                search
                    .found
                    .into_iter()
                    .map(|list| (entry.location(), list)),
            );
        }
        lists
    }
}

/// Follows one path through a schema.
struct Search<'a> {
    entry: &'a RulePath<'a>,
    /// The rule's paths that pair some list by key or by value.
    pairing: &'a [&'a Path],
    declared_keys: &'a DeclaredKeys<'a>,
    found: Vec<PositionalList>,
}

/// The steps taken so far.
#[derive(Clone, Default)]
struct Route {
    /// With a field step for each map, and an item step for each list.
    explicit: Vec<Step>,
    /// As they are suggested to the user.
    keyed: Vec<Step>,
    first_list: Option<Path>,
    has_guessed_key: bool,
    names_a_position: bool,
}

impl Route {
    fn then(mut self, step: Step) -> Route {
        self.explicit.push(step.clone());
        self.keyed.push(step);
        self
    }
}

impl Search<'_> {
    /// `shape` is `None` where no schema says what the value is.
    fn follow<'s, S: Shape<'s>>(&mut self, shape: Option<S>, steps: &[Step], route: Route) {
        let Some((step, rest)) = steps.split_first() else {
            self.found
                .extend(route.first_list.map(|list| PositionalList {
                    path: self.entry.path.clone(),
                    list,
                    keyed: Path::from_steps(route.keyed),
                    is_key_declared: !route.has_guessed_key,
                    names_a_position: route.names_a_position,
                }));
            return;
        };
        let shape = shape.filter(|shape| !shape.is_open());
        let item = shape.and_then(Shape::items);
        match (step, item) {
            // A field step goes into every item, and is then taken there.
            (Step::Field(_), Some(_)) => {
                self.follow(item, steps, self.enter_list(item, step, rest, route));
            }
            (Step::Field(key), None) => self.enter_map(shape, step, key, rest, route),
            (Step::Every, None) => self.enter_map(shape, step, &Glob::from("*"), rest, route),
            // The path does not fit the schema, which is a finding of its own.
            (_, None) if shape.is_some() => {}
            (Step::Every | Step::Position(_), _) => {
                self.follow(item, rest, self.enter_list(item, step, rest, route));
            }
            (Step::Set | Step::Scalars(_) | Step::Keyed(_), _) => {
                self.follow(item, rest, route.then(step.clone()));
            }
        }
    }

    /// Takes a step into a map. `key` matches the keys that the step selects.
    fn enter_map<'s, S: Shape<'s>>(
        &mut self,
        map: Option<S>,
        step: &Step,
        key: &Glob,
        rest: &[Step],
        route: Route,
    ) {
        let as_written = Step::Field(key.clone());
        let any_member = |mut route: Route| {
            route.explicit.push(as_written.clone());
            route.keyed.push(step.clone());
            route
        };
        let Some(map) = map else {
            return self.follow(map, rest, any_member(route));
        };
        if key.literal().is_some() {
            for member in shapes_at(&[map], std::slice::from_ref(&as_written)) {
                self.follow(Some(member), rest, route.clone().then(as_written.clone()));
            }
            return;
        }
        for (name, member) in map.fields() {
            if key.matches(name) {
                self.follow(Some(member), rest, route.clone().then(Step::field(name)));
            }
        }
        if let Some(member) = map.other_fields() {
            self.follow(Some(member), rest, any_member(route));
        }
    }

    /// The route after a step that pairs a list by position unless something else pairs it.
    fn enter_list<'s, S: Shape<'s>>(
        &self,
        item: Option<S>,
        step: &Step,
        rest: &[Step],
        mut route: Route,
    ) -> Route {
        let is_implicit = matches!(step, Step::Field(_));
        let declared = self.keys_declared_at(&route);
        // `ownership` follows `managedFields`, which names items by their declared keys.
        let is_paired_otherwise = (matches!(self.entry.check, Some(Check::Ownership(_)))
            && declared.is_some())
            || (self.pairing.iter()).any(|path| pairs_list_at(path.steps(), &route.explicit));
        let is_whole_list = *step == Step::Every && rest.is_empty() && self.treats_changes_alike();

        (route.explicit).push(if is_implicit {
            Step::Every
        } else {
            step.clone()
        });
        if is_paired_otherwise || is_whole_list {
            route.keyed.extend((!is_implicit).then(|| step.clone()));
            return route;
        }
        (route.first_list).get_or_insert_with(|| Path::from_steps(route.keyed.clone()));
        route.names_a_position |= matches!(step, Step::Position(_));
        route.has_guessed_key |= declared.is_none();
        (route.keyed).push(step_by(declared.unwrap_or_else(|| guessed_keys(item))));
        route
    }

    fn keys_declared_at(&self, route: &Route) -> Option<Vec<String>> {
        // The items of a list of lists have no keys.
        if !matches!(route.explicit.last(), Some(Step::Field(_))) {
            return None;
        }
        let field_name = |step: &Step| match step {
            Step::Field(key) => Some(key.to_string()),
            _ => None,
        };
        let fields: Vec<String> = route.explicit.iter().filter_map(field_name).collect();
        let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
        (self.declared_keys)(&fields).filter(|keys| keys.iter().all(|key| is_plain_key(key)))
    }

    /// Whether the entry refuses every change of what it selects, or frees every one. A list that such
    /// an entry covers is put back whole, or not at all.
    fn treats_changes_alike(&self) -> bool {
        let allows_nothing = match self.entry.check {
            Some(Check::CreateOnly(entries)) => (entries.get(self.entry.entry))
                .is_some_and(|entry| entry.allow.is_empty() && entry.transitions.is_none()),
            _ => true,
        };
        allows_nothing && self.entry.when.is_empty()
    }
}

/// Whether a path pairs by key or by value the list that some explicit steps lead to.
fn pairs_list_at(path: &[Step], route: &[Step]) -> bool {
    let Some((step, path_rest)) = path.split_first() else {
        return false;
    };
    let Some((taken, route_rest)) = route.split_first() else {
        return matches!(step.pairing(), Some(Pairing::Value | Pairing::Keys(_)));
    };
    let covers_it = match (step, taken) {
        (Step::Field(glob), Step::Field(key)) => glob.matches(&key.to_string()),
        (Step::Field(_), _) => return pairs_list_at(path, route_rest),
        (_, Step::Field(_)) => *step == Step::Every,
        _ => step == taken || step.breadth() == Breadth::Wildcard,
    };
    covers_it && pairs_list_at(path_rest, route_rest)
}

fn guessed_keys<'s, S: Shape<'s>>(item: Option<S>) -> Vec<String> {
    let item = item.filter(|item| !item.is_open());
    if item.is_some_and(|item| item.other_fields().is_none() && item.sort() != Some(Sort::Map)) {
        return Vec::new();
    }
    let usual = item.and_then(|item| USUAL_KEYS.into_iter().find(|key| has_key(item, key)));
    vec![usual.unwrap_or("KEY").to_owned()]
}

/// The step to every item, paired by these keys, or by value if there are none.
fn step_by(mut keys: Vec<String>) -> Step {
    if keys.is_empty() {
        return Step::Set;
    }
    keys.sort();
    Step::Keyed(Keys {
        wanted: vec![None; keys.len()],
        fields: keys.into(),
    })
}
