//! Calls one policy after another with a request, as the API server and policy-server would.

use field_guard_analysis::policy::{BadRequest, Installation, Policy};
use field_guard_analysis::rule_facts;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RawObject, RequestExt};
use field_guard_apiserver::secrets::Secrets;
use field_guard_apiserver::storage::PostMutationSteps;
use field_guard_manifests::error::{Error, Origin, Result};
use field_guard_policy::report::Effect;
use field_guard_policy::response::{FORBIDDEN, INTERNAL_ERROR, Response};
use field_guard_policy::settings::{PolicyRole, Settings};
use field_guard_policy::verdict::Verdict;
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;
use serde_json::Value;

use super::chain::{Admission, Clock};
use super::lookup::{Deletions, ObjectLookup};
use super::routing::{self, WebhookRoute};
use super::webhook::Webhook;
use super::{convert, inconclusive, variables};
use crate::request;
use crate::result::AdmissionResult;

/// The size of the largest request that policy-server accepts.
const MAX_REQUEST_BYTES: usize = 2 << 20;
const TOO_LARGE: &str = "the request is over policy-server's limit of 2 MiB";

const CURRENT_TIME: &str =
    "a time window matters, and was compared with the current time; use --now for another";

/// A request to which a time window matters, in a test case that has no time.
#[derive(Debug, thiserror::Error)]
#[error(
    "a time window matters to this case, so it needs a time; add one such as now: \"2030-12-24T18:00:00Z\""
)]
struct NoTime;

/// What a request is validated against.
#[derive(Clone, Copy, PartialEq)]
pub enum Validation {
    /// Only the policies.
    Policies,
    /// The policies and the API server's own rules.
    PoliciesAndServer,
}

impl Admission<'_> {
    /// Sends a request through the chain, and leaves the mutating policies' changes in it.
    ///
    /// `post_mutation` repeats the API server's defaulting after a revert. Without it, the reverted
    /// object is used as it is.
    pub fn admit(
        &self,
        request: &mut AdmissionRequest,
        post_mutation: Option<PostMutationSteps>,
        origin: &Origin,
        validation: Validation,
    ) -> Result<AdmissionResult> {
        request::fill_defaults(request, self.state.catalog);
        let mut in_flight = InFlightRequest {
            admission: self,
            result: AdmissionResult::new(request, origin),
            request,
            post_mutation,
            unsent: Vec::new(),
        };
        for webhook in &self.webhooks {
            in_flight.call(webhook)?;
            if webhook.policy.is_mutating() && !in_flight.result.allowed {
                return Ok(in_flight.into_result());
            }
        }
        let mut result = in_flight.into_result();
        if validation == Validation::PoliciesAndServer {
            let mut lookup = ObjectLookup::for_server_rules(request, self.state);
            let mut verdict = self.server.validate(request, origin, &mut lookup)?;
            if self.has_variables {
                variables::warn_instead(&mut verdict, request.object());
            }
            result.add_server_answer(verdict);
        }
        Ok(result)
    }
}

/// One request on its way through the policies.
struct InFlightRequest<'a> {
    admission: &'a Admission<'a>,
    /// The request, with the changes of the policies called so far.
    request: &'a mut AdmissionRequest,
    /// What the API server does to the object after a mutation, if that is to be simulated.
    post_mutation: Option<PostMutationSteps>,
    /// What the policies called so far have answered.
    result: AdmissionResult,
    /// The policies that the request violates, but is not sent to.
    unsent: Vec<UnsentPolicy>,
}

/// A policy that would report a violation if it were sent the request.
struct UnsentPolicy {
    violated_rules: Vec<String>,
    /// The note that tells the user so.
    note: String,
}

impl InFlightRequest<'_> {
    /// The policies' answers, with a note for each violation that no policy has reported. `manifest` can
    /// put a rule in several policies, of which only one needs to get the request.
    fn into_result(mut self) -> AdmissionResult {
        for unsent in self.unsent {
            let violations = &self.result.violations;
            let is_reported = |rule| violations.iter().any(|violation| &violation.rule == rule);
            if !unsent.violated_rules.iter().all(is_reported) {
                self.result.add_note(unsent.note);
            }
        }
        self.result
    }

    /// Calls one policy, if the API server would, and records its answer.
    fn call(&mut self, webhook: &Webhook<'_>) -> Result<()> {
        let policy = webhook.policy;
        if let Some(reason) = inconclusive::unconverted_event(policy, self.request) {
            self.result.add_inconclusive(reason);
        }
        if routing::is_exempt(self.request) {
            if !self.violated_rules(policy)?.is_empty() {
                self.result.add_note(
                    "the request violates a rule, but the API server never sends this kind to a webhook",
                );
            }
            return Ok(());
        }
        match &policy.installation {
            Some(installation) => self.call_installed(webhook, installation),
            None => self.call_plain_settings(webhook),
        }
    }

    /// Plain settings answer like the policies that `field-guard manifest` generates from them: a
    /// reverting and a validating one for each API version.
    fn call_plain_settings(&mut self, webhook: &Webhook<'_>) -> Result<()> {
        let (policy, catalog) = (webhook.policy, self.admission.state.catalog);
        let rules_by_version = webhook.versions.rules_by_version(self.request, catalog);
        if rules_by_version.is_empty() {
            let verdict = self.evaluate_plain(policy, &policy.settings, None)?;
            let has_derived_changes = self.apply_verdict(verdict)?;
            // What the API server derives from the reverted fields must pass the rules too.
            if has_derived_changes {
                let all_rules: Vec<_> = (0..policy.settings.rules.len()).collect();
                let validating = webhook.versions.subset(&all_rules, PolicyRole::Validate)?;
                let verdict = self.evaluate_plain(policy, &validating, None)?;
                self.apply_verdict(verdict)?;
            }
            return Ok(());
        }
        for role in [PolicyRole::Revert, PolicyRole::Validate] {
            for (version, rules) in &rules_by_version {
                let settings = webhook.versions.subset(rules, role)?;
                if role == PolicyRole::Revert
                    && (policy.settings.role.is_some() || !can_revert(&settings))
                {
                    continue;
                }
                let (converted, error) = convert::request(self.request, version, catalog);
                if let Some(error) = error {
                    let result = &mut self.result;
                    self.admission
                        .record_failed_conversion(policy, &settings, &converted, error, result);
                }
                let verdict = self.evaluate_plain(policy, &settings, Some(&converted))?;
                self.apply_verdict(verdict)?;
            }
        }
        Ok(())
    }

    /// Evaluates plain settings. Their generated filter keeps most requests away from policy-server,
    /// so an oversized request is certain to fail only if it violates a rule.
    fn evaluate_plain(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        converted: Option<&AdmissionRequest>,
    ) -> Result<Verdict> {
        let (verdict, size) = self.evaluate(policy, settings, converted)?;
        if size > MAX_REQUEST_BYTES {
            if verdict.response.accepted && !verdict.violations.is_empty() && !settings.is_trial {
                let message = format!("{TOO_LARGE}, so policy-server rejects it");
                return Ok(Response::deny(INTERNAL_ERROR, message).into());
            }
            self.result
                .add_note(format!("{TOO_LARGE}, so policy-server would reject it"));
        }
        Ok(verdict)
    }

    /// Routes the request to an installed policy, and records the answer if the policy receives it.
    fn call_installed(&mut self, webhook: &Webhook<'_>, installation: &Installation) -> Result<()> {
        let (policy, name) = (webhook.policy, &installation.name);
        if !policy.is_mutating() {
            request::clear_unset_replicas(self.request);
        }
        let (route, caveats) = routing::route(
            self.request,
            installation,
            &webhook.conditions,
            webhook.state,
        );
        for assumption in caveats.assumptions {
            self.result.notes.push(format!("{name}: {assumption}"));
        }
        if let Some((request, error)) = &caveats.failed_conversion {
            let (settings, result) = (&policy.settings, &mut self.result);
            self.admission
                .record_failed_conversion(policy, settings, request, *error, result);
        }
        let verdict = match route {
            WebhookRoute::Sent(request) => {
                let (verdict, size) = self.evaluate(policy, &policy.settings, Some(&request))?;
                if size <= MAX_REQUEST_BYTES {
                    self.through_policy_server(verdict, installation)
                } else if installation.spec.failure_policy == Some(FailurePolicy::Ignore) {
                    self.result
                        .add_note(format!("{TOO_LARGE}, so {name} fails, and is ignored"));
                    return Ok(());
                } else {
                    Response::deny(INTERNAL_ERROR, format!("{TOO_LARGE}, so {name} fails")).into()
                }
            }
            WebhookRoute::NotSent(field) => {
                let violated_rules = self.violated_rules(policy)?;
                let note = format!(
                    "{name} would report a violation, but is not sent this request: see its {field}"
                );
                self.unsent.push(UnsentPolicy {
                    violated_rules,
                    note,
                });
                return Ok(());
            }
            WebhookRoute::TooCostly(error) => return Err(self.result.source.error(error)),
            WebhookRoute::Denied(message) => {
                // A CEL error quotes the value that the expression failed on.
                let objects = [self.request.old_object(), self.request.object()];
                let secrets = Secrets::of(objects, &policy.settings.redactions);
                Response::deny(FORBIDDEN, secrets.redact(&message)).into()
            }
        };
        self.apply_verdict(verdict)?;
        Ok(())
    }

    /// The rules that the policy would report if it received the request.
    fn violated_rules(&mut self, policy: &Policy) -> Result<Vec<String>> {
        let payload = self.request.to_json_string();
        let (verdict, _) = self.judge(policy, &policy.settings, &payload, Deletions::Pending)?;
        Ok(verdict
            .violations
            .into_iter()
            .map(|violation| violation.rule)
            .collect())
    }

    /// The module's verdict on the request or a converted copy of it, and that request's size in bytes.
    fn evaluate(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        converted: Option<&AdmissionRequest>,
    ) -> Result<(Verdict, usize)> {
        let payload = converted.unwrap_or(self.request).to_json_string();
        let (verdict, deleted_kind) = self.judge(policy, settings, &payload, Deletions::Pending)?;
        // Tools delete after they have written, but in no order that can be relied on. So a deletion may
        // find the deployment's other deletions done, or not.
        let Some(kind) = deleted_kind.filter(|_| self.request.operation == Operation::Delete)
        else {
            return Ok((verdict, payload.len()));
        };
        let (if_last, _) = self.judge(policy, settings, &payload, Deletions::Done)?;
        let (denial, admission) = match (verdict.response.accepted, if_last.response.accepted) {
            (false, true) => (verdict, if_last),
            (true, false) => (if_last, verdict),
            _ => return Ok((verdict, payload.len())),
        };
        let message = denial.response.message.unwrap_or_default();
        self.result.add_inconclusive(format!(
            "the change also deletes a {kind}, and the verdict depends on which goes first; make the deletions in two steps. In one order it is denied: {message}"
        ));
        Ok((admission, payload.len()))
    }

    /// Runs the module on a payload, and notes what its lookups assume. Also returns the kind of a listed
    /// object that the deployment deletes, if there is one.
    fn judge(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        payload: &str,
        deletions: Deletions,
    ) -> Result<(Verdict, Option<String>)> {
        let (state, installation) = (self.admission.state, policy.installation.as_ref());
        let mut lookup = ObjectLookup::for_policy(self.request, state, installation);
        lookup.deletions = deletions;
        let verdict = settings.judge(payload, &mut lookup);
        match state.clock {
            Clock::Missing if lookup.has_read_clock => {
                return Err(self.result.source.error(NoTime));
            }
            Clock::Current(_) if lookup.has_read_clock => self.result.add_note(CURRENT_TIME),
            Clock::Given(_) | Clock::Current(_) | Clock::Missing => {}
        }
        for note in lookup.notes {
            self.result.add_note(note);
        }
        let verdict = verdict.map_err(|cause| self.bad_request(cause))?;
        Ok((verdict, lookup.listed_deleted_kind))
    }

    /// Applies the installed policy's `mutating` and `mode` to the module's verdict.
    fn through_policy_server(&mut self, mut verdict: Verdict, policy: &Installation) -> Verdict {
        let (name, response) = (&policy.name, &mut verdict.response);
        if response.mutated_object.is_some() && !policy.spec.mutating {
            response.accepted = false;
            response.mutated_object = None;
            response.message = Some(format!(
                "{name} reverts, but may not mutate, so policy-server rejects the request"
            ));
        }
        if policy.only_monitors() {
            let revert = response.mutated_object.take().map(|_| "a revert".into());
            if let Some(logged) = response.message.take().or(revert) {
                self.result.add_note(format!(
                    "{name} is in monitor mode, and only logs: {logged}"
                ));
            }
            response.accepted = true;
            response.code = None;
            let violations = &mut verdict.violations;
            violations.retain(|violation| violation.effect == Effect::Warn);
        }
        verdict
    }

    /// Adds a verdict to the result, and its mutation to the request. Returns whether the API server
    /// then changes the mutated object further.
    fn apply_verdict(&mut self, mut verdict: Verdict) -> Result<bool> {
        let mutated = verdict.response.mutated_object.take();
        self.result.add_policy_verdict(verdict);
        let Some(mutated) = mutated else {
            return Ok(false);
        };
        let mut mutated: Value =
            serde_json::from_str(&mutated).map_err(|cause| self.bad_request(cause))?;
        let (request, catalog) = (&*self.request, self.admission.state.catalog);
        if let Some(api_version) = request.object()["apiVersion"].as_str() {
            // If this fails, so did the opposite conversion, and that failure is already recorded.
            let _ = convert::object(&mut mutated, api_version, catalog);
        }
        let gvk = &request.kind;
        let kind = catalog.version(&gvk.group, &gvk.version, &gvk.kind);
        let finished = match (&mut self.post_mutation, kind) {
            (Some(post_mutation), Some(kind)) if request.sub_resource.is_none() => {
                let objects = (request.old_object(), request.object());
                post_mutation.finish(mutated.clone(), objects, kind)?
            }
            _ => mutated.clone(),
        };
        let changed_further = finished != mutated;
        self.request.object = RawObject::new(finished);
        Ok(changed_further)
    }

    fn bad_request(&self, cause: impl std::fmt::Display) -> Error {
        self.result.source.error(BadRequest::because(cause))
    }
}

/// Whether any rule of the settings may revert a value.
fn can_revert(settings: &Settings) -> bool {
    let mut rules = settings.rules.iter();
    rules.any(|rule| rule_facts::may_revert(settings, rule))
}
