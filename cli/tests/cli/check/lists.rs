//! What `anyObject` and `noObject` find in the files.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, TestDir};

fn config_map(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "dev"}})
}

/// A Pod in `dev` that mounts a ConfigMap. The manifest leaves `restartPolicy` to its default.
fn pod_using(config_map: &str) -> Value {
    let spec = json!({
        "containers": [{"name": "app", "image": "app:1"}],
        "volumes": [{"name": "v", "configMap": {"name": config_map}}],
    });
    let metadata = json!({"name": "web", "namespace": "dev"});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

fn check_when(condition: Value, old: &[Value], new: &[Value], others: Option<&[Value]>) -> Run {
    let rule =
        json!({"apiGroups": "", "kinds": "ConfigMap", "denyDelete": true, "when": [condition]});
    let dir = TestDir::with_rule(rule);
    dir.write("old.yaml", list(old))
        .write("new.yaml", list(new));
    dir.write("others.yaml", list(others.unwrap_or_default()));
    dir.check(others.map_or("--allow-empty", |_| "--allow-empty --objects others.yaml"))
}

fn check(old: &[Value], new: &[Value], others: Option<&[Value]>) -> Run {
    let clauses = json!([
        {"path": "spec.volumes.configMap.name", "sameAs": {"path": "metadata.name"}},
        {"path": "spec.restartPolicy", "in": ["Always"]},
    ]);
    let in_use = json!({"anyObject": {"apiVersion": "v1", "kind": "Pod", "where": clauses}});
    check_when(in_use, old, new, others)
}

#[test]
fn a_list_finds_the_given_objects_with_their_defaults() {
    let run = check(&[config_map("a")], &[], Some(&[pod_using("a")]));
    assert_snapshot!(run.exits_with(1).stdout, @r#"
    denied   DELETE ConfigMap dev/a (old.yaml:1)
      deny: r: this object is protected: cannot delete it (because of Pod "web")
    1 request: 1 denied
    "#);
    check(&[config_map("a")], &[pod_using("a")], None).exits_with(1);
    check(&[config_map("a")], &[], Some(&[pod_using("b")])).exits_with(0);

    let mut elsewhere = pod_using("a");
    elsewhere["metadata"]["namespace"] = "prod".into();
    check(&[config_map("a")], &[], Some(&[elsewhere])).exits_with(0);
}

#[test]
fn a_deletion_sees_the_changes_own_updates() {
    let old = [config_map("a"), pod_using("a")];
    check(
        &old,
        &[config_map("b"), pod_using("b")],
        Some(&[pod_using("a")]),
    )
    .exits_with(0);
}

#[test]
fn with_nothing_given_a_list_is_undecided_and_an_empty_file_settles_it() {
    assert_snapshot!(check(&[config_map("a")], &[], None).exits_with(1).stdout, @"
    denied   DELETE ConfigMap dev/a (old.yaml:1)
      deny: r: this object is protected: cannot delete it (the condition on Pod objects could not be decided: none was given; give them with --objects)
      note: a condition lists Pod objects and none was given, so the condition is undecided, and the rule applies; give them with --objects, even if the list is empty
    1 request: 1 denied
    ");
    check(&[config_map("a")], &[], Some(&[])).exits_with(0);
}

#[test]
fn a_verdict_that_depends_on_the_order_of_deletions_cannot_be_judged() {
    let run = check(&[config_map("a"), pod_using("a")], &[], None);
    assert_snapshot!(run.exits_with(1).stdout, @r#"
    denied   DELETE ConfigMap dev/a (old.yaml:1)
      deny: cannot be judged: the change also deletes a Pod, and the verdict depends on which goes first; make the deletions in two steps. In one order it is denied: r: this object is protected: cannot delete it (because of Pod "web").
    admitted DELETE Pod dev/web (old.yaml:1)
    2 requests: 1 admitted, 1 denied
    "#);
    check(&[config_map("a"), pod_using("b")], &[], None).exits_with(0);

    let is_last = json!({"noObject": {"apiVersion": "v1", "kind": "ConfigMap"}});
    let both = [config_map("a"), config_map("b")];
    check_when(is_last.clone(), &both, &[], None).exits_with(1);
    check_when(is_last, &both, &both[..1], None).exits_with(0);
}

#[test]
fn a_namespace_from_the_flag_reaches_the_listed_objects() {
    let rule =
        json!({"denyDelete": true, "when": [{"anyObject": {"apiVersion": "v1", "kind": "Pod"}}]});
    let dir = TestDir::with_rule(rule);
    dir.write(
        "old.yaml",
        "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: dev}}",
    )
    .write(
        "new.yaml",
        "{apiVersion: v1, kind: Pod, metadata: {name: web}}",
    );
    let printed = dir.check("-n dev").exits_with(1).stdout;
    assert!(printed.contains(r#"because of Pod "web""#), "{printed}");
    dir.check("-n prod").exits_with(0);
}
