//! How a rule escapes a property whose name is not a CEL identifier.

/// CEL's reserved words, which cannot follow a dot.
pub const RESERVED_WORDS: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

const ESCAPES: [(&str, &str); 4] = [
    ("__underscores__", "__"),
    ("__dot__", "."),
    ("__dash__", "-"),
    ("__slash__", "/"),
];

/// The property that `self.NAME` selects. The keys of a map with `additionalProperties` are not
/// escaped, so this is only for an object with `properties`.
pub fn unescape(name: &str) -> String {
    if let Some(rest) = name.strip_prefix("__")
        && let Some(word) = rest.strip_suffix("__")
        && RESERVED_WORDS.contains(&word)
    {
        return word.to_owned();
    }
    let mut property = String::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        match ESCAPES.iter().find(|(escape, _)| rest.starts_with(escape)) {
            Some((escape, unescaped)) => {
                property.push_str(unescaped);
                rest = &rest[escape.len()..];
            }
            None => {
                property.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    property
}

/// Whether a rule has to escape this property's name.
pub(super) fn needs_escape(property: &str) -> bool {
    let mut unescaped = ESCAPES.iter().map(|(_, unescaped)| unescaped);
    RESERVED_WORDS.contains(&property) || unescaped.any(|part| property.contains(part))
}
