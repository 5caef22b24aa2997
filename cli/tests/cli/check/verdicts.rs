//! `check` on files: pairing objects, verdicts, and bad input.

use field_guard_testkit::request::{managed_by, widget};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Table, TestDir, policy_document};

fn with_a(value: u8) -> Value {
    json!({"spec": {"a": value}})
}

fn named(name: &str, value: u8) -> Value {
    widget(json!({"metadata": {"name": name}, "spec": {"a": value}}))
}

#[test]
fn the_verdict_and_each_violation_are_printed() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec", "message": "Make a new one."}));
    dir.write_update(with_a(1), json!({"spec": {"a": 2, "b": "x"}}));
    assert_snapshot!(dir.check(""), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
      deny: r: spec.b is create-only: cannot set it to "x"
      remedy: Make a new one.
    1 request: 1 denied
    "#);
    let run = dir
        .write_update(
            json!({}),
            json!({"spec": {"l": (0..12).collect::<Vec<_>>()}}),
        )
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.l[0] is create-only: cannot add 0
      deny: r: spec.l[1] is create-only: cannot add 1
      deny: r: spec.l[2] is create-only: cannot add 2
      deny: r: spec.l[3] is create-only: cannot add 3
      deny: r: spec.l[4] is create-only: cannot add 4
      deny: r: spec.l[5] is create-only: cannot add 5
      deny: r: spec.l[6] is create-only: cannot add 6
      deny: r: spec.l[7] is create-only: cannot add 7
      deny: r: spec.l[8] is create-only: cannot add 8
      deny: r: spec.l[9] is create-only: cannot add 9
      deny: r: spec.l[10] is create-only: cannot add 10
      deny: r: spec.l[11] is create-only: cannot add 11
      remedy: Make a new one.
    1 request: 1 denied
    ");
}

#[test]
fn a_revert_lists_the_values_that_it_restores() {
    let dir =
        TestDir::with_rule(json!({"createOnly": ["spec.net.cidr", "spec.b"], "action": "revert"}));
    dir.write_update(
        json!({"spec": {"net": {"cidr": "x", "mtu": 9}}}),
        json!({"spec": {"b": 1}}),
    );
    assert_snapshot!(dir.check(""), @r#"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Widget dev/w (new.yaml:1)
      revert: r: spec.b is create-only: cannot set it to 1
        takes out spec.b
      revert: r: spec.net.cidr is create-only: cannot remove "x"
        puts back spec.net.cidr: "x"
    1 request: 1 reverted
    "#);
}

#[test]
fn the_json_output_has_this_form() {
    let dir = TestDir::with_rule(
        json!({"createOnly": "spec", "exceptions": [{"name": "x", "users": "bot", "action": "revert"}]}),
    );
    assert_snapshot!(dir.write_update(with_a(1), with_a(2)).check("--as bot -o json"), @r#"
    exit_code: 0
    ----- stdout -----
    {
      "allowed": true,
      "results": [
        {
          "allowed": true,
          "apiVersion": "example.com/v1",
          "code": null,
          "exceptions": [
            "r/x"
          ],
          "kind": "Widget",
          "message": null,
          "name": "w",
          "namespace": "dev",
          "notes": [],
          "operation": "UPDATE",
          "source": {
            "file": "new.yaml",
            "line": 1
          },
          "verdict": "revert",
          "violations": [
            {
              "action": "revert",
              "path": "spec.a",
              "remedy": null,
              "restores": {
                "path": "spec.a",
                "value": "1"
              },
              "rule": "r",
              "text": "spec.a is create-only: cannot change 1 to 2"
            }
          ],
          "warnings": [
            "r: spec.a is create-only: cannot change 1 to 2 (reverted). The exception \"x\" applies."
          ]
        }
      ]
    }
    "#);
}

#[test]
fn a_secret_is_in_no_output() {
    let dir = TestDir::with_rule(
        json!({"apiGroups": "", "kinds": "Secret", "createOnly": "data", "action": "revert"}),
    );
    let secret = |value| json!({"apiVersion": "v1", "kind": "Secret", "data": {"a": value}});
    let mut table = Table::default();
    for flags in ["", "-o json"] {
        let run = dir
            .write_update(secret("hunter1"), secret("hunter2"))
            .check(flags)
            .exits_with(0);
        table.add(format!("check {flags}"), &run);
        assert!(!run.stdout.contains("hunter"), "{run:?}");
    }
    assert_snapshot!(table);
}

#[test]
fn objects_pair_across_folders_lists_and_standard_input() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec", "denyDelete": true}));
    let stored =
        json!({"kind": "List", "items": [named("same", 1), named("changed", 1), named("gone", 1)]});
    dir.write(
        "new/deep/b.yml",
        format!("---\n{}\n---\n{}\n", named("changed", 2), named("fresh", 1)),
    )
    .write("new/a.JSON", named("same", 1).to_string())
    .write(
        "new/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
    )
    .write("new/values.yaml", "replicas: 1\n")
    .write("new/README.md", "{{ not: [yaml")
    .write("new/.git/x.yaml", "{{ not: [yaml");
    let run = dir.run_with_input(
        "check policy.yaml --old - --new new -o json",
        &stored.to_string(),
    );
    assert_snapshot!(run.stderr, @"note: new/values.yaml:1: skipped, since it is not a Kubernetes object");
    let results = run.exits_with(1).json();
    let summary = |result: &Value| json!([result["operation"], result["name"], result["verdict"]]);
    let expected = json!([
        ["UPDATE", "same", "allow"],
        ["UPDATE", "changed", "deny"],
        ["CREATE", "fresh", "allow"],
        ["DELETE", "gone", "deny"]
    ]);
    assert_eq!(
        results["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(summary)
            .collect::<Value>(),
        expected
    );
}

#[test]
fn an_empty_old_file_gets_a_note() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let run = dir
        .write_update(with_a(1), with_a(2))
        .write("old.yaml", "")
        .check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ----- stderr -----
    note: old.yaml contains no objects
    ");
}

#[test]
fn objects_pair_across_versions_but_not_across_namespaces() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let run = dir
        .write_update(
            with_a(1),
            json!({"apiVersion": "example.com/v2", "spec": {"a": 2}}),
        )
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
      note: cannot be judged: rule r needs the stored object, which is in example.com/v1, as example.com/v2, and its CRD was not given; give it with --crd
    1 request: 1 denied
    ");
    let run = dir
        .write_update(with_a(1), json!({"metadata": {"namespace": "prod"}}))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    warned   CREATE Widget prod/w (new.yaml:1)
      warn: namespace: metadata.namespace: no update was checked, because --old and --new are in different namespaces; for example, the old Widget prod/w is in dev
      remedy: If they are the same objects, give their namespace with -n, here and when you render them.
    admitted DELETE Widget dev/w (old.yaml:1)
    2 requests: 1 admitted, 1 warned
    ");
}

#[test]
fn a_missing_namespace_is_filled_in_as_kubectl_would() {
    let dir = TestDir::with_rule(json!({"apiGroups": "", "kinds": "*", "createOnly": "spec"}));
    let pod = |namespace: Value, value: u8| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace}, "spec": {"a": value}});
    let run = dir
        .write_update(pod("default".into(), 1), pod(Value::Null, 2))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Pod default/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    let run = dir
        .write_update(pod("dev".into(), 1), pod(Value::Null, 2))
        .check("-n dev");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Pod dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}

#[test]
fn a_manifest_does_not_drop_what_the_server_keeps() {
    let dir = TestDir::with_rule(json!({"createOnly": "status", "ownership": "spec"}));
    let owners = [managed_by("helm", json!({"f:spec": {"f:a": {}}}))];
    dir.write_update(
        json!({"metadata": {"managedFields": owners}, "spec": {"a": 1}, "status": {"b": 1}}),
        with_a(1),
    );
    assert_snapshot!(dir.check(""), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ");
}

#[test]
fn users_groups_and_dry_runs_match_exceptions() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec", "exceptions": [
        {"name": "accounts", "groups": "system:serviceaccounts:ci", "action": "allow"},
        {"name": "sre", "users": "ada", "groups": "sre", "action": "warn"},
        {"name": "try", "dryRun": true, "action": "allow"},
    ]}));
    dir.write_update(with_a(1), with_a(2));
    dir.check("--as ada").exits_with(1);
    assert_snapshot!(dir.check("--as ada --as-group dev --as-group sre"), @"
    exit_code: 0
    ----- stdout -----
    warned   UPDATE Widget dev/w (new.yaml:1)
      warn: r: spec.a is create-only: this request changes 1 to 2
      exception: r/sre
    1 request: 1 warned
    ");
    assert_snapshot!(dir.check("--as system:serviceaccount:ci:deploy"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      exception: r/accounts
    1 request: 1 admitted
    ");
    assert_snapshot!(dir.check("--dry-run"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      exception: r/try
    1 request: 1 admitted
    ");
    assert_snapshot!(dir.check("--dry-run=server"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      exception: r/try
    1 request: 1 admitted
    ");
    dir.check("--dry-run=none").exits_with(1);
}

#[test]
fn references_find_incoming_and_given_objects() {
    let rule = json!({"references": [{"path": "spec.s", "required": true, "targets": [{"apiVersion": "v1", "kind": "Secret"}]}]});
    let dir = TestDir::with_rule(rule.clone());
    let (secret, user) = (
        widget(json!({"apiVersion": "v1", "kind": "Secret"})),
        widget(json!({"spec": {"s": "w"}})),
    );
    dir.write("secret.yaml", secret.to_string())
        .write("user.yaml", user.to_string())
        .write("both.yaml", format!("{user}{secret}"));
    assert_snapshot!(dir.run("check policy.yaml --new user.yaml"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Widget dev/w (user.yaml:1)
      deny: r: spec.s: Secret "w" not found in namespace "dev"
    1 request: 1 denied
    "#);
    assert_snapshot!(dir.run("check policy.yaml --new user.yaml --old secret.yaml"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Widget dev/w (user.yaml:1)
      deny: r: spec.s: Secret "w" not found in namespace "dev"
    admitted DELETE Secret dev/w (secret.yaml:1)
    2 requests: 1 admitted, 1 denied
    "#);
    dir.run("check policy.yaml --new user.yaml --objects secret.yaml")
        .exits_with(0);
    dir.run("check policy.yaml --new both.yaml").exits_with(0);
    dir.write("policy.yaml", policy_document(rule, json!({})).to_string());
    assert_snapshot!(dir.run("check policy.yaml --new both.yaml"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Widget dev/w (both.yaml:1)
      deny: r: spec.s: lookup failed: add {apiVersion: v1, kind: Secret} to the policy's contextAwareResources (for Secret "w")
    admitted CREATE Secret dev/w (both.yaml:1)
    2 requests: 1 admitted, 1 denied
    "#);
}

#[test]
fn a_policy_document_decides_what_is_sent_and_enforced() {
    let dir = TestDir::empty();
    dir.write_update(with_a(1), with_a(2)).write(
        "ns.yaml",
        "{apiVersion: v1, kind: Namespace, metadata: {name: dev}}",
    );
    let under = |action: &str, spec: Value| {
        dir.write(
            "policy.yaml",
            policy_document(json!({"createOnly": "spec", "action": action}), spec).to_string(),
        )
    };
    let webhook = |version: &str, operation: &str| json!([{"apiGroups": ["*"], "apiVersions": [version], "resources": ["*"], "operations": [operation]}]);
    let has_team = json!({"matchExpressions": [{"key": "team", "operator": "Exists"}]});

    under("deny", json!({})).check("").exits_with(1);
    let run = under("deny", json!({"rules": webhook("*", "CREATE")})).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its rules
    1 request: 1 admitted
    ");
    let run = under("deny", json!({"rules": webhook("v2", "UPDATE")})).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
      note: cannot be judged: the cluster would convert the object to v2 for rule r, and its CRD was not given; give it with --crd
    1 request: 1 denied
    ");
    under(
        "deny",
        json!({"rules": webhook("v2", "UPDATE"), "matchPolicy": "Exact"}),
    )
    .check("")
    .exits_with(0);
    let run = under("deny", json!({"objectSelector": has_team})).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its objectSelector
    1 request: 1 admitted
    ");
    let run = under("deny", json!({"namespaceSelector": has_team})).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
      note: p: its namespaceSelector is assumed to match; give the Namespace dev with --objects
    1 request: 1 denied
    ");
    let run = under("deny", json!({"namespaceSelector": has_team})).check("--objects ns.yaml");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its namespaceSelector
    1 request: 1 admitted
    ");
    let run = under("deny", json!({"mode": "monitor"})).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p is in monitor mode, and only logs: r: spec.a is create-only: cannot change 1 to 2.
    1 request: 1 admitted
    ");
    let run = under("revert", json!({})).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      revert: r: spec.a is create-only: cannot change 1 to 2
        puts back spec.a: 1
      deny: p reverts, but may not mutate, so policy-server rejects the request
    1 request: 1 denied
    ");
    let run = under("revert", json!({"mutating": true})).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Widget dev/w (new.yaml:1)
      revert: r: spec.a is create-only: cannot change 1 to 2
        puts back spec.a: 1
    1 request: 1 reverted
    ");

    let mut namespaced = policy_document(json!({"createOnly": "spec"}), json!({}));
    namespaced["kind"] = "AdmissionPolicy".into();
    for (namespace, code) in [("dev", 1), ("prod", 0)] {
        namespaced["metadata"]["namespace"] = namespace.into();
        dir.write("policy.yaml", namespaced.to_string())
            .check("")
            .exits_with(code);
    }
}

#[test]
fn five_thousand_pairs_are_all_judged() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let all = |value: fn(usize) -> u8| {
        (0..5000)
            .map(|n| format!("---\n{}\n", named(&format!("w{n}"), value(n))))
            .collect::<String>()
    };
    dir.write("old.yaml", all(|_| 0))
        .write("new.yaml", all(|n| u8::from(n % 5 == 0)));
    let run = dir.check("").exits_with(1);
    assert_snapshot!(run.stdout.lines().last().unwrap(), @"5000 requests: 4000 admitted, 1000 denied");
}

#[test]
fn bad_objects_and_requests_are_bad_input() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    dir.write_update(with_a(1), with_a(1));
    let run = dir
        .write(
            "new.yaml",
            "# a comment\nkind: Widget\nmetadata: {name: w}\n",
        )
        .check("");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:2: not a Kubernetes object: apiVersion is missing or not a string
    ");
    let run = dir
        .write(
            "new.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: 5\n",
        )
        .check("");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:4: not a Kubernetes object: metadata.name is missing or not a string
    ");
    let run = dir
        .write("new.yaml", format!("{}\n{}", named("w", 1), named("w", 2)))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:2: Widget dev/w is also at new.yaml:1, and the two differ; check one environment at a time, or leave one out with --exclude
    ");
    assert_snapshot!(dir.run("check policy.yaml --request old.yaml"), @"
    exit_code: 2
    ----- stderr -----
    error: old.yaml:1: not an AdmissionReview with a request
    ");
    let run = dir
        .write("r.json", r#"{"request": {"operation": "UPDATE"}}"#)
        .run("check policy.yaml --request r.json");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: r.json:1: cannot judge this request: request.object is missing
    ");
    assert_snapshot!(dir.run("check policy.yaml --new nowhere"), @"
    exit_code: 2
    ----- stderr -----
    error: nowhere: No such file or directory (os error [ERRNO])
    ");
    assert_snapshot!(dir.run("check old.yaml --new old.yaml"), @"
    exit_code: 2
    ----- stderr -----
    error: old.yaml: no field-guard settings, ClusterAdmissionPolicy or AdmissionPolicy found
    ");
    assert_snapshot!(dir.run("check policy.yaml --old - --new -"), @"
    exit_code: 2
    ----- stderr -----
    error: standard input: only one argument can read it
    ");
}

#[test]
fn objects_are_compared_as_the_api_server_would_store_them() {
    let dir = TestDir::with_rule(
        json!({"apiGroups": "*", "kinds": "*", "createOnly": ["spec", "status", "data"]}),
    );
    let secret =
        |key: &str, value: &str| json!({"apiVersion": "v1", "kind": "Secret", key: {"p": value}});
    dir.write_update(secret("data", "YQ=="), secret("stringData", "a"))
        .check("")
        .exits_with(0);
    let run = dir
        .write_update(secret("stringData", "a"), secret("stringData", "b"))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret dev/w (new.yaml:1)
      deny: r: data.p is create-only: cannot change <redacted> to <redacted>
    1 request: 1 denied
    ");
    dir.write_update(json!({"status": {"size": 3}}), json!({"status": {}}));
    dir.check("--crd @/tests/crds").exits_with(0);
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: status.size is create-only: cannot remove 3
    1 request: 1 denied
    ");

    let in_namespace = |namespace: Value, value: u8| json!({"metadata": {"namespace": namespace}, "spec": {"a": value}});
    let run = dir
        .write_update(
            in_namespace("default".into(), 1),
            in_namespace(Value::Null, 2),
        )
        .check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget default/w (new.yaml:1)
      deny: r: spec.a is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    dir.write_update(with_a(1), with_a(2)).write(
        "new.yaml",
        "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}",
    );
    assert_snapshot!(dir.check(""), @"
    exit_code: 0
    ----- stdout -----
    warned   CREATE Widget default/w (new.yaml:1)
      warn: namespace: metadata.namespace: no update was checked, because --old and --new are in different namespaces; for example, the old Widget default/w is in dev
      remedy: If they are the same objects, give their namespace with -n, here and when you render them.
    admitted DELETE Widget dev/w (old.yaml:1)
    2 requests: 1 admitted, 1 warned
    ----- stderr -----
    note: new.yaml:1: Widget default/w is not paired with any object; if it is the one in dev, give -n dev
    ");
}

#[test]
fn no_output_has_a_raw_invisible_character() {
    let name = "w\u{202e}\u{e0041}";
    let object = |value: &str| json!({"metadata": {"name": name}, "spec": {"a": value}});
    let dir = TestDir::with_rule(json!({"name": "r\u{2060}", "createOnly": "spec"}));
    dir.write_update(object("a"), object("a\u{ad}"));
    let mut table = Table::default();
    for flags in ["", "-o json"] {
        let run = dir.check(flags).exits_with(1);
        table.add(format!("check {flags}"), &run);
        assert!(run.stdout.is_ascii(), "{run:?}");
    }
    assert_snapshot!(table);
    assert_eq!(dir.check("-o json").json()["results"][0]["name"], name);
}
