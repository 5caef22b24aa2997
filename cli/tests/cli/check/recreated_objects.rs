//! Objects that a deployment tool deletes and creates again.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::server_rules::policy_for_jobs;
use crate::support::{Table, TestDir, job};

const WITHOUT_POLICY: &str = "check --old old.yaml --new new.yaml";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

fn marked(part: &str, key: &str, value: &str, mut new: Value) -> TestDir {
    new["metadata"][part] = json!({key: value});
    let dir = TestDir::empty();
    dir.write("old.yaml", job("a:1").to_string())
        .write("new.yaml", new.to_string());
    dir
}

/// A change that the API server admits.
fn with_more_retries() -> Value {
    let mut job = job("a:1");
    job["spec"]["backoffLimit"] = 9.into();
    job
}

#[test]
fn an_object_marked_for_replacement_is_recreated_with_a_note() {
    let mut table = Table::default();
    for (part, key, value) in [
        ("annotations", "helm.sh/hook", "pre-install, pre-upgrade"),
        ("annotations", "argocd.argoproj.io/hook", "PreSync"),
        ("annotations", SYNC_OPTIONS, "Force=true,Replace=true"),
        ("annotations", SYNC_OPTIONS, "Force=true"),
        ("annotations", FLUX_FORCE, "Enabled"),
        ("labels", FLUX_FORCE, "enabled"),
    ] {
        let dir = marked(part, key, value, job("a:2"));

        table.add(
            format!("no policy, {part}: {key}={value}"),
            dir.run(WITHOUT_POLICY).exits_with(0),
        );
        policy_for_jobs(&dir, json!({"createOnly": "spec"}));
        table.add(
            format!("with a policy, {part}: {key}={value}"),
            dir.check("").exits_with(0),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn other_annotations_leave_it_an_update() {
    let mut table = Table::default();
    for (key, value) in [
        ("helm.sh/hook-weight", "1"),
        (SYNC_OPTIONS, "Replace=true"),
        (SYNC_OPTIONS, "Force=false"),
        (FLUX_FORCE, "disabled"),
    ] {
        table.add(
            format!("{key}, {value}"),
            marked("annotations", key, value, job("a:2"))
                .run(WITHOUT_POLICY)
                .exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_policy_still_judges_the_deletion_and_the_creation() {
    let dir = marked(
        "annotations",
        "helm.sh/hook",
        "pre-upgrade",
        with_more_retries(),
    );
    policy_for_jobs(&dir, json!({"denyDelete": true}));
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    admitted CREATE Job default/x (new.yaml:1)
    denied   DELETE Job default/x (old.yaml:1)
      deny: ours: this object is protected: cannot delete it
      warn: helm: it has become a hook, so after the hook has run, Helm deletes it with the rest of what has left the release
      remedy: To have it exist afterwards, add helm.sh/resource-policy: keep to the hook. Helm will still delete it and create it again.
    2 requests: 1 admitted, 1 denied
    ");
    policy_for_jobs(&dir, json!({"forbidden": "spec.backoffLimit"}));
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Job default/x (new.yaml:1)
      deny: ours: spec.backoffLimit is forbidden: cannot set it to 9
    warned   DELETE Job default/x (old.yaml:1)
      warn: helm: it has become a hook, so after the hook has run, Helm deletes it with the rest of what has left the release
      remedy: To have it exist afterwards, add helm.sh/resource-policy: keep to the hook. Helm will still delete it and create it again.
    2 requests: 1 warned, 1 denied
    ");
}

#[test]
fn flux_force_recreates_only_if_the_denial_says_immutable() {
    let dir = marked("annotations", FLUX_FORCE, "enabled", with_more_retries());
    policy_for_jobs(&dir, json!({"createOnly": "spec"}));
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: ours: spec.backoffLimit is create-only: cannot change 6 to 9
      note: it is marked for Flux's forced replacement, but a policy's denial does not trigger that
    1 request: 1 denied
    ");
    policy_for_jobs(
        &dir,
        json!({"createOnly": "spec", "message": "The spec is immutable."}),
    );
    assert_snapshot!(dir.check(""), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Job default/x (new.yaml:1)
      note: it is marked for Flux's forced replacement, so it is deleted and created again instead of being updated
    1 request: 1 admitted
    ");
}

#[test]
fn a_hook_is_an_update_if_nothing_deletes_the_stored_object_first() {
    let mut table = Table::default();
    for (tool, hook, before, succeeded) in [
        (
            "helm.sh",
            "pre-upgrade",
            "before-hook-creation",
            "hook-succeeded",
        ),
        (
            "argocd.argoproj.io",
            "PreSync",
            "BeforeHookCreation",
            "HookSucceeded",
        ),
    ] {
        let hook = |image: &str, policy: &str| {
            let mut job = job(image);
            job["metadata"]["annotations"] =
                json!({format!("{tool}/hook"): hook, format!("{tool}/hook-delete-policy"): policy});
            job
        };
        let mut left_over = hook("a:1", succeeded);
        left_over["metadata"]["uid"] = "1".into();
        let both = format!("{before},{succeeded}");
        for (stored, old, policy, code) in [
            ("no hook", job("a:1"), &*both, 0),
            ("a hook", hook("a:1", succeeded), succeeded, 0),
            ("no hook", job("a:1"), succeeded, 1),
            ("a live hook", left_over, succeeded, 1),
        ] {
            let dir = TestDir::empty();
            dir.write("old.yaml", old.to_string())
                .write("new.yaml", hook("a:2", policy).to_string());
            table.add(
                format!("{tool}, {policy}, stored: {stored}"),
                dir.run(WITHOUT_POLICY).exits_with(code),
            );
        }
    }
    assert_snapshot!(table);
}
