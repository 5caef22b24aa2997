//! The members of a FieldsV1 set, and the values that they name in an object.

use super::{Claim, Malformed};
use crate::json::{Document, Node};
use crate::path::{KeyFields, Pairing};
use crate::value::Equivalence;
use crate::walk::Sides;
use crate::walk::pair::{Item, SortedItems, push_key};

/// A real list has one set of key fields, or a few where some are optional. Each costs a sort.
const MOST_PAIRINGS_OF_A_LIST: usize = 8;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Name<'a> {
    /// `.`: the container itself.
    Itself,
    /// `f:name`.
    Field(&'a str),
    /// `k:{"name":"app"}`, or with no key fields `v:"a"`.
    Item(Option<KeyFields>, String),
    /// `i:3`.
    Position(usize),
}

pub struct Member<'a> {
    pub name: Name<'a>,
    /// The name as FieldsV1 spells it.
    pub spelling: &'a str,
    /// By entry.
    pub claims: Vec<Claim<'a>>,
}

impl<'a> Name<'a> {
    /// `last_fields` lets the items of one list share their key fields.
    fn parse(spelling: &'a str, last_fields: &mut Option<KeyFields>) -> Option<Self> {
        let (prefix, rest) = match spelling.split_once(':') {
            None => return (spelling == ".").then_some(Name::Itself),
            Some(("f", field)) => return Some(Name::Field(field)),
            Some(("i", position)) => return position.parse().ok().map(Name::Position),
            Some(parts) => parts,
        };
        let document = Document::parse(rest).ok()?;
        let value = document.root();
        let fields = match prefix {
            "v" => None,
            "k" if value.is_map() => {
                let members = value.sorted_members();
                let names = members.iter().map(|(name, _)| *name);
                if !last_fields
                    .as_ref()
                    .is_some_and(|last| last.iter().eq(names.clone()))
                {
                    *last_fields = Some(names.map(str::to_owned).collect());
                }
                last_fields.clone()
            }
            _ => return None,
        };
        let mut key = String::new();
        push_key(
            value,
            &pairing_by(&fields),
            Equivalence::default(),
            &mut key,
        );
        Some(Name::Item(fields, key))
    }

    /// How the list that holds this member pairs its items.
    pub fn pairing(&self) -> Pairing {
        match self {
            Name::Item(fields, _) => pairing_by(fields),
            _ => Pairing::Position,
        }
    }

    pub fn is_key_field(&self, field: &str) -> bool {
        matches!(self, Name::Item(Some(fields), _) if fields.iter().any(|it| it == field))
    }
}

fn pairing_by(fields: &Option<KeyFields>) -> Pairing {
    fields.clone().map_or(Pairing::Value, Pairing::Keys)
}

/// The members that any of the claims has, in order.
pub fn members<'a>(claims: &[Claim<'a>]) -> Result<Vec<Member<'a>>, Malformed> {
    let mut mentions = Vec::new();
    let mut last_fields = None;
    for claim in claims {
        for (is_new, set) in [(false, claim.fields.old), (true, claim.fields.new)] {
            if set.is_some_and(|set| !set.is_map()) {
                return Err(Malformed);
            }
            for (spelling, set) in set.into_iter().flat_map(Node::members) {
                let name = Name::parse(spelling, &mut last_fields).filter(|_| set.is_map());
                mentions.push((name.ok_or(Malformed)?, claim.entry, is_new, spelling, set));
            }
        }
    }
    mentions.sort_unstable_by(|a, b| (&a.0, a.1, a.4.id()).cmp(&(&b.0, b.1, b.4.id())));

    let mut members: Vec<Member<'a>> = Vec::new();
    for (name, entry, is_new, spelling, set) in mentions {
        if members.last().is_none_or(|last| last.name != name) {
            let claims = Vec::with_capacity(1);
            members.push(Member {
                name,
                spelling,
                claims,
            });
        }
        let Some(Member { claims, .. }) = members.last_mut() else {
            continue;
        };
        let earlier = claims.pop_if(|last| last.entry == entry);
        let mut fields = earlier.map_or(Sides::of(None, None), |it| it.fields);
        *(if is_new {
            &mut fields.new
        } else {
            &mut fields.old
        }) = Some(set);
        claims.push(Claim { entry, fields });
    }
    Ok(members)
}

/// Finds what names stand for in one value, without scanning it for each.
pub struct Finder<'a> {
    container: Option<Node<'a>>,
    fields: Vec<(&'a str, Node<'a>)>,
    positions: Option<Vec<Node<'a>>>,
    items: Option<(Pairing, SortedItems<'a>)>,
    sorts: usize,
}

impl<'a> Finder<'a> {
    pub fn new(container: Option<Node<'a>>) -> Self {
        Finder {
            container,
            fields: container.map(Node::sorted_members).unwrap_or_default(),
            positions: None,
            items: None,
            sorts: 0,
        }
    }

    /// A field's name as the object holds it, if it does.
    pub fn key(&self, field: &str) -> Option<&'a str> {
        self.field(field).map(|(key, _)| key)
    }

    fn field(&self, field: &str) -> Option<(&'a str, Node<'a>)> {
        let index = self
            .fields
            .binary_search_by_key(&field, |(key, _)| key)
            .ok()?;
        self.fields.get(index).copied()
    }

    /// The value, with its position if it is a list item.
    pub fn find(&mut self, name: &Name<'_>) -> Result<Option<Item<'a>>, Malformed> {
        Ok(match name {
            Name::Itself => self.container.map(|it| (0, it)),
            Name::Field(field) => self.field(field).map(|(_, value)| (0, value)),
            Name::Position(position) => {
                let all = || self.container.into_iter().flat_map(Node::items).collect();
                let item = self.positions.get_or_insert_with(all).get(*position);
                item.map(|item| (*position, *item))
            }
            Name::Item(_, key) => {
                // Names come sorted, so those of one pairing come together.
                let pairing = name.pairing();
                if self.items.as_ref().is_none_or(|(last, _)| *last != pairing) {
                    self.sorts += 1;
                    self.items = None;
                    if self.sorts > MOST_PAIRINGS_OF_A_LIST {
                        return Err(Malformed);
                    }
                    let sorted = SortedItems::new(self.container, &pairing, Equivalence::default());
                    self.items = Some((pairing, sorted));
                }
                self.items.as_ref().and_then(|(_, sorted)| sorted.find(key))
            }
        })
    }
}
