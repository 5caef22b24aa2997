//! Whether the API server would send a request to an installed policy.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use kube_core::{Expression, Selector, SelectorExt};
use serde_json::Value;

use super::objects::Inventory;
use crate::kinds::{Catalog, Plural};
use crate::policy::Installation;
use crate::policy::webhook::{has_resource, has_scope, lists};

/// The API server gives every namespace this label, with its name.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub enum Route {
    /// Sent, with what could only be assumed, and in another version if it would be converted.
    Sent {
        assumptions: Vec<String>,
        version: Option<String>,
    },
    /// With the key of the policy that keeps it away.
    NotSent(&'static str),
}

pub fn route(
    installation: &Installation,
    request: &Value,
    catalog: &Catalog,
    inventory: &Inventory,
) -> Route {
    let spec = &installation.spec;
    let text = |pointer: &str| {
        request
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let is_namespace = text("/kind/group").is_empty() && text("/kind/kind") == "Namespace";
    let namespace = if is_namespace { "" } else { text("/namespace") };
    let mut assumptions = Vec::new();

    let plural = match catalog.plural(text("/kind/group"), text("/kind/kind")) {
        guess if guess.text == text("/resource/resource") => guess,
        _ => Plural::known(text("/resource/resource")),
    };
    let is_for_it = |rule: &&RuleWithOperations| {
        lists(&rule.operations, text("/operation"))
            && lists(&rule.api_groups, text("/resource/group"))
            && has_resource(rule, |it| plural.may_be(it), text("/subResource"))
            && has_scope(rule, !namespace.is_empty())
    };
    let rules = || installation.webhook_rules().iter().filter(is_for_it);
    let first_version = rules()
        .flat_map(|it| it.api_versions.iter().flatten())
        .next();
    let version = match first_version {
        _ if rules().any(|it| lists(&it.api_versions, text("/resource/version"))) => None,
        Some(other) if installation.is_sent_other_versions() => {
            assumptions.push(format!(
                "the cluster would convert the object to {other}; its fields were judged as written"
            ));
            Some(other.clone())
        }
        _ => return Route::NotSent("rules"),
    };

    if installation
        .namespace
        .as_ref()
        .is_some_and(|own| !own.is_empty() && own != namespace)
    {
        return Route::NotSent("namespace");
    }
    let mut objects = [&request["object"], &request["oldObject"]]
        .into_iter()
        .filter(|it| it.is_object());
    if let Some(selector) = &installation.object_selector
        && !objects.clone().any(|it| selector.matches(&labels(it)))
    {
        return Route::NotSent("objectSelector");
    }
    if let Some(selector) =
        (installation.namespace_selector.as_ref()).filter(|_| is_namespace || !namespace.is_empty())
    {
        let (name, object) = match is_namespace {
            true => (text("/name"), objects.next().cloned()),
            false => (namespace, inventory.namespace(namespace)),
        };
        let mut labels = object.as_ref().map(labels).unwrap_or_default();
        labels.insert(NAME_LABEL.into(), name.into());
        if object.is_none() && reads_more_than_the_name(selector) {
            assumptions.push(format!(
                "its namespaceSelector is taken to match; give the Namespace {name} with --objects"
            ));
        } else if !selector.matches(&labels) {
            return Route::NotSent("namespaceSelector");
        }
    }
    if spec
        .match_conditions
        .as_ref()
        .is_some_and(|it| !it.is_empty())
    {
        assumptions.push("its matchConditions are taken to hold".into());
    }
    Route::Sent {
        assumptions,
        version,
    }
}

fn reads_more_than_the_name(selector: &Selector) -> bool {
    selector.clone().into_iter().any(|expression| {
        let (Expression::In(key, _)
        | Expression::NotIn(key, _)
        | Expression::Equal(key, _)
        | Expression::NotEqual(key, _)
        | Expression::Exists(key)
        | Expression::DoesNotExist(key)) = expression;
        key != NAME_LABEL
    })
}

fn labels(object: &Value) -> BTreeMap<String, String> {
    let labels = object["metadata"]["labels"]
        .as_object()
        .into_iter()
        .flatten();
    labels
        .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
        .collect()
}
