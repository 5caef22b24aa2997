//! Kubernetes' naming rules and well-known names.

/// The length limit of a DNS subdomain, and so of most Kubernetes names.
pub(crate) const MAX_NAME_BYTES: usize = 253;

/// The annotation that kubectl rewrites on every client-side apply, and prunes by.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The path to [`LAST_APPLIED`].
pub const LAST_APPLIED_KEYS: [&str; 3] = ["metadata", "annotations", LAST_APPLIED];

/// Whether objects of this kind count as being in the namespace of their own name, as a Namespace
/// does. Any other cluster-scoped object is in `""`.
pub fn is_its_own_namespace(group: &str, kind: &str) -> bool {
    group.is_empty() && kind == "Namespace"
}

/// Splits `apps/v1` into `("apps", "v1")`, and `v1` into `("", "v1")`.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// Whether a string is a Kubernetes version such as `v1` or `v2beta1`.
pub(crate) fn is_version(text: &str) -> bool {
    text.strip_prefix('v').is_some_and(|rest| {
        match rest.split_once("alpha").or_else(|| rest.split_once("beta")) {
            Some((major, minor)) => is_number(major) && is_number(minor),
            None => is_number(rest),
        }
    })
}

/// Whether a string is one or more decimal digits.
pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a string is an RFC 1123 label, as a namespace's name must be.
pub fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// Whether a string is an RFC 1123 subdomain, as an API group must be.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES && text.split('.').all(is_label)
}

/// Whether a name is safe as one segment of a URL. The host puts it there unescaped.
pub(crate) fn is_object_name(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:@+=,~".contains(&byte);
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !matches!(text, "." | "..")
}
