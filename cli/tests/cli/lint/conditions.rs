//! Conditions that never hold, or that a writer can lift.

use field_guard_testkit::request::widget_rule;
use serde_json::{Value, json};

use super::{finds, finds_in, for_kind, lint, settings};
use crate::Desk;

#[test]
fn a_condition_on_a_label_needs_the_label_frozen() {
    let tier = "metadata.labels.tier";
    let rule = |from: &str, frozen: Value| json!({"createOnly": frozen, "when": [{"path": tier, "in": "a", "from": from}]});
    lint(rule("stored", json!("spec.disk"))).gives(
        1,
        &["can remove or change metadata.labels.tier", "createOnly"],
    );
    lint(rule("stored", json!([{"path": tier, "allow": "set"}]))).gives(0, &[]);
    lint(rule("stored", json!([{"path": tier, "allow": "unset"}]))).gives(1, &[]);
    lint(json!({"createOnly": tier, "when": [{"path": tier, "in": [true]}]}))
        .gives(1, &["in quotes"]);
    lint(rule("incoming", json!(tier))).gives(1, &["another rule's"]);
    let rules = [
        rule("incoming", json!("spec.disk")),
        json!({"name": "labels", "createOnly": "metadata.labels"}),
    ];
    Desk::empty()
        .put(
            "s.yaml",
            json!({"rules": rules.map(widget_rule)}).to_string(),
        )
        .run("lint s.yaml")
        .gives(0, &[]);
}

#[test]
fn only_a_rule_as_wide_and_as_strict_closes_another_rules_loophole() {
    let tier = "metadata.labels.tier";
    let both = |first: &Value, mut second: Value, narrowing: &Value| {
        second
            .as_object_mut()
            .unwrap()
            .extend(narrowing.as_object().unwrap().clone());
        let settings = json!({"rules": [widget_rule(first.clone()), widget_rule(second)]});
        Desk::empty()
            .put("s.yaml", settings.to_string())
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
        .gives(code, &[]);
        both(
            &replicas,
            json!({"name": "b", "createOnly": "spec", "scale": {"resources": "*"}}),
            &narrowing,
        )
        .gives(code, &[]);
    }
    both(
        &conditional,
        json!({"name": "b", "createOnly": [{"path": tier, "allow": "change"}]}),
        &json!({}),
    )
    .gives(1, &["set or change"]);
}

#[test]
fn a_label_that_is_frozen_with_its_listed_value_as_default_can_be_removed() {
    let tier = "metadata.labels.tier";
    let rule = |default: &str| json!({"createOnly": [{"path": tier, "default": default}], "when": [{"path": tier, "in": "prod"}]});
    lint(rule("prod")).gives(1, &["[liftable-condition]"]);
    lint(rule("dev")).gives(0, &[]);
}

const TIER: &str = "metadata.labels.tier";

/// A rule with one condition, which it also keeps from being lifted.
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
    for (path, value, code, fix) in [
        ("spec.disk", json!(true), "unquoted-value", "in quotes"),
        ("spec.options.a", json!(1.3), "unquoted-value", "in quotes"),
        (TIER, json!(null), "unquoted-value", "use exists"),
        (TIER, json!(true), "unquoted-value", "in quotes"),
        (
            "spec.size",
            json!("3"),
            "wrong-type",
            "write 3 without quotes",
        ),
        ("spec.size", json!("large"), "wrong-type", "list a number"),
        (
            "spec.zones",
            json!("a"),
            "wrong-type",
            "write spec.zones[*]",
        ),
        (
            "spec.parts",
            json!("a"),
            "wrong-type",
            "as in spec.parts[*].colour",
        ),
        (
            "spec.options",
            json!("a"),
            "wrong-type",
            r#"as in spec.options["KEY"]"#,
        ),
    ] {
        for test in ["in", "notIn"] {
            finds(
                when_widget(json!({"path": path, test: [value]})),
                1,
                &[code],
            )
            .gives(1, &[fix]);
        }
    }
    let paused = json!({"path": "spec.paused", "in": "True"});
    finds(when("apps", "Deployment", paused), 1, &["wrong-type"])
        .gives(1, &["write true without quotes"]);
    let ready = json!({"path": "status.conditions[type=Ready].status", "in": true});
    finds(when("", "Node", ready), 1, &["unquoted-value"]).gives(1, &["\"True\""]);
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
        finds(when_widget(json!({"path": path, "in": [value]})), 0, &[]);
    }
    let either = json!({"path": "spec.ports.targetPort", "in": [80, "http"]});
    finds(when("", "Service", either), 0, &[]);
    let free_form = json!({"path": "spec.any", "in": [1, "a", true]});
    finds(
        when("run.tanzu.vmware.com", "KappControllerConfig", free_form),
        0,
        &[],
    );
}

#[test]
fn a_condition_has_no_globs() {
    for (path, test, value) in [
        ("spec.disk", "in", "v1.30.*"),
        ("metadata.namespace", "notIn", "dev-*"),
        (TIER, "in", "*"),
    ] {
        finds(
            when_widget(json!({"path": path, test: value})),
            1,
            &["glob-value"],
        )
        .gives(1, &[&format!("atches in place of {test}")]);
    }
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
        finds(
            when(group, kind, json!({"path": path, "in": value})),
            0,
            &[],
        );
    }
}

#[test]
fn any_one_item_lifts_a_negative_condition() {
    for (test, operand) in [("notIn", json!("red")), ("exists", json!(false))] {
        let on = |path: &str| when_widget(json!({"path": path, test: operand}));
        finds(on("spec.parts.colour"), 1, &["any-item"])
            .gives(1, &["spec.parts is a list", "spec.parts[0].colour"]);
        for path in [
            "spec.parts[0].colour",
            "spec.parts[*].colour",
            "spec.parts[id=lid].colour",
            "spec.options.a",
        ] {
            finds(on(path), 0, &[]);
        }
    }
    finds(
        when_widget(json!({"path": "spec.parts", "exists": false})),
        0,
        &[],
    );
    finds(
        when_widget(json!({"path": "spec.parts.colour", "exists": true})),
        0,
        &[],
    );
}

#[test]
fn a_guard_that_excepts_everyone_keeps_no_label() {
    let conditional = json!({"createOnly": "spec.disk", "when": [{"path": TIER, "in": "prod"}]});
    let exception = |mut keys: Value, action: &str| {
        (keys["name"], keys["action"]) = ("e".into(), action.into());
        keys
    };
    let guard =
        |exceptions: Value| json!({"name": "guard", "createOnly": TIER, "exceptions": exceptions});
    let guarded_with = |exceptions| settings(&[conditional.clone(), guard(exceptions)]);
    let unlocked = json!({"users": "*", "annotations": {"unlock": "*"}});
    for (keys, action) in [
        (json!({"users": "*"}), "allow"),
        (json!({"groups": "*"}), "warn"),
        (
            json!({"groups": "system:authenticated", "labels": {"a": "b"}}),
            "allow",
        ),
        (unlocked.clone(), "allow"),
    ] {
        finds_in(
            guarded_with(json!([exception(keys, action)])),
            1,
            &["liftable-condition"],
        )
        .gives(1, &["the exception e of rule guard"]);
    }
    for keys in [
        json!({"users": "admin"}),
        json!({"users": "*", "groups": "sre"}),
        json!({"users": "*", "dryRun": true}),
        json!({"terminating": true}),
    ] {
        finds_in(guarded_with(json!([exception(keys, "allow")])), 0, &[]);
    }
    let never_reached = json!([{"name": "first", "users": "*", "action": "deny"}, exception(unlocked.clone(), "allow")]);
    finds_in(guarded_with(never_reached), 0, &[]);

    // An exception that the rule has too opens nothing more.
    let shared = json!([exception(unlocked, "allow")]);
    let mut at_the_top = guarded_with(json!([]));
    at_the_top["exceptions"] = shared.clone();
    finds_in(at_the_top, 0, &[]);
    let mut in_both = guarded_with(shared.clone());
    in_both["rules"][0]["exceptions"] = shared;
    finds_in(in_both, 0, &[]);
}

#[test]
fn a_label_that_has_an_entry_is_not_to_be_added_again() {
    let rule = json!({"createOnly": [{"path": TIER, "default": "prod"}], "when": [{"path": TIER, "in": "prod"}]});
    finds(rule, 1, &["liftable-condition"]).gives(1, &["with no default or allow"]);
}

#[test]
fn a_namespace_cannot_lose_the_label_with_its_name() {
    let condition =
        json!({"path": "metadata.labels[\"kubernetes.io/metadata.name\"]", "notIn": "dev"});
    let rule = json!({"denyDelete": true, "when": [condition]});
    finds(for_kind("", "Namespace", rule.clone()), 0, &[]);
    finds(for_kind("", "Secret", rule), 1, &["liftable-condition"]);
}

#[test]
fn each_operator_needs_a_type_that_it_can_test() {
    for (condition, code, words) in [
        (
            json!({"path": "spec.size", "matches": "1*"}),
            "wrong-type",
            "a glob matches only a string",
        ),
        (
            json!({"path": "spec.zones", "matches": "a*"}),
            "wrong-type",
            "write spec.zones[*]",
        ),
        (
            json!({"path": "spec.zones", "above": 1}),
            "wrong-type",
            "has no order",
        ),
        (
            json!({"path": "spec.disk", "sameAs": {"path": "spec.zones"}}),
            "wrong-type",
            "write spec.zones[*]",
        ),
        (
            json!({"path": "spec.disk", "sameAs": {"path": "spec.size"}}),
            "wrong-type",
            "of the same type",
        ),
        (
            json!({"path": "spec.disk", "above": 1}),
            "no-order",
            "add compare",
        ),
        (json!({"path": TIER, "above": 1}), "no-order", "add compare"),
        (
            json!({"path": "spec.size", "above": {"path": "spec.disk"}}),
            "no-order",
            "spec.disk is a string",
        ),
        (
            json!({"path": "spec.zones[*]", "in": 1}),
            "unquoted-value",
            "in quotes",
        ),
    ] {
        finds(when_widget(condition), 1, &[code]).gives(1, &[words]);
    }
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
        finds(when_widget(condition), 0, &[]);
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
    finds(since("version", "1.2"), 1, &["image-version"]).gives(1, &["imageVersion", "app:1.2"]);
    finds(since("imageVersion", "app:1.2"), 0, &[]);
}
