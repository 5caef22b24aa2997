//! `--live` and `owners`, against a real API server.

use std::fs;

use field_guard_e2e::command::{as_stream, in_cluster, manifest};
use serde_json::{Value, json};

use crate::objects::{deployment, object, pod, shapeless_crd, widget};
use crate::stage::{Scenario, Stage, WITH_CRDS};

pub const ALL: &[Scenario] = &[
    (
        "live: ownership from owners, tried and then installed",
        ownership,
    ),
    ("live: the server's refusals and warnings", refusals),
    ("live: what the change itself brings", first_deployment),
    ("live: a CRD that changes", changed_crd),
    ("live: hooks, forced objects and generated names", replaced),
    ("live: a revert that is installed", installed_revert),
    ("live: a Secret's values", secrets),
    ("live: users and their rights", users),
    ("live: CRDs, short names and long lists", kinds),
];

/// Asserts the exit code and some texts, and gives both streams.
#[track_caller]
fn run(stage: &Stage, arguments: &str, code: i32, texts: &[&str]) -> String {
    let output = in_cluster(&stage.api, arguments);
    let all = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_right = output.status.code() == Some(code) && texts.iter().all(|it| all.contains(it));
    assert!(
        is_right,
        "{arguments}: expected {code} and {texts:?}, got {}:\n{all}",
        output.status
    );
    all
}

#[track_caller]
fn check(stage: &Stage, incoming: &[Value], flags: &str, code: i32, texts: &[&str]) -> String {
    fs::write(stage.api.folder().join("new.yaml"), as_stream(incoming)).unwrap();
    run(
        stage,
        &format!("check --live --new new.yaml {flags}"),
        code,
        texts,
    )
}

/// Writes `policy.yaml`, with one rule `r` for a kind, and gives its settings.
fn policy(stage: &Stage, group: &str, kind: &str, rule: Value) -> Value {
    let rule = with(
        json!({"name": "r", "apiGroups": group, "kinds": kind}),
        rule,
    );
    let settings = json!({"rules": [rule]});
    fs::write(stage.api.folder().join("policy.yaml"), settings.to_string()).unwrap();
    settings
}

/// Merges maps at any depth.
fn with(mut value: Value, more: Value) -> Value {
    let Value::Object(members) = more else {
        return more;
    };
    for (key, member) in members {
        value[&key] = with(value[&key].take(), member);
    }
    value
}

fn apply(stage: &Stage, manager: &str, object: &Value) {
    let arguments = format!("apply --server-side --field-manager={manager}");
    stage.admin.send(&arguments, object).succeeds();
}

fn ownership(stage: &Stage) {
    apply(stage, "helm", &deployment("web", "app:1"));
    stage
        .admin
        .run("scale deployment web --replicas=3")
        .succeeds();
    stage
        .admin
        .run("set image deployment/web app=app:2")
        .succeeds();
    let before = stage.admin.get("deployment web");
    let image = "spec.template.spec.containers[name=app]";
    let of_scale = "(Update, through scale)\n    spec.replicas\n";
    let of_set = "kubectl-set (Update)\n    spec.template.spec\n";
    run(
        stage,
        "owners deploy/web",
        0,
        &["helm (Apply)\n    spec.selector\n", of_scale, of_set],
    );

    let rule = json!({"ownership": [{"path": "spec.template.spec", "ownedBy": ["kubectl-set"]}]});
    let settings = policy(stage, "apps", "Deployment", rule);
    let takeover = deployment("web", "app:3");
    let harmless = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "labels": {"a": "b"}}});
    let verdicts = |denials: &[&str]| {
        let flags = "policy.yaml --field-manager helm";
        check(stage, std::slice::from_ref(&takeover), flags, 1, denials);
        check(
            stage,
            std::slice::from_ref(&harmless),
            "policy.yaml",
            0,
            &["admitted UPDATE"],
        );
    };
    verdicts(&[&format!("deny: r: {image}.image")]);
    stage.under(&manifest("live", &settings, &[]), || {
        verdicts(&[
            "deny: cluster: admission webhook",
            &format!("r: {image}.image"),
        ]);
        let for_real = "apply --server-side --force-conflicts --field-manager=helm";
        stage.admin.send(for_real, &takeover).is_denied(image);
    });
    assert_eq!(stage.admin.get("deployment web"), before);
}

fn refusals(stage: &Stage) {
    let stored = deployment("refused", "app:1");
    apply(stage, "kubectl", &stored);
    policy(stage, "apps", "Deployment", json!({"createOnly": "spec"}));
    // Every default is the server's own.
    let same = check(stage, std::slice::from_ref(&stored), "policy.yaml", 0, &[]);
    assert!(!same.contains("note"), "{same}");
    let export = stage.admin.get("deployment refused");
    check(stage, &[export], "policy.yaml", 0, &[]);

    let labels = json!({"app": "other"});
    let moved = json!({"spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}});
    let texts = [
        "deny: cluster: spec.selector: Invalid value",
        "deny: r: spec.selector",
    ];
    check(
        stage,
        &[with(stored.clone(), moved)],
        "policy.yaml",
        1,
        &texts,
    );
    let misspelt = with(stored, json!({"spec": {"replica": 1}}));
    check(
        stage,
        &[misspelt],
        "",
        1,
        &["deny: cluster: spec.replica: field not declared"],
    );
    let homeless = with(widget("w"), json!({"metadata": {"namespace": "lost"}}));
    check(
        stage,
        &[homeless],
        "",
        1,
        &["namespaces \"lost\" not found"],
    );
    let old = json!({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "e"}});
    check(
        stage,
        &[old],
        "",
        0,
        &["warned", "warn: cluster: v1 Endpoints is deprecated"],
    );
    let unknown = object("example.com/v1", "Gizmo", "g", json!({}));
    check(stage, &[unknown], "", 2, &["serves no Gizmo"]);
}

fn first_deployment(stage: &Stage) {
    policy(
        stage,
        "example.com",
        "Novelty",
        json!({"forbidden": "spec.bad"}),
    );
    let bare = |kind, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    let mut incoming = vec![
        with(widget("w"), json!({"metadata": {"namespace": "fresh"}})),
        bare("Namespace", "fresh"),
        bare("ServiceAccount", "fresh"),
        with(pod("p"), json!({"spec": {"serviceAccountName": "fresh"}})),
        shapeless_crd("Novelty"),
        object("example.com/v1", "Novelty", "good", json!({})),
    ];
    let notes = [
        "does not have the Namespace fresh yet",
        "does not have the ServiceAccount dev/fresh yet",
        "does not serve this version of the kind yet",
        "6 admitted",
    ];
    check(stage, &incoming, "policy.yaml", 0, &notes);
    incoming.push(object(
        "example.com/v1",
        "Novelty",
        "bad",
        json!({"bad": 1}),
    ));
    check(
        stage,
        &incoming,
        "policy.yaml",
        1,
        &["6 admitted, 1 denied"],
    );
    assert!(!stage.admin.run("get namespace fresh").succeeded);
}

fn changed_crd(stage: &Stage) {
    apply(stage, "kubectl", &widget("grown"));
    let mut crd = stage.admin.get("crd widgets.example.com");
    policy(
        stage,
        "example.com",
        "Widget",
        json!({"createOnly": "spec.disk"}),
    );
    let same = check(
        stage,
        &[crd.clone(), widget("grown")],
        "policy.yaml",
        0,
        &[],
    );
    assert!(!same.contains("its CRD changes"), "{same}");

    let versions = crd["spec"]["versions"].as_array_mut().unwrap();
    let spec = &mut versions[0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    spec["properties"]["colour"] = json!({"type": "string"});
    versions.push(with(
        versions[0].clone(),
        json!({"name": "v2", "storage": false}),
    ));
    for (change, code, text) in [
        (json!({}), 0, "tried under the one that the cluster has now"),
        (
            json!({"spec": {"colour": "red"}}),
            0,
            "judged offline, since its CRD changes",
        ),
        (
            json!({"spec": {"colour": "red", "disk": "b"}}),
            1,
            "deny: r: spec.disk",
        ),
        (
            json!({"apiVersion": "example.com/v2", "spec": {"disk": "b"}}),
            1,
            "deny: r: spec.disk",
        ),
    ] {
        check(
            stage,
            &[crd.clone(), with(widget("grown"), change)],
            "policy.yaml",
            code,
            &[text],
        );
    }
}

fn replaced(stage: &Stage) {
    let job = |image: &str, annotations: Value| {
        let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": image}]});
        let job = object(
            "batch/v1",
            "Job",
            "migrate",
            json!({"template": {"spec": pod}}),
        );
        with(job, json!({"metadata": {"annotations": annotations}}))
    };
    apply(stage, "kubectl", &job("app:1", json!({})));
    check(
        stage,
        &[job("app:2", json!({}))],
        "",
        1,
        &["field is immutable"],
    );
    let hook = json!({"helm.sh/hook": "pre-upgrade"});
    let forced = json!({"kustomize.toolkit.fluxcd.io/force": "enabled"});
    for mark in [&hook, &forced] {
        check(
            stage,
            &[job("app:2", mark.clone())],
            "",
            0,
            &["admitted CREATE Job"],
        );
        check(
            stage,
            &[job("", mark.clone())],
            "",
            1,
            &["image: Required value"],
        );
    }
    check(
        stage,
        &[job("app:1", forced)],
        "",
        0,
        &["admitted UPDATE Job"],
    );
    policy(stage, "batch", "Job", json!({"denyDelete": true}));
    check(
        stage,
        &[job("app:2", hook)],
        "policy.yaml",
        1,
        &["denied   DELETE Job"],
    );

    let mut nameless = job("app:1", json!({}));
    nameless["metadata"] = json!({"generateName": "once-"});
    check(
        stage,
        &[nameless],
        "",
        0,
        &["admitted CREATE Job dev/once- "],
    );
    assert_eq!(
        stage.admin.get("jobs")["items"].as_array().unwrap().len(),
        1
    );
}

fn installed_revert(stage: &Stage) {
    apply(stage, "kubectl", &widget("kept"));
    let rule = json!({"createOnly": "spec.disk", "action": "revert"});
    let settings = policy(stage, "example.com", "Widget", rule);
    let incoming = [with(widget("kept"), json!({"spec": {"disk": "b"}}))];
    check(
        stage,
        &incoming,
        "policy.yaml",
        0,
        &["1 reverted", "revert: r: spec.disk"],
    );
    stage.under(&manifest("live", &settings, WITH_CRDS), || {
        let texts = [
            "1 reverted",
            "revert: cluster: r: spec.disk",
            "a policy that is installed reverts",
        ];
        check(stage, &incoming, "policy.yaml", 0, &texts);
    });
}

fn secrets(stage: &Stage) {
    let secret = |value: Value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "immutable": true, "stringData": {"key": value}});
    stage
        .admin
        .send("apply", &secret("hunter2".into()))
        .succeeds();
    policy(
        stage,
        "",
        "Secret",
        json!({"createOnly": ["data", "metadata"]}),
    );
    let texts = [
        check(
            stage,
            &[secret("hunter3".into())],
            "policy.yaml -o json",
            1,
            &["field is immutable"],
        ),
        check(
            stage,
            &[secret(998_877.into())],
            "policy.yaml",
            1,
            &["stringData.key: expected string"],
        ),
        run(
            stage,
            "owners secrets -o json",
            0,
            &["kubectl-client-side-apply"],
        ),
    ];
    for value in ["hunter", "aHVudGVy", "998877"] {
        assert!(!texts.concat().contains(value), "{texts:#?}");
    }
}

fn users(stage: &Stage) {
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

fn kinds(stage: &Stage) {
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
