//! What one policy is sent: for each resource, in which versions and for which operations.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::internal::Operation;

use crate::needs::{Need, Versions};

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

    fn overlaps(&self, other: &Address) -> bool {
        let meet = |a: &str, b: &str| a == b || a == "*" || b == "*";
        self.subresource == other.subresource
            && meet(&self.group, &other.group)
            && meet(&self.resource, &other.resource)
    }
}

impl Routes {
    pub fn of(need: &Need) -> Routes {
        let address = Address {
            group: need.group.literal().unwrap_or("*").to_owned(),
            resource: need.plural.as_ref().map_or("*", |it| &it.text).to_owned(),
            subresource: need.door.subresource,
        };
        let route = Route {
            versions: need.versions.clone(),
            operations: [need.door.operation].into(),
        };
        Routes([(address, route)].into())
    }

    pub fn overlaps(&self, other: &Routes) -> bool {
        (self.0.keys()).any(|mine| other.0.keys().any(|theirs| mine.overlaps(theirs)))
    }

    /// Adds the others, unless some write would then be judged in a version that does not suit both.
    pub fn try_to_add(&mut self, other: &Routes) -> bool {
        let fits = |(address, route): (&Address, &Route)| {
            let mut met = self.0.iter().filter(|(it, _)| it.overlaps(address));
            met.all(|(own_address, own)| match own_address == address {
                true => own.versions.shared_with(&route.versions).is_some(),
                // Nothing can be taken out of a `*`.
                false => own.versions.listed == route.versions.listed,
            })
        };
        if !other.0.iter().all(fits) {
            return false;
        }
        for (address, route) in &other.0 {
            let own = (self.0.entry(address.clone())).or_insert_with(|| route.clone());
            own.operations.extend(&route.operations);
            if let Some(shared) = own.versions.shared_with(&route.versions) {
                own.versions = shared;
            }
        }
        true
    }

    /// The updates that the others ask for, in the versions in which these are sent.
    pub fn updates_for(&self, others: &[&Routes]) -> Routes {
        let is_update = |route: &Route| route.operations.contains(&Operation::Update);
        let is_asked = |address| {
            others
                .iter()
                .any(|it| it.0.get(address).is_some_and(is_update))
        };
        let asked = self.0.iter().filter(|(address, _)| is_asked(*address));
        let updates = asked.map(|(address, route)| {
            let (versions, operations) = (route.versions.clone(), [Operation::Update].into());
            (
                address.clone(),
                Route {
                    versions,
                    operations,
                },
            )
        });
        Routes(updates.collect())
    }
}
