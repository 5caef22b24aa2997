//! Through every subresource and served version of the common built-in kinds, a frozen value stays
//! as it is, or `lint` names the way round.

mod discovery;
mod frozen_fields;

use field_guard_e2e::cluster::{Client, Webhook};
use field_guard_e2e::command::{has_finding, lint, manifest};
use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;
use discovery::Door;
use frozen_fields::Target;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new(
    "the sweep of side doors",
    no_side_door_is_open_without_a_finding,
)];

const MIN_DENIALS: usize = 250;
const MIN_DENIALS_AT_SUBRESOURCES: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Denied,
    /// The API server itself dropped or refused the change.
    Unchanged,
    Changed,
}

fn no_side_door_is_open_without_a_finding(cluster: &TestCluster) {
    let (client, targets) = (cluster.api.client(), frozen_fields::all());
    // Each rule is installed alone, or it could profit from a subresource that another asked for.
    let policies_of = |(index, target): (usize, &Target)| {
        manifest(
            &format!("sweep-{index}"),
            &json!({"rules": [target.rule()]}),
            &[],
        )
    };
    let installations: Vec<_> = targets.iter().enumerate().map(policies_of).collect();
    let doors = discovery::all(&client);
    let _webhook = Webhook::install(&cluster.api, &installations.concat()).unwrap();

    let mut attempts: Vec<(&Door, Effect)> = Vec::new();
    let mut failures = Vec::new();
    for (target, policies) in targets.iter().zip(&installations) {
        let doors: Vec<_> = doors
            .iter()
            .filter(|it| it.parent_kind == target.kind())
            .collect();
        let home = doors
            .iter()
            .find(|it| it.api_version == target.api_version());
        let home = &home
            .unwrap_or_else(|| panic!("{} is not served", target.kind()))
            .collection;
        let rule = target.rule_name();
        let mut is_changeable = false;
        for door in doors {
            let name = create(&client, home, &target.fresh_object(attempts.len()));
            let effect = attempt(&client, home, &name, door, target);
            // A finding excuses only the subresource that it names.
            let is_named = || {
                !door.subresource.is_empty()
                    && has_finding(&lint(policies, &[]), &rule, &door.subresource)
            };
            if effect == Effect::Changed && !is_named() {
                failures.push(format!("{rule} is got round with no finding: {door:?}"));
            }
            is_changeable |= effect != Effect::Unchanged;
            attempts.push((door, effect));
        }
        if !is_changeable {
            failures.push(format!(
                "{rule} tests nothing: the API server never takes its new value"
            ));
        }
    }

    let with = |effect| attempts.iter().filter(move |(_, it)| *it == effect);
    let denied = with(Effect::Denied).count();
    let at_subresources = with(Effect::Denied)
        .filter(|(door, _)| !door.subresource.is_empty())
        .count();
    eprintln!(
        "  {} attempts: {denied} denied ({at_subresources} at subresources), {} without effect, {} got through",
        attempts.len(),
        with(Effect::Unchanged).count(),
        with(Effect::Changed).count(),
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(denied >= MIN_DENIALS && at_subresources >= MIN_DENIALS_AT_SUBRESOURCES);
}

/// Returns the object's name, once nothing else writes to it.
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

/// `home` is the collection in the version that the target's path is written for.
fn attempt(client: &Client, home: &str, name: &str, door: &Door, target: &Target) -> Effect {
    let stored = || {
        target
            .place_in(&mut client.get(&format!("{home}/{name}")).succeeds())
            .take()
    };
    let before = stored();
    let reply = door.try_to_change(client, name, target);
    let is_invalid = reply.code == 422;
    assert!(
        reply.is_success() || reply.is_denial() || is_invalid,
        "{} through {door:?}: {}",
        target.path,
        reply.summary()
    );
    if stored() != before {
        Effect::Changed
    } else if reply.is_denial() && reply.text.contains(&format!("{}:", target.rule_name())) {
        Effect::Denied
    } else {
        Effect::Unchanged
    }
}
