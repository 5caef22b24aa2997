//! Whether a rule stops an edit of one field. The rule's own checks answer, on objects that hold
//! nothing else.

use super::prelude::*;
use serde_json::{Value, json};

use super::cases::{Case, Known};
use field_guard_policy::checks::condition::Conditions;
use field_guard_policy::checks::stand_in::StandIn;
use field_guard_policy::checks::{Asking, Task, Weight};
use field_guard_policy::glob::Glob;
use field_guard_policy::json::Tokens;
use field_guard_policy::lookup::{Lookups, Miss, ObjectRef, Objects};
use field_guard_policy::managed_fields::OBJECT;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::quote::quoted;
use field_guard_policy::request::Request;
use field_guard_policy::settings::{Check, Condition, Location, Operation, Rule, Start};
use field_guard_policy::value::is_label_map;
use field_guard_policy::walk::{Sides, Truth};

/// A key, a value or a manager that no settings name by chance.
pub const ANY_OTHER: &str = "field-guard-any-other";

/// A value before and after, as JSON. `None` is unset.
pub type Edit = Sides<String>;

/// Which of a rule's checks a question is about.
pub type IsAsked = fn(&Check<'_>) -> bool;

pub trait RuleEdits {
    /// The place in the rule that may object when a field goes from one JSON value to another. `None`
    /// stands for unset. The stored object has nothing at the paths in `unset`.
    fn guard_against(
        &self,
        field: &Path,
        old: Option<&str>,
        new: Option<&str>,
        unset: &[Path],
    ) -> Option<Location>;

    /// The place in the rule that may object when some key of a map of strings is set or overwritten.
    fn guard_against_writing_into(&self, map: &Path, unset: &[Path]) -> Option<Location>;

    /// A key for each step by which one of its paths goes into a map.
    fn keys_named_in(&self, map: &Path) -> Vec<String>;

    /// The entry that stops an edit in some case.
    fn possible_objector(
        &self,
        field: &Path,
        edit: &Edit,
        is_asked: IsAsked,
        known: &Known<'_>,
    ) -> Option<Location>;

    /// Whether it stops an edit whenever it runs, whichever of its entries are there.
    fn always_stops(&self, field: &Path, edit: &Edit, is_asked: IsAsked, known: &Known<'_>)
    -> bool;
}

impl RuleEdits for Rule {
    fn guard_against(
        &self,
        field: &Path,
        old: Option<&str>,
        new: Option<&str>,
        unset: &[Path],
    ) -> Option<Location> {
        let edit = Sides::of(old, new).map(str::to_owned);
        let known = |it: &Condition| {
            it.truth_in(field, &edit)
                .or_else(|| it.truth_without(unset))
        };
        self.possible_objector(field, &edit, |_| true, &known)
    }

    fn guard_against_writing_into(&self, map: &Path, unset: &[Path]) -> Option<Location> {
        let reserved = self.escape_hatches.iter().flat_map(|it| it.reserved.iter());
        let keys = self
            .keys_named_in(map)
            .into_iter()
            .chain(reserved.map(example_of));

        let (one, another) = (quoted("a"), quoted("b"));
        let known = |it: &Condition| it.truth_without(unset);
        keys.chain([ANY_OTHER.to_owned()]).find_map(|key| {
            let member = member_of(map, &key);
            let against_takeover = || {
                let cases = self.cases(&[&member], &known);
                let mut running = cases.iter().filter(|_| self.may_run(&known));
                running.find_map(|it| it.guard_against_takeover(&member, ANY_OTHER))
            };
            (self.guard_against(&member, None, Some(&one), unset))
                .or_else(|| self.guard_against(&member, Some(&one), Some(&another), unset))
                .or_else(against_takeover)
        })
    }

    fn keys_named_in(&self, map: &Path) -> Vec<String> {
        let into_it = self.paths().into_iter().filter(|it| it.path.overlaps(map));
        let keys = into_it.filter_map(|it| match it.path.steps().get(map.steps().len()) {
            Some(Step::Field(key)) => Some(example_of(key)),
            _ => None,
        });
        keys.collect()
    }

    fn possible_objector(
        &self,
        field: &Path,
        edit: &Edit,
        is_asked: IsAsked,
        known: &Known<'_>,
    ) -> Option<Location> {
        let cases = self.cases(&[field], known);
        let mut running = cases.iter().filter(|_| self.may_run(known));
        running.find_map(|it| it.entry_for(it.objector(field, edit, is_asked)?, field))
    }

    fn always_stops(
        &self,
        field: &Path,
        edit: &Edit,
        is_asked: IsAsked,
        known: &Known<'_>,
    ) -> bool {
        (self.cases(&[field], known).iter()).all(|it| it.stops(field, edit, is_asked))
    }
}

impl<'r> Case<'r> {
    /// The place in the rule that objects when a manager changes a field that some other one owns.
    pub fn guard_against_takeover(&self, field: &Path, taker: &str) -> Option<Location> {
        let keys = field.plain_keys()?;
        let listed = (self.rule.ownership.iter()).filter_map(|it| it.owned_by.as_ref());
        let owners = listed.flat_map(|it| it.iter()).map(example_of);
        let check = owners.chain(["owner".to_owned()]).find_map(|owner| {
            let (old, new) = (owned(&keys, 1, &owner), owned(&keys, 2, taker));
            let old = Tokens::parse_with(&OBJECT, &old).ok()?;
            let new = Tokens::parse_with(&OBJECT, &new).ok()?;
            let request = Request::update(Sides::of(Some(old.root()), Some(new.root())));
            self.first_to_object(&request, |it| matches!(it, Check::Ownership(_)))
        })?;
        self.entry_for(check, field)
    }

    pub fn stops(&self, field: &Path, edit: &Edit, is_asked: IsAsked) -> bool {
        self.objector(field, edit, is_asked).is_some()
    }

    /// The first of the checks asked that stops an edit.
    pub fn objector(&self, field: &Path, edit: &Edit, is_asked: IsAsked) -> Option<Check<'r>> {
        as_request(field, edit, |it| self.first_to_object(it, is_asked))
    }

    fn first_to_object(&self, request: &Request<'_>, is_asked: IsAsked) -> Option<Check<'r>> {
        let mut objects = AllExist;
        let lookups = &Lookups::new(&mut objects, &[]);
        let mut asked =
            (self.rule.checks()).filter(|it| it.judges(Operation::Update) && is_asked(it));
        asked.find(|check| {
            let mut is_violated = false;
            let task = Task::new(request, self.outline(), *check, lookups, Asking::NotYet);
            task.run(Weight::Binding, &mut |_| is_violated = true);
            is_violated
        })
    }
}

pub trait ConditionEdits {
    /// Whether it holds in an update that makes an edit, if it reads nothing but that field.
    fn truth_in(&self, field: &Path, edit: &Edit) -> Option<bool>;

    /// Whether it holds of a stored object that has nothing at some paths, if it reads one of those.
    fn truth_without(&self, unset: &[Path]) -> Option<bool>;

    /// Whether it holds in an update that makes an edit, of objects that hold nothing else. `None` if
    /// it is undecided.
    fn tried_on(&self, field: &Path, edit: &Edit) -> Option<bool>;
}

impl ConditionEdits for Condition {
    fn truth_in(&self, field: &Path, edit: &Edit) -> Option<bool> {
        let reads_nothing_else =
            (self.own_readings()).all(|(_, it)| it.start == Start::Top && it.path == *field);
        (self.object.is_none() && reads_nothing_else).then(|| self.tried_on(field, edit))?
    }

    fn truth_without(&self, unset: &[Path]) -> Option<bool> {
        let mut paths = unset.iter().filter(|_| self.reads_only_what_is_stored());
        paths.find_map(|it| self.truth_in(it, &Edit::of(None, None)))
    }

    fn tried_on(&self, field: &Path, edit: &Edit) -> Option<bool> {
        as_request(field, edit, |request| {
            let mut objects = AllExist;
            let lookups = Lookups::new(&mut objects, &[]);
            let conditions = Conditions::new(request, &lookups, Asking::NotYet);
            match conditions.try_all(std::slice::from_ref(self)) {
                Truth::Undecided(_) => None,
                truth => Some(truth == Truth::Holds),
            }
        })
    }
}

/// Asks something about the update that makes an edit.
pub fn as_request<T>(
    field: &Path,
    edit: &Edit,
    ask: impl FnOnce(&Request<'_>) -> Option<T>,
) -> Option<T> {
    let keys = field.plain_keys()?;
    let old = StandIn::new(&keys, edit.old.as_deref());
    let new = StandIn::new(&keys, edit.new.as_deref());
    let (old, new) = (old.tokens().ok()?, new.tokens().ok()?);
    ask(&Request::update(Sides::of(
        Some(old.root()),
        Some(new.root()),
    )))
}

/// A writer may create whatever a reference needs.
pub struct AllExist;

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
pub fn example_of(glob: &Glob) -> String {
    glob.runs().collect::<Vec<_>>().join(ANY_OTHER)
}

pub fn member_of(map: &Path, key: &str) -> Path {
    Path::from_steps([map.steps(), &[Step::field(key)]].concat())
}

/// For a path to some of the object's own labels or annotations: their map, and a glob for their keys.
pub fn labels_at(path: &Path) -> Option<(Path, Glob)> {
    let [parent, map, key] = path.steps() else {
        return None;
    };
    let keys = match key {
        Step::Field(glob) => glob.clone(),
        Step::Every => Glob::from("*"),
        _ => return None,
    };
    is_label_map(parent.literal_key(), map.literal_key())
        .then(|| (Path::from_steps(vec![parent.clone(), map.clone()]), keys))
}

pub fn edit(old: &str, new: &str) -> Edit {
    Edit::of(Some(old.to_owned()), Some(new.to_owned()))
}
