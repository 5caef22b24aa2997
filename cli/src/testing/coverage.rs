//! Which rules and exceptions the cases have reached, over all the test files of a policy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::discovery::canonical;
use field_guard_analysis::policy::Policy;
use field_guard_deploy::admission::{Complaint, Exemption};
use field_guard_manifests::error::Origin;
use field_guard_manifests::input::Document;

/// By the path of the policy.
#[derive(Default)]
pub struct Coverage(BTreeMap<PathBuf, Targets>);

/// The rules and exceptions of one policy, in their order.
pub struct Targets(Vec<Target>);

pub struct Target {
    /// `None` for an exception that all rules share.
    rule: Option<String>,
    /// `None` for the rule itself.
    exception: Option<String>,
    pub origin: Origin,
    is_reached: bool,
}

impl Coverage {
    /// `policies` are those under `path`.
    pub fn of(&mut self, path: &Path, policies: &[Policy]) -> &mut Targets {
        (self.0.entry(canonical(path))).or_insert_with(|| Targets::of(policies))
    }

    pub fn unreached(self) -> Vec<Target> {
        let all = self.0.into_values().flat_map(|it| it.0);
        all.filter(|it| !it.is_reached).collect()
    }
}

impl Targets {
    fn of(policies: &[Policy]) -> Targets {
        let mut targets = Targets(Vec::new());
        for settings in policies.iter().map(|it| &it.source) {
            for rule in settings.items_of("rules") {
                targets.add(rule.text("name"), None, &rule);
                for exception in rule.items_of("exceptions") {
                    targets.add(rule.text("name"), exception.text("name"), &exception);
                }
            }
            for exception in settings.items_of("exceptions") {
                targets.add(None, exception.text("name"), &exception);
            }
        }
        targets
    }

    /// A rule that `manifest` has put into several policies counts once.
    fn add(&mut self, rule: Option<&str>, exception: Option<&str>, document: &Document) {
        if self.find(rule, exception).is_none() {
            self.0.push(Target {
                rule: rule.map(Into::into),
                exception: exception.map(Into::into),
                origin: document.origin.clone(),
                is_reached: false,
            });
        }
    }

    fn find(&self, rule: Option<&str>, exception: Option<&str>) -> Option<usize> {
        (self.0.iter())
            .position(|it| it.rule.as_deref() == rule && it.exception.as_deref() == exception)
    }

    pub fn rules(&self) -> Vec<&str> {
        let rules = self.0.iter().filter(|it| it.exception.is_none());
        rules.filter_map(|it| it.rule.as_deref()).collect()
    }

    pub fn exceptions(&self) -> Vec<&str> {
        let names = self.0.iter().filter_map(|it| it.exception.as_deref());
        Vec::from_iter(BTreeSet::from_iter(names))
    }

    pub fn reach(&mut self, violations: &[Complaint], exemptions: &[Exemption]) {
        let rules = violations.iter().map(|it| self.find(Some(&it.rule), None));
        let exceptions = exemptions.iter().map(|it| {
            let own = self.find(Some(&it.rule), Some(&it.exception));
            own.or_else(|| self.find(None, Some(&it.exception)))
        });
        for index in Vec::from_iter(rules.chain(exceptions).flatten()) {
            self.0[index].is_reached = true;
        }
    }
}

impl Target {
    pub fn is_a_rule(&self) -> bool {
        self.exception.is_none()
    }

    /// What a case would have to do.
    pub fn lack(&self) -> &'static str {
        match self.is_a_rule() {
            true => "no case makes it object",
            false => "no case has a violation that it decides",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.is_a_rule() {
            "rule"
        } else {
            "exception"
        };
        let names = [self.rule.as_deref(), self.exception.as_deref()];
        let names = Vec::from_iter(names.into_iter().flatten());
        write!(f, "{noun} {}", names.join("/"))
    }
}
