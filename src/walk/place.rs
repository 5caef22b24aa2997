//! A concrete place in the stored and the incoming object.

use std::rc::Rc;

use crate::json::Node;
use crate::path::Pairing;
use crate::value::is_unset_at;

/// One thing for each of a request's two objects.
#[derive(Clone, Copy, Debug)]
pub struct Sides<T> {
    pub old: Option<T>,
    pub new: Option<T>,
}

impl<T> Sides<T> {
    pub fn of(old: Option<T>, new: Option<T>) -> Self {
        Sides { old, new }
    }

    pub fn and_then<U>(self, mut f: impl FnMut(T) -> Option<U>) -> Sides<U> {
        Sides::of(self.old.and_then(&mut f), self.new.and_then(&mut f))
    }

    /// The incoming one, else the stored one.
    pub fn latest(self) -> Option<T> {
        self.new.or(self.old)
    }

    pub fn is_one_sided(&self) -> bool {
        self.old.is_some() != self.new.is_some()
    }
}

impl Sides<Node<'_>> {
    /// True proves that nothing differs. False proves nothing.
    pub fn are_spelt_alike(self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.is_spelt_like(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }
}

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
    restored_with: Option<Place<'a>>,
}

impl<'a> Place<'a> {
    pub fn root(objects: Sides<Node<'a>>) -> Self {
        Place(Rc::new(Link {
            parent: None,
            segment: Segment::Root,
            depth: 0,
            written: objects,
            values: objects,
            restored_with: None,
        }))
    }

    pub fn child(&self, segment: Segment<'a>, written: Sides<Node<'a>>) -> Self {
        let (key, by_position) = match &segment {
            Segment::Key(key) => (Some(*key), false),
            Segment::Item { pairing, .. } => (None, *pairing == Pairing::Position),
            Segment::Root => (None, false),
        };
        let is_set = |value: &Node<'a>| !is_unset_at(self.key(), key, *value);
        let this = || (by_position || self.is_restored_whole()).then(|| self.clone());
        Place(Rc::new(Link {
            parent: Some(self.clone()),
            segment,
            depth: self.0.depth + 1,
            written,
            values: written.and_then(|value| Some(value).filter(is_set)),
            restored_with: self.0.restored_with.clone().or_else(this),
        }))
    }

    /// The place under a run of map keys.
    pub fn at(&self, keys: &[&'a str]) -> Self {
        keys.iter().fold(self.clone(), |place, key| {
            place.child(
                Segment::Key(key),
                place.values().and_then(|map| map.get(key)),
            )
        })
    }

    /// The items of the incoming list here, by position; or the value itself, if it is no list.
    pub fn incoming_items(&self) -> impl Iterator<Item = (Place<'a>, Node<'a>)> {
        let value = self.values().new;
        let itself = value
            .filter(|it| !it.is_list())
            .map(|it| (self.clone(), it));
        let items = value.into_iter().flat_map(Node::items).enumerate();
        itself
            .into_iter()
            .chain(items.filter_map(|(position, item)| {
                let segment = Segment::Item {
                    positions: Sides::of(None, Some(position)),
                    pairing: Pairing::Position,
                };
                let place = self.child(segment, Sides::of(None, Some(item)));
                place.values().new.map(|item| (place, item))
            }))
    }

    /// The same place, as if it held other values.
    pub fn holding(&self, values: Sides<Node<'a>>) -> Self {
        Place(Rc::new(Link {
            values,
            ..Link::clone(&self.0)
        }))
    }

    pub fn parent(&self) -> Option<&Place<'a>> {
        self.0.parent.as_ref()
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

    /// What a revert of this place puts back: itself, or an ancestor that cannot be mended in part.
    pub fn unit_of_revert(&self) -> &Place<'a> {
        self.0.restored_with.as_ref().unwrap_or(self)
    }

    /// A removed parent, one that changed its shape, or an added item.
    fn is_restored_whole(&self) -> bool {
        match (self.0.values.old, self.0.values.new) {
            (_, None) => true,
            (None, Some(_)) => self.is_item(),
            (Some(old), Some(new)) => !old.has_shape_of(new),
        }
    }
}
