//! With an exception that reverts, derived settings revert the guarded values and no others.

use field_guard_testkit::crd_cases::sample;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::Derived;
use crate::support::TestDir;

/// Asserts that the settings, with the exception added, revert a patch of `spec` to this result.
#[track_caller]
fn assert_reverted(dir: &TestDir, settings: &str, stored: Value, spec: Value, reverted_to: Value) {
    let exception = r#"exceptions: [{name: put-back, users: ["*"], action: revert}]"#;
    let expect = json!({"verdict": "revert", "revertedTo": reverted_to});
    let case = json!({"name": "c", "user": "tool", "stored": stored, "mergePatch": {"spec": spec}, "expect": expect});
    dir.write("policy.yaml", format!("{settings}{exception}\n"))
        .write(
            "a.guard-test.yaml",
            json!({"policy": "policy.yaml", "cases": [case]}).to_string(),
        )
        .run("test a.guard-test.yaml")
        .exits_with(0);
}

fn container(name: &str, release: &str) -> Value {
    json!({"name": name, "image": format!("{name}:{release}"), "workingDir": format!("/{release}")})
}

fn pod(containers: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"containers": containers}})
}

#[test]
fn a_pods_containers_keep_their_new_images() {
    let dir = TestDir::empty();
    let settings = dir.run("derive Pod").stdout;
    let incoming = ["added", "a", "b"].map(|name| container(name, "2"));
    let result = json!({
        "spec.containers[0].image": "a:2", "spec.containers[0].workingDir": "/1",
        "spec.containers[1].image": "b:2", "spec.containers[1].workingDir": "/1",
    });
    let stored = pod(&[container("a", "1"), container("b", "1")]);
    assert_reverted(
        &dir,
        &settings,
        stored,
        json!({"containers": incoming}),
        result,
    );
}

#[test]
fn a_pods_containers_keep_their_order() {
    let (a, b) = (container("a", "1"), container("b", "1"));
    let dir = TestDir::empty();
    let run = dir
        .write("policy.yaml", dir.run("derive Pod").stdout)
        .write_update(pod(&[a.clone(), b.clone()]), pod(&[b, a]))
        .check("");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Pod dev/p (new.yaml:1)
      deny: pod-container-order: spec.containers[0].name is create-only: cannot change "a" to "b"
      deny: pod-container-order: spec.containers[1].name is create-only: cannot change "b" to "a"
      remedy: Keep the containers in their order, or delete the Pod and apply it again.
    1 request: 1 denied
    "#);
}

#[test]
fn the_items_of_a_keyed_list_keep_their_other_changes() {
    let size = json!({"type": "integer", "rule": "self == oldSelf"});
    let disks = json!({
        "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
        "items": {"required": ["name"], "properties": {"name": "string", "size": size, "tag": "integer"}},
    });
    let derived = Derived::from_spec(json!({"properties": {"disks": disks}}), "");
    let disk = |name: &str, size: u8, tag: u8| json!({"name": name, "size": size, "tag": tag});
    assert_reverted(
        &derived.dir,
        &derived.run.stdout,
        sample("s", json!({"disks": [disk("a", 1, 1), disk("b", 1, 1)]})),
        json!({"disks": [disk("b", 2, 2), disk("c", 2, 2), disk("a", 2, 2)]}),
        json!({"spec.disks": [disk("b", 1, 2), disk("c", 2, 2), disk("a", 1, 2)]}),
    );
}
