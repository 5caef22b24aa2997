//! `check` with no POLICY, and `--server-rules`. The cluster tests hold each rule against the server.

use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::{Desk, Run};

const BARE: &str = "check --old old.yaml --new new.yaml";

fn desk_with(old: &Value, new: &Value) -> Desk {
    let desk = Desk::empty();
    desk.put("old.yaml", old.to_string())
        .put("new.yaml", new.to_string());
    desk
}

fn bare(old: Value, new: Value) -> Run {
    desk_with(&old, &new).run(BARE)
}

pub fn object(api_version: &str, kind: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"]) = (api_version.into(), kind.into());
    rest["metadata"]["name"] = "x".into();
    rest
}

pub fn job(image: &str) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "c", "image": image}]});
    object(
        "batch/v1",
        "Job",
        json!({"spec": {"template": {"spec": pod}}}),
    )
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

pub fn policy_for_jobs(desk: &Desk, mut rule: Value) {
    (rule["name"], rule["apiGroups"], rule["kinds"]) =
        ("ours".into(), "batch".into(), "Job".into());
    desk.put("policy.yaml", json!({"rules": [rule]}).to_string());
}

fn upgrade_to(version: &str) -> Run {
    let folder = "@/examples/upgrade";
    Desk::empty().run(&format!(
        "check --old {folder}/shop-1.0.yaml --new {folder}/shop-{version}.yaml"
    ))
}

#[test]
fn the_readme_shows_what_an_upgrade_that_would_die_half_way_prints() {
    let run = upgrade_to("2.0").gives(1, &["4 requests: 1 admitted, 3 denied", "--cascade=orphan"]);
    let printed = run.stdout.replace(
        &format!("{}/examples/upgrade/", files::root().display()),
        "",
    );
    assert!(files::read("README.md").contains(&printed), "{printed}");
}

#[test]
fn a_harmless_upgrade_passes() {
    let run = upgrade_to("1.1").gives(0, &["4 requests: 4 admitted"]);
    assert!(!run.stdout.contains("note"), "{run:?}");
}

#[test]
fn a_refusal_is_a_422_with_the_field_both_values_and_a_remedy() {
    let report = desk_with(&job("a:1"), &job("a:2"))
        .run(&format!("{BARE} -o json"))
        .gives(1, &[])
        .json();
    let result = &report["results"][0];
    assert_eq!(
        (&result["verdict"], &result["code"]),
        (&json!("deny"), &json!(422))
    );
    let violation = &result["violations"][0];
    assert_eq!(violation["path"], "spec.template.spec.containers[0].image");
    assert!(
        violation["text"]
            .as_str()
            .unwrap()
            .ends_with(r#""a:1" to "a:2""#)
    );
    assert!(
        violation["remedy"]
            .as_str()
            .unwrap()
            .starts_with("Delete the Job")
    );
}

#[test]
fn a_refusal_does_not_say_how_to_edit_settings_that_nobody_can() {
    let run = bare(claim("2Gi"), claim("1Gi")).gives(1, &["(it may only increase)\n"]);
    assert!(!run.stdout.contains("in allow"), "{run:?}");
}

#[test]
fn a_policy_alone_decides_unless_the_servers_rules_are_asked_for() {
    let desk = desk_with(&job("a:1"), &job("a:2"));
    policy_for_jobs(&desk, json!({"createOnly": "spec.backoffLimit"}));
    desk.check("").gives(0, &[]);
    desk.check("--server-rules").gives(1, &["job-template"]);
    policy_for_jobs(&desk, json!({"createOnly": "spec"}));
    desk.check("--server-rules")
        .gives(1, &["job-template: ", "ours: "]);
}

#[test]
fn the_server_judges_what_a_revert_leaves() {
    let desk = desk_with(&job("a:1"), &job("a:2"));
    policy_for_jobs(
        &desk,
        json!({"createOnly": "spec.template", "action": "revert"}),
    );
    desk.check("--server-rules").gives(0, &["1 reverted"]);
}

#[test]
fn what_is_assumed_of_a_claim_is_said_until_the_files_show_it() {
    let desk = desk_with(&claim("1Gi"), &claim("2Gi"));
    desk.run(BARE)
        .gives(0, &["taken to be bound", "taken to allow expansion"]);

    let class = |can_expand: bool| {
        let rest = json!({"provisioner": "p", "allowVolumeExpansion": can_expand});
        let mut class = object("storage.k8s.io/v1", "StorageClass", rest);
        class["metadata"]["name"] = "fast".into();
        class.to_string()
    };
    let with_class = format!("{BARE} --objects class.yaml");
    desk.put("class.yaml", class(false))
        .run(&with_class)
        .gives(1, &["claim-expansion"]);
    let bound = json!({"phase": "Bound", "capacity": {"storage": "1Gi"}});
    desk.put("old.yaml", live(claim("1Gi"), bound).to_string());
    let run = desk
        .put("class.yaml", class(true))
        .run(&with_class)
        .gives(0, &[]);
    assert!(!run.stdout.contains("note"), "{run:?}");
}

#[test]
fn a_live_claims_status_decides_how_it_may_be_resized() {
    let pending = live(claim("1Gi"), json!({"phase": "Pending"}));
    bare(pending, claim("2Gi")).gives(1, &["claim-size"]);
    let never_grew = live(
        claim("9Gi"),
        json!({"phase": "Bound", "capacity": {"storage": "1Gi"}}),
    );
    bare(never_grew.clone(), claim("2Gi")).gives(0, &[]);
    bare(never_grew, claim("1Gi")).gives(1, &["claim-size"]);
}

#[test]
fn a_suspended_job_can_be_steered_only_until_it_has_started() {
    let mut old = job("a:1");
    old["spec"]["suspend"] = true.into();
    let mut new = old.clone();
    new["spec"]["template"]["spec"]["nodeSelector"] = json!({"disk": "ssd"});
    bare(old.clone(), new.clone()).gives(0, &["taken never to have started"]);
    bare(live(old, json!({"startTime": "2026-01-01T00:00:00Z"})), new).gives(1, &["job-template"]);
}

#[test]
fn an_allocated_address_may_be_written_out_but_not_given_up() {
    let plain = || service(json!({"ports": [{"port": 80}]}));
    let at = |address: &str| service(json!({"ports": [{"port": 80}], "clusterIP": address}));
    bare(plain(), at("10.0.0.9")).gives(0, &["taken to be the one that it was allocated"]);
    bare(plain(), at("None")).gives(1, &["service-address"]);
    bare(at("10.0.0.8"), at("10.0.0.9")).gives(1, &["service-address"]);
    bare(at("10.0.0.8"), plain()).gives(0, &[]);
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
    let run = bare(secret("hello"), secret("world")).gives(1, &["data.k", "<redacted>"]);
    assert!(
        ["hello", "aGVsbG8"]
            .iter()
            .all(|it| !run.stdout.contains(it)),
        "{run:?}"
    );
}

#[test]
fn a_changed_object_whose_rules_are_not_known_gets_a_note() {
    let of =
        |api_version, kind, size: u8| object(api_version, kind, json!({"spec": {"size": size}}));
    for (api_version, kind, why) in [
        ("example.com/v1", "Widget", "give its CRD with --crd"),
        (
            "apps/v1beta1",
            "Deployment",
            "this version of the kind is not known",
        ),
        ("apps/v1", "Deploymint", "Kubernetes has no such kind"),
    ] {
        bare(of(api_version, kind, 1), of(api_version, kind, 2))
            .gives(0, &["were not checked", why]);
        let same = bare(of(api_version, kind, 1), of(api_version, kind, 1)).gives(0, &[]);
        assert!(!same.stdout.contains("note"), "{same:?}");
    }
}

#[test]
fn a_recorded_write_to_a_subresource_is_not_held_to_the_objects_rules() {
    let request = json!({
        "operation": "UPDATE",
        "kind": {"group": "batch", "version": "v1", "kind": "Job"},
        "subResource": "status",
        "oldObject": job("a:1"),
        "object": job("a:2"),
    });
    let desk = Desk::empty();
    desk.put("review.json", request.to_string());
    desk.run("check --request review.json")
        .gives(0, &["were not checked", "\"status\""]);
}

#[test]
fn every_rule_file_that_can_be_installed_lints_clean() {
    let mut installable = files::list("crates/apiserver/rules", "yaml");
    installable.retain(|it| !it.ends_with("offline.yaml"));
    assert!(!installable.is_empty());
    for file in installable {
        let path = files::root().join(file);
        let run = Desk::empty()
            .run(&format!("lint {}", path.display()))
            .gives(0, &["No findings."]);
        assert_eq!(run.stderr, "");
    }
}
