//! Webhook rules that Kubewarden's audit scanner can use.
//!
//! It reads the rules that list CREATE and have no `*`. If one of those has a version and a resource
//! that the cluster does not serve together, or a subresource, it gives up on the whole policy.

use std::collections::BTreeSet;

use field_guard_policy::internal::Operation;

use super::routes::{Address, Route, Routes};
use crate::kinds::Catalog;
use crate::needs::ANY_VERSION;

/// The same routes, spelt for the scanner, or else the first resource that cannot be.
pub fn spelt_out<'r>(routes: &'r Routes, catalog: &Catalog) -> Result<Routes, &'r Address> {
    let spelt = routes.0.iter().map(|(address, route)| {
        let is_scanned = route.operations.contains(&Operation::Create);
        let listed = match (existing_versions(address, route, catalog), is_scanned) {
            // Only built-in kinds with one version are created through a subresource.
            (_, true) if !address.subresource.is_empty() => [ANY_VERSION.to_owned()].into(),
            (Some(versions), _) => versions,
            (None, false) => route.versions.listed.clone(),
            (None, true) => return Err(address),
        };
        let mut route = route.clone();
        route.versions.listed = listed;
        Ok((address.clone(), route))
    });
    spelt.collect::<Result<_, _>>().map(Routes)
}

fn existing_versions(
    address: &Address,
    route: &Route,
    catalog: &Catalog,
) -> Option<BTreeSet<String>> {
    let versions = &route.versions;
    let known =
        || (catalog.all()).filter(|it| it.group == address.group && it.plural == address.resource);
    if known().next().is_none() {
        // With no schema, one version that the user has named is taken at their word.
        let is_named = address.is_literal() && !versions.is_any() && versions.listed.len() == 1;
        return is_named.then(|| versions.listed.clone());
    }
    let served = known().filter(|it| versions.known.contains(&it.version) && it.is_surely_served());
    let served: BTreeSet<String> = served.map(|it| it.version.clone()).collect();
    (!served.is_empty()).then_some(served)
}
