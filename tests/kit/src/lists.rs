//! Large lists, for the tests and benchmarks of the example `in-use`.

use serde_json::{Value, json};

use crate::request::request;

/// The name of the Secret that [`deletion`] deletes.
pub const SECRET: &str = "shared";

/// The request that deletes the Secret [`SECRET`] in the namespace `dev`.
pub fn deletion() -> Value {
    let metadata = json!({"name": SECRET});
    request(
        Some(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})),
        None,
    )
}

/// Deployments in `dev`, each with an annotation of this size. With `is_used`, the last one mounts
/// [`SECRET`].
pub fn deployments(count: usize, annotation_bytes: usize, is_used: bool) -> Vec<Value> {
    let numbered = |number| {
        let mut object = deployment(number, is_used && number + 1 == count);
        object["metadata"]["namespace"] = "dev".into();
        object["metadata"]["annotations"]["example.com/notes"] =
            "x".repeat(annotation_bytes).into();
        object
    };
    (0..count).map(numbered).collect()
}

/// A Deployment as a Helm chart would make it, with Secrets of its own in a volume and a variable.
pub fn deployment(number: usize, mounts_shared_secret: bool) -> Value {
    let name = format!("app-{number}");
    let mounted = if mounts_shared_secret { SECRET } else { &name };
    let labels = json!({
        "app.kubernetes.io/instance": name,
        "app.kubernetes.io/managed-by": "Helm",
        "app.kubernetes.io/name": "app",
        "helm.sh/chart": "app-1.2.3",
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "labels": labels, "annotations": {"meta.helm.sh/release-name": name}},
        "spec": {
            "selector": {"matchLabels": {"app.kubernetes.io/instance": name}},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "containers": [{
                        "name": "app",
                        "image": "registry.example.com/app:1.2.3",
                        "env": [
                            {"name": "LOG_LEVEL", "value": "info"},
                            {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": name, "key": "password"}}},
                        ],
                        "volumeMounts": [{"name": "tls", "mountPath": "/tls"}],
                    }],
                    "volumes": [{"name": "tls", "secret": {"secretName": mounted}}],
                },
            },
        },
    })
}
