//! An object's `name`, `generateName` and `namespace`.

use std::net::IpAddr;

use field_guard_policy::quote::quoted;
use serde_json::Value;

use super::validator::{METADATA, Validator, non_empty};
use crate::field_path::truncate;
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::name_formats::{
    DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, Format, PATH_SEGMENT, generated_name,
};

/// The API groups whose names only have to fit in a URL.
const GROUPS_WITH_ANY_NAME: [&str; 2] = ["certificates.k8s.io", "rbac.authorization.k8s.io"];

/// A CronJob adds eleven characters to name its Jobs.
const MAX_CRON_JOB_NAME: usize = 52;
/// A Job's name is the value of a label on its Pods.
const MAX_JOB_NAME: usize = 63;

/// Validates the names of an object in an API group.
pub(super) fn validate(validator: &mut Validator, group: &str, kind: Option<&Kind>) {
    let metadata = &validator.object["metadata"];
    let (name, prefix) = (&metadata["name"], &metadata["generateName"]);
    if kind.is_none_or(|kind| kind.is_namespaced) {
        validator.format(METADATA, &metadata["namespace"], &DNS_LABEL);
    }
    let format = format_of(validator, group, kind);
    validator.format(METADATA, name, format);
    if !validator.stored.is_null() {
        return;
    }

    let mut generated = None;
    if let Some(text) = non_empty(prefix) {
        generated = non_empty(name).is_none().then(|| generated_name(text));
        if !is_valid_prefix(text, format) || generated.iter().any(|name| !format.allows(name)) {
            let problem = "is not the start of a valid name";
            return validator.refuse(METADATA, prefix, problem, format.remedy);
        }
    }
    let named = match &generated {
        Some(text) => Some((prefix, text.as_str())),
        None => non_empty(name).map(|text| (name, text)),
    };
    if let Some((value, text)) = named.filter(|(_, text)| format.allows(text))
        && let Some(kind) = kind.filter(|kind| kind.is_built_in())
    {
        validate_for_kind(validator, value, text, &kind.name);
    }
}

/// The format of a kind's names.
fn format_of(validator: &Validator, group: &str, kind: Option<&Kind>) -> &'static Format {
    let Some(kind) = kind else {
        // A kind that is not known is taken to have a CRD, unless its group is known to have none.
        let has_no_crds = group.is_empty()
            || group.ends_with(".openshift.io")
            || GROUPS_WITH_ANY_NAME.contains(&group);
        return if has_no_crds {
            &PATH_SEGMENT
        } else {
            &DNS_SUBDOMAIN
        };
    };
    let is_creation = validator.stored.is_null();
    match (group, kind.name.as_str()) {
        _ if !kind.is_built_in() => &DNS_SUBDOMAIN,
        (_, "Service") if is_creation && !validator.is_since(36) => &DNS_1035_LABEL,
        (_, "Namespace" | "Service") => &DNS_LABEL,
        (_, "StatefulSet") if is_creation => &DNS_LABEL,
        _ if GROUPS_WITH_ANY_NAME.contains(&group) => &PATH_SEGMENT,
        ("", "Binding" | "Event")
        | (_, "APIService" | "IPAddress" | "LeaseCandidate" | "PodDisruptionBudget") => {
            &PATH_SEGMENT
        }
        _ if kind.is_always_served() => &DNS_SUBDOMAIN,
        _ => &PATH_SEGMENT,
    }
}

/// Whether the API server accepts a `generateName`, in which it masks a final dash and the character
/// before that.
fn is_valid_prefix(prefix: &str, format: &Format) -> bool {
    match prefix.strip_suffix('-').filter(|start| !start.is_empty()) {
        Some(start) => {
            let kept = &start[..start.floor_char_boundary(start.len() - 1)];
            format.allows(&format!("{kept}a"))
        }
        None => format.allows(prefix),
    }
}

/// Applies a built-in kind's own rule to a new object's name, which is written or generated at `value`.
fn validate_for_kind<'v>(validator: &mut Validator<'v>, value: &'v Value, name: &str, kind: &str) {
    let spec = &validator.object["spec"];
    let too_long = |max: usize| {
        let problem = format!("gives the {kind} a name of {} characters", name.len());
        (problem, format!("Shorten the name to {max} characters."))
    };
    let must_join = |first: &str| {
        let expected = format!(
            "{}.{}",
            non_empty(spec.at(first))?,
            non_empty(&spec["group"])?
        );
        (name != expected).then(|| {
            let problem = format!("is not spec.{first} and spec.group, joined by a dot");
            let expected = quoted(&truncate(&expected, 253));
            (problem, format!("Name it {expected}."))
        })
    };
    let failure = match kind {
        "APIService" => must_join("version"),
        "CustomResourceDefinition" => must_join("names.plural"),
        "CronJob" if name.len() > MAX_CRON_JOB_NAME => Some(too_long(MAX_CRON_JOB_NAME)),
        "Job" if name.len() > MAX_JOB_NAME && spec["manualSelector"] != true => {
            Some(too_long(MAX_JOB_NAME))
        }
        "Job" if spec["completionMode"] == "Indexed" => {
            let completions = spec["completions"].as_i64().filter(|count| *count > 0);
            let hostname = completions.map(|count| format!("{name}-{}", count - 1));
            hostname.filter(|name| !DNS_LABEL.allows(name)).map(|_| {
                let problem = "does not give the Pods of an Indexed Job valid hostnames";
                let remedy =
                    "Use no dots, and leave room for a dash and the last index in 63 characters.";
                (problem.to_owned(), remedy.to_owned())
            })
        }
        "IPAddress" if name.parse::<IpAddr>().is_err() => Some((
            "is not an IP address".to_owned(),
            "Name an IPAddress after its address.".to_owned(),
        )),
        "PriorityClass" if is_reserved_priority_class(name) => Some((
            "has the prefix system-, which is reserved".to_owned(),
            "Choose another name.".to_owned(),
        )),
        _ => None,
    };
    if let Some((problem, remedy)) = failure {
        validator.refuse(METADATA, value, problem, remedy);
    }
}

fn is_reserved_priority_class(name: &str) -> bool {
    name.starts_with("system-")
        && !matches!(name, "system-cluster-critical" | "system-node-critical")
}
