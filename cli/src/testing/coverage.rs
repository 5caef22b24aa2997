//! Tracks which rules and exceptions the cases reach, across all test files of a policy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use field_guard_analysis::policy::Policy;
use field_guard_deploy::admission::UsedException;
use field_guard_manifests::error::Origin;
use field_guard_manifests::input::Document;
use field_guard_policy::report::ViolationMessage;

use super::discovery::canonical;

/// The coverage of a whole run, by the path of each policy.
#[derive(Default)]
pub struct Coverage(BTreeMap<PathBuf, PolicyCoverage>);

/// The rules and exceptions of one policy, in the order in which they are written.
pub struct PolicyCoverage(Vec<CoverageItem>);

/// A rule or an exception that some case should reach.
pub struct CoverageItem {
    /// The rule's name, or `None` for an exception that all rules share.
    rule: Option<String>,
    /// The exception's name, or `None` for the rule itself.
    exception: Option<String>,
    /// Where it is defined.
    pub origin: Origin,
    is_reached: bool,
}

impl Coverage {
    /// The coverage of the `policies` that were read from `path`.
    pub fn for_policy(&mut self, path: &Path, policies: &[Policy]) -> &mut PolicyCoverage {
        let entry = self.0.entry(canonical(path));
        entry.or_insert_with(|| PolicyCoverage::new(policies))
    }

    /// The rules and exceptions that no case has reached.
    pub fn unreached(self) -> Vec<CoverageItem> {
        let items = self.0.into_values().flat_map(|policy| policy.0);
        items.filter(|item| !item.is_reached).collect()
    }
}

impl PolicyCoverage {
    fn new(policies: &[Policy]) -> Self {
        let mut coverage = PolicyCoverage(Vec::new());
        for settings in policies.iter().map(|policy| &policy.source) {
            for rule in settings.items_of("rules") {
                coverage.add(rule.text("name"), None, &rule);
                for exception in rule.items_of("exceptions") {
                    coverage.add(rule.text("name"), exception.text("name"), &exception);
                }
            }
            for exception in settings.items_of("exceptions") {
                coverage.add(None, exception.text("name"), &exception);
            }
        }
        coverage
    }

    /// Adds an item once, even if `field-guard manifest` has copied it into several policies.
    fn add(&mut self, rule: Option<&str>, exception: Option<&str>, document: &Document) {
        if self.position(rule, exception).is_none() {
            self.0.push(CoverageItem {
                rule: rule.map(Into::into),
                exception: exception.map(Into::into),
                origin: document.origin.clone(),
                is_reached: false,
            });
        }
    }

    fn position(&self, rule: Option<&str>, exception: Option<&str>) -> Option<usize> {
        let mut items = self.0.iter();
        items
            .position(|item| item.rule.as_deref() == rule && item.exception.as_deref() == exception)
    }

    /// The names of the rules.
    pub fn rule_names(&self) -> Vec<&str> {
        let rules = self.0.iter().filter(|item| item.is_rule());
        rules.filter_map(|item| item.rule.as_deref()).collect()
    }

    /// The distinct names of the exceptions, sorted.
    pub fn exception_names(&self) -> Vec<&str> {
        let names = self.0.iter().filter_map(|item| item.exception.as_deref());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Marks the rules that a case violates, and the exceptions that it uses, as reached.
    pub fn record(&mut self, violations: &[ViolationMessage], exceptions: &[UsedException]) {
        for violation in violations {
            if let Some(index) = self.position(Some(&violation.rule), None) {
                self.0[index].is_reached = true;
            }
        }
        for UsedException { rule, exception } in exceptions {
            let in_rule = self.position(Some(rule), Some(exception));
            if let Some(index) = in_rule.or_else(|| self.position(None, Some(exception))) {
                self.0[index].is_reached = true;
            }
        }
    }
}

impl CoverageItem {
    /// Whether this is a rule, and not an exception.
    pub fn is_rule(&self) -> bool {
        self.exception.is_none()
    }

    /// Why it counts as not reached.
    pub fn unreached_reason(&self) -> &'static str {
        if self.is_rule() {
            "no case violates it"
        } else {
            "no case has a violation that it applies to"
        }
    }
}

impl fmt::Display for CoverageItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.rule.as_deref(), &self.exception) {
            (Some(rule), Some(exception)) => write!(f, "exception {rule}/{exception}"),
            (None, Some(exception)) => write!(f, "exception {exception}"),
            (rule, None) => write!(f, "rule {}", rule.unwrap_or_default()),
        }
    }
}
