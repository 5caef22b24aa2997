//! Converts a request to another API version, as far as that can be done without a cluster.

use field_guard_policy::names::split_api_version;
use serde_json::Value;

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::stored;

/// Why an object cannot be converted offline.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unconvertible {
    #[error("its CRD was not given")]
    NoCrd,
    #[error("only the CRD's webhook can convert it")]
    Webhook,
    #[error("only the API server can convert it")]
    BuiltIn,
}

impl Unconvertible {
    /// What the user can do. `otherwise` is for the cases that no CRD would help in.
    pub fn remedy(self, otherwise: String) -> String {
        match self {
            Unconvertible::NoCrd => "give it with --crd".to_owned(),
            Unconvertible::Webhook | Unconvertible::BuiltIn => otherwise,
        }
    }
}

/// A request as a policy gets it in some API version.
pub struct Converted {
    pub request: Value,
    /// Set if the objects only carry that version's name, and still have the fields of their own.
    pub failure: Option<Unconvertible>,
}

/// Gives an object another `apiVersion`. If that fails, its other fields stay as they are.
pub fn object(
    object: &mut Value,
    api_version: &str,
    catalog: &Catalog,
) -> Result<(), Unconvertible> {
    let Some(own) = object["apiVersion"].as_str() else {
        return Err(Unconvertible::NoCrd);
    };
    if own == api_version {
        return Ok(());
    }
    let name = object["kind"].as_str().unwrap_or_default();
    let kind = catalog.find(split_api_version(own).0, name);
    let result = match kind.map(Kind::custom) {
        None => Err(Unconvertible::NoCrd),
        Some(Some(custom)) if custom.is_converted_by_webhook => Err(Unconvertible::Webhook),
        Some(Some(_)) => Ok(()),
        Some(None) if stored::convert_built_in(object, &api_version.into()) => Ok(()),
        Some(None) => Err(Unconvertible::BuiltIn),
    };
    object["apiVersion"] = api_version.into();
    result
}

/// Converts a request's kind, resource and objects. `requestKind` and `requestResource` stay.
pub fn request(written: &Value, version: &str, catalog: &Catalog) -> Converted {
    let (mut request, mut failure) = (written.clone(), None);
    if written["resource"]["version"] == version {
        return Converted { request, failure };
    }
    set_version(&mut request["resource"], version);
    // A Scale is of one version, whatever its parent's is.
    if written["subResource"] == "scale" {
        return Converted { request, failure };
    }
    set_version(&mut request["kind"], version);
    let api_version = match written["kind"]["group"].as_str().unwrap_or_default() {
        "" => version.to_owned(),
        group => format!("{group}/{version}"),
    };
    for side in ["oldObject", "object"] {
        if request[side].is_object() {
            failure = failure.or(object(&mut request[side], &api_version, catalog).err());
        }
    }
    // An update that changes nothing does so in every version.
    if written["object"] == written["oldObject"] {
        failure = None;
    }
    Converted { request, failure }
}

fn set_version(type_name: &mut Value, version: &str) {
    if let Some(members) = type_name.as_object_mut() {
        members.insert("version".into(), version.into());
    }
}
