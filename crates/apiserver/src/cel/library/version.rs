//! CEL functions on semantic versions.

use semver::{BuildMetadata, Version};

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque};
use crate::cel::values::{Opaque, ValueRef, boolean, integer};

/// The functions on versions.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "isSemver major minor patch semver",
    call,
};

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    let version = match (function, operands) {
        (_, [ValueRef::Opaque(Opaque::Semver(version))]) => {
            return match function {
                "major" => Ok(integer(version.major as i64)),
                "minor" => Ok(integer(version.minor as i64)),
                "patch" => Ok(integer(version.patch as i64)),
                _ => Err(CallError::WrongTypes),
            };
        }
        (_, [ValueRef::Text(text)] | [ValueRef::Text(text), ValueRef::Bool(false)]) => {
            text.parse().ok()
        }
        (_, [ValueRef::Text(text), ValueRef::Bool(true)]) => parse_lenient(text),
        _ => return Err(CallError::WrongTypes),
    };
    match function {
        "isSemver" => Ok(boolean(version.is_some())),
        "semver" => {
            let version =
                version.ok_or_else(|| evaluation_error("a value is not a semantic version"))?;
            let build = BuildMetadata::EMPTY;
            opaque(Opaque::Semver(Version { build, ..version }.into()))
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// Parses a version that may have a leading `v`, leading zeros, or no minor or patch number.
fn parse_lenient(text: &str) -> Option<Version> {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        rest if part.is_empty() || rest.starts_with(|c: char| c.is_ascii_digit()) => {
            rest.to_owned()
        }
        rest => format!("0{rest}"),
    };
    let text = text.strip_prefix('v').unwrap_or(text);
    let mut parts: Vec<_> = text.splitn(3, '.').map(without_zeros).collect();
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    parts.join(".").parse().ok()
}
