//! kubectl.

/// The field manager of `kubectl apply --server-side`.
pub(crate) const FIELD_MANAGER: &str = "kubectl";

/// The field managers that earlier client-side applies leave behind.
const CLIENT_SIDE_MANAGERS: [&str; 2] = ["kubectl-client-side-apply", "kubectl-last-applied"];

/// Whether a server-side apply by `manager` takes over the fields of `owner` without a conflict,
/// because both are kubectl.
pub(crate) fn migrates_fields(manager: &str, owner: &str) -> bool {
    manager == FIELD_MANAGER && CLIENT_SIDE_MANAGERS.contains(&owner)
}
