//! What one policy is sent: for each resource, in which versions and for which operations.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::Operation;

use field_guard_analysis::needs::{Need, Versions};

/// As a webhook rule lists it. The group or the resource may be `*`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub group: String,
    pub resource: String,
    /// Empty for the resource itself.
    pub subresource: &'static str,
}

#[derive(Clone)]
pub struct Route {
    pub versions: Versions,
    pub operations: BTreeSet<Operation>,
}

#[derive(Clone, Default)]
pub struct Routes(pub BTreeMap<Address, Route>);

impl Address {
    pub fn is_literal(&self) -> bool {
        self.group != "*" && self.resource != "*"
    }
}

impl Routes {
    /// Adds a need, which must list the same versions as the others.
    pub fn add(&mut self, need: &Need) {
        let address = Address {
            group: need.group.literal().unwrap_or("*").to_owned(),
            resource: need.plural.as_ref().map_or("*", |it| &it.text).to_owned(),
            subresource: need.door.subresource,
        };
        let route = self.0.entry(address).or_insert_with(|| Route {
            versions: need.versions.clone(),
            operations: BTreeSet::new(),
        });
        route.versions.known = &route.versions.known & &need.versions.known;
        route.operations.insert(need.door.operation);
    }
}
