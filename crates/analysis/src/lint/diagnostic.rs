//! Lints, and the diagnostics that they report.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use field_guard_manifests::error::Origin;
use field_guard_policy::settings::Location;

use crate::policy::{Installation, Policy};

/// How serious a lint's diagnostics are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// A rule can be bypassed, or can never do what it says. It makes `field-guard lint` fail.
    Error,
    /// Worth knowing, but often intended.
    Warning,
}

/// A kind of problem that the linter finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lint {
    /// The name of the lint, such as `unknown-path`. Scripts and annotations rely on it, so it never
    /// changes its meaning.
    pub code: &'static str,
    /// How serious its diagnostics are.
    pub severity: Severity,
}

impl Lint {
    /// A lint that reports errors.
    pub(super) const fn error(code: &'static str) -> Lint {
        Lint {
            code,
            severity: Severity::Error,
        }
    }

    /// A lint that reports warnings.
    pub(super) const fn warning(code: &'static str) -> Lint {
        Lint {
            code,
            severity: Severity::Warning,
        }
    }
}

/// One problem that a lint has found. It displays as `FILE:LINE: LOCATION: MESSAGE`.
#[derive(Debug)]
pub struct Diagnostic {
    /// The lint that found it.
    pub lint: Lint,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// The file and line.
    pub origin: Origin,
    /// The name of the rule. `None` if it is about a whole policy or a top-level exception.
    pub rule: Option<String>,
    /// The location in the settings, such as `rules[0].when[1]`. `None` outside the settings.
    pub location: Option<Location>,
    /// Whether an [`Ignore`](super::Ignore) accepts it.
    pub is_ignored: bool,
    /// The position of its policy in the input.
    pub(super) policy: usize,
    /// `location` without `rules[N]`, since one rule may have another index in another policy.
    location_in_rule: Option<String>,
}

impl Diagnostic {
    /// Whether it is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.lint.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{}: {location}: {}", self.origin, self.message),
            None => write!(f, "{}: {}", self.origin, self.message),
        }
    }
}

/// Reports the diagnostics of one lint for one rule, or for one policy as a whole.
pub(super) struct Report<'a> {
    pub lint: Lint,
    pub policy: &'a Policy,
    /// The position of the policy in the input.
    pub policy_position: usize,
    /// `None` for the policy as a whole.
    pub rule_index: Option<usize>,
    /// The list to append to.
    pub diagnostics: &'a RefCell<Vec<Diagnostic>>,
}

impl Report<'_> {
    /// Reports a problem at a location within the rule, or within the settings if there is no rule.
    pub fn at(&self, location: Location, message: impl Into<String>, fix: impl Into<String>) {
        let location_in_rule = location.to_string();
        let location = match self.rule_index {
            Some(index) => key("rules").index(index).join(location),
            None => location,
        };
        let origin = self.policy.source.origin_of(&location);
        self.diagnostics.borrow_mut().push(Diagnostic {
            location: Some(location),
            location_in_rule: Some(location_in_rule),
            ..self.diagnostic(origin, message.into(), fix.into())
        });
    }

    /// Reports a problem at a key of the policy document's `spec`.
    pub fn at_spec(&self, key: &str, message: impl Into<String>, fix: impl Into<String>) {
        let origin = match &self.policy.installation {
            Some(installation) => installation.origin_of(key),
            None => self.policy.source.origin.clone(),
        };
        let diagnostic = self.diagnostic(origin, message.into(), fix.into());
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    fn diagnostic(&self, origin: Origin, message: String, fix: String) -> Diagnostic {
        let rules = &self.policy.settings.rules;
        Diagnostic {
            lint: self.lint,
            message,
            fix,
            origin,
            rule: self.rule_index.map(|index| rules[index].name.clone()),
            location: None,
            is_ignored: false,
            policy: self.policy_position,
            location_in_rule: None,
        }
    }
}

/// The location of one key of a rule, such as `denyDelete`.
pub(super) fn key(name: &str) -> Location {
    Location::default().key(name)
}

/// Removes the repeats that arise when one rule is in several policies of an installation or a file.
///
/// It keeps the first copy that is not ignored, or else the first copy.
pub(super) fn deduplicate(diagnostics: Vec<Diagnostic>, policies: &[Policy]) -> Vec<Diagnostic> {
    let mut kept: Vec<Diagnostic> = Vec::new();
    let mut positions = HashMap::new();
    for diagnostic in diagnostics {
        let installation = policies[diagnostic.policy].installation.as_ref();
        let label = installation.and_then(Installation::label);
        let identity = (
            label.unwrap_or_else(|| diagnostic.origin.file.to_string()),
            diagnostic.rule.clone(),
            diagnostic.location_in_rule.clone(),
            diagnostic.lint,
            diagnostic.message.clone(),
        );
        let position = *positions.entry(identity).or_insert(kept.len());
        if position == kept.len() {
            kept.push(diagnostic);
        } else if kept[position].is_ignored && !diagnostic.is_ignored {
            kept[position] = diagnostic;
        }
    }
    kept
}
