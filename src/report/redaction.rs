//! Which values of a request no message may show, whichever rule reports them.

use std::cell::OnceCell;

use serde::{Serialize, Serializer};

use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::managed_fields;
use crate::names::LAST_APPLIED_KEYS;
use crate::path::Path;
use crate::request::Request;
use crate::settings::{Condition, ObjectQuery, Operand, Redaction, Rule};
use crate::value::{Equivalence, scalar_text};
use crate::walk::{
    ObjectField, OldNew, PathOptions, PathPurpose, Scope, ValueSet, WalkNode, WalkPathsBuilder,
};

/// What a message shows in place of a hidden value.
pub const REDACTED: &str = "<redacted>";

/// Finds the redacted values of one request. It does so lazily, since most requests have no
/// violation.
pub struct Redactor<'a> {
    request: Request<'a>,
    redactions: &'a [Redaction],
    paths: OnceCell<Vec<&'a Path>>,
    values: OnceCell<ValueSet<'a>>,
}

/// The values that the message for one violation must hide.
#[derive(Clone, Copy, Default)]
pub struct HiddenValues<'a> {
    /// Whether all of the violation's own values are hidden.
    pub all: bool,
    /// Whether the rule itself has `redact`.
    is_rule_redacted: bool,
    /// The values that other rules redact, if there are any.
    values: Option<&'a ValueSet<'a>>,
}

impl<'a> Redactor<'a> {
    /// Creates a redactor for a request.
    pub fn new(request: &Request<'a>, redactions: &'a [Redaction]) -> Self {
        Redactor {
            request: *request,
            redactions,
            paths: OnceCell::new(),
            values: OnceCell::new(),
        }
    }

    /// The values to hide in a violation of `rule` at `field`.
    pub fn for_violation(&self, rule: &Rule, field: &ObjectField<'_>) -> HiddenValues<'_> {
        let all = rule.redact || self.request.is_secret();
        let mut hidden = HiddenValues {
            all,
            is_rule_redacted: rule.redact,
            values: None,
        };
        if all || self.paths().is_empty() {
            return hidden;
        }
        hidden.values = Some(self.values.get_or_init(|| self.find_values()));
        let all = match rule.scale.as_ref().filter(|_| self.request.is_scale()) {
            // The replica count has a different path in the Scale than in its parent.
            Some(scale) => {
                let count = scale.replicas_path();
                budget::until_exhausted(self.paths()).any(|path| path.overlaps(&count))
            }
            // Both values are hidden if one is, since a path may select a list item in only one
            // object.
            None => field.values().into_iter().any(|value| hidden.covers(value)),
        };
        HiddenValues { all, ..hidden }
    }

    /// The paths that are redacted in this request's object.
    fn paths(&self) -> &[&'a Path] {
        self.paths.get_or_init(|| {
            let request = &self.request;
            let requested = request.requested_type();
            let (namespace, name) = (request.namespace(), request.name());
            let redactions = budget::until_exhausted(self.redactions);
            redactions
                .flat_map(|redaction| redaction.paths_in(requested, namespace, name))
                .collect()
        })
    }

    /// The values that the redacted paths select in either object.
    fn find_values(&self) -> ValueSet<'a> {
        // An object holds copies of its own values in these fields.
        let copies = [&LAST_APPLIED_KEYS[..], &managed_fields::KEYS].map(Path::from_keys);
        let options = PathOptions::plain(PathPurpose::Entry(0), Equivalence::default());
        let mut paths = WalkPathsBuilder::default();
        for path in self.paths().iter().copied().chain(&copies) {
            budget::spend(Work::Values(2 + path.steps().len()));
            paths.add(path, options);
        }
        let paths = paths.build();

        let mut values = ValueSet::new(self.request.objects);
        for object in self.request.objects {
            let root = WalkNode::root(OldNew::of(None, Some(object)), Scope::Everything, &paths);
            root.select(&mut |node| {
                if let Some(value) = node.field.values().new {
                    values.insert(value);
                }
            });
        }
        values
    }
}

impl HiddenValues<'_> {
    /// Whether a value is one that a rule redacts, or is inside one.
    pub fn covers(self, value: JsonRef<'_>) -> bool {
        self.values.is_some_and(|values| values.contains(value))
    }

    /// Whether the objects that a query has found may be named. A name could give away the hidden value
    /// that it was matched with, but a Secret's own name is no such value.
    pub fn may_name_matches_of(self, query: &ObjectQuery) -> bool {
        let is_name_or_namespace = |operand: &Operand| {
            let keys = operand.path.plain_keys().unwrap_or_default();
            operand.starts_at_root()
                && operand.object.is_none()
                && matches!(keys[..], ["metadata", "name" | "namespace"])
        };
        let mut operands = query.conditions.iter().filter_map(Condition::operand);
        !self.is_rule_redacted && (!self.all || operands.all(is_name_or_namespace))
    }

    /// Whether a string that a check took from the request, such as a name, equals a redacted
    /// value.
    pub fn covers_text(self, text: &str) -> bool {
        let mut values = self.values.into_iter().flat_map(ValueSet::scalars);
        values.any(|value| scalar_text(value).is_some_and(|own| own == text))
    }
}

/// Serializes a value with `"<redacted>"` in place of each hidden value inside it.
pub struct Redacted<'a> {
    /// The value.
    pub value: JsonRef<'a>,
    /// What to hide.
    pub hidden: HiddenValues<'a>,
}

impl Serialize for Redacted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Redacted { value, hidden } = *self;
        let inner = |value| Redacted { value, hidden };
        if hidden.covers(value) {
            serializer.serialize_str(REDACTED)
        } else if value.is_list() {
            serializer.collect_seq(value.items().map(inner))
        } else if value.is_map() {
            let members = value.sorted_members().into_iter();
            serializer.collect_map(members.map(|(key, member)| (key, inner(member))))
        } else {
            value.serialize(serializer)
        }
    }
}
