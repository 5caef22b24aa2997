//! The API server's verdict on a request, and the hints in its notes.

use field_guard_policy::report::ViolationMessage;

/// The API server's own verdict on one request.
#[derive(Default)]
pub struct ServerVerdict {
    /// Why it would refuse the request. This is empty if it would not.
    pub refusals: Vec<ViolationMessage>,
    /// What had to be assumed, or could not be checked.
    pub notes: Vec<String>,
}

impl ServerVerdict {
    /// The verdict that refuses nothing, with a note on why nothing was checked.
    pub(super) fn unchecked(reason: &str) -> ServerVerdict {
        let note = format!("the API server's own rules were not checked: {reason}");
        let (refusals, notes) = (Vec::new(), vec![note]);
        ServerVerdict { refusals, notes }
    }
}

/// How a note tells the user to supply a missing input. Each phrase completes "pass it …".
#[derive(Clone, Copy)]
pub struct InputHints {
    /// How to supply an object for lookups.
    pub objects: &'static str,
    /// How to supply a CRD.
    pub crds: &'static str,
}

impl InputHints {
    /// The hints for a user of the command line.
    pub const FLAGS: InputHints = InputHints {
        objects: "with --objects",
        crds: "with --crd",
    };
}
