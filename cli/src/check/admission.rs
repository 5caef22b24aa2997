//! Passes one request through the policies in the API server's order: mutating, then validating.

use field_guard_policy::internal::{BAD_REQUEST, Detail, Effect, Verdict, evaluate};
use field_guard_policy::{Cluster, ObjectRef};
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
            policy
                .installation
                .as_ref()
                .map(|it| (!it.spec.mutating, &it.name))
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
            let Some(verdict) = self.ask(policy, &request, &mut judgement.notes) else {
                continue;
            };
            if verdict.response.code == Some(BAD_REQUEST) {
                return Err(origin.error(Cause::BadRequest(
                    verdict.response.message.unwrap_or_default(),
                )));
            }
            if let Some(object) = &verdict.response.mutated_object {
                request["object"] = serde_json::from_str(object)
                    .map_err(|it| origin.error(Cause::BadRequest(it.to_string())))?;
            }
            judgement.take(verdict);
            let is_mutating = policy
                .installation
                .as_ref()
                .is_some_and(|it| it.spec.mutating);
            if is_mutating && !judgement.allowed {
                break;
            }
        }
        Ok(judgement)
    }

    /// A policy's answer, as policy-server would pass it on. `None` if it is not asked.
    fn ask(&self, policy: &Policy, request: &Value, notes: &mut Vec<String>) -> Option<Verdict> {
        let installation = policy.installation.as_ref();
        let mut evaluate = |request: &Value| {
            let payload = format!(r#"{{"request":{request}}}"#);
            if payload.len() > LARGEST_REQUEST {
                notes.push(
                    "the request is over policy-server's limit of 2 MiB, and would fail there"
                        .into(),
                );
            }
            let cluster = &mut Offline {
                inventory: self.inventory,
                installation,
            };
            evaluate(
                payload.as_bytes(),
                Some(&policy.settings),
                cluster,
                Detail::All,
            )
        };
        let Some(installation @ Installation { name, spec, .. }) = installation else {
            return Some(evaluate(request));
        };
        let mut verdict = match route(installation, request, self.catalog, self.inventory) {
            Route::NotSent(key) => {
                let verdict = evaluate(request);
                if !verdict.findings.is_empty() {
                    notes.push(format!(
                        "{name} would object, but is not sent this request: see its {key}"
                    ));
                }
                return Some(verdict).filter(|it| it.response.code == Some(BAD_REQUEST));
            }
            Route::Sent {
                assumptions,
                version,
            } => {
                let converted = version
                    .filter(|_| request["kind"].is_object())
                    .map(|version| {
                        let mut converted = request.clone();
                        converted["kind"]["version"] = version.into();
                        converted
                    });
                let verdict = evaluate(converted.as_ref().unwrap_or(request));
                notes.extend(assumptions.iter().map(|it| format!("{name}: {it}")));
                verdict
            }
        };
        let response = &mut verdict.response;
        if response.mutated_object.is_some() && !spec.mutating {
            (response.accepted, response.mutated_object) = (false, None);
            response.message = Some(format!(
                "{name} reverts, but may not mutate, so policy-server rejects the request"
            ));
        }
        if spec.mode.as_deref() == Some("monitor") && response.code != Some(BAD_REQUEST) {
            let would = response
                .message
                .take()
                .or(response.mutated_object.take().map(|_| "a revert".into()));
            notes.extend(would.map(|it| format!("{name} is in monitor mode, and only logs: {it}")));
            (response.accepted, response.code) = (true, None);
            verdict.findings.retain(|it| it.effect == Effect::Warn);
        }
        Some(verdict)
    }
}

/// Answers look-ups from the given objects, in the host's words.
struct Offline<'a> {
    inventory: &'a Inventory,
    installation: Option<&'a Installation>,
}

impl Cluster for Offline<'_> {
    fn get(&mut self, object: &ObjectRef) -> std::result::Result<(), String> {
        let ObjectRef {
            api_version,
            kind,
            name,
            ..
        } = object;
        if self
            .installation
            .is_some_and(|it| !it.may_look_up(api_version, kind))
        {
            Err(format!(
                "Policy has not been granted access to Kubernetes {api_version}/{kind} resources."
            ))
        } else if self.inventory.has(object) {
            Ok(())
        } else {
            Err(format!("Cannot find {api_version}/{kind} named '{name}'"))
        }
    }
}
