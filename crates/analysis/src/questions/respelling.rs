//! Other spellings of a text, which a loose comparison may take for the same value.

use field_guard_policy::value::{Compare, Equivalence};

/// Candidates only: the checks themselves say which of them an entry lets through.
pub fn respellings(text: &str, equivalence: Equivalence) -> Vec<String> {
    let mut texts = match equivalence.compare {
        Compare::Exact => Vec::new(),
        Compare::IgnoreCase => vec![text.to_uppercase(), text.to_lowercase()],
        Compare::Quantity | Compare::Duration => vec![format!("0{text}")],
        Compare::Version => vec![match text.strip_prefix('v') {
            Some(bare) => bare.to_owned(),
            None => format!("v{text}"),
        }],
        Compare::ImageVersion => vec![format!("mirror/{text}")],
    };
    if equivalence.precision.is_some() {
        texts.extend([format!("{text}.1"), format!("{text}-rc1")]);
        texts.extend(with_last_number_moved(text));
    }
    texts
}

fn with_last_number_moved(version: &str) -> Vec<String> {
    let start = version.trim_end_matches(|it: char| it.is_ascii_digit());
    let last = version
        .strip_prefix(start)
        .and_then(|it| it.parse::<u64>().ok());
    let moved = last
        .into_iter()
        .flat_map(|it| [it.checked_sub(1), it.checked_add(1)]);
    moved.flatten().map(|it| format!("{start}{it}")).collect()
}

/// Texts in which one number of a version, a quantity or a duration is higher or lower by one.
pub fn with_each_number_moved(text: &str) -> Vec<String> {
    let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
    let bytes = text.as_bytes();
    let ends_of_numbers =
        (1..=text.len()).filter(|end| is_digit(bytes.get(end - 1)) && !is_digit(bytes.get(*end)));
    let mut moved = Vec::new();
    for (start, rest) in ends_of_numbers.filter_map(|end| text.split_at_checked(end)) {
        let starts = with_last_number_moved(start).into_iter();
        moved.extend(starts.map(|start| start + rest));
    }
    moved
}
