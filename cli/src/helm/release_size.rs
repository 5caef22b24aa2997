//! Checks that a release fits in the Secret or ConfigMap in which Helm stores it.

use std::env;

use field_guard_apiserver::server::{refusal, warning};
use field_guard_policy::report::ViolationMessage;
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec};

use super::failure::RULE;

/// The most data that a Secret or a ConfigMap can hold.
const LIMIT: usize = 1 << 20;
/// How far the size may be from Helm's, which has another implementation of gzip.
const TOLERANCE: usize = LIMIT / 50;

const REMEDY: &str = "List the files that the chart does not need in .helmignore, or move large objects, such as CRDs, to a release of their own.";

/// The denial of a release that is too large, or the warning for one that is close to the limit.
/// `release` is its JSON, which has the chart's files, the values and the rendered manifest.
pub fn check(release: &str) -> Option<ViolationMessage> {
    if matches!(env::var("HELM_DRIVER").as_deref(), Ok("sql" | "memory")) {
        return None;
    }
    let size = stored_size(release);
    let sizes = format!(
        "it takes about {} KiB when compressed, and the limit is {} KiB",
        size / 1024,
        LIMIT / 1024
    );
    if size > LIMIT + TOLERANCE {
        let text = format!("Helm cannot store the release: {sizes}");
        Some(refusal(RULE, "", text, REMEDY))
    } else if size > LIMIT - TOLERANCE {
        let text = format!("Helm may not be able to store the release: {sizes}");
        Some(warning(RULE, "", text, REMEDY))
    } else {
        None
    }
}

/// The size of a release as Helm stores it: compressed with gzip, and then encoded as base64.
fn stored_size(release: &str) -> usize {
    let level = CompressionLevel::BestCompression as u8;
    compress_to_vec(release.as_bytes(), level).len().div_ceil(3) * 4
}
