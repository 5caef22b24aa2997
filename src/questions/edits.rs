//! Whether a rule stops an edit of one field. The rule's own checks answer, on objects that hold
//! nothing else.

use serde_json::{Value, json};

use crate::checks::stand_in::StandIn;
use crate::checks::{Asking, Task, Weight};
use crate::glob::Glob;
use crate::json::{Node, Tokens};
use crate::lookup::{Lookups, Miss, ObjectRef, Objects};
use crate::managed_fields::OBJECT;
use crate::path::{Path, Step};
use crate::quote::quoted;
use crate::request::Request;
use crate::settings::{Check, Location, Operation, Rule, RulePath};
use crate::value::is_label_map;
use crate::walk::Sides;

/// A key, a value or a manager that no settings name by chance.
pub(super) const ANY_OTHER: &str = "field-guard-any-other";

/// A value before and after, as JSON. `None` is unset.
pub(super) type Edit = Sides<String>;

impl Rule {
    /// The place in the rule that objects when a field goes from one JSON value to another. `None`
    /// stands for unset.
    pub fn guard_against(
        &self,
        field: &Path,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Option<Location> {
        let edit = Sides::of(old, new).map(str::to_owned);
        let check = self.objector(&field.plain_keys()?, &edit, |_| true)?;
        self.entry_for(check, field)
    }

    /// The place in the rule that objects when some key of a map of strings is set or overwritten.
    pub fn guard_against_writing_into(&self, map: &Path) -> Option<Location> {
        let depth = map.steps().len();
        let paths = self.paths();
        let into_it = paths.iter().filter(|it| it.path.overlaps(map));
        let named = into_it.filter_map(|it| match it.path.steps().get(depth) {
            Some(Step::Field(key)) => Some(key),
            _ => None,
        });
        let reserved = self.escape_hatches.iter().flat_map(|it| it.reserved.iter());
        let keys = named.chain(reserved).map(example_of);

        let (one, another) = (quoted("a"), quoted("b"));
        keys.chain([ANY_OTHER.to_owned()]).find_map(|key| {
            let member = Path::from_steps([map.steps(), &[Step::field(&key)]].concat());
            (self.guard_against(&member, None, Some(&one)))
                .or_else(|| self.guard_against(&member, Some(&one), Some(&another)))
                .or_else(|| self.guard_against_takeover(&member, ANY_OTHER))
        })
    }

    /// The place in the rule that objects when a manager changes a field that some other one owns.
    pub(super) fn guard_against_takeover(&self, field: &Path, taker: &str) -> Option<Location> {
        let keys = field.plain_keys()?;
        let listed = self.ownership.iter().filter_map(|it| it.owned_by.as_ref());
        let owners = listed.flat_map(|it| it.iter()).map(example_of);
        let check = owners.chain(["owner".to_owned()]).find_map(|owner| {
            let (old, new) = (owned(&keys, 1, &owner), owned(&keys, 2, taker));
            let old = Tokens::parse_with(&OBJECT, &old).ok()?;
            let new = Tokens::parse_with(&OBJECT, &new).ok()?;
            let is_ownership = |check: &Check<'_>| matches!(check, Check::Ownership(_));
            self.first_to_object(old.root(), new.root(), is_ownership)
        })?;
        self.entry_for(check, field)
    }

    pub(super) fn stops(
        &self,
        keys: &[&str],
        edit: &Edit,
        is_asked: fn(&Check<'_>) -> bool,
    ) -> bool {
        self.objector(keys, edit, is_asked).is_some()
    }

    /// The first of the checks asked that stops an edit.
    pub(super) fn objector(
        &self,
        keys: &[&str],
        edit: &Edit,
        is_asked: fn(&Check<'_>) -> bool,
    ) -> Option<Check<'_>> {
        let old = StandIn::new(keys, edit.old.as_deref());
        let new = StandIn::new(keys, edit.new.as_deref());
        let (old, new) = (old.tokens().ok()?, new.tokens().ok()?);
        self.first_to_object(old.root(), new.root(), is_asked)
    }

    /// The entry of a check whose path comes nearest to a field.
    pub(super) fn entry_for(&self, check: Check<'_>, field: &Path) -> Option<Location> {
        let is_about_it = |it: &RulePath<'_>| {
            it.check.is_some_and(|own| own.is(check)) && it.path.overlaps(field)
        };
        let candidates = self.paths().into_iter().filter(is_about_it);
        let deepest = candidates.max_by_key(|it| it.path.steps().len());
        deepest.map(|it| it.location())
    }

    fn first_to_object(
        &self,
        old: Node<'_>,
        new: Node<'_>,
        is_asked: fn(&Check<'_>) -> bool,
    ) -> Option<Check<'_>> {
        let request = Request::update(Sides::of(Some(old), Some(new)));
        let mut objects = AllExist;
        let lookups = &Lookups::new(&mut objects, &[]);
        let mut asked = (self.checks()).filter(|it| it.judges(Operation::Update) && is_asked(it));
        asked.find(|check| {
            let mut is_violated = false;
            let task = Task::new(&request, self, *check, lookups, Asking::NotYet);
            task.run(Weight::Binding, &mut |_| is_violated = true);
            is_violated
        })
    }
}

/// A writer may create whatever a reference needs.
pub(super) struct AllExist;

impl Objects for AllExist {
    fn find(&mut self, _: &ObjectRef) -> Result<(), Miss> {
        Ok(())
    }

    fn read(&mut self, _: &ObjectRef, _: &[String]) -> Result<String, Miss> {
        Ok("{}".to_owned())
    }
}

/// The JSON of an object with one value, which one manager owns.
fn owned(keys: &[&str], value: u8, manager: &str) -> String {
    let inside_out = || keys.iter().rev();
    let mut object = inside_out().fold(json!(value), |inner, key| json!({*key: inner}));
    let fields = inside_out().fold(json!({}), |inner, key| json!({format!("f:{key}"): inner}));
    let entries = json!([{"manager": manager, "operation": "Update", "fieldsV1": fields}]);
    if let Value::Object(top) = &mut object
        && let Value::Object(metadata) = top.entry("metadata").or_insert(json!({}))
    {
        metadata.insert("managedFields".to_owned(), entries);
    }
    object.to_string()
}

/// A text that a glob matches, and that a narrower glob is unlikely to.
fn example_of(glob: &Glob) -> String {
    glob.runs().collect::<Vec<_>>().join(ANY_OTHER)
}

/// The keys of a path to one of the object's own labels or annotations.
pub(super) fn label_keys(path: &Path) -> Option<Vec<&str>> {
    let is_label = |keys: &Vec<&str>| matches!(keys[..], [parent, map, _] if is_label_map(Some(parent), Some(map)));
    path.plain_keys().filter(is_label)
}

pub(super) fn edit(old: &str, new: &str) -> Edit {
    Edit::of(Some(old.to_owned()), Some(new.to_owned()))
}
