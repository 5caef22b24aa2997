//! Helm's ways of writing an object.

use field_guard_apiserver::server::refusal;
use field_guard_policy::report::ViolationMessage;

use super::{CLIENT_SIDE, Helm, RULE, SERVER_SIDE};
use crate::tools::Tool;

/// How Helm writes a release's objects.
#[derive(Clone, Copy, PartialEq)]
pub enum HelmMethod {
    /// A server-side apply, in a release that was applied server-side before.
    ServerSide,
    /// A server-side apply, which first takes over the fields that Helm has written client-side.
    ServerSideWithMigration,
    /// Helm 4's three-way patch.
    ClientSide,
    /// Helm 3's three-way patch. Unlike in Helm 4, its `--force` lets unknown fields pass.
    Helm3,
}

impl HelmMethod {
    /// The tool that writes in this way.
    pub fn tool(self) -> &'static Tool {
        match self {
            HelmMethod::ServerSide => &Tool {
                planner: |deployment| Box::new(Helm::new(deployment, HelmMethod::ServerSide)),
                ..SERVER_SIDE
            },
            HelmMethod::ServerSideWithMigration => &SERVER_SIDE,
            HelmMethod::ClientSide => &CLIENT_SIDE,
            HelmMethod::Helm3 => &Tool {
                planner: |deployment| Box::new(Helm::new(deployment, HelmMethod::Helm3)),
                ..CLIENT_SIDE
            },
        }
    }

    /// Whether it is a server-side apply.
    pub fn is_server_side(self) -> bool {
        matches!(self, Self::ServerSide | Self::ServerSideWithMigration)
    }

    /// Why Helm cannot update objects in this way with these flags. Its own dry run does not notice.
    pub fn flag_conflict(
        self,
        force_conflicts: bool,
        force_replace: bool,
    ) -> Option<ViolationMessage> {
        let (text, remedy) = match (self.is_server_side(), force_conflicts, force_replace) {
            (true, _, true) => (
                "Helm cannot combine --force-replace with a server-side apply",
                "Leave out --force-replace, or add --server-side=false.",
            ),
            (false, true, _) => (
                "Helm cannot combine --force-conflicts with a client-side apply",
                "Leave out --force-conflicts, or add --server-side=true.",
            ),
            _ => return None,
        };
        Some(refusal(RULE, "", text, remedy))
    }
}
