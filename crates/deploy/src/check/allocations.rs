//! The node ports and cluster IPs that a Service asks for.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use field_guard_apiserver::server::warning;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use crate::tools::ObjectState;

/// The default of the API server's `--service-node-port-range`.
const DEFAULT_NODE_PORTS: RangeInclusive<u64> = 30000..=32767;

/// A value that only one Service in a cluster can have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Allocation {
    NodePort(u64),
    ClusterIp(IpAddr),
}

impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Allocation::NodePort(port) => write!(f, "the node port {port}"),
            Allocation::ClusterIp(address) => write!(f, "the address {address}"),
        }
    }
}

/// What a Service names, each with a path that names it. Two of its ports may share a node port.
pub(super) fn of_service(service: &Value) -> BTreeMap<Allocation, String> {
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

/// What an object asks for and does not have yet. Only a Service asks for anything.
pub(super) fn newly_requested(object: &ObjectState<'_>) -> BTreeMap<Allocation, String> {
    if !object.object.identity.is_service() {
        return BTreeMap::new();
    }
    let held = of_service(object.stored_or_null());
    let mut requested = of_service(object.manifest);
    requested.retain(|allocation, _| !held.contains_key(allocation));
    requested
}

/// The warnings for new node ports outside the default range. No API shows a cluster's own range,
/// and a dry run does not check it.
pub(super) fn range_warnings(object: &ObjectState<'_>) -> Vec<ViolationMessage> {
    let (first, last) = DEFAULT_NODE_PORTS.into_inner();
    let outside = |(allocation, path): (Allocation, String)| {
        matches!(allocation, Allocation::NodePort(port) if !DEFAULT_NODE_PORTS.contains(&port)).then(|| {
            let text = format!(
                "{path}: {allocation} is outside {first}-{last}, so a cluster with the default range refuses it"
            );
            let remedy = "Choose a port in the cluster's --service-node-port-range, or leave the field out.";
            warning("invalid-value", path, text, remedy)
        })
    };
    newly_requested(object)
        .into_iter()
        .filter_map(outside)
        .collect()
}
