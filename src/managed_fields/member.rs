//! The members of a FieldsV1 set.

use std::cmp::Ordering;
use std::ops::Deref;

use super::{Claim, MalformedManagedFields};
use crate::budget::{self, MemoryReservation, Work};
use crate::json::{JsonRef, Tokens};
use crate::path::{KeyFields, Pairing};
use crate::value::Equivalence;
use crate::walk::OldNew;
use crate::walk::pair::push_key;

/// The memory for one [`Occurrence`] while it is sorted, and for the member and claim that it
/// becomes.
const BYTES_PER_OCCURRENCE: usize = 130;

/// The parsed name of a FieldsV1 member. structured-merge-diff calls this a path element.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum MemberName<'a> {
    /// The container itself: `.`.
    Itself,
    /// A map key: `f:name`.
    Field(&'a str),
    /// A list item by its key fields, `k:{"name":"app"}`, or without them by its value, `v:"a"`.
    Item(Option<KeyFields>, String),
    /// A list item by its position: `i:3`.
    Position(usize),
    /// A type of member that Kubernetes may add later. The API server skips it too.
    Unknown(&'a str),
}

/// A top-level field that clients may write under another name.
#[derive(Clone, Copy)]
pub struct Alias {
    written: &'static str,
    stored: &'static str,
}

impl Alias {
    /// A Secret's `stringData`. The API server moves it into `data`, but records an applier as its
    /// owner under the name that the applier wrote.
    pub const STRING_DATA: Alias = Alias {
        written: "stringData",
        stored: "data",
    };

    /// The other name under which clients may write the stored field `stored`.
    pub fn written_name(self, stored: &str) -> Option<&'static str> {
        (stored == self.stored).then_some(self.written)
    }

    /// The name under which the object stores this member, if the member is the alias.
    pub(crate) fn stored_name(self, name: &MemberName<'_>) -> Option<MemberName<'static>> {
        (*name == MemberName::Field(self.written)).then_some(MemberName::Field(self.stored))
    }
}

/// One member of a FieldsV1 set, with every entry that mentions it.
pub(crate) struct Member<'a> {
    /// The parsed name.
    pub name: MemberName<'a>,
    /// The name as it is written in FieldsV1.
    pub spelling: &'a str,
    /// The claims on it, in the order of the entries.
    pub claims: Vec<Claim<'a>>,
}

impl<'a> MemberName<'a> {
    /// Parses a name. `last_fields` lets the items of one list share their key fields.
    fn parse(spelling: &'a str, last_fields: &mut Option<KeyFields>) -> Option<Self> {
        if is_of_unknown_type(spelling) {
            return Some(MemberName::Unknown(spelling));
        }
        let (prefix, rest) = match spelling.split_once(':') {
            None => return (spelling == ".").then_some(MemberName::Itself),
            Some(("f", field)) => return Some(MemberName::Field(field)),
            Some(("i", position)) => return position.parse().ok().map(MemberName::Position),
            Some(parts) => parts,
        };
        budget::spend(Work::Number);
        let tokens = Tokens::parse(rest).ok()?;
        let value = tokens.root();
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
        let pairing = pairing_by(&fields);
        push_key(value, &pairing, Equivalence::default(), &mut key);
        Some(MemberName::Item(fields, key))
    }

    /// How the list that holds this member pairs its items.
    pub fn pairing(&self) -> Pairing {
        match self {
            MemberName::Item(fields, _) => pairing_by(fields),
            _ => Pairing::Position,
        }
    }

    /// Whether this names a list item, and `field` is one of its key fields.
    pub fn is_key_field(&self, field: &str) -> bool {
        matches!(self, MemberName::Item(Some(keys), _) if keys.iter().any(|key| key == field))
    }
}

fn pairing_by(fields: &Option<KeyFields>) -> Pairing {
    fields.clone().map_or(Pairing::Value, Pairing::Keys)
}

/// Whether a name has an unknown type prefix. A prefix is one byte and a colon.
fn is_of_unknown_type(spelling: &str) -> bool {
    matches!(spelling.as_bytes(), [letter, b':', ..] if !b"fikv".contains(letter))
}

/// Whether a set has no members, apart from those of unknown types.
pub fn is_empty_set(set: JsonRef<'_>) -> bool {
    set.members()
        .all(|(spelling, _)| is_of_unknown_type(spelling))
}

/// One member in one entry of one of the objects.
struct Occurrence<'a> {
    name: MemberName<'a>,
    spelling: &'a str,
    claim: Claim<'a>,
}

impl Occurrence<'_> {
    /// Orders by member and then by entry. If a set repeats a name, the last one wins.
    fn order(&self, other: &Self) -> Ordering {
        let written = |claim: Claim<'_>| (claim.entry, claim.fields.new_or_old().map(JsonRef::id));
        let by_name = self.name.cmp(&other.name);
        by_name.then_with(|| written(self.claim).cmp(&written(other.claim)))
    }
}

/// The members directly under one container in any entry, sorted by name.
pub(crate) struct Members<'a> {
    all: Vec<Member<'a>>,
    _memory: MemoryReservation,
}

impl<'a> Members<'a> {
    /// Reads the members under the container that `claims` are on.
    pub fn of(claims: &[Claim<'a>]) -> Result<Self, MalformedManagedFields> {
        let mut memory = MemoryReservation::default();
        let mut occurrences = occurrences(claims, &mut memory)?;
        for occurrence in &occurrences {
            let (among, bytes) = (occurrences.len(), occurrence.spelling.len());
            if !budget::try_spend(Work::Search { among, bytes }) {
                return Err(MalformedManagedFields);
            }
        }
        occurrences.sort_unstable_by(Occurrence::order);

        let mut all: Vec<Member<'a>> = Vec::with_capacity(occurrences.len());
        for occurrence in occurrences {
            match all.last_mut() {
                Some(member) if member.name == occurrence.name => member.add(occurrence.claim),
                _ => all.push(Member {
                    name: occurrence.name,
                    spelling: occurrence.spelling,
                    claims: vec![occurrence.claim],
                }),
            }
        }
        Ok(Members {
            all,
            _memory: memory,
        })
    }

    /// Counts claims on an alias as claims on the field that is stored.
    pub fn resolve(&mut self, alias: Alias) {
        let is_alias = |member: &mut Member<'a>| alias.stored_name(&member.name).is_some();
        let Some(written) = self.all.extract_if(.., is_alias).next() else {
            return;
        };
        let name = MemberName::Field(alias.stored);
        match self.all.iter_mut().find(|member| member.name == name) {
            Some(stored) => stored.claims.extend(written.claims),
            None => self.all.push(Member { name, ..written }),
        }
    }
}

impl<'a> Deref for Members<'a> {
    type Target = [Member<'a>];

    fn deref(&self) -> &[Member<'a>] {
        &self.all
    }
}

impl<'a> Member<'a> {
    /// Adds a claim. An entry's stored and incoming claims are adjacent, and are merged into one.
    fn add(&mut self, claim: Claim<'a>) {
        match self.claims.last_mut() {
            Some(last) if last.entry == claim.entry => last.fields = claim.fields.or(last.fields),
            _ => self.claims.push(claim),
        }
    }
}

/// Parses the members directly under each claim, in both objects.
fn occurrences<'a>(
    claims: &[Claim<'a>],
    memory: &mut MemoryReservation,
) -> Result<Vec<Occurrence<'a>>, MalformedManagedFields> {
    let sets = claims.iter().flat_map(|claim| claim.fields);
    let count = sets.flat_map(JsonRef::members).count();
    memory.grow(count * BYTES_PER_OCCURRENCE);
    let mut occurrences = Vec::with_capacity(if budget::is_exhausted() { 0 } else { count });
    let mut last_fields = None;
    for claim in claims {
        let OldNew { old, new } = claim.fields;
        for one_side in [OldNew::of(old, None), OldNew::of(None, new)] {
            let set = one_side.new_or_old();
            if set.is_some_and(|set| !set.is_map()) {
                return Err(MalformedManagedFields);
            }
            for (spelling, inner) in set.into_iter().flat_map(JsonRef::members) {
                memory.grow(spelling.len());
                budget::spend(Work::Read(50 + spelling.len()));
                let name =
                    MemberName::parse(spelling, &mut last_fields).ok_or(MalformedManagedFields)?;
                if !inner.is_map() && !matches!(name, MemberName::Unknown(_)) {
                    return Err(MalformedManagedFields);
                }
                let fields = one_side.map(|_| inner);
                occurrences.push(Occurrence {
                    name,
                    spelling,
                    claim: Claim { fields, ..*claim },
                });
            }
        }
    }
    Ok(occurrences)
}
