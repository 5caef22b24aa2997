//! The cluster's answer to one request.

use std::collections::HashSet;

use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt, operation_name};
use field_guard_apiserver::server;
use field_guard_manifests::error::Origin;
use field_guard_policy::report::{Effect, ViolationMessage};
use field_guard_policy::verdict::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::request::object_namespace;

/// The status of a request whose body the API server cannot decode or merge.
pub(crate) const BAD_REQUEST: u16 = 400;
/// The status of an object that fails the API server's validation. No policy answers with it.
const UNPROCESSABLE_ENTITY: u16 = 422;

/// The cluster's answer to one request. It serializes to an item of `results` in `check -o json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AdmissionResult {
    /// The request's operation.
    pub operation: Operation,
    /// The API version that the object was written in.
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// The object's namespace, unless it is cluster-scoped.
    pub namespace: Option<String>,
    /// The object's name, or its `generateName` if it has none.
    pub name: String,
    /// The file and line that the request comes from.
    pub source: Origin,
    /// Whether the request is admitted.
    pub allowed: bool,
    /// The most severe thing that happens to the request.
    #[serde(rename = "verdict")]
    pub decision: AdmissionDecision,
    /// The HTTP status of a denial.
    pub code: Option<u16>,
    /// The message of a denial.
    pub message: Option<String>,
    /// The warnings that the client receives.
    pub warnings: Vec<String>,
    /// Every violation, the API server's first.
    pub violations: Vec<ViolationMessage>,
    /// The exceptions that matched, as `rule/exception`.
    pub exceptions: Vec<String>,
    /// Assumptions that the prediction rests on, and other remarks for the user.
    pub notes: Vec<String>,
    /// The reasons, each with a remedy, why a rule that might deny or revert the request could not
    /// be evaluated.
    #[serde(rename = "unjudged", skip_serializing_if = "Vec::is_empty")]
    pub inconclusive: Vec<String>,
}

/// What happens to a request, from the least to the most severe.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Verdict")]
pub enum AdmissionDecision {
    /// The request is admitted.
    Allow,
    /// The request is admitted with a warning.
    Warn,
    /// The request is admitted after some of its changes are undone.
    Revert,
    /// The request is denied.
    Deny,
}

impl AdmissionDecision {
    /// The name that JSON output and test files use.
    pub fn as_str(self) -> &'static str {
        match self {
            AdmissionDecision::Allow => "allow",
            AdmissionDecision::Warn => "warn",
            AdmissionDecision::Revert => "revert",
            AdmissionDecision::Deny => "deny",
        }
    }
}

impl From<Effect> for AdmissionDecision {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Warn => AdmissionDecision::Warn,
            Effect::Revert => AdmissionDecision::Revert,
            Effect::Deny => AdmissionDecision::Deny,
        }
    }
}

impl AdmissionResult {
    /// The result for a request that nothing has denied yet.
    pub(crate) fn new(request: &AdmissionRequest, source: &Origin) -> Self {
        let names = [
            Some(request.name.as_str()),
            request.old_object()["metadata"]["name"].as_str(),
            request.object()["metadata"]["name"].as_str(),
            request.object()["metadata"]["generateName"].as_str(),
        ];
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        AdmissionResult::admitted(
            request.operation.clone(),
            // A request that is written by hand may have a group and no version.
            request.kind.api_version().trim_end_matches('/'),
            &request.kind.kind,
            object_namespace(request),
            name.unwrap_or_default(),
            source,
        )
    }

    /// The result for a write that nothing has denied yet. A cluster-scoped object has an empty
    /// `namespace`.
    pub fn admitted(
        operation: Operation,
        api_version: &str,
        kind: &str,
        namespace: &str,
        name: &str,
        source: &Origin,
    ) -> Self {
        AdmissionResult {
            operation,
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
            name: name.to_owned(),
            source: source.clone(),
            allowed: true,
            decision: AdmissionDecision::Allow,
            code: None,
            message: None,
            warnings: Vec::new(),
            violations: Vec::new(),
            exceptions: Vec::new(),
            notes: Vec::new(),
            inconclusive: Vec::new(),
        }
    }

    /// The request in a few words, such as `UPDATE Deployment shop/web`.
    pub fn title(&self) -> String {
        let (operation, kind, name) = (operation_name(&self.operation), &self.kind, &self.name);
        match &self.namespace {
            Some(namespace) => format!("{operation} {kind} {namespace}/{name}"),
            None => format!("{operation} {kind} {name}"),
        }
    }

    /// Whether the request is admitted with no warning and no note.
    pub fn is_clean(&self) -> bool {
        self.decision == AdmissionDecision::Allow
            && self.notes.is_empty()
            && self.inconclusive.is_empty()
    }

    /// The message of a denial that is not caused by a violation, such as a failed webhook call.
    pub fn denial_without_violation(&self) -> Option<&str> {
        let denies = |violation: &ViolationMessage| violation.effect == Effect::Deny;
        let has_violation = self.violations.iter().any(denies);
        self.message.as_deref().filter(|_| !has_violation)
    }

    /// Whether the API server's own validation denies the request.
    pub(crate) fn is_invalid(&self) -> bool {
        self.code == Some(UNPROCESSABLE_ENTITY)
    }

    /// Whether the API server cannot decode or merge the request's body.
    pub(crate) fn is_undecodable(&self) -> bool {
        self.code == Some(BAD_REQUEST)
    }

    /// Whether the API server refuses the request by itself, at any of its steps.
    pub(crate) fn is_refused_by_server(&self) -> bool {
        self.is_undecodable() || self.is_invalid()
    }

    /// Adds a note, unless it is already there.
    pub(crate) fn add_note(&mut self, note: impl Into<String>) {
        append_new(&mut self.notes, vec![note.into()]);
    }

    /// Adds a reason why the result is inconclusive, unless it is already there.
    pub(crate) fn add_inconclusive(&mut self, reason: String) {
        append_new(&mut self.inconclusive, vec![reason]);
    }

    /// Denies the request if the result is inconclusive. If `allow` is set, or the request is denied
    /// anyway, the reasons become notes instead.
    pub(crate) fn resolve_inconclusive(&mut self, allow: bool) {
        let reasons: Vec<String> = self
            .inconclusive
            .iter()
            .map(|reason| format!("cannot be judged: {reason}"))
            .collect();
        if allow || !self.allowed || reasons.is_empty() {
            self.notes.extend(reasons);
        } else {
            self.deny(None, Some(reasons.join("; ")));
        }
    }

    /// Marks the request as denied, replacing any earlier denial's status and message.
    pub(crate) fn deny(&mut self, code: Option<u16>, message: Option<String>) {
        self.allowed = false;
        self.decision = AdmissionDecision::Deny;
        self.code = code;
        self.message = message;
    }

    /// Adds the API server's own validation. It runs before the validating policies, so its message
    /// is the one that the client sees.
    pub(crate) fn add_server_answer(&mut self, answer: server::ServerVerdict) {
        self.add_server_answer_with_code(UNPROCESSABLE_ENTITY, answer);
    }

    /// Like [`Self::add_server_answer`], for an earlier step that has another status.
    pub(crate) fn add_server_answer_with_code(&mut self, code: u16, answer: server::ServerVerdict) {
        self.notes.extend(answer.notes);
        for warning in answer.warnings {
            self.add_violation(warning);
        }
        self.add_server_refusals(code, answer.refusals);
    }

    /// Denies the request with the API server's refusals, if there are any. They go before those that
    /// the result has, so add the refusals of the earliest step last.
    pub(crate) fn add_server_refusals(&mut self, code: u16, refusals: Vec<ViolationMessage>) {
        if refusals.is_empty() {
            return;
        }
        let texts: Vec<&str> = refusals.iter().map(|error| &*error.text).collect();
        let message = format!("the API server refuses this: {}", texts.join("; "));
        self.deny(Some(code), Some(message));
        self.violations.splice(..0, refusals);
    }

    /// Adds a denial or a warning that comes from neither a policy nor the API server, such as a
    /// tool's failure or a loss of data.
    pub fn add_violation(&mut self, violation: ViolationMessage) {
        match violation.effect {
            Effect::Deny if self.allowed => self.deny(None, Some(violation.text.clone())),
            Effect::Deny => {}
            Effect::Warn | Effect::Revert => self.warnings.push(violation.text.clone()),
        }
        self.decision = self.decision.max(violation.effect.into());
        self.violations.push(violation);
    }

    /// Adds one policy's verdict. The same rules are often installed as both a mutating and a
    /// validating policy, so what an earlier policy has reported is not repeated.
    pub(crate) fn add_policy_verdict(&mut self, verdict: Verdict) {
        let (response, mut violations) = (verdict.response, verdict.violations);
        if response.accepted {
            let reported: HashSet<_> = self
                .violations
                .iter()
                .map(|violation| (&violation.rule, &violation.text))
                .collect();
            violations.retain(|violation| !reported.contains(&(&violation.rule, &violation.text)));
        } else if self.allowed {
            self.deny(response.code, response.message);
        }
        for violation in &violations {
            self.decision = self.decision.max(violation.effect.into());
        }
        self.violations.extend(violations);
        append_new(&mut self.warnings, response.warnings);
        append_new(&mut self.exceptions, response.exceptions);
    }
}

/// Appends the items that the list does not have yet.
fn append_new(list: &mut Vec<String>, mut items: Vec<String>) {
    items.retain(|item| !list.contains(item));
    list.append(&mut items);
}
