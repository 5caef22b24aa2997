//! Runs each scenario as a named test, on clusters that scenarios share.
//!
//! A cluster takes seconds to start, and a webhook applies to all of it. So the scenarios of one
//! [`ClusterPlan`] run one at a time and always in the same order, while several clusters run at
//! once. `--test-threads` sets how many.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::{env, thread};

use field_guard_e2e::cluster::{Webhook, missing_program};
use field_guard_e2e::programs::find;
use field_guard_testkit::runner;
use libtest_mimic::{Arguments, Trial};

use crate::test_cluster::{ExampleSource, TestCluster};

/// A test that runs on a cluster, and panics to fail.
///
/// It must pass on a fresh cluster, and after the scenarios that come before it in its plan. So it
/// gives its objects names of their own, and takes back the rights that it grants to policy-server.
pub struct Scenario {
    name: &'static str,
    test: fn(&TestCluster),
    prerequisite: Option<Prerequisite>,
}

impl Scenario {
    /// A scenario that needs only the cluster.
    pub const fn new(name: &'static str, test: fn(&TestCluster)) -> Self {
        Scenario {
            name,
            test,
            prerequisite: None,
        }
    }

    /// Makes the scenario show as ignored where the prerequisite is missing.
    pub const fn needs(mut self, prerequisite: Prerequisite) -> Self {
        self.prerequisite = Some(prerequisite);
        self
    }
}

/// Something that a scenario needs, and that not every machine has.
#[derive(Clone, Copy)]
pub enum Prerequisite {
    /// A program on PATH.
    Program(&'static str),
    /// An environment variable: its name, and what it must be set to.
    Variable(&'static str, &'static str),
}

impl Prerequisite {
    fn why_missing(self) -> Option<String> {
        match self {
            Self::Program(name) => find(name)
                .is_none()
                .then(|| format!("{name} is not on PATH")),
            Self::Variable(name, meaning) => env::var_os(name)
                .is_none()
                .then(|| format!("set {name} to {meaning}")),
        }
    }
}

/// A feature's name, and its scenarios. Their tests are named `feature::scenario`.
pub type Feature = (&'static str, &'static [Scenario]);

/// One cluster to start, and the features to test on it.
pub struct ClusterPlan {
    start: fn() -> TestCluster,
    features: &'static [Feature],
}

impl ClusterPlan {
    /// A plan for a cluster that has only the namespace `dev`.
    pub const fn empty(features: &'static [Feature]) -> Self {
        ClusterPlan {
            start: TestCluster::empty,
            features,
        }
    }

    /// A plan for a cluster that also has the CRDs that [`crate::test_cluster::WITH_CRDS`] names.
    pub const fn with_crds(features: &'static [Feature]) -> Self {
        ClusterPlan {
            start: || TestCluster::with_crds(ExampleSource::Committed),
            features,
        }
    }

    /// Like [`Self::with_crds`], but each example is generated again from its settings.
    pub const fn with_generated_examples(features: &'static [Feature]) -> Self {
        ClusterPlan {
            start: || TestCluster::with_crds(ExampleSource::Generated),
            features,
        }
    }
}

/// The selected scenarios of one plan, each with the channel on which its test awaits the result.
struct Batch {
    start: fn() -> TestCluster,
    scenarios: Vec<(&'static Scenario, Sender<thread::Result<()>>)>,
}

impl Batch {
    fn run(self) {
        // On a failure the channels close, which fails the tests.
        let Ok(cluster) = catch_unwind(self.start) else {
            return;
        };
        for (scenario, results) in self.scenarios {
            let result = catch_unwind(AssertUnwindSafe(|| (scenario.test)(&cluster)));
            let _ = results.send(result);
        }
    }
}

/// Runs the scenarios that the command line selects. Only the clusters that they need are started.
pub fn main(plans: &[ClusterPlan]) -> ExitCode {
    let mut arguments = Arguments::from_args();
    let mut tests = Vec::new();
    let mut batches = Vec::new();
    for plan in plans {
        let mut scenarios = Vec::new();
        for (feature, scenario) in plan.features.iter().flat_map(scenarios_of) {
            let name = format!("{feature}::{}", scenario.name);
            if let Some(test) = placeholder_if_unable_to_run(&name, scenario) {
                tests.push(test);
                continue;
            }
            let (test, results) = awaiting_result(name);
            if !arguments.list && !arguments.is_filtered_out(&test) {
                scenarios.push((scenario, results));
            }
            tests.push(test);
        }
        if !scenarios.is_empty() {
            batches.push(Batch {
                start: plan.start,
                scenarios,
            });
        }
    }
    if !batches.is_empty() {
        eprintln!("The webhook is {}.", Webhook::description());
    }

    let clusters_at_once = arguments.test_threads.unwrap_or_else(default_concurrency);
    // The tests only wait. With a thread each, a result is printed as soon as it is known.
    arguments.test_threads = Some(tests.len());
    let queue = Mutex::new(batches.into_iter());
    let next_batch = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..clusters_at_once.max(1) {
            scope.spawn(|| std::iter::from_fn(next_batch).for_each(Batch::run));
        }
        runner::run(&arguments, tests)
    })
}

fn scenarios_of(
    &(name, scenarios): &Feature,
) -> impl Iterator<Item = (&'static str, &'static Scenario)> {
    scenarios.iter().map(move |scenario| (name, scenario))
}

/// A test that reports the result that is sent on the returned channel.
fn awaiting_result(name: String) -> (Trial, Sender<thread::Result<()>>) {
    let (sender, receiver) = channel();
    let test = Trial::test(name, move || match receiver.recv() {
        Ok(Ok(())) => Ok(()),
        Ok(Err(panic)) => resume_unwind(panic),
        Err(_) => Err("the cluster did not start: the cause is printed above".into()),
    });
    (test, sender)
}

/// A test that says what the scenario lacks. It is ignored, but in CI a missing cluster fails it.
fn placeholder_if_unable_to_run(name: &str, scenario: &Scenario) -> Option<Trial> {
    let Some(program) = missing_program() else {
        return Some(runner::ignored(name, scenario.prerequisite?.why_missing()?));
    };
    let reason =
        format!("{program} is not on PATH; `make cluster-tests` installs it with micromamba");
    Some(if env::var_os("CI").is_some() {
        Trial::test(name, || Err(reason.into()))
    } else {
        runner::ignored(name, reason)
    })
}

/// One cluster for each core. The real policy-server gets two, since it gives a policy only two
/// seconds.
fn default_concurrency() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    if find("policy-server").is_some() {
        cores / 2
    } else {
        cores
    }
}
