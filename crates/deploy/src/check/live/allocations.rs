//! Node ports and cluster IPs that several Services ask for. A dry run allocates nothing, so the
//! cluster admits each of those Services by itself.

use std::collections::BTreeMap;
use std::net::IpAddr;

use field_guard_apiserver::server::refusal;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::dry_run::DryRun;
use crate::objects::Identity;
use crate::tools::{Plan, Trigger};

/// A value that only one Service in a cluster can have.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Allocation {
    NodePort(u64),
    ClusterIp(IpAddr),
}

/// The denials of the Services that ask for what an earlier one in the deployment gets.
#[derive(Default)]
pub(super) struct AllocationConflicts(BTreeMap<Identity, Vec<ViolationMessage>>);

impl AllocationConflicts {
    /// Finds them. What a stored Service has already is left out, since the cluster defends that.
    pub fn find(dry_runs: &[DryRun<'_>]) -> Self {
        let mut conflicts = AllocationConflicts::default();
        let mut owners = BTreeMap::new();
        for run in dry_runs.iter().filter(|run| is_lasting_service(run)) {
            let service = &run.object().identity;
            let held = run.stored().map(requested).unwrap_or_default();
            for (allocation, path) in requested(&run.incoming.manifest) {
                if held.contains_key(&allocation) {
                    continue;
                }
                let owner = *owners.entry(allocation.clone()).or_insert(service);
                if owner != service {
                    let denials = conflicts.0.entry(service.clone()).or_default();
                    denials.push(denial(&allocation, &path, owner));
                }
            }
        }
        conflicts
    }

    /// The denials of one object.
    pub fn of(&self, object: &Identity) -> &[ViolationMessage] {
        self.0.get(object).map_or(&[], Vec::as_slice)
    }
}

/// Whether the tool writes a Service that stays. A hook may be gone before the next one is created.
fn is_lasting_service(run: &DryRun<'_>) -> bool {
    let Identity { group, kind, .. } = &run.object().identity;
    let Plan::Write(plan) = run.plan else {
        return false;
    };
    let is_hook = plan
        .replacement
        .is_some_and(|replacement| replacement.trigger == Trigger::HookRuns);
    group.is_empty() && kind == "Service" && !is_hook
}

/// What a Service names, each with a path that names it. Two of its ports may share a node port.
fn requested(service: &Value) -> BTreeMap<Allocation, String> {
    let spec = &service["spec"];
    let indexed = |field| spec[field].as_array().into_iter().flatten().enumerate();
    let node_ports = indexed("ports")
        .map(|(index, port)| (&port["nodePort"], format!("spec.ports[{index}].nodePort")))
        .chain([(
            &spec["healthCheckNodePort"],
            "spec.healthCheckNodePort".into(),
        )])
        .filter_map(|(port, path)| {
            let port = port.as_u64().filter(|&port| port != 0)?;
            Some((Allocation::NodePort(port), path))
        });
    let addresses = indexed("clusterIPs")
        .map(|(index, address)| (address, format!("spec.clusterIPs[{index}]")))
        .chain([(&spec["clusterIP"], "spec.clusterIP".into())])
        .filter_map(|(address, path)| {
            let address = address.as_str()?.parse().ok()?;
            Some((Allocation::ClusterIp(address), path))
        });
    node_ports.chain(addresses).collect()
}

fn denial(allocation: &Allocation, path: &str, owner: &Identity) -> ViolationMessage {
    let value = match allocation {
        Allocation::NodePort(port) => format!("the node port {port}"),
        Allocation::ClusterIp(address) => format!("the address {address}"),
    };
    refusal(
        "invalid-value",
        path,
        format!("{path}: the {owner} asks for {value} too, and only one Service can have it"),
        "Choose another value, or leave the field out so that the cluster assigns one.",
    )
}
