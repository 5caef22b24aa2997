//! Checks the size limits that policies would otherwise hit only when they are applied.

use field_guard_manifests::notes::Notes;

use super::documents::PolicyDocument;

/// The limit on an object's annotations. A client-side apply copies the whole policy into one.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;
/// The limit on a ConfigMap. One ConfigMap holds the settings of all of a policy-server's policies.
const MAX_CONFIG_MAP_BYTES: usize = 1 << 20;
/// The approximate size of a policy in that ConfigMap, without its settings.
const BYTES_PER_POLICY: usize = 512;

/// The settings, of this many KiB, do not fit in policy-server's ConfigMap.
#[derive(Debug, thiserror::Error)]
#[error(
    "these policies need {0} KiB of settings, and all policies of a policy-server share one ConfigMap of 1 MiB; divide the rules among several installations, each with its own --name and --policy-server"
)]
pub struct SettingsTooLarge(usize);

/// Rejects policies that would block every later change to their policy-server, and notes lesser limits.
pub fn check(policies: &[PolicyDocument], notes: &mut Notes) -> Result<(), SettingsTooLarge> {
    let mut config_map_bytes = 0;
    for policy in policies {
        config_map_bytes += BYTES_PER_POLICY + json_size(&policy.spec.settings);
        let bytes = json_size(policy);
        if bytes + BYTES_PER_POLICY > MAX_ANNOTATION_BYTES {
            notes.note(format!(
                "{} has {} KiB, and a client-side kubectl apply fails above 256 KiB; use kubectl apply --server-side",
                policy.metadata.name,
                bytes >> 10
            ));
        }
    }
    if config_map_bytes > MAX_CONFIG_MAP_BYTES {
        return Err(SettingsTooLarge(config_map_bytes >> 10));
    }
    if config_map_bytes > MAX_CONFIG_MAP_BYTES / 4 {
        notes.note(format!(
            "these policies take {} KiB of the 1 MiB ConfigMap that all policies of their policy-server share",
            config_map_bytes >> 10
        ));
    }
    Ok(())
}

/// Returns the size of a value in Go's JSON, which writes `<`, `>` and `&` as escapes of six bytes.
fn json_size(value: &impl serde::Serialize) -> usize {
    let json = serde_json::to_string(value).unwrap_or_default();
    json.len() + 5 * json.matches(['<', '>', '&']).count()
}
