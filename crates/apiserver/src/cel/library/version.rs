//! Semantic versions.

use semver::{BuildMetadata, Version};

use super::{Outcome, Part, Refusal, fails, opaque};
use crate::cel::values::{Opaque, View, boolean, integer};

pub const PART: Part = Part {
    names: "isSemver major minor patch semver",
    call,
};

fn call(function: &str, operands: &[View]) -> Outcome {
    let version = match (function, operands) {
        ("major", [View::Opaque(Opaque::Semver(it))]) => return Ok(integer(it.major as i64)),
        ("minor", [View::Opaque(Opaque::Semver(it))]) => return Ok(integer(it.minor as i64)),
        ("patch", [View::Opaque(Opaque::Semver(it))]) => return Ok(integer(it.patch as i64)),
        (_, [View::Text(text)] | [View::Text(text), View::Bool(false)]) => text.parse().ok(),
        (_, [View::Text(text), View::Bool(true)]) => read_loosely(text),
        _ => return Err(Refusal::WrongTypes),
    };
    match function {
        "isSemver" => Ok(boolean(version.is_some())),
        "semver" => {
            let version = version.ok_or_else(|| fails("a value is not a semantic version"))?;
            let build = BuildMetadata::EMPTY;
            opaque(Opaque::Semver(Version { build, ..version }.into()))
        }
        _ => Err(Refusal::WrongTypes),
    }
}

/// Allows a leading `v`, leading zeros, and a missing minor or patch number.
fn read_loosely(text: &str) -> Option<Version> {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        rest if part.is_empty() || rest.starts_with(|it: char| it.is_ascii_digit()) => {
            rest.to_owned()
        }
        rest => format!("0{rest}"),
    };
    let text = text.strip_prefix('v').unwrap_or(text);
    let mut parts = Vec::from_iter(text.splitn(3, '.').map(without_zeros));
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    parts.join(".").parse().ok()
}
