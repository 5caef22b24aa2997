//! Collects what the validation of one object finds.

use field_guard_policy::quote::printable;
use field_guard_policy::report::Effect;

use super::limits::{CostlyCrd, LimitExceeded};
use super::position::Position;
use crate::FieldPath;
use crate::kinds::Kind;
use crate::server::verdict::{ServerVerdict, refusal, warning};

const MAX_REFUSALS: usize = 100;
const MAX_WARNINGS: usize = 20;

/// Why a validation ends early.
pub enum Stop {
    /// It has found as many problems as are wanted.
    Enough,
    /// The CRD is too costly.
    Limit(LimitExceeded),
}

impl From<LimitExceeded> for Stop {
    fn from(limit: LimitExceeded) -> Self {
        Stop::Limit(limit)
    }
}

/// The findings for one object.
pub struct Findings<'k> {
    kind: &'k Kind,
    verdict: ServerVerdict,
    /// Whether a refusal keeps the API server from evaluating the CEL rules, which rely on the
    /// schema's types and sizes.
    pub blocks_rules: bool,
    /// How many warnings there were over the limit.
    unlisted_warnings: usize,
    /// The first encrypted value that could not be checked.
    encrypted: Option<FieldPath>,
}

impl<'k> Findings<'k> {
    /// Starts on an object of this kind.
    pub fn new(kind: &'k Kind) -> Self {
        Findings {
            kind,
            verdict: ServerVerdict::default(),
            blocks_rules: false,
            unlisted_warnings: 0,
            encrypted: None,
        }
    }

    /// Adds a refusal. `complaint` follows the field's name, as in `spec.size: cannot be 0`.
    pub fn refuse(&mut self, path: &FieldPath, complaint: &str, remedy: &str) -> Result<(), Stop> {
        self.refuse_with_text(path, format!("{}: {complaint}", path.name()), remedy)
    }

    /// Adds a refusal whose text names the field by itself.
    pub fn refuse_with_text(
        &mut self,
        path: &FieldPath,
        text: String,
        remedy: &str,
    ) -> Result<(), Stop> {
        if self.verdict.refusals.len() == MAX_REFUSALS {
            return Err(Stop::Enough);
        }
        let refusal = refusal(&self.crd_name(), path.to_string(), text, remedy);
        self.verdict.refusals.push(refusal);
        Ok(())
    }

    /// Adds a warning. `describe` returns its field, complaint and remedy, if it is to be listed.
    pub fn warn(&mut self, describe: impl FnOnce() -> (FieldPath, String, String)) {
        if self.verdict.warnings.len() == MAX_WARNINGS {
            self.unlisted_warnings += 1;
            return;
        }
        let (path, complaint, remedy) = describe();
        let text = format!("{}: {complaint}", path.name());
        let warning = warning(&self.crd_name(), path.to_string(), text, remedy);
        self.verdict.warnings.push(warning);
    }

    /// Adds the verdict on a resource that is embedded at a position. Its messages start with their
    /// paths in that resource.
    pub fn add_embedded(&mut self, verdict: ServerVerdict, at: &Position) -> Result<(), Stop> {
        for mut message in verdict.warnings.into_iter().chain(verdict.refusals) {
            let (messages, limit) = match message.effect {
                Effect::Deny => (&mut self.verdict.refusals, MAX_REFUSALS),
                _ => (&mut self.verdict.warnings, MAX_WARNINGS),
            };
            if messages.len() < limit {
                let prefix = format!("{}.", at.path());
                message.path.insert_str(0, &prefix);
                message.text.insert_str(0, &prefix);
                messages.push(message);
            } else if message.effect == Effect::Deny {
                return Err(Stop::Enough);
            } else {
                self.unlisted_warnings += 1;
            }
        }
        Ok(())
    }

    /// Records that a value cannot be judged, because SOPS has encrypted it or a part of it.
    pub fn skip_encrypted(&mut self, path: impl FnOnce() -> FieldPath) {
        self.encrypted.get_or_insert_with(path);
    }

    /// The verdict of a validation that ended like this.
    pub fn into_verdict(mut self, outcome: Result<(), Stop>) -> Result<ServerVerdict, CostlyCrd> {
        let notes = &mut self.verdict.notes;
        match outcome {
            Ok(()) => {}
            Err(Stop::Enough) => {
                notes.push(format!("only the first {MAX_REFUSALS} refusals are listed"));
            }
            Err(Stop::Limit(limit)) => {
                let kind = printable(&self.kind.name);
                return Err(CostlyCrd { kind, limit });
            }
        }
        if let more @ 1.. = self.unlisted_warnings {
            notes.push(format!("{more} more warnings are not listed"));
        }
        if let Some(path) = self.encrypted {
            notes.push(format!(
                "values that are encrypted with SOPS, as in {}, were not checked against the CRD",
                path.name()
            ));
        }
        Ok(self.verdict)
    }

    fn crd_name(&self) -> String {
        format!("{}.{}", self.kind.plural, self.kind.group)
    }
}
