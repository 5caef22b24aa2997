//! Benchmarks the latency of a write through a real API server, for each way to guard six fields.

use std::time::Duration;

use anyhow::{Result, ensure};
use field_guard_e2e::cluster::{ApiServer, Client, Reply, Webhook, missing_program};
use field_guard_e2e::command::manifest;
use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::cluster_rule::Containers;
use crate::timing::{Benchmark, median, median_ratio, samples};
use crate::workload;

/// How many env entries make an admission request of about 6 and 130 kB.
const ENV_ENTRIES: [usize; 2] = [0, 490];
const TIME_FOR_PERMITTED: Duration = Duration::from_secs(25);
const TIME_FOR_VIOLATIONS: Duration = Duration::from_secs(10);

/// The writes that the rule permits: each one's title, and its patch for a number that keeps rising.
const PERMITTED_WRITES: [(&str, PatchFor); 3] = [
    ("no guarded field changed", workload::image_patch),
    ("a grow-only number raised", workload::number_patch),
    ("a grow-only quantity raised", workload::quantity_patch),
];
type PatchFor = fn(u32) -> Value;

/// What enforces the rule.
enum Mechanism {
    Nothing,
    AdmissionPolicy,
    FieldGuard {
        action: &'static str,
        flags: &'static [&'static str],
    },
}

/// One row of the table. Each guards a namespace of its own, so that all can be timed in turn on
/// one server.
struct GuardSetup {
    title: &'static str,
    namespace: &'static str,
    mechanism: Mechanism,
}

/// The rows of the table. The others are compared with the first two.
const GUARDS: [GuardSetup; 6] = [
    GuardSetup {
        title: "no guard",
        namespace: "unguarded",
        mechanism: Mechanism::Nothing,
    },
    GuardSetup {
        title: "a ValidatingAdmissionPolicy",
        namespace: "built-in",
        mechanism: Mechanism::AdmissionPolicy,
    },
    GuardSetup {
        title: "field-guard",
        namespace: "denying",
        mechanism: Mechanism::FieldGuard {
            action: "deny",
            flags: &[],
        },
    },
    GuardSetup {
        title: "field-guard with a `revert`",
        namespace: "reverting",
        mechanism: Mechanism::FieldGuard {
            action: "revert",
            flags: &[],
        },
    },
    GuardSetup {
        title: "field-guard, `--no-filter`",
        namespace: "denying-unfiltered",
        mechanism: Mechanism::FieldGuard {
            action: "deny",
            flags: &["--no-filter"],
        },
    },
    GuardSetup {
        title: "field-guard with a `revert`, `--no-filter`",
        namespace: "reverting-unfiltered",
        mechanism: Mechanism::FieldGuard {
            action: "revert",
            flags: &["--no-filter"],
        },
    },
];

/// Prints the tables of latencies, or says which program is missing.
pub fn report() -> Result<()> {
    if let Some(missing) = missing_program() {
        println!("\nSKIPPED the waits through the API server: {missing} is not on PATH.");
        return Ok(());
    }
    println!(
        "\nA client's wait through the API server. The webhook is {}.",
        Webhook::description()
    );
    for_each_size(Containers::First, |client, name, size| {
        for (title, patch_for) in PERMITTED_WRITES {
            report_permitted(client, name, &format!("{size}, {title}"), patch_for)?;
        }
        report_violations(client, name, size)
    })?;
    for_each_size(Containers::ByName, |client, name, size| {
        let title = format!("{size}, a grow-only quantity raised in a keyed list");
        report_permitted(client, name, &title, workload::quantity_patch)
    })
}

/// Starts a cluster with every guard, and calls `measure` with the name of a DaemonSet of each size,
/// and with that size.
fn for_each_size(
    containers: Containers,
    measure: impl Fn(&Client, &str, &str) -> Result<()>,
) -> Result<()> {
    let api = ApiServer::start()?;
    let client = api.client();
    let policies: Vec<Value> = GUARDS
        .iter()
        .flat_map(|guard| guard.prepare(&api, containers))
        .collect();
    let _webhook = Webhook::install(&api, &policies)?;
    for env_entries in ENV_ENTRIES {
        let name = format!("env-{env_entries}");
        let mut request_size = 0;
        for guard in &GUARDS {
            // An admission request holds the object twice.
            request_size = 2 * guard.store(&client, &name, env_entries)?;
        }
        measure(&client, &name, &format!("{} kB", request_size / 1000))?;
    }
    Ok(())
}

fn report_permitted(client: &Client, name: &str, title: &str, patch_for: PatchFor) -> Result<()> {
    let benchmarks = GUARDS.iter().map(|guard| {
        let path = guard.path_of(name);
        let mut step = 0;
        Box::new(move || {
            // A write that changes nothing at all would not reach etcd.
            step += 1;
            let reply = client.json_patch(&path, &patch_for(step));
            ensure!(
                reply.is_success() && reply.warnings.is_empty(),
                "{}",
                reply.summary()
            );
            Ok(())
        }) as Benchmark<'_>
    });
    let times = samples(benchmarks.collect(), TIME_FOR_PERMITTED)?;
    println!(
        "\n| {title}, {} turns | ms | against no guard | against the ValidatingAdmissionPolicy |\n|---|---|---|---|",
        times[0].len()
    );
    for (guard, own) in GUARDS.iter().zip(&times) {
        println!(
            "| {} | {:.2} | {:.2} | {:.2} |",
            guard.title,
            median(own.clone()) / 1000.0,
            median_ratio(own, &times[0]),
            median_ratio(own, &times[1]),
        );
    }
    Ok(())
}

fn report_violations(client: &Client, name: &str, size: &str) -> Result<()> {
    let guards = &GUARDS[1..];
    let benchmarks = guards.iter().map(|guard| {
        let path = guard.path_of(name);
        Box::new(move || {
            let reply = client.json_patch(&path, &workload::violating_patch());
            ensure!(
                guard.is_expected_reply(&reply),
                "{}: {}",
                guard.title,
                reply.summary()
            );
            Ok(())
        }) as Benchmark<'_>
    });
    let times = samples(benchmarks.collect(), TIME_FOR_VIOLATIONS)?;
    println!(
        "\n| {size}, denied or reverted, {} turns | ms | against the ValidatingAdmissionPolicy |\n|---|---|---|",
        times[0].len()
    );
    for (guard, own) in guards.iter().zip(&times) {
        let (time, ratio) = (median(own.clone()) / 1000.0, median_ratio(own, &times[0]));
        println!("| {} | {time:.2} | {ratio:.2} |", guard.title);
    }
    Ok(())
}

impl GuardSetup {
    /// Sets up all but the webhooks, and returns the policies for those.
    fn prepare(&self, api: &ApiServer, containers: Containers) -> Vec<Value> {
        api.create_namespace(self.namespace);
        match self.mechanism {
            Mechanism::Nothing => Vec::new(),
            Mechanism::AdmissionPolicy => {
                for document in containers.admission_policy(self.namespace) {
                    api.admin().send("create", &document).succeeds();
                }
                Vec::new()
            }
            Mechanism::FieldGuard { action, flags } => {
                let selector = format!(
                    "--namespace-selector=kubernetes.io/metadata.name in ({})",
                    self.namespace
                );
                manifest(
                    self.namespace,
                    &containers.settings(action),
                    &[flags, &[&selector]].concat(),
                )
            }
        }
    }

    fn path_of(&self, name: &str) -> String {
        format!(
            "/apis/apps/v1/namespaces/{}/daemonsets/{name}?fieldManager=bench",
            self.namespace
        )
    }

    /// Creates the DaemonSet, waits until the guard is in force, and returns the object's size.
    fn store(&self, client: &Client, name: &str, env_entries: usize) -> Result<usize> {
        let mut daemon_set = workload::update(env_entries)["oldObject"].take();
        daemon_set["metadata"] = json!({"name": name});
        daemon_set["spec"]["minReadySeconds"] = json!(1);
        let path = self.path_of(name);
        let size = client
            .apply(&path, &daemon_set)
            .succeeds()
            .to_string()
            .len();
        let dry_run = format!("{path}&dryRun=All");
        wait_until(&format!("{} is in force", self.title), || {
            Ok(self.is_expected_reply(&client.json_patch(&dry_run, &workload::violating_patch())))
        })?;
        Ok(size)
    }

    /// Whether a violating patch got the answer that this guard should give.
    fn is_expected_reply(&self, reply: &Reply) -> bool {
        let has_violation = || reply.text.contains(workload::VIOLATING_FLAG);
        match self.mechanism {
            Mechanism::Nothing => reply.is_success() && has_violation(),
            Mechanism::AdmissionPolicy => {
                !reply.is_success() && reply.text.contains("ValidatingAdmissionPolicy")
            }
            Mechanism::FieldGuard {
                action: "revert", ..
            } => reply.is_success() && !has_violation(),
            Mechanism::FieldGuard { .. } => {
                reply.is_denial() && reply.text.contains("is create-only")
            }
        }
    }
}
