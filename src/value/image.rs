//! The version in a container image's tag.

use super::version::{self, Version};
use crate::budget::{self, Work};

/// A length limit for the version. Three numbers that each fit in 64 bits are shorter.
const MAX_NUMBER_BYTES: usize = 128;

/// Parses the version in an image's tag: `registry:5000/db:v16.4-alpine@sha256:…` gives 16.4.0.
pub fn parse(image: &str) -> Option<Version> {
    if !budget::try_spend(Work::Read(2 * image.len())) {
        return None;
    }
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    // Before a slash, a colon starts the registry's port.
    let (_, tag) = name
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))?;
    let tag = tag.strip_prefix('v').unwrap_or(tag);
    let number = tag.split(['-', '_']).next()?;
    let is_a_number = number.len() <= MAX_NUMBER_BYTES
        && number
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_a_number.then(|| version::parse(number))?
}
