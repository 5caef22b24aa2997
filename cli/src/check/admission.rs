//! Passes one request through the policies in the API server's order: mutating, then validating.

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::{Effect, Failure, Miss, Objects, Verdict};
use serde_json::Value;

use super::judgement::Judgement;
use super::objects::Inventory;
use super::routing::{Route, route};
use crate::error::{Cause, Origin, Result};
use crate::kinds::Catalog;
use crate::policy::{Installation, Policy};

const LARGEST_REQUEST: usize = 2 << 20;

pub struct Admission<'a> {
    policies: Vec<&'a Policy>,
    catalog: &'a Catalog,
    inventory: &'a Inventory,
}

impl<'a> Admission<'a> {
    pub fn new(policies: &'a [Policy], catalog: &'a Catalog, inventory: &'a Inventory) -> Self {
        let mut policies: Vec<&Policy> = policies.iter().collect();
        policies.sort_by_key(|policy| {
            let installation = policy.installation.as_ref();
            installation.map(|it| (!it.spec.mutating, &it.name))
        });
        Admission {
            policies,
            catalog,
            inventory,
        }
    }

    pub fn judge(&self, mut request: Value, origin: &Origin) -> Result<Judgement> {
        let mut judgement = Judgement::of(&request, origin);
        for policy in &self.policies {
            let asking = Asking {
                policy,
                inventory: self.inventory,
                notes: &mut judgement.notes,
            };
            let answer = asking.answer(&request, self.catalog);
            let Some(verdict) = answer.map_err(|cause| origin.error(cause))? else {
                continue;
            };
            if let Some(object) = &verdict.response.mutated_object {
                request["object"] = serde_json::from_str(object)
                    .map_err(|it| origin.error(Cause::BadRequest(it.to_string())))?;
            }
            judgement.take(verdict);
            if policy.is_mutating() && !judgement.allowed {
                break;
            }
        }
        Ok(judgement)
    }
}

/// One policy, as it is asked about one request.
struct Asking<'a> {
    policy: &'a Policy,
    inventory: &'a Inventory,
    notes: &'a mut Vec<String>,
}

impl Asking<'_> {
    /// The policy's answer, as policy-server would pass it on. `None` if it is not sent the request.
    fn answer(
        mut self,
        request: &Value,
        catalog: &Catalog,
    ) -> std::result::Result<Option<Verdict>, Cause> {
        let Some(installation) = &self.policy.installation else {
            return self.verdict(request).map(Some);
        };
        let name = &installation.name;
        let (assumptions, version) = match route(installation, request, catalog, self.inventory) {
            Route::Sent {
                assumptions,
                version,
            } => (assumptions, version),
            Route::NotSent(key) => {
                let verdict = self.verdict(request)?;
                if !verdict.response.accepted || !verdict.objections.is_empty() {
                    self.notes.push(format!(
                        "{name} would object, but is not sent this request: see its {key}"
                    ));
                }
                return Ok(None);
            }
        };
        let mut verdict = match version.filter(|_| request["kind"].is_object()) {
            Some(version) => {
                let mut converted = request.clone();
                converted["kind"]["version"] = version.into();
                self.verdict(&converted)?
            }
            None => self.verdict(request)?,
        };
        (self.notes).extend(assumptions.iter().map(|it| format!("{name}: {it}")));
        self.pass_on(&mut verdict, installation);
        Ok(Some(verdict))
    }

    fn verdict(&mut self, request: &Value) -> std::result::Result<Verdict, Cause> {
        let request = request.to_string();
        if request.len() > LARGEST_REQUEST {
            let note = "the request is over policy-server's limit of 2 MiB, and would fail there";
            self.notes.push(note.into());
        }
        let objects = &mut Offline {
            inventory: self.inventory,
            installation: self.policy.installation.as_ref(),
        };
        let verdict = self.policy.settings.judge(&request, objects);
        verdict.map_err(|it| Cause::BadRequest(format!("cannot judge this request: {it}")))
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

/// Answers look-ups from the given objects.
struct Offline<'a> {
    inventory: &'a Inventory,
    installation: Option<&'a Installation>,
}

impl Objects for Offline<'_> {
    fn find(&mut self, object: &ObjectRef) -> std::result::Result<(), Miss> {
        let is_granted = |it: &Installation| it.may_look_up(&object.api_version, &object.kind);
        if !self.installation.is_none_or(is_granted) {
            Err(Miss::Failed(Failure::KindNotGranted))
        } else if self.inventory.has(object) {
            Ok(())
        } else {
            Err(Miss::NoSuchObject)
        }
    }
}
