//! The names of an installation's policies, and the label that they share.
//!
//! A policy is named `NAME-ROLE-VERSIONS`, with more parts if it has a scope or a
//! `namespaceSelector` of its own. Each part depends only on what a rule requires, and never on the other
//! rules. Kubewarden updates an existing policy's webhook at once, but adds a new policy's webhook only
//! after policy-server has restarted. So a rule that moved from one name to another would not be enforced
//! in between.

use std::collections::BTreeSet;

use field_guard_policy::settings::PolicyRole;

use crate::webhook_rules::ANY_VERSION;

const VALIDATE: &str = "-validate";
const REVERT: &str = "-revert";
const MAX_LABEL_BYTES: usize = 63;
/// A webhook's name has at most 253 characters, and Kubewarden adds 33 to the policy's name.
const MAX_POLICY_NAME_BYTES: usize = 220;

/// The kinds that a policy is for. Some kinds need a webhook of their own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KindScope {
    /// Namespaces. A `namespaceSelector` tests only a Namespace's incoming labels, so it would hide the
    /// request that removes a label. This policy has an `objectSelector` instead, which tests both objects.
    Namespaces,
    /// Events in the core group. An Event can be written in two API groups, and the API server converts
    /// it for a webhook only if that webhook does not list the other group too.
    CoreEvents,
    /// Events in `events.k8s.io`.
    Events,
    /// Everything else.
    OtherKinds,
}

/// Returns the name of the policy with this role, for the rules that need these versions. `selector`
/// is the JSON of the expressions that the rules add to its `namespaceSelector`, if they add any.
///
/// No name serves both roles. If a policy changed between mutating and validating, Kubewarden would
/// leave its old webhook behind, which fails every write once the policy is gone.
pub fn policy(
    installation: &str,
    role: PolicyRole,
    versions: &BTreeSet<String>,
    scope: KindScope,
    selector: Option<&str>,
) -> String {
    let role = match role {
        PolicyRole::Revert => REVERT,
        PolicyRole::Validate => VALIDATE,
    };
    let scope = match scope {
        KindScope::Namespaces => "-namespaces",
        KindScope::CoreEvents => "-core-events",
        KindScope::Events => "-events",
        KindScope::OtherKinds => "",
    };
    let scope = match selector {
        Some(selector) => format!("{scope}-ns-{}", stable_hash(selector)),
        None => scope.to_owned(),
    };
    let versions: Vec<&str> = versions.iter().map(String::as_str).collect();
    let suffix = match versions[..] {
        [ANY_VERSION] => Some("any".to_owned()),
        _ if versions.iter().all(|version| is_conventional(version)) => Some(versions.join("-")),
        _ => None,
    };
    suffix
        .map(|suffix| format!("{installation}{role}-{suffix}{scope}"))
        .filter(|name| name.len() <= MAX_POLICY_NAME_BYTES)
        .unwrap_or_else(|| {
            let hash = stable_hash(&format!("{}{scope}", versions.join("/")));
            format!("{installation}{role}-{hash}")
        })
}

/// Returns whether a version looks like `v1` or `v2beta3`, so that it is unambiguous within a name.
fn is_conventional(version: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    version.starts_with('v') && version.chars().all(is_plain)
}

/// Returns the names of the installations that a policy of this name may belong to.
pub fn possible_installations(policy: &str) -> impl Iterator<Item = &str> {
    let splits = [VALIDATE, REVERT].map(|role| policy.rsplit_once(role));
    let stems = splits.into_iter().flatten().map(|(stem, _)| stem);
    stems.chain([policy])
}

/// Returns the value of an installation's label. A name that is too long is cut, and ends in a hash.
pub fn label(installation: &str) -> String {
    if installation.len() <= MAX_LABEL_BYTES {
        return installation.to_owned();
    }
    let hash = format!("-{}", stable_hash(installation));
    let start: String = installation
        .chars()
        .take(MAX_LABEL_BYTES - hash.len())
        .collect();
    start + &hash
}

/// Hashes with FNV-1a, because the standard library's hash may change from one release to the next.
fn stable_hash(text: &str) -> String {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", text.bytes().fold(0x811c_9dc5, mix))
}
