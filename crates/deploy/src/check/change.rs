//! Pairs the old objects with the new ones.

use std::collections::BTreeMap;

use field_guard_manifests::error::{Errors, Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_manifests::notes::Notes;

use crate::objects::{Identity, Object};

/// An object that is written twice, with different content.
#[derive(Debug, thiserror::Error)]
#[error(
    "{object} is also at {first}, and the two differ; check one environment at a time, or leave one out with --exclude"
)]
struct ConflictingDuplicate {
    object: String,
    first: Origin,
}

/// Where a change is written, for pointing at its lines in a pull request.
pub struct ChangeLocation {
    /// The first line of the new manifest or the recorded request. For an object that is only among
    /// the old ones, it is that object's file, with no line.
    pub origin: Origin,
    /// The incoming object as it is written, with the line of each field.
    pub manifest: Option<Document>,
}

impl ChangeLocation {
    /// The location of a change that deploys this manifest.
    pub(super) fn of_manifest(manifest: &Object) -> Self {
        ChangeLocation {
            origin: manifest.document.origin.clone(),
            manifest: Some(manifest.document.clone()),
        }
    }

    /// The location of a change that removes this old object.
    pub(super) fn of_deletion(old: &Object) -> Self {
        ChangeLocation {
            origin: Origin::of(&old.document.origin.file),
            manifest: None,
        }
    }

    /// The location of the `request` of a recorded AdmissionReview.
    pub(super) fn of_recorded(request: &Document) -> Self {
        ChangeLocation {
            origin: request.origin.clone(),
            manifest: request.get("object"),
        }
    }
}

/// What a deployment does to one object.
pub(super) enum ObjectChange {
    /// The object is only among the new ones.
    Create(Object),
    /// The object is among both the old and the new ones.
    Update {
        /// The object before the change. It is boxed to keep a long list of changes small.
        old: Box<Object>,
        /// The object after the change.
        new: Object,
    },
    /// The object is only among the old ones.
    Delete(Object),
}

impl ObjectChange {
    /// Where the change is written.
    pub fn location(&self) -> ChangeLocation {
        match self {
            Self::Create(new) | Self::Update { new, .. } => ChangeLocation::of_manifest(new),
            Self::Delete(old) => ChangeLocation::of_deletion(old),
        }
    }

    /// The object before the change.
    pub fn old_object(&self) -> Option<&Object> {
        match self {
            Self::Create(_) => None,
            Self::Update { old, .. } => Some(old),
            Self::Delete(old) => Some(old),
        }
    }

    /// The object after the change.
    pub fn new_object(&self) -> Option<&Object> {
        match self {
            Self::Create(new) | Self::Update { new, .. } => Some(new),
            Self::Delete(_) => None,
        }
    }

    /// A copy to read from: see [`Object::unpacked`].
    pub fn unpacked(&self) -> Self {
        match self {
            Self::Create(new) => Self::Create(new.unpacked()),
            Self::Update { old, new } => Self::Update {
                old: Box::new(old.unpacked()),
                new: new.unpacked(),
            },
            Self::Delete(old) => Self::Delete(old.unpacked()),
        }
    }
}

/// The changes that lead from `old` to `new`: the new objects in their order, then the deletions.
pub(super) fn between(
    old: Vec<Object>,
    new: Vec<Object>,
    notes: &mut Notes,
) -> Result<Vec<ObjectChange>> {
    let mut errors = Errors::default();
    let old = errors.ok_or_collect(deduplicate(old)).unwrap_or_default();
    let new = errors.ok_or_collect(deduplicate(new)).unwrap_or_default();
    errors.into_result()?;

    let mut unpaired: Vec<_> = old
        .into_iter()
        .filter(|object| !object.identity.name.is_empty())
        .collect();
    unpaired.sort_unstable_by(|a, b| a.identity.cmp(&b.identity));
    let position_of = |new: &Object| {
        unpaired
            .binary_search_by(|old| old.identity.cmp(&new.identity))
            .ok()
    };
    let positions: Vec<_> = new.iter().map(position_of).collect();
    let mut unpaired: Vec<_> = unpaired.into_iter().map(Some).collect();
    let mut changes = Vec::with_capacity(new.len());
    for (new, position) in new.into_iter().zip(positions) {
        let old = position.and_then(|position| unpaired[position].take());
        changes.push(match old.map(Box::new) {
            Some(old) => ObjectChange::Update { old, new },
            None => ObjectChange::Create(new),
        });
    }
    let deleted = unpaired.into_iter().flatten();
    changes.extend(deleted.map(ObjectChange::Delete));
    note_missing_namespaces(&changes, notes);
    Ok(changes)
}

/// Adds a note for each CREATE and DELETE that may really be one UPDATE, because one of the two
/// manifests leaves its namespace to the deployment tool.
fn note_missing_namespaces(changes: &[ObjectChange], notes: &mut Notes) {
    fn key(Object { identity, .. }: &Object) -> [&str; 3] {
        [&identity.group, &identity.kind, &identity.name]
    }
    let omits_namespace = |object: &Object| {
        let written = object.document.unpacked().at(&["metadata", "namespace"]);
        written.is_none_or(|namespace| namespace.tree.text().is_none_or(str::is_empty))
    };
    let mut deleted = BTreeMap::new();
    for change in changes {
        if let ObjectChange::Delete(old) = change {
            deleted.insert(key(old), old);
        }
    }
    for change in changes {
        if let ObjectChange::Create(new) = change
            && let Some(&old) = deleted.get(&key(new))
        {
            let (object, namespace) = if omits_namespace(new) {
                (new, &old.identity.namespace)
            } else if omits_namespace(old) {
                (old, &new.identity.namespace)
            } else {
                continue;
            };
            notes.note(format!(
                "{}: {} is not paired with any object; if it is the one in {namespace}, give -n {namespace}",
                object.document.origin, object.identity
            ));
        }
    }
}

/// Removes repeated objects, since applying an equal copy changes nothing. Copies that differ are an
/// error, because tools disagree on which one wins.
fn deduplicate(mut objects: Vec<Object>) -> Result<Vec<Object>> {
    let mut errors = Errors::default();
    let mut first_by_identity: BTreeMap<&Identity, &Object> = BTreeMap::new();
    let mut keep = Vec::with_capacity(objects.len());
    for object in &objects {
        let first = *first_by_identity.entry(&object.identity).or_insert(object);
        let is_repeat = !std::ptr::eq(first, object) && !object.identity.name.is_empty();
        if is_repeat && first.unpacked().to_json() != object.unpacked().to_json() {
            errors.push(object.document.origin.error(ConflictingDuplicate {
                object: object.identity.to_string(),
                first: first.document.origin.clone(),
            }));
        }
        keep.push(!is_repeat);
    }
    errors.into_result()?;
    let mut keep = keep.into_iter();
    objects.retain(|_| keep.next() == Some(true));
    Ok(objects)
}
