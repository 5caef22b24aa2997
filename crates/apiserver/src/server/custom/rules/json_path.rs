//! Parses the JSON path in a rule's `fieldPath`, such as `.limits['example.com/gpu']`.

use field_guard_manifests::input::MAX_NESTING;

/// The keys that lead from the rule's value to the field. Returns `None` if the API server would
/// refuse the path.
pub fn keys(field_path: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    let mut rest = field_path;
    while !rest.is_empty() {
        let key;
        (key, rest) = match rest.strip_prefix('.') {
            Some(plain) => {
                let (key, rest) = plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()));
                (key.to_owned(), rest)
            }
            None => quoted_key(rest.strip_prefix("['")?)?,
        };
        keys.push(key);
    }
    (keys.len() <= MAX_NESTING).then_some(keys)
}

/// Reads a key up to its closing `']`, and also returns the rest.
fn quoted_key(text: &str) -> Option<(String, &str)> {
    let mut key = String::new();
    let mut characters = text.chars();
    loop {
        key.push(match characters.next()? {
            '\'' => return Some((key, characters.as_str().strip_prefix(']')?)),
            '\\' => match characters.next()? {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            },
            other => other,
        });
    }
}
