//! Turns a case's `owners` into the stored object's `managedFields`.

use std::collections::BTreeMap;

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::{FieldSet, ManagedFields, OwnableField, locate, ownable_fields};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Location;
use serde_json::Value;

use super::error::BadWrite;
use super::format;

/// One path of one manager under `owners`.
#[derive(Clone)]
pub struct Claim {
    manager: String,
    path: Path,
    origin: Origin,
}

impl Claim {
    /// The paths of all managers. `owners` is the value of that key in `document`.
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

    /// Where the path matches the object. Fails unless each match has a field that can be owned.
    fn locations(&self, object: &Value, ownable: &[OwnableField]) -> Result<Vec<Location>> {
        let matches = locate::all(&self.path, object).into_iter();
        let locations: Vec<_> = matches.map(|(location, _)| location).collect();
        let path = self.path.to_string();
        if locations.is_empty() {
            return Err(self.origin.error(BadWrite::NothingToOwn(path)));
        }
        for location in &locations {
            let mut fields = ownable.iter().map(|field| &field.location);
            if !fields.clone().any(|field| is_within(field, location)) {
                let error = match fields.rfind(|field| is_within(location, field)) {
                    Some(parent) => BadWrite::InsideAtomic(path, parent.to_string()),
                    None => BadWrite::NothingToOwn(path),
                };
                return Err(self.origin.error(error));
            }
        }
        Ok(locations)
    }
}

/// Gives each field to the managers with the narrowest path to it, as if they had applied it.
pub fn declare(object: &mut Value, claims: &[Claim], kind: Option<&Kind>) -> Result<()> {
    let Some(first) = claims.first() else {
        return Ok(());
    };
    if !has_no_owners(object) {
        return Err(first.origin.error(BadWrite::OwnersTwice));
    }
    let ownable = ownable_fields(object, kind);
    let mut claimed = Vec::new();
    for claim in claims {
        let locations = claim.locations(object, &ownable)?.into_iter();
        claimed.extend(locations.map(|location| (location, claim.manager.as_str())));
    }
    let mut owners: BTreeMap<&str, FieldSet> = BTreeMap::new();
    for field in &ownable {
        let covering = claimed
            .iter()
            .filter(|(location, _)| is_within(&field.location, location));
        let narrowest = covering.clone().map(|(location, _)| location.0.len()).max();
        for (_, manager) in covering.filter(|(location, _)| Some(location.0.len()) == narrowest) {
            owners.entry(manager).or_default().insert(&field.path);
        }
    }
    ManagedFields::set_appliers(object, owners);
    Ok(())
}

/// Whether an object has no entry in `managedFields`.
pub fn has_no_owners(object: &Value) -> bool {
    ManagedFields::of(object).is_ok_and(|managed| managed.entries().is_empty())
}

/// Whether `inner` is `outer`, or is inside it.
fn is_within(inner: &Location, outer: &Location) -> bool {
    inner.0.starts_with(&outer.0)
}
