//! Tries to change a frozen field through every subresource and served version of the common
//! built-in kinds. The field must keep its value, or `lint` must report the bypass.

mod discovery;
mod frozen_fields;

use field_guard_e2e::cluster::{Client, Webhook};
use field_guard_e2e::command::{has_finding, lint, manifest};
use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;
use discovery::Endpoint;
use frozen_fields::FrozenField;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new(
    "every bypass has a lint finding",
    every_bypass_has_a_finding,
)];

const MIN_DENIALS: usize = 250;
const MIN_DENIALS_AT_SUBRESOURCES: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum AttemptResult {
    /// The field's own rule denied the write.
    Denied,
    /// The API server itself dropped or refused the change.
    Unchanged,
    /// The field has its new value.
    Changed,
}

fn every_bypass_has_a_finding(cluster: &TestCluster) {
    let (client, fields) = (cluster.api.client(), frozen_fields::all());
    // Each rule is installed alone, or it could profit from a subresource that another asked for.
    let policies_of = |(index, field): (usize, &FrozenField)| {
        manifest(
            &format!("frozen-{index}"),
            &json!({"rules": [field.rule()]}),
            &[],
        )
    };
    let installations: Vec<_> = fields.iter().enumerate().map(policies_of).collect();
    let endpoints = discovery::all(&client);
    let _webhook = Webhook::install(&cluster.api, &installations.concat()).unwrap();

    let mut attempts: Vec<(&Endpoint, AttemptResult)> = Vec::new();
    let mut failures = Vec::new();
    for (field, policies) in fields.iter().zip(&installations) {
        let endpoints: Vec<_> = endpoints
            .iter()
            .filter(|endpoint| endpoint.parent_kind == field.kind())
            .collect();
        let collection = endpoints
            .iter()
            .find(|endpoint| endpoint.api_version == field.api_version());
        let collection = &collection
            .unwrap_or_else(|| panic!("{} is not served", field.kind()))
            .collection;
        let rule = field.rule_name();
        let mut is_changeable = false;
        for endpoint in endpoints {
            let name = create(&client, collection, &field.fresh_object(attempts.len()));
            let result = attempt(&client, collection, &name, endpoint, field);
            // A finding excuses only the subresource that it names.
            let is_named = || {
                !endpoint.subresource.is_empty()
                    && has_finding(&lint(policies, &[]), &rule, &endpoint.subresource)
            };
            if result == AttemptResult::Changed && !is_named() {
                failures.push(format!("{rule} is bypassed with no finding: {endpoint:?}"));
            }
            is_changeable |= result != AttemptResult::Unchanged;
            attempts.push((endpoint, result));
        }
        if !is_changeable {
            failures.push(format!(
                "{rule} tests nothing: the API server never takes its new value"
            ));
        }
    }

    let with = |result| attempts.iter().filter(move |(_, actual)| *actual == result);
    let denied = with(AttemptResult::Denied).count();
    let at_subresources = with(AttemptResult::Denied)
        .filter(|(endpoint, _)| !endpoint.subresource.is_empty())
        .count();
    eprintln!(
        "write_endpoints: {} attempts: {denied} denied ({at_subresources} at subresources), {} without effect, {} got through",
        attempts.len(),
        with(AttemptResult::Unchanged).count(),
        with(AttemptResult::Changed).count(),
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(denied >= MIN_DENIALS && at_subresources >= MIN_DENIALS_AT_SUBRESOURCES);
}

/// Creates an object, and returns its name once nothing else writes to it.
fn create(client: &Client, collection: &str, object: &Value) -> String {
    client.post(collection, object).succeeds();
    let name = object["metadata"]["name"].as_str().unwrap();
    if object["kind"] == "CustomResourceDefinition" {
        let is_established = || {
            client
                .get(&format!("{collection}/{name}"))
                .text
                .contains("InitialNamesAccepted")
        };
        wait_until("the CRD is established", || Ok(is_established())).unwrap();
    }
    name.to_owned()
}

/// Tries one write. `collection` is in the version that the field's path is written for.
fn attempt(
    client: &Client,
    collection: &str,
    name: &str,
    endpoint: &Endpoint,
    field: &FrozenField,
) -> AttemptResult {
    let stored = || {
        field
            .value_in(&mut client.get(&format!("{collection}/{name}")).succeeds())
            .take()
    };
    let before = stored();
    let reply = endpoint.try_to_change(client, name, field);
    let is_invalid = reply.code == 422;
    assert!(
        reply.is_success() || reply.is_denial() || is_invalid,
        "{} through {endpoint:?}: {}",
        field.path,
        reply.summary()
    );
    if stored() != before {
        AttemptResult::Changed
    } else if reply.is_denial() && reply.text.contains(&format!("{}:", field.rule_name())) {
        AttemptResult::Denied
    } else {
        AttemptResult::Unchanged
    }
}
