//! Compares which objects two rules select.

use field_guard_policy::glob::Globs;
use field_guard_policy::settings::Rule;

pub trait RuleSelection {
    /// Whether this rule meets every request that the other one meets, their kinds and conditions
    /// aside, and treats a violation at least as strictly.
    fn is_as_wide_and_strict_as(&self, other: &Rule) -> bool;
}

impl RuleSelection for Rule {
    fn is_as_wide_and_strict_as(&self, other: &Rule) -> bool {
        let covers = |mine: &Option<Globs>, theirs: &Option<Globs>| match (mine, theirs) {
            (None, _) => true,
            (Some(mine), None) => mine.iter().any(|glob| glob.matches_everything()),
            (Some(mine), Some(theirs)) => mine.covers(theirs),
        };
        (self.action == other.action || self.action.can_deny())
            && self.api_groups.covers(&other.api_groups)
            && covers(&self.api_versions, &other.api_versions)
            && covers(&self.namespaces, &other.namespaces)
            && covers(&self.names, &other.names)
    }
}
