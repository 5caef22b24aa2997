//! The smallest objects that the API server accepts.

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

/// An object with a name and a `spec`.
pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// A Deployment with two replicas of the container `app`.
pub fn deployment(name: &str, image: &str) -> Value {
    let labels = json!({"app": name});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": image}]}});
    let spec = json!({"replicas": 2, "selector": {"matchLabels": labels}, "template": pod});
    object("apps/v1", "Deployment", name, spec)
}

/// A Pod with the container `app`.
pub fn pod(name: &str) -> Value {
    let spec = json!({"containers": [{"name": "app", "image": "app:1"}]});
    object("v1", "Pod", name, spec)
}

/// A Service with one port.
pub fn service(name: &str) -> Value {
    object("v1", "Service", name, json!({"ports": [{"port": 80}]}))
}

/// A Widget, as `tests/crds/widget.yaml` defines it.
pub fn widget(name: &str) -> Value {
    object(
        "example.com/v1",
        "Widget",
        name,
        json!({"size": 2, "disk": "a"}),
    )
}

/// An autoscaler in `autoscaling/v1`, which has a single number where v2 has `spec.metrics`.
pub fn autoscaler_v1(name: &str, utilization: u8) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": name});
    let spec = json!({"scaleTargetRef": target, "maxReplicas": 5, "targetCPUUtilizationPercentage": utilization});
    object("autoscaling/v1", "HorizontalPodAutoscaler", name, spec)
}

/// A CertificateSigningRequest for a new key.
pub fn signing_request(name: &str) -> Value {
    let key = rcgen::KeyPair::generate().unwrap();
    let request = rcgen::CertificateParams::default().serialize_request(&key);
    let request = BASE64_STANDARD.encode(request.unwrap().pem().unwrap());
    let spec =
        json!({"request": request, "signerName": "example.com/signer", "usages": ["client auth"]});
    object(
        "certificates.k8s.io/v1",
        "CertificateSigningRequest",
        name,
        spec,
    )
}

/// The CRD of a kind in `example.com/v1` whose objects may have any shape.
pub fn schemaless_crd(kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}});
    let spec = json!({"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]});
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        &format!("{plural}.example.com"),
        spec,
    )
}

/// A merge patch that sets the label `team`.
pub fn team_label(team: &str) -> Value {
    json!({"metadata": {"labels": {"team": team}}})
}

/// The annotations that break the glass, as they were set some hours ago.
pub fn broken_glass(hours_ago: i64) -> Value {
    let opened = DateTime::<Utc>::from(SystemTime::now()) - TimeDelta::hours(hours_ago);
    json!({
        "example.com/break-glass": "INC-1",
        "example.com/break-glass-opened": opened.to_rfc3339_opts(SecondsFormat::Secs, true),
    })
}
