//! `check --live` removes what the deployment tool would remove, and nothing else.

use std::slice::from_ref;

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use super::helpers::{apply, check, policy, with};
use crate::objects::{deployment, team_label, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

const CLIENT_SIDE: &str = "it was applied client-side";

/// A field that `kubectl apply` wrote is removed if the manifest omits it, and others' fields stay.
pub fn client_side(cluster: &TestCluster) {
    for (group, kind, bare) in [
        ("apps", "Deployment", deployment("plain", "app:1")),
        ("example.com", "Widget", widget("plain")),
    ] {
        let labelled = with(bare.clone(), team_label("a"));
        cluster.admin.send("apply", &labelled).succeeds();
        let theirs = format!("label {kind} plain theirs=kept");
        cluster.admin.run(&theirs).succeeds();
        let rule = json!({"createOnly": ["metadata.labels", "spec"]});
        let settings = policy(cluster, group, kind, rule);

        let same = check(cluster, from_ref(&labelled), "policy.yaml", 0, &[]);
        assert!(!same.contains("note"), "{same}");
        let texts = ["deny: r: metadata.labels.team", CLIENT_SIDE];
        let removed = check(cluster, from_ref(&bare), "policy.yaml", 1, &texts);
        assert!(!removed.contains("theirs"), "{removed}");
        cluster.with_policies(&manifest("live", &settings, WITH_CRDS), || {
            cluster.admin.send("apply", &labelled).succeeds();
            cluster
                .admin
                .send("apply", &bare)
                .is_denied("metadata.labels.team");
        });
    }
}

/// A probe's handler can be swapped client-side. A server-side apply would keep the earlier
/// handler, and be refused for having two.
pub fn another_handler(cluster: &TestCluster) {
    let probed = |probe: Value| {
        let mut object = deployment("probed", "app:1");
        object["spec"]["template"]["spec"]["containers"][0]["livenessProbe"] = probe;
        object
    };
    let by_http = probed(json!({"httpGet": {"port": 80}}));
    cluster.admin.send("apply", &by_http).succeeds();
    let misspelled = probed(json!({"tcpSocket": {"port": 80, "hots": "a"}}));
    check(cluster, &[misspelled], "", 1, &["hots: field not declared"]);
    let invalid = probed(json!({"tcpSocket": {"port": 99_999}}));
    check(cluster, &[invalid], "", 1, &["must be between 1 and 65535"]);
    let by_tcp = probed(json!({"tcpSocket": {"port": 80}}));
    check(cluster, from_ref(&by_tcp), "", 0, &["admitted UPDATE"]);
    cluster.admin.send("apply", &by_tcp).succeeds();
}

/// Helm 3's fields are found by `--field-manager`, since it keeps no record in the object.
pub fn helm_client_side(cluster: &TestCluster) {
    let bare = deployment("patched", "app:1");
    let labelled = with(bare.clone(), team_label("a"));
    cluster
        .admin
        .send("create --field-manager=helm", &labelled)
        .succeeds();
    let rule = json!({"createOnly": ["metadata.labels", "spec"]});
    policy(cluster, "apps", "Deployment", rule);
    let flags = "policy.yaml --field-manager helm";
    check(cluster, &[labelled], flags, 0, &["admitted UPDATE"]);
    let texts = ["deny: r: metadata.labels.team", CLIENT_SIDE];
    check(cluster, from_ref(&bare), flags, 1, &texts);
    let hint = ["give the --field-manager that writes them"];
    check(cluster, &[bare], "policy.yaml", 0, &hint);
}

/// The labels and annotations that Helm adds by itself do not count as removed.
pub fn tool_metadata(cluster: &TestCluster) {
    let rendered = with(deployment("marked", "app:1"), team_label("a"));
    let tool_metadata = json!({"metadata": {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "dev"},
    }});
    apply(cluster, "helm", &with(rendered.clone(), tool_metadata));
    let rule = json!({"createOnly": ["metadata.labels", "metadata.annotations"]});
    policy(cluster, "apps", "Deployment", rule);
    let flags = "policy.yaml --field-manager helm";
    check(cluster, &[rendered], flags, 0, &["admitted UPDATE"]);
    let bare = [deployment("marked", "app:1")];
    let removed = check(cluster, &bare, flags, 1, &["metadata.labels.team"]);
    assert!(!removed.contains("managed-by"), "{removed}");
}

/// A conflict gets a note, unless the tool always forces its applies.
pub fn conflicts(cluster: &TestCluster) {
    let note = "it conflicts with the field manager kubectl-set, so without --force-conflicts";
    for (manager, always_forces) in [("helm", false), ("kustomize-controller", true)] {
        let with_image = |image| deployment(manager, image);
        apply(cluster, manager, &with_image("app:1"));
        let set = format!("set image deployment/{manager} app=app:2");
        cluster.admin.run(&set).succeeds();
        let is_noted = |incoming: Value| {
            let flags = format!("--field-manager {manager}");
            check(cluster, &[incoming], &flags, 0, &[]).contains(note)
        };
        assert!(!is_noted(with_image("app:2")));
        assert_eq!(is_noted(with_image("app:3")), !always_forces);
        let unforced = format!("apply --server-side --field-manager={manager}");
        assert!(
            !cluster
                .admin
                .send(&unforced, &with_image("app:3"))
                .succeeded
        );
    }
}
