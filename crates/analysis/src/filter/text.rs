//! Users' text in CEL: strings, keys and globs.

use std::fmt::Write;

use field_guard_policy::glob::Glob;

use super::test::{Test, all, any, plain};
use field_guard_apiserver::cel::names::RESERVED_WORDS;

/// A longer text is not searched, which would cost by its length. A label's key has up to 317.
const MOST_CHARACTERS_SEARCHED: usize = 320;
/// A search costs by the length of what it looks for, too.
const MOST_CHARACTERS_SOUGHT: usize = 10;

/// A string literal in printable ASCII, so that no YAML reader and no reviewer can mistake it.
pub fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        let _ = match (character, u32::from(character)) {
            ('"' | '\\', _) => write!(literal, "\\{character}"),
            (' '..='~', _) => write!(literal, "{character}"),
            (_, code @ ..=0xffff) => write!(literal, "\\u{code:04x}"),
            (_, code) => write!(literal, "\\U{code:08x}"),
        };
    }
    literal + "\""
}

pub fn list<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let literals: Vec<String> = texts.into_iter().map(literal).collect();
    format!("[{}]", literals.join(", "))
}

/// The step to a key, which gives none if the key is missing. It fails on a list.
pub fn step(key: &str) -> String {
    let is_a_name = key.starts_with(|it: char| it.is_ascii_alphabetic())
        && key.chars().all(|it| it.is_ascii_alphanumeric())
        && !RESERVED_WORDS.contains(&key);
    match is_a_name {
        true => format!(".?{key}"),
        false => format!("[?{}]", literal(key)),
    }
}

pub fn is_one_of(text: &str, wanted: &[&str]) -> Test {
    match wanted {
        [] => Test::Never,
        [only] => plain!("{text} == {}", literal(only)),
        _ => plain!("{text} in {}", list(wanted.iter().copied())),
    }
}

/// True if a glob matches, and for a few texts that none matches.
pub fn may_match(text: &str, globs: &[Glob]) -> Test {
    let literals: Vec<&str> = globs.iter().filter_map(Glob::literal).collect();
    let patterns = globs.iter().filter(|it| it.literal().is_none());
    let searches = match any(patterns.map(|it| search(text, it))) {
        Test::Never => Test::Never,
        searches => any([
            plain!("size({text}) > {MOST_CHARACTERS_SEARCHED}"),
            searches,
        ]),
    };
    any([is_one_of(text, &literals), searches])
}

/// True only if a glob matches, and not for every text that one does.
pub fn surely_matches(text: &str, globs: &[Glob]) -> Test {
    let is_open_at_one_end =
        |glob: &&Glob| matches!(Vec::from_iter(glob.runs())[..], [_, ""] | ["", _]);
    let searches = globs.iter().filter(is_open_at_one_end);
    all([
        plain!("size({text}) <= {MOST_CHARACTERS_SEARCHED}"),
        any(searches.map(|it| search(text, it))),
    ])
}

/// Whether the text has each run of a glob with stars, the first at its start and the last at its end.
fn search(text: &str, glob: &Glob) -> Test {
    let last = glob.runs().count() - 1;
    let runs = glob.runs().enumerate().filter(|(_, run)| !run.is_empty());
    all(runs.map(|(index, run)| match index {
        0 => plain!("{text}.startsWith({})", literal(run)),
        _ if index == last => plain!("{text}.endsWith({})", literal(run)),
        _ => {
            let start: String = run.chars().take(MOST_CHARACTERS_SOUGHT).collect();
            plain!("{text}.contains({})", literal(&start))
        }
    }))
}
