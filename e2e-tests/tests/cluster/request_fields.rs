//! The admission requests that the command builds have the same fields as the API server's own.

use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::{as_stream, file_of, manifest, test};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, object};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a converted dry-run", converted),
    Scenario::new("a new Namespace", namespace),
    Scenario::new("a scale", scale),
    Scenario::new("a deletion", deletion),
];

/// The policies for a rule `r`, which are sent a request only if all these expressions hold.
fn sent_only_if(mut rule: Value, expressions: &[&str]) -> Vec<Value> {
    rule["name"] = "r".into();
    let mut policies = manifest("fields", &json!({"rules": [rule]}), WITH_CRDS);
    policies[0]["spec"]["matchConditions"] =
        json!([{"name": "fields", "expression": expressions.join(" && ")}]);
    policies
}

/// Asserts that the rule denies both a case of a test file and the real write.
fn assert_both_sent(
    cluster: &TestCluster,
    policies: &[Value],
    mut case: Value,
    write: impl FnOnce() -> String,
) {
    cluster.with_policies(policies, || {
        assert!(write().contains("denied the request: r: "))
    });
    let policy = file_of(&as_stream(policies));
    let crd = field_guard_testkit::files::root().join("e2e-tests/tests/cluster/gadget.yaml");
    (case["name"], case["expect"]) = ("c".into(), json!({"verdict": "deny", "rule": "r"}));
    let printed = test(&json!({"policy": policy.path(), "crds": [crd], "cases": [case]}));
    assert!(printed.contains("1 case: 1 passed"), "{printed}");
}

fn converted(cluster: &TestCluster) {
    let stored = object(
        "versions.example.com/v1beta1",
        "Gadget",
        "fields",
        json!({"zone": "a"}),
    );
    cluster.user.send("create", &stored).succeeds();
    let rule = json!({"apiGroups": "versions.example.com", "apiVersions": "v1", "kinds": "Gadget", "createOnly": "spec.zone"});
    let policies = sent_only_if(
        rule.clone(),
        &[
            "request.kind.version == 'v1' && object.apiVersion == 'versions.example.com/v1'",
            "dyn(request.requestKind) == {'group': 'versions.example.com', 'version': 'v1beta1', 'kind': 'Gadget'}",
            "dyn(request.requestResource) == {'group': 'versions.example.com', 'version': 'v1beta1', 'resource': 'gadgets'}",
            "request.resource == request.requestResource && !has(request.requestSubResource)",
            "request.options.apiVersion == 'meta.k8s.io/v1' && request.options.kind == 'UpdateOptions'",
            "request.dryRun && request.options.dryRun == ['All'] && request.options.fieldManager == 'kubectl-patch'",
        ],
    );
    let patch = json!({"spec": {"zone": "b"}});
    let case = json!({"stored": stored, "mergePatch": patch, "dryRun": true});
    let target = "gadgets.v1beta1.versions.example.com fields --dry-run=server";
    assert_both_sent(cluster, &policies, case, || {
        cluster.user.patch(target, &patch).stderr
    });

    // Only the policy gets the uid.
    let refusal = Webhook::install(&cluster.api, &sent_only_if(rule, &["request.uid != ''"])).err();
    assert!(refusal.is_some_and(|error| error.to_string().contains("undefined field")));
}

fn namespace(cluster: &TestCluster) {
    let rule = json!({"apiGroups": "", "kinds": "Namespace", "forbidden": "metadata.labels.bad"});
    let policies = sent_only_if(
        rule,
        &[
            "request.name == 'fields' && request.namespace == 'fields' && request.requestKind.group == ''",
            "request.options.kind == 'CreateOptions' && !request.dryRun && !has(request.options.dryRun)",
        ],
    );
    let new = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "fields", "labels": {"bad": "a"}}});
    assert_both_sent(cluster, &policies, json!({"create": new}), || {
        cluster.user.send("create", &new).stderr
    });
}

fn scale(cluster: &TestCluster) {
    let stored = deployment("scaled-fields", "web:1");
    cluster.user.send("create", &stored).succeeds();
    let rule = json!({"apiGroups": "apps", "kinds": "Deployment", "createOnly": "spec.replicas", "scale": {"resources": "deployments"}});
    let policies = sent_only_if(
        rule,
        &[
            "request.requestKind.kind == 'Scale' && request.requestResource.resource == 'deployments'",
            "request.requestSubResource == 'scale' && request.options.kind == 'UpdateOptions'",
        ],
    );
    let write = || {
        cluster
            .user
            .run("scale deployment scaled-fields --replicas=7")
            .stderr
    };
    assert_both_sent(
        cluster,
        &policies,
        json!({"stored": stored, "scale": 7}),
        write,
    );
}

fn deletion(cluster: &TestCluster) {
    let stored = deployment("deleted-fields", "web:1");
    cluster.user.send("create", &stored).succeeds();
    let rule = json!({"apiGroups": "apps", "kinds": "Deployment", "denyDelete": true});
    let policies = sent_only_if(
        rule,
        &["request.options.kind == 'DeleteOptions' && !has(request.options.fieldManager)"],
    );
    let write = || cluster.user.run("delete deployment deleted-fields").stderr;
    assert_both_sent(
        cluster,
        &policies,
        json!({"stored": stored, "delete": true}),
        write,
    );
}
