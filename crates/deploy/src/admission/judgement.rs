//! The cluster's answer to one request. Its JSON form is the command's output.

use std::collections::HashSet;

use field_guard_policy::report::{Effect, Objection, Restored};
use field_guard_policy::verdict::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::namespace_of;
use field_guard_apiserver::server;
use field_guard_manifests::error::Origin;

const INVALID: u16 = 422;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub operation: String,
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub source: Origin,
    pub allowed: bool,
    pub verdict: Outcome,
    pub code: Option<u16>,
    pub message: Option<String>,
    pub warnings: Vec<String>,
    pub violations: Vec<Complaint>,
    pub exceptions: Vec<String>,
    pub notes: Vec<String>,
    /// Why a rule that could stop the request could not be judged, with the remedy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unjudged: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Allow,
    Warn,
    Revert,
    Deny,
}

/// An objection, as the JSON output lists it under `violations`.
#[derive(Serialize)]
pub struct Complaint {
    pub rule: String,
    pub action: Outcome,
    pub path: String,
    pub text: String,
    pub remedy: Option<String>,
    pub restores: Option<Restored>,
}

impl From<Objection> for Complaint {
    fn from(
        Objection {
            rule,
            effect,
            path,
            text,
            remedy,
            restores,
        }: Objection,
    ) -> Self {
        let action = match effect {
            Effect::Warn => Outcome::Warn,
            Effect::Revert => Outcome::Revert,
            Effect::Deny => Outcome::Deny,
        };
        Complaint {
            rule,
            action,
            path,
            text,
            remedy,
            restores,
        }
    }
}

impl Outcome {
    /// As the JSON output spells it.
    pub fn word(self) -> &'static str {
        match self {
            Outcome::Allow => "allow",
            Outcome::Warn => "warn",
            Outcome::Revert => "revert",
            Outcome::Deny => "deny",
        }
    }
}

impl Judgement {
    pub fn of(request: &Value, origin: &Origin) -> Judgement {
        let text = |pointer: &str| {
            request
                .pointer(pointer)
                .and_then(Value::as_str)
                .filter(|it| !it.is_empty())
        };
        let names = [
            "/name",
            "/oldObject/metadata/name",
            "/object/metadata/name",
            "/object/metadata/generateName",
        ];
        Judgement {
            operation: text("/operation").unwrap_or_default().into(),
            api_version: [text("/kind/group"), text("/kind/version")]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("/"),
            kind: text("/kind/kind").unwrap_or_default().into(),
            namespace: Some(namespace_of(request))
                .filter(|name| !name.is_empty())
                .map(Into::into),
            name: names.into_iter().find_map(text).unwrap_or_default().into(),
            source: origin.clone(),
            allowed: true,
            verdict: Outcome::Allow,
            code: None,
            message: None,
            warnings: Vec::new(),
            violations: Vec::new(),
            exceptions: Vec::new(),
            notes: Vec::new(),
            unjudged: Vec::new(),
        }
    }

    /// Such as `UPDATE Deployment shop/web`.
    pub fn request(&self) -> String {
        let (operation, kind, name) = (&self.operation, &self.kind, &self.name);
        match &self.namespace {
            Some(namespace) => format!("{operation} {kind} {namespace}/{name}"),
            None => format!("{operation} {kind} {name}"),
        }
    }

    /// It is admitted, and there is nothing to say about it.
    pub fn is_silent(&self) -> bool {
        self.verdict == Outcome::Allow && self.notes.is_empty() && self.unjudged.is_empty()
    }

    pub fn add_note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn add_unjudged(&mut self, cause: String) {
        if !self.unjudged.contains(&cause) {
            self.unjudged.push(cause);
        }
    }

    /// Denies a request that could not be judged. If `may_pass`, or if it is denied anyway, the causes
    /// become notes.
    pub fn settle_unjudged(&mut self, may_pass: bool) {
        let causes = self.unjudged.iter();
        let texts: Vec<_> = causes
            .map(|cause| format!("cannot be judged: {cause}"))
            .collect();
        if may_pass || !self.allowed || texts.is_empty() {
            self.notes.extend(texts);
        } else {
            (self.allowed, self.verdict) = (false, Outcome::Deny);
            self.message = Some(texts.join("; "));
        }
    }

    /// The message of a denial that no violation stands behind.
    pub fn unexplained_denial(&self) -> Option<&String> {
        let is_explained = self.violations.iter().any(|it| it.action == Outcome::Deny);
        self.message.as_ref().filter(|_| !is_explained)
    }

    /// Adds what the API server itself refuses. It validates before it asks a validating policy, so
    /// that is what the client is told.
    pub fn take_the_servers(&mut self, answer: server::Answer) {
        self.notes.extend(answer.notes);
        if answer.refusals.is_empty() {
            return;
        }
        let texts = Vec::from_iter(answer.refusals.iter().map(|it| it.text.as_str()));
        self.message = Some(format!("the API server refuses this: {}", texts.join("; ")));
        (self.allowed, self.verdict, self.code) = (false, Outcome::Deny, Some(INVALID));
        let refusals = answer.refusals.into_iter().map(Complaint::from);
        self.violations.splice(..0, refusals);
    }

    /// No policy answers with the API server's code.
    pub fn is_refused_by_the_server(&self) -> bool {
        self.code == Some(INVALID)
    }

    /// Adds one policy's answer, less what its twin has said already.
    pub fn take(
        &mut self,
        Verdict {
            response,
            objections,
        }: Verdict,
    ) {
        if !response.accepted && self.allowed {
            (self.allowed, self.code, self.message) = (false, response.code, response.message);
        }
        let said: HashSet<_> = self
            .violations
            .iter()
            .map(|it| (it.rule.clone(), it.text.clone()))
            .collect();
        let fresh = objections
            .into_iter()
            .filter(|it| !response.accepted || !said.contains(&(it.rule.clone(), it.text.clone())));
        self.violations.extend(fresh.map(Complaint::from));
        for (all, more) in [
            (&mut self.warnings, response.warnings),
            (&mut self.exceptions, response.exceptions),
        ] {
            let fresh: Vec<String> = more.into_iter().filter(|it| !all.contains(it)).collect();
            all.extend(fresh);
        }
        let worst = self
            .violations
            .iter()
            .map(|it| it.action)
            .max()
            .unwrap_or(Outcome::Allow);
        self.verdict = if self.allowed { worst } else { Outcome::Deny };
    }
}
