//! Kubernetes' own rules, and the choice of kinds.

use std::collections::BTreeSet;

use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::Desk;

fn rules_in(text: &str) -> Vec<Value> {
    serde_json::from_value(files::yaml(text)["rules"].take()).unwrap()
}

fn shipped_rules() -> Vec<Value> {
    let mut paths = files::list("crates/apiserver/rules", "yaml");
    paths.retain(|it| files::stem(it) != "offline");
    paths
        .iter()
        .flat_map(|it| rules_in(&files::read(it)))
        .collect()
}

#[track_caller]
fn lint_clean_rules(arguments: &str) -> Vec<Value> {
    let desk = Desk::empty();
    let run = desk.run(&format!("derive {arguments}")).gives(0, &[]);
    assert_eq!(run.stderr, "");
    let report = desk.run_with_input("lint - -o json", &run.stdout).json();
    assert_eq!(report["findings"], json!([]), "{arguments}");
    rules_in(&run.stdout)
}

fn as_set(rules: impl IntoIterator<Item = Value>) -> BTreeSet<String> {
    rules.into_iter().map(|it| it.to_string()).collect()
}

#[test]
fn with_no_kind_all_shipped_rules_are_printed() {
    assert_eq!(as_set(lint_clean_rules("")), as_set(shipped_rules()));
}

#[test]
fn each_kind_gets_its_own_rules_and_no_others() {
    let shipped = shipped_rules();
    let selected_by = |rule: &Value| {
        let group = rule["apiGroups"][0].as_str().unwrap().to_owned();
        let kinds = rule["kinds"].as_array().unwrap().iter();
        Vec::from_iter(kinds.map(|it| (group.clone(), it.as_str().unwrap().to_owned())))
    };
    for selected in BTreeSet::from_iter(shipped.iter().flat_map(selected_by)) {
        let (group, kind) = &selected;
        let own = shipped
            .iter()
            .filter(|it| selected_by(it).contains(&selected));
        let mut expected = Vec::from_iter(own.cloned());
        expected
            .iter_mut()
            .for_each(|it| it["kinds"] = json!([kind]));
        let group = if group.is_empty() { "core" } else { group };
        assert_eq!(
            as_set(lint_clean_rules(&format!("{kind}.{group}"))),
            as_set(expected)
        );
    }
}

#[test]
fn a_kind_has_several_spellings_and_keeps_its_comments() {
    let desk = Desk::empty();
    let printed = desk
        .run("derive Deployment")
        .gives(0, &["  # What the API server of Kubernetes"]);
    assert!(printed.stdout.matches("  # ").count() > 1);
    for name in [
        "deployment",
        "deployments",
        "deployments.apps",
        "Deployment deployments",
    ] {
        assert_eq!(desk.run(&format!("derive {name}")).stdout, printed.stdout);
    }
}

#[test]
fn a_name_that_fits_no_kind_or_several_is_bad_input() {
    let desk = Desk::empty();
    desk.run("derive Deploymnet")
        .gives(2, &["there is no such kind; did you mean Deployment?"]);
    desk.run("derive Widget")
        .gives(2, &["custom kind needs its CRD, with --crd"]);
    desk.run("derive Event")
        .gives(2, &["Event.core or Event.events.k8s.io"]);
}

#[test]
fn a_kind_with_no_rules_is_named() {
    let (desk, note) = (
        Desk::empty(),
        "nothing to derive for Role.rbac.authorization.k8s.io",
    );
    assert_eq!(desk.run("derive Role").gives(1, &[note]).stdout, "");
    desk.run("derive Role Job")
        .gives(0, &[note, "kinds: [Job]"]);
}

#[test]
fn the_flags_for_crds_say_that_they_do_nothing_here() {
    Desk::empty()
        .run("derive Job --strict")
        .gives(0, &["are for CRDs"]);
}
