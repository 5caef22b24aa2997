//! Properties that hold for any conditions, whatever the cluster answers.

use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, outcome, payload, words};
use field_guard_testkit::generate::{self, OTHER_KINDS, TIMES, seeded};
use field_guard_testkit::request::{one_rule, request, update, widget};
use proptest::prelude::*;
use serde_json::{Value, json};

const UNDECIDED: &str = "could not be decided";

fn judge(rule: &Value, request: &Value, cluster: &FakeCluster) -> Value {
    Native.validate(&payload(&one_rule(rule.clone()), request), cluster)
}

fn with_action(rule: &Value, action: &str) -> Value {
    let mut rule = rule.clone();
    rule["action"] = action.into();
    rule
}

/// Whether a rule's condition holds for an update, or `None` if it is undecided.
fn truth(condition: &Value, old: &Value, new: &Value, cluster: &FakeCluster) -> Option<bool> {
    let mut new = new.clone();
    new["probe"] = true.into();
    let rule = json!({"when": [condition], "createOnly": "probe"});
    let response = judge(&rule, &update(old.clone(), new), cluster);
    assert_ne!(response["code"], 500, "{response}");
    (!words(&response).contains(UNDECIDED)).then(|| outcome(&response) == "deny")
}

/// The rule with conditions that come out as they do in the cluster, but need no lookup. The
/// policy skips lookups where it can, so only this shows what an answer would have meant.
fn with_conditions_decided(rule: &Value, cluster: &FakeCluster) -> Value {
    let mut rule = rule.clone();
    let lists = rule.as_object_mut().unwrap().values_mut();
    for entry in lists.filter_map(Value::as_array_mut).flatten() {
        if let Some(when) = entry.get_mut("when") {
            let holds = truth(&when[0], &json!({}), &json!({}), cluster).unwrap();
            *when = json!([{"path": "kind", "exists": holds}]);
        }
    }
    rule
}

/// Gives every string and number a marker that nothing else has.
fn marked(value: &Value) -> Value {
    match value {
        Value::String(text) => format!("{text}hunter2").into(),
        Value::Number(number) => json!(number.as_f64().unwrap() + 987_654.0),
        Value::Array(list) => list.iter().map(marked).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key, marked(value)))
            .collect(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(700))]

    #[test]
    fn an_update_that_changes_nothing_looks_nothing_up(rule in generate::conditional_rule(), (_, object) in generate::owned_update(), cluster in generate::cluster()) {
        let response = judge(&rule, &update(object.clone(), object), &cluster);
        prop_assert_eq!(response, json!({"accepted": true}));
        prop_assert_eq!(cluster.take_lookups(), []);
        prop_assert_eq!(cluster.take_clock_reads(), 0);
    }

    #[test]
    fn a_request_with_no_violation_either_way_looks_nothing_up(rule in generate::conditional_rule(), (old, new) in generate::owned_update()) {
        // A failure guards both ways, so what passes in spite of it passes with any answer.
        let down = generate::unreachable(&FakeCluster::default().at(TIMES[0]), &OTHER_KINDS);
        if outcome(&judge(&rule, &update(old, new), &down)) == "allow" {
            prop_assert_eq!(down.take_lookups(), []);
        }
    }

    #[test]
    fn a_failed_lookup_stores_nothing_that_a_successful_one_would_deny(
        rule in generate::conditional_rule(),
        (old, new) in generate::owned_update(),
        cluster in generate::cluster(),
        kinds in prop::sample::subsequence(&OTHER_KINDS[..], 1..=2),
    ) {
        prop_assume!(rule["action"] != "warn");
        let response = judge(&rule, &update(old.clone(), new.clone()), &generate::unreachable(&cluster, &kinds));
        if response["accepted"] == true {
            let stored = response.get("mutated_object").cloned().unwrap_or(new);
            let truly = judge(&with_action(&rule, "deny"), &update(old, stored), &cluster);
            prop_assert_eq!(outcome(&truly), "allow", "{}", truly);
        }
    }

    #[test]
    fn what_passes_undecided_passes_however_the_conditions_come_out(rule in generate::contested_rule(), (old, new) in generate::owned_update()) {
        let request = update(old, new);
        let down = generate::unreachable(&FakeCluster::default(), &OTHER_KINDS);
        if outcome(&judge(&rule, &request, &down)) == "allow" {
            for cluster in generate::every_contest() {
                let known = with_conditions_decided(&rule, &cluster);
                let response = judge(&known, &request, &cluster);
                prop_assert_eq!(outcome(&response), "allow", "{} for {}", response, known);
            }
        }
    }

    #[test]
    fn a_lookup_that_is_spared_changes_no_answer(rule in generate::contested_rule(), (old, new) in generate::owned_update(), action in prop::sample::select(&["deny", "revert"][..]), outcome_index in any::<prop::sample::Index>()) {
        let (rule, request) = (with_action(&rule, action), update(old, new));
        let clusters: Vec<_> = generate::every_contest().collect();
        let cluster = outcome_index.get(&clusters);
        let known = with_conditions_decided(&rule, cluster);
        prop_assert_eq!(judge(&rule, &request, cluster), judge(&known, &request, cluster), "{}", known);
    }

    #[test]
    fn a_reverted_object_violates_nothing(rule in generate::conditional_rule(), (old, new) in generate::owned_update(), cluster in generate::cluster()) {
        let response = judge(&with_action(&rule, "revert"), &update(old.clone(), new), &cluster);
        if let Some(stored) = response.get("mutated_object") {
            let again = judge(&with_action(&rule, "deny"), &update(old, stored.clone()), &cluster);
            prop_assert_eq!(outcome(&again), "allow", "{}", again);
        }
    }

    #[test]
    fn each_object_is_looked_up_once(rule in generate::conditional_rule(), (old, new) in generate::owned_update(), cluster in generate::cluster()) {
        judge(&rule, &update(old, new), &cluster);
        let mut addresses: Vec<_> = cluster.take_lookups().iter().map(|(lookup, _)| lookup.address()).collect();
        addresses.sort();
        prop_assert!(addresses.windows(2).all(|pair| pair[0] != pair[1]), "{:?}", addresses);
    }

    #[test]
    fn no_value_of_a_looked_up_or_listed_object_appears_in_any_output(rule in generate::conditional_rule(), (old, new) in generate::owned_update(), mut objects in generate::other_objects()) {
        for object in &mut objects {
            object["spec"] = marked(&object["spec"]);
            object["metadata"]["labels"] = json!({"a": "hunter2"});
        }
        let output = judge(&rule, &update(old, new), &FakeCluster::holding(objects).at(TIMES[0])).to_string();
        prop_assert!(!output.contains("hunter2") && !output.contains("98765"), "{}", output);
    }

    #[test]
    fn the_masks_leave_all_that_conditions_read(conditions in prop::array::uniform2(generate::portable_condition()), object in generate::object()) {
        let cluster = FakeCluster::holding(vec![widget(object.clone())]);
        let denies = |conditions: &[Value]| {
            let rule = json!({"when": conditions, "denyDelete": true});
            outcome(&judge(&rule, &request(Some(object.clone()), None), &cluster))
        };
        let looking_itself_up = conditions.clone().map(|mut condition| {
            condition["object"] = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "w"});
            condition
        });
        prop_assert_eq!(denies(&looking_itself_up), denies(&conditions));
    }

    #[test]
    fn a_where_means_what_it_does_on_each_object(conditions in prop::array::uniform2(generate::portable_condition()), (old, new) in generate::update(), cluster in generate::cluster()) {
        let pools = json!({"apiVersion": "other.example.com/v1", "kind": "Pool"});
        let truth_in = |name: &str| {
            let each = conditions.clone().map(|mut condition| {
                condition["object"] = pools.clone();
                condition["object"]["name"] = name.into();
                truth(&condition, &old, &new, &cluster)
            });
            each.into_iter().collect::<Option<Vec<bool>>>().map(|all| all == [true; 2])
        };
        let mut query = pools.clone();
        query["where"] = json!(conditions);
        if let (Some(x), Some(y)) = (truth_in("x"), truth_in("y")) {
            // A list reads its operands even if no object has a value to compare them with.
            let found = truth(&json!({"anyObject": query}), &old, &new, &cluster);
            let reads_others = query["where"].to_string().contains("object");
            prop_assert!(found == Some(x || y) || (found.is_none() && reads_others));
        }
    }

    #[test]
    fn no_listed_name_appears_under_redact(condition in generate::list_condition(false), mut objects in generate::other_objects(), old in generate::object()) {
        for (number, object) in objects.iter_mut().enumerate() {
            object["metadata"]["name"] = format!("hunter{number}").into();
        }
        let rule = json!({"when": [condition], "denyDelete": true, "redact": true});
        let output = judge(&rule, &request(Some(old), None), &FakeCluster::holding(objects)).to_string();
        prop_assert!(!output.contains("hunter"), "{}", output);
    }

    #[test]
    fn a_window_only_switches_a_rule_or_an_exception(rule in generate::rule(), (old, new) in generate::owned_update(), objects in generate::other_objects()) {
        prop_assume!(rule["during"].is_null());
        let request = update(old, new);
        let [saturday, monday] = [TIMES[0], TIMES[2]].map(|time| FakeCluster::holding(objects.clone()).at(time));
        let verdict = |more: Value, cluster| {
            let mut rule = rule.clone();
            rule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            let response = judge(&rule, &request, cluster);
            (outcome(&response), words(&response))
        };
        let (always, never) = (verdict(json!({}), &monday), ("allow", String::new()));
        let on_the_rule = json!({"during": [{"days": "Sat"}]});
        let on_an_exception = json!({"exceptions": [{"name": "e", "users": "*", "action": "allow", "during": [{"days": "Sat"}]}]});
        prop_assert_eq!(&verdict(on_the_rule.clone(), &saturday), &always);
        prop_assert_eq!(&verdict(on_the_rule, &monday), &never);
        prop_assert_eq!(&verdict(on_an_exception.clone(), &saturday), &never);
        prop_assert_eq!(&verdict(on_an_exception, &monday), &always);
    }

    #[test]
    fn each_negation_is_the_opposite(condition in generate::condition(false), (old, new) in generate::update(), cluster in generate::cluster()) {
        let mut opposite = condition.clone();
        let keys = opposite.as_object_mut().unwrap();
        for (one, other) in [("in", "notIn"), ("matches", "notMatches"), ("sameAs", "notSameAs"), ("anyObject", "noObject")] {
            let (first, second) = (keys.remove(one), keys.remove(other));
            keys.extend(first.map(|operand| (other.to_owned(), operand)));
            keys.extend(second.map(|operand| (one.to_owned(), operand)));
        }
        for key in ["exists", "changed"] {
            keys.entry(key).and_modify(|flag| *flag = (*flag == false).into());
        }
        prop_assume!(opposite != condition);
        let truth = |condition| truth(condition, &old, &new, &cluster);
        prop_assert_eq!(truth(&opposite), truth(&condition).map(|holds| !holds));
    }

    #[test]
    fn changed_is_what_a_bare_create_only_finds(path in generate::path(), (old, new) in generate::update()) {
        let cluster = FakeCluster::default();
        let response = judge(&json!({"createOnly": path}), &update(old.clone(), new.clone()), &cluster);
        let has_changed = truth(&json!({"path": path, "changed": true}), &old, &new, &cluster);
        prop_assert_eq!(has_changed, Some(outcome(&response) == "deny"));
    }

    #[test]
    fn a_when_means_the_same_on_a_rule_and_on_its_only_entry(
        mut entry in generate::create_only_entry(),
        condition in generate::condition(false),
        (old, new) in generate::update(),
        cluster in generate::cluster(),
    ) {
        let on_the_rule = json!({"when": [condition], "createOnly": [entry]});
        prop_assume!(generate::is_valid(&on_the_rule));
        entry["when"] = json!([condition]);
        let request = update(old, new);
        let [first, second] = [on_the_rule, json!({"createOnly": [entry]})].map(|rule| judge(&rule, &request, &cluster));
        prop_assert_eq!(outcome(&first), outcome(&second), "{} and {}", first, second);
    }

    #[test]
    fn a_mutable_entry_is_a_plain_one_where_it_holds_and_frees_nothing_elsewhere(path in generate::path(), (old, new) in generate::update()) {
        prop_assume!(path != "spec");
        let answer = |mutable: Value| {
            let rule = json!({"createOnly": "spec", "mutable": [mutable]});
            judge(&rule, &update(old.clone(), new.clone()), &FakeCluster::default())
        };
        let when = |holds: bool| json!({"path": path, "when": [{"path": "kind", "exists": holds}]});
        prop_assert_eq!(answer(when(true)), answer(json!(path)));
        // A false entry still pairs its lists, so only a path with no key and no set is like none.
        if !path.contains('=') {
            let without = judge(&json!({"createOnly": "spec"}), &update(old.clone(), new.clone()), &FakeCluster::default());
            prop_assert_eq!(outcome(&answer(when(false))), outcome(&without));
        }
    }
}
