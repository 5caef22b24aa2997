//! Answers a policy's list calls from the inventory and the cluster, as policy-server would.

use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::ListRef;
use field_guard_policy::lookup::{LookupError, LookupFailure};
use field_guard_policy::names::LAST_APPLIED;
use serde_json::{Map, Value};

use super::convert;
use super::lookup::ClusterState;
use crate::objects::{Identity, ListedObjects};

impl ClusterState<'_> {
    /// The listed objects, with the fields in these masks. Each list is built only once, since many
    /// requests may need it.
    pub(super) fn list(
        self,
        objects: &ListRef,
        masks: &[String],
    ) -> Result<Rc<ListedObjects>, LookupError> {
        let key = (objects.clone(), masks.to_vec());
        let mut lists = self.inventory.lists.borrow_mut();
        let list = lists.entry(key);
        list.or_insert_with(|| self.build_list(objects, masks).map(Rc::new))
            .clone()
    }

    fn build_list(self, objects: &ListRef, masks: &[String]) -> Result<ListedObjects, LookupError> {
        let masks: Vec<Vec<&str>> = masks.iter().map(|mask| mask.split('.').collect()).collect();
        let masks: Vec<&[&str]> = masks.iter().map(Vec::as_slice).collect();
        let as_listed = |identity: &Identity, mut object: Value| {
            // The items of a real list have no apiVersion, and need no conversion.
            if object.get("apiVersion").is_some() {
                let converted = convert::object(&mut object, &objects.api_version, self.catalog);
                converted.or(Err(LookupError::OtherVersion))?;
            }
            Ok(as_sent(identity, object, &masks))
        };

        let (inventory, mut listed) = (self.inventory, BTreeMap::new());
        let given = inventory.list(objects);
        if let Some(cluster) = &inventory.cluster {
            let answer = cluster.list(objects, &mut |identity, object| {
                listed.insert(identity.clone(), as_listed(identity, object.clone()));
            });
            // The deployment may bring the kind's CRD with it.
            if answer != Err(LookupError::NoSuchKind) || given.is_empty() {
                answer?;
            }
        }
        for object in given {
            let identity = &object.identity;
            // For an object that is to be deleted, the cluster knows better than the old manifest.
            if !(inventory.deleted.contains_key(identity) && listed.contains_key(identity)) {
                let stored = object.as_stored(self.catalog, &mut Vec::new());
                let stored = stored.or(Err(LookupError::Failed(LookupFailure::Unknown)))?;
                listed.insert(identity.clone(), as_listed(identity, stored));
            }
        }
        let items = listed.into_iter();
        items
            .map(|(identity, json)| Ok((identity, json?)))
            .collect()
    }
}

/// An object's JSON as policy-server lists it. The masks do not apply to `metadata`, which loses only
/// its two copies of the object.
fn as_sent(identity: &Identity, mut object: Value, masks: &[&[&str]]) -> String {
    let mut metadata = match object["metadata"].take() {
        Value::Object(metadata) => metadata,
        _ => Map::new(),
    };
    metadata.remove("managedFields");
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
    metadata.insert("name".to_owned(), identity.name.clone().into());
    prune(&mut object, masks);
    object["metadata"] = metadata.into();
    object.to_string()
}

/// Removes the fields that are in none of the masks. A mask passes through lists, and with no mask
/// everything stays.
fn prune(value: &mut Value, masks: &[&[&str]]) {
    let steps: Vec<_> = masks.iter().filter_map(|mask| mask.split_first()).collect();
    match value {
        _ if steps.is_empty() => {}
        Value::Object(fields) => fields.retain(|key, field| {
            let leading_here = steps.iter().filter(|(first, _)| *first == key);
            let rests: Vec<_> = leading_here.map(|(_, rest)| *rest).collect();
            prune(field, &rests);
            !rests.is_empty()
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, masks)),
        _ => {}
    }
}
