//! A set of fields, and its encoding as FieldsV1.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::field_path::{FieldPath, PathSegment};
use crate::json::escape_like_go;

/// The FieldsV1 key which says that a field with children is itself in the set.
const SELF_KEY: &str = ".";

/// `metadata.managedFields` is malformed.
#[derive(Debug, thiserror::Error)]
#[error("metadata.managedFields is not what an API server writes")]
pub struct InvalidManagedFields;

/// One step from a value to a value in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathElement {
    /// `f:name`: a field of a struct, or a key of a map.
    Field(String),
    /// `k:{"name":"app"}`: the item of a list of type `map` with these keys, as compact JSON.
    Key(String),
    /// `v:"a"`: the item of a set with this value, as compact JSON.
    Value(String),
    /// `i:3`: the item at this position.
    Index(usize),
}

impl PathElement {
    /// The element for a field or a map key.
    pub fn field(name: &str) -> Self {
        PathElement::Field(name.to_owned())
    }

    /// The key fields of a list item, with their values. Empty for any other element.
    pub fn keys(&self) -> Map<String, Value> {
        match self {
            PathElement::Key(json) => serde_json::from_str(json).unwrap_or_default(),
            _ => Map::new(),
        }
    }

    /// Parses a FieldsV1 key. `None` for a prefix that Kubernetes may add later, which it skips too.
    fn parse(key: &str) -> Result<Option<Self>, InvalidManagedFields> {
        // The JSON is encoded again, because Go escapes some characters that serde does not.
        let parse_json = |json| serde_json::from_str::<Value>(json).or(Err(InvalidManagedFields));
        Ok(Some(match key.split_once(':') {
            Some(("f", name)) => PathElement::field(name),
            Some(("k", json)) => match parse_json(json)? {
                keys @ Value::Object(_) => PathElement::Key(keys.to_string()),
                _ => return Err(InvalidManagedFields),
            },
            Some(("v", json)) => PathElement::Value(parse_json(json)?.to_string()),
            Some(("i", index)) => PathElement::Index(index.parse().or(Err(InvalidManagedFields))?),
            Some((prefix, _)) if prefix.len() == 1 => return Ok(None),
            _ => return Err(InvalidManagedFields),
        }))
    }

    fn to_fields_v1(&self) -> String {
        match self {
            PathElement::Field(name) => format!("f:{name}"),
            PathElement::Key(json) => format!("k:{}", escape_like_go(json)),
            PathElement::Value(json) => format!("v:{}", escape_like_go(json)),
            PathElement::Index(index) => format!("i:{index}"),
        }
    }
}

impl From<&PathElement> for PathSegment {
    fn from(element: &PathElement) -> Self {
        let unquoted = |value| match value {
            Value::String(string) => string,
            other => other.to_string(),
        };
        match element {
            PathElement::Field(name) => PathSegment::Field(name.clone()),
            PathElement::Key(_) => {
                let keys = element.keys().into_iter();
                PathSegment::Keys(keys.map(|(key, value)| (key, unquoted(value))).collect())
            }
            PathElement::Value(json) => {
                PathSegment::Value(unquoted(serde_json::from_str(json).unwrap_or_default()))
            }
            PathElement::Index(index) => PathSegment::Index(*index),
        }
    }
}

/// A set of fields, such as those that one manager owns, as a tree of [`PathElement`]s.
///
/// A field can be a member without its children, and the other way round: one manager may create a
/// map, and another own the keys in it.
///
/// ```
/// use field_guard_apiserver::FieldSet;
/// use serde_json::json;
///
/// let fields = json!({"f:spec": {"f:ports": {"k:{\"port\":80}": {".": {}, "f:name": {}}}}});
/// let set = FieldSet::from_fields_v1(&fields)?;
/// let paths: Vec<_> = set.paths().iter().map(ToString::to_string).collect();
/// assert_eq!(paths, ["spec.ports[port=80]", "spec.ports[port=80].name"]);
/// assert_eq!(set.to_fields_v1(), fields);
/// # Ok::<(), field_guard_apiserver::InvalidManagedFields>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldSet {
    /// Whether the field at the root of this subtree is itself in the set.
    is_member: bool,
    /// The subtrees, none of which is empty.
    children: BTreeMap<PathElement, FieldSet>,
}

impl FieldSet {
    /// Parses the `fieldsV1` of an entry in `managedFields`.
    pub fn from_fields_v1(fields: &Value) -> Result<FieldSet, InvalidManagedFields> {
        let mut set = FieldSet::default();
        for (key, nested) in fields.as_object().ok_or(InvalidManagedFields)? {
            if key == SELF_KEY {
                set.is_member = true;
            } else if let Some(element) = PathElement::parse(key)? {
                let mut child = FieldSet::from_fields_v1(nested)?;
                child.is_member |= child.children.is_empty();
                set.children.insert(element, child);
            }
        }
        Ok(set)
    }

    /// Encodes the set as FieldsV1.
    pub fn to_fields_v1(&self) -> Value {
        let mut fields: Map<String, Value> = self
            .children()
            .map(|(element, child)| (element.to_fields_v1(), child.to_fields_v1()))
            .collect();
        if self.is_member && !fields.is_empty() {
            fields.insert(SELF_KEY.to_owned(), Map::new().into());
        }
        fields.into()
    }

    /// Whether the set has no members.
    pub fn is_empty(&self) -> bool {
        !self.is_member && self.children.is_empty()
    }

    /// Whether the set names nothing below its root.
    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    /// The subtrees that have members.
    pub fn children(&self) -> impl Iterator<Item = (&PathElement, &FieldSet)> {
        self.children.iter()
    }

    /// The subtree under one element, if it has members.
    pub fn child(&self, element: &PathElement) -> Option<&FieldSet> {
        self.children.get(element)
    }

    /// The subtree under a path of field names, if it has members.
    pub fn get(&self, names: &[&str]) -> Option<&FieldSet> {
        let mut elements = names.iter().map(|name| PathElement::field(name));
        elements.try_fold(self, |set, element| set.child(&element))
    }

    /// The paths of all members.
    pub fn paths(&self) -> Vec<FieldPath> {
        let mut paths = Vec::new();
        self.collect_paths(&mut FieldPath::default(), &mut paths);
        paths
    }

    fn collect_paths(&self, path: &mut FieldPath, paths: &mut Vec<FieldPath>) {
        paths.extend(self.is_member.then(|| path.clone()));
        for (element, child) in &self.children {
            path.push(element.into());
            child.collect_paths(path, paths);
            path.pop();
        }
    }

    /// Whether `other` has every member of this set.
    pub fn is_subset(&self, other: &FieldSet) -> bool {
        (other.is_member || !self.is_member)
            && self.children().all(|(element, child)| {
                let theirs = other.child(element);
                theirs.is_some_and(|theirs| child.is_subset(theirs))
            })
    }

    /// Whether the field at the root of this subtree is itself in the set.
    pub(crate) fn is_member(&self) -> bool {
        self.is_member
    }

    /// Adds the field at a path. The empty path is the root of this subtree.
    pub fn insert(&mut self, path: &[PathElement]) {
        let subtree = path.iter().fold(self, |set, element| {
            set.children.entry(element.clone()).or_default()
        });
        subtree.is_member = true;
    }

    /// Sets the subtree under an element.
    pub(crate) fn set_child(&mut self, element: PathElement, child: FieldSet) {
        if child.is_empty() {
            self.children.remove(&element);
        } else {
            self.children.insert(element, child);
        }
    }

    /// Removes the field at a path of field names, with everything in it.
    pub(crate) fn remove_subtree(&mut self, names: &[&str]) {
        let Some((name, rest)) = names.split_first() else {
            *self = FieldSet::default();
            return;
        };
        if let Some((element, mut child)) = self.children.remove_entry(&PathElement::field(name)) {
            child.remove_subtree(rest);
            self.set_child(element, child);
        }
    }

    /// Adds the members of `other`.
    pub(crate) fn add(&mut self, other: &FieldSet) {
        self.is_member |= other.is_member;
        for (element, theirs) in &other.children {
            match self.children.get_mut(element) {
                Some(child) => child.add(theirs),
                None => self.set_child(element.clone(), theirs.clone()),
            }
        }
    }

    /// Removes the members of `other`. Their children stay, unless `other` has those too.
    pub(crate) fn subtract(&mut self, other: &FieldSet) {
        self.is_member &= !other.is_member;
        self.children.retain(|element, child| {
            if let Some(theirs) = other.child(element) {
                child.subtract(theirs);
            }
            !child.is_empty()
        });
    }

    /// The members that both sets have.
    pub(crate) fn intersection(&self, other: &FieldSet) -> FieldSet {
        let shared = self.children().filter_map(|(element, child)| {
            let shared = child.intersection(other.child(element)?);
            (!shared.is_empty()).then(|| (element.clone(), shared))
        });
        FieldSet {
            is_member: self.is_member && other.is_member,
            children: shared.collect(),
        }
    }
}

impl<'a> FromIterator<&'a FieldSet> for FieldSet {
    /// The union of the sets.
    fn from_iter<I: IntoIterator<Item = &'a FieldSet>>(sets: I) -> Self {
        let mut union = FieldSet::default();
        sets.into_iter().for_each(|set| union.add(set));
        union
    }
}
