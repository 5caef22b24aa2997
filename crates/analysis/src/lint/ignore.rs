//! Accepting diagnostics, with `--ignore` or with a policy's `field-guard/ignore` annotation.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use field_guard_manifests::error;
use field_guard_manifests::error::Origin;
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::{nearest, quoted};

use super::diagnostic::Diagnostic;
use super::policy_index::PolicyIndex;
use super::rules::LINTS;
use crate::policy::{IGNORE, Installation};

/// Accepts the diagnostics of one lint, in every rule (`CODE`) or in one rule (`CODE:RULE`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ignore {
    /// The position of the lint in [`LINTS`], so that items sort as in the manual.
    lint: usize,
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

/// An invalid item in a `field-guard/ignore` annotation.
#[derive(Debug, thiserror::Error)]
#[error("in the annotation {IGNORE}: {0}")]
struct InvalidIgnoreAnnotation(ParseIgnoreError);

impl Ignore {
    /// The narrowest `Ignore` that matches a diagnostic.
    pub fn for_diagnostic(diagnostic: &Diagnostic) -> Ignore {
        let position = LINTS.iter().position(|lint| *lint == diagnostic.lint);
        Ignore {
            lint: position.expect("every lint is in LINTS"),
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
        LINTS[self.lint] == diagnostic.lint && (self.rule.is_none() || self.rule == diagnostic.rule)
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
        let Some(lint) = LINTS.iter().position(|lint| lint.code == code) else {
            return Err(ParseIgnoreError::UnknownCode {
                code: code.to_owned(),
                suggestion: nearest(code, LINTS.iter().map(|lint| lint.code)),
            });
        };
        if rule == Some("") {
            return Err(ParseIgnoreError::MissingRule(LINTS[lint].code));
        }
        let rule = rule.map(str::to_owned);
        Ok(Ignore { lint, rule })
    }
}

impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Some(rule) => write!(f, "{}:{rule}", LINTS[self.lint].code),
            None => f.write_str(LINTS[self.lint].code),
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
    // The items that would accept a diagnostic, each with its installation. A flag has none.
    let items_accepting = |diagnostic: &Diagnostic| {
        let narrowest = Ignore::for_diagnostic(diagnostic);
        let widest = Ignore {
            rule: None,
            ..narrowest
        };
        let group = Some(index.group_ids[diagnostic.policy]);
        [narrowest, widest]
            .into_iter()
            .flat_map(move |item| [(None, item.clone()), (group, item)])
    };
    let useful: BTreeSet<_> = diagnostics.iter().flat_map(items_accepting).collect();
    let mut given = BTreeSet::new();
    for ignore in flags {
        if let Some(item) = useful.get(&(None, ignore.clone())) {
            given.insert(item);
        } else {
            notes.note(format!("--ignore {ignore} matches no finding"));
        }
    }
    for (policy, group) in index.policies.iter().zip(&index.group_ids) {
        let Some(installation) = &policy.installation else {
            continue;
        };
        for (origin, ignore) in Ignore::from_annotation(installation)? {
            if let Some(item) = useful.get(&(Some(*group), ignore.clone())) {
                given.insert(item);
            } else {
                notes.note(format!("{origin}: {ignore} in {IGNORE} matches no finding"));
            }
        }
    }
    for diagnostic in diagnostics {
        diagnostic.is_ignored = items_accepting(diagnostic).any(|item| given.contains(&item));
    }
    Ok(())
}
