//! Subresources, conflicts, collections, and the everyday examples.

mod helm;
mod production;

use field_guard_e2e::command::manifest;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::objects::{deployment, object, widget};
use crate::stage::{Scenario, Stage, WITH_CRDS};

pub const ALL: &[Scenario] = &[
    ("kubectl scale", scale),
    (
        "a status write, a stale PUT and deleting a collection",
        widgets,
    ),
    ("frozen labels", frozen_labels),
    ("grow-only storage", storage),
    ("protect production", production::scenario),
    ("a state machine", change_requests),
    ("replicas that the autoscaler owns", autoscaled),
    (
        "an unforced apply conflicts with the autoscaler",
        autoscaled_conflict,
    ),
];

fn subresource_policies() -> Vec<Value> {
    let settings = files::yaml(include_str!("subresources.yaml"));
    manifest("subresources", &settings, WITH_CRDS)
}

fn scale(stage: &Stage) {
    // Applied, not created: even with no webhook, a scale that changes nothing makes the API server
    // rewrite the entry of a manager that owns the count through an Update.
    stage
        .person
        .send("apply --server-side", &deployment("fixed", "app:1"))
        .succeeds();
    stage.under(&subresource_policies(), || {
        let to = |count: u8| format!("scale deployment fixed --replicas={count}");
        stage.assert_writes_nothing("deployment fixed", || {
            stage
                .person
                .run(&to(0))
                .is_denied("spec.replicas is create-only: cannot change 2 to 0");
            stage.person.run(&to(2)).succeeds_silently();
            for count in [0, 5] {
                stage
                    .admin
                    .as_user("scaler")
                    .run(&to(count))
                    .warns("(reverted)");
            }
        });
    });
}

fn widgets(stage: &Stage) {
    let person = &stage.person;
    for name in ["kept-1", "spare-1"] {
        person.send("create", &widget(name)).succeeds();
    }
    stage.under(&subresource_policies(), || {
        let mut stale = person.get("widget kept-1");
        person
            .run("scale widget kept-1 --replicas=3")
            .succeeds_silently();
        person
            .run("scale widget kept-1 --replicas=1")
            .is_denied("spec.size is restricted: cannot change 3 to 1");

        let status = |patch: Value| person.patch("widget kept-1 --subresource=status", &patch);
        status(json!({"status": {"address": "a"}, "spec": {"disk": "ignored"}}))
            .succeeds_silently();
        status(json!({"status": {"address": "b"}})).is_denied("status.address");
        assert_eq!(
            person.get("widget kept-1")["spec"],
            json!({"size": 3, "disk": "a"})
        );

        stale["spec"]["disk"] = json!("b");
        let outcome = person.send("replace --v=6", &stale);
        assert!(
            !outcome.succeeded && outcome.stderr.contains("409 Conflict"),
            "{outcome:?}"
        );

        let collection = "delete --raw /apis/example.com/v1/namespaces/dev/widgets";
        person
            .run(&format!("{collection}?fieldSelector=metadata.name=spare-1"))
            .succeeds_silently();
        person
            .run(collection)
            .is_denied("kept-widgets: this object is protected");
        assert_eq!(
            person.run("get widgets --output=name").stdout,
            "widget.example.com/kept-1\n"
        );
    });
}

fn frozen_labels(stage: &Stage) {
    let owner = |owner: &str| json!({"metadata": {"labels": {"example.com/owner": owner}}});
    stage.under_example("frozen-labels", || {
        stage
            .person
            .patch("namespace dev", &owner("a"))
            .succeeds_silently();
        stage
            .person
            .patch("namespace dev", &owner("b"))
            .is_denied("example.com/owner");
        stage
            .person
            .patch("namespace dev --subresource=status", &owner("b"))
            .is_denied("example.com/owner");
        let mut glass = owner("b");
        glass["metadata"]["annotations"] = json!({"example.com/break-glass": "INC-1"});
        stage
            .person
            .patch("namespace dev", &glass)
            .is_denied("example.com/owner");
        stage
            .person
            .patch("namespace dev --as-group=sre", &glass)
            .warns("(admitted)");
    });
}

fn storage(stage: &Stage) {
    // The API server lets only a bound claim change its size, and shrink to above its capacity.
    let size = |size: &str| json!({"resources": {"requests": {"storage": size}}});
    let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "c"}, "provisioner": "p", "allowVolumeExpansion": true});
    let mut claim = object("v1", "PersistentVolumeClaim", "data", size("1Gi"));
    claim["spec"]["accessModes"] = json!(["ReadWriteOnce"]);
    claim["spec"]["storageClassName"] = json!("c");
    stage.admin.send("create", &class).succeeds();
    stage.admin.send("create", &claim).succeeds();
    let bound = json!({"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}});
    stage
        .admin
        .patch("pvc data --subresource=status", &bound)
        .succeeds();
    stage.under_example("grow-only-storage", || {
        stage
            .person
            .patch("pvc data", &json!({"spec": size("10Gi")}))
            .succeeds_silently();
        stage
            .person
            .patch("pvc data", &json!({"spec": size("9Gi")}))
            .is_denied("it may only increase");
    });
}

fn change_requests(stage: &Stage) {
    let person = &stage.person;
    let create = |spec: Value| {
        let request = object("example.com/v1", "ChangeRequest", "move", spec);
        person.send("create", &request)
    };
    let change_with = |flags: &str, spec: Value| {
        person.patch(
            &format!("changerequest move {flags}"),
            &json!({"spec": spec}),
        )
    };
    let change = |spec| change_with("", spec);
    let change_as_approver = |spec| change_with("--as-group=approvers", spec);
    stage.under_example("change-requests", || {
        create(json!({"phase": "Approved"})).is_denied("Create it as a Draft.");
        create(json!({"plan": "a"})).succeeds_silently();
        change(json!({"phase": "Done"})).is_denied(r#"it may go to "Review" or "Dropped""#);
        change(json!({"phase": "Review", "plan": "b"})).succeeds_silently();
        change(json!({"phase": "Approved"})).is_denied("Only approvers can approve.");
        change_as_approver(json!({"phase": "Approved", "plan": "c"})).is_denied("spec.plan");
        change_as_approver(json!({"phase": "Approved"})).succeeds_silently();
        change(json!({"phase": "Done"})).succeeds_silently();
        change(json!({"phase": null})).is_denied("spec.phase");
        person
            .run("label changerequest move archived=true")
            .succeeds_silently();
    });
}

fn autoscaled(stage: &Stage) {
    stage.under_example("autoscaled-replicas", || {
        let deploy = |image| stage.person.send("apply", &deployment("web", image));
        deploy("app:1").succeeds_silently();
        let as_autoscaler =
            "deployment web --subresource=scale --field-manager=kube-controller-manager";
        stage
            .admin
            .patch(as_autoscaler, &json!({"spec": {"replicas": 7}}))
            .succeeds_silently();
        deploy("app:2").warns(r#"spec.replicas is owned by "kube-controller-manager""#);
        let spec = &stage.admin.get("deployment web")["spec"];
        assert_eq!(
            (
                &spec["replicas"],
                &spec["template"]["spec"]["containers"][0]["image"]
            ),
            (&json!(7), &json!("app:2"))
        );
        stage.assert_writes_nothing("deployment web", || deploy("app:2").warns("(reverted)"));
    });
}

fn autoscaled_conflict(stage: &Stage) {
    let apply = |flags: &str| {
        let command = format!("apply --server-side --field-manager=helm {flags}");
        stage.person.send(&command, &deployment("chart", "app:1"))
    };
    apply("").succeeds();
    let as_autoscaler =
        "deployment chart --subresource=scale --field-manager=kube-controller-manager";
    stage
        .admin
        .patch(as_autoscaler, &json!({"spec": {"replicas": 7}}))
        .succeeds();

    let policies = stage.example("autoscaled-replicas");
    // With nothing to answer, an apply that got as far as a webhook would fail in other words.
    stage.during_outage(&policies, || {
        let outcome = apply("");
        let is_conflict = outcome
            .stderr
            .contains(r#"conflict with "kube-controller-manager""#);
        assert!(!outcome.succeeded && is_conflict, "{outcome:#?}");
        apply("--force-conflicts").fails_to_call();
    });
    stage.under(&policies, || apply("--force-conflicts").warns("(reverted)"));
    assert_eq!(stage.admin.get("deployment chart")["spec"]["replicas"], 7);
}
