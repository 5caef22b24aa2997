//! The adapter's host calls, which fail with the same messages as policy-server's.

use std::time::SystemTime;

use field_guard_testkit::cluster::Lookup;
use serde_json::{Value, json};

use super::Client;
use crate::wapc::Host;

/// What one policy can read of a real API server.
pub struct ClusterAccess {
    /// A client with policy-server's account.
    pub client: Client,
    /// The policy's `contextAwareResources`.
    pub granted: Value,
}

impl Host for ClusterAccess {
    fn answer(&self, lookup: Lookup) -> Result<String, String> {
        read(&self.client, &lookup, &self.granted)
    }

    fn now(&self) -> Option<SystemTime> {
        Some(SystemTime::now())
    }
}

/// Reads an object or a list for a policy. Unlike policy-server, it keeps no watch.
fn read(client: &Client, lookup: &Lookup, granted: &Value) -> Result<String, String> {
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
        (false, Some(_)) if lookup.is_a_list() => return Err(lookup.cluster_wide()),
        (false, _) => String::new(),
        (true, None) if lookup.is_a_list() => String::new(),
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
        (200, list) if lookup.is_a_list() => {
            Ok(lookup.listed(list["items"].as_array().into_iter().flatten()))
        }
        (200, object) => Ok(lookup.found(&object)),
        (404, _) => Err(lookup.not_found()),
        (code, status) => Err(format!(
            "ApiError: {} (Status {{ code: {code} }})",
            status["message"]
        )),
    }
}
