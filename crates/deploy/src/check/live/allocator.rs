//! Follows node ports and cluster IPs through a deployment. A dry run neither allocates nor frees
//! them, and does not even check that an address is free.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::server::refusal;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use field_guard_policy::report::ViolationMessage;

use super::dry_run::DryRun;
use crate::check::allocations::{self, Allocation};
use crate::objects::Identity;
use crate::tools::Plan;

/// What becomes of the Services' requests, if they are written one after the other.
#[derive(Default)]
pub(super) struct Allocator {
    /// The denials of the Services that ask for what another one has by then.
    conflicts: BTreeMap<Identity, Vec<ViolationMessage>>,
    /// The Services that ask for what an earlier one gives up.
    takers_of_freed_values: BTreeSet<Identity>,
}

impl Allocator {
    /// Goes through the deployment's Services.
    pub fn run(dry_runs: &[DryRun<'_>], cluster: &ClusterClient, notes: &mut Notes) -> Self {
        let services: Vec<_> = dry_runs
            .iter()
            .filter(|run| is_lasting_service(run))
            .map(|run| (run, allocations::newly_requested(&run.incoming.state())))
            .collect();
        let mut requests = services.iter().flat_map(|(_, requested)| requested.keys());
        let mut owners = BTreeMap::new();
        if requests.any(|allocation| matches!(allocation, Allocation::ClusterIp(_)))
            && let Err(error) = add_stored_addresses(&mut owners, cluster)
        {
            notes.note(format!(
                "it is not known whether the Services' addresses are free: {error}"
            ));
        }

        let (mut allocator, mut freed) = (Allocator::default(), BTreeSet::new());
        for (run, requested) in services {
            let service = &run.object().identity;
            for (allocation, path) in requested {
                if let Some(owner) = owners.get(&allocation) {
                    let denials = allocator.conflicts.entry(service.clone()).or_default();
                    denials.push(conflict(allocation, &path, owner));
                    continue;
                }
                owners.insert(allocation, service.clone());
                if freed.contains(&allocation) {
                    allocator.takers_of_freed_values.insert(service.clone());
                }
            }
            for allocation in given_up(run) {
                owners.remove(&allocation);
                freed.insert(allocation);
            }
        }
        allocator
    }

    /// The denials of one object.
    pub fn conflicts_of(&self, object: &Identity) -> &[ViolationMessage] {
        self.conflicts.get(object).map_or(&[], Vec::as_slice)
    }

    /// Whether a Service asks for something that an earlier one in the deployment gives up.
    pub fn takes_freed_value(&self, service: &Identity) -> bool {
        self.takers_of_freed_values.contains(service)
    }
}

/// Whether the tool writes a Service that stays. A hook may be gone before the next one is created.
fn is_lasting_service(run: &DryRun<'_>) -> bool {
    run.object().identity.is_service() && matches!(run.plan, Plan::Write(plan) if !plan.is_hook())
}

/// What a stored Service no longer has after a write that the cluster accepts.
fn given_up(run: &DryRun<'_>) -> Vec<Allocation> {
    let Some((stored, applied)) = run.stored().zip(run.applied_object()) else {
        return Vec::new();
    };
    let kept = allocations::of_service(applied);
    let held = allocations::of_service(stored).into_keys();
    held.filter(|allocation| !kept.contains_key(allocation))
        .collect()
}

/// Adds the addresses of the cluster's Services. The dry runs themselves find a taken node port.
fn add_stored_addresses(
    owners: &mut BTreeMap<Allocation, Identity>,
    cluster: &ClusterClient,
) -> Result<()> {
    let services = Resource::core("Service", "services", true);
    cluster.list_objects(&services, "", |service| {
        let addresses = allocations::of_service(service)
            .into_keys()
            .filter(|allocation| matches!(allocation, Allocation::ClusterIp(_)));
        owners.extend(addresses.map(|address| (address, Identity::of_listed(&services, service))));
        Ok(())
    })
}

fn conflict(allocation: Allocation, path: &str, owner: &Identity) -> ViolationMessage {
    refusal(
        "invalid-value",
        path,
        format!("{path}: {allocation} is taken by the {owner}"),
        "Choose another value, or leave the field out so that the cluster assigns one.",
    )
}
