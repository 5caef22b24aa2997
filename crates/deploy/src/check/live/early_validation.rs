//! Has the API server validate an object whose Namespace or ServiceAccount does not exist yet.
//!
//! The API server refuses such an object before it validates it. Its validation does not depend on
//! those two, so a copy is dry-run in a namespace that always exists, or without the account.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use field_guard_client::{ClusterClient, DryRunWrite, Refusal};
use serde_json::Value;

use super::dry_run::DryRun;

const EXISTING_NAMESPACE: &str = "default";

/// The API server's refusal of a new built-in object, if it is invalid. `original_refusal` is its
/// answer to the object itself, and says which dependency is missing.
///
/// Any other answer is ignored, including an error: a policy, a quota or a missing permission in the
/// other namespace says nothing about the object's own.
pub(super) fn validate_copy(
    run: &DryRun<'_>,
    original_refusal: &Refusal,
    cluster: &ClusterClient,
) -> Option<Refusal> {
    let identity = &run.object().identity;
    let mut copy = run.incoming.manifest.clone();
    if original_refusal.is_due_to_missing("", "Namespace", "namespaces", &identity.namespace) {
        copy["metadata"]["namespace"] = EXISTING_NAMESPACE.into();
    } else if identity.kind != "Pod" {
        return None;
    }
    match (identity.group.as_str(), identity.kind.as_str()) {
        // Its offline validation is complete.
        ("", "ConfigMap") => return None,
        ("", "Secret") => replace_values(&mut copy),
        ("", "Pod") => {
            let spec = copy["spec"].as_object_mut()?;
            spec.retain(|key, _| !key.starts_with("serviceAccount"));
        }
        _ => {}
    }
    let write = DryRunWrite {
        resource: run.incoming.live.resource.as_ref()?,
        object: &copy,
        stored: None,
        field_manager: &run.deployer.manager,
        // Unknown fields are checked offline, as the tool would have them checked.
        is_strict: false,
    };
    let response = cluster.wait_for(cluster.dry_run_create(&write)).ok()?;
    let refusal = response.outcome.err().filter(Refusal::is_invalid)?;
    // The other namespace's LimitRange may have added resources to a Pod.
    let is_about_resources = |(field, _): &(String, _)| field.contains(".resources");
    (identity.kind != "Pod" || !refusal.causes.iter().any(is_about_resources)).then_some(refusal)
}

/// Replaces a Secret's values, which are not for another namespace's webhooks to see.
fn replace_values(secret: &mut Value) {
    for value in values_of(secret.get_mut("stringData")) {
        *value = placeholder(value.as_str().unwrap_or_default().as_bytes()).into();
    }
    for value in values_of(secret.get_mut("data")) {
        let encoded = value.as_str().unwrap_or_default().replace(['\r', '\n'], "");
        let replaced = BASE64
            .decode(encoded)
            .map_or("{}", |bytes| placeholder(&bytes));
        *value = BASE64.encode(replaced).into();
    }
    // An annotation can hold a copy of the data.
    for value in values_of(secret.pointer_mut("/metadata/annotations")) {
        *value = placeholder(value.as_str().unwrap_or_default().as_bytes()).into();
    }
}

fn values_of(map: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    let map = map.and_then(Value::as_object_mut);
    map.into_iter().flat_map(|map| map.values_mut())
}

/// A value that the API server validates like this one. It only asks whether a value is empty, and
/// whether it is a JSON object or null.
fn placeholder(value: &[u8]) -> &'static str {
    match serde_json::from_slice(value) {
        _ if value.is_empty() => "",
        Ok(Value::Object(_) | Value::Null) => "{}",
        _ => "x",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_value_of_a_secret_is_kept() {
        let encoded = |text: &str| BASE64.encode(text);
        let secret = |[text, config]: [&str; 2]| {
            json!({
                "metadata": {"annotations": {"copy": text}},
                "stringData": {"a": text, "empty": ""},
                "data": {"a": encoded(text), "config": encoded(config)},
            })
        };
        let mut replaced = secret(["hunter2", r#"{"auths": "hunter2"}"#]);
        replace_values(&mut replaced);
        assert_eq!(replaced, secret(["x", "{}"]));
    }
}
