//! Conditions that can never be true, or that a user can turn off.

use field_guard_testkit::request::widget_rule;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, lint, settings};
use crate::support::{Table, TestDir};

#[test]
fn a_condition_on_a_label_needs_the_label_frozen() {
    let tier = "metadata.labels.tier";
    let rule = |from: &str, frozen: Value| json!({"createOnly": frozen, "when": [{"path": tier, "in": "a", "from": from}]});
    assert_snapshot!(lint(rule("stored", json!("spec.disk"))), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disk","kinds":["Widget"],"name":"r","when":[{"from":"stored","in":"a","path":"metadata.labels.tier"}]}…
        fix: add metadata.labels.tier to this rule's createOnly
    1 finding.
    "#);
    lint(rule("stored", json!([{"path": tier, "allow": "set"}]))).exits_with(0);
    lint(rule("stored", json!([{"path": tier, "allow": "unset"}]))).exits_with(1);
    let run = lint(json!({"createOnly": tier, "when": [{"path": tier, "in": [true]}]}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].when[0]: metadata.labels.tier is always a string, and never equals true [unquoted-value]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"metadata.labels.tier","kinds":["Widget"],"name":"r","when":[{"in":[true],"path":"metadata.labels.tier"}]}]}
        fix: put the values in quotes, spelled as they are in the object, as in "True" or "1.30"
    1 finding.
    "#);
    assert_snapshot!(lint(rule("incoming", json!(tier))), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"metadata.labels.tier","kinds":["Widget"],"name":"r","when":[{"from":"incoming","in":"a","path":"metadata.la…
        fix: add metadata.labels.tier to another rule's createOnly
    1 finding.
    "#);
    let rules = [
        rule("incoming", json!("spec.disk")),
        json!({"name": "labels", "createOnly": "metadata.labels"}),
    ];
    TestDir::empty()
        .write(
            "s.yaml",
            json!({"rules": rules.map(widget_rule)}).to_string(),
        )
        .run("lint s.yaml")
        .exits_with(0);
}

#[test]
fn only_a_rule_as_wide_and_as_strict_prevents_a_bypass() {
    let tier = "metadata.labels.tier";
    let both = |first: &Value, mut second: Value, narrowing: &Value| {
        second
            .as_object_mut()
            .unwrap()
            .extend(narrowing.as_object().unwrap().clone());
        let settings = json!({"rules": [widget_rule(first.clone()), widget_rule(second)]});
        TestDir::empty()
            .write("s.yaml", settings.to_string())
            .run("lint s.yaml")
    };
    let conditional = json!({"createOnly": "spec.a", "when": [{"path": tier, "notIn": "dev"}]});
    let replicas = json!({"createOnly": "spec.replicas"});
    for (narrowing, code) in [
        (json!({}), 0),
        (json!({"namespaces": "x"}), 1),
        (json!({"action": "warn"}), 1),
        (json!({"apiGroups": "a.io"}), 1),
    ] {
        both(
            &conditional,
            json!({"name": "b", "forbidden": tier}),
            &narrowing,
        )
        .exits_with(code);
        both(
            &replicas,
            json!({"name": "b", "createOnly": "spec", "scale": {"resources": "*"}}),
            &narrowing,
        )
        .exits_with(code);
    }
    let run = both(
        &conditional,
        json!({"name": "b", "createOnly": [{"path": tier, "allow": "change"}]}),
        &json!({}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: s.yaml:1: rules[0].when[0]: anyone who may update the object can set or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.a","kinds":["Widget"],"name":"r","when":[{"notIn":"dev","path":"metadata.labels.tier"}]},{"apiGroups":…
        fix: in rule b, list metadata.labels.tier in createOnly without default, allow, compare, precision, transitions or when, and remove it from mutable
    1 finding.
    ----- stderr -----
    note: s.yaml:1: rules[0].kinds: no schema for Widget in example.com, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.a","kinds":["Widget"],"name":"r","when":[{"notIn":"dev","path":"metadata.labels.tier"}]},{"apiGroups":…
    note: s.yaml:1: rules[1].kinds: no schema for Widget in example.com, so the paths of rule b are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.a","kinds":["Widget"],"name":"r","when":[{"notIn":"dev","path":"metadata.labels.tier"}]},{"apiGroups":…
    "#);
}

#[test]
fn a_label_that_is_frozen_with_its_listed_value_as_default_can_be_removed() {
    let tier = "metadata.labels.tier";
    let rule = |default: &str| json!({"createOnly": [{"path": tier, "default": default}], "when": [{"path": tier, "in": "prod"}]});
    assert_snapshot!(lint(rule("prod")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":[{"default":"prod","path":"metadata.labels.tier"}],"kinds":["Widget"],"name":"r","when":[{"in":"prod","path"…
        fix: in rule r, list metadata.labels.tier in createOnly without default, allow, compare, precision, transitions or when, and remove it from mutable
    1 finding.
    "#);
    lint(rule("dev")).exits_with(0);
}

const TIER: &str = "metadata.labels.tier";

/// A rule with one condition, which also freezes the labels so that nobody can turn it off.
fn when(group: &str, kind: &str, condition: Value) -> Value {
    for_kind(
        group,
        kind,
        json!({"createOnly": "metadata", "when": [condition]}),
    )
}

fn when_widget(condition: Value) -> Value {
    when("example.com", "Widget", condition)
}

#[test]
fn a_value_of_another_type_gets_the_right_spelling() {
    let mut table = Table::default();
    for (path, value, code) in [
        ("spec.disk", json!(true), "unquoted-value"),
        ("spec.options.a", json!(1.3), "unquoted-value"),
        (TIER, json!(null), "unquoted-value"),
        (TIER, json!(true), "unquoted-value"),
        ("spec.size", json!("3"), "wrong-type"),
        ("spec.size", json!("large"), "wrong-type"),
        ("spec.zones", json!("a"), "wrong-type"),
        ("spec.parts", json!("a"), "wrong-type"),
        ("spec.options", json!("a"), "wrong-type"),
    ] {
        for test in ["in", "notIn"] {
            table.add(
                format!("{path} {test} {value}"),
                assert_lints(
                    when_widget(json!({"path": path, test: [value]})),
                    1,
                    &[code],
                ),
            );
        }
    }
    assert_snapshot!(table);
    let paused = json!({"path": "spec.paused", "in": "True"});
    assert_snapshot!(assert_lints(when("apps", "Deployment", paused), 1, &["wrong-type"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: spec.paused is always a boolean, and never equals "True" [wrong-type]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"metadata","kinds":"Deployment","name":"r","when":[{"in":"True","path":"spec.paused"}]}]}
        fix: write true without quotes
    1 finding.
    "#);
    let ready = json!({"path": "status.conditions[type=Ready].status", "in": true});
    assert_snapshot!(assert_lints(when("", "Node", ready), 1, &["unquoted-value"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: status.conditions[type=Ready].status is always a string, and never equals true [unquoted-value]
          1 | {"rules":[{"apiGroups":"","createOnly":"metadata","kinds":"Node","name":"r","when":[{"in":true,"path":"status.conditions[type=Ready].status"}]}]}
        fix: put the values in quotes, spelled as they are in the object, as in "True" or "1.30"
    1 finding.
    "#);
}

#[test]
fn a_value_of_a_possible_type_is_clean() {
    for (path, value) in [
        ("spec.size", json!(3)),
        ("spec.zones", json!(["a"])),
        ("spec.zones[0]", json!("a")),
        ("spec.parts.colour", json!("red")),
        ("spec.options", json!({"a": "b"})),
    ] {
        assert_lints(when_widget(json!({"path": path, "in": [value]})), 0, &[]);
    }
    let either = json!({"path": "spec.ports.targetPort", "in": [80, "http"]});
    assert_lints(when("", "Service", either), 0, &[]);
    let free_form = json!({"path": "spec.any", "in": [1, "a", true]});
    assert_lints(
        when("run.tanzu.vmware.com", "KappControllerConfig", free_form),
        0,
        &[],
    );
}

#[test]
fn a_glob_in_a_list_of_values_is_found() {
    let mut table = Table::default();
    for (path, test, value) in [
        ("spec.disk", "in", "v1.30.*"),
        ("metadata.namespace", "notIn", "dev-*"),
        (TIER, "in", "*"),
    ] {
        table.add(
            format!("{path}, {test}, {value}"),
            assert_lints(
                when_widget(json!({"path": path, test: value})),
                1,
                &["glob-value"],
            ),
        );
    }
    assert_snapshot!(table);
    for (group, kind, path, value) in [
        (
            "networking.k8s.io",
            "Ingress",
            "spec.rules.host",
            "*.example.com",
        ),
        (
            "networking.k8s.io",
            "Ingress",
            "spec.rules.http.paths.path",
            "/api/*",
        ),
        ("batch", "CronJob", "spec.schedule", "*/5 * * * *"),
        ("rbac.authorization.k8s.io", "Role", "rules.verbs[0]", "*"),
    ] {
        assert_lints(
            when(group, kind, json!({"path": path, "in": value})),
            0,
            &[],
        );
    }
}

#[test]
fn a_negative_condition_on_any_list_item_is_found() {
    let mut table = Table::default();
    for (test, operand) in [("notIn", json!("red")), ("exists", json!(false))] {
        let on = |path: &str| when_widget(json!({"path": path, test: operand}));
        table.add(
            format!("{test}, {operand}"),
            assert_lints(on("spec.parts.colour"), 1, &["any-item"]),
        );
        for path in [
            "spec.parts[0].colour",
            "spec.parts[*].colour",
            "spec.parts[id=lid].colour",
            "spec.options.a",
        ] {
            assert_lints(on(path), 0, &[]);
        }
    }
    assert_snapshot!(table);
    assert_lints(
        when_widget(json!({"path": "spec.parts", "exists": false})),
        0,
        &[],
    );
    assert_lints(
        when_widget(json!({"path": "spec.parts.colour", "exists": true})),
        0,
        &[],
    );
}

#[test]
fn a_rule_that_excepts_everyone_does_not_protect_a_label() {
    let conditional = json!({"createOnly": "spec.disk", "when": [{"path": TIER, "in": "prod"}]});
    let exception = |mut keys: Value, action: &str| {
        (keys["name"], keys["action"]) = ("e".into(), action.into());
        keys
    };
    let guard =
        |exceptions: Value| json!({"name": "guard", "createOnly": TIER, "exceptions": exceptions});
    let guarded_with = |exceptions| settings(&[conditional.clone(), guard(exceptions)]);
    let unlocked = json!({"users": "*", "annotations": {"unlock": "*"}});
    let mut table = Table::default();
    for (keys, action) in [
        (json!({"users": "*"}), "allow"),
        (json!({"groups": "*"}), "warn"),
        (
            json!({"groups": "system:authenticated", "labels": {"a": "b"}}),
            "allow",
        ),
        (unlocked.clone(), "allow"),
    ] {
        table.add(
            format!("{keys}, {action}"),
            assert_policy_lints(
                guarded_with(json!([exception(keys, action)])),
                1,
                &["liftable-condition"],
            ),
        );
    }
    assert_snapshot!(table);
    for keys in [
        json!({"users": "admin"}),
        json!({"users": "*", "groups": "sre"}),
        json!({"users": "*", "dryRun": true}),
        json!({"terminating": true}),
    ] {
        assert_policy_lints(guarded_with(json!([exception(keys, "allow")])), 0, &[]);
    }
    let never_reached = json!([{"name": "first", "users": "*", "action": "deny"}, exception(unlocked.clone(), "allow")]);
    assert_policy_lints(guarded_with(never_reached), 0, &[]);

    // An exception that both rules have is no further bypass.
    let shared = json!([exception(unlocked, "allow")]);
    let mut at_the_top = guarded_with(json!([]));
    at_the_top["exceptions"] = shared.clone();
    assert_policy_lints(at_the_top, 0, &[]);
    let mut in_both = guarded_with(shared.clone());
    in_both["rules"][0]["exceptions"] = shared;
    assert_policy_lints(in_both, 0, &[]);
}

#[test]
fn the_fix_does_not_add_a_label_that_already_has_an_entry() {
    let rule = json!({"createOnly": [{"path": TIER, "default": "prod"}], "when": [{"path": TIER, "in": "prod"}]});
    assert_snapshot!(assert_lints(rule, 1, &["liftable-condition"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":[{"default":"prod","path":"metadata.labels.tier"}],"kinds":["Widget"],"name":"r","when":[{"in":"prod","path"…
        fix: in rule r, list metadata.labels.tier in createOnly without default, allow, compare, precision, transitions or when, and remove it from mutable
    1 finding.
    "#);
}

#[test]
fn a_namespace_cannot_lose_the_label_with_its_name() {
    let condition =
        json!({"path": "metadata.labels[\"kubernetes.io/metadata.name\"]", "notIn": "dev"});
    let rule = json!({"denyDelete": true, "when": [condition]});
    assert_lints(for_kind("", "Namespace", rule.clone()), 0, &[]);
    assert_lints(for_kind("", "Secret", rule), 1, &["liftable-condition"]);
}

#[test]
fn each_operator_needs_a_type_that_it_can_test() {
    let mut table = Table::default();
    for (condition, code) in [
        (json!({"path": "spec.size", "matches": "1*"}), "wrong-type"),
        (json!({"path": "spec.zones", "matches": "a*"}), "wrong-type"),
        (json!({"path": "spec.zones", "above": 1}), "wrong-type"),
        (
            json!({"path": "spec.disk", "sameAs": {"path": "spec.zones"}}),
            "wrong-type",
        ),
        (
            json!({"path": "spec.disk", "sameAs": {"path": "spec.size"}}),
            "wrong-type",
        ),
        (json!({"path": "spec.disk", "above": 1}), "no-order"),
        (json!({"path": TIER, "above": 1}), "no-order"),
        (
            json!({"path": "spec.size", "above": {"path": "spec.disk"}}),
            "no-order",
        ),
        (json!({"path": "spec.zones[*]", "in": 1}), "unquoted-value"),
    ] {
        table.add(
            condition.to_string(),
            assert_lints(when_widget(condition), 1, &[code]),
        );
    }
    assert_snapshot!(table);
    for condition in [
        json!({"path": "spec.zones[*]", "matches": "a*"}),
        json!({"path": "spec.size", "above": {"path": "status.size"}}),
        json!({"path": "spec.disk", "sameAs": {"path": "spec.zones[*]"}}),
        json!({"path": "spec.disk", "above": 1, "compare": "quantity"}),
        json!({"path": "spec.disk", "in": 1024, "compare": "quantity"}),
        json!({"path": "spec.size", "in": "1Ki", "compare": "quantity"}),
        json!({"path": TIER, "in": 1, "compare": "quantity"}),
        json!({"path": "spec.parts.colour", "changed": false}),
    ] {
        assert_lints(when_widget(condition), 0, &[]);
    }
}

#[test]
fn a_condition_orders_images_by_their_tags() {
    let since = |compare: &str, bound: &str| {
        let image = "spec.template.spec.containers[name=app].image";
        when(
            "apps",
            "Deployment",
            json!({"path": image, "atLeast": bound, "compare": compare}),
        )
    };
    assert_snapshot!(assert_lints(since("version", "1.2"), 1, &["image-version"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: spec.template.spec.containers[name=app].image is an image reference, not a version, so its values cannot be ordered [image-version]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"metadata","kinds":"Deployment","name":"r","when":[{"atLeast":"1.2","compare":"version","path":"spec.template.spec.co…
        fix: write compare: imageVersion, and each version as an image, as in "app:1.2"
    1 finding.
    "#);
    assert_lints(since("imageVersion", "app:1.2"), 0, &[]);
}
