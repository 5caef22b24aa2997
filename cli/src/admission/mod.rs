//! Passes one request through the policies in the API server's order: mutating, then validating.

mod conversions;
mod exceptions;
mod judgement;
mod offline;
pub mod request;
mod routing;
pub mod scale;

use field_guard_policy::Response;
use field_guard_policy::internal::{Effect, Verdict};
use serde_json::Value;

use crate::error::{Origin, Result};
use crate::kinds::Catalog;
use crate::objects::Inventory;
use crate::policy::conditions::Conditions;
use crate::policy::{BadRequest, Installation, Policy};
use crate::server::ServerRules;
use conversions::Conversions;
pub use exceptions::Exemption;
pub use judgement::{Complaint, Judgement, Outcome};
use offline::Offline;
use routing::{Route, Router, is_exempt};

const LARGEST_REQUEST: usize = 2 << 20;
const FORBIDDEN: u16 = 403;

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
            (
                policy,
                conditions,
                Conversions::of(&policy.settings, catalog),
            )
        });
        Admission {
            policies: prepared.collect(),
            server,
            catalog,
            inventory,
        }
    }

    pub fn judge(&self, mut request: Value, origin: &Origin, judges: Judges) -> Result<Judgement> {
        self.admit(&mut request, origin, judges)
    }

    /// Like [`Admission::judge`], and leaves the request as the mutating policies have made it.
    pub fn admit(&self, request: &mut Value, origin: &Origin, judges: Judges) -> Result<Judgement> {
        let mut judgement = Judgement::of(request, origin);
        for (policy, conditions, conversions) in &self.policies {
            if policy.installation.is_some() && !policy.is_mutating() {
                scale::take_no_count_as_zero(request);
            }
            let asking = Asking {
                policy,
                conditions,
                conversions,
                catalog: self.catalog,
                inventory: self.inventory,
                notes: &mut judgement.notes,
            };
            let answer = asking.answer(request);
            let Some(verdict) = answer.map_err(|cause| origin.error(cause))? else {
                continue;
            };
            if let Some(object) = &verdict.response.mutated_object {
                request["object"] = serde_json::from_str(object)
                    .map_err(|it| origin.error(BadRequest::because(it)))?;
            }
            judgement.take(verdict);
            if policy.is_mutating() && !judgement.allowed {
                return Ok(judgement);
            }
        }
        if judges == Judges::PoliciesAndServer {
            let objects = &mut Offline::new(request, self.inventory, self.catalog, None);
            judgement.take_the_servers(self.server.judge(request, origin, objects)?);
        }
        Ok(judgement)
    }
}

/// One policy, as it is asked about one request.
struct Asking<'a> {
    policy: &'a Policy,
    conditions: &'a Conditions,
    conversions: &'a Conversions<'a>,
    catalog: &'a Catalog,
    inventory: &'a Inventory,
    notes: &'a mut Vec<String>,
}

impl Asking<'_> {
    /// The policy's answer, as policy-server would pass it on. `None` if it is not sent the request.
    fn answer(mut self, request: &Value) -> std::result::Result<Option<Verdict>, BadRequest> {
        if is_exempt(request) {
            if self.would_object(request)? {
                let note =
                    "a rule would object, but the API server never sends this kind to a webhook";
                self.notes.push(note.into());
            }
            return Ok(None);
        }
        let Some(installation) = &self.policy.installation else {
            self.notes.extend(self.conversions.notes_on(request));
            return self.verdict(request).map(Some);
        };
        let (name, mut assumptions) = (&installation.name, Vec::new());
        let router = Router {
            installation,
            conditions: self.conditions,
            request,
            catalog: self.catalog,
            inventory: self.inventory,
            assumptions: &mut assumptions,
        };
        let route = router.route();
        (self.notes).extend(assumptions.iter().map(|it| format!("{name}: {it}")));
        match route {
            Route::Sent(request) => {
                let mut verdict = self.verdict(&request)?;
                self.pass_on(&mut verdict, installation);
                Ok(Some(verdict))
            }
            Route::NotSent(key) => {
                if self.would_object(request)? {
                    self.notes.push(format!(
                        "{name} would object, but is not sent this request: see its {key}"
                    ));
                }
                Ok(None)
            }
            Route::Undecided(cause) => Err(cause),
            Route::Refused(message) => {
                let mut response = Response::default();
                (response.code, response.message) = (Some(FORBIDDEN), Some(message));
                Ok(Some(response.into()))
            }
        }
    }

    fn would_object(&mut self, request: &Value) -> std::result::Result<bool, BadRequest> {
        let verdict = self.judged(request, &request.to_string())?;
        Ok(!verdict.response.accepted || !verdict.objections.is_empty())
    }

    fn verdict(&mut self, request: &Value) -> std::result::Result<Verdict, BadRequest> {
        let text = request.to_string();
        if text.len() > LARGEST_REQUEST {
            let note = "the request is over policy-server's limit of 2 MiB, and would fail there";
            self.notes.push(note.into());
        }
        self.judged(request, &text)
    }

    /// `text` is the request as JSON.
    fn judged(&mut self, request: &Value, text: &str) -> std::result::Result<Verdict, BadRequest> {
        let installation = self.policy.installation.as_ref();
        let mut objects = Offline::new(request, self.inventory, self.catalog, installation);
        let verdict = self.policy.settings.judge(text, &mut objects);
        for note in objects.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        verdict.map_err(BadRequest::because)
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
                (self.notes).push(format!(
                    "{name} is in monitor mode, and only logs: {logged}"
                ));
            }
            (response.accepted, response.code) = (true, None);
            verdict.objections.retain(|it| it.effect == Effect::Warn);
        }
    }
}
