//! Passes one request through the policies in the API server's order: mutating, then validating.

mod conversions;
mod convert;
mod exceptions;
mod judgement;
mod offline;
pub mod request;
mod routing;
pub mod scale;
mod unjudged;

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::Response;
use field_guard_policy::report::Effect;
use field_guard_policy::settings::Settings;
use field_guard_policy::verdict::Verdict;
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;
use serde_json::Value;

use crate::objects::Inventory;
use conversions::Conversions;
pub use exceptions::Exemption;
use field_guard_analysis::policy::conditions::Conditions;
use field_guard_analysis::policy::{BadRequest, Installation, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_apiserver::secrets::Secrets;
use field_guard_apiserver::server::ServerRules;
use field_guard_apiserver::stored::Storing;
use field_guard_manifests::error::{Origin, Result};
pub use judgement::{Complaint, Judgement, Outcome};
use offline::Offline;
use routing::{Route, Router, is_exempt};

const LARGEST_REQUEST: usize = 2 << 20;
const TOO_LARGE: &str = "the request is over policy-server's limit of 2 MiB";
const FORBIDDEN: u16 = 403;
const INTERNAL_ERROR: u16 = 500;

/// Whose verdicts count.
#[derive(Clone, Copy, PartialEq)]
pub enum Judges {
    Policies,
    PoliciesAndServer,
}

pub struct Admission<'a> {
    policies: Vec<(&'a Policy, Conditions, Conversions<'a>)>,
    server: &'a ServerRules<'a>,
    catalog: &'a Catalog,
    inventory: &'a Inventory,
}

impl<'a> Admission<'a> {
    pub fn new(
        policies: &'a [Policy],
        server: &'a ServerRules<'a>,
        catalog: &'a Catalog,
        inventory: &'a Inventory,
    ) -> Self {
        let mut policies: Vec<&Policy> = policies.iter().collect();
        policies.sort_by_key(|policy| {
            let installation = policy.installation.as_ref();
            installation.map(|it| (!it.spec.mutating, &it.name))
        });
        let prepared = policies.into_iter().map(|policy| {
            let installation = policy.installation.as_ref();
            let written = installation.and_then(|it| it.spec.match_conditions.as_deref());
            let conditions = Conditions::compile(written.unwrap_or_default());
            (policy, conditions, Conversions::of(policy, catalog))
        });
        Admission {
            policies: prepared.collect(),
            server,
            catalog,
            inventory,
        }
    }

    /// Judges a request, and leaves it as the mutating policies have made it. With no `storing`, the
    /// objects are taken as they are, also after a revert.
    pub fn admit(
        &self,
        request: &mut Value,
        storing: Option<Storing>,
        origin: &Origin,
        judges: Judges,
    ) -> Result<Judgement> {
        request::complete(request, self.catalog);
        let mut asking = Asking {
            admission: self,
            judgement: Judgement::of(request, origin),
            request,
            storing,
            origin,
        };
        for (policy, conditions, conversions) in &self.policies {
            if let Some(cause) = unjudged::unconverted_event(policy, asking.request) {
                asking.judgement.add_unjudged(cause);
            }
            match &policy.installation {
                _ if is_exempt(asking.request) => asking.note_exempt_kind(policy)?,
                Some(installation) => asking.ask_installed(policy, installation, conditions)?,
                None => asking.ask_bare(policy, conversions)?,
            }
            if policy.is_mutating() && !asking.judgement.allowed {
                return Ok(asking.judgement);
            }
        }
        let mut judgement = asking.judgement;
        if judges == Judges::PoliciesAndServer {
            let objects = &mut Offline::for_the_server(request, self.inventory, self.catalog);
            if let Some(request) = AdmissionRequest::from_json(request.clone()) {
                judgement.take_the_servers(self.server.judge(&request, origin, objects)?);
            }
        }
        Ok(judgement)
    }
}

/// One request, as one policy after another is asked about it.
struct Asking<'a> {
    admission: &'a Admission<'a>,
    request: &'a mut Value,
    storing: Option<Storing>,
    origin: &'a Origin,
    judgement: Judgement,
}

impl Asking<'_> {
    fn note_exempt_kind(&mut self, policy: &Policy) -> Result<()> {
        if self.would_object(policy)? {
            let note = "a rule would object, but the API server never sends this kind to a webhook";
            self.judgement.add_note(note.into());
        }
        Ok(())
    }

    /// Bare settings answer as the policies that `manifest` makes of them would.
    fn ask_bare(&mut self, policy: &Policy, conversions: &Conversions<'_>) -> Result<()> {
        let catalog = self.admission.catalog;
        let by_version = conversions.rules_by_version(self.request, catalog);
        if by_version.is_empty() {
            let verdict = self.bare_verdict(policy, &policy.settings, None)?;
            // What the server then derives from the reverted fields has to pass the rules too.
            if self.take(verdict)? {
                let all: Vec<_> = (0..policy.settings.rules().len()).collect();
                let validating = conversions.subset(&all, "validate")?;
                let verdict = self.bare_verdict(policy, &validating, None)?;
                self.take(verdict)?;
            }
            return Ok(());
        }
        for role in ["revert", "validate"] {
            for (version, rules) in &by_version {
                let settings = conversions.subset(rules, role)?;
                let may_revert = || {
                    settings
                        .rules()
                        .iter()
                        .any(|rule| settings.may_revert(rule))
                };
                if role == "revert" && (policy.settings.role.is_some() || !may_revert()) {
                    continue;
                }
                let converted = convert::request(self.request, version, catalog);
                if let Some(failure) = converted.failure {
                    let (unconverted, judgement) =
                        ((&converted.request, failure), &mut self.judgement);
                    (self.admission).record_failed_conversion(
                        policy,
                        &settings,
                        unconverted,
                        judgement,
                    );
                }
                let verdict = self.bare_verdict(policy, &settings, Some(&converted.request))?;
                self.take(verdict)?;
            }
        }
        Ok(())
    }

    /// The generated filter keeps a request away from policy-server unless a rule could object to it.
    fn bare_verdict(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        converted: Option<&Value>,
    ) -> Result<Verdict> {
        let (verdict, size) = self.verdict(policy, settings, converted)?;
        if size > LARGEST_REQUEST {
            if verdict.response.accepted && !verdict.objections.is_empty() && !settings.is_trial {
                return Ok(refusal(
                    INTERNAL_ERROR,
                    format!("{TOO_LARGE}, so it fails there"),
                ));
            }
            (self.judgement).add_note(format!("{TOO_LARGE}, and would fail there"));
        }
        Ok(verdict)
    }

    fn ask_installed(
        &mut self,
        policy: &Policy,
        installation: &Installation,
        conditions: &Conditions,
    ) -> Result<()> {
        if !policy.is_mutating() {
            scale::take_no_count_as_zero(self.request);
        }
        let (name, mut assumptions, mut unconverted) = (&installation.name, Vec::new(), None);
        let router = Router {
            installation,
            conditions,
            request: self.request,
            catalog: self.admission.catalog,
            inventory: self.admission.inventory,
            assumptions: &mut assumptions,
            unconverted: &mut unconverted,
        };
        let route = router.route();
        (self.judgement.notes).extend(assumptions.iter().map(|text| format!("{name}: {text}")));
        if let Some((request, failure)) = &unconverted {
            let (settings, judgement) = (&policy.settings, &mut self.judgement);
            (self.admission).record_failed_conversion(
                policy,
                settings,
                (request, *failure),
                judgement,
            );
        }
        let verdict = match route {
            Route::Sent(request) => match self.verdict(policy, &policy.settings, Some(&request))? {
                (_, size) if size > LARGEST_REQUEST => {
                    if installation.spec.failure_policy == Some(FailurePolicy::Ignore) {
                        let note = format!("{TOO_LARGE}, so {name} fails, and is ignored");
                        self.judgement.add_note(note);
                        return Ok(());
                    }
                    refusal(INTERNAL_ERROR, format!("{TOO_LARGE}, so {name} fails"))
                }
                (mut verdict, _) => {
                    self.pass_on(&mut verdict, installation);
                    verdict
                }
            },
            Route::NotSent(key) => {
                if self.would_object(policy)? {
                    self.judgement.add_note(format!(
                        "{name} would object, but is not sent this request: see its {key}"
                    ));
                }
                return Ok(());
            }
            Route::Undecided(cause) => return Err(self.origin.error(cause)),
            Route::Refused(message) => {
                // CEL quotes the value that an expression fails on.
                let objects = [&self.request["oldObject"], &self.request["object"]];
                let secrets = Secrets::of(objects, &policy.settings.redactions);
                refusal(FORBIDDEN, secrets.masked(&message))
            }
        };
        self.take(verdict).map(drop)
    }

    fn would_object(&mut self, policy: &Policy) -> Result<bool> {
        let (verdict, _) = self.verdict(policy, &policy.settings, None)?;
        Ok(!verdict.response.accepted || !verdict.objections.is_empty())
    }

    /// The module's answer to the request, or to a converted copy, and that request's size in bytes.
    fn verdict(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        converted: Option<&Value>,
    ) -> Result<(Verdict, usize)> {
        let Admission {
            inventory, catalog, ..
        } = self.admission;
        let text = converted.unwrap_or(self.request).to_string();
        let installation = policy.installation.as_ref();
        let mut objects = Offline::new(self.request, inventory, catalog, installation);
        let verdict = settings.judge(&text, &mut objects);
        for note in objects.notes {
            self.judgement.add_note(note);
        }
        let verdict = verdict.map_err(|cause| self.origin.error(BadRequest::because(cause)))?;
        Ok((verdict, text.len()))
    }

    /// Adds an answer to the judgement, and its mutation to the request. Returns whether the API
    /// server changes the mutated object further.
    fn take(&mut self, mut verdict: Verdict) -> Result<bool> {
        let mutated = verdict.response.mutated_object.take();
        self.judgement.take(verdict);
        let Some(mutated) = mutated else {
            return Ok(false);
        };
        let mut mutated: Value = serde_json::from_str(&mutated)
            .map_err(|cause| self.origin.error(BadRequest::because(cause)))?;
        let (request, catalog) = (&*self.request, self.admission.catalog);
        if let Some(written) = request["object"]["apiVersion"].as_str() {
            // A conversion that fails here has failed on the way in too, and is recorded.
            let _ = convert::object(&mut mutated, written, catalog);
        }
        let of_kind = |key: &str| request["kind"][key].as_str().unwrap_or_default();
        let kind = catalog.version(of_kind("group"), of_kind("version"), of_kind("kind"));
        let finished = match (&mut self.storing, kind) {
            (Some(storing), Some(kind)) if request["subResource"].is_null() => {
                let objects = (&request["oldObject"], &request["object"]);
                storing.finish(mutated.clone(), objects, kind)?
            }
            _ => mutated.clone(),
        };
        let is_changed_further = finished != mutated;
        self.request["object"] = finished;
        Ok(is_changed_further)
    }

    /// What policy-server makes of the module's answer.
    fn pass_on(&mut self, verdict: &mut Verdict, installation: &Installation) {
        let (name, response) = (&installation.name, &mut verdict.response);
        if response.mutated_object.is_some() && !installation.spec.mutating {
            (response.accepted, response.mutated_object) = (false, None);
            response.message = Some(format!(
                "{name} reverts, but may not mutate, so policy-server rejects the request"
            ));
        }
        if installation.only_monitors() {
            let revert = response.mutated_object.take().map(|_| "a revert".into());
            if let Some(logged) = response.message.take().or(revert) {
                self.judgement.add_note(format!(
                    "{name} is in monitor mode, and only logs: {logged}"
                ));
            }
            (response.accepted, response.code) = (true, None);
            verdict.objections.retain(|it| it.effect == Effect::Warn);
        }
    }
}

/// A denial by the API server in a policy's place.
fn refusal(code: u16, message: String) -> Verdict {
    let mut response = Response::default();
    (response.code, response.message) = (Some(code), Some(message));
    response.into()
}
