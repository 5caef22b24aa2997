//! Compares the versions of two CRDs: which are served, how, and with which schemas.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::change::{Category, Change, ObjectTest, shown};
use super::crd::Crd;
use super::rules::RuleComparison;
use super::schema;
use crate::json::ValueExt;
use crate::{FieldPath, PathSegment};

/// All changes, the most serious first. One that several versions share is listed once.
pub(super) fn changes<'a>(old: &Crd<'a>, new: &Crd<'a>) -> Vec<Change<'a>> {
    let mut changes = of_whole_crd(old, new);
    for &version in old.versions.keys().filter(|version| old.serves(version)) {
        changes.extend(of_version(version, old, new));
    }
    let mut rules = RuleComparison::default();
    let mut in_schemas: BTreeMap<_, Change> = BTreeMap::new();
    for ((from, to), is_in_full) in compared_schemas(old, new) {
        let (old_schema, new_schema) = (old.schema(from), new.schema(to));
        if old_schema == new_schema {
            continue;
        }
        for mut change in schema::changes(old_schema, new_schema, &mut rules) {
            change.may_prune &= !new.preserves_unknown_fields();
            if !is_in_full && !change.may_prune && change.category != Category::Type {
                continue;
            }
            let key = (change.path.clone(), change.description.clone());
            let versions = match in_schemas.entry(key) {
                Entry::Vacant(entry) => &mut entry.insert(change).versions,
                Entry::Occupied(entry) => &mut entry.into_mut().versions,
            };
            if versions.last() != Some(&(from, to)) {
                versions.push((from, to));
            }
        }
    }
    changes.extend(in_schemas.into_values());
    changes.sort_by_key(|change| change.category);
    changes
}

/// The old and new versions whose schemas are compared. Each pair says whether all changes count, or
/// only those that make stored data unreadable.
fn compared_schemas<'a>(old: &Crd<'a>, new: &Crd<'a>) -> BTreeMap<(&'a str, &'a str), bool> {
    let mut pairs = BTreeMap::new();
    for &version in old.versions.keys() {
        let is_served = old.serves(version) && new.serves(version);
        if is_served || (version == old.storage && new.versions.contains_key(version)) {
            pairs.insert((version, version), is_served);
        }
    }
    // Without a webhook, the stored objects are read in another version just as they are.
    if !new.has_webhook() {
        let is_newly_unconverted = |version: &&str| !old.serves(version) || old.has_webhook();
        let preferred = new.preferred_version().filter(is_newly_unconverted);
        for version in preferred.into_iter().chain([new.storage]) {
            if version != old.storage {
                let must_move = old.serves(old.storage) && !new.serves(old.storage);
                pairs.insert((old.storage, version), must_move);
            }
        }
    }
    pairs
}

/// The changes outside `spec.versions`.
fn of_whole_crd<'a>(old: &Crd<'a>, new: &Crd<'a>) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    let mut add = |category, path: &str, description: &str| {
        changes.push(Change::new(category, path.to_owned(), description));
    };
    if old.preserves_unknown_fields() && !new.preserves_unknown_fields() {
        let description = "is turned off, so undeclared fields are no longer kept";
        add(Category::Pruning, "spec.preserveUnknownFields", description);
    }
    if old.has_webhook() && !new.has_webhook() && new.versions.len() > 1 {
        let description =
            "is no longer Webhook, so objects are no longer converted between versions";
        add(
            Category::Conversion,
            "spec.conversion.strategy",
            description,
        );
    }
    let [old_names, new_names] = [old, new].map(|crd| crd.json.items("spec.names.shortNames"));
    for name in removed(old_names, new_names, Value::as_str) {
        let description = format!("no longer has {}", shown(name));
        add(Category::Endpoint, "spec.names.shortNames", &description);
    }
    changes
}

/// The changes to how a version is served.
fn of_version<'a>(version: &'a str, old: &Crd<'a>, new: &Crd<'a>) -> Vec<Change<'a>> {
    let change = |category, field: &str, description: &str| {
        let item = PathSegment::Keys(vec![("name".to_owned(), version.to_owned())]);
        let item = FieldPath::default().join(item);
        Change::new(category, format!("spec.versions{item}{field}"), description)
    };
    if !new.serves(version) {
        let description = if new.versions.contains_key(version) {
            "is no longer served"
        } else {
            "is removed, and so is no longer served"
        };
        return vec![Change {
            test: Some(ObjectTest::UsesVersion(version)),
            ..change(Category::Version, "", description)
        }];
    }
    let mut changes = Vec::new();
    for path in ["subresources.status", "subresources.scale"] {
        if old.in_version(version, path).is_object() && new.in_version(version, path).is_null() {
            changes.push(change(
                Category::Endpoint,
                &format!(".{path}"),
                "is removed",
            ));
        }
    }
    let [old_fields, new_fields] =
        [old, new].map(|crd| crd.in_version(version, "selectableFields").as_items());
    for field in removed(old_fields, new_fields, |field| field["jsonPath"].as_str()) {
        let description = format!("no longer has {}", shown(field));
        changes.push(change(
            Category::Endpoint,
            ".selectableFields",
            &description,
        ));
    }
    changes
}

/// The names of the items that only the old list has.
fn removed<'a>(
    old: &'a [Value],
    new: &'a [Value],
    name: fn(&Value) -> Option<&str>,
) -> BTreeSet<&'a str> {
    let names = |items: &'a [Value]| items.iter().filter_map(name).collect::<BTreeSet<_>>();
    &names(old) - &names(new)
}
