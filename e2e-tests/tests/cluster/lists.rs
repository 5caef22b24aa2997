//! `anyObject` and `noObject`, installed from `manifest`'s output, and predicted by `check --live`.

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster, manifest};
use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::objects::{deployment, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("each choice of namespace", namespaces),
    Scenario::new("a cluster-scoped kind, and one that is missing", scopes),
    Scenario::new(
        "the last object stays, and a terminating one counts",
        last_object,
    ),
    Scenario::new("a revert under a list", revert),
    Scenario::new("check --live lists the cluster", live_check),
    Scenario::new("a list that RBAC forbids is never answered", forbidden_list)
        .needs(Prerequisite::Program("policy-server")),
];

fn settings(mut rule: Value) -> Value {
    (rule["name"], rule["apiGroups"], rule["kinds"]) =
        ("r".into(), "example.com".into(), "Widget".into());
    json!({"rules": [rule]})
}

fn undeletable_when(condition: Value) -> Value {
    settings(json!({"denyDelete": true, "when": [condition]}))
}

/// The condition that some Deployment runs an image that is named after the Widget.
fn is_in_use(namespace: Value) -> Value {
    let image =
        json!({"path": "spec.template.spec.containers.image", "sameAs": {"path": "metadata.name"}});
    json!({"anyObject": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": namespace, "where": [image]}})
}

/// Creates a namespace with one Widget, and returns the dry-run of its deletion.
fn widget_in(cluster: &TestCluster, namespace: &str, name: &str) -> String {
    cluster.api.create_namespace(namespace);
    create(cluster, namespace, &widget(name));
    format!("delete widget {name} -n {namespace} --dry-run=server")
}

fn create(cluster: &TestCluster, namespace: &str, object: &Value) {
    cluster
        .admin
        .send(&format!("create -n {namespace}"), object)
        .succeeds();
}

/// Waits until a command is admitted or denied, since a watch tells policy-server of a change a moment
/// later.
pub fn wait_for_verdict(cluster: &TestCluster, command: &str, is_admitted: bool) {
    let has_verdict = || Ok(cluster.user.run(command).succeeded == is_admitted);
    wait_until(command, has_verdict).unwrap();
}

fn namespaces(cluster: &TestCluster) {
    let deletion = widget_in(cluster, "near", "shared");
    cluster.api.create_namespace("far");
    create(cluster, "far", &deployment("distant", "shared"));
    let far = json!({"spec": {"disk": "far"}});
    cluster
        .admin
        .patch("widget shared -n near", &far)
        .succeeds();

    for namespace in [json!("*"), json!("far"), json!({"path": "spec.disk"})] {
        let documents = manifest(
            "elsewhere",
            &undeletable_when(is_in_use(namespace)),
            WITH_CRDS,
        );
        cluster.with_lists(&documents, "deployments", || {
            let denial = cluster
                .user
                .run(&deletion)
                .is_denied("(because of 1 Deployment)");
            assert!(!denial.contains("distant"), "{denial}");
        });
    }
    let documents = manifest("here", &undeletable_when(is_in_use(Value::Null)), WITH_CRDS);
    cluster.with_lists(&documents, "deployments", || {
        cluster.user.run(&deletion).succeeds_silently();
        create(cluster, "near", &deployment("local", "shared"));
        wait_for_verdict(cluster, &deletion, false);
        cluster
            .user
            .run(&deletion)
            .is_denied(r#"(because of Deployment "local")"#);
        cluster
            .admin
            .run("delete deployment local -n near")
            .succeeds();
        wait_for_verdict(cluster, &deletion, true);
    });
}

fn scopes(cluster: &TestCluster) {
    let deletion = widget_in(cluster, "scopes", "scopes");
    let same_name = json!({"path": "metadata.name", "sameAs": {"path": "metadata.name"}});
    let namespace =
        json!({"anyObject": {"apiVersion": "v1", "kind": "Namespace", "where": [same_name]}});
    let documents = manifest("scoped", &undeletable_when(namespace), WITH_CRDS);
    cluster.with_lists(&documents, "namespaces", || {
        cluster
            .user
            .run(&deletion)
            .is_denied("(because of 1 Namespace)");
    });

    for api_version in ["example.com/v1", "nowhere.example.com/v1"] {
        let missing = json!({"anyObject": {"apiVersion": api_version, "kind": "Unicorn"}});
        let documents = manifest("missing", &undeletable_when(missing), WITH_CRDS);
        cluster.with_policies(&documents, || {
            cluster
                .user
                .run(&deletion)
                .is_denied("the kind is not installed");
        });
    }
}

fn last_object(cluster: &TestCluster) {
    let deletion = widget_in(cluster, "last", "first");
    let no_other = json!({"noObject": {"apiVersion": "example.com/v1", "kind": "Widget"}});
    let documents = manifest("last", &undeletable_when(no_other), WITH_CRDS);
    cluster.with_lists(&documents, "widgets", || {
        cluster
            .user
            .run(&deletion)
            .is_denied("there is no matching Widget");
        let mut second = widget("second");
        second["metadata"]["finalizers"] = json!(["example.com/hold"]);
        create(cluster, "last", &second);
        wait_for_verdict(cluster, &deletion, true);

        cluster
            .user
            .run("delete widget second -n last --wait=false")
            .succeeds_silently();
        cluster.user.run(&deletion).succeeds_silently();
        let no_finalizers = json!({"metadata": {"finalizers": null}});
        cluster
            .admin
            .patch("widget second -n last", &no_finalizers)
            .succeeds();
        wait_for_verdict(cluster, &deletion, false);
    });
}

fn revert(cluster: &TestCluster) {
    widget_in(cluster, "put-back", "held");
    create(cluster, "put-back", &deployment("holder", "held"));
    let rule =
        json!({"createOnly": "spec.disk", "action": "revert", "when": [is_in_use(Value::Null)]});
    let target = "widget held -n put-back";
    cluster.with_lists(
        &manifest("put-back", &settings(rule), WITH_CRDS),
        "deployments",
        || {
            let outcome = cluster
                .user
                .patch(target, &json!({"spec": {"disk": "b", "size": 3}}));
            outcome.warns("holder");
        },
    );
    let spec = cluster.user.get(target)["spec"].take();
    assert_eq!((&spec["disk"], &spec["size"]), (&json!("a"), &json!(3)));
}

fn live_check(cluster: &TestCluster) {
    widget_in(cluster, "checked", "used");
    create(cluster, "checked", &deployment("user", "used"));
    let write =
        |name: &str, text: String| fs::write(cluster.api.folder().join(name), text).unwrap();
    write(
        "lists.yaml",
        undeletable_when(is_in_use(Value::Null)).to_string(),
    );
    let check_with = |policy: &str, old: &[Value], new: &[Value]| {
        write("old.yaml", as_stream(old));
        write("new.yaml", as_stream(new));
        let arguments = format!(
            "check {policy} --live -n checked --old old.yaml --new new.yaml --allow-empty \
            --force-conflicts --field-manager deployer"
        );
        let output = in_cluster(&cluster.api, &arguments);
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let check = |old: &[Value], new: &[Value]| check_with("lists.yaml", old, new);

    let (code, printed) = check(&[widget("used")], &[]);
    assert!(
        code == Some(1) && printed.contains(r#"because of Deployment "user""#),
        "{printed}"
    );
    let (code, printed) = check(&[widget("used")], &[deployment("user", "another")]);
    assert_eq!(code, Some(0), "{printed}");
    let (code, printed) = check(&[widget("used"), deployment("user", "used")], &[]);
    assert!(
        code == Some(1) && printed.contains("depends on which goes first"),
        "{printed}"
    );

    // Once the policy is installed, it denies the dry run because of the Deployment as it is now.
    let installed = manifest(
        "checked",
        &undeletable_when(is_in_use(Value::Null)),
        WITH_CRDS,
    );
    cluster.with_lists(&installed, "deployments", || {
        let (old, moved) = ([widget("used")], [deployment("user", "another")]);
        let (code, printed) = check(&old, &moved);
        assert!(
            code == Some(0) && printed.contains("as it is now"),
            "{printed}"
        );
        assert_eq!(check(&old, &[deployment("user", "used")]).0, Some(1));
        let (code, printed) = check_with("", &old, &moved);
        assert!(
            code == Some(1) && printed.contains("cannot be judged"),
            "{printed}"
        );
        let (code, printed) = check_with("", &old, &[]);
        assert!(
            code == Some(1) && printed.contains("deny: cluster:"),
            "{printed}"
        );
    });
}

/// policy-server waits for a watch that it cannot start, so the API server's time-out decides.
fn forbidden_list(cluster: &TestCluster) {
    let deletion = widget_in(cluster, "unlisted", "w");
    let flags = [WITH_CRDS, &["--timeout=2"]].concat();
    let documents = manifest(
        "unlisted",
        &undeletable_when(is_in_use(Value::Null)),
        &flags,
    );
    cluster.with_policies(&documents, || cluster.user.run(&deletion).fails_to_call());
}
