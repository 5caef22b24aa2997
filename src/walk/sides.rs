//! One thing for the stored object, and one for the incoming object.

use crate::json::Node;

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

    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        self.and_then(|it| Some(f(it)))
    }

    pub fn filter(self, mut keep: impl FnMut(&T) -> bool) -> Self {
        self.and_then(|it| Some(it).filter(&mut keep))
    }

    /// Each side that is missing, from the other pair.
    pub fn or(self, other: Sides<T>) -> Self {
        Sides::of(self.old.or(other.old), self.new.or(other.new))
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
