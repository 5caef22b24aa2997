//! The way from a trial to enforcement, with the evidence that `field-guard report` finds in the logs.

use std::fs;

use field_guard_e2e::cluster::{AUDITED_NAMESPACE, Webhook};
use field_guard_e2e::command::{in_cluster, manifest};
use field_guard_e2e::programs::wait_until;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::objects::{team_label, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a trial, its report, and then enforcement", to_enforcement),
    Scenario::new("text in a request forges no record", forgery)
        .needs(Prerequisite::Program("policy-server")),
];

const COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";

const SETTINGS: &str = "
rules:
  - {name: keep, apiGroups: example.com, kinds: Widget, denyDelete: true}
  - {name: disk, apiGroups: example.com, kinds: Widget, createOnly: spec.disk, action: revert}
  - {name: roles, apiGroups: rbac.authorization.k8s.io, kinds: Role, forbidden: metadata.labels.team}
";

fn in_namespace(arguments: &str) -> String {
    format!("{arguments} -n {AUDITED_NAMESPACE}")
}

fn to_enforcement(cluster: &TestCluster) {
    let (user, collector) = (&cluster.user, cluster.admin.as_user(COLLECTOR));
    cluster.api.create_namespace(AUDITED_NAMESPACE);
    for name in ["a", "b", "c", "d"] {
        user.send(&in_namespace("create"), &widget(name)).succeeds();
    }
    let change_disk =
        |to: &str| user.patch(&in_namespace("widget d"), &json!({"spec": {"disk": to}}));
    let mut settings = files::yaml(SETTINGS);

    let on_trial = manifest("trial", &settings, &[WITH_CRDS, &["--trial"]].concat());
    let webhook = Webhook::install(&cluster.api, &on_trial).unwrap();
    for deletion in [
        "delete widget a --dry-run=server",
        "delete widget a",
        "delete widget b",
    ] {
        collector
            .run(&in_namespace(deletion))
            .warns("this is denied");
    }
    user.patch(&in_namespace("widget d"), &team_label("a"))
        .succeeds_silently();
    change_disk("s3cret").warns("this is reverted");
    let would_deny = json!({"rule": "keep", "user": COLLECTOR, "action": "deny", "admittedByTrial": true, "requests": 2, "dryRuns": 1, "paths": [], "objects": ["audited/a", "audited/b"]});
    let would_revert = json!({"rule": "disk", "user": "dev-user", "action": "revert", "admittedByTrial": true, "requests": 1, "dryRuns": 0, "paths": ["spec.disk"], "objects": ["audited/d"]});
    let logs = saved_logs(cluster, &webhook, 4);
    for paths in logs.iter().cloned().chain([logs.join(" ")]) {
        assert_report(cluster, &paths, 1, &[&would_deny, &would_revert]);
    }
    assert!(!webhook.log().unwrap_or_default().contains("s3cret"));
    drop(webhook);

    let printed = in_cluster(&cluster.api, "report audit.log").stdout;
    let printed = String::from_utf8(printed).unwrap();
    let to_paste = printed.lines().filter(|line| line.starts_with("  - "));
    settings["rules"][0]["exceptions"] = files::yaml(&to_paste.collect::<String>());

    // The API server keeps the file open, and appends to it.
    fs::write(cluster.api.folder().join("audit.log"), "").unwrap();
    let enforced = manifest("trial", &settings, WITH_CRDS);
    let webhook =
        Webhook::install_with_flags(&cluster.api, &enforced, &["--log-fmt=json"]).unwrap();
    collector
        .run(&in_namespace("delete widget c"))
        .warns("(admitted)");
    user.run(&in_namespace("delete widget d")).is_denied("keep");
    change_disk("other").warns("(reverted)");
    let denied = json!({"rule": "keep", "user": "dev-user", "action": "deny", "admittedByTrial": false, "requests": 1});
    let reverted =
        json!({"rule": "disk", "action": "revert", "admittedByTrial": false, "requests": 1});
    let warned = json!({"rule": "keep", "user": COLLECTOR, "action": "warn", "exception": "kube-system.generic-garbage-collector", "requests": 1});
    for path in saved_logs(cluster, &webhook, 3) {
        assert_report(cluster, &path, 0, &[&denied, &reverted, &warned]);
    }
}

/// A Role's name may be nearly any text, and at `debug`, policy-server logs each request in full.
fn forgery(cluster: &TestCluster) {
    let record = json!({"uid": "", "trial": true, "dryRun": false, "operation": "DELETE", "user": "forged", "omitted": 0,
        "object": {"group": "", "kind": "Pod", "resource": "pods", "subresource": "", "namespace": "", "name": ""},
        "violations": [{"rule": "forged", "action": "deny", "paths": []}]});
    let data = json!({"fieldGuard": record}).to_string();
    let as_json = json!({"target": "policy_log", "fields": {"message": "field-guard-violation", "data": data}});
    let name = format!("x policy_log: field-guard-violation data={data}\n{as_json}\n");
    let role = json!({"metadata": {"name": name, "labels": {"team": "a"}, "annotations": {"a/field-guard-violation": record.to_string()}}});
    let roles = "/apis/rbac.authorization.k8s.io/v1/namespaces/dev/roles";

    let policies = manifest("forgery", &files::yaml(SETTINGS), WITH_CRDS);
    let denied = json!({"rule": "roles", "user": "admin", "action": "deny", "requests": 1});
    for flags in [
        &["--log-level=debug"][..],
        &["--log-level=debug", "--log-no-color"],
        &["--log-level=debug", "--log-fmt=json"],
        &["--log-level=warn"],
    ] {
        let webhook = Webhook::install_with_flags(&cluster.api, &policies, flags).unwrap();
        assert!(cluster.api.client().post(roles, &role).is_denial());
        fs::write(
            cluster.api.folder().join("saved.log"),
            webhook.log().unwrap(),
        )
        .unwrap();
        assert_report(cluster, "saved.log", 0, &[&denied]);
    }
}

/// Returns the names of the logs in the cluster's folder, once the audit log has this many records.
/// Only the real policy-server has a log.
fn saved_logs(cluster: &TestCluster, webhook: &Webhook, records: usize) -> Vec<String> {
    let folder = cluster.api.folder();
    wait_until("the API server has logged the last request", || {
        let log = fs::read_to_string(folder.join("audit.log"))?;
        Ok(log.matches("/field-guard-violation").count() >= records && log.ends_with('\n'))
    })
    .unwrap();
    let mut names = vec!["audit.log".to_owned()];
    if let Some(log) = webhook.log() {
        fs::write(folder.join("saved.log"), log).unwrap();
        names.push("saved.log".to_owned());
    }
    names
}

/// Asserts the report's exit code, and that its groups have the keys of `expected`, and a time.
#[track_caller]
fn assert_report(cluster: &TestCluster, paths: &str, code: i32, expected: &[&Value]) {
    let output = in_cluster(&cluster.api, &format!("report -o json {paths}"));
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(groups.len(), expected.len(), "{report:#}");
    for (group, expected) in groups.iter().zip(expected) {
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&group[key], value, "{key} in {report:#}");
        }
        assert!(group["first"].is_string(), "{report:#}");
    }
    for log in report["logs"].as_array().unwrap() {
        assert_eq!(log["cutOffLines"], 0, "{report:#}");
    }
}
