//! The defaults and the registry logic of a Service's spec, which mostly depend on its type.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::json::ValueExt;

/// The fields that only a Service with a cluster IP has.
const ADDRESS_FIELDS: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

fn is_load_balancer(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || is_load_balancer(spec)
}

fn allocates_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort"
        || (is_load_balancer(spec) && spec["allocateLoadBalancerNodePorts"] != false)
}

fn has_health_check(spec: &Value) -> bool {
    is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local"
}

fn is_externally_accessible(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !spec["externalIPs"].is_null())
}

/// Sets the defaults that depend on other fields.
pub(super) fn set_defaults(spec: &mut Value) {
    if spec["sessionAffinity"] == "None" {
        spec.unset("sessionAffinityConfig");
    } else if spec["sessionAffinity"] == "ClientIP" {
        spec.set_default("sessionAffinityConfig.clientIP.timeoutSeconds", 10800);
    }
    for port in spec.items_mut("ports") {
        if port["targetPort"] == 0 || port["targetPort"] == "" {
            port.set("targetPort", port["port"].clone());
        }
    }
    if is_externally_accessible(spec) {
        spec.set_default("externalTrafficPolicy", "Cluster");
    }
    if has_cluster_ip(spec) {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if is_load_balancer(spec) {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}

/// Prepares the spec of a new Service, except for what is allocated.
pub(super) fn create(spec: &mut Value) {
    if !has_cluster_ip(spec) {
        spec.unset("internalTrafficPolicy");
        return;
    }
    if !spec["clusterIP"].is_null() {
        spec.set_default("clusterIPs", json!([spec["clusterIP"]]));
    }
    choose_families(spec);
}

/// Sets the IP families and their policy, assuming an IPv4-only cluster.
fn choose_families(spec: &mut Value) {
    let needs_no_address = spec["clusterIP"] == "None" && spec["selector"].is_null();
    let policy = if needs_no_address {
        "RequireDualStack"
    } else {
        "SingleStack"
    };
    spec.set_default("ipFamilyPolicy", policy);
    let family_of = |address: &Value| match address.as_str() {
        Some(address) if address.contains(':') => "IPv6",
        _ => "IPv4",
    };
    let addresses = spec.items("clusterIPs").iter();
    let mut families: Vec<_> = addresses.map(family_of).collect();
    if families.is_empty() {
        families.push("IPv4");
    }
    spec.set_default("ipFamilies", families);
    if needs_no_address && spec["ipFamilyPolicy"] != "SingleStack" {
        spec.push_unique("ipFamilies", "IPv4");
        spec.push_unique("ipFamilies", "IPv6");
    }
}

/// Prepares a spec that replaces a stored one, and keeps what was allocated.
pub(super) fn update(spec: &mut Value, stored: &Value) {
    if has_cluster_ip(stored) && has_cluster_ip(spec) {
        keep_addresses(spec, stored);
    }
    if allocates_node_ports(stored) && allocates_node_ports(spec) {
        keep_node_ports(spec, stored);
    }
    if has_health_check(stored) && has_health_check(spec) {
        spec.default_from(stored, "healthCheckNodePort");
    }
    drop_fields_of_old_type(spec, stored);
    create(spec);
}

/// Keeps the stored addresses and families, except a second one that the update gives up.
fn keep_addresses(spec: &mut Value, stored: &Value) {
    for field in ADDRESS_FIELDS {
        spec.default_from(stored, field);
    }
    if spec["clusterIP"] != stored["clusterIP"] && spec["clusterIPs"] == stored["clusterIPs"] {
        spec.set("clusterIPs", json!([spec["clusterIP"]]));
    }
    for field in ["clusterIPs", "ipFamilies"] {
        let is_released = spec["ipFamilyPolicy"] == "SingleStack" && spec[field] == stored[field];
        if is_released && let [first, _] = stored.items(field) {
            spec.set(field, json!([first]));
        }
    }
}

/// Gives each port the node port of the stored port with its name, unless another port requests it.
fn keep_node_ports(spec: &mut Value, stored: &Value) {
    let requested = node_ports(spec);
    let is_free = |port: &&Value| {
        let number = port["nodePort"].as_u64();
        number.is_some_and(|number| !requested.contains(&number))
    };
    let free = stored.items("ports").iter().filter(is_free);
    let by_name: BTreeMap<_, _> = free.map(|port| (port["name"].as_str(), port)).collect();
    for port in spec.items_mut("ports") {
        let name = port["name"].as_str().map(str::to_owned);
        if let Some(stored_port) = by_name.get(&name.as_deref()) {
            port.default_from(stored_port, "nodePort");
        }
    }
}

fn node_ports(spec: &Value) -> BTreeSet<u64> {
    let ports = spec.items("ports").iter();
    ports.filter_map(|port| port["nodePort"].as_u64()).collect()
}

/// Drops the fields that only the stored type has. One that the update also changes stays, and
/// validation refuses it.
fn drop_fields_of_old_type(spec: &mut Value, stored: &Value) {
    let mut drop_fields = |has_fields: fn(&Value) -> bool, fields: &[&str]| {
        for field in fields {
            if has_fields(stored) && !has_fields(spec) && spec[field] == stored[field] {
                spec.unset(field);
            }
        }
    };
    drop_fields(has_cluster_ip, &ADDRESS_FIELDS);
    drop_fields(has_health_check, &["healthCheckNodePort"]);
    drop_fields(
        is_load_balancer,
        &["allocateLoadBalancerNodePorts", "loadBalancerClass"],
    );
    drop_fields(is_externally_accessible, &["externalTrafficPolicy"]);
    let loses_node_ports = has_node_ports(stored) && !has_node_ports(spec);
    if loses_node_ports && node_ports(spec).is_subset(&node_ports(stored)) {
        for port in spec.items_mut("ports") {
            port.unset("nodePort");
        }
    }
}
