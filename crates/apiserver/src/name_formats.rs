//! The formats of names, keys and label values.

use field_guard_policy::names::is_label;

/// A format that a string must have.
pub struct Format {
    /// What a string in this format is, such as "a valid label value".
    noun: &'static str,
    max_length: usize,
    has_syntax: fn(&str) -> bool,
    /// How to write one, in whole sentences.
    pub remedy: &'static str,
}

impl Format {
    /// Whether a string is in the format.
    pub fn allows(&self, text: &str) -> bool {
        text.len() <= self.max_length && (self.has_syntax)(text)
    }

    /// What a refused string is not, with its length if that is the reason.
    pub fn describe_failure(&self, text: &str) -> String {
        let (noun, length) = (self.noun, text.chars().count());
        if length > self.max_length {
            format!("{noun}: it has {length} characters")
        } else {
            noun.to_owned()
        }
    }
}

/// The name of most objects.
pub(crate) const DNS_SUBDOMAIN: Format = Format {
    noun: "a valid name",
    max_length: 253,
    has_syntax: is_subdomain,
    remedy: "Use at most 253 lower-case letters, digits, dashes and dots, with a letter or digit at each end and around each dot.",
};

/// An RFC 1123 label, such as the name of a namespace or a container.
pub(crate) const DNS_LABEL: Format = Format {
    noun: "a valid name",
    max_length: 63,
    has_syntax: is_label,
    remedy: "Use at most 63 lower-case letters, digits and dashes, with a letter or digit at each end.",
};

/// An RFC 1035 label, which starts with a letter.
pub(crate) const DNS_1035_LABEL: Format = Format {
    has_syntax: |text| is_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
    remedy: "Use at most 63 lower-case letters, digits and dashes. Start with a letter, and end with a letter or digit.",
    ..DNS_LABEL
};

/// What the name of any object must be, since it is part of a URL.
pub(crate) const PATH_SEGMENT: Format = Format {
    noun: "a valid name",
    max_length: usize::MAX,
    has_syntax: |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
    remedy: "Use a name that has no slash or percent sign, and is not just one or two dots.",
};

/// A label's key or a finalizer.
pub const QUALIFIED_NAME: Format = Format {
    noun: "valid",
    max_length: usize::MAX,
    has_syntax: is_qualified_name,
    remedy: "Use at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end. One prefix such as example.com/ may come before that.",
};

/// An annotation's key, whose prefix may have capitals.
pub(crate) const ANNOTATION_KEY: Format = Format {
    has_syntax: |text| is_qualified_name(text) || is_qualified_name(&text.to_lowercase()),
    ..QUALIFIED_NAME
};

/// A label's value, if it is not empty.
pub const LABEL_VALUE: Format = Format {
    noun: "a valid label value",
    max_length: 63,
    has_syntax: is_label_value,
    remedy: "Use at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end.",
};

/// A key of a ConfigMap or a Secret.
pub(crate) const CONFIG_KEY: Format = Format {
    noun: "valid",
    max_length: 253,
    has_syntax: |text| is_word(text) && text != "." && !text.starts_with(".."),
    remedy: "Use at most 253 letters, digits, dashes, underscores and dots, and do not start with two dots.",
};

/// The name of a container's port, which is an IANA service name.
pub(crate) const PORT_NAME: Format = Format {
    noun: "a valid port name",
    max_length: 15,
    has_syntax: |text| {
        is_label(text) && !text.contains("--") && text.contains(|c: char| c.is_ascii_lowercase())
    },
    remedy: "Use at most 15 lower-case letters, digits and single dashes between them, with at least one letter. Write a port's number without quotes.",
};

/// A name that the API server could make of a `generateName`. It keeps 58 bytes of that, and adds
/// five random characters.
pub(crate) fn generated_name(prefix: &str) -> String {
    format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(58)])
}

/// Whether a string is a DNS subdomain as Kubernetes defines it, with no limit on a part's length.
fn is_subdomain(text: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let is_part = |part: &str| has_alphanumeric_ends(part) && part.bytes().all(is_allowed);
    text.split('.').all(is_part)
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => DNS_SUBDOMAIN.allows(prefix) && LABEL_VALUE.allows(name),
        None => LABEL_VALUE.allows(text),
    }
}

fn is_label_value(text: &str) -> bool {
    has_alphanumeric_ends(text) && is_word(text)
}

/// Whether a string has only letters, digits, dashes, underscores and dots, and is not empty.
fn is_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric)
}
