//! [`Updater`] agrees with the API server on random sequences of writes by several managers.
//!
//! After each write, both must have the same object and `managedFields`, or the same conflicts.
//! `APPLY_SEEDS=100..400` runs other sequences, and more of them.

mod clients;
mod template;
mod write;

use std::collections::BTreeMap;
use std::env;
use std::ops::Range;

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::test_cluster::TestCluster;
use template::Random;
use write::{RandomWrite, WriteOutcome};

pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("random writes to a Deployment", deployment),
    Scenario::new("random writes to a custom resource", custom_resource),
    Scenario::new("edits deployed by kubectl", clients::kubectl),
    Scenario::new("edits deployed by Helm", clients::helm).needs(Prerequisite::Program("helm")),
];

const DEFAULT_SEEDS: Range<u64> = 0..20;
const WRITES_PER_SEED: usize = 20;
const MAX_REPORTED: usize = 5;

fn deployment(cluster: &TestCluster) {
    let catalog = Catalog::built_in();
    let kind = catalog.find("apps", "Deployment").unwrap();
    compare_sequences(cluster, kind, include_str!("deployment.yaml"));
}

fn custom_resource(cluster: &TestCluster) {
    let crd = include_str!("sprocket-crd.yaml");
    cluster.install_crds(crd);
    let file = field_guard_e2e::command::file_of(crd);
    let catalog = Catalog::load(&[file.path().to_owned()]).unwrap();
    let kind = catalog.find("apply.example.com", "Sprocket").unwrap();
    compare_sequences(cluster, kind, include_str!("sprocket.yaml"));
}

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("APPLY_SEEDS") else {
        return DEFAULT_SEEDS;
    };
    let (start, end) = range.split_once("..").expect("APPLY_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn compare_sequences(cluster: &TestCluster, kind: &Kind, templates: &str) {
    let templates = files::yaml(templates);
    let client = cluster.api.client();
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    let mut disagreements = Vec::new();
    for seed in seeds() {
        let mut random = Random(seed);
        let mut manifest = json!({"metadata": {"name": format!("seed-{seed}")}});
        let mut live = Value::Null;
        for step in 0..WRITES_PER_SEED {
            let write = RandomWrite::new(&mut random, &templates, &mut manifest, &live);
            let predicted = write.predict(kind, &live);
            let real = write.send(cluster, &client, kind);
            *counts.entry((write.verb.name(), real.name())).or_default() += 1;
            if let Some(difference) = predicted.difference_from(&real) {
                disagreements.push(format!(
                    "seed {seed}, step {step}: {difference}\n  write: {write}\n  live: {live}"
                ));
            }
            if let WriteOutcome::Stored(object) = real {
                live = object;
            }
        }
    }

    let total: usize = counts.values().sum();
    eprintln!(
        "{}: {total} writes, {} disagreements",
        kind.name,
        disagreements.len()
    );
    for ((verb, outcome), count) in &counts {
        eprintln!("  {count:6} {verb}: {outcome}");
    }
    disagreements.truncate(MAX_REPORTED);
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));

    // An invalid write compares nothing, so most must be valid.
    let count_of = |wanted| -> usize {
        let matching = counts.iter().filter(|((_, outcome), _)| *outcome == wanted);
        matching.map(|(_, count)| count).sum()
    };
    assert!(count_of("stored") > total / 2 && count_of("conflict") > 0);
}
