//! Tests that a filter keeps its rules' kinds, namespaces and names, and stays short.

use field_guard_testkit::request::{request, widget_rule};
use serde_json::{Value, json};

use super::{CompiledFilters, is_sent, parsed};
use crate::match_conditions::limits::MAX_CHARACTERS;
use crate::match_conditions::{Filter, filter};

/// The filter for rules that each guard two fields of one object, of one of ten kinds.
fn filter_of(count: usize) -> Filter {
    let rule = |n: usize| {
        widget_rule(json!({
            "name": format!("r{n}"),
            "kinds": format!("Kind{}", n % 10),
            "namespaces": format!("team-{n}"),
            "names": format!("app-{n}"),
            "createOnly": [format!("spec.a{n}"), "spec.storage.class"],
        }))
    };
    let rules: Value = (0..count).map(rule).collect();
    filter(&parsed(&json!({"rules": rules})), &[])
}

/// Returns whether a change of a field in `spec` is sent.
fn sends(filters: &CompiledFilters, [kind, namespace, name, field]: [&str; 4]) -> bool {
    let object = |value: u8| Some(json!({"metadata": {"name": name}, "spec": {field: value}}));
    let mut request = request(object(1), object(2));
    (request["kind"]["kind"], request["namespace"]) = (json!(kind), json!(namespace));
    is_sent(filters, &request, false, &|| request.to_string())
}

#[test]
fn a_hundred_rules_get_an_exact_filter() {
    let filter = filter_of(100);
    assert!(filter.coarse_rules.is_empty());
    let filters = CompiledFilters::compile(&[filter.condition]);
    assert!(sends(&filters, ["Kind7", "team-97", "app-97", "a97"]));
    assert!(!sends(&filters, ["Kind7", "team-97", "app-97", "a87"]));
    assert!(!sends(&filters, ["Kind7", "team-87", "app-97", "a97"]));
}

#[test]
fn a_coarse_filter_keeps_each_rules_scope() {
    let filter = filter_of(600);
    assert!(
        filter.coarse_rules.len() == 600 && filter.condition.expression.len() <= MAX_CHARACTERS
    );
    let filters = CompiledFilters::compile(&[filter.condition]);
    assert!(sends(&filters, ["Kind7", "team-597", "app-597", "a597"]));
    assert!(!sends(&filters, ["Kind6", "team-597", "app-597", "a597"]));
    assert!(!sends(&filters, ["Kind7", "team-587", "app-597", "a597"]));
}

#[test]
fn thousands_of_rules_still_send_no_other_namespace_or_name() {
    let filters = CompiledFilters::compile(&[filter_of(3_000).condition]);
    assert!(sends(&filters, ["Kind7", "team-2997", "app-2997", "a2997"]));
    assert!(!sends(&filters, ["Kind7", "other", "app-2997", "a2997"]));
    assert!(!sends(&filters, ["Kind7", "team-2997", "other", "a2997"]));
}

#[test]
fn the_loops_of_rules_for_other_namespaces_cost_nothing() {
    let rule = |n: usize| {
        let (name, mutable) = (format!("team-{n}"), format!("spec.a{n}"));
        widget_rule(
            json!({"name": name, "namespaces": name, "createOnly": "spec", "mutable": mutable}),
        )
    };
    let rules: Value = (0..80).map(rule).collect();
    assert!(
        filter(&parsed(&json!({"rules": rules})), &[])
            .coarse_rules
            .is_empty()
    );
}

#[test]
fn a_hundred_rules_with_the_same_checks_share_their_test() {
    let entries = json!([
        {"path": "spec.id", "allow": ["set"]},
        {"path": "spec.disks[name=*].size", "compare": "quantity", "allow": ["add", "increase"]},
    ]);
    let rule = |n: usize| {
        let name = format!("app-{n}");
        widget_rule(json!({"name": name, "names": name, "createOnly": entries}))
    };
    let filter = filter(
        &parsed(&json!({"rules": (0..100).map(rule).collect::<Value>()})),
        &[],
    );
    assert!(filter.coarse_rules.is_empty());
    let filters = CompiledFilters::compile(&[filter.condition]);
    assert!(sends(&filters, ["Widget", "dev", "app-99", "id"]));
    assert!(!sends(&filters, ["Widget", "dev", "app-100", "id"]));
}

#[test]
fn five_rules_with_a_wildcard_each_keep_their_permitted_changes() {
    for path in ["spec.mN.*", "spec.dN[*].size", "spec.dN[name=*].size"] {
        let rule = |n: usize| {
            let entry = json!({"path": path.replace('N', &n.to_string()), "compare": "quantity", "allow": ["add", "increase"]});
            widget_rule(json!({"name": format!("r{n}"), "createOnly": [entry]}))
        };
        let filter = filter(
            &parsed(&json!({"rules": (0..5).map(rule).collect::<Value>()})),
            &[],
        );
        assert!(
            filter.coarse_rules.is_empty(),
            "{path}: {:?}",
            filter.coarse_rules
        );
    }
}

#[test]
fn a_built_in_kind_needs_no_test_of_type() {
    let rule = json!({"name": "r", "apiGroups": "apps", "kinds": "Deployment", "createOnly": ["spec.selector", "metadata.labels.team"]});
    let filter = filter(&parsed(&json!({"rules": [rule]})), &[]);
    let expected = r#"request.kind.kind == "Deployment"
&& request.kind.group == "apps"
&& request.operation == "UPDATE"
&& (
  [oldObject.?metadata.?labels.?team] != [object.?metadata.?labels.?team]
  || [oldObject.?spec.?selector.orValue(null)] != [object.?spec.?selector.orValue(null)]
)"#;
    assert_eq!(filter.condition.expression, expected);
}
