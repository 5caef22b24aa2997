//! Decides whether the API server would send a request to an installed policy, and in which version.

use std::collections::BTreeMap;

use field_guard_analysis::NAMESPACE_NAME_LABEL;
use field_guard_analysis::policy::conditions::{Answer, Conditions};
use field_guard_analysis::policy::webhook::{has_resource, has_scope, lists};
use field_guard_analysis::policy::{BadRequest, Installation};
use field_guard_apiserver::kinds::{Kind, Plural, builtin};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt, operation_name};
use field_guard_policy::quote::printable;
use kube_core::{Expression, Selector, SelectorExt};
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;
use serde_json::Value;

use super::convert::{self, ConversionError};
use super::lookup::ClusterState;
use crate::request::{is_for_namespace, object_namespace};

/// What the API server does with a request for one policy.
pub(super) enum WebhookRoute {
    /// It sends this request, converted to the version that the policy needs.
    Sent(Box<AdmissionRequest>),
    /// It skips the policy, because of this field of the policy's spec.
    NotSent(&'static str),
    /// It denies the request itself, with this message.
    Denied(String),
    /// A matchCondition is too costly to evaluate offline.
    TooCostly(BadRequest),
}

/// The limits of a route that was worked out offline.
#[derive(Default)]
pub(super) struct Caveats {
    /// What had to be assumed.
    pub assumptions: Vec<String>,
    /// The request with the version that the policy needs, if its objects could not be converted.
    pub failed_conversion: Option<(AdmissionRequest, ConversionError)>,
}

/// Whether the API server sends a request to no webhook at all.
pub(super) fn is_exempt(request: &AdmissionRequest) -> bool {
    request.kind.group == builtin::EXEMPT_GROUP
}

/// Matches a request against a policy's webhook rules, selectors and `conditions`.
pub(super) fn route(
    request: &AdmissionRequest,
    policy: &Installation,
    conditions: &Conditions,
    state: ClusterState<'_>,
) -> (WebhookRoute, Caveats) {
    let mut router = Router {
        request,
        policy,
        state,
        caveats: Caveats::default(),
    };
    (router.route(conditions), router.caveats)
}

/// Routes one request to one policy, and collects the caveats.
struct Router<'a> {
    request: &'a AdmissionRequest,
    policy: &'a Installation,
    state: ClusterState<'a>,
    caveats: Caveats,
}

impl<'a> Router<'a> {
    /// Applies the policy's criteria in the API server's order.
    fn route(&mut self, conditions: &Conditions) -> WebhookRoute {
        let Some(version) = self.matched_version() else {
            return WebhookRoute::NotSent("rules");
        };
        let policy_namespace = self.policy.namespace.as_deref().unwrap_or_default();
        if !policy_namespace.is_empty() && policy_namespace != object_namespace(self.request) {
            return WebhookRoute::NotSent("namespace");
        }
        if let Some(selector) = &self.policy.object_selector
            && !self
                .objects()
                .any(|object| selector.matches(&labels(object)))
        {
            return WebhookRoute::NotSent("objectSelector");
        }
        if !self.matches_namespace_selector() {
            return WebhookRoute::NotSent("namespaceSelector");
        }

        let (mut request, error) = convert::request(self.request, &version, self.state.catalog);
        self.caveats.failed_conversion = error.map(|error| (request.clone(), error));
        // Conditions see the original resource, and the policy sees the converted one.
        let converted = std::mem::replace(&mut request.resource, self.request.resource.clone());
        if let Some(route) = self.stopped_by(conditions, &request) {
            return route;
        }
        request.resource = converted;
        self.note_kubewarden_namespace();
        WebhookRoute::Sent(Box::new(request))
    }

    fn assume(&mut self, assumption: impl Into<String>) {
        self.caveats.assumptions.push(assumption.into());
    }

    /// The namespace whose labels a `namespaceSelector` is matched against. Empty if there is none.
    fn selected_namespace(&self) -> &'a str {
        if is_for_namespace(self.request) {
            &self.request.name
        } else {
            self.request.namespace()
        }
    }

    /// The incoming object and then the stored one, if the request has them.
    fn objects(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        [self.request.object(), self.request.old_object()]
            .into_iter()
            .filter(|object| object.is_object())
    }

    /// The version in which the policy's webhook rules ask for the request, if any matches it.
    fn matched_version(&self) -> Option<String> {
        let (request, catalog) = (self.request, self.state.catalog);
        let (resource, subresource) = (&request.resource, request.subresource());
        let plural = match catalog.plural(&request.kind.group, &request.kind.kind) {
            guess if guess.text == resource.resource => guess,
            _ => Plural::known(&resource.resource),
        };
        // A guessed plural lacks the hyphens of one such as network-attachment-definitions.
        let matches_plural = |listed: &str| {
            plural.may_be(listed) || (plural.is_guess() && plural.may_be(&listed.replace('-', "")))
        };
        let rules = self.policy.webhook_rules().iter();
        let matching_rules: Vec<_> = rules
            .filter(|rule| {
                lists(&rule.operations, operation_name(&request.operation))
                    && lists(&rule.api_groups, &resource.group)
                    && has_resource(rule, matches_plural, subresource)
                    && has_scope(rule, !object_namespace(request).is_empty())
            })
            .collect();
        let is_requested =
            |kind: &Kind| kind.group == resource.group && kind.plural == resource.resource;
        let order = catalog.conversion_order(is_requested, subresource);
        self.policy
            .version_sent(&matching_rules, &resource.version, order.as_deref())
    }

    /// Whether the `namespaceSelector` matches. It is assumed to if the labels that it reads are unknown.
    fn matches_namespace_selector(&mut self) -> bool {
        let (name, policy) = (self.selected_namespace(), self.policy);
        let Some(selector) = &policy.namespace_selector else {
            return true;
        };
        if name.is_empty() {
            return true;
        }
        let namespace = if is_for_namespace(self.request) {
            self.objects().next().cloned()
        } else {
            self.state.inventory.namespace(name)
        };
        if namespace.is_none() && policy.has_only_rule_selector() {
            // The policy's own lookup reports the missing Namespace, if it matters.
            return true;
        }
        if namespace.is_none() && reads_other_labels(selector) {
            let hint = self.state.inventory.hints.objects;
            self.assume(format!(
                "its namespaceSelector is assumed to match; give the Namespace {name} {hint}"
            ));
            return true;
        }
        let mut labels = namespace.as_ref().map(labels).unwrap_or_default();
        labels.insert(NAMESPACE_NAME_LABEL.into(), name.into());
        let matches = selector.matches(&labels);

        let as_written = policy.spec.namespace_selector.iter();
        let mut match_labels =
            as_written.flat_map(|selector| selector.match_labels.iter().flatten());
        if matches && match_labels.any(|(key, value)| labels.get(key) != Some(value)) {
            self.assume(
                "Kubewarden 1.36 drops the matchLabels of its namespaceSelector; 1.37 keeps them, and may not send this request",
            );
        }
        matches
    }

    /// The route of a request that does not get past the `matchConditions`. One false condition
    /// skips the policy, even if another one fails.
    fn stopped_by(
        &mut self,
        conditions: &Conditions,
        request: &AdmissionRequest,
    ) -> Option<WebhookRoute> {
        let answers = conditions.answers(request);
        let is_false = |(_, answer): &(_, Answer)| *answer == Answer::DoesNotHold;
        if answers.iter().any(is_false) {
            return Some(WebhookRoute::NotSent("matchConditions"));
        }
        let policy = self.policy;
        for (name, answer) in answers {
            match answer {
                Answer::Holds | Answer::DoesNotHold => {}
                Answer::Unknown(cause) => self.assume(format!(
                    "its matchCondition {name} is assumed to be true, since {cause}"
                )),
                Answer::TooCostly(cause) => {
                    let name = printable(&format!("{name} of {}", policy.name));
                    let error = BadRequest::CostlyCondition(name, cause);
                    return Some(WebhookRoute::TooCostly(error));
                }
                Answer::Fails(_) if policy.spec.failure_policy == Some(FailurePolicy::Ignore) => {
                    return Some(WebhookRoute::NotSent("matchConditions, of which one fails"));
                }
                Answer::Fails(cause) => {
                    return Some(WebhookRoute::Denied(format!(
                        "the matchCondition {name} of {} fails, so the API server refuses the request: {cause}",
                        policy.name
                    )));
                }
            }
        }
        None
    }

    /// Kubewarden exempts its own namespace. The files do not say which that is, so a request in a
    /// likely one is still evaluated, with a note.
    fn note_kubewarden_namespace(&mut self) {
        let namespace = self.selected_namespace();
        let exempts_own_namespace =
            self.policy.namespace.is_none() && !self.policy.is_allowed_inside;
        if exempts_own_namespace && builtin::KUBEWARDEN_NAMESPACES.contains(&namespace) {
            self.assume(format!(
                "if Kubewarden runs in the namespace {namespace}, this request is never sent, and is admitted"
            ));
        }
    }
}

/// Whether a selector reads any label other than the one that holds the namespace's name.
fn reads_other_labels(selector: &Selector) -> bool {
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

/// An object's labels, without any that are not strings.
fn labels(object: &Value) -> BTreeMap<String, String> {
    object["metadata"]["labels"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
        .collect()
}
