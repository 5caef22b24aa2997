//! Words the conflicts of a server-side apply.

use field_guard_apiserver::server::refusal;
use field_guard_policy::quote::quoted;

use crate::result::AdmissionResult;

/// The rule name of a conflict.
pub(super) const RULE: &str = "conflict";

/// The status of a server-side apply that has conflicts.
const CONFLICT: u16 = 409;

/// Denies a request for its conflicts, each of which is a field and the manager that owns it.
pub(super) fn add(result: &mut AdmissionResult, conflicts: impl Iterator<Item = (String, String)>) {
    let violation = |(field, manager): (String, String)| {
        let text = format!(
            "{field} is owned by the field manager {}, so a server-side apply cannot change it",
            quoted(&manager)
        );
        let remedy = "Leave the field out of the manifest, or give it the stored value. To take it over, deploy with --force-conflicts.";
        refusal(RULE, field, text, remedy)
    };
    result.add_server_refusals(CONFLICT, conflicts.map(violation).collect());
}
