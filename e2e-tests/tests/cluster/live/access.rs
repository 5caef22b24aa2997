//! Users and their rights, discovery, and lists.

use serde_json::json;

use super::{apply, check, policy, run, with};
use crate::objects::{object, widget};
use crate::stage::Stage;

pub fn users(stage: &Stage) {
    apply(stage, "kubectl", &widget("theirs"));
    let exception = json!({"name": "e", "users": ["admin"], "action": "allow"});
    policy(
        stage,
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
        ("--kubeconfig policy-server", 2, "the cluster answers 403"),
    ] {
        check(
            stage,
            &incoming,
            &format!("policy.yaml {flags}"),
            code,
            &[text],
        );
    }
    stage
        .admin
        .run("create role patcher --verb=patch --resource=widgets")
        .succeeds();
    stage
        .admin
        .run("create rolebinding patcher --role=patcher --user=eve")
        .succeeds();
    check(
        stage,
        &[widget("new")],
        "--as eve",
        2,
        &["the cluster answers 403"],
    );
}

pub fn kinds(stage: &Stage) {
    let backend = json!({"group": "broken.example", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1, "service": {"namespace": "dev", "name": "none"}});
    let broken = object(
        "apiregistration.k8s.io/v1",
        "APIService",
        "v1.broken.example",
        backend,
    );
    stage.admin.send("create", &broken).succeeds();
    stage.api.create_namespace("many");
    let client = stage.api.client();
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
        stage,
        "owners cm -n many",
        0,
        &["ConfigMap (501 objects)", "501  data"],
    );
    run(stage, "owners ns many", 0, &["Namespace many"]);
    run(
        stage,
        "owners crds -A",
        0,
        &["CustomResourceDefinition.apiextensions.k8s.io"],
    );
    run(
        stage,
        "owners deploymnts",
        2,
        &["did you mean deployments?"],
    );

    policy(
        stage,
        "example.com",
        "Widget",
        json!({"createOnly": "spec.dysk"}),
    );
    run(stage, "lint policy.yaml --live", 1, &["spec.dysk", "disk"]);
    policy(
        stage,
        "versions.example.com",
        "Gadget",
        json!({"createOnly": "spec.disk"}),
    );
    let printed = run(
        stage,
        "manifest policy.yaml --live --module registry://example.com/m:v1",
        0,
        &["gadgets"],
    );
    assert!(!printed.contains("guessed"), "{printed}");
}
