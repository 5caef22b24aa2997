//! The API versions in which a rule must receive a resource.
//!
//! The API server converts a write only if no webhook rule lists the version that it was written in.
//! Listing fewer versions therefore loses no write, and it is the only way to receive every write in
//! those versions.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::settings::Rule;

use crate::api_versions::required_version_sets;

/// The wildcard that matches every version in a webhook rule.
pub const ANY_VERSION: &str = "*";

/// The versions in which a request may be sent to the policy.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiVersions {
    /// What the webhook rule lists. It may be just `*`.
    pub listed: BTreeSet<String>,
    /// The acceptable versions that are known to exist. It is empty for a kind with no schema.
    pub known: BTreeSet<String>,
}

impl ApiVersions {
    /// Returns the rule's own `apiVersions`. Webhook rules have no globs, so a glob becomes `*`.
    pub fn as_written(rule: &Rule) -> ApiVersions {
        let literals = rule.api_versions.as_ref().and_then(|globs| {
            globs
                .iter()
                .map(|glob| glob.literal().map(str::to_owned))
                .collect()
        });
        ApiVersions {
            listed: literals.unwrap_or_else(|| [ANY_VERSION.to_owned()].into()),
            known: BTreeSet::new(),
        }
    }

    /// Returns whether the webhook rule lists `*`.
    pub fn is_any(&self) -> bool {
        self.listed.contains(ANY_VERSION)
    }
}

/// Returns the sets of versions that a rule needs: every write must be checked in one version of each.
///
/// `versions` are all versions of one kind, the most trusted first, or empty if it has no schema.
pub(super) fn required_versions(
    rule: &Rule,
    versions: &[&Kind],
    subresource: &str,
) -> Vec<ApiVersions> {
    let written = ApiVersions::as_written(rule);
    let mut selected = versions.to_vec();
    selected.retain(|kind| rule.selects_version(&kind.version));
    if selected.is_empty() {
        return vec![written];
    }

    let schemas: Vec<_> = selected.iter().map(|kind| kind.schema()).collect();
    let mut required = Vec::new();
    for set in required_version_sets(rule, &schemas) {
        let mut acceptable: Vec<&Kind> = set.iter().map(|&index| selected[index]).collect();
        prefer(&mut acceptable, |kind| kind.has_subresource(subresource));
        prefer(&mut acceptable, |kind| kind.is_served);
        let known: BTreeSet<String> = acceptable.iter().map(|kind| kind.version.clone()).collect();

        // What the user wrote is kept where possible, since it also covers versions added later.
        let can_stay_as_written = if written.is_any() {
            versions
                .iter()
                .filter(|kind| kind.is_served && kind.has_subresource(subresource))
                .all(|kind| known.contains(&kind.version))
        } else {
            set.len() == selected.len()
        };
        let listed = if can_stay_as_written {
            written.listed.clone()
        } else {
            known.clone()
        };
        required.push(ApiVersions { listed, known });
    }
    required
}

/// Keeps only the preferred versions, if there are any.
fn prefer(versions: &mut Vec<&Kind>, is_preferred: impl Fn(&&Kind) -> bool) {
    if versions.iter().any(&is_preferred) {
        versions.retain(is_preferred);
    }
}
