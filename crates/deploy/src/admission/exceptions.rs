//! Which exceptions a request makes use of.
//!
//! A judgement does not tell. It lists an exception that matched although its rule found nothing,
//! and lacks one that a generated filter has acted on in the policy's place.

use field_guard_policy::settings::Settings;
use field_guard_policy::verdict::Verdict;
use serde_json::{Value, json};

use super::conversions::Conversions;
use super::offline::Offline;
use super::routing::{Route, Router, is_exempt};
use super::{Admission, convert, request};
use field_guard_analysis::policy::conditions::Conditions;
use field_guard_analysis::policy::{BadPolicy, BadRequest, Policy};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;

/// An exception that decided what became of a rule's violation.
#[derive(PartialEq)]
pub struct Exemption {
    pub rule: String,
    pub exception: String,
}

impl Admission<'_> {
    pub fn exemptions(&self, request: &Value, origin: &Origin) -> Result<Vec<Exemption>> {
        let mut exemptions = Vec::new();
        let sent = self.policies.iter().flat_map(|(policy, _, conversions)| {
            let requests = self.unfiltered(policy, conversions, request).into_iter();
            requests.map(move |request| (policy, request))
        });
        for (policy, request) in sent {
            let judge = |settings: &Settings| -> Result<Verdict> {
                let installation = policy.installation.as_ref();
                let objects =
                    &mut Offline::new(&request, self.inventory, self.catalog, installation);
                let verdict = settings.judge(&request.to_string(), objects);
                verdict.map_err(|cause| origin.error(BadRequest::because(cause)))
            };
            let matched = judge(&policy.settings)?.response.exceptions;
            for rule in policy.source.items_of("rules") {
                let name = rule.text("name").unwrap_or_default();
                let exceptions = [&rule, &policy.source].map(|it| it.items_of("exceptions"));
                let mut names = exceptions.iter().flatten().filter_map(|it| it.text("name"));
                let exception = names.find(|it| matched.contains(&format!("{name}/{it}")));
                let exemption = exception.map(|it| Exemption {
                    rule: name.to_owned(),
                    exception: it.to_owned(),
                });
                if let Some(exemption) = exemption
                    && !exemptions.contains(&exemption)
                    && !judge(&with_no_way_out(&rule)?)?.objections.is_empty()
                {
                    exemptions.push(exemption);
                }
            }
        }
        Ok(exemptions)
    }

    /// The request as a policy would get it, if it had no `matchConditions`. Bare settings may get it
    /// in several versions.
    pub(super) fn unfiltered(
        &self,
        policy: &Policy,
        conversions: &Conversions<'_>,
        request: &Value,
    ) -> Vec<Value> {
        if is_exempt(request) {
            return Vec::new();
        }
        let request = &mut request.clone();
        request::complete(request, self.catalog);
        let Some(installation) = &policy.installation else {
            let versions = conversions.rules_by_version(request, self.catalog);
            if versions.is_empty() {
                return vec![request.take()];
            }
            let converted = |version| convert::request(request, version, self.catalog).request;
            return versions
                .iter()
                .map(|(version, _)| converted(version))
                .collect();
        };
        let router = Router {
            installation,
            conditions: &Conditions::compile(&[]),
            request,
            catalog: self.catalog,
            inventory: self.inventory,
            assumptions: &mut Vec::new(),
            unconverted: &mut None,
        };
        match router.route() {
            Route::Sent(request) => vec![request],
            Route::NotSent(_) | Route::Refused(_) | Route::Undecided(_) => Vec::new(),
        }
    }
}

/// Settings of one rule, which denies whatever violates it.
fn with_no_way_out(rule: &Document) -> Result<Settings> {
    let mut strict = rule.tree.to_json();
    if let Some(members) = strict.as_object_mut() {
        members.retain(|key, _| key != "exceptions" && key != "action");
    }
    Settings::parse(json!({"rules": [strict]}).to_string().as_bytes())
        .map_err(|error| rule.origin.error(BadPolicy::Settings(error)))
}
