//! `--live` with other users and their rights, API discovery, and long lists.

use serde_json::json;

use super::helpers::{apply, check, policy, run, with};
use crate::objects::{object, widget};
use crate::test_cluster::TestCluster;

/// The verdict is for the kubeconfig's user or the impersonated one, and missing rights are an
/// error.
pub fn users(cluster: &TestCluster) {
    apply(cluster, "kubectl", &widget("theirs"));
    let exception = json!({"name": "e", "users": ["admin"], "action": "allow"});
    policy(
        cluster,
        "example.com",
        "Widget",
        json!({"createOnly": "spec", "exceptions": [exception]}),
    );
    let incoming = [with(widget("theirs"), json!({"spec": {"disk": "b"}}))];
    for (flags, code, text) in [
        ("", 0, "exception: r/e"),
        (
            "--as bob --as-group system:masters",
            1,
            "deny: r: spec.disk",
        ),
        ("--as bob", 2, "User \"bob\" cannot patch"),
        (
            "--kubeconfig policy-server",
            2,
            "the cluster responded with 403",
        ),
    ] {
        check(
            cluster,
            &incoming,
            &format!("policy.yaml {flags}"),
            code,
            &[text],
        );
    }
    cluster
        .admin
        .run("create role patcher --verb=patch --resource=widgets")
        .succeeds();
    cluster
        .admin
        .run("create rolebinding patcher --role=patcher --user=eve")
        .succeeds();
    check(
        cluster,
        &[widget("new")],
        "--as eve",
        2,
        &["the cluster responded with 403"],
    );
}

/// Short names, CRDs and lists of several pages work, even beside an APIService that is down.
pub fn kinds(cluster: &TestCluster) {
    let backend = json!({"group": "broken.example", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1, "service": {"namespace": "dev", "name": "none"}});
    let broken = object(
        "apiregistration.k8s.io/v1",
        "APIService",
        "v1.broken.example",
        backend,
    );
    cluster.admin.send("create", &broken).succeeds();
    cluster.api.create_namespace("many");
    let client = cluster.api.client();
    for index in 0..501 {
        let map = json!({"metadata": {"name": format!("m{index}")}, "data": {"a": "b"}});
        client
            .post(
                "/api/v1/namespaces/many/configmaps?fieldManager=filler",
                &map,
            )
            .succeeds();
    }
    run(
        cluster,
        "owners cm -n many",
        0,
        &["ConfigMap (501 objects)", "501  data"],
    );
    run(cluster, "owners ns many", 0, &["Namespace many"]);
    run(
        cluster,
        "owners crds -A",
        0,
        &["CustomResourceDefinition.apiextensions.k8s.io"],
    );
    run(
        cluster,
        "owners deploymnts",
        2,
        &["did you mean deployments?"],
    );

    policy(
        cluster,
        "example.com",
        "Widget",
        json!({"createOnly": "spec.dysk"}),
    );
    run(
        cluster,
        "lint policy.yaml --live",
        1,
        &["spec.dysk", "disk"],
    );
    policy(
        cluster,
        "versions.example.com",
        "Gadget",
        json!({"createOnly": "spec.disk"}),
    );
    let printed = run(
        cluster,
        "manifest policy.yaml --live --module registry://example.com/m:v1",
        0,
        &["gadgets"],
    );
    assert!(!printed.contains("guessed"), "{printed}");
}
