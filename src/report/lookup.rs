//! The wording for a lookup or a list that has no answer, and how to fix a failure.

use crate::lookup::{
    LookupError, LookupFailure, MAX_LIST_BYTES, MAX_LISTED_OBJECTS, MAX_LOOKUPS, ObjectRef,
};
use crate::settings::Target;

/// Why a lookup did not return its object. `show` quotes or hides its name and namespace.
pub fn object_error(
    object: &ObjectRef,
    error: LookupError,
    show: &dyn Fn(&str) -> String,
) -> String {
    let ObjectRef {
        api_version,
        kind,
        namespace,
        name,
    } = object;
    let named = format!("{kind} {}", show(name));
    match (error, namespace) {
        (LookupError::NoSuchObject, Some(namespace)) => {
            format!("{named} not found in namespace {}", show(namespace))
        }
        (LookupError::NoSuchObject | LookupError::ClusterScoped, _) => format!("{named} not found"),
        (LookupError::NoSuchKind, _) => {
            format!("{named} not found: the kind is not installed at {api_version}")
        }
        (LookupError::NamespaceNeeded, _) => {
            format!("{named} not checked: the kind is namespaced, and no namespace is given")
        }
        (LookupError::NotGiven(how), _) => format!("{named} was not given; give it {how}"),
        (LookupError::OtherVersion, _) => format!("{named} was not given as {api_version}"),
        (LookupError::OverLimit, _) => {
            format!("{named} not checked: over the limit of {MAX_LOOKUPS} lookups per request")
        }
        // The fix comes before the name, since a warning may be cut short.
        (LookupError::Failed(failure), _) => {
            let remedy = remedy(failure, &GET, api_version, kind);
            format!("lookup failed: {remedy} (for {named})")
        }
    }
}

/// Why the objects of a kind could not be listed.
pub fn list_error(target: &Target, error: LookupError) -> String {
    let Target { api_version, kind } = target;
    let failure = match error {
        LookupError::NoSuchKind => return format!("the kind is not installed at {api_version}"),
        LookupError::NotGiven(how) => return format!("none was given; give them {how}"),
        LookupError::OtherVersion => return format!("one was not given as {api_version}"),
        LookupError::OverLimit => {
            return format!("over the limit of {MAX_LOOKUPS} lookups per request");
        }
        LookupError::Failed(failure) => failure,
        LookupError::NoSuchObject | LookupError::NamespaceNeeded | LookupError::ClusterScoped => {
            LookupFailure::Unknown
        }
    };
    format!(
        "lookup failed: {}",
        remedy(failure, &LIST, api_version, kind)
    )
}

/// What policy-server must be granted for one type of call.
struct Permissions {
    capabilities: &'static str,
    verbs: &'static str,
}

const GET: Permissions = Permissions {
    capabilities: "capability kubernetes/get_resource",
    verbs: "verb \"get\"",
};
const LIST: Permissions = Permissions {
    capabilities: "capabilities kubernetes/list_resources_by_namespace and kubernetes/list_resources_all",
    verbs: "verbs \"list\" and \"watch\"",
};

/// How to fix a failed call for a kind.
fn remedy(failure: LookupFailure, needs: &Permissions, api_version: &str, kind: &str) -> String {
    match failure {
        LookupFailure::KindNotGranted => format!(
            "add {{apiVersion: {api_version}, kind: {kind}}} to the policy's contextAwareResources"
        ),
        LookupFailure::CapabilityNotGranted => {
            format!("grant the policy the host {}", needs.capabilities)
        }
        LookupFailure::Rbac => format!(
            "policy-server's account needs the RBAC {} on {api_version} {kind}",
            needs.verbs
        ),
        LookupFailure::NoConnection => {
            "policy-server has no connection to the API server; try again".to_owned()
        }
        LookupFailure::ListTooLarge => format!(
            "too many to list; the work budget for one request allows {MAX_LISTED_OBJECTS} objects and {} MiB",
            MAX_LIST_BYTES >> 20
        ),
        LookupFailure::Unknown => "policy-server's log has the cause".to_owned(),
    }
}
