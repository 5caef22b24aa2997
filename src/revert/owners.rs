//! Restores the stored owners of reverted fields, so that a writer owns only what it wrote.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::Edits;
use crate::json::JsonRef;
use crate::managed_fields::{
    self as fields, Alias, Claim, MalformedManagedFields, ManagedFields, MemberName, Members,
    ValueFinder,
};
use crate::request::Request;
use crate::walk::{OldNew, Scope, are_equal};

/// The `managedFields` that the reverted object should have, as JSON. `None` if it already has
/// them.
pub fn managed_fields<'a>(
    request: &Request<'a>,
    reverted: JsonRef<'a>,
    edits: &Edits<'a>,
) -> Result<Option<String>, MalformedManagedFields> {
    let objects = request.objects;
    let result = OldNew::of(objects.old, Some(reverted));
    let Some(texts) = fields::changed_texts(result) else {
        return Ok(None);
    };
    let managed = ManagedFields::parse(texts)?;
    let entries = managed.entries()?;
    let values = ValueVersions {
        stored: objects.old,
        incoming: objects.new,
        reverted: Some(reverted),
    };
    let claims = fields::root_claims(&entries);
    let sets = merge_members(&claims, values, request.alias(), edits)?;

    // A new timestamp in an entry would by itself make the API server write an unchanged object
    // again.
    let is_unchanged = are_equal(result, Scope::WithoutServerMetadata);
    let entries = sets.into_iter().filter_map(|(entry, fields)| {
        let written = entries.get(entry)?.written;
        let entry = written
            .old
            .filter(|_| is_unchanged)
            .or(written.new_or_old())?;
        Some(EntryWith { entry, fields })
    });
    serde_json::to_string(&entries.collect::<Vec<_>>())
        .map(Some)
        .or(Err(MalformedManagedFields))
}

/// One member's value in each version of the object.
#[derive(Clone, Copy)]
struct ValueVersions<'a> {
    stored: Option<JsonRef<'a>>,
    incoming: Option<JsonRef<'a>>,
    reverted: Option<JsonRef<'a>>,
}

impl ValueVersions<'_> {
    /// Whether the request removed this container, and only some of its values are restored.
    fn is_partly_restored(self, edits: &Edits<'_>) -> bool {
        self.stored
            .is_some_and(|stored| edits.restores_part_of(stored))
    }
}

/// What an entry owns at and under a member, after the revert.
enum OwnedFields<'a> {
    Whole(JsonRef<'a>),
    Mixed(Vec<(&'a str, OwnedFields<'a>)>),
}

/// The fields of each entry, by its index. An entry that owns nothing here is left out.
type FieldsByEntry<'a> = Vec<(usize, OwnedFields<'a>)>;

/// Who owns a member after the revert.
fn owners_after_revert<'a>(
    claims: &[Claim<'a>],
    values: ValueVersions<'_>,
    edits: &Edits<'_>,
) -> Result<FieldsByEntry<'a>, MalformedManagedFields> {
    if values.is_partly_restored(edits) && !fields::is_atomic(claims) {
        return merge_members(claims, values, None, edits);
    }
    let is_reverted = match (values.incoming, values.reverted) {
        (Some(incoming), Some(_)) if edits.replaces(incoming) => true,
        (Some(incoming), Some(_)) if !edits.touches(incoming) => false,
        // An atomic member has one set of owners. If it stayed with the writer, a retry would no
        // longer be a takeover.
        (Some(_), Some(_)) if fields::is_atomic(claims) => values.stored.is_some(),
        (Some(_), Some(_)) => return merge_members(claims, values, None, edits),
        (incoming, reverted) => incoming.is_some() != reverted.is_some(),
    };
    Ok(claims_of(claims, is_reverted))
}

/// The claims as the stored object has them, or as the incoming one does.
fn claims_of<'a>(claims: &[Claim<'a>], stored: bool) -> FieldsByEntry<'a> {
    let fields_of = |claim: &Claim<'a>| {
        if stored {
            claim.fields.old
        } else {
            claim.fields.new
        }
    };
    claims
        .iter()
        .filter_map(|claim| Some((claim.entry, OwnedFields::Whole(fields_of(claim)?))))
        .collect()
}

/// Decides the owners member by member, for a container that is partly reverted.
fn merge_members<'a>(
    claims: &[Claim<'a>],
    values: ValueVersions<'_>,
    alias: Option<Alias>,
    edits: &Edits<'_>,
) -> Result<FieldsByEntry<'a>, MalformedManagedFields> {
    let mut finders = [values.stored, values.incoming, values.reverted].map(ValueFinder::new);
    let mut by_entry: BTreeMap<usize, Vec<(&str, OwnedFields<'a>)>> = BTreeMap::new();
    let is_container_restored = values.is_partly_restored(edits);
    for (entry, set) in claims_of(claims, is_container_restored) {
        // An empty set is FieldsV1's short form for one that holds only ".".
        if matches!(set, OwnedFields::Whole(members) if members.members().next().is_none()) {
            by_entry.insert(entry, vec![(".", set)]);
        }
    }
    for member in Members::of(claims)?.iter() {
        let stored_name = alias.and_then(|alias| alias.stored_name(&member.name));
        let name = stored_name.as_ref().unwrap_or(&member.name);
        let [stored, incoming, reverted] = finders
            .each_mut()
            .map(|finder| Ok(finder.find(name)?.map(|item| item.value)));
        let values = ValueVersions {
            stored: stored?,
            incoming: incoming?,
            reverted: reverted?,
        };
        let sets = match member.name {
            MemberName::Itself => claims_of(&member.claims, is_container_restored),
            _ => owners_after_revert(&member.claims, values, edits)?,
        };
        for (entry, set) in sets {
            let members = by_entry.entry(entry).or_default();
            members.push((member.spelling, set));
        }
    }
    Ok(by_entry
        .into_iter()
        .map(|(entry, members)| (entry, OwnedFields::Mixed(members)))
        .collect())
}

impl Serialize for OwnedFields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            OwnedFields::Whole(set) => set.serialize(serializer),
            OwnedFields::Mixed(members) => match members.as_slice() {
                [(".", empty)] => empty.serialize(serializer),
                _ => serializer.collect_map(members.iter().map(|(name, set)| (name, set))),
            },
        }
    }
}

/// A `managedFields` entry with its `fieldsV1` replaced.
struct EntryWith<'a> {
    entry: JsonRef<'a>,
    fields: OwnedFields<'a>,
}

impl Serialize for EntryWith<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in self.entry.sorted_members() {
            if key != "fieldsV1" {
                map.serialize_entry(key, &value)?;
            }
        }
        map.serialize_entry("fieldsV1", &self.fields)?;
        map.end()
    }
}
