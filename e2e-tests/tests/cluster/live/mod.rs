//! `--live` and `owners`, against a real API server.

mod access;
mod deploy_tools;
mod dry_run_limits;
mod getting_started;
mod helpers;
mod kubeconfigs;
mod verdicts;

use crate::harness::Scenario;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "ownership from owners, tried and then installed",
        verdicts::ownership,
    ),
    Scenario::new("the server's refusals and warnings", verdicts::refusals),
    Scenario::new(
        "dependencies that the deployment creates",
        dry_run_limits::first_deployment,
    ),
    Scenario::new("a new namespace", dry_run_limits::new_namespace),
    Scenario::new(
        "Services that ask for the same value",
        dry_run_limits::shared_allocations,
    ),
    Scenario::new("a CRD that changes", dry_run_limits::changed_crd),
    Scenario::new(
        "hooks, forced objects and generated names",
        dry_run_limits::replaced,
    ),
    Scenario::new("a revert that is installed", verdicts::installed_revert),
    Scenario::new(
        "characters that YAML and JSON read differently",
        verdicts::unusual_characters,
    ),
    Scenario::new("a revert that rescues a write", verdicts::rescue),
    Scenario::new(
        "a binding whose role is missing",
        dry_run_limits::missing_role,
    ),
    Scenario::new(
        "what kubectl has applied client-side",
        deploy_tools::client_side,
    ),
    Scenario::new(
        "what Helm has written client-side",
        deploy_tools::helm_client_side,
    ),
    Scenario::new("the metadata that a tool adds", deploy_tools::tool_metadata),
    Scenario::new(
        "a probe's handler, changed client-side",
        deploy_tools::another_handler,
    ),
    Scenario::new("conflicts", deploy_tools::conflicts),
    Scenario::new(
        "a conflict under a revert",
        deploy_tools::conflict_under_a_revert,
    ),
    Scenario::new("deletions", deploy_tools::deletions),
    Scenario::new("a PUT", deploy_tools::replacement_by_put),
    Scenario::new("a Secret's values", verdicts::secrets),
    Scenario::new("users and their rights", access::users),
    Scenario::new("kubeconfigs: credentials", kubeconfigs::credentials),
    Scenario::new("kubeconfigs: servers", kubeconfigs::servers),
    Scenario::new("CRDs, short names and long lists", access::kinds),
    Scenario::new(
        "the manual's way to enforcement",
        getting_started::every_step,
    ),
];
