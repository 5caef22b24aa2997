//! Kubernetes' own rules, which are ordinary settings in `cli/rules`.

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::{Miss, Objects, Settings};
use serde_json::Value;

use super::Answer;
use crate::error::{Cause, Origin, Result};
use crate::input::{self, Document};
use crate::policy::Policy;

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

pub const FILES: &[RuleFile] = rule_files!["workloads.yaml"];

impl RuleFile {
    pub fn policy(&self) -> Result<Policy> {
        let origin = Origin::of(self.name);
        let document: Option<Document> = input::read_text(self.text, &origin)?.pop();
        Policy::bare(document.ok_or_else(|| origin.error(Cause::NoPolicy))?)
    }
}

pub struct BuiltInRules(Vec<Settings>);

impl BuiltInRules {
    pub fn load() -> Result<Self> {
        let settings = FILES.iter().map(|file| Ok(file.policy()?.settings));
        settings.collect::<Result<_>>().map(BuiltInRules)
    }

    pub fn judge(&self, request: &Value) -> std::result::Result<Answer, Cause> {
        let text = request.to_string();
        let mut answer = Answer::default();
        for settings in &self.0 {
            let verdict = settings.judge(&text, &mut NoObjects);
            let verdict = verdict.map_err(|it| Cause::BadRequest(it.to_string()))?;
            answer.refusals.extend(verdict.objections);
        }
        Ok(answer)
    }
}

/// Validation reads no other object.
struct NoObjects;

impl Objects for NoObjects {
    fn find(&mut self, _: &ObjectRef) -> std::result::Result<(), Miss> {
        Err(Miss::NoSuchObject)
    }

    fn read(&mut self, _: &ObjectRef, _: &[String]) -> std::result::Result<String, Miss> {
        Err(Miss::NoSuchObject)
    }
}
