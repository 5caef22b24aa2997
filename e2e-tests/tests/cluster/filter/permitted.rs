//! The filter keeps the changes that `allow` permits in the API server, and sends every violation.
//!
//! No policy server runs here, so a write that is sent fails to call the webhook.

use field_guard_e2e::cluster::{Client, Webhook};
use field_guard_e2e::command::manifest;
use field_guard_testkit::engine::{Engine, Native, outcome};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::permitted_writes::PermittedWrites;
use field_guard_testkit::request::{one_rule, update, widget, widget_rule};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::widgets::{WIDGETS, install_schemaless_widgets};
use crate::test_cluster::TestCluster;

const RANDOM_RULES: usize = 60;
const CHANGES_FOR_EACH: usize = 8;

/// A rule, and changes from one `spec` to another.
struct RuleCase {
    rule: Value,
    changes: Vec<(Value, Value)>,
}

/// Tries the writes that the filter's unit test tries on a model of the API server.
pub fn only_the_violations_are_sent(cluster: &TestCluster) {
    let all = PermittedWrites::all();
    let case = |writes: &PermittedWrites| RuleCase {
        rule: writes.rule.clone(),
        changes: [&writes.permitted[..], &writes.violating].concat(),
    };
    let cases: Vec<RuleCase> = all.iter().map(case).collect();
    for (writes, are_sent) in all.iter().zip(which_are_sent(cluster, &cases)) {
        let violate: Vec<bool> = writes.changes().map(|(.., violates)| violates).collect();
        assert_eq!(are_sent, violate, "{}", writes.name);
    }
}

/// Tries random changes of guarded fields, of which about half are permitted.
pub fn every_random_violation_is_sent(cluster: &TestCluster) {
    let mut runner = TestRunner::new(seeded(1));
    let (rules, updates) = (generate::permissive_rule(), generate::near_update(false));
    let mut cases = Vec::new();
    for _ in 0..RANDOM_RULES {
        let rule = sample(&rules, &mut runner);
        let entries = rule["createOnly"].as_array().unwrap().iter();
        let frozen: Value = entries
            .map(|entry| json!({"path": entry["path"]}))
            .collect();
        let (violating, permitted): (Vec<_>, Vec<_>) = (0..200)
            .map(|_| sample(&updates, &mut runner))
            .filter(|change| violates(&json!({"createOnly": frozen}), change))
            .partition(|change| violates(&rule, change));
        let some = |changes: Vec<_>| changes.into_iter().take(CHANGES_FOR_EACH / 2);
        let changes = some(violating).chain(some(permitted)).collect();
        cases.push(RuleCase { rule, changes });
    }
    let (mut violating, mut not_sent) = (0, 0);
    for (case, are_sent) in cases.iter().zip(which_are_sent(cluster, &cases)) {
        for (change, is_sent) in case.changes.iter().zip(are_sent) {
            let violates = violates(&case.rule, change);
            assert!(is_sent || !violates, "{}\n{change:?}", case.rule);
            violating += usize::from(violates);
            not_sent += usize::from(!is_sent);
        }
    }
    eprintln!(
        "filter: {violating} violations were sent, and {not_sent} permitted changes were not"
    );
    assert!(violating > RANDOM_RULES && not_sent > RANDOM_RULES / 2);
}

/// The CEL for a built-in kind has no tests of type, so the type checker sees other expressions.
pub fn random_rules_for_pods_compile(cluster: &TestCluster) {
    let mut runner = TestRunner::new(seeded(1));
    let rules = generate::permissive_rule();
    let policies = policies_for((0..RANDOM_RULES).map(|_| {
        let mut rule = sample(&rules, &mut runner);
        (rule["apiGroups"], rule["kinds"]) = (json!(""), json!("Pod"));
        rule
    }));
    Webhook::install_stopped(&cluster.api, &policies).unwrap();
}

fn sample<S: Strategy>(strategy: &S, runner: &mut TestRunner) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}

fn violates(rule: &Value, (old, new): &(Value, Value)) -> bool {
    let request = update(json!({"spec": old}), json!({"spec": new}));
    outcome(&Native.judge(&one_rule(rule.clone()), &request)) != "allow"
}

/// The policies for some rules. Each rule selects the objects whose names start with its position.
fn policies_for(rules: impl Iterator<Item = Value>) -> Vec<Value> {
    let named = |(index, mut rule): (usize, Value)| {
        (rule["name"], rule["names"]) = (json!(format!("r{index}")), json!(format!("r{index}-*")));
        widget_rule(rule)
    };
    let rules: Vec<Value> = rules.enumerate().map(named).collect();
    // So few rules get their most precise tests, whatever those cost.
    let installations = rules.chunks(3).enumerate();
    let install = |(index, rules)| manifest(&format!("p{index}"), &json!({"rules": rules}), &[]);
    installations.flat_map(install).collect()
}

/// Makes each change under its rule during an outage, and returns whether it was sent.
fn which_are_sent(cluster: &TestCluster, cases: &[RuleCase]) -> Vec<Vec<bool>> {
    install_schemaless_widgets(cluster);
    let client = cluster.api.client();
    let policies = policies_for(cases.iter().map(|case| case.rule.clone()));
    let _webhook = Webhook::install_stopped(&cluster.api, &policies).unwrap();
    let try_case = |(index, case): (usize, &RuleCase)| {
        let changes = case.changes.iter().enumerate();
        let try_change = |(number, change)| is_sent(&client, &format!("r{index}-{number}"), change);
        changes.map(try_change).collect()
    };
    cases.iter().enumerate().map(try_case).collect()
}

fn is_sent(client: &Client, name: &str, (old, new): &(Value, Value)) -> bool {
    let stored = widget(json!({"metadata": {"name": name}, "spec": old}));
    let mut object = client.post(WIDGETS, &stored).succeeds();
    object["spec"] = new.clone();
    let reply = client.put(&format!("{WIDGETS}/{name}?dryRun=All"), &object);
    assert!(
        reply.is_success() || reply.is_failed_call(),
        "{name}: {}",
        reply.summary()
    );
    reply.is_failed_call()
}
