//! Writes that no policy is sent, and what the API server does after a policy has answered.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, settings};
use crate::support::Table;

const NAME: &str = "spec.template.spec.serviceAccountName";
const ALIAS: &str = "spec.template.spec.serviceAccount";

fn pod(rule: Value) -> Value {
    for_kind("", "Pod", rule)
}

fn daemon_set(rule: Value) -> Value {
    for_kind("apps", "DaemonSet", rule)
}

#[test]
fn a_binding_writes_a_pods_fields_without_a_pod_update() {
    let mut table = Table::default();
    for rule in [
        json!({"forbidden": "spec.nodeName"}),
        json!({"createOnly": "spec"}),
        json!({"createOnly": "metadata.annotations"}),
        json!({"forbidden": "metadata.annotations[\"example.com/*\"]"}),
        json!({"createOnly": [{"path": "metadata.annotations.a", "allow": "set"}]}),
        json!({"ownership": "metadata.annotations.a"}),
        json!({"escapeHatches": [{"path": "metadata.annotations", "reserved": "a/*"}]}),
        json!({"createOnly": "status.conditions"}),
        json!({"createOnly": "status.conditions[type=*].status"}),
        json!({"createOnly": "status.nominatedNodeName"}),
    ] {
        table.add(
            rule.to_string(),
            assert_lints(pod(rule), 1, &["open-binding"]),
        );
    }
    assert_snapshot!(table);
    assert_lints(
        pod(json!({"createOnly": "metadata.labels.a"})),
        0,
        &["binding-labels"],
    );
    assert_lints(
        pod(json!({"createOnly": "metadata"})),
        1,
        &["open-binding", "binding-labels"],
    );
}

#[test]
fn what_a_binding_cannot_violate_is_clean() {
    for rule in [
        json!({"createOnly": "spec", "mutable": "spec.nodeName"}),
        json!({"createOnly": ["spec", {"path": "spec.nodeName", "allow": "set"}]}),
        json!({"createOnly": [{"path": "metadata.annotations.a", "allow": ["set", "change"]}]}),
        json!({"createOnly": "metadata", "mutable": ["metadata.annotations", "metadata.labels"]}),
        json!({"createOnly": "status.conditions[type=Ready]"}),
        json!({"forbidden": "status.nominatedNodeName"}),
        json!({"ownership": "spec"}),
        json!({"createOnly": "metadata", "when": [{"path": "spec.nodeName", "exists": true}]}),
    ] {
        assert_lints(pod(rule), 0, &[]);
    }
    assert_lints(
        daemon_set(json!({"forbidden": "spec.template.spec.nodeName"})),
        0,
        &[],
    );
}

#[test]
fn some_kinds_are_never_sent() {
    let frozen = |group, kind| for_kind(group, kind, json!({"createOnly": "metadata.labels.a"}));
    let group = "admissionregistration.k8s.io";
    let run = assert_lints(
        frozen(group, "ValidatingWebhookConfiguration"),
        1,
        &["exempt-kind"],
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].kinds: the API server never calls a webhook for ValidatingWebhookConfiguration [exempt-kind]
          1 | {"rules":[{"apiGroups":"admissionregistration.k8s.io","createOnly":"metadata.labels.a","kinds":"ValidatingWebhookConfiguration","name":"r"}]}
        fix: remove them from the rule, and use RBAC to limit who may write them
    1 finding.
    "#);
    assert_lints(frozen(group, "*"), 1, &["exempt-kind"]);
    assert_lints(frozen("*", "MutatingAdmissionPolicy"), 1, &["exempt-kind"]);
    assert_lints(
        frozen("*", "*WebhookConfiguration"),
        1,
        &["no-schema", "exempt-kind"],
    );
    assert_lints(
        frozen("*", "*"),
        0,
        &["no-schema", "binding-labels", "exempt-by-wildcard"],
    );
    assert_lints(frozen("*", "ConfigMap"), 0, &[]);
}

#[test]
fn kubewardens_namespace_is_not_sent() {
    let within =
        |namespace: &str| json!({"namespaces": ["prod", namespace], "createOnly": "spec.disk"});
    let mut table = Table::default();
    for namespace in ["kubewarden", "cattle-kubewarden-system"] {
        table.add(
            namespace.to_string(),
            assert_lints(within(namespace), 0, &["kubewarden-namespace"]),
        );
    }
    assert_snapshot!(table);
    assert_lints(within("kube*"), 0, &[]);
}

#[test]
fn a_revert_needs_both_names_of_the_service_account() {
    let reverting = |frozen: Value| daemon_set(json!({"createOnly": frozen, "action": "revert"}));
    let mut table = Table::default();
    for guarded in [NAME, ALIAS] {
        table.add(
            guarded.to_string(),
            assert_lints(reverting(json!(guarded)), 1, &["service-account-alias"]),
        );
        assert_lints(daemon_set(json!({"createOnly": guarded})), 0, &[]);
    }
    assert_snapshot!(table);
    let by_exception = json!({
        "createOnly": "spec.jobTemplate.spec.template.spec.serviceAccountName",
        "exceptions": [{"name": "tool", "users": "tool", "action": "revert"}],
    });
    assert_lints(
        for_kind("batch", "CronJob", by_exception),
        1,
        &["service-account-alias"],
    );

    assert_lints(reverting(json!([NAME, ALIAS])), 0, &[]);
    assert_lints(reverting(json!("spec.template")), 0, &[]);
    // A name that is put back wins over the alias. Only a first one is filled again.
    assert_lints(reverting(json!([{"path": NAME, "allow": "set"}])), 0, &[]);
    assert_lints(
        pod(json!({"createOnly": "spec.serviceAccountName", "action": "revert"})),
        0,
        &[],
    );
    let mut other = reverting(json!(ALIAS));
    other["name"] = "other".into();
    assert_policy_lints(settings(&[reverting(json!(NAME)), other]), 0, &[]);
}

#[test]
fn both_names_of_the_service_account_must_be_mutable() {
    let freeing = |free: Value| daemon_set(json!({"createOnly": "spec.template", "mutable": free}));
    let mut table = Table::default();
    for free in [NAME, ALIAS] {
        table.add(
            free.to_string(),
            assert_lints(freeing(json!(free)), 1, &["service-account-alias"]),
        );
    }
    assert_snapshot!(table);
    assert_lints(freeing(json!([NAME, ALIAS])), 0, &[]);
    let set_once =
        |path: Value| daemon_set(json!({"createOnly": ["spec", {"path": path, "allow": "set"}]}));
    assert_lints(set_once(json!(NAME)), 1, &["service-account-alias"]);
    assert_lints(set_once(json!([NAME, ALIAS])), 0, &[]);
}

#[test]
fn a_client_side_owner_is_protected_like_any_other() {
    let owned =
        json!({"ownership": [{"path": "spec.disk", "ownedBy": "kubectl-client-side-apply"}]});
    assert_lints(owned, 0, &[]);
}

#[test]
fn a_services_type_is_reverted_with_its_defaults() {
    let (policy, ports) = (
        "spec.externalTrafficPolicy",
        "spec.allocateLoadBalancerNodePorts",
    );
    let service = |action: &str, frozen| {
        for_kind(
            "",
            "Service",
            json!({"createOnly": frozen, "action": action}),
        )
    };
    let codes = &["service-type-defaults"];
    assert_snapshot!(assert_lints(service("revert", json!("spec.type")), 1, codes), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: a revert of spec.type leaves spec.allocateLoadBalancerNodePorts and spec.externalTrafficPolicy as the API server set it for the new type, so the write is refused with 422 [service-type-defaults]
          1 | {"rules":[{"action":"revert","apiGroups":"","createOnly":"spec.type","kinds":"Service","name":"r"}]}
        fix: add spec.allocateLoadBalancerNodePorts and spec.externalTrafficPolicy to createOnly, in an entry that does not allow set
    1 finding.
    "#);
    assert_snapshot!(assert_lints(service("revert", json!(["spec.type", policy])), 1, codes), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: a revert of spec.type leaves spec.allocateLoadBalancerNodePorts as the API server set it for the new type, so the write is refused with 422 [service-type-defaults]
          1 | {"rules":[{"action":"revert","apiGroups":"","createOnly":["spec.type","spec.externalTrafficPolicy"],"kinds":"Service","name":"r"}]}
        fix: add spec.allocateLoadBalancerNodePorts to createOnly, in an entry that does not allow set
    1 finding.
    "#);
    assert_lints(
        service("revert", json!(["spec.type", policy, ports])),
        0,
        &[],
    );
    assert_lints(service("revert", json!("spec")), 0, &[]);
    assert_lints(service("deny", json!("spec.type")), 0, &[]);
    let stays_balanced =
        json!([{"path": "spec.type", "when": [{"path": "spec.type", "in": "LoadBalancer"}]}]);
    assert_lints(service("revert", stays_balanced), 0, &[]);
}

#[test]
fn an_entry_for_scheduled_pods_is_not_affected_by_a_binding() {
    let when = |condition| {
        let entry = json!({"path": "metadata.annotations", "when": [condition]});
        for_kind("", "Pod", json!({"createOnly": [entry]}))
    };
    assert_lints(
        when(json!({"path": "spec.nodeName", "matches": "gpu-*"})),
        0,
        &[],
    );
    assert_lints(
        when(json!({"path": "spec.hostNetwork", "in": true})),
        1,
        &["open-binding"],
    );
}
