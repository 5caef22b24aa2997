//! `check --live` removes what the deployment tool would remove, and nothing else.

use std::slice::from_ref;

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use super::{apply, check, policy, with};
use crate::objects::{deployment, team_label, widget};
use crate::stage::{Stage, WITH_CRDS};

const CLIENT_SIDE: &str = "it was written client-side";

pub fn client_side(stage: &Stage) {
    for (group, kind, bare) in [
        ("apps", "Deployment", deployment("plain", "app:1")),
        ("example.com", "Widget", widget("plain")),
    ] {
        let labelled = with(bare.clone(), team_label("a"));
        stage.admin.send("apply", &labelled).succeeds();
        let theirs = format!("label {kind} plain theirs=kept");
        stage.admin.run(&theirs).succeeds();
        let rule = json!({"createOnly": ["metadata.labels", "spec"]});
        let settings = policy(stage, group, kind, rule);

        let same = check(stage, from_ref(&labelled), "policy.yaml", 0, &[]);
        assert!(!same.contains("note"), "{same}");
        let texts = ["deny: r: metadata.labels.team", CLIENT_SIDE];
        let removed = check(stage, from_ref(&bare), "policy.yaml", 1, &texts);
        assert!(!removed.contains("theirs"), "{removed}");
        stage.under(&manifest("live", &settings, WITH_CRDS), || {
            stage.admin.send("apply", &labelled).succeeds();
            (stage.admin.send("apply", &bare)).is_denied("metadata.labels.team");
        });
    }
}

/// A server-side apply would keep the earlier handler, and be refused for having two.
pub fn another_handler(stage: &Stage) {
    let probed = |probe: Value| {
        let mut object = deployment("probed", "app:1");
        object["spec"]["template"]["spec"]["containers"][0]["livenessProbe"] = probe;
        object
    };
    let by_http = probed(json!({"httpGet": {"port": 80}}));
    stage.admin.send("apply", &by_http).succeeds();
    let misspelt = probed(json!({"tcpSocket": {"port": 80, "hots": "a"}}));
    check(stage, &[misspelt], "", 1, &["hots: field not declared"]);
    let invalid = probed(json!({"tcpSocket": {"port": 99_999}}));
    check(stage, &[invalid], "", 1, &["must be between 1 and 65535"]);
    let by_tcp = probed(json!({"tcpSocket": {"port": 80}}));
    check(stage, from_ref(&by_tcp), "", 0, &["admitted UPDATE"]);
    stage.admin.send("apply", &by_tcp).succeeds();
}

/// Helm 3 creates and patches under its own name, and keeps no record in the object.
pub fn without_a_record(stage: &Stage) {
    let bare = deployment("patched", "app:1");
    let labelled = with(bare.clone(), team_label("a"));
    (stage.admin.send("create --field-manager=helm", &labelled)).succeeds();
    let rule = json!({"createOnly": ["metadata.labels", "spec"]});
    policy(stage, "apps", "Deployment", rule);
    let flags = "policy.yaml --field-manager helm";
    check(stage, &[labelled], flags, 0, &["admitted UPDATE"]);
    let texts = ["deny: r: metadata.labels.team", CLIENT_SIDE];
    check(stage, from_ref(&bare), flags, 1, &texts);
    let remedy = ["give the --field-manager that writes them"];
    check(stage, &[bare], "policy.yaml", 0, &remedy);
}

pub fn marks(stage: &Stage) {
    let rendered = with(deployment("marked", "app:1"), team_label("a"));
    let marks = json!({"metadata": {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "dev"},
    }});
    apply(stage, "helm", &with(rendered.clone(), marks));
    let rule = json!({"createOnly": ["metadata.labels", "metadata.annotations"]});
    policy(stage, "apps", "Deployment", rule);
    let flags = "policy.yaml --field-manager helm";
    check(stage, &[rendered], flags, 0, &["admitted UPDATE"]);
    let bare = [deployment("marked", "app:1")];
    let removed = check(stage, &bare, flags, 1, &["metadata.labels.team"]);
    assert!(!removed.contains("managed-by"), "{removed}");
}

pub fn conflicts(stage: &Stage) {
    let note = "it takes fields from kubectl-set, so without --force-conflicts";
    for (manager, always_forces) in [("helm", false), ("kustomize-controller", true)] {
        let with_image = |image| deployment(manager, image);
        apply(stage, manager, &with_image("app:1"));
        let set = format!("set image deployment/{manager} app=app:2");
        stage.admin.run(&set).succeeds();
        let is_noted = |incoming: Value| {
            let flags = format!("--field-manager {manager}");
            check(stage, &[incoming], &flags, 0, &[]).contains(note)
        };
        assert!(!is_noted(with_image("app:2")));
        assert_eq!(is_noted(with_image("app:3")), !always_forces);
        let unforced = format!("apply --server-side --field-manager={manager}");
        assert!(!stage.admin.send(&unforced, &with_image("app:3")).succeeded);
    }
}
