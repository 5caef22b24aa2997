//! The examples and `manifest`'s output, as objects under Kubewarden's own CRD.

use field_guard_e2e::command::{as_stream, manifest};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::{Prerequisite, Scenario};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("generated policies are valid", all_are_valid).needs(CRD_FILE),
    Scenario::new("left-over policies are pruned", left_overs_are_pruned).needs(CRD_FILE),
];

const CRD_VARIABLE: &str = "KUBEWARDEN_CRD";
const CRD_FILE: Prerequisite = Prerequisite::Variable(
    CRD_VARIABLE,
    "the file of Kubewarden's ClusterAdmissionPolicy CRD",
);

const EVERY_FLAG: &[&str] = &[
    "--bypass-group=sre",
    "--bypass-user=on-call",
    "--trial",
    "--mode=monitor",
    "--failure-policy=Ignore",
    "--policy-server=reserved",
    "--timeout=5",
    "--namespace-selector=env in (prod)",
];

const APPLY_AND_PRUNE: &str = "apply --prune -l field-guard/installation=pruned \
    --prune-allowlist=policies.kubewarden.io/v1/ClusterAdmissionPolicy \
    --prune-allowlist=rbac.authorization.k8s.io/v1/ClusterRole \
    --prune-allowlist=rbac.authorization.k8s.io/v1/ClusterRoleBinding";

fn install_crd(cluster: &TestCluster) {
    cluster.install_crds(&files::read(std::env::var_os(CRD_VARIABLE).unwrap()));
}

fn all_are_valid(cluster: &TestCluster) {
    install_crd(cluster);
    let admin = &cluster.admin;
    for name in files::example_names() {
        let mut texts = vec![files::read(format!("examples/{name}.yaml"))];
        for flags in [WITH_CRDS, EVERY_FLAG, &["--no-filter"]] {
            texts.push(as_stream(&manifest(
                &name,
                &files::example_settings(&name),
                flags,
            )));
        }
        for text in texts {
            admin
                .send("apply --dry-run=server --validate=strict", &text)
                .succeeds_silently();
        }
    }
}

fn left_overs_are_pruned(cluster: &TestCluster) {
    install_crd(cluster);
    let admin = &cluster.admin;
    let denying = json!({"name": "r", "apiGroups": "example.com", "kinds": "Widget", "createOnly": "spec.disk"});
    let mut reverting = denying.clone();
    reverting["action"] = json!("revert");
    let mut looking_up = denying.clone();
    looking_up["references"] =
        json!([{"path": "spec.disk", "targets": [{"apiVersion": "v1", "kind": "Secret"}]}]);
    let output =
        |name: &str, rule: &Value| as_stream(&manifest(name, &json!({"rules": [rule]}), WITH_CRDS));
    let names = |query: &str| {
        let command = format!("get {query} --output=jsonpath={{.items[*].metadata.name}}");
        admin.run(&command).succeeds().stdout
    };

    admin
        .send("apply", &output("bystander", &denying))
        .succeeds();
    for (rule, policies, rbac_objects) in [
        (&looking_up, "bystander-validate-any pruned-validate-any", 2),
        (
            &reverting,
            "bystander-validate-any pruned-revert-any pruned-validate-any",
            0,
        ),
        (&denying, "bystander-validate-any pruned-validate-any", 0),
    ] {
        admin
            .send(APPLY_AND_PRUNE, &output("pruned", rule))
            .succeeds();
        assert_eq!(names("clusteradmissionpolicies"), policies);
        let rbac = names("clusterroles,clusterrolebindings -l field-guard/installation=pruned");
        assert_eq!(rbac.split_whitespace().count(), rbac_objects, "{rbac}");
    }
}
