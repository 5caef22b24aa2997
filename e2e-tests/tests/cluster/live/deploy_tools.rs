//! `check --live` removes what the deployment tool would remove, and nothing else.

use std::fs;
use std::slice::from_ref;

use field_guard_e2e::command::{as_stream, manifest};
use serde_json::{Value, json};

use super::helpers::{apply, check, policy, with};
use crate::objects::{deployment, team_label, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// A field that `kubectl apply` wrote is removed if the manifest omits it, and others' fields stay.
pub fn client_side(cluster: &TestCluster) {
    for (group, kind, bare) in [
        ("apps", "Deployment", deployment("plain", "app:1")),
        ("example.com", "Widget", widget("plain")),
    ] {
        // kubectl removes the whole map, with others' labels, if the manifest has no label left.
        let bare = with(bare, json!({"metadata": {"labels": {"ours": "kept"}}}));
        let labelled = with(bare.clone(), team_label("a"));
        cluster.admin.send("apply", &labelled).succeeds();
        let theirs = format!("label {kind} plain theirs=kept");
        cluster.admin.run(&theirs).succeeds();
        let rule = json!({"createOnly": ["metadata.labels", "spec"]});
        let settings = policy(cluster, group, kind, rule);

        let same = check(cluster, from_ref(&labelled), "policy.yaml", 0, &[]);
        assert!(!same.contains("note"), "{same}");
        let texts = ["deny: r: metadata.labels.team"];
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
    check(cluster, &[misspelled], "", 1, &["hots"]);
    let invalid = probed(json!({"tcpSocket": {"port": 99_999}}));
    check(cluster, &[invalid], "", 1, &["must be between 1 and 65535"]);
    let by_tcp = probed(json!({"tcpSocket": {"port": 80}}));
    check(cluster, from_ref(&by_tcp), "", 0, &["admitted UPDATE"]);
    cluster.admin.send("apply", &by_tcp).succeeds();
}

/// Helm 3 keeps no record in the object, so its fields are found through `managedFields`.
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
    let texts = ["deny: r: metadata.labels.team"];
    check(cluster, from_ref(&bare), flags, 1, &texts);
    check(cluster, from_ref(&bare), "policy.yaml", 1, &texts);
    let hint = ["give the --tool or the --field-manager that writes them"];
    check(
        cluster,
        &[bare],
        "policy.yaml --field-manager other",
        0,
        &hint,
    );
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

/// A conflict is a denial, unless the apply is forced.
pub fn conflicts(cluster: &TestCluster) {
    let conflict = [
        r#".image is owned by the field manager "kubectl-set""#,
        "--force-conflicts",
    ];
    for (manager, always_forces) in [("helm", false), ("kustomize-controller", true)] {
        let with_image = |image| [deployment(manager, image)];
        apply(cluster, manager, &with_image("app:1")[0]);
        let set = format!("set image deployment/{manager} app=app:2");
        cluster.admin.run(&set).succeeds();
        for flags in [format!("--field-manager {manager}"), String::new()] {
            check(cluster, &with_image("app:2"), &flags, 0, &[]);
            if always_forces {
                check(cluster, &with_image("app:3"), &flags, 0, &[]);
            } else {
                check(cluster, &with_image("app:3"), &flags, 1, &conflict);
            }
        }
        check(cluster, &with_image("app:3"), "--force-conflicts", 0, &[]);
        let unforced = format!("apply --server-side --field-manager={manager}");
        assert!(
            !cluster
                .admin
                .send(&unforced, &with_image("app:3")[0])
                .succeeded
        );
    }
}

/// The apply fails on a conflict before an installed policy could revert the field.
pub fn conflict_under_a_revert(cluster: &TestCluster) {
    apply(cluster, "helm", &deployment("contested", "app:1"));
    cluster
        .admin
        .run("set image deployment/contested app=app:2")
        .succeeds();
    let rule = json!({"createOnly": ["spec.template"], "action": "revert"});
    let settings = policy(cluster, "apps", "Deployment", rule);
    cluster.with_policies(&manifest("live", &settings, WITH_CRDS), || {
        let incoming = [deployment("contested", "app:3")];
        check(cluster, &incoming, "", 1, &["kubectl-set"]);
        check(cluster, &incoming, "--force-conflicts", 0, &["reverted"]);
    });
}

/// An object that is only in `--old` is deleted, in a dry-run that installed policies see too.
pub fn deletions(cluster: &TestCluster) {
    let (staying, dropped) = (widget("staying"), widget("dropped"));
    apply(cluster, "helm", &dropped);
    let old = as_stream(&[dropped, widget("already-gone")]);
    fs::write(cluster.api.folder().join("old.yaml"), old).unwrap();
    let incoming = from_ref(&staying);
    let output = check(
        cluster,
        incoming,
        "--old old.yaml",
        0,
        &["admitted DELETE Widget"],
    );
    assert!(!output.contains("already-gone"), "{output}");
    cluster.admin.run("get widget dropped").succeeds();

    let settings = policy(
        cluster,
        "example.com",
        "Widget",
        json!({"denyDelete": true}),
    );
    check(
        cluster,
        incoming,
        "policy.yaml --old old.yaml",
        1,
        &["deny: r:"],
    );
    cluster.with_policies(&manifest("live", &settings, WITH_CRDS), || {
        check(cluster, incoming, "--old old.yaml", 1, &["deny: cluster:"]);
        // The annotation counts on the stored object, although the old manifest lacks it.
        let keep = "annotate widget dropped helm.sh/resource-policy=keep";
        cluster.admin.run(keep).succeeds();
        check(
            cluster,
            incoming,
            "--old old.yaml",
            0,
            &["stays in the cluster"],
        );
    });
}

/// Argo CD's `Replace=true` is a PUT, as `kubectl replace` sends it, which a Job refuses.
pub fn replacement_by_put(cluster: &TestCluster) {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "c", "image": "a:1"}]});
    let job = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": "put", "namespace": widget("any")["metadata"]["namespace"]},
        "spec": {"template": {"spec": pod}},
    });
    let options = json!({"argocd.argoproj.io/sync-options": "Replace=true"});
    for (object, is_replaceable) in [(job, false), (deployment("put", "app:1"), true)] {
        let object = with(object, json!({"metadata": {"annotations": options}}));
        cluster.admin.send("create", &object).succeeds();
        let code = i32::from(!is_replaceable);
        let output = check(cluster, from_ref(&object), "--tool argocd", code, &[]);
        assert_eq!(output.contains("told to replace it"), !is_replaceable);
        check(cluster, from_ref(&object), "--tool kubectl", 0, &[]);
        assert_eq!(
            cluster.admin.send("replace", &object).succeeded,
            is_replaceable
        );
    }
}
