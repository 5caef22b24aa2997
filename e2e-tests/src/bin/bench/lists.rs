//! Benchmarks `anyObject` on the real API server and policy-server, listing by namespace and listing all.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use field_guard_e2e::cluster::{ApiServer, Webhook, missing_program};
use field_guard_e2e::command::manifest;
use field_guard_e2e::module::POLICY;
use field_guard_e2e::programs::{find, wait_until};
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::payload;
use field_guard_testkit::files::example_settings;
use field_guard_testkit::lists::{self, SECRET};
use serde_json::{Value, json};

use crate::timing::median;

/// How many Deployments the large namespace has in each round.
const SIZES: [usize; 2] = [1_000, 10_000];
const LARGE: &str = "dev";
/// How many namespaces with one Deployment there are.
const SMALL_NAMESPACES: usize = 200;
const TIMED_REQUESTS: usize = 15;

/// Prints the time, memory and watches that the Deployment rules of the example `in-use` cost.
pub fn report() -> Result<()> {
    if missing_program().is_some() || find("policy-server").is_none() {
        println!(
            "\nLists are not measured: that needs policy-server, etcd and kube-apiserver on PATH."
        );
        return Ok(());
    }
    let api = ApiServer::start()?;
    for namespace in small_namespaces().chain([LARGE.to_owned()]) {
        api.create_namespace(&namespace);
        let secret = json!({"metadata": {"name": SECRET}});
        api.client()
            .post(&format!("/api/v1/namespaces/{namespace}/secrets"), &secret)
            .succeeds();
        create_deployment(&api, &namespace, 0);
    }
    println!(
        "\nDeleting a Secret that one Deployment uses, with {SMALL_NAMESPACES} more namespaces of one Deployment each\n\n\
         | Deployments in the large namespace | listed | first request, ms | then, ms | module, MiB | policy-server, MiB more | in a small namespace, ms | watches | policy-server, MiB more for all |\n\
         |---|---|---|---|---|---|---|---|---|"
    );
    let mut created = 1;
    for size in SIZES {
        thread::scope(|scope| {
            for offset in 0..4 {
                let (api, numbers) = (&api, (created + offset..size).step_by(4));
                scope.spawn(move || {
                    numbers.for_each(|number| create_deployment(api, LARGE, number))
                });
            }
        });
        created = size;
        for (title, namespace) in [("by namespace", Value::Null), ("all", json!("*"))] {
            println!(
                "| {size} | {title} | {} |",
                measure(&api, &settings(&namespace))?.join(" | ")
            );
        }
    }
    Ok(())
}

fn small_namespaces() -> impl Iterator<Item = String> {
    (0..SMALL_NAMESPACES).map(|number| format!("small-{number}"))
}

/// Creates a Deployment. The first of each namespace mounts the Secret.
fn create_deployment(api: &ApiServer, namespace: &str, number: usize) {
    let path = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
    api.client()
        .post(&path, &lists::deployment(number, number == 0))
        .succeeds();
}

/// The example's rules for Secrets that Deployments use, with this `namespace`.
fn settings(namespace: &Value) -> Value {
    let mut settings = example_settings("in-use");
    let rules = settings["rules"].as_array_mut().expect("a list of rules");
    rules.retain(|rule| rule["name"].to_string().contains("secret-in-deployment"));
    for rule in rules {
        rule["when"][0]["anyObject"]["namespace"] = namespace.clone();
    }
    settings
}

/// The cells of one row, measured on a new policy-server.
fn measure(api: &ApiServer, settings: &Value) -> Result<Vec<String>> {
    let documents = manifest("lists", settings, &[]);
    for rbac in documents
        .iter()
        .filter(|document| document["kind"] != "ClusterAdmissionPolicy")
    {
        api.admin().send("apply", rbac).succeeds();
    }
    let may_list = || {
        Ok(api
            .policy_server_account()
            .run("auth can-i watch deployments")
            .succeeded)
    };
    wait_until("RBAC is in force", may_list)?;
    wait_until("earlier watches have ended", || Ok(watches(api) <= 1))?;
    let webhook = Webhook::install(api, &documents)?;
    let server = webhook
        .process_id()
        .context("policy-server is not running")?;
    let (idle_memory, other_watches) = (resident_mebibytes(server)?, watches(api));

    let (first, is_right) = time_deletion(api, LARGE);
    let first = format!("{first:.0}{}", if is_right { "" } else { " (timed out)" });
    wait_until("the list is ready", || Ok(time_deletion(api, LARGE).1))?;
    let large = median_time(api, (0..TIMED_REQUESTS).map(|_| LARGE.to_owned()))?;
    let memory_for_one = resident_mebibytes(server)? - idle_memory;

    median_time(api, small_namespaces()).with_context(|| {
        let log = webhook.log().unwrap_or_default();
        format!(
            "policy-server's last line: {}",
            log.lines().last().unwrap_or_default()
        )
    })?;
    let small = median_time(api, small_namespaces().take(TIMED_REQUESTS))?;
    Ok(vec![
        first,
        format!("{large:.0}"),
        module_mebibytes(api, settings)?.to_string(),
        format!("{memory_for_one:.0}"),
        format!("{small:.0}"),
        (watches(api) - other_watches).to_string(),
        format!("{:.0}", resident_mebibytes(server)? - idle_memory),
    ])
}

/// The milliseconds that a dry-run of the Secret's deletion takes, and whether it gets the real verdict.
fn time_deletion(api: &ApiServer, namespace: &str) -> (f64, bool) {
    let path = format!("/api/v1/namespaces/{namespace}/secrets/{SECRET}?dryRun=All");
    let start = Instant::now();
    let reply = api.client().delete(&path);
    let is_right = reply.code == 403 && reply.text.contains("because of Deployment");
    (start.elapsed().as_secs_f64() * 1000.0, is_right)
}

/// The median time of a deletion in each of some namespaces. A wrong verdict is an error.
fn median_time(api: &ApiServer, namespaces: impl Iterator<Item = String>) -> Result<f64> {
    let times = namespaces.map(|namespace| {
        let (time, is_right) = time_deletion(api, &namespace);
        ensure!(
            is_right,
            "a wrong verdict in {namespace} after {time:.0} ms"
        );
        Ok(time)
    });
    Ok(median(times.collect::<Result<_>>()?))
}

/// How many watches of Deployments the API server is serving.
fn watches(api: &ApiServer) -> usize {
    let metrics = api.client().get("/metrics").text;
    let counts_them = |line: &&str| {
        line.starts_with("apiserver_longrunning_requests{")
            && line.contains(r#"resource="deployments""#)
            && line.contains(r#"verb="WATCH""#)
    };
    let counts = metrics.lines().filter(counts_them);
    counts
        .filter_map(|line| line.rsplit(' ').next()?.parse::<usize>().ok())
        .sum()
}

/// A process's resident memory, as Linux reports it once the allocator has given back what is free.
fn resident_mebibytes(process: u32) -> Result<f64> {
    thread::sleep(Duration::from_secs(15));
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next());
    Ok(kibibytes.context("no VmRSS")?.parse::<f64>()? / 1024.0)
}

/// The module's memory for the deletion in the large namespace, with the cluster's own Deployments.
fn module_mebibytes(api: &ApiServer, settings: &Value) -> Result<usize> {
    let mut list = api.client().get("/apis/apps/v1/deployments").json();
    let mut objects: Vec<Value> = serde_json::from_value(list["items"].take())?;
    for object in &mut objects {
        (object["apiVersion"], object["kind"]) = ("apps/v1".into(), "Deployment".into());
    }
    let payload = payload(settings, &lists::deletion());
    Ok(POLICY.peak_memory(&payload, &FakeCluster::holding(objects))? >> 20)
}
