//! Findings that are accepted knowingly, by a flag or by a policy's annotation.

use std::fmt;
use std::str::FromStr;

use super::code::{Code, UnknownCode};
use super::{Finding, are_installed_together};
use crate::error::{Origin, Result};
use crate::output::Output;
use crate::policy::{IGNORE, Installation, Policy};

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
    policies: &[Policy],
    output: &mut Output,
) -> Result<()> {
    let mut mark_all = |is_covered: &dyn Fn(&Finding) -> bool| {
        let covered = findings.iter_mut().filter(|it| is_covered(it));
        covered.map(|it| it.is_ignored = true).count()
    };
    for ignore in flags {
        if mark_all(&|it| ignore.covers(it)) == 0 {
            output.note(format!("--ignore {ignore} matches no finding"));
        }
    }
    for (index, policy) in policies.iter().enumerate() {
        let Some(installation) = &policy.installation else {
            continue;
        };
        let is_in_reach = |it: &Finding| {
            it.policy == index || are_installed_together(policy, &policies[it.policy])
        };
        for (origin, ignore) in Ignore::listed_by(installation)? {
            if mark_all(&|it| ignore.covers(it) && is_in_reach(it)) == 0 {
                output.note(format!("{origin}: {ignore} in {IGNORE} matches no finding"));
            }
        }
    }
    Ok(())
}
