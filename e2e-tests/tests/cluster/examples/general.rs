//! The examples that are not tied to one operator.

use serde_json::{Value, json};

use crate::objects::{broken_glass, deployment, object};
use crate::test_cluster::TestCluster;

/// An owner label can be set once. Changing it takes the SRE group and a break-glass annotation.
pub fn frozen_labels(cluster: &TestCluster) {
    let owner = |owner: &str| json!({"metadata": {"labels": {"example.com/owner": owner}}});
    cluster.with_example("frozen-labels", || {
        cluster
            .user
            .patch("namespace dev", &owner("a"))
            .succeeds_silently();
        cluster
            .user
            .patch("namespace dev", &owner("b"))
            .is_denied("example.com/owner");
        cluster
            .user
            .patch("namespace dev --subresource=status", &owner("b"))
            .is_denied("example.com/owner");
        let mut break_glass = owner("b");
        break_glass["metadata"]["annotations"] = broken_glass(0);
        cluster
            .user
            .patch("namespace dev", &break_glass)
            .is_denied("example.com/owner");
        cluster
            .user
            .patch("namespace dev --as-group=sre", &break_glass)
            .warns("(admitted)");
    });
}

/// A claim can grow, but not shrink.
pub fn storage(cluster: &TestCluster) {
    // The API server lets only a bound claim change its size, and shrink to above its capacity.
    let size = |size: &str| json!({"resources": {"requests": {"storage": size}}});
    let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "c"}, "provisioner": "p", "allowVolumeExpansion": true});
    let mut claim = object("v1", "PersistentVolumeClaim", "data", size("1Gi"));
    claim["spec"]["accessModes"] = json!(["ReadWriteOnce"]);
    claim["spec"]["storageClassName"] = json!("c");
    cluster.admin.send("create", &class).succeeds();
    cluster.admin.send("create", &claim).succeeds();
    let bound = json!({"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}});
    cluster
        .admin
        .patch("pvc data --subresource=status", &bound)
        .succeeds();
    cluster.with_example("grow-only-storage", || {
        cluster
            .user
            .patch("pvc data", &json!({"spec": size("10Gi")}))
            .succeeds_silently();
        cluster
            .user
            .patch("pvc data", &json!({"spec": size("9Gi")}))
            .is_denied("it may only increase");
    });
}

/// A change request goes through its phases in order, and only approvers approve it.
pub fn change_requests(cluster: &TestCluster) {
    let user = &cluster.user;
    let create = |spec: Value| {
        let request = object("example.com/v1", "ChangeRequest", "move", spec);
        user.send("create", &request)
    };
    let change_with = |flags: &str, spec: Value| {
        user.patch(
            &format!("changerequest move {flags}"),
            &json!({"spec": spec}),
        )
    };
    let change = |spec| change_with("", spec);
    let change_as_approver = |spec| change_with("--as-group=approvers", spec);
    cluster.with_example("change-requests", || {
        create(json!({"phase": "Approved"})).is_denied("Create it as a Draft.");
        create(json!({"plan": "a"})).succeeds_silently();
        change(json!({"phase": "Done"})).is_denied(r#"it may go to "Review" or "Dropped""#);
        change(json!({"phase": "Review", "plan": "b"})).succeeds_silently();
        change(json!({"phase": "Approved"})).is_denied("Only approvers can approve.");
        change_as_approver(json!({"phase": "Approved", "plan": "c"})).is_denied("spec.plan");
        change_as_approver(json!({"phase": "Approved"})).succeeds_silently();
        change(json!({"phase": "Done"})).succeeds_silently();
        change(json!({"phase": null})).is_denied("spec.phase");
        user.run("label changerequest move archived=true")
            .succeeds_silently();
    });
}

/// A client-side apply changes the image, and leaves the autoscaler's replica count.
pub fn autoscaled(cluster: &TestCluster) {
    cluster.with_example("autoscaled-replicas", || {
        let deploy = |image| cluster.user.send("apply", &deployment("web", image));
        deploy("app:1").succeeds_silently();
        let as_autoscaler =
            "deployment web --subresource=scale --field-manager=kube-controller-manager";
        cluster
            .admin
            .patch(as_autoscaler, &json!({"spec": {"replicas": 7}}))
            .succeeds_silently();
        deploy("app:2").warns(r#"spec.replicas is owned by "kube-controller-manager""#);
        let spec = &cluster.admin.get("deployment web")["spec"];
        assert_eq!(
            (
                &spec["replicas"],
                &spec["template"]["spec"]["containers"][0]["image"]
            ),
            (&json!(7), &json!("app:2"))
        );
        cluster.assert_writes_nothing("deployment web", || deploy("app:2").warns("(reverted)"));
    });
}

/// The API server reports a conflict before it calls a webhook, so only a forced apply is reverted.
pub fn autoscaled_conflict(cluster: &TestCluster) {
    let apply = |flags: &str| {
        let command = format!("apply --server-side --field-manager=helm {flags}");
        cluster.user.send(&command, &deployment("chart", "app:1"))
    };
    apply("").succeeds();
    let as_autoscaler =
        "deployment chart --subresource=scale --field-manager=kube-controller-manager";
    cluster
        .admin
        .patch(as_autoscaler, &json!({"spec": {"replicas": 7}}))
        .succeeds();

    let policies = cluster.example("autoscaled-replicas");
    // With nothing to answer, an apply that got as far as a webhook would fail in other words.
    cluster.during_outage(&policies, || {
        let outcome = apply("");
        let is_conflict = outcome
            .stderr
            .contains(r#"conflict with "kube-controller-manager""#);
        assert!(!outcome.succeeded && is_conflict, "{outcome:#?}");
        apply("--force-conflicts").fails_to_call();
    });
    cluster.with_policies(&policies, || apply("--force-conflicts").warns("(reverted)"));
    assert_eq!(cluster.admin.get("deployment chart")["spec"]["replicas"], 7);
}
