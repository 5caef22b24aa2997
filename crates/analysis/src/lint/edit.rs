//! An edit of one field, and the made-up request in which the policy's own code can evaluate it.

use std::rc::Rc;

use field_guard_policy::checks::LookupMode;
use field_guard_policy::checks::condition::ConditionEvaluator;
use field_guard_policy::checks::synthetic_object::SyntheticObject;
use field_guard_policy::glob::Glob;
use field_guard_policy::json::Tokens;
use field_guard_policy::lookup::{ListRef, Lookup, LookupError, NoLookups, ObjectList, ObjectRef};
use field_guard_policy::path::Path;
use field_guard_policy::request::Request;
use field_guard_policy::settings::{Condition, Operand};
use field_guard_policy::walk::{OldNew, Truth};

use super::conditions::{reads_field, reads_only, reads_only_stored, reads_request};

/// A key, a value or a field manager that no settings name by chance.
pub const ARBITRARY: &str = "field-guard-any-other";

/// A string that a glob matches, and that a narrower glob is unlikely to match.
pub fn example_of(glob: &Glob) -> String {
    glob.literal_parts().collect::<Vec<_>>().join(ARBITRARY)
}

/// An update of one field, in objects that hold nothing else.
pub struct Edit<'a> {
    /// The field. No rule is found to refuse the edit unless this consists of plain keys.
    pub field: &'a Path,
    /// Its stored value as JSON. `None` if it is unset.
    pub old: Option<&'a str>,
    /// Its incoming value as JSON. `None` if it is unset.
    pub new: Option<&'a str>,
}

impl<'a> Edit<'a> {
    /// An edit from one JSON value to another. `None` is unset.
    pub fn new(field: &'a Path, old: Option<&'a str>, new: Option<&'a str>) -> Self {
        Edit { field, old, new }
    }

    /// Calls `evaluate` with the UPDATE request that makes this edit.
    pub fn with_request<T>(&self, evaluate: impl FnOnce(&Request<'_>) -> Option<T>) -> Option<T> {
        let keys = self.field.plain_keys()?;
        let [old, new] = [self.old, self.new].map(|value| SyntheticObject::new(&keys, value));
        let (old, new) = (old.tokens().ok()?, new.tokens().ok()?);
        let objects = OldNew::of(Some(old.root()), Some(new.root()));
        evaluate(&Request::update(objects))
    }

    /// Whether a condition holds during this edit. `None` if it reads anything but the edited field,
    /// or is undecided.
    pub fn decides(&self, condition: &Condition) -> Option<bool> {
        let reads_this_field = |operand: &Operand| reads_field(operand, self.field);
        if condition.needs_lookup()
            || condition.reads_item()
            || reads_request(condition)
            || !reads_only(condition, reads_this_field)
        {
            return None;
        }
        self.with_request(|request| {
            let conditions = ConditionEvaluator::new(request, &NoLookups, LookupMode::Deferred);
            match conditions.evaluate_all(std::slice::from_ref(condition)) {
                Truth::Undecided(_) => None,
                truth => Some(truth == Truth::Holds),
            }
        })
    }

    /// Like [`Edit::decides`], but asks `known` about the conditions that the edit does not decide.
    pub fn decides_or(
        &self,
        known: impl Fn(&Condition) -> Option<bool>,
    ) -> impl Fn(&Condition) -> Option<bool> {
        move |condition| self.decides(condition).or_else(|| known(condition))
    }
}

/// Whether a condition holds if the stored object lacks some fields. `None` unless it reads only the
/// stored value of one of them.
pub fn holds_when_unset(condition: &Condition, unset: &[Path]) -> Option<bool> {
    if !reads_only_stored(condition) {
        return None;
    }
    unset
        .iter()
        .find_map(|field| Edit::new(field, None, None).decides(condition))
}

/// A cluster in which every reference is found, because a user could create whatever it needs.
pub struct EveryObjectExists;

impl Lookup for EveryObjectExists {
    fn find(&self, _: &ObjectRef) -> Result<(), LookupError> {
        Ok(())
    }

    fn read(&self, object: &ObjectRef) -> Result<Rc<Tokens<'static>>, LookupError> {
        NoLookups.read(object)
    }

    fn list(
        &self,
        objects: &ListRef,
        request: &Request<'_>,
    ) -> Result<Rc<ObjectList>, LookupError> {
        NoLookups.list(objects, request)
    }
}
