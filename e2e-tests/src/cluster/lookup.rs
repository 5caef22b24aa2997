//! The adapter's `get_resource` host call, which fails with the same messages as policy-server's.

use field_guard_testkit::cluster::Lookup;
use serde_json::{Value, json};

use super::Client;

/// Reads an object for a policy. `granted` is the policy's `contextAwareResources`.
pub fn get_resource(client: &Client, lookup: &Lookup, granted: &Value) -> Result<String, String> {
    let Lookup {
        api_version,
        kind,
        namespace,
        name,
        ..
    } = lookup;
    let fetch = |path: &str| {
        let reply = client.try_get(path);
        let reply = reply.or(Err("ServiceError: client error (Connect)"))?;
        Ok::<_, String>((reply.code, reply.json()))
    };
    let wanted = json!({"apiVersion": api_version, "kind": kind});
    if !granted
        .as_array()
        .is_some_and(|granted| granted.contains(&wanted))
    {
        return Err(format!(
            "Policy has not been granted access to Kubernetes {api_version}/{kind} resources."
        ));
    }
    let group = if api_version == "v1" {
        "/api/v1".to_owned()
    } else {
        format!("/apis/{api_version}")
    };
    let discovery = match fetch(&group)? {
        (200, discovery) => discovery,
        (code, _) => {
            return Err(format!(
                "error finding resource {api_version} / {kind}: ApiError: code: {code}"
            ));
        }
    };
    let resource = discovery["resources"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|resource| resource["kind"] == *kind);
    let resource = resource.ok_or(format!("Cannot find resource {api_version}/{kind}"))?;
    let scope = match (resource["namespaced"] == true, namespace) {
        (false, _) => String::new(),
        (true, Some(namespace)) => format!("/namespaces/{namespace}"),
        (true, None) => {
            return Err(format!(
                "Resource {api_version}/{kind} is namespaced, but no namespace was provided"
            ));
        }
    };
    match fetch(&format!(
        "{group}{scope}/{}/{name}",
        resource["name"].as_str().unwrap_or_default()
    ))? {
        (200, object) => Ok(lookup.found(&object)),
        (404, _) => Err(lookup.not_found()),
        (code, status) => Err(format!(
            "ApiError: {} (Status {{ code: {code} }})",
            status["message"]
        )),
    }
}
