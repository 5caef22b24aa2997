//! A request that `check` or `test` lacks the information to judge does not pass.

use field_guard_testkit::files::{self, yaml};
use field_guard_testkit::request::{managed_by, one_rule, widget, widget_rule};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::manifest::manifest;
use crate::support::{Run, Table, TestDir, policy_document};

fn sized(size: u8) -> Value {
    json!({"spec": {"size": size}})
}

fn in_version(version: &str, mut object: Value) -> Value {
    object["apiVersion"] = format!("example.com/{version}").into();
    object
}

/// A directory with these rules, and the Widget CRD with and without a conversion webhook.
fn dir_with(rules: &[Value]) -> TestDir {
    let rules: Vec<_> = rules.iter().cloned().map(widget_rule).collect();
    let mut crd = yaml(&files::read("cli/tests/cli/fixtures/widget-versions.yaml"));
    let dir = TestDir::empty();
    dir.write("policy.yaml", json!({"rules": rules}).to_string())
        .write("webhook.yaml", crd.to_string());
    crd["spec"]["conversion"] = json!({"strategy": "None"});
    dir.write("plain.yaml", crd.to_string());
    dir
}

/// Runs a test file with one case, whose stored object is a Widget of size 1.
fn run_case(dir: &TestDir, mut file: Value, mut case: Value) -> Run {
    (case["name"], case["stored"]) = ("c".into(), widget(sized(1)));
    (file["policy"], file["cases"]) = ("policy.yaml".into(), json!([case]));
    dir.write("a.guard-test.yaml", file.to_string())
        .run("test a.guard-test.yaml")
}

/// The rule as plain settings, and as the policies that `manifest` generates.
fn bare_and_installed(rule: &Value) -> [(&'static str, String); 2] {
    [
        ("settings", one_rule(rule.clone()).to_string()),
        ("policies", manifest(json!([rule]), "").stdout),
    ]
}

fn namespace(name: &str, env: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"env": env}}})
}

fn in_production() -> Value {
    let own =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    json!([{"object": own, "path": "metadata.labels.env", "in": ["production"]}])
}

#[test]
fn a_rule_applies_if_its_condition_reads_a_kind_that_was_not_given() {
    let dir = dir_with(&[json!({"when": in_production(), "createOnly": "spec.size"})]);
    dir.write_update(sized(1), sized(2));
    let result = dir.check("-o json").exits_with(1).json()["results"][0].take();
    assert_snapshot!(result["message"].as_str().unwrap(), @r#"r: spec.size is create-only: cannot change 1 to 2 (the condition on metadata.labels.env could not be decided: Namespace "dev" was not given; give it with --objects)."#);

    for (name, env, code) in [
        ("dev", "production", 1),
        ("dev", "test", 0),
        ("other", "production", 0),
    ] {
        dir.write("ns.yaml", namespace(name, env).to_string())
            .check("--objects ns.yaml")
            .exits_with(code);
    }
    let case = json!({"mergePatch": sized(2), "expect": "allow"});
    assert_snapshot!(run_case(&dir, json!({}), case), @r#"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      failed  c (a.guard-test.yaml:1)
        expected: allow
        got: deny
        request: UPDATE Widget dev/w
        deny: r: spec.size is create-only: cannot change 1 to 2 (the condition on metadata.labels.env could not be decided: Namespace "dev" was not given; give it under objects)
        note: a condition reads a Namespace that was not given, so the condition is undecided, and the rule applies; give it under objects
    1 case: 1 failed; 1 note; every rule and exception is reached
    "#);
}

#[test]
fn namespaces_in_the_change_say_nothing_about_other_namespaces() {
    let dir = dir_with(&[json!({"when": in_production(), "denyDelete": true})]);
    let other = namespace("other", "test");
    dir.write("new.yaml", other.to_string())
        .write("old.yaml", json!([other, widget(sized(1))]).to_string());
    assert_snapshot!(dir.check(""), @r#"
    exit_code: 1
    ----- stdout -----
    admitted UPDATE Namespace other (new.yaml:1)
    denied   DELETE Widget dev/w (old.yaml:1)
      deny: r: this object is protected: cannot delete it (the condition on metadata.labels.env could not be decided: Namespace "dev" was not given; give it with --objects)
      note: a condition reads a Namespace that was not given, so the condition is undecided, and the rule applies; give it with --objects
    2 requests: 1 admitted, 1 denied
    "#);
    let mut table = Table::default();
    for (env, code) in [("production", 1), ("test", 0)] {
        let deleted_too = json!([other, namespace("dev", env), widget(sized(1))]);
        let run = dir.write("old.yaml", deleted_too.to_string()).check("");
        table.add(format!("{env}, {code}"), run.exits_with(code));
    }
    assert_snapshot!("namespaces_in_the_change", table);
}

#[test]
fn a_condition_reads_its_object_in_the_version_that_it_names() {
    let other = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "other"});
    let when = json!([{"object": other, "path": "spec.size", "in": [9]}]);
    let dir = dir_with(&[json!({"when": when, "createOnly": "spec.size"})]);
    let given = json!({"metadata": {"name": "other"}, "spec": {"size": 3}});
    dir.write_update(sized(1), sized(2)).write(
        "other.yaml",
        widget(in_version("v1beta1", given)).to_string(),
    );
    dir.check("--objects other.yaml --crd plain.yaml")
        .exits_with(0);
    assert_snapshot!(dir.check("--objects other.yaml --crd webhook.yaml"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2 (the condition on spec.size could not be decided: Widget "other" was not given as example.com/v1)
    1 request: 1 denied
    "#);
}

#[test]
fn a_rule_for_another_version_applies_if_the_crd_has_no_webhook() {
    let rule = json!({"apiVersions": "v1beta1", "createOnly": "spec.size"});
    let dir = dir_with(std::slice::from_ref(&rule));
    let crds = json!({"crds": ["plain.yaml"]});
    let run = run_case(
        &dir,
        crds.clone(),
        json!({"mergePatch": sized(2), "expect": "deny"}),
    );
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  c
    1 case: 1 passed; every rule and exception is reached
    ");
    let harmless = json!({"spec": {"size": 1, "zone": "a"}});
    let mut table = Table::default();
    for (form, policy) in bare_and_installed(&rule) {
        dir.write("policy.yaml", policy);
        table.add(
            form.to_string(),
            dir.write_update(sized(1), sized(2))
                .check("--crd plain.yaml")
                .exits_with(1),
        );
        let run = dir
            .write_update(sized(1), harmless.clone())
            .check("--crd plain.yaml");
        table.add(format!("{form}: another field changes"), run.exits_with(0));
    }
    assert_snapshot!("conversion_without_webhook", table);
}

#[test]
fn a_revert_in_another_version_comes_before_every_denial() {
    let dir = dir_with(&[
        json!({"name": "grows", "createOnly": [{"path": "spec.size", "allow": ["increase"]}]}),
        json!({"apiVersions": "v1beta1", "createOnly": "spec.size", "action": "revert"}),
    ]);
    let expect = json!({"verdict": "revert", "revertedTo": {"spec.size": 1, "apiVersion": "example.com/v1"}});
    let case = json!({"mergePatch": sized(0), "expect": expect});
    run_case(&dir, json!({"crds": ["plain.yaml"]}), case).exits_with(0);
}

#[test]
fn a_rule_for_another_version_hides_what_the_others_redact() {
    let dir = dir_with(&[
        json!({"name": "hides", "denyDelete": true, "redactPaths": "spec.zone"}),
        json!({"apiVersions": "v1beta1", "createOnly": "spec"}),
    ]);
    let in_zone = |zone: &str| json!({"spec": {"zone": zone}});
    let run = dir
        .write_update(in_zone("first"), in_zone("second"))
        .check("--crd plain.yaml");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.zone is create-only: cannot change <redacted> to <redacted>
    1 request: 1 denied
    ");
}

#[test]
fn a_write_that_cannot_be_converted_does_not_pass() {
    let rule = json!({"apiVersions": "v1beta1", "createOnly": "spec.region"});
    let dir = dir_with(std::slice::from_ref(&rule));
    let case = |expect: &str| json!({"mergePatch": sized(2), "expect": expect});
    let mut table = Table::default();
    for expect in ["allow", "deny"] {
        table.add(
            format!("test, expect: {expect}"),
            run_case(&dir, json!({}), case(expect)).exits_with(1),
        );
    }
    for (form, policy) in bare_and_installed(&rule) {
        dir.write("policy.yaml", policy);
        dir.write_update(sized(1), sized(2));
        table.add(format!("{form}: no CRD"), dir.check("").exits_with(1));
        table.add(
            format!("{form}: a CRD with a conversion webhook"),
            dir.check("--crd webhook.yaml").exits_with(1),
        );
        table.add(
            format!("{form}: --allow-unjudged"),
            dir.check("--allow-unjudged").exits_with(0),
        );
        let report = dir.check("-o json").json();
        assert_eq!(
            report["results"][0]["unjudged"].as_array().unwrap().len(),
            1
        );
        table.add(
            format!("{form}: no change"),
            dir.write_update(sized(1), sized(1))
                .check("--quiet")
                .exits_with(0),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_rule_that_could_not_stop_the_write_needs_no_conversion() {
    for more in [
        json!({"action": "warn"}),
        json!({"namespaces": "prod"}),
        json!({"names": "other"}),
    ] {
        let mut rule = more;
        (rule["apiVersions"], rule["createOnly"]) = ("v1beta1".into(), "spec.region".into());
        dir_with(&[rule])
            .write_update(sized(1), sized(2))
            .check("")
            .exits_with(0);
    }
}

#[test]
fn with_a_rule_for_each_version_the_others_read_the_fields_as_written() {
    let dir = dir_with(&[
        json!({"name": "old", "apiVersions": "v1beta1", "createOnly": ["spec.region", "spec.id"]}),
        json!({"name": "new", "apiVersions": "v1", "createOnly": "spec.zone"}),
    ]);
    let run = dir.write_update(sized(1), sized(2)).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: the cluster would convert the object to v1beta1 for rule old; its fields were checked as written
    1 request: 1 admitted
    ");
    let run = dir
        .write_update(sized(1), json!({"spec": {"id": 1}}))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: old: spec.id is create-only: cannot set it to 1
      note: the cluster would convert the object to v1beta1 for rule old; its fields were checked as written
    1 request: 1 denied
    ");
}

#[test]
fn an_autoscaler_on_cpu_alone_is_converted() {
    let rule = json!({"apiGroups": "autoscaling", "kinds": "HorizontalPodAutoscaler", "createOnly": "spec.metrics"});
    let autoscaler = |max: u8, cpu: u8| {
        let spec = json!({"maxReplicas": max, "targetCPUUtilizationPercentage": cpu});
        json!({"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "spec": spec})
    };
    let mut with_more_metrics = autoscaler(3, 50);
    with_more_metrics["metadata"] =
        json!({"annotations": {"autoscaling.alpha.kubernetes.io/metrics": "[]"}});
    let dir = TestDir::with_rule(rule.clone());
    let mut table = Table::default();
    for (form, policy) in bare_and_installed(&rule) {
        dir.write("policy.yaml", policy);
        let check = |new| dir.write_update(autoscaler(3, 50), new).check("");
        check(autoscaler(4, 50)).exits_with(0);
        table.add(
            format!("{form}: the CPU target changes"),
            check(autoscaler(3, 60)).exits_with(1),
        );
        table.add(
            format!("{form}: other metrics are annotated"),
            check(with_more_metrics.clone()).exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_event_does_not_pass_a_rule_for_its_other_group() {
    let event =
        |reason: &str| json!({"apiVersion": "events.k8s.io/v1", "kind": "Event", "reason": reason});
    let run =
        TestDir::with_rule(json!({"apiGroups": "", "kinds": "Event", "createOnly": "reason"}))
            .write_update(event("a"), event("b"))
            .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Event dev/w (new.yaml:1)
      deny: cannot be judged: the cluster would convert the Event to v1 for rule r, and only the API server can convert it; write it as v1
    1 request: 1 denied
    ");
}

#[test]
fn a_stored_object_that_cannot_be_converted_does_not_pass() {
    let dir = dir_with(&[json!({"createOnly": "spec.size"})]);
    dir.write_update(sized(1), in_version("v1beta1", sized(1)));
    dir.check("--crd plain.yaml").exits_with(0);
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: cannot be judged: rule r needs the stored object, which is in example.com/v1, as example.com/v1beta1, and its CRD was not given; give it with --crd
    1 request: 1 denied
    ");
    assert_snapshot!(dir.check("--crd webhook.yaml"), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: cannot be judged: rule r needs the stored object, which is in example.com/v1, as example.com/v1beta1, and only the CRD's webhook can convert it; give the stored object as example.com/v1beta1
      note: the stored object is in v1, and only the CRD's webhook can convert it; its fields were read as those of v1beta1
    1 request: 1 denied
    ");
    let case = json!({"apply": widget(in_version("v1beta1", sized(1))), "expect": "allow"});
    assert_snapshot!(run_case(&dir, json!({}), case), @"
    exit_code: 1
    ----- stdout -----
    a.guard-test.yaml
      failed  c (a.guard-test.yaml:1)
        expected: a verdict
        got: cannot be judged: rule r needs the stored object, which is in example.com/v1, as example.com/v1beta1, and its CRD was not given; give it under crds
        request: UPDATE Widget dev/w
    not reached: rule r (policy.yaml:1): no case violates it
    1 case: 1 failed; 1 rule not reached
    ");

    dir_with(&[json!({"createOnly": "metadata.labels"})])
        .write_update(sized(1), in_version("v1beta1", sized(2)))
        .check("")
        .exits_with(0);
}

#[test]
fn a_change_of_an_owned_field_needs_the_owners_of_both_sides() {
    let exception = json!({"name": "tool", "users": "tool", "action": "allow"});
    let rule =
        json!({"ownership": [{"path": "spec.size", "ownedBy": "hpa"}], "exceptions": [exception]});
    let owned_by = |manager: &str, size: u8| {
        let owners = [managed_by(manager, json!({"f:spec": {"f:size": {}}}))];
        json!({"metadata": {"managedFields": owners}, "spec": {"size": size}})
    };
    let dir = TestDir::with_rule(rule.clone());
    let mut table = Table::default();
    for (form, policy) in bare_and_installed(&rule) {
        dir.write("policy.yaml", policy);
        for stored in [sized(1), owned_by("hpa", 1)] {
            dir.write_update(stored.clone(), sized(2));
            table.add(format!("{form}: {stored}"), dir.check("").exits_with(1));
            dir.check("--as tool").exits_with(0);
            dir.write_update(stored, json!({"spec": {"size": 1, "zone": "a"}}))
                .check("")
                .exits_with(0);
        }
        dir.write_update(owned_by("hpa", 1), owned_by("hpa", 2))
            .check("")
            .exits_with(0);
    }
    assert_snapshot!(table);
}

#[test]
fn a_namespace_on_only_one_side_gets_a_note() {
    let dir =
        TestDir::with_rule(json!({"apiGroups": "", "kinds": "ConfigMap", "createOnly": "data"}));
    let map = |namespace: Value, value: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace}, "data": {"a": value}});
    let mut table = Table::default();
    for (old, new) in [(json!("shop"), Value::Null), (Value::Null, json!("shop"))] {
        let label = format!("namespace {old} to {new}");
        dir.write_update(map(old, "a"), map(new, "b"));
        table.add(label.to_string(), dir.check("").exits_with(0));
        table.add(
            format!("{label}, -n shop"),
            dir.check("-n shop").exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_request_that_policy_server_would_refuse_for_its_size_fails() {
    let large = |size: u8| json!({"spec": {"size": size, "text": "x".repeat(1_100_000)}});
    let rule = json!({"createOnly": "spec.size", "action": "warn"});
    let dir = TestDir::with_rule(rule.clone());
    let run = dir.write_update(large(1), large(2)).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: the request is over policy-server's limit of 2 MiB, so policy-server rejects it
    1 request: 1 denied
    ");
    let mut table = Table::default();
    for (failure_policy, code) in [("Fail", 1), ("Ignore", 0)] {
        let policy = policy_document(rule.clone(), json!({"failurePolicy": failure_policy}));
        table.add(
            format!("failurePolicy: {failure_policy}"),
            dir.write("policy.yaml", policy.to_string())
                .check("")
                .exits_with(code),
        );
    }
    assert_snapshot!("oversized_request", table);
}

#[test]
fn a_policy_is_sent_a_kind_whose_plural_has_hyphens() {
    let rule = json!({"kinds": "BigWidget", "createOnly": "spec.size"});
    let webhook = json!({"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["big-widgets"], "operations": ["*"]});
    let big = |size: u8| json!({"kind": "BigWidget", "spec": {"size": size}});
    let run = TestDir::empty()
        .write(
            "policy.yaml",
            policy_document(rule, json!({"rules": [webhook]})).to_string(),
        )
        .write_update(big(1), big(2))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE BigWidget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}
