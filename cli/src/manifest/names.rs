//! The names of an installation's policies, and the label that they share.
//!
//! A policy is named `NAME-ROLE-VERSIONS`, with one more part if it has a scope of its own. Each part
//! comes from what a rule needs, and never from the other rules. Kubewarden changes a policy's
//! webhook at once, but adds a new policy's only after policy-server has restarted. A rule that
//! moved from one name to another would be off in between.

use std::collections::BTreeSet;

use field_guard_policy::settings::PolicyRole;

use super::plan::Scope;
use field_guard_analysis::needs::ANY_VERSION;

const VALIDATE: &str = "-validate";
const REVERT: &str = "-revert";
const MAX_LABEL_BYTES: usize = 63;
/// A webhook's name has at most 253 characters, and Kubewarden adds 33 to the policy's name.
const MAX_POLICY_NAME_BYTES: usize = 220;

/// The name of the policy that has this role for the rules which are sent these versions.
///
/// No name serves both roles. If a policy changed between mutating and validating, Kubewarden would
/// leave its old webhook behind, which fails every write once the policy is gone.
pub fn policy(
    installation: &str,
    role: PolicyRole,
    versions: &BTreeSet<String>,
    scope: Scope,
) -> String {
    let role = match role {
        PolicyRole::Revert => REVERT,
        PolicyRole::Validate => VALIDATE,
    };
    let scope = match scope {
        Scope::Namespaces => "-namespaces",
        Scope::CoreEvents => "-core-events",
        Scope::Events => "-events",
        Scope::OtherKinds => "",
    };
    let versions: Vec<&str> = versions.iter().map(String::as_str).collect();
    let needs = match versions[..] {
        [ANY_VERSION] => Some("any".to_owned()),
        _ if versions.iter().all(|version| is_usual(version)) => Some(versions.join("-")),
        _ => None,
    };
    needs
        .map(|needs| format!("{installation}{role}-{needs}{scope}"))
        .filter(|name| name.len() <= MAX_POLICY_NAME_BYTES)
        .unwrap_or_else(|| {
            let hash = hash_of(&format!("{}{scope}", versions.join("/")));
            format!("{installation}{role}-{hash}")
        })
}

/// Whether a version looks like `v1` or `v2beta3`, so that it can stand in a name unambiguously.
fn is_usual(version: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    version.starts_with('v') && version.chars().all(is_plain)
}

/// The installations that a policy of this name may belong to.
pub fn possible_installations(policy: &str) -> impl Iterator<Item = &str> {
    let splits = [VALIDATE, REVERT].map(|role| policy.rsplit_once(role));
    let stems = splits.into_iter().flatten().map(|(stem, _)| stem);
    stems.chain([policy])
}

/// The value of an installation's label. A name that is too long for one ends in a hash of itself.
pub fn label(installation: &str) -> String {
    if installation.len() <= MAX_LABEL_BYTES {
        return installation.to_owned();
    }
    let hash = format!("-{}", hash_of(installation));
    let start: String = installation
        .chars()
        .take(MAX_LABEL_BYTES - hash.len())
        .collect();
    start + &hash
}

/// FNV-1a, since the standard library's hash may change from one release to the next.
fn hash_of(text: &str) -> String {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", text.bytes().fold(0x811c_9dc5, mix))
}
