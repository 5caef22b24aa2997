//! A concrete place in the stored and the incoming object.

use std::rc::Rc;

use super::Sides;
use crate::budget::{self, Work};
use crate::json::Node;
use crate::path::Pairing;
use crate::value::{is_label_map, is_unset_at};

/// The last step to a place.
#[derive(Clone)]
pub enum Segment<'a> {
    Root,
    Key(&'a str),
    Item {
        positions: Sides<usize>,
        pairing: Pairing,
    },
}

/// Places share their ancestors, so noting one costs the same however long its path is.
#[derive(Clone)]
pub struct Place<'a>(Rc<Link<'a>>);

#[derive(Clone)]
struct Link<'a> {
    parent: Option<Place<'a>>,
    segment: Segment<'a>,
    depth: usize,
    written: Sides<Node<'a>>,
    values: Sides<Node<'a>>,
}

impl<'a> Place<'a> {
    pub fn root(objects: Sides<Node<'a>>) -> Self {
        Place::new(Link {
            parent: None,
            segment: Segment::Root,
            depth: 0,
            written: objects,
            values: objects,
        })
    }

    pub fn child(&self, segment: Segment<'a>, written: Sides<Node<'a>>) -> Self {
        let key = match segment {
            Segment::Key(key) => Some(key),
            Segment::Item { .. } | Segment::Root => None,
        };
        Place::new(Link {
            parent: Some(self.clone()),
            segment,
            depth: self.0.depth + 1,
            written,
            values: written.filter(|value| !is_unset_at(self.key(), key, *value)),
        })
    }

    fn new(link: Link<'a>) -> Self {
        budget::spend(Work::Place);
        Place(Rc::new(link))
    }

    /// The place under a run of map keys.
    pub fn at(&self, keys: &[&'a str]) -> Self {
        keys.iter().fold(self.clone(), |place, key| {
            let values = place.values().and_then(|map| map.get(key));
            place.child(Segment::Key(key), values)
        })
    }

    /// The set items of the incoming list here; or the value itself, if it is no list.
    pub fn incoming_items(&self) -> impl Iterator<Item = IncomingItem<'a>> + use<'a> {
        let value = self.values().new;
        let itself = value.filter(|it| !it.is_list()).map(|value| IncomingItem {
            position: None,
            value,
        });
        let items = value.into_iter().flat_map(Node::items).enumerate();
        let items = items.map(|(position, value)| IncomingItem {
            position: Some(position),
            value,
        });
        itself
            .into_iter()
            .chain(items.filter(|item| !is_unset_at(None, None, item.value)))
    }

    /// The place of one of [`Place::incoming_items`].
    pub fn of_incoming(&self, item: IncomingItem<'a>) -> Self {
        let Some(position) = item.position else {
            return self.clone();
        };
        let segment = Segment::Item {
            positions: Sides::of(None, Some(position)),
            pairing: Pairing::Position,
        };
        self.child(segment, Sides::of(None, Some(item.value)))
    }

    /// The same place, as if it held other values.
    pub fn holding(&self, values: Sides<Node<'a>>) -> Self {
        Place::new(Link {
            values,
            ..Link::clone(&self.0)
        })
    }

    /// Whether the two are clones of one.
    pub fn is(&self, other: &Place<'a>) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn parent(&self) -> Option<&Place<'a>> {
        self.0.parent.as_ref()
    }

    /// This place, its parent, and so on to the root.
    pub fn upwards(&self) -> impl Iterator<Item = &Place<'a>> {
        std::iter::successors(Some(self), |place| {
            budget::spend(Work::Values(1));
            place.parent()
        })
    }

    /// The place at or above this one that has a given depth.
    pub fn at_depth(&self, depth: usize) -> Option<&Place<'a>> {
        self.upwards().find(|place| place.depth() == depth)
    }

    pub fn segment(&self) -> &Segment<'a> {
        &self.0.segment
    }

    pub fn key(&self) -> Option<&'a str> {
        match self.0.segment {
            Segment::Key(key) => Some(key),
            _ => None,
        }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.0.segment, Segment::Item { .. })
    }

    /// Whether labels or annotations stand here.
    pub fn is_label_map(&self) -> bool {
        is_label_map(self.parent().and_then(Place::key), self.key())
    }

    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// What each object holds here; `None` where it is unset.
    pub fn values(&self) -> Sides<Node<'a>> {
        self.0.values
    }

    /// Like [`Place::values`], but with a `null` or `[]` that is spelt out.
    pub fn written(&self) -> Sides<Node<'a>> {
        self.0.written
    }
}

/// Most items violate nothing, so their places are made only when they are needed.
#[derive(Clone, Copy)]
pub struct IncomingItem<'a> {
    /// `None` for a value that stands alone.
    pub position: Option<usize>,
    pub value: Node<'a>,
}
