//! Properties that hold for any rule and any objects.

use std::collections::BTreeMap;

use field_guard_policy::path::Path;
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{
    Engine, Native, empty_cluster, outcome, payload, verdict_for_the_command, words,
};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::{one_rule, update, widget};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

fn judge(rule: &Value, action: &str, old: &Value, new: &Value) -> Value {
    let mut rule = rule.clone();
    rule["action"] = action.into();
    Native.judge(&one_rule(rule), &update(old.clone(), new.clone()))
}

/// What the API server would store under `action: revert`.
fn stored_after_revert(rule: &Value, old: &Value, new: &Value) -> Result<Value, TestCaseError> {
    let response = judge(rule, "revert", old, new);
    // An item that returns among others of its key may pair with another, and is then denied.
    prop_assume!(response["accepted"] == true || !(repeats_a_name(old) || repeats_a_name(new)));
    // `tests/reverts.rs` checks when it is right to refuse a revert.
    prop_assume!(!words(&response).contains("(not reverted, since"));
    prop_assert!(response["accepted"] == true, "{response}");
    Ok(response
        .get("mutated_object")
        .cloned()
        .unwrap_or(widget(new.clone())))
}

fn repeats_a_name(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().any(repeats_a_name),
        Value::Array(list) => (0..).zip(list).any(|(index, item)| {
            repeats_a_name(item)
                || list[..index]
                    .iter()
                    .any(|other| without_unset(&other["name"]) == without_unset(&item["name"]))
        }),
        _ => false,
    }
}

/// JSON with its keys in reverse order, and spaced out.
fn reformatted(value: &Value) -> String {
    match value {
        Value::Object(map) => {
            let members = map
                .iter()
                .rev()
                .map(|(key, value)| format!("{} :\t{}", json!(key), reformatted(value)));
            format!("{{ {} }}", members.collect::<Vec<_>>().join(",\r\n"))
        }
        Value::Array(list) => format!(
            "[ {} ]",
            list.iter().map(reformatted).collect::<Vec<_>>().join(" , ")
        ),
        scalar => scalar.to_string(),
    }
}

/// The value without its unset parts, by the manual's definition and without the policy's code.
fn without_unset(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            let members = map
                .iter()
                .map(|(key, value)| (key.clone(), without_unset(value)));
            members
                .filter(|(_, value)| !value.is_null())
                .collect::<Map<_, _>>()
                .into()
        }
        Value::Array(list) => {
            let mut items: Vec<_> = list.iter().map(without_unset).collect();
            while items.pop_if(|last| last.is_null()).is_some() {}
            if items.is_empty() {
                Value::Null
            } else {
                items.into()
            }
        }
        scalar => scalar.clone(),
    }
}

/// Pointers to the scalars of `new` whose ancestors are all maps in both objects.
fn shared_leaves(old: &Value, new: &Value, pointer: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let shared = new
                .iter()
                .filter_map(|(key, value)| Some((key, old.get(key)?, value)));
            shared
                .flat_map(|(key, old, new)| shared_leaves(old, new, &format!("{pointer}/{key}")))
                .collect()
        }
        (Value::Object(_) | Value::Array(_), _) | (_, Value::Object(_) | Value::Array(_)) => {
            Vec::new()
        }
        _ => vec![pointer.to_owned()],
    }
}

/// Puts a marker into every string but the items' names, which paths show.
fn marked(value: &Value) -> Value {
    match value {
        Value::String(text) => format!("{text}=hunter2").into(),
        Value::Number(number) => json!(number.as_f64().unwrap() + 987_654.0),
        Value::Array(list) => list.iter().map(marked).collect(),
        Value::Object(map) => {
            let mark = |key: &str, value: &Value| {
                if key == "name" && !value.is_object() && !value.is_array() {
                    value.clone()
                } else {
                    marked(value)
                }
            };
            map.iter()
                .map(|(key, value)| (key.clone(), mark(key, value)))
                .collect()
        }
        other => other.clone(),
    }
}

fn violated_paths(path: &str, old: &Value, new: &Value) -> Vec<String> {
    let settings = one_rule(json!({"createOnly": path}));
    let verdict = verdict_for_the_command(&settings, &update(old.clone(), new.clone()));
    verdict
        .violations
        .into_iter()
        .map(|violation| violation.path)
        .collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn an_unchanged_object_is_always_admitted(rule in generate::rule(), (_, object) in generate::owned_update()) {
        let request = update(object.clone(), object);
        // Spelt differently, the two sides take none of the shortcuts for identical values.
        let payload = String::from_utf8(payload(&one_rule(rule), &request)).unwrap();
        let payload = payload.replacen(&request["object"].to_string(), &reformatted(&request["object"]), 1);
        prop_assert_eq!(Native.validate(payload.as_bytes(), &FakeCluster::default()), json!({"accepted": true}));
    }

    #[test]
    fn key_order_and_white_space_never_change_a_verdict(rule in generate::rule(), (old, new) in generate::owned_update()) {
        let (settings, request) = (one_rule(rule), update(old, new));
        let payload = reformatted(&json!({"request": request, "settings": settings}));
        prop_assert_eq!(Native.validate(payload.as_bytes(), &empty_cluster()), Native.judge(&settings, &request));
    }

    #[test]
    fn the_command_gets_the_modules_answer(rule in generate::rule(), (old, new) in generate::owned_update()) {
        let (settings, request) = (one_rule(rule), update(old, new));
        let response = verdict_for_the_command(&settings, &request).response;
        let response: Value = serde_json::from_str(&serde_json::to_string(&response).unwrap()).unwrap();
        prop_assert_eq!(response, Native.judge(&settings, &request));
    }

    #[test]
    fn a_wider_allow_never_denies_what_was_admitted(
        entry in generate::create_only_entry(),
        word in select(&["set", "unset", "change", "increase", "decrease", "add", "remove"][..]),
        (old, new) in generate::update(),
    ) {
        let mut wider = entry.clone();
        let allowed = entry["allow"].as_array().into_iter().flatten().cloned();
        wider["allow"] = allowed.chain([word.into()]).collect();
        let rules = [entry, wider].map(|entry| json!({"createOnly": [entry]}));
        prop_assume!(rules.iter().all(generate::is_valid));
        let [narrow, wide] = rules.each_ref().map(|rule| judge(rule, "deny", &old, &new));
        prop_assert!(narrow["accepted"] == false || wide["accepted"] == true, "{}: {}", rules[1], wide);
    }

    #[test]
    fn a_reverted_object_violates_nothing_and_stays(rule in generate::revertible_rule(), (old, new) in generate::owned_update()) {
        let stored = stored_after_revert(&rule, &old, &new)?;
        prop_assert_eq!(outcome(&judge(&rule, "deny", &old, &stored)), "allow");
        prop_assert_eq!(stored_after_revert(&rule, &old, &stored)?, stored);
    }

    #[test]
    fn unguarded_changes_survive_a_revert(mut rule in generate::create_only_rule(), (old, new) in generate::update()) {
        // Without options, a change that is admitted alone is unguarded.
        rule["createOnly"] = rule["createOnly"].as_array().unwrap().iter().map(|entry| entry["path"].clone()).collect();
        let stored = stored_after_revert(&rule, &old, &new)?;
        for leaf in shared_leaves(&old, &new, "") {
            let mut alone = old.clone();
            *alone.pointer_mut(&leaf).unwrap() = new.pointer(&leaf).unwrap().clone();
            let expected = if judge(&rule, "deny", &old, &alone)["accepted"] == true { &new } else { &old };
            prop_assert_eq!(stored.pointer(&leaf), expected.pointer(&leaf), "{}", leaf);
        }
    }

    #[test]
    fn a_frozen_spec_always_goes_back_whole((old, new) in generate::update()) {
        let response = judge(&json!({"createOnly": "spec"}), "revert", &old, &new);
        prop_assert!(response["accepted"] == true, "{response}");
        let stored = response.get("mutated_object").unwrap_or(&new);
        prop_assert_eq!(without_unset(&stored["spec"]), without_unset(&old["spec"]));
    }

    #[test]
    fn no_admitted_updates_change_a_strict_value(
        other in generate::create_only_rule(),
        first in generate::object(),
        changes in prop::collection::vec(generate::change(), 1..12),
    ) {
        let mut settings = one_rule(json!({"name": "strict", "createOnly": ["spec.a", "spec.b[name=*].a"], "action": "revert"}));
        let mut other = one_rule(other)["rules"][0].take();
        other["action"] = "revert".into();
        settings["rules"].as_array_mut().unwrap().push(other);
        let guarded = |object: &Value| {
            let mut by_name: BTreeMap<String, Vec<Value>> = BTreeMap::new();
            for item in object["spec"]["b"].as_array().into_iter().flatten().map(without_unset) {
                if !item["a"].is_null() {
                    by_name.entry(item["name"].to_string()).or_default().push(item["a"].clone());
                }
            }
            (without_unset(&object["spec"]["a"]), by_name)
        };
        let mut stored = first.clone();
        for change in changes {
            let new = change.applied_to(stored.clone());
            let response = Native.judge(&settings, &update(stored.clone(), new.clone()));
            if response["accepted"] == true {
                stored = response.get("mutated_object").cloned().unwrap_or(new);
            }
            prop_assert_eq!(guarded(&stored), guarded(&first));
        }
    }

    #[test]
    fn a_strict_entry_denies_exactly_what_differs((old, new) in generate::update()) {
        let is_admitted = judge(&json!({"createOnly": "spec"}), "deny", &old, &new)["accepted"] == true;
        prop_assert_eq!(is_admitted, without_unset(&old) == without_unset(&new));
    }

    #[test]
    fn a_printed_path_parses_back_and_selects_the_same_place(keys in prop::array::uniform3("(?s).{0,6}|[.*\\[\\]'\"\\\\=, a]{0,5}|metadata|labels|is immutable")) {
        let [outer, name, inner] = &keys;
        let object = |value: u8| {
            let decoy = json!({"name": format!("{name}!"), "v": {inner: value}});
            let items = json!([decoy, {"name": name, "v": {inner: value, format!("{inner}!"): value}}]);
            json!({"spec": {outer: items, format!("{outer}!"): items}})
        };
        let (old, new) = (object(0), object(1));
        let all = violated_paths("spec.*[name=*]", &old, &new);
        prop_assert_eq!(all.len(), 6);
        for path in all {
            prop_assert!(path.parse::<Path>().is_ok(), "{}", path);
            prop_assert_eq!(violated_paths(&path, &old, &new), [path]);
        }
    }

    #[test]
    fn a_redacted_value_appears_in_no_output(mut rule in generate::rule(), (mut old, mut new) in generate::owned_update()) {
        (old["spec"], new["spec"]) = (marked(&old["spec"]), marked(&new["spec"]));
        rule["redact"] = true.into();
        let response = Native.judge(&one_rule(rule), &update(old, new));
        let output = format!("{} {}", words(&response), response["audit_annotations"]);
        prop_assert!(!output.contains("hunter2") && !output.contains("98765"), "{}", output);
    }

    #[test]
    fn no_rule_shows_what_another_redacts(rule in generate::rule(), (mut old, mut new) in generate::owned_update()) {
        for object in [&mut old, &mut new] {
            if let Some(value) = object["spec"].get_mut("a") {
                *value = marked(value);
            }
        }
        let mut settings = one_rule(rule);
        let redacting = one_rule(json!({"name": "other", "when": [{"path": "spec.a", "in": ["never"]}], "denyDelete": true, "redact": true}));
        settings["rules"].as_array_mut().unwrap().push(redacting["rules"][0].clone());
        let verdict = verdict_for_the_command(&settings, &update(old, new));
        let output = format!("{:?} {:?} {:?}", verdict.violations, verdict.response.message, verdict.response.warnings);
        prop_assert!(!output.contains("hunter2") && !output.contains("98765"), "{}", output);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn messages_stay_short_whatever_they_quote(text in "[a\n\"é\u{1}😀]{1,4}", repeats in 1..600usize, depth in 1..20usize) {
        let long = text.repeat(repeats);
        let nested = |value: &str| (0..depth).fold(json!(format!("{long}{value}")), |inner, _| json!({&long: inner}));
        for action in ["deny", "warn"] {
            let rule = |n| one_rule(json!({"name": format!("{n}{long}"), "createOnly": "spec", "message": long, "action": action}))["rules"][0].take();
            let settings = json!({"rules": (0..12).map(rule).collect::<Value>()});
            let response = Native.judge(&settings, &update(json!({"spec": nested("a")}), json!({"spec": nested("b")})));
            let words = words(&response);
            prop_assert!(words.len() < 8000 && words.ends_with("and 2 more violations."), "{}", words);
            prop_assert_eq!(words.lines().count(), if action == "deny" { 1 } else { 11 });
            prop_assert!(action == "deny" || words.lines().all(|line| line.len() <= 256), "{}", words);
        }
    }
}
