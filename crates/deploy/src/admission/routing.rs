//! Whether the API server would send a request to an installed policy, and in which version.

use std::collections::BTreeMap;

use field_guard_analysis::questions::NAMESPACE_NAME_LABEL;
use field_guard_policy::quote::printable;
use kube_core::{Expression, Selector, SelectorExt};
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;
use serde_json::Value;

use super::convert::{self, Converted, Unconvertible};
use crate::objects::Inventory;
use field_guard_analysis::policy::conditions::{Answer, Conditions};
use field_guard_analysis::policy::webhook::{has_resource, has_scope, lists};
use field_guard_analysis::policy::{BadRequest, Installation};
use field_guard_apiserver::kinds::{Catalog, Kind, Plural, builtin};

pub enum Route {
    /// With the request as the policy gets it.
    Sent(Value),
    /// With the key of the policy that keeps it away.
    NotSent(&'static str),
    /// The API server denies it by itself, with this message.
    Refused(String),
    /// It takes too much work to tell.
    Undecided(BadRequest),
}

/// One request on its way to one policy.
pub struct Router<'a> {
    pub installation: &'a Installation,
    pub conditions: &'a Conditions,
    pub request: &'a Value,
    pub catalog: &'a Catalog,
    pub inventory: &'a Inventory,
    /// What can only be assumed offline.
    pub assumptions: &'a mut Vec<String>,
    /// Gets the request under the name of the version that the policy needs, if it cannot be converted.
    pub unconverted: &'a mut Option<(Value, Unconvertible)>,
}

/// Whether the API server sends a request to no webhook at all.
pub fn is_exempt(request: &Value) -> bool {
    request["kind"]["group"] == builtin::EXEMPT_GROUP
}

impl<'a> Router<'a> {
    pub fn route(mut self) -> Route {
        let Some(version) = self.version_sent() else {
            return Route::NotSent("rules");
        };
        let own = self.installation.namespace.as_deref().unwrap_or_default();
        if !own.is_empty() && own != self.namespace() {
            return Route::NotSent("namespace");
        }
        if let Some(selector) = &self.installation.object_selector
            && !self.objects().any(|it| selector.matches(&labels(it)))
        {
            return Route::NotSent("objectSelector");
        }
        if !self.is_namespace_selected() {
            return Route::NotSent("namespaceSelector");
        }

        let Converted {
            mut request,
            failure,
        } = convert::request(self.request, &version, self.catalog);
        *self.unconverted = failure.map(|failure| (request.clone(), failure));
        // Conditions are told the resource as it was written, and the policy as it is converted.
        let converted =
            std::mem::replace(&mut request["resource"], self.request["resource"].clone());
        if let Some(route) = self.stopped_by_conditions(&request) {
            return route;
        }
        request["resource"] = converted;
        self.note_kubewardens_namespace();
        Route::Sent(request)
    }

    fn text(&self, pointer: &str) -> &'a str {
        let value = self.request.pointer(pointer);
        value.and_then(Value::as_str).unwrap_or_default()
    }

    fn is_for_a_namespace(&self) -> bool {
        self.text("/kind/group").is_empty() && self.text("/kind/kind") == "Namespace"
    }

    /// Empty for a cluster-scoped object.
    fn namespace(&self) -> &'a str {
        match self.is_for_a_namespace() {
            true => "",
            false => self.text("/namespace"),
        }
    }

    /// The namespace whose labels a selector is held against. Empty if there is none.
    fn selected_namespace(&self) -> &'a str {
        match self.is_for_a_namespace() {
            true => self.text("/name"),
            false => self.text("/namespace"),
        }
    }

    fn objects(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        let both = [&self.request["object"], &self.request["oldObject"]];
        both.into_iter().filter(|it| it.is_object())
    }

    fn version_sent(&self) -> Option<String> {
        let (group, resource) = (
            self.text("/resource/group"),
            self.text("/resource/resource"),
        );
        let subresource = self.text("/subResource");
        let plural = match (self.catalog).plural(self.text("/kind/group"), self.text("/kind/kind"))
        {
            guess if guess.text == resource => guess,
            _ => Plural::known(resource),
        };
        // No guess finds the hyphens in a plural such as network-attachment-definitions.
        let is_its_resource = |listed: &str| {
            plural.may_be(listed) || (plural.is_guess() && plural.may_be(&listed.replace('-', "")))
        };
        let rules = self.installation.webhook_rules().iter().filter(|rule| {
            lists(&rule.operations, self.text("/operation"))
                && lists(&rule.api_groups, group)
                && has_resource(rule, is_its_resource, subresource)
                && has_scope(rule, !self.namespace().is_empty())
        });
        let is_it = |kind: &Kind| kind.group == group && kind.plural == resource;
        let targets = self.catalog.conversion_order(is_it, subresource);
        let written = self.text("/resource/version");
        (self.installation).version_sent(&Vec::from_iter(rules), written, targets.as_deref())
    }

    fn is_namespace_selected(&mut self) -> bool {
        let name = self.selected_namespace();
        let Some(selector) =
            (self.installation.namespace_selector.as_ref()).filter(|_| !name.is_empty())
        else {
            return true;
        };
        let object = match self.is_for_a_namespace() {
            true => self.objects().next().cloned(),
            false => self.inventory.namespace(name),
        };
        if object.is_none() && reads_more_than_the_name(selector) {
            self.assumptions.push(format!(
                "its namespaceSelector is taken to match; give the Namespace {name} with --objects"
            ));
            return true;
        }
        let mut labels = object.as_ref().map(labels).unwrap_or_default();
        labels.insert(NAMESPACE_NAME_LABEL.into(), name.into());
        let is_selected = selector.matches(&labels);

        let written = self.installation.spec.namespace_selector.iter();
        let mut wanted = written.flat_map(|it| it.match_labels.iter().flatten());
        if is_selected && wanted.any(|(key, value)| labels.get(key) != Some(value)) {
            self.assumptions.push(
                "Kubewarden 1.36 drops the matchLabels of its namespaceSelector; 1.37 keeps them, and may not send this request".into(),
            );
        }
        is_selected
    }

    /// One condition that does not hold keeps the request away, even if another fails.
    fn stopped_by_conditions(&mut self, request: &Value) -> Option<Route> {
        let answers = self.conditions.answers(request);
        if answers.iter().any(|(_, it)| *it == Answer::DoesNotHold) {
            return Some(Route::NotSent("matchConditions"));
        }
        for (name, answer) in answers {
            match answer {
                Answer::Holds | Answer::DoesNotHold => {}
                Answer::Unknown(cause) => self.assumptions.push(format!(
                    "its matchCondition {name} is taken to hold, since {cause}"
                )),
                Answer::TooCostly(cause) => {
                    let what = printable(&format!("{name} of {}", self.installation.name));
                    return Some(Route::Undecided(BadRequest::CostlyCondition(what, cause)));
                }
                Answer::Fails(_)
                    if self.installation.spec.failure_policy == Some(FailurePolicy::Ignore) =>
                {
                    return Some(Route::NotSent("matchConditions, of which one fails"));
                }
                Answer::Fails(cause) => {
                    return Some(Route::Refused(format!(
                        "the matchCondition {name} of {} fails, so the API server refuses the request: {cause}",
                        self.installation.name
                    )));
                }
            }
        }
        None
    }

    /// The files do not say where Kubewarden runs, so the request is judged all the same.
    fn note_kubewardens_namespace(&mut self) {
        let (namespace, installation) = (self.selected_namespace(), self.installation);
        let is_left_out = installation.namespace.is_none() && !installation.is_allowed_inside;
        if is_left_out && builtin::KUBEWARDEN_NAMESPACES.contains(&namespace) {
            self.assumptions.push(format!(
                "if Kubewarden runs in the namespace {namespace}, this request is never sent, and is admitted"
            ));
        }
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
        key != NAMESPACE_NAME_LABEL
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
