//! The API server's own rules: `check` with no POLICY, and `--server-rules`.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir, job, merged, object};

const WITHOUT_POLICY: &str = "check --old old.yaml --new new.yaml";

fn dir_with(old: &Value, new: &Value) -> TestDir {
    let dir = TestDir::empty();
    dir.write("old.yaml", old.to_string())
        .write("new.yaml", new.to_string());
    dir
}

fn check_without_policy(old: Value, new: Value) -> Run {
    dir_with(&old, &new).run(WITHOUT_POLICY)
}

fn claim(size: &str) -> Value {
    let spec = json!({"storageClassName": "fast", "resources": {"requests": {"storage": size}}});
    object("v1", "PersistentVolumeClaim", json!({"spec": spec}))
}

fn live(mut object: Value, status: Value) -> Value {
    (object["metadata"]["uid"], object["status"]) = ("u".into(), status);
    object
}

fn service(spec: Value) -> Value {
    object("v1", "Service", json!({"spec": spec}))
}

/// Writes `policy.yaml` with one rule for Jobs.
pub fn policy_for_jobs(dir: &TestDir, mut rule: Value) {
    (rule["name"], rule["apiGroups"], rule["kinds"]) =
        ("ours".into(), "batch".into(), "Job".into());
    dir.write("policy.yaml", json!({"rules": [rule]}).to_string());
}

fn upgrade_to(version: &str) -> Run {
    let folder = "@/examples/upgrade";
    TestDir::empty().run(&format!(
        "check --old {folder}/shop-1.0.yaml --new {folder}/shop-{version}.yaml"
    ))
}

#[test]
fn the_manual_shows_the_output_for_a_failing_upgrade() {
    let run = upgrade_to("2.0").exits_with(1);
    let printed = run.stdout.replace(
        &format!("{}/examples/upgrade/", files::root().display()),
        "",
    );
    assert!(files::read("README.md").contains(&printed), "{printed}");
}

#[test]
fn a_harmless_upgrade_passes() {
    assert_snapshot!(upgrade_to("1.1"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Service default/shop-web ([ROOT]/examples/upgrade/shop-1.1.yaml:3)
    admitted UPDATE Deployment default/shop-web ([ROOT]/examples/upgrade/shop-1.1.yaml:18)
    admitted UPDATE StatefulSet default/shop-db ([ROOT]/examples/upgrade/shop-1.1.yaml:38)
    admitted UPDATE Job default/shop-seed ([ROOT]/examples/upgrade/shop-1.1.yaml:68)
    4 requests: 4 admitted
    ");
}

#[test]
fn a_refusal_is_a_422_with_the_field_both_values_and_a_remedy() {
    let report = dir_with(&job("a:1"), &job("a:2"))
        .run(&format!("{WITHOUT_POLICY} -o json"))
        .exits_with(1)
        .json();
    let result = &report["results"][0];
    assert_eq!(
        (&result["verdict"], &result["code"]),
        (&json!("deny"), &json!(422))
    );
    let violation = &result["violations"][0];
    assert_eq!(violation["path"], "spec.template.spec.containers[0].image");
    assert_snapshot!(violation["text"].as_str().unwrap(), @r#"spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2""#);
    assert_snapshot!(violation["remedy"].as_str().unwrap(), @"Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.");
}

#[test]
fn a_server_denial_does_not_suggest_editing_settings() {
    assert_snapshot!(check_without_policy(claim("2Gi"), claim("1Gi")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE PersistentVolumeClaim default/x (new.yaml:1)
      deny: claim-size: spec.resources.requests.storage is restricted: cannot change "2Gi" to "1Gi" (it may only increase)
      remedy: Only a bound claim can be resized, and no volume shrinks. Create another claim, and copy the data.
      note: the claim is assumed to be bound, and to have the size and attributes that it asked for
    1 request: 1 denied
    "#);
}

#[test]
fn a_policy_alone_decides_unless_the_servers_rules_are_asked_for() {
    let dir = dir_with(&job("a:1"), &job("a:2"));
    policy_for_jobs(&dir, json!({"createOnly": "spec.backoffLimit"}));
    dir.check("").exits_with(0);
    assert_snapshot!(dir.check("--server-rules"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: job-template: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
      remedy: Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.
    1 request: 1 denied
    "#);
    policy_for_jobs(&dir, json!({"createOnly": "spec"}));
    assert_snapshot!(dir.check("--server-rules"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: job-template: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
      remedy: Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.
      deny: ours: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
    1 request: 1 denied
    "#);
}

#[test]
fn the_server_judges_what_a_revert_leaves() {
    let dir = dir_with(&job("a:1"), &job("a:2"));
    policy_for_jobs(
        &dir,
        json!({"createOnly": "spec.template", "action": "revert"}),
    );
    assert_snapshot!(dir.check("--server-rules"), @r#"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Job default/x (new.yaml:1)
      revert: ours: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
        puts back spec.template.spec.containers[0].image: "a:1"
    1 request: 1 reverted
    "#);
}

#[test]
fn assumptions_about_a_claim_get_notes_until_the_files_settle_them() {
    let dir = dir_with(&claim("1Gi"), &claim("2Gi"));
    assert_snapshot!(dir.run(WITHOUT_POLICY), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE PersistentVolumeClaim default/x (new.yaml:1)
      note: the claim is assumed to be bound, and to have the size and attributes that it asked for
      note: the claim's StorageClass is assumed to allow expansion; to be sure, pass it with --objects
    1 request: 1 admitted
    ");

    let class = |can_expand: bool| {
        let rest = json!({"provisioner": "p", "allowVolumeExpansion": can_expand});
        let mut class = object("storage.k8s.io/v1", "StorageClass", rest);
        class["metadata"]["name"] = "fast".into();
        class.to_string()
    };
    let with_class = format!("{WITHOUT_POLICY} --objects class.yaml");
    let run = dir.write("class.yaml", class(false)).run(&with_class);
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE PersistentVolumeClaim default/x (new.yaml:1)
      deny: claim-expansion: spec.resources.requests.storage is create-only: cannot change "1Gi" to "2Gi"
      remedy: Its StorageClass does not allow expansion, or it has none. Set allowVolumeExpansion on the class first, if the driver can do it. Otherwise create another claim, and copy the data.
      note: the claim is assumed to be bound, and to have the size and attributes that it asked for
    1 request: 1 denied
    "#);
    let bound = json!({"phase": "Bound", "capacity": {"storage": "1Gi"}});
    dir.write("old.yaml", live(claim("1Gi"), bound).to_string());
    let run = dir.write("class.yaml", class(true)).run(&with_class);
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE PersistentVolumeClaim default/x (new.yaml:1)
    1 request: 1 admitted
    ");
}

#[test]
fn a_live_claims_status_decides_how_it_may_be_resized() {
    let pending = live(claim("1Gi"), json!({"phase": "Pending"}));
    assert_snapshot!(check_without_policy(pending, claim("2Gi")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE PersistentVolumeClaim default/x (new.yaml:1)
      deny: claim-size: spec.resources.requests.storage is create-only: cannot change "1Gi" to "2Gi"
      remedy: Only a bound claim can be resized, and no volume shrinks. Create another claim, and copy the data.
      note: the claim's StorageClass is assumed to allow expansion; to be sure, pass it with --objects
    1 request: 1 denied
    "#);
    let never_grew = live(
        claim("9Gi"),
        json!({"phase": "Bound", "capacity": {"storage": "1Gi"}}),
    );
    check_without_policy(never_grew.clone(), claim("2Gi")).exits_with(0);
    assert_snapshot!(check_without_policy(never_grew, claim("1Gi")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE PersistentVolumeClaim default/x (new.yaml:1)
      deny: claim-size: spec.resources.requests.storage is restricted: cannot change "9Gi" to "1Gi" (it may only increase)
      remedy: Only a bound claim can be resized, and no volume shrinks. Create another claim, and copy the data.
    1 request: 1 denied
    "#);
}

#[test]
fn a_bound_claim_grows_only_with_a_class_that_allows_it() {
    let class = json!({"provisioner": "p", "allowVolumeExpansion": false});
    let class = object("storage.k8s.io/v1", "StorageClass", class);
    let mut table = Table::default();
    for annotation in [None, Some("x"), Some("unknown")] {
        let [old, new] = ["1Gi", "2Gi"].map(|size| {
            let patch = json!({
                "metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": annotation}},
                "spec": {"storageClassName": null},
            });
            merged(&claim(size), patch)
        });
        let bound = json!({"phase": "Bound", "capacity": {"storage": "1Gi"}});
        let run = dir_with(&live(old, bound), &new)
            .write("class.yaml", class.to_string())
            .run(&format!("{WITHOUT_POLICY} --objects class.yaml"));
        table.add(format!("the class annotation is {annotation:?}"), run);
    }
    assert_snapshot!(table);
}

#[test]
fn another_spelling_of_a_quantity_is_no_change() {
    let with_size = |size: Value| {
        let claim =
            json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
        let volume = json!({"name": "v", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}});
        merged(
            &job("a:1"),
            json!({"spec": {"template": {"spec": {"volumes": [volume]}}}}),
        )
    };
    check_without_policy(with_size("1Gi".into()), with_size((1 << 30).into())).exits_with(0);
    check_without_policy(with_size("1Gi".into()), with_size("1G".into())).exits_with(1);
}

#[test]
fn an_allocated_cluster_ip_may_be_written_out_but_not_changed() {
    let plain = || service(json!({"ports": [{"port": 80}]}));
    let at = |address: &str| service(json!({"ports": [{"port": 80}], "clusterIP": address}));
    assert_snapshot!(check_without_policy(plain(), at("10.0.0.9")), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Service default/x (new.yaml:1)
      note: the address or health check port that the Service now names is assumed to be the one that it was allocated; any other is refused
    1 request: 1 admitted
    ");
    assert_snapshot!(check_without_policy(plain(), at("None")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Service default/x (new.yaml:1)
      deny: service-address: spec.clusterIP is create-only: cannot set it to "None"
      remedy: Delete the Service and apply it again. It gets a new address, and a new load balancer if it has one.
    1 request: 1 denied
    "#);
    assert_snapshot!(check_without_policy(at("10.0.0.8"), at("10.0.0.9")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Service default/x (new.yaml:1)
      deny: service-address: spec.clusterIP is restricted: cannot change "10.0.0.8" to "10.0.0.9" (it may only be set or be unset)
      remedy: Delete the Service and apply it again. It gets a new address, and a new load balancer if it has one.
    1 request: 1 denied
    "#);
    check_without_policy(at("10.0.0.8"), plain()).exits_with(0);
}

#[test]
fn a_secrets_values_are_never_printed() {
    let secret = |text| {
        object(
            "v1",
            "Secret",
            json!({"immutable": true, "stringData": {"k": text}}),
        )
    };
    let run = check_without_policy(secret("hello"), secret("world"));
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret default/x (new.yaml:1)
      deny: immutable-secret: data.k is create-only: cannot change <redacted> to <redacted>
      remedy: Give the new Secret another name. Or delete this one, apply it again, and restart its Pods.
    1 request: 1 denied
    ");
    assert!(
        ["hello", "aGVsbG8"]
            .iter()
            .all(|value| !run.stdout.contains(value)),
        "{run:?}"
    );
}

#[test]
fn a_changed_object_whose_rules_are_not_known_gets_a_note() {
    let widget = |size: u8| object("example.com/v1", "Widget", json!({"spec": {"size": size}}));
    assert_snapshot!(check_without_policy(widget(1), widget(2)), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget x (new.yaml:1)
      note: the API server's own rules were not checked: pass its CRD with --crd
    1 request: 1 admitted
    ");
    let same = check_without_policy(widget(1), widget(1)).exits_with(0);
    assert!(!same.stdout.contains("note"), "{same:?}");
}

#[test]
fn a_recorded_subresource_request_skips_the_objects_rules() {
    let request = json!({
        "operation": "UPDATE",
        "kind": {"group": "batch", "version": "v1", "kind": "Job"},
        "subResource": "status",
        "oldObject": job("a:1"),
        "object": job("a:2"),
    });
    let dir = TestDir::empty();
    dir.write("review.json", request.to_string());
    assert_snapshot!(dir.run("check --request review.json"), @r#"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Job x (review.json:1)
      note: the API server's own rules were not checked: the rules for the subresource "status" are not known
    1 request: 1 admitted
    "#);
}
