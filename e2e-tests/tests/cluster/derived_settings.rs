//! The settings that `derive` prints, installed with `revert` in front of the API server's own
//! rules.

use field_guard_e2e::cluster::{CommandOutput, Kubectl, Webhook};
use field_guard_e2e::command::{derive, file_of, manifest};
use field_guard_testkit::crd_cases::{crd_with_spec, sample};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::deployment;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "a refused update is stored with the field reverted",
        an_update_that_the_server_would_refuse_is_stored_with_the_field_put_back,
    ),
    Scenario::new(
        "nothing is denied that a served version admits",
        installed_settings_deny_nothing_that_a_served_version_admits,
    ),
];

fn stateful_set() -> Value {
    let mut set = deployment("db", "db:1");
    set["kind"] = "StatefulSet".into();
    set["spec"]["volumeClaimTemplates"] = claim_templates("1Gi");
    set
}

fn claim_templates(size: &str) -> Value {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    json!([{"metadata": {"name": "data"}, "spec": spec}])
}

fn crd() -> Value {
    let with_rule =
        |rule: &str| json!({"type": "integer", "x-kubernetes-validations": [{"rule": rule}]});
    let fields = json!({"zone": with_rule("self == oldSelf"), "size": with_rule("self >= oldSelf"), "replicas": {"type": "integer"}});
    crd_with_spec(json!({"type": "object", "properties": fields}))
}

/// An update of one field of `spec` that the API server refuses, along with a harmless one.
struct RefusedUpdate {
    target: &'static str,
    field: &'static str,
    value: Value,
}

impl RefusedUpdate {
    fn send(&self, kubectl: &Kubectl, replicas: usize) -> CommandOutput {
        let patch = json!({"spec": {self.field: self.value, "replicas": replicas}});
        kubectl.patch(self.target, &patch)
    }
}

fn an_update_that_the_server_would_refuse_is_stored_with_the_field_put_back(cluster: &TestCluster) {
    let admin = &cluster.admin;
    cluster.install_crds(&crd().to_string());
    for object in [
        deployment("web", "web:1"),
        stateful_set(),
        sample("s", json!({"zone": 1, "size": 2})),
    ] {
        admin.send("create", &object).succeeds();
    }
    let updates = [
        (
            "deployment web",
            "selector",
            json!({"matchExpressions": [{"key": "app", "operator": "Exists"}]}),
        ),
        (
            "statefulset db",
            "volumeClaimTemplates",
            claim_templates("2Gi"),
        ),
        ("sample s", "zone", json!(2)),
        ("sample s", "size", json!(1)),
    ]
    .map(|(target, field, value)| RefusedUpdate {
        target,
        field,
        value,
    });
    for update in &updates {
        let outcome = update.send(admin, 9);
        assert!(
            !outcome.succeeded && outcome.stderr.contains("is invalid"),
            "{outcome:#?}"
        );
    }

    let crd_file = file_of(&crd().to_string());
    let with_crd = format!("--crd={}", crd_file.path().display());
    let mut settings = derive(&["Deployment", "StatefulSet", "Sample", &with_crd]);
    settings["exceptions"] = json!([{"name": "put-back", "users": ["*"], "action": "revert"}]);
    let _webhook =
        Webhook::install(&cluster.api, &manifest("derived", &settings, &[&with_crd])).unwrap();
    for (replicas, update) in (3..).zip(&updates) {
        let mut expected = admin.get(update.target)["spec"].take();
        expected["replicas"] = replicas.into();
        update.send(admin, replicas).warns("(reverted)");
        assert_eq!(admin.get(update.target)["spec"], expected);
    }
    admin
        .patch("sample s", &json!({"spec": {"size": 3}}))
        .succeeds_silently();
    assert_eq!(admin.get("sample s")["spec"]["size"], 3);
}

/// `zone` is frozen only in v1. `size` is frozen there, and may grow in v2.
fn crd_in_two_versions() -> Value {
    let with_rule = |kind: &str, rule: &str| json!({"type": kind, "x-kubernetes-validations": [{"rule": rule}]});
    let mut config = with_rule("object", "self == oldSelf");
    config["x-kubernetes-preserve-unknown-fields"] = true.into();
    let with = |zone: Value, size: Value| {
        let fields = json!({"zone": zone, "size": size, "config": config});
        crd_with_spec(json!({"type": "object", "properties": fields}))
    };
    let frozen = with_rule("integer", "self == oldSelf");
    let mut crd = with(frozen.clone(), frozen);
    let mut newer = with(
        json!({"type": "integer"}),
        with_rule("integer", "self >= oldSelf"),
    );
    let mut v2 = newer["spec"]["versions"][0].take();
    (v2["name"], v2["storage"]) = ("v2".into(), false.into());
    crd["spec"]["versions"].as_array_mut().unwrap().push(v2);
    crd
}

fn installed_settings_deny_nothing_that_a_served_version_admits(cluster: &TestCluster) {
    let (admin, crd) = (&cluster.admin, crd_in_two_versions().to_string());
    cluster.install_crds(&crd);
    let stored = sample("s", json!({"zone": 1, "size": 2, "config": {"a": 1}}));
    admin.send("create", &stored).succeeds();
    let crd_file = file_of(&crd);
    let with_crd = format!("--crd={}", crd_file.path().display());
    // A revert shows what the policy would refuse, since it comes before the CRD's rules.
    let mut settings = derive(&[&with_crd]);
    settings["exceptions"] = json!([{"name": "put-back", "users": ["*"], "action": "revert"}]);
    let _webhook =
        Webhook::install(&cluster.api, &manifest("derived", &settings, &[&with_crd])).unwrap();
    let patch = |version: &str, spec: Value| {
        let target = format!("samples.{version}.example.com s --dry-run=server");
        admin.patch(&target, &json!({"spec": spec}))
    };
    for only_in_v2 in [json!({"zone": 2}), json!({"size": 3})] {
        patch("v2", only_in_v2.clone()).succeeds_silently();
        assert!(patch("v1", only_in_v2).stderr.contains("is invalid"));
    }
    for version in ["v1", "v2"] {
        patch(version, json!({"config": {"a": null, "b": 1}})).succeeds_silently();
        patch(version, json!({"config": {"a": 2}})).warns("(reverted)");
        patch(version, json!({"size": 1})).warns("(reverted)");
    }
}
