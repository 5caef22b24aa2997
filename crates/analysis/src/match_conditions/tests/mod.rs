//! Tests that the filter sends every request that the policy would not allow silently.
//!
//! Each filter runs on the command's own evaluator, and on a model of cel-go with the values that
//! Kubernetes gives it before and since 1.37. The cluster tests do the same on a real API server.

mod go_interpreter;
mod go_values;
mod permitted;
mod scope;

use std::cell::Cell;

use cel::Program;
use field_guard_apiserver::cel::parse::parse;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_policy::settings::Settings;
use field_guard_testkit::case::all_cases;
use field_guard_testkit::engine::{Engine, Native, outcome, payload};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::{one_rule, request, widget_rule};
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::criteria::MatchCriteria;
use super::limits::MAX_CHARACTERS;
use super::shape::Shape;
use super::{DEPTHS, FILTER, condition, merged_filter};
use crate::namespace_selector::requirements_of_rule;
use crate::policy::conditions::{Answer, Conditions};
use crate::rule_facts::active_rules;
use go_values::REPRESENTATIONS;

fn parsed(settings: &Value) -> Settings {
    Settings::parse(settings.to_string().as_bytes()).unwrap()
}

/// Some filters, compiled for the command's evaluator and for the model.
struct CompiledFilters {
    conditions: Conditions,
    programs: Vec<Program>,
}

impl CompiledFilters {
    fn compile(filters: &[MatchCondition]) -> CompiledFilters {
        let programs = filters.iter().map(|filter| parse(&filter.expression));
        let programs: Vec<Program> = programs.map(Result::unwrap).collect();
        CompiledFilters {
            conditions: Conditions::from_programs(&programs),
            programs,
        }
    }
}

/// Compiles the filter for some settings, and the coarse one that far larger settings would get.
fn filters(settings: &Value) -> CompiledFilters {
    let settings = parsed(settings);
    let built_in = Catalog::built_in();
    let rules = active_rules(&settings);
    let criteria: Vec<_> = rules
        .map(|rule| MatchCriteria::of(&settings, rule, &built_in))
        .collect();
    let coarse = condition(FILTER, &merged_filter(&criteria));

    // Rules with different selectors are in different policies, and one call is enough.
    let mut selectors: Vec<_> = settings.rules.iter().map(requirements_of_rule).collect();
    selectors.dedup();
    let each = selectors.iter().map(|own| super::filter(&settings, own));
    let each: Vec<String> = each
        .map(|filter| format!("({})", filter.condition.expression))
        .chain(["false".to_owned()])
        .collect();
    let exact = MatchCondition {
        name: FILTER.to_owned(),
        expression: each.join(" || "),
    };
    CompiledFilters::compile(&[exact, coarse])
}

/// Returns whether the API server could send a request. It decodes `metadata`, and all of a built-in
/// object, into Go types before admission, so those never have a value of another type.
fn is_decodable(request: &Value) -> bool {
    fn fits(value: &Value, shape: &Shape<'_>) -> bool {
        match value {
            Value::Null => true,
            Value::Array(items) => {
                shape.may_be_list() && items.iter().all(|item| fits(item, &shape.items()))
            }
            Value::Object(members) => {
                let mut members = members.iter();
                shape.may_be_map() && members.all(|(key, value)| fits(value, &shape.field(key)))
            }
            _ if shape.is_string() => value.is_string(),
            _ if shape.is_integer() => value.is_i64(),
            _ => !shape.is_list() && !shape.is_map(),
        }
    }
    let kind = &request["kind"];
    let rule = json!({"apiGroups": kind["group"].as_str().unwrap_or(""), "kinds": kind["kind"], "denyDelete": true});
    let (settings, built_in) = (parsed(&one_rule(rule)), Catalog::built_in());
    let shape = Shape::of_rule(&settings.rules[0], &built_in);
    ["oldObject", "object"].into_iter().all(|key| {
        let count = &request[key]["spec"]["replicas"];
        let has_valid_count = kind["kind"] != "Scale" || count.is_null() || count.is_i64();
        has_valid_count && fits(&request[key], &shape)
    })
}

/// Returns whether the exact filter sends a request. Panics if either filter fails, or skips a request
/// that must be sent.
#[track_caller]
fn is_sent(
    filters: &CompiledFilters,
    request: &Value,
    must_be_sent: bool,
    describe: &dyn Fn() -> String,
) -> bool {
    let request = &AdmissionRequest::from_json(request.clone()).unwrap();
    for (program, representation) in filters
        .programs
        .iter()
        .flat_map(|program| REPRESENTATIONS.map(|representation| (program, representation)))
    {
        let answer = go_interpreter::holds(program.expression(), request, representation);
        let is_correct = answer == Ok(true) || (answer == Ok(false) && !must_be_sent);
        assert!(
            is_correct,
            "{answer:?} as {representation:?} for {}",
            describe()
        );
    }
    let answers = filters.conditions.answers(request);
    for (_, answer) in &answers {
        let is_correct =
            *answer == Answer::Holds || (*answer == Answer::DoesNotHold && !must_be_sent);
        assert!(is_correct, "{answer:?} for {}", describe());
    }
    answers[0].1 == Answer::Holds
}

fn with_role(mut settings: Value, role: Option<&str>) -> Value {
    settings["role"] = role.into();
    settings
}

#[test]
fn every_case_with_a_violation_is_sent() {
    const UNREADABLE: u16 = 400;
    let (mut sent, mut skipped, mut undecodable) = (0, 0, 0);
    for case in all_cases().iter().filter(|case| case.expect != "invalid") {
        for role in [None, Some("revert")] {
            let (settings, request) = (with_role(case.settings(), role), case.request());
            let response = Native.validate(&payload(&settings, &request), &case.cluster);
            // The API server never sends an unreadable request. A trial would only warn about it.
            let mut enforcing = settings.clone();
            enforcing["trial"] = false.into();
            let enforced = Native.validate(&payload(&enforcing, &request), &case.cluster);
            if enforced["code"] == UNREADABLE {
                continue;
            }
            if !is_decodable(&request) {
                undecodable += 1;
                continue;
            }
            let must_be_sent = outcome(&response) != "allow";
            if is_sent(&filters(&settings), &request, must_be_sent, &|| {
                case.name.clone()
            }) {
                sent += 1;
            } else {
                skipped += 1;
            }
        }
    }
    assert!(sent > 400 && skipped > 400, "{sent} and {skipped}");
    assert!(undecodable < 40, "{undecodable}");
}

/// Generates the keys by which a rule selects among the requests that [`requests`] generates.
fn selectors() -> impl Strategy<Value = Value> {
    let exceptions = |action| json!([{"name": "x", "users": "dev-*", "action": action}]);
    let on_saturdays = |action| json!([{"name": "x", "users": "*", "during": [{"days": "Sat"}], "action": action}]);
    let when = |key: &str, value: Value| json!({"when": [{"path": "spec.a.b", key: value}]});
    let selectors = [
        json!({"names": "w*", "namespaces": ["dev", "*o*"]}),
        json!({"action": "allow", "exceptions": exceptions("warn")}),
        json!({"exceptions": exceptions("revert")}),
        json!({"exceptions": on_saturdays("allow")}),
        json!({"action": "allow", "exceptions": on_saturdays("deny")}),
        when("in", json!(["x", "y"])),
        when("notIn", json!([true])),
        when("exists", json!(true)),
        when("exists", json!(false)),
        when("changed", json!(true)),
        when("notMatches", json!(["x*"])),
        when("above", json!(1)),
    ];
    prop_oneof![2 => Just(json!({})), 1 => select(selectors.to_vec())]
}

fn settings() -> impl Strategy<Value = Value> {
    let rule = prop_oneof![generate::rule(), generate::revertible_rule()];
    let rules = prop::collection::vec((rule, selectors()), 1..3);
    let role = select(&[None, None, Some("validate"), Some("revert")][..]);
    (rules, role).prop_map(|(rules, role)| {
        let named = rules
            .into_iter()
            .enumerate()
            .map(|(index, (mut rule, selector))| {
                let keys = selector.as_object().unwrap().clone();
                rule.as_object_mut().unwrap().extend(keys);
                rule["name"] = format!("r{index}").into();
                widget_rule(rule)
            });
        with_role(json!({"rules": named.collect::<Value>()}), role)
    })
}

fn requests() -> impl Strategy<Value = Value> {
    prop_oneof![
        5 => generate::update().prop_map(|(old, new)| request(Some(old), Some(new))),
        3 => generate::look_alike_update().prop_map(|(old, new)| request(Some(old), Some(new))),
        3 => generate::owned_update().prop_map(|(old, new)| request(Some(old), Some(new))),
        2 => generate::object().prop_map(|new| request(None, Some(new))),
        1 => generate::object().prop_map(|old| request(Some(old), None)),
    ]
}

#[test]
fn every_random_request_with_a_violation_is_sent() {
    let [violating, skipped, all] = [const { Cell::new(0) }; 3];
    let count =
        |counter: &Cell<u32>, is_counted: bool| counter.set(counter.get() + u32::from(is_counted));
    // Compiling a filter takes far longer than running it, so each gets many requests.
    let cases = (
        settings(),
        generate::cluster(),
        prop::collection::vec(requests(), 40),
    );
    let config = ProptestConfig {
        max_shrink_iters: 0,
        ..seeded(400)
    };
    let result = TestRunner::new(config).run(&cases, |(settings, cluster, requests)| {
        let filters = filters(&settings);
        let down = generate::unreachable(&cluster, &generate::OTHER_KINDS);
        let mut clusters = vec![cluster.clone(), down.clone()];
        if settings.to_string().contains("during") {
            clusters.extend(generate::TIMES.map(|time| down.clone().at(time)));
        }
        for request in requests {
            // The filter cannot know what a lookup finds, whether it fails, or what time it is.
            let is_violating = clusters.iter().any(|cluster| {
                outcome(&Native.validate(&payload(&settings, &request), cluster)) != "allow"
            });
            let describe = || format!("{settings}\n{request}");
            count(
                &skipped,
                !is_sent(&filters, &request, is_violating, &describe),
            );
            count(&violating, is_violating);
            count(&all, true);
        }
        Ok(())
    });
    result
        .map_err(|error| error.to_string().chars().take(3000).collect::<String>())
        .unwrap();
    let [violating, skipped, all] = [violating, skipped, all].map(Cell::into_inner);
    println!("of {all} requests, {violating} had a violation and {skipped} were not sent");
    assert!(violating > all / 6 && skipped > all / 6);
}

#[test]
fn a_change_that_equality_in_cel_misses_is_sent() {
    let changes = [
        (json!([{"verbs": ["get"]}]), json!(null)),
        (json!({"a": "x"}), json!(null)),
        (json!("1Gi"), json!("1073741824")),
        (
            json!(9_007_199_254_740_993_i64),
            json!(9_007_199_254_740_992.0),
        ),
        // Printed, these two are the same.
        (json!(1e-9), json!(2e-9)),
    ];
    let rules = [
        json!({"createOnly": "spec"}),
        json!({"createOnly": "spec.items[name=*].limit"}),
        json!({"createOnly": ["spec.items[name=*].limit", "spec.items[name=*].other"]}),
        json!({"createOnly": "spec.*[name=a].*"}),
        json!({"createOnly": "spec", "mutable": "spec.items[name=*].other"}),
    ];
    let with_limit = |limit: &Value| json!({"spec": {"items": [{"name": "a", "limit": limit}]}});
    for rule in rules {
        let settings = one_rule(rule);
        let filters = filters(&settings);
        for (stored, incoming) in &changes {
            let describe = || format!("{settings}: {stored} to {incoming}");
            let changing = request(Some(with_limit(stored)), Some(with_limit(incoming)));
            assert_eq!(outcome(&Native.judge(&settings, &changing)), "deny");
            assert!(is_sent(&filters, &changing, true, &describe));
            let keeping = request(Some(with_limit(stored)), Some(with_limit(stored)));
            assert!(
                !is_sent(&filters, &keeping, false, &describe),
                "{}",
                describe()
            );
        }
    }
}

#[test]
fn a_write_that_touches_no_guarded_field_is_not_sent() {
    let app = |image: &str, cpu: u8| json!({"spec": {"containers": [{"name": "app", "image": image, "cpu": cpu}]}});
    let labels = |labels: Value| json!({"metadata": {"labels": labels}});
    let annotated = |applied: &str, owner: &str| {
        let annotations =
            json!({"kubectl.kubernetes.io/last-applied-configuration": applied, "owner": owner});
        json!({"metadata": {"resourceVersion": applied, "annotations": annotations}})
    };
    let owned = |by_second: &str| {
        let entry = |manager, field: &str| {
            field_guard_testkit::request::managed_by(manager, json!({"f:spec": {field: {}}}))
        };
        let entries = [entry("first", "f:a"), entry("second", by_second)];
        json!({"metadata": {"managedFields": entries}, "spec": {"a": 1, "b": 1, "c": 1}})
    };
    let cpu = "spec.containers[name=*].cpu";
    let image = "spec.containers[name=*].image";
    // The rule, the stored object, a harmless write, and one that violates.
    let rows = [
        (
            json!({"createOnly": cpu}),
            Some(app("a", 1)),
            app("b", 1),
            app("a", 2),
        ),
        (
            json!({"createOnly": "spec", "mutable": image}),
            Some(app("a", 1)),
            app("b", 1),
            app("a", 2),
        ),
        (
            json!({"createOnly": "metadata.labels[\"a/*\"]"}),
            Some(json!({})),
            labels(json!({"b": "x"})),
            labels(json!({"a/b": "x"})),
        ),
        (
            json!({"createOnly": "metadata.labels", "mutable": "metadata.labels[\"a/*\"]"}),
            Some(labels(json!({}))),
            labels(json!({"a/b": "x"})),
            labels(json!({"b": "x"})),
        ),
        (
            json!({"createOnly": "metadata"}),
            Some(annotated("1", "a")),
            annotated("2", "a"),
            annotated("1", "b"),
        ),
        (
            json!({"createOnly": [{"path": "spec.a", "defaultFrom": {"path": "spec.b"}}]}),
            Some(json!({"spec": {"b": 1}})),
            json!({"spec": {"b": 1, "c": 1}}),
            json!({"spec": {"b": 2}}),
        ),
        (
            json!({"createOnly": [{"path": "spec.a", "emptyIsValue": true}]}),
            Some(json!({"spec": {}})),
            json!({"spec": {"b": []}}),
            json!({"spec": {"a": []}}),
        ),
        (
            json!({"createOnly": "metadata.finalizers[=a/*]"}),
            Some(json!({"metadata": {"finalizers": ["a/b"]}})),
            json!({"metadata": {"finalizers": ["a/b"]}, "spec": 1}),
            json!({}),
        ),
        (
            json!({"createOnly": "spec", "mutable": [{"path": "spec.a", "when": [{"path": "spec.open", "exists": true}]}]}),
            Some(json!({"spec": {"a": 1}})),
            json!({"spec": {"a": 1}, "status": 1}),
            json!({"spec": {"a": 2}}),
        ),
        (
            json!({"ownership": "spec.a"}),
            Some(owned("f:b")),
            owned("f:c"),
            owned("f:a"),
        ),
        (
            json!({"forbidden": "spec.containers[name=*].root"}),
            None,
            app("a", 1),
            json!({"spec": {"containers": [{"root": true}]}}),
        ),
        (
            json!({"forbidden": "metadata.labels", "names": "kept-*"}),
            None,
            labels(json!({"a": "x"})),
            json!({"metadata": {"name": "kept-1", "labels": {"a": "x"}}}),
        ),
        (
            json!({"forbidden": "metadata.labels.a", "when": [{"path": "metadata.labels.tier", "in": ["top"]}]}),
            None,
            labels(json!({"a": "x"})),
            labels(json!({"a": "x", "tier": "top"})),
        ),
    ];
    for (rule, stored, harmless, violating) in rows {
        let (settings, describe) = (one_rule(rule.clone()), || rule.to_string());
        for (incoming, violates) in [(harmless, false), (violating, true)] {
            let request = request(stored.clone(), Some(incoming));
            let is_denied = outcome(&Native.judge(&settings, &request)) == "deny";
            let is_sent = is_sent(&filters(&settings), &request, violates, &describe);
            assert_eq!((is_denied, is_sent), (violates, violates), "{rule}");
        }
    }
}

#[test]
fn the_filter_of_any_settings_is_within_the_limits() {
    let deep = vec!["a"; 3 * DEPTHS[0]].join("[name=*].");
    let shapes = [
        (3_000, json!({"createOnly": "spec.NUMBER"})),
        (3_000, json!({"kinds": "KNUMBER", "createOnly": "spec.a"})),
        (50, json!({"ownership": "spec.a.b.NUMBER"})),
        (
            50,
            json!({"createOnly": "spec", "mutable": "spec.*.*.*.NUMBER"}),
        ),
        (50, json!({"forbidden": format!("NUMBER.{deep}")})),
        (
            2,
            json!({"createOnly": format!("spec.{}", "é".repeat(300)), "names": "é".repeat(100_000)}),
        ),
    ];
    for (count, rule) in shapes {
        let rules = (0..count).map(|number| {
            let text = rule.to_string().replace("NUMBER", &format!("n{number}"));
            let mut rule: Value = serde_json::from_str(&text).unwrap();
            rule["name"] = format!("r{number}").into();
            widget_rule(rule)
        });
        let filter = super::filter(&parsed(&json!({"rules": rules.collect::<Value>()})), &[]);
        let size = filter.condition.expression.len();
        assert!(
            !filter.coarse_rules.is_empty() && size <= MAX_CHARACTERS,
            "{size}"
        );

        // Even then, a write that touches no rule's top-level field is not sent.
        let unrelated = request(Some(json!({})), Some(json!({"status": 1})));
        let filters = CompiledFilters::compile(&[filter.condition]);
        assert!(!is_sent(&filters, &unrelated, false, &|| rule.to_string()));
    }
}
