//! Deletions and replacements that lose data.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::crd_upgrades::{crd, widget};
use crate::support::mock_cluster::{MockCluster, Response};
use crate::support::{Run, Table, TestDir, merged, object};

const CHECK: &str = "check --quiet --allow-empty --old old.yaml --new new.yaml";

fn claim() -> Value {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    object(
        "v1",
        "PersistentVolumeClaim",
        json!({"metadata": {"namespace": "dev"}, "spec": spec}),
    )
}

fn volume(policy: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}, "persistentVolumeReclaimPolicy": policy});
    object("v1", "PersistentVolume", json!({"spec": spec}))
}

fn namespace() -> Value {
    object("v1", "Namespace", json!({}))
}

fn stateful_set(when_deleted: &str) -> Value {
    let labels = json!({"app": "x"});
    let spec = json!({
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": "a:1"}]}},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim()["spec"]}],
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": when_deleted},
    });
    object("apps/v1", "StatefulSet", json!({"spec": spec}))
}

/// An object as a cluster would export it, in some phase.
fn live(manifest: &Value, phase: &str) -> Value {
    merged(
        manifest,
        json!({"metadata": {"uid": "1"}, "status": {"phase": phase}}),
    )
}

fn bound_claim() -> Value {
    live(
        &merged(&claim(), json!({"spec": {"volumeName": "x"}})),
        "Bound",
    )
}

fn bound_volume(policy: &str) -> Value {
    let reference = json!({"spec": {"claimRef": {"namespace": "dev", "name": "x"}}});
    live(&merged(&volume(policy), reference), "Bound")
}

fn annotated(object: &Value, key: &str, value: &str) -> Value {
    merged(object, json!({"metadata": {"annotations": {key: value}}}))
}

fn check([old, new, objects]: [Value; 3], flags: &str) -> Run {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    dir.write("old.yaml", old.to_string())
        .write("new.yaml", new.to_string())
        .write("objects.yaml", objects.to_string());
    dir.run(&format!("{CHECK} --objects objects.yaml {flags}"))
}

fn delete(old: Value, flags: &str) -> Run {
    check([old, json!([]), json!([])], flags)
}

/// The lines of a run about data loss, without their remedies.
fn findings(run: &Run) -> String {
    let lines = run
        .stdout
        .lines()
        .filter(|line| line.contains(": data-loss: "));
    lines.map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn deleting_what_holds_data_is_denied_unless_the_loss_is_accepted() {
    let crd = crd(&json!({"type": "object"}));
    let mut table = Table::default();
    for (label, old) in [
        ("a claim", claim()),
        ("a volume", volume("Retain")),
        ("a Namespace", namespace()),
        ("an exported Namespace", live(&namespace(), "Active")),
        ("a CRD with an object", json!([crd, widget("w", json!({}))])),
        ("a CRD", crd),
        (
            "a StatefulSet that deletes its claims",
            stateful_set("Delete"),
        ),
    ] {
        table.add(label.to_owned(), delete(old.clone(), "").exits_with(1));
        let accepted = delete(old.clone(), "--allow-data-loss").exits_with(0);
        assert!(findings(&accepted).starts_with("warn: "), "{accepted}");
        delete(old, "--allow-data-loss --strict").exits_with(1);
    }
    assert_snapshot!(table);
    delete(stateful_set("Retain"), "--strict").exits_with(0);
}

#[test]
fn a_policy_alone_is_not_checked_for_data_loss() {
    delete(claim(), "policy.yaml").exits_with(0);
    delete(claim(), "policy.yaml --server-rules").exits_with(1);
}

#[test]
fn each_annotation_in_the_remedy_keeps_the_object() {
    let denied = delete(claim(), "").exits_with(1);
    for (tool, key, value) in [
        ("helm", "helm.sh/resource-policy", "keep"),
        ("argocd", "argocd.argoproj.io/sync-options", "Prune=false"),
        ("flux", "kustomize.toolkit.fluxcd.io/prune", "disabled"),
    ] {
        assert!(
            denied.stdout.contains(&format!("{key}: {value}")),
            "{denied}"
        );
        delete(annotated(&claim(), key, value), &format!("--tool {tool}")).exits_with(0);
    }
}

#[test]
fn replacing_a_claim_loses_its_data() {
    let forced = annotated(&claim(), "kustomize.toolkit.fluxcd.io/force", "enabled");
    let other_class = merged(&forced, json!({"spec": {"accessModes": ["ReadWriteMany"]}}));
    check([claim(), forced, json!([])], "--tool flux").exits_with(0);
    assert_snapshot!(check([claim(), other_class, json!([])], "--tool flux").exits_with(1));
}

#[test]
fn exported_objects_can_show_that_nothing_is_lost() {
    let (retained, none) = (bound_volume("Retain"), json!([]));
    let no_status = merged(&claim(), json!({"metadata": {"uid": "1"}}));
    let terminating = merged(
        &bound_claim(),
        json!({"metadata": {"deletionTimestamp": "2025-01-01T00:00:00Z"}}),
    );
    let replaced = annotated(
        &claim(),
        "argocd.argoproj.io/sync-options",
        "Force=true,Replace=true",
    );
    let kept = annotated(&retained, "helm.sh/resource-policy", "keep");
    let mut table = Table::default();
    for (label, old, new, objects) in [
        (
            "a pending claim",
            json!(live(&claim(), "Pending")),
            &none,
            &none,
        ),
        (
            "a claim whose export is in --objects",
            claim(),
            &none,
            &live(&claim(), "Pending"),
        ),
        ("a claim that is being deleted", terminating, &none, &none),
        (
            "a claim with a retained volume",
            bound_claim(),
            &none,
            &retained,
        ),
        (
            "a claim with a retained volume that the tool keeps",
            json!([bound_claim(), kept]),
            &none,
            &none,
        ),
        ("a retained volume", retained.clone(), &none, &none),
        (
            "an unused volume",
            live(&volume("Delete"), "Available"),
            &none,
            &none,
        ),
        ("a claim exported without a status", no_status, &none, &none),
        ("a bound claim", bound_claim(), &none, &none),
        (
            "a claim whose volume is only a manifest",
            bound_claim(),
            &none,
            &volume("Retain"),
        ),
        (
            "a claim whose volume is not retained",
            bound_claim(),
            &none,
            &bound_volume("Delete"),
        ),
        (
            "a claim whose volume stops being retained",
            json!([bound_claim(), retained]),
            &volume("Delete"),
            &none,
        ),
        (
            "a claim and its retained volume",
            json!([bound_claim(), retained]),
            &none,
            &none,
        ),
        (
            "a replaced claim with a retained volume",
            bound_claim(),
            &replaced,
            &retained,
        ),
        ("a bound volume", bound_volume("Delete"), &none, &none),
        (
            "a released volume",
            live(&volume("Delete"), "Released"),
            &none,
            &none,
        ),
    ] {
        let run = check([old, new.clone(), objects.clone()], "");
        table.add(
            label.to_owned(),
            format!("exit_code: {}\n{}", run.code, findings(&run)),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_namespace_that_cannot_be_listed_in_full_is_not_known_to_be_empty() {
    let mut table = Table::default();
    for (label, is_discovery_broken, secrets, code) in [
        ("it is empty", false, Some(json!([])), 0),
        ("listing is forbidden", false, None, 1),
        ("discovery is broken", true, Some(json!([])), 1),
        (
            "the same, and it has an object",
            true,
            Some(json!([{"metadata": {"namespace": "x", "name": "s"}}])),
            1,
        ),
    ] {
        let dir = TestDir::empty();
        dir.write("old.yaml", namespace().to_string())
            .write("new.yaml", "");
        let stored = [("/api/v1/namespaces/x", live(&namespace(), "Active"))];
        let cluster = MockCluster::start(&dir, &stored, move |request| match &*request.path {
            "/apis" if !is_discovery_broken => Some(Response::ok(json!({"groups": []}))),
            "/api/v1" => Some(Response::ok(json!({"resources": [
                {"kind": "Namespace", "name": "namespaces"},
                {"kind": "Binding", "name": "bindings", "namespaced": true, "verbs": ["create"]},
                {"kind": "Secret", "name": "secrets", "namespaced": true, "verbs": ["list", "delete"]},
            ]}))),
            "/api/v1/namespaces/x/secrets" => Some(match &secrets {
                Some(items) => Response::ok(json!({"items": items})),
                None => Response::failure(403, "forbidden"),
            }),
            _ => None,
        });
        table.add(
            label.to_owned(),
            dir.run(&format!("{CHECK} --live")).exits_with(code),
        );
        let list = &cluster.requests_for("/api/v1/namespaces/x/secrets")[0];
        assert!(list.has("limit=500"), "{list:?}");
        assert!(
            list.headers.concat().contains("PartialObjectMetadataList"),
            "{list:?}"
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_hook_that_is_deleted_after_it_has_run_loses_the_stored_claim() {
    for (tool, hook, policy) in [
        (
            "helm",
            ("helm.sh/hook", "pre-upgrade"),
            ("helm.sh/hook-delete-policy", "hook-succeeded"),
        ),
        (
            "argocd",
            ("argocd.argoproj.io/hook", "PreSync"),
            ("argocd.argoproj.io/hook-delete-policy", "HookSucceeded"),
        ),
    ] {
        let hook = annotated(&annotated(&claim(), hook.0, hook.1), policy.0, policy.1);
        let files = [bound_claim(), hook, bound_volume("Delete")];
        let run = check(files, &format!("--tool {tool}")).exits_with(1);
        assert!(findings(&run).contains("deleting the claim"), "{run}");
        assert!(run.stdout.contains("deleted once it has run"), "{run}");
    }
}

#[test]
fn a_released_volume_must_stay_retained() {
    let claimed = json!({
        "metadata": {"annotations": {"pv.kubernetes.io/bound-by-controller": "yes"}},
        "spec": {"claimRef": {"namespace": "dev", "name": "x", "uid": "2"}},
    });
    for (phase, policy, code) in [
        ("Released", "Delete", 1),
        ("Released", "Retain", 0),
        ("Bound", "Delete", 0),
    ] {
        let stored = live(&merged(&volume("Retain"), claimed.clone()), phase);
        let run = check([stored, volume(policy), json!([])], "").exits_with(code);
        assert_eq!(findings(&run).contains("claim is gone"), code == 1, "{run}");
    }
}

#[test]
fn the_remedy_has_only_the_named_tools_annotation() {
    let mut table = Table::default();
    for tool in ["helm", "kubectl", "argocd", "flux"] {
        let run = delete(namespace(), &format!("--tool {tool}")).exits_with(1);
        table.add(tool.to_owned(), run);
    }
    assert_snapshot!(table);
}
