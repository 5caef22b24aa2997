//! Objects that a deployment tool deletes and creates again.

use serde_json::{Value, json};

use crate::Desk;
use crate::server_rules::{job, policy_for_jobs};

const BARE: &str = "check --old old.yaml --new new.yaml";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX_FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

fn marked(part: &str, key: &str, value: &str, mut new: Value) -> Desk {
    new["metadata"][part] = json!({key: value});
    let desk = Desk::empty();
    desk.put("old.yaml", job("a:1").to_string())
        .put("new.yaml", new.to_string());
    desk
}

/// A change that the API server admits.
fn with_more_retries() -> Value {
    let mut job = job("a:1");
    job["spec"]["backoffLimit"] = 9.into();
    job
}

#[test]
fn a_marked_object_is_created_again_with_a_note() {
    for (part, key, value, reason) in [
        (
            "annotations",
            "helm.sh/hook",
            "pre-install, pre-upgrade",
            "a Helm hook",
        ),
        (
            "annotations",
            "argocd.argoproj.io/hook",
            "PreSync",
            "an Argo CD hook",
        ),
        (
            "annotations",
            SYNC_OPTIONS,
            "Force=true,Replace=true",
            "Argo CD's forced",
        ),
        (
            "annotations",
            SYNC_OPTIONS,
            "Force=true",
            "Argo CD's forced",
        ),
        ("annotations", FLUX_FORCE, "Enabled", "Flux's forced"),
        ("labels", FLUX_FORCE, "enabled", "Flux's forced"),
    ] {
        let desk = marked(part, key, value, job("a:2"));
        let expected = [
            "admitted CREATE Job",
            reason,
            "not judged as an update",
            "1 request",
        ];
        desk.run(BARE).gives(0, &expected);
        policy_for_jobs(&desk, json!({"createOnly": "spec"}));
        desk.check("").gives(0, &expected);
    }
}

#[test]
fn marks_that_replace_nothing_leave_it_an_update() {
    for (key, value) in [
        ("helm.sh/hook-weight", "1"),
        ("helm.sh/hook", ""),
        (SYNC_OPTIONS, "Replace=true"),
        (SYNC_OPTIONS, "Force=false"),
        (FLUX_FORCE, "disabled"),
    ] {
        marked("annotations", key, value, job("a:2"))
            .run(BARE)
            .gives(1, &["UPDATE Job"]);
    }
}

#[test]
fn a_policy_still_judges_the_deletion_and_the_creation() {
    let desk = marked(
        "annotations",
        "helm.sh/hook",
        "pre-upgrade",
        with_more_retries(),
    );
    policy_for_jobs(&desk, json!({"denyDelete": true}));
    desk.check("")
        .gives(1, &["denied   DELETE Job", "admitted CREATE Job"]);
    policy_for_jobs(&desk, json!({"forbidden": "spec.backoffLimit"}));
    desk.check("").gives(1, &["denied   CREATE Job"]);
}

#[test]
fn force_gets_nothing_past_a_policy_unless_its_message_asks_flux_to_replace() {
    let desk = marked("annotations", FLUX_FORCE, "enabled", with_more_retries());
    policy_for_jobs(&desk, json!({"createOnly": "spec"}));
    desk.check("")
        .gives(1, &["denied   UPDATE Job", "does not set that off"]);
    policy_for_jobs(
        &desk,
        json!({"createOnly": "spec", "message": "The spec is immutable."}),
    );
    desk.check("").gives(0, &["admitted CREATE Job"]);
}

#[test]
fn a_hook_is_an_update_if_nothing_deletes_the_stored_object_first() {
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
        for (old, policy, expected) in [
            (job("a:1"), &*both, "admitted CREATE"),
            (hook("a:1", succeeded), succeeded, "admitted CREATE"),
            (job("a:1"), succeeded, "denied   UPDATE"),
            (left_over, succeeded, "denied   UPDATE"),
        ] {
            let desk = Desk::empty();
            desk.put("old.yaml", old.to_string())
                .put("new.yaml", hook("a:2", policy).to_string());
            let run = desk.run(BARE);
            assert!(run.stdout.starts_with(expected), "{tool} {policy}: {run:?}");
        }
    }
}
