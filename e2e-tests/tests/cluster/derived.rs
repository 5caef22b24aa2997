//! What `derive` prints, with `revert`, in front of the API server's own rules.

use field_guard_e2e::cluster::{Kubectl, Outcome, Webhook};
use field_guard_e2e::command::{derive, file_of, manifest};
use field_guard_testkit::crd_cases::{crd_with_spec, sample};
use serde_json::{Value, json};

use crate::objects::deployment;
use crate::stage::{announce_webhook, api_server, install_crds};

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
    let ruled =
        |rule: &str| json!({"type": "integer", "x-kubernetes-validations": [{"rule": rule}]});
    let fields = json!({"zone": ruled("self == oldSelf"), "size": ruled("self >= oldSelf"), "replicas": {"type": "integer"}});
    crd_with_spec(json!({"type": "object", "properties": fields}))
}

/// An update of one field of `spec` that the API server refuses, along with a harmless one.
struct Update {
    target: &'static str,
    field: &'static str,
    value: Value,
}

impl Update {
    fn send(&self, kubectl: &Kubectl, replicas: usize) -> Outcome {
        let patch = json!({"spec": {self.field: self.value, "replicas": replicas}});
        kubectl.patch(self.target, &patch)
    }
}

#[test]
fn an_update_that_the_server_would_refuse_is_stored_with_the_field_put_back() {
    let Some(api) = api_server("derived settings") else {
        return;
    };
    let admin = api.admin();
    install_crds(&admin, &crd().to_string());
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
    .map(|(target, field, value)| Update {
        target,
        field,
        value,
    });
    for update in &updates {
        let outcome = update.send(&admin, 9);
        assert!(
            !outcome.succeeded && outcome.stderr.contains("is invalid"),
            "{outcome:#?}"
        );
    }

    let crd_file = file_of(&crd().to_string());
    let with_crd = format!("--crd={}", crd_file.path().display());
    let mut settings = derive(&["Deployment", "StatefulSet", "Sample", &with_crd]);
    settings["exceptions"] = json!([{"name": "put-back", "users": ["*"], "action": "revert"}]);
    announce_webhook();
    let _webhook = Webhook::install(&api, &manifest("derived", &settings, &[&with_crd])).unwrap();
    for (replicas, update) in (3..).zip(&updates) {
        let mut expected = admin.get(update.target)["spec"].take();
        expected["replicas"] = replicas.into();
        update.send(&admin, replicas).warns("(reverted)");
        assert_eq!(admin.get(update.target)["spec"], expected);
    }
    admin
        .patch("sample s", &json!({"spec": {"size": 3}}))
        .succeeds_silently();
    assert_eq!(admin.get("sample s")["spec"]["size"], 3);
}
