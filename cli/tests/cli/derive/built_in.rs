//! Kubernetes' own rules, and the choice of kinds.

use std::collections::BTreeSet;

use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::server::rule_files::INSTALLABLE;
use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Response};
use crate::support::{Table, TestDir};

fn rules_in(text: &str) -> Vec<Value> {
    serde_json::from_value(files::yaml(text)["rules"].take()).unwrap()
}

fn shipped_rules_of(version: KubeVersion) -> Vec<Value> {
    let texts = INSTALLABLE.iter().map(|file| file.text(version));
    texts.flat_map(|text| rules_in(&text)).collect()
}

#[track_caller]
fn lint_clean_rules(arguments: &str) -> Vec<Value> {
    let dir = TestDir::empty();
    let run = dir.run(&format!("derive {arguments}")).exits_with(0);
    assert_eq!(run.stderr, "");
    let report = dir.run_with_input("lint - -o json", &run.stdout).json();
    assert_eq!(report["findings"], json!([]), "{arguments}");
    rules_in(&run.stdout)
}

fn as_set(rules: impl IntoIterator<Item = Value>) -> BTreeSet<String> {
    rules.into_iter().map(|rule| rule.to_string()).collect()
}

#[test]
fn with_no_kind_all_shipped_rules_are_printed() {
    let rule_files = files::list("crates/apiserver/rules", "yaml");
    assert_eq!(
        INSTALLABLE.len() + 1,
        rule_files.len(),
        "all but offline.yaml"
    );
    for version in (30..=37).map(KubeVersion::v1) {
        let printed = lint_clean_rules(&format!("--kube-version {version}"));
        assert_eq!(
            as_set(printed),
            as_set(shipped_rules_of(version)),
            "{version}"
        );
    }
}

#[test]
fn the_rules_are_those_of_the_chosen_version() {
    let mut table = Table::default();
    for flag in [
        "--kube-version 1.34",
        "--kube-version v1.35.2",
        "--kube-version 1.29",
    ] {
        table.add(
            flag.into(),
            TestDir::empty().run(&format!("derive CSINode {flag}")),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_live_clusters_version_is_the_default() {
    let dir = TestDir::empty();
    let _cluster = MockCluster::start(&dir, &[], |request| {
        Some(Response::ok(match request.path.as_str() {
            "/version" => json!({"major": "1", "minor": "32+"}),
            _ => json!({"items": []}),
        }))
    });
    for (flags, version) in [("--live", "1.32"), ("--live --kube-version 1.36", "1.36")] {
        let run = dir.run(&format!("derive Job {flags}")).exits_with(0);
        assert_eq!(
            run.stdout,
            dir.run(&format!("derive Job --kube-version {version}"))
                .stdout
        );
    }
}

#[test]
fn each_kind_gets_its_own_rules_and_no_others() {
    let shipped = shipped_rules_of(KubeVersion::NEWEST);
    let selected_by = |rule: &Value| {
        let group = rule["apiGroups"][0].as_str().unwrap().to_owned();
        let kinds = rule["kinds"].as_array().unwrap().iter();
        kinds
            .map(|kind| (group.clone(), kind.as_str().unwrap().to_owned()))
            .collect::<Vec<_>>()
    };
    for selected in shipped
        .iter()
        .flat_map(selected_by)
        .collect::<BTreeSet<_>>()
    {
        let (group, kind) = &selected;
        let own = shipped
            .iter()
            .filter(|rule| selected_by(rule).contains(&selected));
        let mut expected: Vec<_> = own.cloned().collect();
        expected
            .iter_mut()
            .for_each(|rule| rule["kinds"] = json!([kind]));
        let group = if group.is_empty() { "core" } else { group };
        assert_eq!(
            as_set(lint_clean_rules(&format!("{kind}.{group}"))),
            as_set(expected)
        );
    }
}

#[test]
fn a_kind_has_several_spellings_and_keeps_its_comments() {
    let dir = TestDir::empty();
    let printed = dir.run("derive Deployment");
    assert_snapshot!(printed, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # What the API server of Kubernetes 1.37 refuses to change.

      # The selector says which Pods belong to the workload.
      - name: workload-selector
        apiGroups: [apps]
        kinds: [Deployment]
        createOnly: [spec.selector]
        message: >-
          Keep the stored selector. Or delete the workload and apply it again, which replaces its Pods.
    ");

    for name in [
        "deployment",
        "deployments",
        "deployments.apps",
        "Deployment deployments",
    ] {
        assert_eq!(dir.run(&format!("derive {name}")).stdout, printed.stdout);
    }
}

#[test]
fn a_kind_may_be_named_as_in_kubectl() {
    let dir = TestDir::empty();
    let by_kind = dir.run("derive StatefulSet").exits_with(0);
    for name in ["sts", "statefulsets.v1.apps"] {
        assert_eq!(dir.run(&format!("derive {name}")), by_kind, "{name}");
    }
}

#[test]
fn a_name_that_fits_no_kind_or_several_is_bad_input() {
    let dir = TestDir::empty();
    assert_snapshot!(dir.run("derive Deploymnet"), @r#"
    exit_code: 2
    ----- stderr -----
    error: "Deploymnet": there is no such kind; did you mean Deployment? A custom kind needs its CRD, with --crd or --live
    "#);
    assert_snapshot!(dir.run("derive Widget"), @r#"
    exit_code: 2
    ----- stderr -----
    error: "Widget": there is no such kind; a custom kind needs its CRD, with --crd or --live
    "#);
    assert_snapshot!(dir.run("derive Event"), @r#"
    exit_code: 2
    ----- stderr -----
    error: "Event": several kinds have this name; write Event.core or Event.events.k8s.io
    "#);
}

#[test]
fn a_kind_with_no_rules_is_named() {
    let dir = TestDir::empty();
    assert_snapshot!(dir.run("derive Role"), @"
    exit_code: 1
    ----- stderr -----
    note: nothing to derive for Role.rbac.authorization.k8s.io: no rule limits an update
    note: found no rules to print; name a built-in kind, or give CRDs that have transition rules
    ");
    let with_job = dir.run("derive Role Job").exits_with(0);
    assert_snapshot!(with_job.stderr, @"note: nothing to derive for Role.rbac.authorization.k8s.io: no rule limits an update");
    assert_eq!(with_job.stdout, dir.run("derive Job").stdout);
}

#[test]
fn crd_flags_without_a_crd_get_a_note() {
    let run = TestDir::empty().run("derive Job --strict").exits_with(0);
    assert_snapshot!(run.stderr, @"note: --strict and --from-descriptions are for CRDs; Kubernetes' own rules are printed as they are");
}
