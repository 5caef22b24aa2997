//! The options of a check.

/// How the requests of a check are sent and evaluated.
#[derive(Default)]
pub struct CheckOptions {
    /// Check the API server's own rules even though there are policies. A live check always does.
    pub server_rules: bool,
    /// The user who makes the change. By default it is a recorded request's own, the cluster's
    /// current user in a live check, and otherwise a user with no name.
    pub user: Option<String>,
    /// That user's groups.
    pub groups: Vec<String>,
    /// Whether the requests are dry runs. By default they are not, unless they were recorded as such.
    pub dry_run: Option<bool>,
    /// The field manager that applies the objects in a live check. The default is `kubectl`.
    pub field_manager: Option<String>,
    /// Admit a request with a note, instead of denying it, if the inputs are not enough to decide it.
    pub allow_inconclusive: bool,
}
