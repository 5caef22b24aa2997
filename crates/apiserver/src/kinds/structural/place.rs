//! A position in an object, written in the settings' path syntax.

use std::fmt::{self, Write};

use field_guard_policy::quote::quoted;
use serde_json::Value;

/// Room for the longest label key, as in the policy's denials.
const MOST_KEY_BYTES: usize = 320;
const MOST_PATH_BYTES: usize = 360;

#[derive(Clone, Default, PartialEq)]
pub struct Place(Vec<Step>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Position(usize),
    /// The item whose fields have these texts.
    Keyed(Vec<(String, String)>),
    /// Every item or member, where a place in a schema is meant.
    Every,
}

impl Step {
    /// What names an item in a list of type map. `None` if it lacks a key, or has one that is no scalar.
    pub fn keyed(item: &Value, keys: &[&str]) -> Option<Step> {
        let term = |key: &&str| match item.get(key)? {
            Value::String(text) => Some((key.to_string(), text.clone())),
            it @ (Value::Number(_) | Value::Bool(_)) => Some((key.to_string(), it.to_string())),
            _ => None,
        };
        keys.iter()
            .map(term)
            .collect::<Option<_>>()
            .map(Step::Keyed)
    }
}

impl Place {
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn and(&self, step: Step) -> Place {
        let mut place = self.clone();
        place.push(step);
        place
    }

    /// As the subject of a sentence.
    pub fn name(&self) -> String {
        match self.is_root() {
            true => "the object".to_owned(),
            false => self.to_string(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = String::new();
        for step in &self.0 {
            match step {
                Step::Key(key) if !is_plain(key, "-_") => {
                    // A bare star would be read as a glob.
                    write!(path, "[{}]", in_quotes(key).replace('*', "\\*"))?
                }
                Step::Key(key) if path.is_empty() => path.push_str(key),
                Step::Key(key) => write!(path, ".{key}")?,
                Step::Position(position) => write!(path, "[{position}]")?,
                Step::Every => path.push_str("[*]"),
                Step::Keyed(terms) => {
                    let term = |(key, text): &(String, String)| {
                        format!(
                            "{}={}",
                            plain_or_quoted(key, "-_"),
                            plain_or_quoted(text, "-_./:")
                        )
                    };
                    write!(
                        path,
                        "[{}]",
                        Vec::from_iter(terms.iter().map(term)).join(",")
                    )?
                }
            }
        }
        f.write_str(&cut_short(&path, MOST_PATH_BYTES))
    }
}

fn is_plain(text: &str, punctuation: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || punctuation.contains(it);
    (1..=MOST_KEY_BYTES).contains(&text.len()) && text.chars().all(is_allowed)
}

fn plain_or_quoted(text: &str, punctuation: &str) -> String {
    match is_plain(text, punctuation) {
        true => text.to_owned(),
        false => in_quotes(text),
    }
}

fn in_quotes(text: &str) -> String {
    quoted(&cut_short(text, MOST_KEY_BYTES))
}

/// At most `limit` bytes of a text, and an ellipsis if any is missing.
pub fn cut_short(text: &str, limit: usize) -> String {
    match text.len() > limit {
        true => format!("{}…", &text[..text.floor_char_boundary(limit)]),
        false => text.to_owned(),
    }
}
