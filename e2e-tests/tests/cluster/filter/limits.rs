//! The API server accepts the filter of any settings, and can afford to run it on any object.
//!
//! No policy server runs here. So a write is either not sent, or fails to call the
//! webhook. Any other result is a bug in the filter.

use field_guard_e2e::cluster::{Client, Reply, Webhook};
use field_guard_e2e::command::manifest;
use field_guard_testkit::request::{widget, widget_rule};
use serde_json::{Value, json};

use super::extremes::{Extreme, extremes, large_objects};
use super::widgets::{WIDGETS, install_schemaless_widgets};
use crate::test_cluster::TestCluster;

/// etcd's default limit for one object, which a policy with its filter must keep to.
const MAX_OBJECT_BYTES: usize = 1536 * 1024;

/// Installs each extreme, and checks that it is sent its violations and can read large objects.
pub fn the_filter_keeps_to_the_api_servers_limits(cluster: &TestCluster) {
    install_schemaless_widgets(cluster);
    let (client, extremes) = (cluster.api.client(), extremes());
    let large = large_objects();
    for (name, object) in &large {
        store(&client, name, object.clone());
    }
    let mut failures = Vec::new();
    for (index, extreme) in extremes.iter().enumerate() {
        let name_of = |violation: usize| format!("violated-{index}-{violation}");
        for (violation, (stored, _)) in extreme.violations.iter().enumerate() {
            if !stored.is_null() {
                store(&client, &name_of(violation), json!({"spec": stored}));
            }
        }
        let _webhook =
            Webhook::install_stopped(&cluster.api, &policies(extreme)).expect(extreme.name);
        for (violation, (stored, incoming)) in extreme.violations.iter().enumerate() {
            let (name, change) = (name_of(violation), json!({"spec": incoming}));
            let reply = match stored {
                Value::Null => client.post(WIDGETS, &named(&name, change)),
                _ => patch(&client, &name, &change),
            };
            if !reply.is_failed_call() {
                failures.push(format!(
                    "{}: violation {violation} is not sent: {}",
                    extreme.name,
                    reply.summary()
                ));
            }
        }
        for (name, _) in &large {
            // A change to an unguarded field makes the filter run to its end.
            let reply = patch(&client, name, &json!({"unguarded": true}));
            if !reply.is_success() && !reply.is_failed_call() {
                failures.push(format!("{}, on {name}: {}", extreme.name, reply.summary()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn named(name: &str, mut object: Value) -> Value {
    object["metadata"]["name"] = json!(name);
    widget(object)
}

fn store(client: &Client, name: &str, object: Value) {
    let mut object = named(name, object);
    let owners = object["metadata"]["managedFields"].take();
    client.post(WIDGETS, &object).succeeds();
    if let Some(owners) = owners.as_array() {
        let patch = json!({"metadata": {"managedFields": owners}});
        let stored = client
            .merge_patch(&format!("{WIDGETS}/{name}"), &patch)
            .succeeds();
        assert_eq!(
            stored["metadata"]["managedFields"].as_array().map(Vec::len),
            Some(owners.len())
        );
    }
}

fn patch(client: &Client, name: &str, patch: &Value) -> Reply {
    client.merge_patch(
        &format!("{WIDGETS}/{name}?dryRun=All&fieldManager=second"),
        patch,
    )
}

fn policies(extreme: &Extreme) -> Vec<Value> {
    let with_name = |(index, rule): (usize, &Value)| {
        let mut rule = widget_rule(rule.clone());
        rule["name"] = json!(format!("r{index}"));
        rule
    };
    let rules: Value = extreme.rules.iter().enumerate().map(with_name).collect();
    let policies = manifest("extreme", &json!({"rules": rules}), &[]);
    for policy in &policies {
        assert!(
            policy.to_string().len() < MAX_OBJECT_BYTES,
            "{}",
            extreme.name
        );
    }
    policies
}
