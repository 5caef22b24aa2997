//! Turns a case's `owners` into the stored object's `managedFields`.

use field_guard_apiserver::secrets::PathLocating;
use std::collections::BTreeMap;

use field_guard_policy::path::Path;
use field_guard_policy::settings::Location;
use serde_json::Value;

use crate::testing::error::BadWrite;
use crate::testing::format;
use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::ownership::fields::{Entry, Field, names, step_to_item};
use field_guard_apiserver::stored::{Layout, SYSTEM_METADATA};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;

/// One path of one manager under `owners`.
#[derive(Clone)]
pub struct Claim {
    manager: String,
    path: Path,
    origin: Origin,
}

impl Claim {
    /// `owners` is read from that key of `document`.
    pub fn all(owners: &BTreeMap<String, Vec<String>>, document: &Document) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for (manager, paths) in owners {
            for (index, path) in paths.iter().enumerate() {
                let location = Location::default().key("owners").key(manager).index(index);
                let origin = document.origin_of(&location);
                claims.push(Claim {
                    manager: manager.clone(),
                    path: format::path(path, &origin)?,
                    origin,
                });
            }
        }
        Ok(claims)
    }

    /// The places that it names, each of which holds something that can be owned.
    fn places(&self, object: &Value, ownable: &[Ownable]) -> Result<Vec<Location>> {
        let places = Vec::from_iter(self.path.places_in(object).into_iter().map(|it| it.0));
        let is_ownable = |place: &Location| ownable.iter().any(|it| it.is_at_or_under(place));
        let Some(odd) = places.iter().find(|it| !is_ownable(it)) else {
            return match places.is_empty() {
                true => Err(self.error(BadWrite::NothingToOwn(self.path.to_string()))),
                false => Ok(places),
            };
        };
        let path = self.path.to_string();
        let around = ownable.iter().rfind(|it| odd.0.starts_with(&it.place.0));
        Err(self.error(match around {
            Some(atom) => BadWrite::InsideAnAtom(path, atom.place.to_string()),
            None => BadWrite::NothingToOwn(path),
        }))
    }

    fn error(&self, cause: BadWrite) -> field_guard_manifests::error::Error {
        self.origin.error(cause)
    }
}

/// Each field goes to the managers with the narrowest path to it, as if they had applied it.
pub fn declare(object: &mut Value, claims: &[Claim], kind: Option<&Kind>) -> Result<()> {
    let Some(first) = claims.first() else {
        return Ok(());
    };
    if !Entry::all_of(object).is_empty() {
        return Err(first.error(BadWrite::OwnersTwice));
    }
    let mut ownable = Vec::new();
    collect(object, Ownable::default(), kind, &mut ownable);
    let mut claimed = Vec::new();
    for claim in claims {
        let places = claim.places(object, &ownable)?;
        claimed.extend(places.into_iter().map(|it| (it, &claim.manager)));
    }
    let mut entries = BTreeMap::new();
    for one in &ownable {
        let covering = claimed
            .iter()
            .filter(|(place, _)| one.is_at_or_under(place));
        let narrowest = covering.clone().map(|(place, _)| place.0.len()).max();
        for (_, manager) in covering.filter(|(place, _)| Some(place.0.len()) == narrowest) {
            let entry = entries.entry(manager);
            let entry = entry.or_insert_with(|| Entry::new(manager, "Apply", object));
            entry.fields.insert(one.field.clone());
        }
    }
    object["metadata"]["managedFields"] = entries.values().map(Entry::to_json).collect();
    Ok(())
}

/// A place in an object, in both spellings.
#[derive(Clone, Default)]
struct Ownable {
    place: Location,
    field: Field,
}

impl Ownable {
    fn is_at_or_under(&self, place: &Location) -> bool {
        self.place.0.starts_with(&place.0)
    }

    fn member(&self, key: &str) -> Ownable {
        Ownable {
            place: self.place.clone().key(key),
            field: [&self.field[..], &[format!("f:{key}")]].concat(),
        }
    }

    fn item(&self, index: usize, step: String) -> Ownable {
        Ownable {
            place: self.place.clone().index(index),
            field: [&self.field[..], &[step]].concat(),
        }
    }
}

fn collect(value: &Value, at: Ownable, kind: Option<&Kind>, found: &mut Vec<Ownable>) {
    let names = names(&at.field);
    match names[..] {
        ["apiVersion" | "kind"] | ["metadata", "name" | "namespace"] => return,
        ["metadata", name] if SYSTEM_METADATA.contains(&name) => return,
        _ => {}
    }
    match (Layout::of(value, &names, kind), value) {
        (Layout::Members, Value::Object(members)) if !members.is_empty() => {
            for (key, member) in members {
                collect(member, at.member(key), kind, found);
            }
        }
        (Layout::Items(keys), Value::Array(items)) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                let at = at.item(index, step_to_item(item, &keys));
                found.push(at.clone());
                let members = item.as_object().filter(|_| !keys.is_empty());
                for (key, member) in members.into_iter().flatten() {
                    collect(member, at.member(key), kind, found);
                }
            }
        }
        _ => found.push(at),
    }
}
