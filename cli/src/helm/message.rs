//! Helm's error message, made safe to show.

use std::process::Output;

use super::flag_names::INLINE_VALUES;
use super::upgrade::Upgrade;

const REDACTED: &str = "<redacted>";

/// The most characters of a message that are shown.
const MAX_SHOWN: usize = 2000;

/// Phrases after which Helm quotes a rendered object, or a part of a value.
const BEFORE_CONTENT: [&str; 6] = [
    "' is missing in ",
    "invalid map key: ",
    "cannot unmarshal !!",
    "cannot decode !!",
    "unknown anchor ",
    "failed parsing --set-json data ",
];

/// Phrases before which Helm 4 quotes a value that breaks the chart's schema.
const AFTER_VALUE: [&str; 2] = ["' does not match pattern ", "' is not valid "];

/// What Helm said when it failed, on one line.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.shown())]
pub struct HelmMessage {
    /// The message, without the objects that Helm quotes. It may still quote a value.
    pub text: String,
    /// The values on the command line, any of which may end up in a Secret.
    values: Vec<String>,
    /// Whether `--dependency-update` might have prevented the failure.
    lacks_dependencies: bool,
}

impl HelmMessage {
    /// The message of a failed run. The warnings that come before it are left out.
    pub fn of(output: &Output, upgrade: &Upgrade) -> HelmMessage {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let lines = || stderr.lines();
        let start = lines().position(|line| line.starts_with("Error: "));
        let lines = lines().skip(start.unwrap_or_default()).map(str::trim);
        let lines = lines.filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(without_schema_value).collect();
        let joined = lines.join(" ");
        let mut text = joined.trim_start_matches("Error: ").to_owned();
        for phrase in BEFORE_CONTENT {
            if let Some(start) = text.find(phrase) {
                text.replace_range(start + phrase.len().., REDACTED);
            }
        }
        if text.is_empty() {
            text = format!("it failed with no message ({})", output.status);
        }
        HelmMessage {
            lacks_dependencies: text.contains("missing in charts/ directory"),
            text,
            values: inline_values(upgrade),
        }
    }

    /// The message without the values that it quotes, and cut if it is long.
    pub fn shown(&self) -> String {
        let mut text = self.text.clone();
        for value in &self.values {
            for quote in ['"', '\'', '`'] {
                text = text.replace(&format!("{quote}{value}{quote}"), REDACTED);
            }
        }
        if let Some((end, _)) = text.char_indices().nth(MAX_SHOWN) {
            text.replace_range(end.., "…");
        }
        if self.lacks_dependencies {
            text += "; run `helm dependency build` first, since this command ignores --dependency-update";
        }
        text
    }
}

/// Redacts the value in a line such as `- at '/password': 'secret' does not match pattern '.{8}'`.
fn without_schema_value(line: &str) -> String {
    let redact = |phrase: &&str| {
        let (place, rest) = line.split_once("': '")?;
        let cause = &rest[rest.rfind(phrase)? + 1..];
        Some(format!("{place}': {REDACTED}{cause}"))
    };
    AFTER_VALUE
        .iter()
        .find_map(redact)
        .unwrap_or_else(|| line.to_owned())
}

/// The values of `--set` and its relatives. Helm splits them at commas, and quotes the pieces.
fn inline_values(upgrade: &Upgrade) -> Vec<String> {
    let lists = INLINE_VALUES.iter().flat_map(|name| upgrade.values(name));
    lists
        .flat_map(|list| list.split(',').chain([list]))
        .map(|item| item.split_once('=').map_or(item, |(_, value)| value))
        .map(|value| value.trim_matches('"').to_owned())
        .filter(|value| !value.is_empty())
        .collect()
}
