//! Reads `metadata.managedFields` of both objects as one tree, which says who owns each field
//! before and after the request.

mod finder;
mod member;

use std::collections::BTreeMap;

use crate::budget::{self, MemoryReservation, Work};
use crate::json::{JsonRef, ScanLayout, Tokens};
use crate::walk::OldNew;

pub(crate) use finder::ValueFinder;
pub use member::Alias;
pub(crate) use member::{MemberName, Members, is_empty_set};

/// The path to `managedFields`.
pub(crate) const KEYS: [&str; 2] = ["metadata", "managedFields"];

/// The scan layout of an object. Its `managedFields` is a third of most payloads and rarely needed,
/// so it is kept as raw JSON.
pub const OBJECT_LAYOUT: ScanLayout =
    ScanLayout::Map(&[(KEYS[0], ScanLayout::Map(&[(KEYS[1], ScanLayout::Raw)]))]);

/// The memory for an entry, its claim on the object, and its slot in the map that pairs entries.
const BYTES_PER_ENTRY: usize = 160;

/// The error for a `managedFields` that the API server would not have written.
#[derive(Debug)]
pub(crate) struct MalformedManagedFields;

/// The tokenized `managedFields` of both objects.
pub(crate) struct ManagedFields<'a> {
    tokens: OldNew<Tokens<'a>>,
    _memory_of_entries: MemoryReservation,
}

/// One manager's entry for one operation, in either or both objects.
pub(crate) struct Entry<'a> {
    /// The field manager's name.
    pub manager: &'a str,
    /// Whether its operation is a server-side apply.
    pub is_apply: bool,
    /// The entry as each object has it.
    pub written: OldNew<JsonRef<'a>>,
}

/// The fields that one entry owns at and under one member, in each object.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    /// The entry's index in [`ManagedFields::entries`].
    pub entry: usize,
    /// The FieldsV1 set under the member. `None` where the entry does not mention the member.
    pub fields: OldNew<JsonRef<'a>>,
}

/// The raw JSON of each object's `managedFields`. `None` if the two are identical.
pub(crate) fn changed_texts<'a>(objects: OldNew<JsonRef<'a>>) -> Option<OldNew<&'a str>> {
    let values = objects.and_then(|object| object.at(KEYS));
    (!values.are_identical()).then(|| values.and_then(JsonRef::as_raw))
}

impl<'a> ManagedFields<'a> {
    /// Tokenizes the raw JSON of each object's `managedFields`.
    pub fn parse(texts: OldNew<&'a str>) -> Result<Self, MalformedManagedFields> {
        let parse = |text: Option<&'a str>| {
            text.map(Tokens::parse)
                .transpose()
                .or(Err(MalformedManagedFields))
        };
        let tokens = OldNew::of(parse(texts.old)?, parse(texts.new)?);
        let lists = tokens.as_ref().into_iter();
        let entries = lists.flat_map(|tokens| tokens.root().items()).count();
        Ok(ManagedFields {
            tokens,
            _memory_of_entries: MemoryReservation::new(entries * BYTES_PER_ENTRY),
        })
    }

    /// Each object's list of entries.
    pub fn lists(&self) -> OldNew<JsonRef<'_>> {
        self.tokens.as_ref().map(Tokens::root)
    }

    /// The stored entries in their order, then those that only the incoming object has.
    pub fn entries(&self) -> Result<Vec<Entry<'_>>, MalformedManagedFields> {
        let mut entries = Vec::new();
        let mut unpaired = BTreeMap::new();
        for entry in listed(self.lists().old)? {
            let identity = EntryIdentity::of(entry, unpaired.len())?;
            unpaired.insert(identity, entries.len());
            entries.push(identity.entry(OldNew::of(Some(entry), None)));
        }
        for entry in listed(self.lists().new)? {
            let identity = EntryIdentity::of(entry, unpaired.len())?;
            let index = unpaired.remove(&identity);
            match index.and_then(|index| entries.get_mut(index)) {
                Some(stored) => stored.written.new = Some(entry),
                None => entries.push(identity.entry(OldNew::of(None, Some(entry)))),
            }
        }
        Ok(entries)
    }
}

/// Every entry's claim on the object as a whole.
pub(crate) fn root_claims<'a>(entries: &[Entry<'a>]) -> Vec<Claim<'a>> {
    let claim = |(entry, paired): (usize, &Entry<'a>)| {
        let fields = paired
            .written
            .and_then(|written| written.get("fieldsV1").filter(|set| !set.is_null()));
        Claim { entry, fields }
    };
    entries.iter().enumerate().map(claim).collect()
}

/// Whether no entry lists anything under the member, so that its owners own all of it.
pub(crate) fn is_atomic(claims: &[Claim<'_>]) -> bool {
    let mut sets = claims.iter().flat_map(|claim| claim.fields);
    sets.all(is_empty_set)
}

/// The entries of one object's `managedFields`, which must be a list if it is set.
fn listed(
    list: Option<JsonRef<'_>>,
) -> Result<impl Iterator<Item = JsonRef<'_>>, MalformedManagedFields> {
    match list {
        Some(other) if !other.is_list() && !other.is_null() => Err(MalformedManagedFields),
        _ => Ok(list.into_iter().flat_map(JsonRef::items)),
    }
}

/// The fields by which the API server identifies an entry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EntryIdentity<'a> {
    manager: &'a str,
    operation: &'a str,
    subresource: &'a str,
    /// The API version. Empty for an applier, which has one entry for all versions.
    api_version: &'a str,
}

impl<'a> EntryIdentity<'a> {
    fn entry(self, written: OldNew<JsonRef<'a>>) -> Entry<'a> {
        Entry {
            manager: self.manager,
            is_apply: self.operation == "Apply",
            written,
        }
    }

    /// Reads an entry's identity. `among` is the number of others that it will be sorted with, for
    /// the budget.
    fn of(entry: JsonRef<'a>, among: usize) -> Result<Self, MalformedManagedFields> {
        let text = |key| match entry.get(key).filter(|value| !value.is_null()) {
            Some(value) => value.as_str().ok_or(MalformedManagedFields),
            None if entry.is_map() => Ok(""),
            None => Err(MalformedManagedFields),
        };
        let operation = text("operation")?;
        let identity = EntryIdentity {
            manager: text("manager")?,
            operation,
            subresource: text("subresource")?,
            api_version: match operation {
                "Apply" => "",
                _ => text("apiVersion")?,
            },
        };
        let parts = [
            identity.manager,
            operation,
            identity.subresource,
            identity.api_version,
        ];
        let bytes = parts.iter().map(|part| 4 + part.len()).sum();
        budget::spend(Work::Search { among, bytes });
        Ok(identity)
    }
}
