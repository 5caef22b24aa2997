//! A problem, and where it is.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;

use field_guard_policy::settings::Location;

use super::code::{Code, Severity};
use super::problem::Problem;
use field_guard_analysis::policy::{Installation, Policy};
use field_guard_manifests::error::Origin;

pub struct Finding {
    pub problem: Box<dyn Problem>,
    pub(super) origin: Origin,
    /// Its policy's index among those under review.
    pub(super) policy: usize,
    /// `None` if it is about the whole policy.
    pub(super) rule: Option<RuleName>,
    /// Within the rule, or within the settings if there is no rule. `None` outside the settings.
    pub(super) place_in_rule: Option<Location>,
    pub(super) is_ignored: bool,
}

pub(super) struct RuleName {
    pub name: String,
    pub index: usize,
}

/// What is the same for one finding in each policy that has it. A rule's index is not.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    /// The policy's label, or else its file.
    installation: String,
    rule: Option<String>,
    place_in_rule: Option<String>,
    code: Code,
    message: String,
}

impl Finding {
    pub fn is_fault(&self) -> bool {
        self.problem.code().severity() == Severity::Fault
    }

    pub(super) fn rule_name(&self) -> Option<&str> {
        self.rule.as_ref().map(|it| it.name.as_str())
    }

    /// Within the settings.
    pub(super) fn place(&self) -> Option<Location> {
        let place = self.place_in_rule.clone()?;
        Some(match &self.rule {
            Some(rule) => super::key("rules").index(rule.index).then(place),
            None => place,
        })
    }

    fn identity(&self, policies: &[Policy]) -> Identity {
        let installation = policies[self.policy].installation.as_ref();
        let label = installation.and_then(Installation::label);
        Identity {
            installation: label.unwrap_or_else(|| self.origin.file.to_string()),
            rule: self.rule_name().map(str::to_owned),
            place_in_rule: self.place_in_rule.as_ref().map(Location::to_string),
            code: self.problem.code(),
            message: self.problem.to_string(),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place() {
            Some(place) => write!(f, "{}: {place}: {}", self.origin, self.problem),
            None => write!(f, "{}: {}", self.origin, self.problem),
        }
    }
}

/// A rule that stands in several policies gives its findings in each. This keeps the first of each
/// that is not ignored, or else the first.
pub fn once_each(findings: Vec<Finding>, policies: &[Policy]) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    let mut positions = BTreeMap::new();
    for finding in findings {
        match positions.entry(finding.identity(policies)) {
            Entry::Vacant(position) => {
                position.insert(kept.len());
                kept.push(finding);
            }
            Entry::Occupied(position) => {
                let earlier = &mut kept[*position.get()];
                if earlier.is_ignored && !finding.is_ignored {
                    *earlier = finding;
                }
            }
        }
    }
    kept
}
