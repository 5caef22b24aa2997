//! `second-approver.yaml` and `creator-only.yaml`, which compare an annotation with the request's user.

use serde_json::json;

use crate::objects::{object, schemaless_crd};
use crate::test_cluster::TestCluster;

/// It takes an approver and somebody else to delete a claim.
pub fn second_approver(cluster: &TestCluster) {
    cluster.api.create_namespace("prod-approved");
    cluster.create_bound_claim("prod-approved", "data");
    let [ann, bob] = ["ann", "bob"].map(|name| cluster.admin.as_user(name));
    let claim = "pvc data -n prod-approved";
    let approval = |name: &str| json!({"metadata": {"annotations": {"example.com/deletion-approved-by": name}}});
    let (as_approver, deletion) = (
        format!("{claim} --as-group=approvers"),
        format!("delete {claim} --wait=false"),
    );

    cluster.with_example("second-approver", || {
        ann.run(&deletion).is_denied("needs-approval");
        ann.run("delete namespace prod-approved")
            .is_denied("needs-approval");
        bob.patch(claim, &approval("bob"))
            .is_denied("only-approvers");
        for subresource in ["", " --subresource=status"] {
            for name in ["bob", ""] {
                let outcome = ann.patch(&format!("{as_approver}{subresource}"), &approval(name));
                outcome.is_denied("approve-as-yourself");
            }
        }

        bob.patch(&as_approver, &approval("bob"))
            .succeeds_silently();
        bob.run(&deletion).is_denied("second-person");
        let collector = "system:serviceaccount:kube-system:generic-garbage-collector";
        cluster
            .admin
            .as_user(collector)
            .run(&deletion)
            .is_denied("not-a-controller");
        ann.run(&deletion).succeeds_silently();
    });
}

/// Only the user whose name a Notebook was created with can change it.
pub fn creator_only(cluster: &TestCluster) {
    cluster.install_crds(&schemaless_crd("Notebook").to_string());
    let [ann, bob] = ["ann", "bob"].map(|name| cluster.admin.as_user(name));
    let creator = |name: &str| json!({"example.com/creator": name});
    let mut notebook = object(
        "example.com/v1",
        "Notebook",
        "analysis",
        json!({"image": "a"}),
    );
    notebook["metadata"]["annotations"] = creator("ann");
    let (target, upgrade) = ("notebook analysis", json!({"spec": {"image": "b"}}));

    cluster.with_example("creator-only", || {
        bob.send("create", &notebook)
            .is_denied("create-as-yourself");
        ann.send("create", &notebook).succeeds_silently();
        bob.patch(target, &upgrade).is_denied("Only its creator");
        let takeover = json!({"metadata": {"annotations": creator("bob")}});
        bob.patch(target, &takeover).is_denied("creator-stays");
        ann.patch(target, &upgrade).succeeds_silently();
    });
}
