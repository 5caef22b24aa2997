//! Accepting diagnostics, with `--ignore` or with a policy's `field-guard/ignore` annotation.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use field_guard_manifests::error::{self, Origin};
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::{nearest, quoted};

use super::diagnostic::{Diagnostic, Lint};
use super::policy_index::PolicyIndex;
use super::rules::all_lints;
use crate::policy::{IGNORE, Installation};

/// Accepts the diagnostics of one lint, in every rule (`CODE`) or in one rule (`CODE:RULE`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ignore {
    lint: Lint,
    rule: Option<String>,
}

/// Why a string is not an [`Ignore`].
#[derive(Debug, thiserror::Error)]
pub enum ParseIgnoreError {
    /// No lint has this code.
    #[error("there is no finding with the code {}{}", quoted(.code), did_you_mean(*.suggestion))]
    UnknownCode {
        /// The code as it was written.
        code: String,
        /// A code with a similar spelling.
        suggestion: Option<&'static str>,
    },
    /// The string is this code and a colon, with nothing after it.
    #[error("no rule follows the colon after {0}")]
    MissingRule(&'static str),
}

fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map_or_else(String::new, |code| format!("; did you mean {code}?"))
}

#[derive(Debug, thiserror::Error)]
#[error("in the annotation {IGNORE}: {0}")]
struct InvalidIgnoreAnnotation(ParseIgnoreError);

impl Ignore {
    /// The narrowest `Ignore` that matches a diagnostic.
    pub fn for_diagnostic(diagnostic: &Diagnostic) -> Ignore {
        Ignore {
            lint: diagnostic.lint,
            rule: diagnostic.rule.clone(),
        }
    }

    /// The items of a policy's `field-guard/ignore` annotation, each with the annotation's line.
    pub fn from_annotation(installation: &Installation) -> error::Result<Vec<(Origin, Ignore)>> {
        let Some((origin, list)) = installation.annotation(IGNORE) else {
            return Ok(Vec::new());
        };
        list.split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(|item| match item.parse() {
                Ok(ignore) => Ok((origin.clone(), ignore)),
                Err(error) => Err(origin.error(InvalidIgnoreAnnotation(error))),
            })
            .collect()
    }

    /// Whether it accepts a diagnostic.
    pub fn matches(&self, diagnostic: &Diagnostic) -> bool {
        self.lint == diagnostic.lint && (self.rule.is_none() || self.rule == diagnostic.rule)
    }
}

impl FromStr for Ignore {
    type Err = ParseIgnoreError;

    fn from_str(item: &str) -> Result<Ignore, ParseIgnoreError> {
        // A code has no colon, but a rule's name may.
        let (code, rule) = match item.split_once(':') {
            Some((code, rule)) => (code, Some(rule)),
            None => (item, None),
        };
        let lints = all_lints();
        let Some(&lint) = lints.iter().find(|lint| lint.code == code) else {
            return Err(ParseIgnoreError::UnknownCode {
                code: code.to_owned(),
                suggestion: nearest(code, lints.iter().map(|lint| lint.code)),
            });
        };
        if rule == Some("") {
            return Err(ParseIgnoreError::MissingRule(lint.code));
        }
        Ok(Ignore {
            lint,
            rule: rule.map(str::to_owned),
        })
    }
}

impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Some(rule) => write!(f, "{}:{rule}", self.lint.code),
            None => f.write_str(self.lint.code),
        }
    }
}

/// Marks the diagnostics that the flags and the annotations accept, and notes each item that accepts
/// none. A flag covers every policy, and an annotation only the policies of its installation.
pub(super) fn mark_ignored(
    diagnostics: &mut [Diagnostic],
    flags: &[Ignore],
    index: &PolicyIndex<'_>,
    notes: &mut Notes,
) -> error::Result<()> {
    // The diagnostics that each possible item would accept: everywhere, and in each installation.
    let mut accepted: BTreeMap<(Option<usize>, Ignore), Vec<usize>> = BTreeMap::new();
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        let narrowest = Ignore::for_diagnostic(diagnostic);
        let widest = Ignore {
            rule: None,
            ..narrowest
        };
        for group in [None, Some(index.group_id(diagnostic.policy))] {
            for ignore in [&narrowest, &widest] {
                accepted
                    .entry((group, ignore.clone()))
                    .or_default()
                    .push(position);
            }
        }
    }
    // Returns whether the item accepts anything. Every policy of an installation repeats the
    // annotation, so each list is emptied once it has been marked.
    let mut mark = |group: Option<usize>, ignore: &Ignore| {
        let Some(positions) = accepted.get_mut(&(group, ignore.clone())) else {
            return false;
        };
        for position in positions.drain(..) {
            diagnostics[position].is_ignored = true;
        }
        true
    };

    for ignore in flags {
        if !mark(None, ignore) {
            notes.note(format!("--ignore {ignore} matches no finding"));
        }
    }
    for (position, policy) in index.policies.iter().enumerate() {
        let Some(installation) = &policy.installation else {
            continue;
        };
        for (origin, ignore) in Ignore::from_annotation(installation)? {
            if !mark(Some(index.group_id(position)), &ignore) {
                notes.note(format!("{origin}: {ignore} in {IGNORE} matches no finding"));
            }
        }
    }
    Ok(())
}
