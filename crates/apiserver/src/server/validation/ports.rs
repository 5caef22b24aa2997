//! The ports of containers and Services.

use std::collections::BTreeSet;

use serde_json::Value;

use super::validator::{VALUE, Validator, non_empty};
use crate::json::ValueExt;
use crate::name_formats::{DNS_LABEL, PORT_NAME};

/// Validates a container's `ports`.
pub(super) fn of_container<'v>(validator: &mut Validator<'v>, ports: &'v [Value]) {
    for port in ports {
        validator.format(VALUE, &port["name"], &PORT_NAME);
        number_or_name(validator, &port["containerPort"]);
        number_or_name(validator, &port["hostPort"]);
        protocol(validator, &port["protocol"]);
    }
    validator.unique(ports.iter().map(|port| &port["name"]), "port");
}

/// Validates the ports in a Service's `spec`.
pub(super) fn of_service<'v>(validator: &mut Validator<'v>, spec: &'v Value) {
    let ports = spec["ports"].as_items();
    let mut seen = BTreeSet::new();
    for port in ports {
        validator.format(VALUE, &port["name"], &DNS_LABEL);
        number_or_name(validator, &port["port"]);
        // The default is the same number, and one message is enough.
        if port["targetPort"] != port["port"] {
            number_or_name(validator, &port["targetPort"]);
        }
        protocol(validator, &port["protocol"]);
        let number = port["port"].as_i64().filter(|number| *number != 0);
        if number.is_some() && !seen.insert((number, port["protocol"].as_str())) {
            let remedy = "List each port once for each protocol.";
            validator.refuse(VALUE, port, "is listed more than once", remedy);
        }
        let node_port = &port["nodePort"];
        if spec["type"] == "ClusterIP" && node_port.is_number() {
            let problem = "is not allowed in a Service of type ClusterIP";
            let remedy = "Remove it, or set the type to NodePort or LoadBalancer.";
            validator.refuse(VALUE, node_port, problem, remedy);
        } else {
            number_or_name(validator, node_port);
        }
    }
    validator.unique(ports.iter().map(|port| &port["name"]), "port");
}

/// Validates a port's number, or the name that refers to it. Zero is how Go holds a missing one.
pub(super) fn number_or_name<'v>(validator: &mut Validator<'v>, port: &'v Value) {
    validator.format(VALUE, port, &PORT_NAME);
    if port
        .as_i64()
        .is_some_and(|number| u16::try_from(number).is_err())
    {
        let remedy = "Use a number from 1 to 65535.";
        validator.refuse(VALUE, port, "is not a port number", remedy);
    }
}

fn protocol<'v>(validator: &mut Validator<'v>, protocol: &'v Value) {
    if !matches!(non_empty(protocol), None | Some("TCP" | "UDP" | "SCTP")) {
        let remedy = "Use TCP, UDP or SCTP, in capitals.";
        validator.refuse(VALUE, protocol, "is not a supported protocol", remedy);
    }
}
