//! `sameKey`: the key of the member that an entry is checking, and the members that share it.

use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::path::{Pairing, Step};
use crate::settings::KeyedPath;
use crate::value::{Equivalence, is_unset, scalar_text};
use crate::walk::{ObjectField, Segment};

/// What identifies a map's value or a list's item.
#[derive(Clone)]
pub enum MemberKey {
    /// A map key or a scalar. As in a path, `80` and `"80"` are one key.
    Text(String),
    /// The canonical form of a map or list.
    Composite(String),
    /// The item lacks its key field, so no member has the same key.
    Unset,
}

impl MemberKey {
    /// The key of a member. `None` for an item of a list that is paired by position or by several
    /// fields.
    pub fn of(member: &ObjectField<'_>) -> Option<MemberKey> {
        budget::spend(Work::Visit);
        let pairing = match member.segment() {
            Segment::Key(key) => {
                budget::spend(Work::Read(key.len()));
                return Some(MemberKey::Text((*key).to_owned()));
            }
            Segment::Item { pairing, .. } => pairing,
            Segment::Root => return None,
        };
        let written = member.written();
        let key = key_of_item(written.old.or(written.new)?, pairing)?;
        Some(match key.map(|key| (key, scalar_text(key))) {
            None => MemberKey::Unset,
            Some((_, Some(text))) => {
                budget::spend(Work::Read(text.len()));
                MemberKey::Text(text.into_owned())
            }
            Some((key, None)) => MemberKey::Composite(Equivalence::default().canonical_form(key)),
        })
    }

    /// Visits the members of a map or list that have this key, and are set.
    pub fn members_in<'a>(
        &self,
        collection: JsonRef<'a>,
        path: &KeyedPath,
        visit: &mut dyn FnMut(JsonRef<'a>),
    ) {
        let mut visit = |member| (!is_unset(member)).then(|| visit(member));
        match (&path.step, self, path.step.pairing()) {
            (Step::Every, MemberKey::Text(key), _) => {
                collection.get(key).and_then(visit);
            }
            (_, _, Some(pairing)) => {
                for item in collection.items() {
                    if key_of_item(item, &pairing)
                        .flatten()
                        .is_some_and(|key| self.is(key))
                    {
                        visit(item);
                    }
                }
            }
            (_, _, None) => {}
        }
    }

    fn is(&self, key: JsonRef<'_>) -> bool {
        match self {
            MemberKey::Text(own) => scalar_text(key).is_some_and(|text| {
                budget::spend(Work::Read(4 + text.len().min(own.len())));
                text == *own
            }),
            MemberKey::Composite(own) => Equivalence::default().canonical_form(key) == *own,
            MemberKey::Unset => false,
        }
    }
}

/// Whether a path's wildcard step gives the members of a value keys. `*` gives a list's items none.
pub fn has_keys_in(collection: JsonRef<'_>, path: &KeyedPath) -> bool {
    !(path.step == Step::Every && collection.is_list())
}

/// The value that identifies an item. The outer `None` is for a pairing that has no single key, and
/// the inner one for a key that is unset.
fn key_of_item<'a>(item: JsonRef<'a>, pairing: &Pairing) -> Option<Option<JsonRef<'a>>> {
    let key = match pairing {
        Pairing::Value => Some(item),
        Pairing::Keys(fields) if let [field] = &fields[..] => {
            budget::spend(Work::Read(10 + field.len()));
            item.at(field.split('.'))
        }
        Pairing::Keys(_) | Pairing::Position => return None,
    };
    Some(key.filter(|key| !is_unset(*key)))
}
