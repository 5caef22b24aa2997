//! Kubernetes' own rules, which are ordinary settings in `crates/apiserver/rules`.

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};
use field_guard_policy::lookup::ObjectSource;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use field_guard_policy::settings::{Redaction, Settings};
use serde_json::{Value, json};

use super::feature_gates::without_gated_fields;
use super::verdict::{InputHints, ServerVerdict};
use crate::request::{AdmissionRequest, RequestExt};
use crate::version::KubeVersion;

/// The release whose validation the rules describe.
pub const KUBERNETES_VERSION: &str = "1.34";

/// One file of built-in rules.
///
/// `derive` prints parts of the text, so each rule must start with `  - name:` under its own
/// comment, and a blank line must separate two rules.
pub struct RuleFile {
    /// The file's name.
    pub name: &'static str,
    /// Its content, comments included.
    pub text: &'static str,
}

/// Embeds these files of the `rules` folder.
macro_rules! rule_files {
    ($($name:literal),+ $(,)?) => {
        &[$(RuleFile { name: $name, text: include_str!(concat!("../../rules/", $name)) }),+]
    };
}

/// The rules that can also be installed as a policy, and that `derive` prints.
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

/// The rules that must not be installed, and the assumptions.
const OFFLINE_FILES: &[RuleFile] = rule_files!["offline.yaml"];

impl RuleFile {
    /// The file's settings, as written.
    pub fn document(&self) -> Result<Document> {
        let mut documents = input::read_text(self.text, &Origin::of(self.name))?;
        Ok(documents.pop().expect("every rule file has a document"))
    }
}

/// All the built-in rules, loaded.
pub(super) struct BuiltInRules {
    /// The rules for particular built-in kinds.
    refusals: Settings,
    /// The rules for the `metadata` of every kind, custom ones included.
    metadata: Settings,
    /// The rules that only produce a note. They are kept apart, since a denial omits warnings.
    assumptions: Settings,
}

impl BuiltInRules {
    /// Parses the rule files. Their messages also hide `redactions`.
    pub fn load(_version: KubeVersion, redactions: &[Redaction]) -> Result<Self> {
        let mut rules = Vec::new();
        for file in FILES.iter().chain(OFFLINE_FILES) {
            let written = file.document()?.items_of("rules");
            rules.extend(written.iter().map(|rule| rule.tree.to_json()));
        }
        let (assumptions, rules): (Vec<_>, Vec<_>) =
            rules.into_iter().partition(|rule| rule["action"] == "warn");
        let (metadata, refusals) = rules
            .into_iter()
            .partition(|rule| rule["kinds"] == json!(["*"]));
        let settings = |rules: Vec<Value>| -> Result<Settings> {
            let mut settings = Settings::parse(json!({"rules": rules}).to_string().as_bytes())
                .map_err(|error| Origin::of("the built-in rules").error(error))?;
            settings.redactions.extend_from_slice(redactions);
            Ok(settings)
        };
        Ok(BuiltInRules {
            refusals: settings(refusals)?,
            metadata: settings(metadata)?,
            assumptions: settings(assumptions)?,
        })
    }

    /// Checks an update of a built-in kind against that kind's rules.
    pub fn validate(
        &self,
        request: &AdmissionRequest,
        objects: &mut dyn ObjectSource,
        hints: InputHints,
    ) -> Result<ServerVerdict, UnreadableRequest> {
        if !request.subresource().is_empty() {
            let subresource = quoted(request.subresource());
            return Ok(ServerVerdict::unchecked(&format!(
                "the rules for the subresource {subresource} are not known"
            )));
        }
        let (text, gates) = match without_gated_fields(request) {
            Some((request, gates)) => (request.to_json_string(), gates),
            None => (request.to_json_string(), Vec::new()),
        };
        let refusals = violations(&self.refusals, &text, objects)?;
        let mut notes: Vec<String> = violations(&self.assumptions, &text, objects)?
            .into_iter()
            .filter_map(|violation| violation.remedy)
            .map(|message| message.replace("{objects}", hints.objects))
            .collect();
        notes.dedup();
        notes.extend(gates.iter().map(|gate| {
            format!(
                "the feature gate {gate} is assumed to be off, as in Kubernetes {KUBERNETES_VERSION}, so its fields are dropped; if it is on, they cannot change"
            )
        }));
        Ok(ServerVerdict {
            refusals,
            notes,
            ..ServerVerdict::default()
        })
    }

    /// Checks an update of any kind against the rules for `metadata`.
    pub fn validate_metadata(
        &self,
        request: &AdmissionRequest,
        objects: &mut dyn ObjectSource,
    ) -> Result<Vec<ViolationMessage>, UnreadableRequest> {
        if request.object()["metadata"] == request.old_object()["metadata"] {
            return Ok(Vec::new());
        }
        violations(&self.metadata, &request.to_json_string(), objects)
    }
}

/// What some built-in rules find in a request, which is given as JSON.
fn violations(
    settings: &Settings,
    request: &str,
    objects: &mut dyn ObjectSource,
) -> Result<Vec<ViolationMessage>, UnreadableRequest> {
    let verdict = settings.judge(request, objects);
    let verdict = verdict.map_err(|error| UnreadableRequest(error.to_string()))?;
    match verdict.response.message {
        // A denial without a violation means that the request could not be evaluated.
        Some(message) if verdict.violations.is_empty() => Err(UnreadableRequest(message)),
        _ => Ok(verdict.violations),
    }
}

/// Why the built-in rules could not check a request.
#[derive(Debug, thiserror::Error)]
#[error("cannot judge this request: {0}")]
pub(super) struct UnreadableRequest(String);
