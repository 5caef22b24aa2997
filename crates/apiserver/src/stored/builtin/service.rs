//! A Service's spec, in which the type decides what is defaulted, allocated, kept and dropped.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::stored::edit::Edit;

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

fn is_given_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort"
        || (is_load_balancer(spec) && spec["allocateLoadBalancerNodePorts"] != false)
}

fn has_health_check(spec: &Value) -> bool {
    is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local"
}

fn is_reached_from_outside(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !spec["externalIPs"].is_null())
}

pub fn default(spec: &mut Value) {
    if spec["sessionAffinity"] == "None" {
        spec.unset("sessionAffinityConfig");
    } else if spec["sessionAffinity"] == "ClientIP" {
        spec.fill("sessionAffinityConfig.clientIP.timeoutSeconds", 10800);
    }
    for port in spec.items_mut("ports") {
        if port["targetPort"] == 0 || port["targetPort"] == "" {
            port.set("targetPort", port["port"].clone());
        }
    }
    if is_reached_from_outside(spec) {
        spec.fill("externalTrafficPolicy", "Cluster");
    }
    if has_cluster_ip(spec) {
        spec.fill("internalTrafficPolicy", "Cluster");
    }
    if is_load_balancer(spec) {
        spec.fill("allocateLoadBalancerNodePorts", true);
    }
}

pub fn create(spec: &mut Value) {
    if !has_cluster_ip(spec) {
        spec.unset("internalTrafficPolicy");
        return;
    }
    if !spec["clusterIP"].is_null() {
        spec.fill("clusterIPs", json!([spec["clusterIP"]]));
    }
    choose_families(spec);
}

/// The cluster is taken to have IPv4 alone.
fn choose_families(spec: &mut Value) {
    let needs_no_address = spec["clusterIP"] == "None" && spec["selector"].is_null();
    let policy = match needs_no_address {
        true => "RequireDualStack",
        false => "SingleStack",
    };
    spec.fill("ipFamilyPolicy", policy);
    let family_of = |address: &Value| match address.as_str().is_some_and(|it| it.contains(':')) {
        true => "IPv6",
        false => "IPv4",
    };
    let addresses = spec.items("clusterIPs").iter();
    let mut families: Vec<_> = addresses.map(family_of).collect();
    if families.is_empty() {
        families.push("IPv4");
    }
    spec.fill("ipFamilies", families);
    if needs_no_address && spec["ipFamilyPolicy"] != "SingleStack" {
        spec.include("ipFamilies", "IPv4");
        spec.include("ipFamilies", "IPv6");
    }
}

pub fn update(spec: &mut Value, stored: &Value) {
    if has_cluster_ip(stored) && has_cluster_ip(spec) {
        keep_addresses(spec, stored);
    }
    if is_given_node_ports(stored) && is_given_node_ports(spec) {
        keep_node_ports(spec, stored);
    }
    if has_health_check(stored) && has_health_check(spec) {
        spec.fill_from(stored, "healthCheckNodePort");
    }
    drop_what_the_type_lacks(spec, stored);
    create(spec);
}

fn keep_addresses(spec: &mut Value, stored: &Value) {
    for field in ADDRESS_FIELDS {
        spec.fill_from(stored, field);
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

/// A port keeps the number of the stored one of its name, unless another has asked for it.
fn keep_node_ports(spec: &mut Value, stored: &Value) {
    let asked_for = node_ports(spec);
    let is_free =
        |it: &&Value| (it["nodePort"].as_u64()).is_some_and(|it| !asked_for.contains(&it));
    let free = stored.items("ports").iter().filter(is_free);
    let by_name: BTreeMap<_, _> = free.map(|it| (it["name"].as_str(), it)).collect();
    for port in spec.items_mut("ports") {
        let name = port["name"].as_str().map(str::to_owned);
        if let Some(namesake) = by_name.get(&name.as_deref()) {
            port.fill_from(namesake, "nodePort");
        }
    }
}

fn node_ports(spec: &Value) -> BTreeSet<u64> {
    let ports = spec.items("ports").iter();
    ports.filter_map(|it| it["nodePort"].as_u64()).collect()
}

/// A field that the update also changes stays, and validation refuses it.
fn drop_what_the_type_lacks(spec: &mut Value, stored: &Value) {
    let mut drop = |has_them: fn(&Value) -> bool, fields: &[&str]| {
        for field in fields {
            if has_them(stored) && !has_them(spec) && spec[field] == stored[field] {
                spec.unset(field);
            }
        }
    };
    drop(has_cluster_ip, &ADDRESS_FIELDS);
    drop(has_health_check, &["healthCheckNodePort"]);
    drop(
        is_load_balancer,
        &["allocateLoadBalancerNodePorts", "loadBalancerClass"],
    );
    drop(is_reached_from_outside, &["externalTrafficPolicy"]);
    let loses_node_ports = has_node_ports(stored) && !has_node_ports(spec);
    if loses_node_ports && node_ports(spec).is_subset(&node_ports(stored)) {
        for port in spec.items_mut("ports") {
            port.unset("nodePort");
        }
    }
}
