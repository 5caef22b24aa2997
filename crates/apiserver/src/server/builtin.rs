//! Kubernetes' own rules, which are ordinary settings in `crates/apiserver/rules`.

use field_guard_policy::lookup::Objects;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Redaction, Settings};
use field_guard_policy::verdict::Verdict;
use serde_json::{Value, json};

use super::feature_gates::without_gated_fields;
use super::{Answer, InputHints};
use crate::request::{AdmissionRequest, RequestExt};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};

/// The release whose validation the rules describe.
pub const KUBERNETES_VERSION: &str = "1.34";

/// One settings file. Each rule in it starts with `  - name:`, under its own comment, and a blank
/// line stands between two rules.
pub struct RuleFile {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! rule_files {
    ($($name:literal),+ $(,)?) => {
        &[$(RuleFile { name: $name, text: include_str!(concat!("../../rules/", $name)) }),+]
    };
}

pub const FILES: &[RuleFile] = rule_files![
    "workloads.yaml",
    "jobs.yaml",
    "pods.yaml",
    "network.yaml",
    "volumes.yaml",
    "storage.yaml",
    "configuration.yaml",
    "scheduling.yaml",
    "control-plane.yaml",
];

/// The rules that are not for installing, and the assumptions.
const OFFLINE_FILES: &[RuleFile] = rule_files!["offline.yaml"];

impl RuleFile {
    /// The file's settings, as written.
    pub fn document(&self) -> Result<Document> {
        let mut documents = input::read_text(self.text, &Origin::of(self.name))?;
        Ok(documents
            .pop()
            .expect("every built-in rule file has a document"))
    }
}

pub struct BuiltInRules {
    refusals: Settings,
    /// Apart from the others, since a verdict that denies leaves its warnings out.
    assumptions: Settings,
}

impl BuiltInRules {
    /// Their messages hide `redactions` too.
    pub fn load(redactions: &[Redaction]) -> Result<Self> {
        let mut rules = Vec::new();
        for file in FILES.iter().chain(OFFLINE_FILES) {
            let written = file.document()?.items_of("rules");
            rules.extend(written.iter().map(|it| it.tree.to_json()));
        }
        let (assumptions, refusals) = rules.into_iter().partition(|it| it["action"] == "warn");
        let settings = |rules: Vec<Value>| {
            Settings::parse(json!({"rules": rules}).to_string().as_bytes())
                .map_err(|error| Origin::of("the built-in rules").error(error))
        };
        let mut refusals = settings(refusals)?;
        refusals.redactions.extend_from_slice(redactions);
        Ok(BuiltInRules {
            refusals,
            assumptions: settings(assumptions)?,
        })
    }

    /// `request` is an UPDATE.
    pub fn judge(
        &self,
        request: &AdmissionRequest,
        objects: &mut dyn Objects,
        hints: InputHints,
    ) -> std::result::Result<Answer, UnreadableRequest> {
        if !request.subresource().is_empty() {
            let subresource = quoted(request.subresource());
            return Ok(Answer::unchecked(&format!(
                "those of the subresource {subresource} are not known"
            )));
        }
        let (text, gates) = match without_gated_fields(request) {
            Some((request, gates)) => (request.to_json_string(), gates),
            None => (request.to_json_string(), Vec::new()),
        };
        let mut judge = |settings: &Settings| {
            let verdict = settings.judge(&text, objects);
            verdict.map_err(UnreadableRequest::because)
        };
        let Verdict {
            response,
            objections,
        } = judge(&self.refusals)?;
        if let Some(message) = response.message.filter(|_| objections.is_empty()) {
            return Err(UnreadableRequest::because(message));
        }
        let assumed = judge(&self.assumptions)?.objections;
        let mut notes: Vec<String> = assumed
            .into_iter()
            .filter_map(|violation| violation.remedy)
            .map(|message| message.replace("{objects}", hints.objects))
            .collect();
        notes.dedup();
        notes.extend(gates.iter().map(|gate| {
            format!(
                "the feature gate {gate} is taken to be off, as in Kubernetes {KUBERNETES_VERSION}, so that its fields are dropped; with it on, they cannot change"
            )
        }));
        Ok(Answer {
            refusals: objections,
            notes,
        })
    }
}

/// Why the built-in rules could not judge a request.
#[derive(Debug, thiserror::Error)]
#[error("cannot judge this request: {0}")]
pub struct UnreadableRequest(String);

impl UnreadableRequest {
    fn because(cause: impl std::fmt::Display) -> Self {
        UnreadableRequest(cause.to_string())
    }
}
