//! The settings language as types.
//!
//! Settings are *read* for every request, which finds unknown keys, wrong types and malformed
//! paths. They are *validated* once, when they are installed, which finds contradictions.
//!
//! Doc comments on the deserialized types become the descriptions in `settings.schema.json`, so
//! they are written for users, and on one line.

mod check;
mod condition;
mod entries;
mod error;
mod installation;
mod operand;
mod other_objects;
mod reader;
mod redaction;
mod rule;
#[cfg(feature = "schema")]
pub mod schema;
mod selection;
mod target;
mod validate;
mod window;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{JsonRef, Tokens};
use error::Invalid;
use reader::SettingsReader;

pub use check::{Check, EntryInfo, Operation, RulePath, WhenClause};
pub use condition::{Condition, Predicate, Relation};
pub use entries::{
    Allow, CreateOnly, EscapeHatch, Forbidden, Mutable, OtherKinds, Ownership, Reference,
    Transition,
};
pub use error::{Location, LocationSegment, SettingsError};
pub use installation::{Bypass, PolicyRole};
pub use operand::{KeyedPath, LiteralOrOperand, Operand, OperandStart, Side};
pub use other_objects::{ObjectQuery, OtherObject};
pub use redaction::Redaction;
pub use rule::{Action, Exception, Rule, Scale};
pub use selection::{RequestedType, TypeName};
pub use target::Target;
pub use window::{Day, Window, parse_time};

/// The size limit of the settings. policy-server gets all policies' settings from one ConfigMap,
/// which holds no more.
const MAX_BYTES: usize = 1 << 20;

/// Upper bounds on the memory per byte of settings: as text and tokens, and once deserialized.
const MEMORY_AS_TOKENS: usize = 6;
const MEMORY_AS_TYPES: usize = 28;

/// A policy's settings.
#[derive(Debug)]
pub struct Settings {
    /// The rules, in the order in which they are written.
    pub rules: Vec<Rule>,
    /// The exceptions that apply to every rule.
    pub exceptions: Vec<Exception>,
    /// Which of a revert's two policies this is. `None` if one policy does everything.
    pub role: Option<PolicyRole>,
    /// Whether denials and reverts become warnings.
    pub is_trial: bool,
    /// The users and groups that no rule applies to.
    pub bypass: Bypass,
    /// The top-level `redactions`, followed by those of the rules.
    pub redactions: Vec<Redaction>,
    /// The approximate size of the settings as JSON.
    size: usize,
    /// The part of that size which is kept whichever rules match.
    shared_size: usize,
}

/// Rules for how the fields of Kubernetes objects may change.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct TopLevel {
    /// Each rule selects requests and checks them. Every rule that matches is evaluated.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Rule>", length(min = 1)))]
    // They are read one by one afterwards, so that only those for the request are kept.
    rules: Vec<IgnoredAny>,
    /// Exceptions for every rule, tried after the rule's own.
    #[serde(default)]
    exceptions: Vec<Exception>,
    /// Every denial and revert becomes a warning.
    #[serde(default)]
    trial: bool,
    /// Users and groups whose requests are admitted without being checked.
    #[serde(default)]
    bypass: Bypass,
    /// Which of a revert's two policies this is. Default: one policy does everything.
    role: Option<PolicyRole>,
    /// Fields whose values are hidden because rules in other policies redact them.
    #[serde(default)]
    redactions: Vec<Redaction>,
    /// Free text, ignored.
    #[serde(rename = "description")]
    _description: Option<String>,
}

impl Settings {
    /// Reads and validates settings that are given as JSON.
    pub fn parse(json: &[u8]) -> Result<Settings, SettingsError> {
        let text = str::from_utf8(json).map_err(|error| Invalid::NotJson(error.to_string()))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let tokens = Tokens::parse(text).map_err(|error| Invalid::NotJson(error.to_string()))?;
        let settings = Settings::read(Some(tokens.root()), None)?;
        validate::settings(&settings)?;
        Ok(settings)
    }

    /// Reads the settings without validating them, and keeps the rules that select the requested
    /// type, or all rules if there is none. Every rule is parsed, so that a misspelled one never
    /// goes unnoticed.
    pub fn read(
        settings: Option<JsonRef<'_>>,
        requested: Option<RequestedType<'_>>,
    ) -> Result<Settings, SettingsError> {
        let settings = settings
            .filter(|settings| !settings.is_null())
            .ok_or(Invalid::Missing("rules"))?;
        let size = settings.size();
        if size > MAX_BYTES {
            return Err(Invalid::TooLarge(MAX_BYTES, "bytes").into());
        }
        let top_level = TopLevel::deserialize(SettingsReader(settings))?;
        if top_level.rules.is_empty() {
            return Err(Invalid::Empty.at("rules"));
        }

        let (mut rules, mut redactions) = (Vec::new(), top_level.redactions);
        let size_of = |key| settings.get(key).map_or(0, JsonRef::size);
        let mut shared_size = size_of("exceptions") + size_of("redactions");
        let list = settings.get("rules").map(SettingsReader);
        let written_rules = list.into_iter().flat_map(SettingsReader::items);
        for (index, written) in written_rules.enumerate() {
            let mut rule = Rule::deserialize(SettingsReader(written))
                .map_err(|error| error.in_index(index).in_key("rules"))?;
            let is_for_the_kind =
                |requested: RequestedType<'_>| requested.may_match(&rule.api_groups, &rule.kinds);
            if rule.redacts() && requested.is_none_or(is_for_the_kind) {
                redactions.extend(rule.redaction());
                shared_size += written.size();
            }
            if requested.is_none_or(|requested| rule.selects(requested)) {
                rule.size = written.size();
                rules.push(rule);
            }
        }
        Ok(Settings {
            rules,
            exceptions: top_level.exceptions,
            role: top_level.role,
            is_trial: top_level.trial,
            bypass: top_level.bypass,
            redactions,
            size,
            shared_size,
        })
    }

    /// The exceptions that apply to a rule, in the order in which they are tried.
    pub fn exceptions_of<'s>(&'s self, rule: &'s Rule) -> impl Iterator<Item = &'s Exception> {
        rule.exceptions.iter().chain(&self.exceptions)
    }

    /// An upper bound on the memory that the module needs for the settings, if it keeps these
    /// rules.
    pub(crate) fn memory_with(&self, rules: &[&Rule]) -> usize {
        let kept = self.shared_size + rules.iter().map(|rule| rule.size).sum::<usize>();
        MEMORY_AS_TOKENS * self.size + MEMORY_AS_TYPES * kept
    }
}
