//! Each write reaches the right policy, whatever its version or subresource.

use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{autoscaler_v1, object, service, signing_request, team_label};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a rule for one version, beside rules for all", versions),
    Scenario::new("an autoscaler's metrics through autoscaling/v1", metrics),
    Scenario::new("an Event's label through the other API group", events),
    Scenario::new("a status that the CRD's first version lacks", status),
    Scenario::new("kubectl replace of a Service, beside a revert", replace),
    Scenario::new("a signing request's label through approval", approval),
    Scenario::new("creating a Service through its status", created_by_status),
];

const GADGETS: &str = "versions.example.com";

fn gadget(name: &str) -> Value {
    let spec = json!({"disk": "a", "zone": "a"});
    object(&format!("{GADGETS}/v1"), "Gadget", name, spec)
}

fn versions(cluster: &TestCluster) {
    cluster.user.send("create", &gadget("both")).succeeds();
    let change = |version: &str, field: &str| {
        let target = format!("gadgets.{version}.{GADGETS} both --dry-run=server");
        cluster.user.patch(&target, &json!({"spec": {field: "b"}}))
    };
    for kinds in ["Gadget", "*"] {
        let settings = json!({"rules": [
            {"name": "in-v1", "apiGroups": GADGETS, "apiVersions": "v1", "kinds": "Gadget", "createOnly": "spec.disk"},
            {"name": "in-all", "apiGroups": GADGETS, "kinds": kinds, "createOnly": "spec.zone"},
        ]});
        for flags in [WITH_CRDS, &[]] {
            cluster.with_policies(&manifest("versions", &settings, flags), || {
                for version in ["v1beta1", "v1"] {
                    change(version, "disk").is_denied("in-v1: spec.disk");
                    change(version, "zone").is_denied("in-all: spec.zone");
                    change(version, "note").succeeds_silently();
                }
            });
        }
    }
}

fn metrics(cluster: &TestCluster) {
    let user = &cluster.user;
    user.send("create", &autoscaler_v1("metrics", 50))
        .succeeds();
    let settings = json!({"rules": [{"name": "metrics", "apiGroups": "autoscaling", "kinds": "HorizontalPodAutoscaler", "createOnly": "spec.metrics"}]});
    let change = |version: &str, spec: Value| {
        let target = format!("horizontalpodautoscalers.{version}.autoscaling metrics");
        user.patch(&target, &json!({"spec": spec}))
    };
    cluster.with_policies(&manifest("metrics", &settings, &[]), || {
        change("v1", json!({"targetCPUUtilizationPercentage": 90})).is_denied("spec.metrics");
        change("v2", json!({"metrics": null})).is_denied("spec.metrics");
        change("v1", json!({"maxReplicas": 6})).succeeds_silently();
    });
}

fn events(cluster: &TestCluster) {
    let event = json!({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "noted"}, "involvedObject": {"namespace": "dev"}});
    cluster.user.send("create", &event).succeeds();
    let settings = json!({"rules": [
        {"name": "core", "apiGroups": "", "kinds": "Event", "createOnly": "metadata.labels.team"},
        {"name": "other", "apiGroups": "events.k8s.io", "kinds": "Event", "createOnly": "metadata.labels.tier"},
    ]});
    cluster.with_policies(&manifest("events", &settings, &[]), || {
        for target in ["events.v1. noted", "events.v1.events.k8s.io noted"] {
            for label in ["team", "tier"] {
                let patch = json!({"metadata": {"labels": {label: "a"}}});
                cluster.user.patch(target, &patch).is_denied(label);
            }
        }
    });
}

fn status(cluster: &TestCluster) {
    cluster.user.send("create", &gadget("placed")).succeeds();
    let set_id = |version: &str, id: &str| {
        let target = format!("gadgets.{version}.{GADGETS} placed --subresource=status");
        cluster.user.patch(&target, &json!({"status": {"id": id}}))
    };
    set_id("v1", "a").succeeds();
    let settings = json!({"rules": [{"name": "id", "apiGroups": GADGETS, "apiVersions": "v1", "kinds": "Gadget", "createOnly": "status.id"}]});
    cluster.with_policies(&manifest("status", &settings, WITH_CRDS), || {
        set_id("v1", "b").is_denied("status.id");
        set_id("v1beta1", "b").is_denied("status.id");
    });
}

/// The manifest has no `clusterIP`. The API server restores it only after the mutating webhooks.
fn replace(cluster: &TestCluster) {
    let unchanged = service("replaced");
    cluster.user.send("create", &unchanged).succeeds();
    let mut changed = unchanged.clone();
    changed["spec"]["ports"][0]["port"] = json!(81);
    let mut labelled = unchanged.clone();
    labelled["metadata"]["labels"] = json!({"team": "a"});
    for reverted_kind in ["ConfigMap", "Service"] {
        let settings = json!({"rules": [
            {"name": "frozen", "apiGroups": "", "kinds": "Service", "createOnly": "spec"},
            {"name": "team", "apiGroups": "", "kinds": reverted_kind, "createOnly": "metadata.labels.team", "action": "revert"},
        ]});
        cluster.with_policies(&manifest("replace", &settings, &[]), || {
            cluster.user.send("replace", &unchanged).succeeds_silently();
            cluster
                .user
                .send("replace", &changed)
                .is_denied("frozen: spec.ports");
            if reverted_kind == "Service" {
                cluster.user.send("replace", &labelled).warns("(reverted)");
            }
        });
    }
    assert!(cluster.admin.get("service replaced")["metadata"]["labels"].is_null());
}

fn approval(cluster: &TestCluster) {
    cluster
        .user
        .send("create", &signing_request("joining"))
        .succeeds();
    let settings = json!({"rules": [{"name": "team", "apiGroups": "certificates.k8s.io", "kinds": "CertificateSigningRequest", "createOnly": "metadata.labels.team"}]});
    cluster.with_policies(&manifest("approval", &settings, &[]), || {
        let through_approval = "csr joining --subresource=approval";
        cluster
            .user
            .patch(through_approval, &team_label("a"))
            .is_denied("metadata.labels.team");
        cluster
            .user
            .run("certificate approve joining")
            .succeeds_silently();
    });
}

fn created_by_status(cluster: &TestCluster) {
    let settings = json!({"rules": [{"name": "external", "apiGroups": "", "kinds": "Service", "forbidden": "spec.externalIPs"}]});
    let put_status = "replace --raw /api/v1/namespaces/dev/services/by-status/status";
    let mut external = service("by-status");
    external["spec"]["externalIPs"] = json!(["192.0.2.1"]);
    cluster.with_policies(&manifest("external", &settings, &[]), || {
        cluster
            .user
            .send(put_status, &external)
            .is_denied("spec.externalIPs");
        cluster
            .user
            .send(put_status, &service("by-status"))
            .succeeds_silently();
    });
    assert!(cluster.admin.get("service by-status")["spec"]["externalIPs"].is_null());
}
