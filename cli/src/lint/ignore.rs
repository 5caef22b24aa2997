//! Findings that are accepted knowingly, by a flag or by a policy's annotation.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::Finding;
use super::code::{Code, UnknownCode};
use super::policies::Policies;
use crate::output::Output;
use field_guard_analysis::policy::{IGNORE, Installation};
use field_guard_manifests::error::{Origin, Result};

/// `CODE` or `CODE:RULE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ignore {
    code: Code,
    rule: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadIgnore {
    #[error(transparent)]
    Code(#[from] UnknownCode),
    #[error("no rule follows the colon after {0}")]
    NoRule(Code),
}

#[derive(Debug, thiserror::Error)]
#[error("in the annotation {IGNORE}: {0}")]
struct BadAnnotation(BadIgnore);

impl Ignore {
    pub fn covers(&self, finding: &Finding) -> bool {
        self.code == finding.problem.code()
            && (self.rule.as_deref()).is_none_or(|rule| finding.rule_name() == Some(rule))
    }

    /// The narrowest one that covers a finding.
    pub(super) fn of(finding: &Finding) -> Ignore {
        Ignore {
            code: finding.problem.code(),
            rule: finding.rule_name().map(str::to_owned),
        }
    }

    /// What a policy's annotation lists, each with the annotation's line.
    pub fn listed_by(installation: &Installation) -> Result<Vec<(Origin, Ignore)>> {
        let Some((origin, text)) = installation.annotation(IGNORE) else {
            return Ok(Vec::new());
        };
        let items = text.split(',').map(str::trim).filter(|it| !it.is_empty());
        let parsed = items.map(|item| match item.parse() {
            Ok(ignore) => Ok((origin.clone(), ignore)),
            Err(error) => Err(origin.error(BadAnnotation(error))),
        });
        parsed.collect()
    }
}

impl FromStr for Ignore {
    type Err = BadIgnore;

    fn from_str(text: &str) -> std::result::Result<Ignore, BadIgnore> {
        // A code has no colon, and a rule's name may.
        let (code, rule) = match text.split_once(':') {
            Some((code, rule)) => (code.parse()?, Some(rule.to_owned())),
            None => (text.parse()?, None),
        };
        match rule.as_deref() {
            Some("") => Err(BadIgnore::NoRule(code)),
            _ => Ok(Ignore { code, rule }),
        }
    }
}

impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Some(rule) => write!(f, "{}:{rule}", self.code),
            None => write!(f, "{}", self.code),
        }
    }
}

/// Marks what the flags and the annotations accept, and notes those that accept nothing.
pub fn mark(
    findings: &mut [Finding],
    flags: &[Ignore],
    policies: &Policies<'_>,
    output: &mut Output,
) -> Result<()> {
    // The findings that each item would accept: in all installations, and in each one alone.
    let mut covered: BTreeMap<(Option<usize>, Ignore), Vec<usize>> = BTreeMap::new();
    for (position, finding) in findings.iter().enumerate() {
        let narrowest = Ignore::of(finding);
        let widest = Ignore {
            rule: None,
            ..narrowest
        };
        for installation in [None, Some(policies.installation_of(finding.policy))] {
            for ignore in [&narrowest, &widest] {
                let key = (installation, ignore.clone());
                covered.entry(key).or_default().push(position);
            }
        }
    }
    // Each policy of an installation repeats the annotation, so a list is emptied once it is marked.
    let mut mark_all = |installation: Option<usize>, ignore: &Ignore| {
        let positions = covered.get_mut(&(installation, ignore.clone()));
        let has_match = positions.is_some();
        for position in positions.map(std::mem::take).unwrap_or_default() {
            findings[position].is_ignored = true;
        }
        has_match
    };
    for ignore in flags {
        if !mark_all(None, ignore) {
            output.note(format!("--ignore {ignore} matches no finding"));
        }
    }
    for (index, policy) in policies.all.iter().enumerate() {
        let Some(installation) = &policy.installation else {
            continue;
        };
        for (origin, ignore) in Ignore::listed_by(installation)? {
            if !mark_all(Some(policies.installation_of(index)), &ignore) {
                output.note(format!("{origin}: {ignore} in {IGNORE} matches no finding"));
            }
        }
    }
    Ok(())
}
