//! `check --live`: the requests that it sends to a cluster, and how it uses the responses.

use std::sync::atomic::{AtomicUsize, Ordering};

use field_guard_testkit::request::widget;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Response, WIDGETS};
use crate::support::{Table, TestDir, policy_document};

const LIVE: &str = "check policy.yaml --live --new new.yaml --field-manager kubectl";
const W: &str = "/apis/example.com/v1/namespaces/dev/widgets/w";

fn dir_with(rule: Value, incoming: &[Value]) -> TestDir {
    let dir = TestDir::with_rule(rule);
    dir.write("new.yaml", Value::from(incoming).to_string());
    dir
}

fn with_a(a: u8) -> Value {
    widget(json!({"spec": {"a": a}}))
}

fn named(name: &str, spec: Value) -> Value {
    widget(json!({"metadata": {"name": name}, "spec": spec}))
}

#[test]
fn the_dry_run_result_is_checked_and_reported_at_the_files_lines() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let file = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, resourceVersion: '1'}\nspec:\n  a: 2\n";
    dir.write("new.yaml", file);
    let stored = widget(json!({"spec": {"a": 1, "fromAnother": 1}}));
    let cluster = MockCluster::start(&dir, &[(W, stored)], |_| None);
    let run = dir.run(&format!("{LIVE} -o github"));
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    ::error file=new.yaml,line=5,title=field-guard%3A r::UPDATE Widget dev/w: denied: spec.a is create-only: cannot change 1 to 2 (new.yaml:5)
    1 request: 1 denied
    ");

    let apply = cluster.requests().pop().unwrap();
    assert!(apply.has("force=false") && apply.has("fieldManager=kubectl"));
    assert_eq!(apply.body, with_a(2));
}

#[test]
fn the_user_is_the_clusters_unless_another_is_impersonated() {
    let exception = json!({"name": "e", "groups": ["mine"], "action": "allow"});
    let dir = dir_with(
        json!({"createOnly": "spec", "exceptions": [exception]}),
        &[with_a(2)],
    );
    let cluster = MockCluster::start(&dir, &[(W, with_a(1))], |_| None);
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      exception: r/e
    1 request: 1 admitted
    ");
    dir.run(&format!("{LIVE} --as bob")).exits_with(1);
    dir.run(&format!("{LIVE} --as eve --as-group mine"))
        .exits_with(0);
    let [.., read, apply] = &cluster.requests()[..] else {
        panic!("too few requests");
    };
    assert!(apply.has("impersonate-user: eve") && apply.has("impersonate-group: mine"));
    assert!(!read.has("impersonate-user: eve"));

    let _old_cluster = MockCluster::start(&dir, &[(W, with_a(1))], |request| {
        (request.method == "POST").then(|| Response::failure(404, "no such resource"))
    });
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
    1 request: 1 denied
    ----- stderr -----
    note: the cluster does not say who the user is, so POLICY sees a user with no name; give --as
    ");
}

#[test]
fn a_cluster_denial_is_reported_with_the_policys_own() {
    let mut table = Table::default();
    for (code, message) in [
        (422, "Widget \"w\" is invalid: too large"),
        (403, "widgets \"w\" is forbidden: exceeded quota: q"),
        (400, "admission webhook \"other\" denied the request: no"),
        (500, "admission webhook \"other\" denied the request: no"),
    ] {
        let dir = dir_with(json!({"createOnly": "spec"}), &[with_a(2)]);
        let fields = json!({"f:spec": {"f:a": {}}});
        let applied = json!({"manager": "kubectl", "operation": "Apply", "fieldsV1": fields});
        let metadata = json!({"uid": "1", "managedFields": [applied]});
        let stored = widget(json!({"metadata": metadata, "spec": {"a": 1, "fromAnother": 1}}));
        let _cluster = MockCluster::start(&dir, &[(W, stored)], move |request| {
            let answer =
                Response::failure(code, message).with_header(r#"Warning: 299 - "it is \"old\"""#);
            request.is_apply().then_some(answer)
        });

        table.add(format!("{code}, {message}"), dir.run(LIVE).exits_with(1));
    }
    assert_snapshot!(table);
}

#[test]
fn secrets_are_redacted_in_server_messages() {
    let secret = |key: &str, values: Value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, key: values});
    let incoming = secret(
        "stringData",
        json!({"a": "new \"pass\"", "b": "correct-horse-battery", "pin": 4711}),
    );
    let dir = dir_with(json!({"createOnly": "spec"}), &[incoming]);
    let stored = [(
        "/api/v1/namespaces/dev/secrets/s",
        secret("data", json!({"a": "aHVudGVyMg=="})),
    )];
    let values =
        r#"hunter2 aHVudGVyMg== new "pass" new \"pass\" bmV3ICJwYXNzIg== correct-hor 4711"#;
    let mut table = Table::default();
    for (start, code, exit_code) in [
        ("admission webhook \"x\" denied the request:", 400, 1),
        ("broken:", 501, 2),
    ] {
        let _cluster = MockCluster::start(&dir, &stored, move |request| {
            let answer = Response::failure(code, &format!("{start} {values}"));
            request
                .is_apply()
                .then(|| answer.with_header("Warning: 299 - \"was hunter2\""))
        });
        for format in ["text", "json"] {
            let run = dir
                .run(&format!("{LIVE} -o {format}"))
                .exits_with(exit_code);
            table.add(format!("{code} -o {format}"), &run);
            for part in ["hunter2", "aHVud", "pass", "bmV3", "correct", "4711"] {
                assert!(!format!("{run:?}").contains(part), "{part} in {run:?}");
            }
        }
    }
    assert_snapshot!(table);
}

#[test]
fn each_other_object_is_read_once_and_given_ones_win() {
    let reference = json!({"path": "spec.secret", "targets": [{"apiVersion": "v1", "kind": "Secret"}], "required": true});
    let selector = json!({"matchExpressions": [{"key": "env", "operator": "Exists"}]});
    let grant = json!([{"apiVersion": "v1", "kind": "Secret"}]);
    let policy = policy_document(
        json!({"references": [reference]}),
        json!({"namespaceSelector": selector, "contextAwareResources": grant}),
    );
    let secret = |name| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}});
    let mut incoming = vec![secret("incoming")];
    for (index, name) in ["stored", "stored", "lost", "lost", "given", "incoming"]
        .iter()
        .enumerate()
    {
        incoming.push(named(&format!("w{index}"), json!({"secret": name})));
    }
    let dir = dir_with(json!({}), &incoming);
    dir.write("policy.yaml", policy.to_string())
        .write("given.yaml", secret("given").to_string());
    let path = |name: &str| format!("/api/v1/namespaces/dev/secrets/{name}");
    let namespace = (
        "/api/v1/namespaces/dev",
        json!({"metadata": {"labels": {"env": "prod"}}}),
    );
    let objects = [namespace, (&path("stored"), secret("stored"))];
    let cluster = MockCluster::start(&dir, &objects, |_| None);
    assert_snapshot!(dir.run(&format!("{LIVE} --objects given.yaml")), @r#"
    exit_code: 1
    ----- stdout -----
    admitted CREATE Secret dev/incoming (new.yaml:1)
    admitted CREATE Widget dev/w0 (new.yaml:1)
    admitted CREATE Widget dev/w1 (new.yaml:1)
    denied   CREATE Widget dev/w2 (new.yaml:1)
      deny: r: spec.secret: Secret "lost" not found in namespace "dev"
    denied   CREATE Widget dev/w3 (new.yaml:1)
      deny: r: spec.secret: Secret "lost" not found in namespace "dev"
    admitted CREATE Widget dev/w4 (new.yaml:1)
    admitted CREATE Widget dev/w5 (new.yaml:1)
    7 requests: 5 admitted, 2 denied
    "#);
    let paths = [
        path("stored"),
        path("lost"),
        path("given"),
        objects[0].0.into(),
    ];
    assert_eq!(
        paths.map(|path| cluster.requests_for(&path).len()),
        [1, 1, 0, 1]
    );

    let _unlabelled = MockCluster::start(&dir, &[(objects[0].0, json!({}))], |_| None);
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Secret dev/incoming (new.yaml:1)
    admitted CREATE Widget dev/w0 (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    admitted CREATE Widget dev/w1 (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    admitted CREATE Widget dev/w2 (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    admitted CREATE Widget dev/w3 (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    admitted CREATE Widget dev/w4 (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    admitted CREATE Widget dev/w5 (new.yaml:1)
    7 requests: 7 admitted
    ");
    let _forbidding = MockCluster::start(&dir, &objects, |request| {
        (request.path.ends_with("/stored")).then(|| Response::failure(403, "forbidden"))
    });
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 2
    ----- stderr -----
    error: http://127.0.0.1:[PORT]: cannot read Secret dev/stored: the cluster responded with 403: forbidden
    ");
}

#[test]
fn a_concurrent_write_is_not_taken_for_ours() {
    let at = |version: &str, a: u8| {
        widget(json!({"metadata": {"resourceVersion": version}, "spec": {"a": a}}))
    };
    let dir = dir_with(json!({"createOnly": "spec.a"}), &[widget(json!({}))]);
    let reads = AtomicUsize::new(0);
    let _cluster = MockCluster::start(&dir, &[(W, at("2", 2))], move |request| {
        let is_first = request.path == W && reads.fetch_add(1, Ordering::Relaxed) == 0;
        is_first.then(|| Response::ok(at("1", 1)))
    });
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ");
}

#[test]
fn a_generated_name_is_created() {
    let object = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"generateName": "w-"}, "spec": {"a": 1}});
    let dir = dir_with(json!({"forbidden": "spec.a"}), &[object.clone(), object]);
    let cluster = MockCluster::start(&dir, &[], |_| None);
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Widget dev/w- (new.yaml:1)
      deny: r: spec.a is forbidden: cannot set it to 1
    denied   CREATE Widget dev/w- (new.yaml:1)
      deny: r: spec.a is forbidden: cannot set it to 1
    2 requests: 2 denied
    ");
    assert_eq!(cluster.requests_for(WIDGETS).len(), 2);
}

#[test]
fn ciphertext_is_not_sent_and_nothing_to_judge_is_an_error() {
    let encrypted =
        json!({"spec": {"a": "ENC[AES256_GCM,data:AA==,type:int]"}, "sops": {"version": "3"}});
    let dir = dir_with(json!({"createOnly": "spec"}), &[widget(encrypted)]);
    let cluster = MockCluster::start(&dir, &[(W, with_a(1))], |_| None);
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: cannot be judged: rule r guards spec.a, which is encrypted with SOPS and may have changed; give the decrypted files
      note: checked offline, since it is encrypted with SOPS
      note: values that are encrypted with SOPS cannot be compared, so these may have changed, and are not checked: spec.a
    1 request: 1 denied
    ----- stderr -----
    note: new.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    ");
    assert!(!cluster.requests().iter().any(|request| request.is_apply()));
    let run = dir.write("new.yaml", "").run(LIVE);
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml: neither --old nor --new has an object, perhaps because rendering failed or every file was skipped; if that is intended, use --allow-empty
    ");
}

#[test]
fn environment_values_are_redacted_in_server_messages() {
    let with_password = |value: &str| {
        let container = json!({"name": "a", "env": [{"name": "PASSWORD", "value": value}]});
        widget(json!({"spec": {"containers": [container]}}))
    };
    let dir = dir_with(
        json!({"createOnly": "spec.a"}),
        &[with_password("second-secret")],
    );
    let stored = [(W, with_password("first-secret"))];
    let _cluster = MockCluster::start(&dir, &stored, |request| {
        let message =
            "admission webhook \"x\" denied the request: PASSWORD: first-secret, second-secret";
        request.is_apply().then(|| Response::failure(400, message))
    });
    let mut table = Table::default();
    for format in ["text", "json", "github"] {
        let run = dir.run(&format!("{LIVE} -o {format}"));
        let run = run.exits_with(1);
        table.add(format.to_string(), &run);
        assert!(!run.stdout.contains("-secret"), "{run}");
    }
    assert_snapshot!(table);
}
