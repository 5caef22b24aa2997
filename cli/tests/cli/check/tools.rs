//! `--tool`: what each tool does with an object, and how the tool is inferred without the flag.

use std::slice::from_ref;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir, job, merged, object};

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";
const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// Checks a change against the API server's rules.
fn check(old: &[Value], new: &[Value], flags: &str) -> Run {
    let dir = TestDir::empty();
    dir.write("old.yaml", Value::from(old).to_string())
        .write("new.yaml", Value::from(new).to_string());
    dir.run(&format!(
        "check --old old.yaml --new new.yaml --allow-empty {flags}"
    ))
}

fn annotated(object: Value, key: &str, value: &str) -> Value {
    merged(&object, json!({"metadata": {"annotations": {key: value}}}))
}

fn flux(option: &str) -> String {
    format!("kustomize.toolkit.fluxcd.io/{option}")
}

fn claim() -> Value {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    object("v1", "PersistentVolumeClaim", json!({"spec": spec}))
}

fn deployment(more: Value) -> Value {
    let labels = json!({"app": "a"});
    let pod = json!({"containers": [{"name": "c", "image": "a:1"}]});
    let spec = json!({
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    });
    let spec = merged(&spec, more);
    object("apps/v1", "Deployment", json!({"spec": spec}))
}

fn config_map(data: Value) -> Value {
    object("v1", "ConfigMap", json!({"data": data}))
}

/// A live ConfigMap whose key `a` has this manager, and whose key `b` was edited by hand.
fn live_config_map(manager: &str, operation: &str) -> Value {
    let entry = |manager, operation, key| {
        json!({
            "manager": manager,
            "operation": operation,
            "apiVersion": "v1",
            "fieldsV1": {"f:data": {format!("f:{key}"): {}}},
        })
    };
    let mut deployer = entry(manager, operation, "a");
    deployer["fieldsV1"]["f:data"]["f:c"] = json!({});
    let metadata =
        json!({"uid": "1", "managedFields": [deployer, entry("kubectl-edit", "Update", "b")]});
    let data = json!({"a": "1", "b": "edited", "c": "1"});
    merged(&config_map(data), json!({"metadata": metadata}))
}

fn crd() -> Value {
    let schema = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "pools.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Pool", "plural": "pools"},
            "versions": [version],
        },
    })
}

#[test]
fn a_default_that_is_kept_fails_only_a_server_side_apply() {
    let recreate = json!({"strategy": {"type": "Recreate"}});
    let mut table = Table::default();
    for (flags, code) in [
        ("--tool helm", 1),
        ("--tool kubectl-server-side", 1),
        ("--tool flux", 1),
        ("--field-manager kustomize-controller", 1),
        ("--force-conflicts", 1),
        ("--tool helm-client-side", 0),
        ("--tool kubectl", 0),
        ("--tool argocd", 0),
        ("--field-manager argocd-controller", 0),
        ("--field-manager helm", 1),
        ("", 1),
    ] {
        let (old, new) = (deployment(json!({})), deployment(recreate.clone()));
        table.add(flags.into(), check(&[old], &[new], flags).exits_with(code));
    }
    assert_snapshot!(table);
}

#[test]
fn a_conflict_fails_an_apply_that_is_not_forced() {
    let new = [config_map(json!({"a": "1", "b": "2", "c": "1"}))];
    let mut table = Table::default();
    for (manager, operation, flags, code) in [
        ("helm", "Apply", "", 1),
        ("kubectl", "Apply", "", 1),
        ("operator", "Apply", "", 1),
        ("helm", "Update", "--tool kubectl-server-side", 1),
        ("helm", "Apply", "--force-conflicts", 0),
        ("helm", "Update", "", 0),
        ("kubectl", "Apply", "--tool kubectl", 0),
        ("argocd-controller", "Apply", "", 0),
        ("kustomize-controller", "Apply", "", 0),
        ("helm-controller", "Apply", "", 0),
    ] {
        let run = check(&[live_config_map(manager, operation)], &new, flags);
        table.add(
            format!("{manager} {operation} {flags}"),
            run.exits_with(code),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn only_the_tools_own_annotation_prevents_a_deletion() {
    let mut table = Table::default();
    for (key, value, keeping_tool, other_tool) in [
        ("helm.sh/resource-policy", "keep", "helm", "argocd"),
        (HELM_HOOK, "pre-install", "helm-client-side", "flux"),
        (
            SYNC_OPTIONS,
            "Validate=false, Prune=false",
            "argocd",
            "helm",
        ),
        (ARGO_HOOK, "PreSync", "argocd", "kubectl"),
        (&flux("prune"), "disabled", "flux", "argocd"),
        (&flux("reconcile"), "Disabled", "flux", "helm"),
        (&flux("ssa"), "Ignore", "flux", "helm"),
        (LOCAL_CONFIG, "true", "flux", "helm"),
    ] {
        let old = [annotated(claim(), key, value)];
        let new = [config_map(json!({}))];
        for flags in [format!("--tool {keeping_tool}"), String::new()] {
            let run = check(&old, &new, &flags).exits_with(0);
            table.add(format!("{key}: {value} {flags}"), run);
        }
        let run = check(&old, &new, &format!("--tool {other_tool}")).exits_with(1);
        assert!(run.stdout.contains("DELETE PersistentVolumeClaim"), "{run}");
    }
    assert_snapshot!(table);

    let lower_case = [annotated(claim(), SYNC_OPTIONS, "prune=false")];
    check(&lower_case, &[], "--tool argocd").exits_with(1);
}

#[test]
fn a_manager_that_shows_the_tool_hides_other_tools_annotations() {
    let entry =
        |manager| json!({"manager": manager, "operation": "Update", "fieldsV1": {"f:spec": {}}});
    for (manager, code) in [("helm", 0), ("kubectl-create", 0), ("argocd-controller", 1)] {
        let metadata = json!({"uid": "1", "managedFields": [entry(manager)]});
        let live = merged(
            &claim(),
            json!({"metadata": metadata, "status": {"phase": "Bound"}}),
        );
        check(
            &[annotated(live, "helm.sh/resource-policy", "keep")],
            &[],
            "",
        )
        .exits_with(code);
    }
}

#[test]
fn only_the_tools_own_annotation_prevents_an_update() {
    let mut table = Table::default();
    for (key, value, skipping_tool) in [
        (ARGO_HOOK, "Skip", "argocd"),
        (ARGO_HOOK, "SyncFail", "argocd"),
        (HELM_HOOK, "test", "argocd"),
        (HELM_HOOK, "pre-install", "helm"),
        (&flux("ssa"), "IfNotPresent", "flux"),
        (&flux("ssa"), "Ignore", "flux"),
        (&flux("reconcile"), "disabled", "flux"),
        (LOCAL_CONFIG, "true", "flux"),
    ] {
        let [old, new] = ["a:1", "a:2"].map(|image| [annotated(job(image), key, value)]);
        for flags in [format!("--tool {skipping_tool}"), String::new()] {
            let run = check(&old, &new, &flags).exits_with(0);
            table.add(format!("{key}: {value} {flags}"), run);
        }
        check(&old, &new, "--tool kubectl").exits_with(1);
    }
    assert_snapshot!(table);
}

#[test]
fn argo_cd_and_flux_read_some_options_from_the_stored_object() {
    for (key, value, tool, code) in [
        (SYNC_OPTIONS, "Force=true", "argocd", 0),
        (ARGO_HOOK, "Skip", "argocd", 1),
        (&flux("force"), "enabled", "flux", 0),
        (&flux("reconcile"), "disabled", "flux", 0),
        (&flux("ssa"), "IfNotPresent", "flux", 1),
    ] {
        let old = annotated(job("a:1"), key, value);
        check(&[old], &[job("a:2")], &format!("--tool {tool}")).exits_with(code);
    }
}

#[test]
fn argo_cds_sync_options_choose_the_write() {
    let namespace = object("v1", "Namespace", json!({}));
    let mut table = Table::default();
    for (object, options, code) in [
        (job("a:1"), "Replace=true", 1),
        (claim(), "Replace=true", 1),
        (claim(), "replace=true", 0),
        (claim(), "Force=true,Replace=true", 1),
        (namespace, "Force=true,Replace=true", 0),
        (crd(), "Force=true,Replace=true", 0),
        (job("a:1"), "Force=true,ServerSideApply=true", 1),
        (
            job("a:1"),
            "Force=true,Replace=true,ServerSideApply=true",
            0,
        ),
    ] {
        let old = annotated(object, SYNC_OPTIONS, options);
        let new = merged(&old, json!({"metadata": {"labels": {"rev": "2"}}}));
        let label = format!("{}: {options}", old["kind"]);
        table.add(
            label,
            check(&[old], &[new], "--tool argocd").exits_with(code),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_unknown_field_is_a_warning_if_the_tool_does_not_validate() {
    let misspelt = deployment(json!({"replica": 3}));
    let unvalidated = annotated(misspelt.clone(), SYNC_OPTIONS, "Validate=false");
    for (new, tool, code) in [
        (&misspelt, "argocd", 1),
        (&unvalidated, "argocd", 0),
        (&unvalidated, "kubectl", 1),
    ] {
        let run = check(&[], from_ref(new), &format!("--tool {tool}")).exits_with(code);
        assert!(run.stdout.contains("spec.replica"), "{run}");
    }
}

#[test]
fn the_only_kustomization_or_application_applies_to_the_other_objects() {
    let group = "kustomize.toolkit.fluxcd.io/v1";
    let forcing = object(group, "Kustomization", json!({"spec": {"force": true}}));
    let second = merged(&forcing, json!({"metadata": {"name": "y"}}));
    for (others, flags, code) in [
        (vec![forcing.clone()], "--tool flux", 0),
        (vec![forcing.clone(), second], "--tool flux", 1),
        (vec![forcing], "", 1),
    ] {
        let [old, new] = ["a:1", "a:2"].map(|image| [others.clone(), vec![job(image)]].concat());
        check(&old, &new, flags).exits_with(code);
    }

    for (options, code) in [(json!(["ServerSideApply=true"]), 1), (json!([]), 0)] {
        let spec = json!({"spec": {"syncPolicy": {"syncOptions": options}}});
        let application = object("argoproj.io/v1alpha1", "Application", spec);
        let old = [application.clone(), deployment(json!({}))];
        let new = [
            application,
            deployment(json!({"strategy": {"type": "Recreate"}})),
        ];
        check(&old, &new, "--tool argocd").exits_with(code);
    }
}

#[test]
fn a_kustomization_drops_local_config_whatever_the_tool() {
    let dir = TestDir::empty();
    for (folder, image) in [("old", "a:1"), ("new", "a:2")] {
        let objects = json!([annotated(job(image), LOCAL_CONFIG, "true"), claim()]);
        dir.write(&format!("{folder}/objects.yaml"), objects.to_string())
            .write(
                &format!("{folder}/kustomization.yaml"),
                "resources: [objects.yaml]",
            );
    }
    dir.run("check --tool kubectl --old old --new new")
        .exits_with(0);
    dir.run("check --tool kubectl --old old/objects.yaml --new new/objects.yaml")
        .exits_with(1);
}

#[test]
fn a_crd_judges_the_objects_beside_it_only_if_the_tool_writes_it() {
    let mut changed = crd();
    changed["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["zone"] =
        json!({"type": "string"});
    let pool = |rest| object("example.com/v1", "Pool", rest);
    for (folder, tool, code) in [
        ("templates", "helm", 0),
        ("crds", "helm", 1),
        ("crds", "flux", 0),
    ] {
        let render = |crd: &Value, pool: Value| {
            format!(
                "---\n# Source: app/{folder}/crd.yaml\n{crd}\n---\n# Source: app/templates/pool.yaml\n{pool}\n"
            )
        };
        let dir = TestDir::empty();
        dir.write("old.yaml", render(&crd(), pool(json!({}))))
            .write("new.yaml", render(&changed, pool(json!({"zone": "a"}))));
        dir.run(&format!(
            "check --tool {tool} --old old.yaml --new new.yaml"
        ))
        .exits_with(code);
    }
}

#[test]
fn only_argo_cd_and_flux_wait_for_a_new_crd() {
    let old = [config_map(json!({}))];
    let new = [
        old[0].clone(),
        crd(),
        object("example.com/v1", "Pool", json!({})),
    ];
    let mut table = Table::default();
    for (flags, code) in [
        ("--tool helm", 1),
        ("--tool kubectl", 0),
        ("--tool argocd", 0),
        ("--tool flux", 0),
        ("", 0),
    ] {
        let run = check(&old, &new, &format!("--quiet {flags}"));
        table.add(flags.into(), run.exits_with(code));
    }
    assert_snapshot!(table);
}

#[test]
fn helm_cannot_read_a_release_with_a_removed_api_version() {
    let [old, new] = ["policy/v1beta1", "policy/v1"]
        .map(|version| [object(version, "PodDisruptionBudget", json!({}))]);
    assert_snapshot!(check(&old, &new, "--tool helm").exits_with(1));
    check(&old, &new, "--tool flux").exits_with(0);
}

#[test]
fn nothing_pairs_if_a_namespace_is_forgotten() {
    let in_namespace = |name| merged(&job("a:1"), json!({"metadata": {"namespace": name}}));
    let (old, new) = ([in_namespace("shop")], [in_namespace("default")]);
    assert_snapshot!(check(&old, &new, "--quiet").exits_with(0));
    check(&old, &new, "--strict").exits_with(1);

    let paired = config_map(json!({}));
    let [old, new] = [old, new].map(|[moved]| [moved, paired.clone()]);
    check(&old, &new, "--strict").exits_with(0);
}

#[test]
fn a_named_field_manager_lets_ownership_be_judged_offline() {
    let rule = json!({"apiGroups": [""], "kinds": ["ConfigMap"], "ownership": [{"path": "data.a", "ownedBy": ["helm"]}]});
    let dir = TestDir::with_rule(rule);
    dir.write("old.yaml", live_config_map("helm", "Apply").to_string())
        .write("new.yaml", config_map(json!({"a": "2"})).to_string());
    dir.check("--field-manager helm").exits_with(0);
    let taken = dir
        .check("--field-manager other --force-conflicts")
        .exits_with(1);
    assert!(!taken.stdout.contains("cannot be judged"), "{taken}");
    assert!(dir.check("").stdout.contains("cannot be judged"));
}

#[test]
fn an_unquoted_letter_is_only_a_warning_if_the_tool_may_read_it_as_text() {
    let mut table = Table::default();
    for (value, flags, code) in [("y", "", 0), ("y", "--tool kubectl", 1), ("true", "", 1)] {
        let dir = TestDir::empty();
        let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\nimmutable: true\n";
        dir.write("new.yaml", format!("{manifest}data: {{answer: {value}}}\n"));
        let run = dir.run(&format!("check --new new.yaml {flags}"));
        table.add(format!("{value} {flags}"), run.exits_with(code));
    }
    assert_snapshot!(table);
}

#[test]
fn the_first_server_side_apply_after_client_side_ones_must_be_valid_by_itself() {
    let old = deployment(json!({"strategy": {"rollingUpdate": {"maxSurge": 1}}}));
    let last_applied = "kubectl.kubernetes.io/last-applied-configuration";
    let fields = json!({
        "f:metadata": {"f:annotations": {format!("f:{last_applied}"): {}}},
        "f:spec": {"f:strategy": {"f:rollingUpdate": {".": {}, "f:maxSurge": {}, "f:maxUnavailable": {}}}},
    });
    let entry =
        json!({"manager": "kubectl-client-side-apply", "operation": "Update", "fieldsV1": fields});
    let live = annotated(old.clone(), last_applied, &old.to_string());
    let live = [merged(
        &live,
        json!({"metadata": {"uid": "1", "managedFields": [entry]}}),
    )];
    let new = deployment(json!({"strategy": {"type": "Recreate"}}));
    let new = [annotated(new, SYNC_OPTIONS, "ServerSideApply=true")];
    check(&live, &new, "--tool kubectl-server-side").exits_with(1);
    check(&live, &new, "--tool flux").exits_with(1);
    // Argo CD takes the fields over before it applies.
    check(&live, &new, "--tool argocd").exits_with(0);
}

#[test]
fn a_variable_that_flux_may_replace_is_only_a_warning() {
    let labelled = json!({"metadata": {"labels": {"cluster": "${CLUSTER}"}}});
    let templated = merged(&deployment(json!({"replicas": "${REPLICAS}"})), labelled);
    let group = "kustomize.toolkit.fluxcd.io/v1";
    let substituting = object(group, "Kustomization", json!({"spec": {"postBuild": {}}}));
    let alone = [templated.clone()];
    assert_snapshot!(check(&[], &alone, "--tool flux").exits_with(0));
    check(&[], &[templated, substituting], "").exits_with(0);
    check(&[], &alone, "").exits_with(1);
    check(
        &[],
        &[deployment(json!({"replicas": "two"}))],
        "--tool flux",
    )
    .exits_with(1);
}

#[test]
fn kubectl_may_run_under_the_name_that_has_applied_the_object() {
    let live = merged(&live_config_map("ci", "Apply"), json!({"immutable": true}));
    let without_c = config_map(json!({"a": "1", "b": "edited"}));
    let mut table = Table::default();
    for (flags, code) in [
        ("--tool kubectl-server-side", 1),
        ("--tool kubectl-server-side --field-manager ci", 1),
        ("--tool kubectl-server-side --field-manager kubectl", 0),
        ("--tool flux", 0),
    ] {
        let run = check(from_ref(&live), from_ref(&without_c), flags);
        table.add(flags.into(), run.exits_with(code));
    }
    assert_snapshot!(table);
}

#[test]
fn kubectl_writes_in_the_order_of_the_files() {
    let mut changed = crd();
    changed["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["zone"] =
        json!({"type": "string"});
    let old = [crd()];
    let pool = object("example.com/v1", "Pool", json!({"zone": "a"}));
    let namespace = object("v1", "Namespace", json!({}));
    let inside = merged(
        &config_map(json!({})),
        json!({"metadata": {"namespace": "x"}}),
    );
    let early = [
        pool.clone(),
        inside.clone(),
        changed.clone(),
        namespace.clone(),
    ];
    assert_snapshot!(check(&old, &early, "--tool kubectl --quiet").exits_with(1));
    check(&old, &early, "--tool flux --strict").exits_with(0);
    check(
        &old,
        &[changed, namespace, pool, inside],
        "--tool kubectl --strict",
    )
    .exits_with(0);
}

#[test]
fn only_argo_cd_and_flux_wait_for_a_new_version_of_a_crd() {
    let mut changed = crd();
    let v1 = changed["spec"]["versions"][0].clone();
    changed["spec"]["versions"] = json!([v1, merged(&v1, json!({"name": "v2", "storage": false}))]);
    let new = [changed, object("example.com/v2", "Pool", json!({}))];
    for (tool, code) in [("kubectl", 1), ("helm", 1), ("argocd", 0), ("flux", 0)] {
        let run = check(&[crd()], &new, &format!("--tool {tool}")).exits_with(code);
        assert_eq!(
            run.stdout.contains("does not serve v2 yet"),
            code == 1,
            "{run}"
        );
    }
}

#[test]
fn a_crd_among_the_other_objects_is_the_stored_one() {
    let mut changed = crd();
    changed["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = json!({});
    let stored = json!([crd(), object("example.com/v1", "Pool", json!({"size": 1}))]);
    let dir = TestDir::empty();
    dir.write("objects.yaml", stored.to_string())
        .write("new.yaml", changed.to_string());
    let run = dir
        .run("check --new new.yaml --objects objects.yaml")
        .exits_with(1);
    assert!(run.stdout.contains("--allow-data-loss"), "{run}");
}

#[test]
fn a_manifest_that_is_too_large_for_kubectls_annotation_depends_on_the_tool() {
    let large = [config_map(json!({"a": "x".repeat(270_000)}))];
    for (flags, code) in [
        ("--tool kubectl", 1),
        ("--tool helm-client-side", 0),
        ("", 1),
    ] {
        let run = check(&[], &large, flags).exits_with(code);
        assert_eq!(run.stdout.contains("--tool"), flags.is_empty(), "{run}");
    }
}

#[test]
fn helm_deletes_only_what_may_be_in_the_release() {
    let live = |object: Value, manager| {
        let entry = json!({"manager": manager, "operation": "Apply", "fieldsV1": {"f:spec": {}}});
        let metadata = json!({"uid": "1", "managedFields": [entry]});
        [merged(
            &object,
            json!({"metadata": metadata, "status": {"phase": "Bound"}}),
        )]
    };
    check(&live(claim(), "helm"), &[], "--tool helm").exits_with(1);
    let foreign = check(&live(claim(), "other"), &[], "--tool helm").exits_with(0);
    assert!(
        foreign.stderr.contains("not in the Helm release"),
        "{foreign}"
    );
    // Only a CRD from crds/ lacks the release's annotations.
    check(&live(crd(), "helm"), &[], "").exits_with(0);
    // Helm does not adopt it either, even if only the field manager names Helm.
    check(&live(claim(), "other"), &[claim()], "--field-manager helm").exits_with(1);

    let dir = TestDir::empty();
    let in_crds = format!("# Source: app/crds/pool.yaml\n{}\n---\n", crd());
    dir.write("plain.yaml", json!([crd(), job("a:1")]).to_string())
        .write("same.yaml", format!("{in_crds}{}", job("a:1")))
        .write("changed.yaml", format!("{in_crds}{}", job("a:2")))
        .write("dropped.yaml", job("a:1").to_string());
    for (arguments, code) in [
        ("--tool helm --old plain.yaml --new same.yaml", 0),
        ("--tool helm --old same.yaml --new changed.yaml", 1),
        ("--tool helm --old same.yaml --new dropped.yaml", 0),
        ("--old same.yaml --new dropped.yaml", 1),
    ] {
        dir.run(&format!("check {arguments}")).exits_with(code);
    }
}

#[test]
fn a_template_that_becomes_a_hook_is_deleted_after_it_has_run() {
    let old = config_map(json!({}));
    let hook = annotated(old.clone(), HELM_HOOK, "pre-upgrade");
    assert_snapshot!(check(from_ref(&old), from_ref(&hook), "--tool helm").exits_with(0));
    let kept = annotated(hook, "helm.sh/resource-policy", "keep");
    check(&[old], &[kept], "--tool helm --strict").exits_with(0);
}

#[test]
fn an_upgrade_hook_is_validated_unless_helm_is_known_to_install() {
    let hook = [annotated(
        deployment(json!({"replica": 1})),
        HELM_HOOK,
        "pre-upgrade",
    )];
    check(&[], &hook, "").exits_with(1);
    check(&[], &hook, "--tool helm").exits_with(0);
}

#[test]
fn kubectl_cannot_apply_an_object_without_a_name() {
    let nameless =
        [json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "a-"}})];
    for (flags, code) in [
        ("--tool kubectl", 1),
        ("--tool kubectl-server-side", 1),
        ("--tool argocd", 0),
        ("", 0),
    ] {
        let run = check(&[], &nameless, flags).exits_with(code);
        assert_eq!(run.stdout.contains("kubectl create"), code == 1, "{run}");
    }
}

#[test]
fn a_helm_hook_must_not_come_before_its_service_account() {
    let pod = json!({"serviceAccountName": "x", "restartPolicy": "Never", "containers": [{"name": "c", "image": "a:1"}]});
    let job = object(
        "batch/v1",
        "Job",
        json!({"spec": {"template": {"spec": pod}}}),
    );
    let hook = |object: &Value, event| annotated(object.clone(), HELM_HOOK, event);
    let account = object("v1", "ServiceAccount", json!({}));
    let other = config_map(json!({}));
    for (job, account, is_stored, code) in [
        (hook(&job, "pre-upgrade"), account.clone(), false, 1),
        (
            hook(&job, "pre-upgrade"),
            hook(&account, "post-upgrade"),
            false,
            1,
        ),
        (hook(&job, "pre-upgrade"), account.clone(), true, 0),
        (
            hook(&job, "pre-upgrade"),
            hook(&account, "pre-upgrade"),
            false,
            0,
        ),
        (hook(&job, "post-upgrade"), account.clone(), false, 0),
        (job.clone(), hook(&account, "post-upgrade"), false, 0),
    ] {
        let mut old = vec![other.clone()];
        old.extend(is_stored.then(|| account.clone()));
        let new = [other.clone(), account, job];
        let run = check(&old, &new, "--tool helm --strict").exits_with(code);
        assert_eq!(
            run.stdout.contains("is created only later"),
            code == 1,
            "{run}"
        );
    }
}

#[test]
fn a_new_node_port_outside_the_default_range_is_a_warning() {
    let service = |port: u16| {
        let spec = json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]});
        [object("v1", "Service", json!({"spec": spec}))]
    };
    for (old, new, is_warned) in [
        (30000, 8080, true),
        (30000, 32768, true),
        (8080, 8080, false),
        (30000, 32767, false),
    ] {
        let run = check(&service(old), &service(new), "").exits_with(0);
        assert_eq!(
            run.stdout.contains("outside 30000-32767"),
            is_warned,
            "{run}"
        );
    }
}
