//! No output of the command shows a Secret's data, an environment value, or what a rule redacts.
//!
//! Every such value here contains `hunter`.

use field_guard_testkit::request::widget_rule;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Response};
use crate::support::{CRD, Run, Table, TestDir, policy_document};

#[track_caller]
fn assert_hidden(run: &Run) {
    assert!(!run.to_string().contains("hunter"), "{run}");
}

/// Asserts a redacted denial in every output format, and returns the run that prints text.
#[track_caller]
fn assert_denied_without_values(dir: &TestDir, arguments: &str) -> Run {
    let check = |format: &str| {
        let command = format!("check {arguments} --old old.yaml --new new.yaml -o {format}");
        let run = dir.run(&command).exits_with(1);
        assert_hidden(&run);
        assert!(run.stdout.contains("<redacted>"), "{run}");
        run
    };
    for format in ["json", "github", "sarif"] {
        check(format);
    }
    check("text")
}

fn object(api_version: &str, kind: &str, key: &str, content: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "w", "namespace": "dev"}, key: content})
}

fn container(name: &str, password: &str) -> Value {
    json!({"name": name, "image": "i", "env": [{"name": "P", "value": password}]})
}

fn job(mut pod: Value) -> Value {
    pod["restartPolicy"] = "Never".into();
    object(
        "batch/v1",
        "Job",
        "spec",
        json!({"template": {"spec": pod}}),
    )
}

#[test]
fn the_built_in_rules_hide_environment_values() {
    let workloads: [fn(Value) -> Value; 3] = [
        job,
        |pod| object("v1", "Pod", "spec", pod),
        |pod| {
            let data = json!({"spec": {"template": {"spec": pod}}});
            object("apps/v1", "ControllerRevision", "data", data)
        },
    ];
    let app = container("a", "hunter1");
    for workload in workloads {
        for changed in [
            json!({"containers": [container("a", "hunter2")]}),
            json!({"containers": [app, container("b", "hunter2")]}),
            json!({"containers": [app], "initContainers": [container("b", "hunter2")]}),
        ] {
            let dir = TestDir::empty();
            dir.write(
                "old.yaml",
                workload(json!({"containers": [app]})).to_string(),
            );
            dir.write("new.yaml", workload(changed).to_string());
            let run = assert_denied_without_values(&dir, "");
            assert!(run.stdout.contains("env"), "{run}");
        }
    }
}

#[test]
fn the_built_in_rules_hide_what_the_policy_redacts() {
    let rule = json!({"apiGroups": "batch", "kinds": "Job", "denyDelete": true, "redactPaths": "spec.template.spec.containers.args"});
    let running =
        |argument| job(json!({"containers": [{"name": "a", "image": "i", "args": [argument]}]}));
    let dir = TestDir::with_rule(rule);
    dir.write("old.yaml", running("hunter1").to_string());
    dir.write("new.yaml", running("hunter2").to_string());
    let run = assert_denied_without_values(&dir, "policy.yaml --server-rules");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job dev/w (new.yaml:1)
      deny: job-template: spec.template.spec.containers[0].args[0] is create-only: cannot change <redacted> to <redacted>
      remedy: Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.
    1 request: 1 denied
    ");
}

#[test]
fn a_policys_own_rules_hide_environment_values() {
    let dir =
        TestDir::with_rule(json!({"apiGroups": "batch", "kinds": "Job", "createOnly": "spec"}));
    let with_password = |password| job(json!({"containers": [container("a", password)]}));
    dir.write("old.yaml", with_password("hunter1").to_string());
    dir.write("new.yaml", with_password("hunter2").to_string());
    let run = assert_denied_without_values(&dir, "policy.yaml");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job dev/w (new.yaml:1)
      deny: r: spec.template.spec.containers[0].env[0].value is create-only: cannot change <redacted> to <redacted>
    1 request: 1 denied
    ");
}

#[test]
fn a_crds_rule_hides_what_the_policy_redacts() {
    let validation =
        json!({"rule": "self == oldSelf", "messageExpression": "'it was ' + oldSelf.key"});
    let spec = json!({"type": "object", "properties": {"key": {"type": "string"}}, "x-kubernetes-validations": [validation]});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    let spec = json!({"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": versions});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "spec",
        spec,
    );

    let dir = TestDir::with_rule(json!({"denyDelete": true, "redactPaths": "spec.key"}));
    dir.write("crd.yaml", crd.to_string()).write_update(
        json!({"spec": {"key": "hunter1"}}),
        json!({"spec": {"key": "hunter2"}}),
    );
    let run = assert_denied_without_values(&dir, "policy.yaml --server-rules --crd crd.yaml");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: widgets.example.com: spec: cannot change spec.key from "<redacted>" to "<redacted>" (the CRD says: it was <redacted>)
      remedy: Keep the stored value, or delete the Widget and create it again.
    1 request: 1 denied
    "#);
}

#[test]
fn policies_that_are_checked_together_hide_each_others_values() {
    let mut redacting =
        policy_document(json!({"createOnly": "spec.key", "redact": true}), json!({}));
    redacting["metadata"]["name"] = "other".into();
    let showing = policy_document(json!({"createOnly": "spec"}), json!({}));
    let dir = TestDir::empty();
    dir.write("policy.yaml", format!("{showing}\n---\n{redacting}"))
        .write_update(
            json!({"spec": {"key": "hunter1"}}),
            json!({"spec": {"key": "hunter2"}}),
        );
    let run = assert_denied_without_values(&dir, "policy.yaml");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.key is create-only: cannot change <redacted> to <redacted>
      deny: r: spec.key is create-only: cannot change <redacted> to <redacted>
    1 request: 1 denied
    ");
}

#[test]
fn a_rule_that_judges_another_version_hides_the_value_too() {
    let rules = [
        json!({"name": "a", "apiVersions": "v1", "denyDelete": true, "redactPaths": "spec.size"}),
        json!({"name": "b", "apiVersions": "v1beta1", "createOnly": "spec.size"}),
    ];
    let dir = TestDir::empty();
    let run = dir
        .write(
            "policy.yaml",
            json!({"rules": rules.map(widget_rule)}).to_string(),
        )
        .write_update(json!({"spec": {"size": 71}}), json!({"spec": {"size": 72}}))
        .check(CRD);
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: b: spec.size is create-only: cannot change <redacted> to <redacted>
      note: cannot be judged: the cluster would convert the object to v1beta1 for rule b, and only the CRD's webhook can convert it; write the object in v1beta1
    1 request: 1 denied
    ");
}

#[test]
fn the_clusters_refusal_is_masked() {
    let widget = |password| {
        let spec = json!({"key": format!("hunter-key-{password}"), "containers": [container("a", password)]});
        object("example.com/v1", "Widget", "spec", spec)
    };
    let dir = TestDir::with_rule(json!({"denyDelete": true, "redactPaths": "spec.key"}));
    dir.write("new.yaml", widget("hunter2").to_string());
    let stored = [(
        "/apis/example.com/v1/namespaces/dev/widgets/w",
        widget("hunter1"),
    )];
    let _cluster = MockCluster::start(&dir, &stored, |request| {
        let message = r#"it is invalid: hunter1 hunter2 hunter-key-hunter1 "hunter…"#;
        request.is_apply().then(|| Response::failure(422, message))
    });
    let run = dir.run("check policy.yaml --live --new new.yaml");
    assert_hidden(&run);
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: cluster: it is invalid: <redacted> <redacted> <redacted> "<redacted>…
      remedy: Change the manifest as the cluster's message asks, or provide what it lacks first.
    1 request: 1 denied
    "#);
}

#[test]
fn a_failed_test_hides_the_values_that_it_compares() {
    let secret =
        json!({"apiGroups": "", "kinds": "Secret", "createOnly": "data", "action": "revert"});
    let widget = json!({"createOnly": "data", "action": "revert", "redactPaths": "data.key"});
    let mut table = Table::default();
    for (rule, api_version, kind) in [
        (secret, "v1", "Secret"),
        (widget, "example.com/v1", "Widget"),
    ] {
        for path in ["data.key", "data", "data.*"] {
            let case = json!({
                "name": "a",
                "stored": object(api_version, kind, "data", json!({"key": "hunter11"})),
                "mergePatch": {"data": {"key": "hunter22"}},
                "expect": {"verdict": "revert", "revertedTo": {path: "hunter33"}},
            });
            let dir = TestDir::with_rule(rule.clone());
            dir.write(
                "a.guard-test.yaml",
                json!({"policy": "policy.yaml", "cases": [case]}).to_string(),
            );
            let run = dir.run("test a.guard-test.yaml --junit junit.xml");
            assert_hidden(&run);
            table.add(format!("{kind} {path}"), run.exits_with(1));
            let junit = dir.read("junit.xml");
            assert!(
                junit.contains("redacted") && !junit.contains("hunter"),
                "{junit}"
            );
        }
    }
    assert_snapshot!(table);
}
