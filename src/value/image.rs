//! The version in a container image's tag.

use super::version::{self, Version};
use crate::budget::{self, Work};

/// Three numbers that each fit in 64 bits are shorter.
const MOST_BYTES_OF_NUMBER: usize = 128;

/// `registry:5000/db:v16.4-alpine@sha256:…` gives 16.4.0.
pub fn parse(image: &str) -> Option<Version> {
    if !budget::affords(Work::Read(2 * image.len())) {
        return None;
    }
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    // Before a slash, a colon starts the registry's port.
    let (_, tag) = name
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))?;
    let tag = tag.strip_prefix('v').unwrap_or(tag);
    let number = tag.split(['-', '_']).next()?;
    let is_a_number = number.len() <= MOST_BYTES_OF_NUMBER
        && number.bytes().all(|it| it.is_ascii_digit() || it == b'.');
    is_a_number.then(|| version::parse(number))?
}
