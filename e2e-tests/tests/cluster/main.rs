//! Tests of the module and the command against a real API server.
//!
//! `make cluster-tests` runs them all, and `make cluster-tests SCENARIO=outage` those with that text
//! in their name. To add a scenario, list it in its module's `SCENARIOS`.

// What the scenarios share.
mod harness;
mod mutations;
mod objects;
mod samples;
mod test_cluster;

// The features.
mod apply;
mod budget;
mod crd_rules;
mod data_loss;
mod derived_settings;
mod examples;
mod filter;
mod helm_upgrades;
mod implicit_changes;
mod invalid_objects;
mod known_bypasses;
mod kube_versions;
mod kubewarden_crd;
mod lists;
mod live;
mod lookups;
mod manifest_flags;
mod outage;
mod ownership_migration;
mod recipes;
mod request_fields;
mod reverts;
mod rollout;
mod routing;
mod server_rules;
mod stored_form;
mod subresources;
mod test_files;
mod trial;
mod write_endpoints;

use std::process::ExitCode;

use harness::ClusterPlan;

/// Features share a cluster unless their objects or CRDs would clash. The slowest come first, so
/// that the cores finish at about the same time.
const CLUSTERS: &[ClusterPlan] = &[
    ClusterPlan::empty(&[
        ("test_files", test_files::SCENARIOS),
        ("filter", filter::SCENARIOS),
    ]),
    ClusterPlan::empty(&[("stored_form", stored_form::SCENARIOS)]),
    ClusterPlan::with_crds(&[
        ("implicit_changes", implicit_changes::SCENARIOS),
        ("budget", budget::SCENARIOS),
        ("request_fields", request_fields::SCENARIOS),
        ("reverts", reverts::SCENARIOS),
        ("rollout", rollout::SCENARIOS),
        ("routing", routing::SCENARIOS),
        ("known_bypasses", known_bypasses::SCENARIOS),
        ("outage", outage::SCENARIOS),
        ("trial", trial::SCENARIOS),
        ("manifest_flags", manifest_flags::SCENARIOS),
        ("lookups", lookups::SCENARIOS),
        ("ownership_migration", ownership_migration::SCENARIOS),
    ]),
    ClusterPlan::empty(&[("helm_upgrades", helm_upgrades::SCENARIOS)]),
    ClusterPlan::empty(&[("apply", apply::SCENARIOS)]),
    ClusterPlan::empty(&[("server_rules", server_rules::SCENARIOS)]),
    ClusterPlan::with_crds(&[
        ("examples", examples::SCENARIOS),
        ("subresources", subresources::SCENARIOS),
    ]),
    ClusterPlan::with_generated_examples(&[("generated_examples", examples::SCENARIOS)]),
    ClusterPlan::empty(&[
        ("data_loss", data_loss::SCENARIOS),
        ("crd_rules", crd_rules::SCENARIOS),
        ("derived_settings", derived_settings::SCENARIOS),
        ("kube_versions", kube_versions::SCENARIOS),
        ("kubewarden_crd", kubewarden_crd::SCENARIOS),
        ("invalid_objects", invalid_objects::SCENARIOS),
    ]),
    ClusterPlan::with_crds(&[("live", live::SCENARIOS)]),
    ClusterPlan::with_crds(&[("lists", lists::SCENARIOS), ("recipes", recipes::SCENARIOS)]),
    ClusterPlan::empty(&[("write_endpoints", write_endpoints::SCENARIOS)]),
];

fn main() -> ExitCode {
    harness::main(CLUSTERS)
}
