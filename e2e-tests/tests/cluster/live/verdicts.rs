//! The verdicts of `check --live`, before and after a policy is installed.

use std::fs;

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use super::helpers::{apply, check, policy, run, with};
use crate::objects::{deployment, object, pod, service, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// A takeover is denied alike by the settings file and by the installed policy, and nothing is
/// written.
pub fn ownership(cluster: &TestCluster) {
    apply(cluster, "helm", &deployment("web", "app:1"));
    cluster
        .admin
        .run("scale deployment web --replicas=3")
        .succeeds();
    cluster
        .admin
        .run("set image deployment/web app=app:2")
        .succeeds();
    let before = cluster.admin.get("deployment web");
    let image = "spec.template.spec.containers[name=app]";
    let of_scale = "(Update, through scale)\n    spec.replicas\n";
    let of_set = format!("kubectl-set (Update)\n    {image}.image\n");
    run(
        cluster,
        "owners deploy/web",
        0,
        &["helm (Apply)\n    spec.selector\n", of_scale, &of_set],
    );

    let rule =
        json!({"ownership": [{"path": format!("{image}.image"), "ownedBy": ["kubectl-set"]}]});
    let settings = policy(cluster, "apps", "Deployment", rule);
    let takeover = deployment("web", "app:3");
    let harmless = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "labels": {"a": "b"}}});
    let verdicts = |denials: &[&str]| {
        let flags = "policy.yaml --field-manager helm";
        check(cluster, std::slice::from_ref(&takeover), flags, 1, denials);
        check(
            cluster,
            std::slice::from_ref(&harmless),
            "policy.yaml --field-manager labeller",
            0,
            &["admitted UPDATE"],
        );
    };
    verdicts(&[&format!("deny: r: {image}.image")]);
    cluster.with_policies(&manifest("live", &settings, &[]), || {
        verdicts(&[
            "deny: cluster: admission webhook",
            &format!("r: {image}.image"),
        ]);
        let for_real = "apply --server-side --force-conflicts --field-manager=helm";
        cluster.admin.send(for_real, &takeover).is_denied(image);
    });
    assert_eq!(cluster.admin.get("deployment web"), before);
}

/// The API server's own errors and warnings are reported as the cluster's.
pub fn refusals(cluster: &TestCluster) {
    let stored = deployment("refused", "app:1");
    apply(cluster, "kubectl", &stored);
    policy(cluster, "apps", "Deployment", json!({"createOnly": "spec"}));
    // Every default is the server's own.
    let same = check(
        cluster,
        std::slice::from_ref(&stored),
        "policy.yaml",
        0,
        &[],
    );
    assert!(!same.contains("note"), "{same}");
    let export = cluster.admin.get("deployment refused");
    check(cluster, &[export], "policy.yaml", 0, &[]);

    let labels = json!({"app": "other"});
    let moved = json!({"spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}});
    let texts = [
        "deny: cluster: spec.selector: Invalid value",
        "deny: r: spec.selector",
    ];
    check(
        cluster,
        &[with(stored.clone(), moved)],
        "policy.yaml",
        1,
        &texts,
    );
    let misspelled = with(stored, json!({"spec": {"replica": 1}}));
    check(
        cluster,
        &[misspelled],
        "",
        1,
        &["deny: cluster: spec.replica: field not declared"],
    );
    let mut bad_quantity = pod("bad-quantity");
    bad_quantity["spec"]["containers"][0]["resources"] = json!({"limits": {"cpu": "lots"}});
    check(cluster, &[bad_quantity], "", 1, &["quantities must match"]);
    let in_missing_namespace = with(widget("w"), json!({"metadata": {"namespace": "lost"}}));
    check(
        cluster,
        &[in_missing_namespace],
        "",
        1,
        &["namespaces \"lost\" not found"],
    );
    let old = json!({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "e"}});
    check(
        cluster,
        &[old],
        "",
        0,
        &["warned", "warn: cluster: v1 Endpoints is deprecated"],
    );
    let unknown = object("example.com/v1", "Gizmo", "g", json!({}));
    let texts = ["serves no Gizmo", "admitted CREATE Widget"];
    check(cluster, &[unknown, widget("known")], "", 1, &texts);
}

/// Control characters and line separators reach the API server unchanged.
pub fn unusual_characters(cluster: &TestCluster) {
    // YAML's escapes, since the file is YAML.
    let map = r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: odd}, data: {a: "\x7f \x85 \u2028 \U000E0041"}}"#;
    cluster
        .admin
        .send("create", &format!("---\n{map}"))
        .succeeds();
    policy(cluster, "", "ConfigMap", json!({"createOnly": "data"}));
    fs::write(cluster.api.folder().join("odd.yaml"), format!("---\n{map}")).unwrap();
    run(
        cluster,
        "check policy.yaml --live --new odd.yaml",
        0,
        &["admitted UPDATE"],
    );
}

/// A revert is reported whether the settings file or an installed policy makes it.
pub fn installed_revert(cluster: &TestCluster) {
    apply(cluster, "kubectl", &widget("kept"));
    let rule = json!({"createOnly": "spec.disk", "action": "revert"});
    let settings = policy(cluster, "example.com", "Widget", rule);
    let incoming = [with(widget("kept"), json!({"spec": {"disk": "b"}}))];
    check(
        cluster,
        &incoming,
        "policy.yaml",
        0,
        &["1 reverted", "revert: r: spec.disk"],
    );
    cluster.with_policies(&manifest("live", &settings, WITH_CRDS), || {
        let texts = [
            "1 reverted",
            "revert: cluster: r: spec.disk",
            "an installed policy reverts",
        ];
        check(cluster, &incoming, "policy.yaml", 0, &texts);
    });
}

/// A write that the API server refuses is admitted if a revert would make it valid.
pub fn rescue(cluster: &TestCluster) {
    let stored = with(service("rescued"), json!({"spec": {"clusterIP": "None"}}));
    apply(cluster, "kubectl", &stored);
    let rule = json!({"createOnly": "spec.clusterIP", "action": "revert"});
    let settings = policy(cluster, "", "Service", rule);
    let moved = with(stored, json!({"spec": {"clusterIP": "10.0.0.77"}}));
    check(cluster, std::slice::from_ref(&moved), "", 1, &["denied"]);
    let texts = ["1 reverted", "the cluster refuses this today"];
    check(
        cluster,
        std::slice::from_ref(&moved),
        "policy.yaml",
        0,
        &texts,
    );
    for beyond_rescue in [json!({"ports": [{"port": 0}]}), json!({"prots": []})] {
        let incoming = with(moved.clone(), json!({"spec": beyond_rescue}));
        check(
            cluster,
            &[incoming],
            "policy.yaml",
            1,
            &["deny: cluster: spec.p"],
        );
    }
    cluster.with_policies(&manifest("live", &settings, &[]), || {
        apply(cluster, "kubectl", &moved);
    });
}

/// No output shows a Secret's values, even where the API server's error quotes them.
pub fn secrets(cluster: &TestCluster) {
    let secret = |value: Value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "immutable": true, "stringData": {"key": value}});
    cluster
        .admin
        .send("apply", &secret("hunter2".into()))
        .succeeds();
    policy(
        cluster,
        "",
        "Secret",
        json!({"createOnly": ["data", "metadata"]}),
    );
    let texts = [
        check(
            cluster,
            &[secret("hunter3".into())],
            "policy.yaml -o json",
            1,
            &["field is immutable"],
        ),
        check(
            cluster,
            &[secret(998_877.into())],
            "policy.yaml",
            1,
            &[
                "deny: cluster: patch: json: cannot unmarshal",
                "stringData.key must be a string",
            ],
        ),
        run(
            cluster,
            "owners secrets -o json",
            0,
            &["kubectl-client-side-apply"],
        ),
    ];
    for value in ["hunter", "aHVudGVy", "998877"] {
        assert!(!texts.concat().contains(value), "{texts:#?}");
    }
}
