//! A concrete field of the stored and the incoming object.

use std::rc::Rc;

use super::OldNew;
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::path::Pairing;
use crate::value::{is_label_map, is_unset, is_unset_at};

/// The last step of the path to a field.
#[derive(Clone)]
pub enum Segment<'a> {
    /// The field is the object itself.
    Root,
    /// The field is a map's value.
    Key(&'a str),
    /// The field is a list's item.
    Item {
        /// The item's position in each list.
        positions: OldNew<usize>,
        /// How the items of the list were paired.
        pairing: Pairing,
    },
}

/// A concrete field: its path, and its value in the stored and the incoming object.
///
/// Fields share their ancestors, so cloning one costs the same however long its path is.
#[derive(Clone)]
pub struct ObjectField<'a>(Rc<FieldData<'a>>);

/// The data that the clones of an [`ObjectField`] share.
#[derive(Clone)]
struct FieldData<'a> {
    parent: Option<ObjectField<'a>>,
    segment: Segment<'a>,
    depth: usize,
    written: OldNew<JsonRef<'a>>,
    values: OldNew<JsonRef<'a>>,
}

impl<'a> ObjectField<'a> {
    /// The top of both objects.
    pub fn root(objects: OldNew<JsonRef<'a>>) -> Self {
        ObjectField::new(FieldData {
            parent: None,
            segment: Segment::Root,
            depth: 0,
            written: objects,
            values: objects,
        })
    }

    /// A child of this field. `written` is what each object has there, including `null` and `[]`.
    pub fn child(&self, segment: Segment<'a>, written: OldNew<JsonRef<'a>>) -> Self {
        let key = match segment {
            Segment::Key(key) => Some(key),
            Segment::Item { .. } | Segment::Root => None,
        };
        ObjectField::new(FieldData {
            parent: Some(self.clone()),
            segment,
            depth: self.0.depth + 1,
            written,
            values: written.filter(|value| !is_unset_at(self.key(), key, *value)),
        })
    }

    fn new(data: FieldData<'a>) -> Self {
        budget::spend(Work::Visit);
        ObjectField(Rc::new(data))
    }

    /// The field under a sequence of map keys.
    pub fn at(&self, keys: &[&'a str]) -> Self {
        keys.iter().fold(self.clone(), |field, key| {
            let values = field.values().and_then(|map| map.get(key));
            field.child(Segment::Key(key), values)
        })
    }

    /// The items of the incoming list here that are set, or the value itself if it is not a list.
    pub fn incoming_items(&self) -> impl Iterator<Item = IncomingItem<'a>> + use<'a> {
        let value = self.values().new;
        let itself = value
            .filter(|value| !value.is_list())
            .map(|value| IncomingItem {
                position: None,
                value,
            });
        let items = value.into_iter().flat_map(JsonRef::items).enumerate();
        let items = items.map(|(position, value)| IncomingItem {
            position: Some(position),
            value,
        });
        itself
            .into_iter()
            .chain(items.filter(|item| !is_unset(item.value)))
    }

    /// The field for one of [`ObjectField::incoming_items`].
    pub fn of_incoming(&self, item: IncomingItem<'a>) -> Self {
        let Some(position) = item.position else {
            return self.clone();
        };
        let segment = Segment::Item {
            positions: OldNew::of(None, Some(position)),
            pairing: Pairing::Position,
        };
        self.child(segment, OldNew::of(None, Some(item.value)))
    }

    /// The same field with other values.
    pub fn with_values(&self, values: OldNew<JsonRef<'a>>) -> Self {
        ObjectField::new(FieldData {
            values,
            ..FieldData::clone(&self.0)
        })
    }

    /// Whether the two are clones of each other.
    pub fn is(&self, other: &ObjectField<'a>) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The map or list that holds this field.
    pub fn parent(&self) -> Option<&ObjectField<'a>> {
        self.0.parent.as_ref()
    }

    /// This field, its parent, and so on up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &ObjectField<'a>> {
        std::iter::successors(Some(self), |field| {
            budget::spend(Work::Values(1));
            field.parent()
        })
    }

    /// The ancestor at a given depth, which may be this field.
    pub fn at_depth(&self, depth: usize) -> Option<&ObjectField<'a>> {
        self.ancestors().find(|field| field.depth() == depth)
    }

    /// The last step of its path.
    pub fn segment(&self) -> &Segment<'a> {
        &self.0.segment
    }

    /// Its key, if it is a map's value.
    pub fn key(&self) -> Option<&'a str> {
        match self.0.segment {
            Segment::Key(key) => Some(key),
            _ => None,
        }
    }

    /// Whether it is a list item.
    pub fn is_item(&self) -> bool {
        matches!(self.0.segment, Segment::Item { .. })
    }

    /// Whether it is `metadata.labels` or `metadata.annotations`.
    pub fn is_label_map(&self) -> bool {
        is_label_map(self.parent().and_then(ObjectField::key), self.key())
    }

    /// The number of steps in its path.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// Its value in each object. `None` where it is unset.
    pub fn values(&self) -> OldNew<JsonRef<'a>> {
        self.0.values
    }

    /// Like [`ObjectField::values`], but including an explicit `null` or `[]`.
    pub fn written(&self) -> OldNew<JsonRef<'a>> {
        self.0.written
    }
}

/// An item of an incoming list. Most items violate nothing, so an [`ObjectField`] is only made for
/// one when it is needed.
#[derive(Clone, Copy)]
pub struct IncomingItem<'a> {
    /// Its position. `None` for a single value that is not in a list.
    pub position: Option<usize>,
    /// Its value.
    pub value: JsonRef<'a>,
}
