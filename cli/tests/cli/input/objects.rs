//! Which documents are objects, and when there is too little to judge.

use field_guard_testkit::request::managed_by;
use insta::assert_snapshot;
use serde_json::json;

use super::{HEAD, dir, manifest};
use crate::support::{Table, TestDir};

#[test]
fn helms_pull_messages_are_skipped() {
    let preamble = "Pulled: example.com/web:1.0.2\nDigest: sha256:00\n---\n";
    let dir = dir();
    dir.write("old.yaml", manifest("w", 1))
        .write("new.yaml", format!("{preamble}{}", manifest("w", 2)));
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:4)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ----- stderr -----
    note: new.yaml:1: skipped, since it is what Helm prints before a chart
    ");
    let run = dir.write("new.yaml", "Error: chart not found\n").check("");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:1: not a Kubernetes object: apiVersion is missing or not a string
    ");
}

#[test]
fn equal_copies_are_one_object() {
    let dir = dir();
    let reordered = format!("spec: 1\n{HEAD}");
    dir.write("old.yaml", [manifest("w", 1), reordered].join("---\n"))
        .write(
            "new.yaml",
            [manifest("w", 1), manifest("w", 1)].join("---\n"),
        );
    assert_snapshot!(dir.check(""), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ");
    let copies = [("w", 1), ("x", 1), ("w", 2), ("x", 2)].map(|(name, spec)| manifest(name, spec));
    assert_snapshot!(dir.write("new.yaml", copies.join("---\n")).check(""), @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:11: Widget dev/w is also at new.yaml:1, and the two differ; check one environment at a time, or leave one out with --exclude
    error: new.yaml:16: Widget dev/x is also at new.yaml:6, and the two differ; check one environment at a time, or leave one out with --exclude
    ");
}

#[test]
fn the_items_of_a_typed_list_get_their_kind_from_it() {
    let item = json!({"metadata": {"name": "w", "namespace": "dev"}, "spec": 1});
    let crd = json!({"metadata": {"name": "widgets.example.com"}, "spec": {
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1"}],
    }});
    let list = |api_version, kind, item| {
        json!({"apiVersion": api_version, "items": [item], "kind": kind}).to_string()
    };
    let dir = dir();
    dir.write("old.yaml", list("example.com/v1", "WidgetList", &item))
        .write("new.yaml", manifest("w", 2))
        .write(
            "crds.json",
            list(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinitionList",
                &crd,
            ),
        );
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    assert_snapshot!(dir.check("--crd crds.json"), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget w (new.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    let run = dir.write("old.yaml", list("v1", "List", &item)).check("");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: old.yaml:1: not a Kubernetes object: apiVersion is missing or not a string
    ");
}

#[test]
fn items_make_a_list_only_if_they_are_objects() {
    let dir = dir();
    let item = manifest("w", 2).replace('\n', "\n  ");
    dir.write("old.yaml", manifest("w", 1)).write(
        "new.yaml",
        format!("apiVersion: v1\nkind: Bundle\nitems:\n- {item}"),
    );
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:4)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    let with_items = |size| format!("{HEAD}items:\n- name: a rather long name\n  size: {size}\n");
    let dir = TestDir::with_rule(json!({"createOnly": "items"}));
    let run = dir
        .write("old.yaml", with_items(1))
        .write("new.yaml", with_items(2))
        .check("-o github");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    ::error file=new.yaml,line=6,title=field-guard%3A r::UPDATE Widget dev/w: denied: items[0].size is create-only: cannot change 1 to 2 (new.yaml:6)
    1 request: 1 denied
    ");
}

#[test]
fn a_field_keeps_its_line_in_a_list_and_through_an_alias() {
    let blank_lines = "\n".repeat(300);
    let head = HEAD.replace('\n', "\n  ");
    let dir = dir();
    dir.write("old.yaml", format!("{HEAD}spec: {{}}\n")).write(
        "new.yaml",
        format!("---\nkind: List\nitems:\n- {head}x: &x\n    a: 1\n{blank_lines}  spec:\n    <<: *x\n    b: 1\n"),
    );
    assert_snapshot!(dir.check("-o github"), @"
    exit_code: 1
    ----- stdout -----
    ::error file=new.yaml,line=8,title=field-guard%3A r::UPDATE Widget dev/w: denied: spec.a is create-only: cannot set it to 1 (new.yaml:8)
    ::error file=new.yaml,line=311,title=field-guard%3A r::UPDATE Widget dev/w: denied: spec.b is create-only: cannot set it to 1 (new.yaml:311)
    1 request: 1 denied
    ");
}

#[test]
fn a_kind_that_is_nearly_right_is_bad_input() {
    let object = |api_version: &str, kind: &str| {
        format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n")
    };
    let cases = [
        object("apps/v1", "deployment"),
        object("Apps/v1", "Deployment"),
        object("v1", "Configmap"),
        object("example.com/v1", "widget"),
        object("a.io/v1", "Gadget") + &object("a.io/v1", "gadget"),
        object("apps/v1/", "Deployment"),
        object("'apps/v1 '", "Deployment"),
        object("apps/v1", "Deployment."),
    ];
    let dir = dir();
    let check = |text: String| {
        dir.write("new.yaml", text)
            .run("check policy.yaml --new new.yaml")
    };
    let mut table = Table::default();
    for text in cases {
        table.add(format!("{text:?}"), check(text).exits_with(2));
    }
    assert_snapshot!(table);
    assert_snapshot!(check(object("v1", "Deployment")), @r#"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Deployment a (new.yaml:2)
    1 request: 1 admitted
    ----- stderr -----
    note: new.yaml:2: Kubernetes has no kind "Deployment", so no rule for "Deployment.apps" matches it; check its apiVersion
    "#);
    assert_eq!(
        check(object("serving.knative.dev/v1", "Service"))
            .exits_with(0)
            .stderr,
        ""
    );
}

#[test]
fn a_run_with_no_object_fails_unless_that_is_allowed() {
    let dir = dir();
    dir.write("old.yaml", "")
        .write("new.yaml", "---\n# Source: a.yaml\n");
    let mut table = Table::default();
    for sides in [
        "--old old.yaml --new new.yaml",
        "--old old.yaml",
        "--new new.yaml",
    ] {
        table.add(
            sides.to_string(),
            dir.run(&format!("check policy.yaml {sides}")).exits_with(2),
        );
        table.add(
            format!("{sides} --allow-empty"),
            dir.run(&format!("check policy.yaml {sides} --allow-empty"))
                .exits_with(0),
        );
    }
    assert_snapshot!(table);
    assert_eq!(
        dir.check("--allow-empty -o json").stdout,
        format!("{:#}\n", json!({"allowed": true, "results": []}))
    );
    dir.write(
        "old.yaml",
        [manifest("w", 1), manifest("x", 1)].join("---\n"),
    );
    assert_snapshot!(dir.check(""), @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml: --new has no object, perhaps because rendering failed or every file was skipped; to delete everything in --old, use --allow-empty
    ");
    assert_snapshot!(dir.check("--allow-empty"), @"
    exit_code: 0
    ----- stdout -----
    admitted DELETE Widget dev/w (old.yaml:1)
    admitted DELETE Widget dev/x (old.yaml:6)
    2 requests: 2 admitted
    ----- stderr -----
    note: new.yaml contains no objects
    ");
    let run = dir.run("check policy.yaml --old old.yaml -o json");
    assert_eq!(run.stdout, format!("{:#}\n", run.json()));
}

#[test]
fn ownership_says_when_it_has_no_owners_to_judge() {
    let dir = TestDir::with_rule(json!({"ownership": "spec"}));
    let live = json!({"metadata": {"uid": "1"}});
    let notes = |dir: &TestDir| dir.check("-o json").json()["results"][0]["notes"].to_string();
    assert_snapshot!(notes(dir.write_update(live.clone(), json!({}))), @r#"["the stored object has no managedFields, so ownership finds nothing; kubectl get shows them only with --show-managed-fields"]"#);
    assert_snapshot!(dir.write_update(json!({}), json!({})).check(""), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ----- stderr -----
    note: the stored objects have no managedFields, so ownership finds nothing; kubectl get shows them only with --show-managed-fields
    ");

    let owners = [managed_by("helm", json!({"f:spec": {}}))];
    let owned = json!({"metadata": {"uid": "1", "managedFields": owners}});
    assert_eq!(notes(dir.write_update(owned, json!({}))), "[]");
    for rule in [
        json!({"createOnly": "spec"}),
        json!({"kinds": "Gadget", "ownership": "spec"}),
    ] {
        assert_eq!(
            notes(TestDir::with_rule(rule).write_update(live.clone(), json!({}))),
            "[]"
        );
    }
}
