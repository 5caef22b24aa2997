//! Semantic versions as Kubernetes projects write them: `v1.30`, `1.30.2+acme.1`.

pub fn parse(text: &str) -> Option<semver::Version> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, tags) = text.split_at_checked(text.find(['-', '+']).unwrap_or(text.len()))?;
    let padding = match numbers.matches('.').count() {
        0 => ".0.0",
        1 => ".0",
        _ => "",
    };
    [numbers, padding, tags].concat().parse().ok()
}
