//! The result for an object of which nobody has said whether it is applied server-side or client-side.

use field_guard_apiserver::server::refusal;

use crate::result::{AdmissionDecision, AdmissionResult};

const SERVER_SIDE: &str = "a server-side apply, as by Helm 4, Flux or kubectl apply --server-side";
const CLIENT_SIDE: &str = "a client-side apply, as by Helm 3, Argo CD or kubectl apply";

/// The worse of the two ways' results. If only one way fails, its denial says so.
pub(super) fn worse(
    server_side: Vec<AdmissionResult>,
    client_side: Vec<AdmissionResult>,
) -> Vec<AdmissionResult> {
    let worst = |results: &[AdmissionResult]| results.iter().map(|result| result.decision).max();
    let (on_server, on_client) = (worst(&server_side), worst(&client_side));
    let (mut results, fails_with, passes_with) = if on_server > on_client {
        (server_side, SERVER_SIDE, CLIENT_SIDE)
    } else {
        (client_side, CLIENT_SIDE, SERVER_SIDE)
    };
    if on_server.min(on_client) != Some(AdmissionDecision::Deny) {
        for result in results.iter_mut().filter(|result| !result.allowed) {
            result.add_violation(refusal(
                "tool",
                "",
                format!("this fails with {fails_with}; it passes with {passes_with}"),
                "Say with --tool how the objects are deployed.",
            ));
        }
    }
    results
}
