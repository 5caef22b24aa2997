//! The forms of Kubernetes names.

pub const MOST_BYTES_OF_NAME: usize = 253;

/// `apps/v1` as `("apps", "v1")`, and `v1` as `("", "v1")`.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// `v1`, `v2beta1` and the like.
pub fn is_version(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    text.strip_prefix('v').is_some_and(|rest| {
        match rest.split_once("alpha").or_else(|| rest.split_once("beta")) {
            Some((major, minor)) => is_number(major) && is_number(minor),
            None => is_number(rest),
        }
    })
}

/// An RFC 1123 label, as a namespace's name is.
pub fn is_label(text: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
    (1..=63).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// An RFC 1123 subdomain, as an API group is.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= MOST_BYTES_OF_NAME && text.split('.').all(is_label)
}

/// A name that stays one segment of a URL. The host puts it there unescaped.
pub fn is_object_name(text: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_alphanumeric() || b"-._:@+=,~".contains(&it);
    (1..=MOST_BYTES_OF_NAME).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !matches!(text, "." | "..")
}
