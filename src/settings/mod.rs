//! The settings language as types. A [`Settings`] that was read is valid.
//!
//! Doc comments on these types become the descriptions in `settings.schema.json`.

mod entries;
mod error;
mod reader;
mod rule;
#[cfg(feature = "schema")]
pub mod schema;
mod validate;

use serde::Deserialize;

use crate::json::{Document, Node, Token};
use error::Cause;

pub use entries::{Allow, CreateOnly, EscapeHatch, Forbidden, Ownership, Reference, Target};
pub use error::{Crumb, Location, SettingsError};
pub use rule::{Action, Check, Condition, Exception, Rule, RulePath, Scale, Source};

/// policy-server gets all policies' settings from one ConfigMap, which holds no more.
const MOST_BYTES: usize = 1 << 20;

/// Says how the fields of Kubernetes objects may change.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Each rule selects requests and checks them. Every rule that matches is evaluated.
    #[cfg_attr(feature = "schema", schemars(length(min = 1)))]
    pub rules: Vec<Rule>,
    /// Exceptions for every rule, tried after the rule's own.
    #[serde(default)]
    pub exceptions: Vec<Exception>,
    /// Free text, ignored.
    #[serde(rename = "description")]
    _description: Option<String>,
}

impl Settings {
    pub fn parse(json: &[u8]) -> Result<Settings, SettingsError> {
        let text = str::from_utf8(json).map_err(|error| Cause::NotJson(error.to_string()))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let document = Document::parse(text).map_err(|error| Cause::NotJson(error.to_string()))?;
        Settings::read(Some(document.root()))
    }

    pub(crate) fn read(settings: Option<Node<'_>>) -> Result<Settings, SettingsError> {
        let settings = settings
            .filter(|it| !it.is_null())
            .ok_or(Cause::Missing("rules"))?;
        // About the size of compact JSON, so that layout does not count.
        let size = |token: &Token<'_>| {
            3 + if let Token::Text(text) = token {
                text.len()
            } else {
                0
            }
        };
        if settings.tokens().iter().map(size).sum::<usize>() > MOST_BYTES {
            return Err(Cause::TooLarge(MOST_BYTES, "bytes").into());
        }
        let settings = Settings::deserialize(reader::Reader(settings))?;
        validate::settings(&settings)?;
        Ok(settings)
    }

    /// The exceptions that apply to a rule, in the order in which they are tried.
    pub fn exceptions_of<'s>(&'s self, rule: &'s Rule) -> impl Iterator<Item = &'s Exception> {
        rule.exceptions.iter().chain(&self.exceptions)
    }

    /// Whether some request can make this rule put a value back.
    pub fn may_revert(&self, rule: &Rule) -> bool {
        let mut exceptions = self.exceptions_of(rule);
        rule.has_something_to_revert()
            && (rule.action == Action::Revert || exceptions.any(|it| it.action == Action::Revert))
    }
}
