//! Errors about values in an object, and the messages that they become.
//!
//! An error holds a reference to its value, and no path. The paths are found afterwards, in one walk,
//! so that checking a valid object builds none.

use std::collections::{HashMap, HashSet};
use std::ptr;

use field_guard_policy::quote::quoted;
use field_guard_policy::report::{Effect, ViolationMessage};
use field_guard_policy::settings::Redaction;
use serde_json::Value;

use super::verdict::{ServerVerdict, refusal};
use crate::field_path::{FieldPath, PathSegment, truncate};
use crate::json::ValueExt;
use crate::schema::Schema;
use crate::secrets::secret_fields;

/// The most refusals, and the most warnings, that are listed for one object.
const MAX_MESSAGES: usize = 20;
const MAX_VALUE_BYTES: usize = 80;

/// Something that is wrong with one value of an object.
pub(super) struct FieldError<'v> {
    /// The value, which must be borrowed from the object.
    pub value: &'v Value,
    /// The kind of failure.
    pub rule: &'static str,
    /// What is wrong, as the predicate of a sentence: "is not a valid quantity".
    pub problem: String,
    /// What to do, in whole sentences.
    pub remedy: String,
    /// Whether the message quotes the value, unless that is secret.
    pub shows_value: bool,
    /// Whether the error is a refusal or a warning.
    pub effect: Effect,
}

/// Where a value is in its object.
#[derive(Clone, Default)]
pub(super) struct Place {
    segments: Vec<PathSegment>,
    /// Whether no output may show the value.
    is_secret: bool,
}

impl<'v> FieldError<'v> {
    /// A refusal that quotes the value if it is a scalar.
    pub fn new(
        rule: &'static str,
        value: &'v Value,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        FieldError {
            value,
            rule,
            problem: problem.into(),
            remedy: remedy.into(),
            shows_value: true,
            effect: Effect::Deny,
        }
    }

    /// This error, with a message that never quotes the value.
    pub fn without_value(self) -> Self {
        FieldError {
            shows_value: false,
            ..self
        }
    }

    /// This error as a warning.
    pub fn into_warning(self) -> Self {
        FieldError {
            effect: Effect::Warn,
            ..self
        }
    }

    /// The message for this error, whose value is at `place`.
    pub fn into_message(mut self, place: &Place) -> ViolationMessage {
        let shown = match self.value {
            _ if !self.shows_value || place.is_secret => None,
            Value::String(text) => Some(quoted(&truncate(text, MAX_VALUE_BYTES))),
            Value::Number(_) | Value::Bool(_) => Some(self.value.to_string()),
            _ => None,
        };
        let (path, problem) = (place.path(), self.problem);
        let text = match &shown {
            Some(value) => format!("{path} is {value}, which {problem}"),
            None => format!("{} {problem}", path.name()),
        };
        if shown.is_some_and(|value| value.contains("${")) {
            self.remedy += " If this is a variable, check the manifest after it is substituted.";
        }
        ViolationMessage {
            effect: self.effect,
            ..refusal(self.rule, path.to_string(), text, self.remedy)
        }
    }
}

impl Place {
    /// The path of the value.
    pub fn path(&self) -> FieldPath {
        self.segments.iter().cloned().collect()
    }

    /// The value at the same place in another object, or null.
    pub fn value_in<'v>(&self, object: &'v Value) -> &'v Value {
        let step = |value: &'v Value, segment: &PathSegment| match segment {
            PathSegment::Field(key) => value.get(key),
            PathSegment::Index(index) => value.get(index),
            PathSegment::Keys(pairs) => {
                let keys: Vec<_> = pairs.iter().map(|(key, _)| key).collect();
                let mut items = value.as_items().iter();
                items.find(|item| PathSegment::keyed(item, &keys).as_ref() == Some(segment))
            }
            PathSegment::Value(_) | PathSegment::Any => None,
        };
        let found = self.segments.iter().try_fold(object, step);
        found.unwrap_or(&Value::Null)
    }
}

/// The places of some values that are borrowed from `object`, in the same order.
pub(super) fn locate<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    object: &Value,
    schema: Schema,
    redactions: &[Redaction],
) -> Vec<Place> {
    let addresses: Vec<_> = values.into_iter().map(ptr::from_ref).collect();
    if addresses.is_empty() {
        return Vec::new();
    }
    let secrets = secret_fields(object, redactions).into_iter();
    let mut locator = Locator {
        secrets: secrets.map(|(_, value)| ptr::from_ref(value)).collect(),
        places: addresses.iter().map(|at| (*at, Place::default())).collect(),
        current: Place::default(),
    };
    locator.visit(object, schema);
    let place_of = |address| locator.places[address].clone();
    addresses.iter().map(place_of).collect()
}

/// Sorts messages into refusals and warnings, and replaces a long list's end with a count.
pub(super) fn verdict(messages: impl IntoIterator<Item = ViolationMessage>) -> ServerVerdict {
    let is_refusal = |message: &ViolationMessage| message.effect == Effect::Deny;
    let (refusals, warnings) = messages.into_iter().partition(is_refusal);
    ServerVerdict {
        refusals: shortened(refusals),
        warnings: shortened(warnings),
        ..ServerVerdict::default()
    }
}

fn shortened(mut messages: Vec<ViolationMessage>) -> Vec<ViolationMessage> {
    let left_out = messages.len().saturating_sub(MAX_MESSAGES);
    messages.truncate(MAX_MESSAGES);
    if let Some(last) = messages.last_mut().filter(|_| left_out > 0) {
        last.text += &format!(" (and {left_out} more in this object)");
    }
    messages
}

/// The state of the walk that finds values by their addresses.
struct Locator {
    secrets: HashSet<*const Value>,
    places: HashMap<*const Value, Place>,
    current: Place,
}

impl Locator {
    fn visit(&mut self, value: &Value, schema: Schema) {
        let address = ptr::from_ref(value);
        let is_in_secret = self.current.is_secret;
        self.current.is_secret |= self.secrets.contains(&address);
        if let Some(place) = self.places.get_mut(&address) {
            place.clone_from(&self.current);
        }
        for (key, member) in value.members() {
            let segment = PathSegment::Field(key.clone());
            self.visit_child(segment, member, schema.field_or_untyped(key));
        }
        let keys = schema.list_type().keys().unwrap_or_default();
        for (index, item) in value.as_items().iter().enumerate() {
            let is_public = |key: &String| !self.secrets.contains(&ptr::from_ref(&item[key]));
            let shows_keys = !keys.is_empty()
                && !self.current.is_secret
                && !self.secrets.contains(&ptr::from_ref(item))
                && keys.iter().all(is_public);
            let keyed = PathSegment::keyed(item, keys).filter(|_| shows_keys);
            let segment = keyed.unwrap_or(PathSegment::Index(index));
            self.visit_child(segment, item, schema.items_or_untyped());
        }
        self.current.is_secret = is_in_secret;
    }

    fn visit_child(&mut self, segment: PathSegment, child: &Value, schema: Schema) {
        self.current.segments.push(segment);
        self.visit(child, schema);
        self.current.segments.pop();
    }
}
