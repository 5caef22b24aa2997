//! Which policies `manifest` prints: their versions, names and options, and reading them back.

use field_guard_testkit::files::yaml_documents;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{manifest, manifest_documents};
use crate::support::{CRD, Table, TestDir};

/// Each policy as `name: its rules <- resources versions operations; …`.
///
/// Names are shown without `g-validate-`. Also asserts that `lint` finds no request that is missed.
#[track_caller]
fn plan(rules: Value, flags: &str) -> Vec<String> {
    let run = manifest(rules, &format!("--name g {flags}")).exits_with(0);
    let linted = TestDir::empty().run_with_input(&format!("lint - {flags}"), &run.stdout);
    for code in [
        "open-version",
        "never-sent",
        "open-subresource",
        "not-audited",
    ] {
        assert!(!format!("{linted:?}").contains(code), "{linted:?}");
    }
    let joined = |list: &Value, text: &dyn Fn(&Value) -> String, between: &str| {
        list.as_array()
            .unwrap()
            .iter()
            .map(text)
            .collect::<Vec<_>>()
            .join(between)
    };
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let webhook = |rule: &Value| {
        let lists = ["resources", "apiVersions", "operations"];
        lists.map(|key| joined(&rule[key], &text, ",")).join(" ")
    };
    let line = |policy: &Value| {
        let spec = &policy["spec"];
        let rules = joined(&spec["settings"]["rules"], &|rule| text(&rule["name"]), ",");
        let name = text(&policy["metadata"]["name"]);
        let name = name.replace("g-validate-", "");
        format!(
            "{name}: {rules} <- {}",
            joined(&spec["rules"], &webhook, "; ")
        )
    };
    yaml_documents(&run.stdout).iter().map(line).collect()
}

#[test]
fn rules_for_one_version_and_for_all_get_separate_policies() {
    let pinned = json!({"apiVersions": "v1", "createOnly": "spec.size"});
    let labels = json!({"createOnly": "metadata.labels"});
    for flags in [CRD, ""] {
        assert_eq!(
            plan(json!([pinned, labels]), flags),
            ["any: b <- widgets * UPDATE", "v1: a <- widgets v1 UPDATE"]
        );
    }
    assert_eq!(
        plan(
            json!([pinned, {"kinds": "*", "createOnly": "metadata.labels"}]),
            CRD
        ),
        ["any: b <- * * UPDATE", "v1: a <- widgets v1 UPDATE"]
    );
}

#[test]
fn a_rule_is_sent_the_versions_that_have_its_paths() {
    let frozen = |paths: Value| plan(json!([{"createOnly": paths}]), CRD);
    assert_eq!(frozen(json!("spec.size")), ["any: a <- widgets * UPDATE"]);
    assert_eq!(frozen(json!("spec.zone")), ["v1: a <- widgets v1 UPDATE"]);
    assert_eq!(
        frozen(json!("spec.region")),
        ["v1beta1: a <- widgets v1beta1 UPDATE"]
    );
    // The storage version holds all that is stored under it.
    assert_eq!(frozen(json!("spec")), ["v1: a <- widgets v1 UPDATE"]);
    assert_eq!(
        frozen(json!(["spec.zone", "spec.region"])),
        [
            "v1: a <- widgets v1 UPDATE",
            "v1beta1: a <- widgets v1beta1 UPDATE"
        ]
    );
    let conditional =
        json!({"createOnly": "spec.size", "when": [{"path": "spec.zone", "notIn": ["x"]}]});
    assert_eq!(
        plan(json!([conditional]), CRD),
        ["v1: a <- widgets v1 UPDATE"]
    );

    let metrics =
        |kinds| json!([{"apiGroups": "autoscaling", "kinds": kinds, "createOnly": "spec.metrics"}]);
    assert_eq!(
        plan(metrics("HorizontalPodAutoscaler"), ""),
        ["v2: a <- horizontalpodautoscalers v2 UPDATE"]
    );
    assert_eq!(
        plan(metrics("*"), ""),
        [
            "any: a <- * * UPDATE",
            "v2: a <- horizontalpodautoscalers v2 UPDATE"
        ]
    );
    assert_snapshot!(manifest(metrics("*"), "").exits_with(0).stderr, @"note: rule a checks every write of HorizontalPodAutoscaler as v2, since not all versions have its fields; the cluster must have that version");
}

#[test]
fn the_status_subresource_of_every_served_version_is_sent() {
    assert_eq!(
        plan(
            json!([{"apiVersions": "v1", "createOnly": "status.id"}]),
            CRD
        ),
        ["v1: a <- widgets,widgets/status v1 UPDATE"]
    );
}

#[test]
fn subresources_that_can_write_a_guarded_field_are_sent() {
    let of = |group, kind, check: &str, path| {
        plan(
            json!([{"apiGroups": group, "kinds": kind, check: path}]),
            "",
        )
    };
    let csr = "certificatesigningrequests";
    assert_eq!(
        of(
            "certificates.k8s.io",
            "CertificateSigningRequest",
            "createOnly",
            "metadata.labels"
        ),
        [format!(
            "any: a <- {csr},{csr}/approval,{csr}/status * UPDATE"
        )]
    );
    assert_eq!(
        of("", "Service", "forbidden", "spec.externalIPs"),
        ["any: a <- services/status * CREATE; services * CREATE,UPDATE; services v1 CREATE"]
    );
    assert_eq!(
        of("", "Node", "forbidden", "status.addresses"),
        ["any: a <- nodes * CREATE,UPDATE; nodes/status * UPDATE; nodes v1 CREATE"]
    );
    assert_eq!(
        of("apps", "Deployment", "createOnly", "metadata.labels"),
        ["any: a <- deployments * UPDATE"]
    );
}

#[test]
fn the_mutating_policy_is_sent_only_what_it_can_revert() {
    let service = json!({"apiGroups": "", "kinds": "Service", "createOnly": "spec"});
    let reverting = json!({"createOnly": "spec.size", "denyDelete": true, "action": "revert"});
    let rules = json!([service, reverting, {"createOnly": "spec.a"}, {"createOnly": "spec.b", "action": "warn"}]);
    assert_eq!(
        plan(rules, ""),
        [
            "g-revert-any: a,b,c <- widgets * UPDATE",
            "any: a,b,c,d <- services * UPDATE; widgets * UPDATE,DELETE"
        ]
    );
}

fn mixed_rules() -> Value {
    let reference = json!({"path": "spec.s", "targets": [{"apiVersion": "v1", "kind": "Secret"}]});
    json!([
        {"apiVersions": "v2", "createOnly": "spec.a", "action": "revert"},
        {"apiVersions": "v1", "references": [reference]},
        {"apiVersions": "v2", "denyDelete": true},
        {"kinds": "Gadget", "createOnly": "spec"},
    ])
}

const ALL_FLAGS: &str = "--name g --trial --mode monitor --failure-policy ignore --policy-server other \
    --timeout 5 --namespace-selector=env=prod,!x --bypass-group sre --bypass-user it's\"\\ \
    --service-account a/b --ignore open-scale:a";

#[test]
fn the_flags_reach_every_document() {
    let documents = manifest_documents(mixed_rules(), ALL_FLAGS);
    assert_eq!(documents.len(), 6);
    for document in &documents {
        assert_eq!(
            document["metadata"]["labels"],
            json!({"field-guard/installation": "g"})
        );
    }
    for policy in &documents[..4] {
        let spec = &policy["spec"];
        let keys = ["mode", "failurePolicy", "policyServer", "timeoutSeconds"];
        assert_eq!(
            json!(keys.map(|key| &spec[key])),
            json!(["monitor", "Ignore", "other", 5])
        );
        assert_eq!(
            spec["namespaceSelector"],
            json!({"matchExpressions": [{"key": "env", "operator": "In", "values": ["prod"]}, {"key": "x", "operator": "DoesNotExist"}]})
        );
        assert_eq!(spec["settings"]["trial"], true);
        assert_eq!(
            spec["settings"]["bypass"],
            json!({"groups": ["sre"], "users": ["it's\"\\"]})
        );
        assert_eq!(
            policy["metadata"]["annotations"]["field-guard/ignore"],
            "open-scale:a"
        );
    }
}

#[test]
fn the_output_round_trips() {
    let long_name = format!("--name {}n", "long.".repeat(39));
    for flags in [
        "",
        "--no-filter",
        "--name g-validate",
        "--trial",
        "--mode monitor",
        ALL_FLAGS,
        &long_name,
    ] {
        let first = manifest(mixed_rules(), flags).exits_with(0).stdout;
        for again in [flags, ""] {
            let second =
                TestDir::empty().run_with_input(&format!("manifest - --module m {again}"), &first);
            assert_eq!(second.exits_with(0).stdout, first, "{flags}");
        }
        let label = &yaml_documents(&first)[0]["metadata"]["labels"]["field-guard/installation"];
        assert!(label.as_str().unwrap().len() <= 63);
    }
}

#[test]
fn a_flag_overrides_the_options_of_an_input_policy() {
    let trial = manifest(mixed_rules(), "--trial --no-filter --namespace-selector a").stdout;
    let flags = "--trial=false --no-filter=false --namespace-selector=";
    let enforcing =
        TestDir::empty().run_with_input(&format!("manifest - --module m {flags}"), &trial);
    assert_eq!(enforcing.stdout, manifest(mixed_rules(), "").stdout);
}

#[test]
fn a_rule_that_was_edited_in_one_policy_alone_is_refused() {
    let edited =
        manifest(mixed_rules(), "")
            .stdout
            .replacen("createOnly: spec.a", "createOnly: spec.z", 1);
    let run = TestDir::empty().run_with_input("manifest - --module m", &edited);
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: standard input:171: these settings differ from those at standard input:24; give only one of them
    ");
}

#[test]
fn bad_flags_are_refused() {
    let mut table = Table::default();
    for flags in [
        "--timeout 1",
        "--bypass-group=",
        "--namespace-selector a=dev-*",
        "--namespace-selector a,,b",
        "--namespace-selector a(b)",
        "--namespace-selector A/b",
        "--ignore open-scael",
        &format!("--bypass-user {}", "u".repeat(5000)),
    ] {
        table.add(
            format!("{flags:.40}"),
            manifest(mixed_rules(), flags).exits_with(2),
        );
    }
    assert_snapshot!(table);
}

/// The resources that the audit scanner would scan, as `resource version`, once for each policy.
fn scanned(rules: Value, flags: &str) -> Vec<String> {
    let mut scanned = Vec::new();
    for policy in manifest_documents(rules, flags) {
        let is_audited = policy["spec"]["backgroundAudit"] == true;
        for rule in policy["spec"]["rules"].as_array().unwrap() {
            let list = |key: &str| rule[key].as_array().unwrap().iter().flat_map(Value::as_str);
            if is_audited && list("operations").any(|name| name == "CREATE") {
                for version in list("apiVersions").filter(|version| *version != "*") {
                    scanned.extend(list("resources").map(|name| format!("{name} {version}")));
                }
            }
        }
    }
    scanned
}

fn forbidden(versions: Value) -> Value {
    json!({"forbidden": "spec.size", "apiVersions": versions})
}

#[test]
fn background_audit_needs_webhook_rules_that_the_scanner_can_use() {
    for (versions, flags) in [
        (json!(["v1", "v2"]), CRD),
        (json!("v1"), ""),
        (json!("v1"), CRD),
    ] {
        assert_eq!(scanned(json!([forbidden(versions)]), flags), ["widgets v1"]);
    }
    for (versions, flags) in [
        (json!("v2"), CRD),
        (Value::Null, ""),
        (json!(["v1", "v2"]), ""),
    ] {
        assert_eq!(scanned(json!([forbidden(versions)]), flags), [""; 0]);
    }
    assert_snapshot!(manifest(json!([forbidden(Value::Null)]), "").exits_with(0).stderr, @"
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    note: field-guard-validate-any is not audited, since it is not known in which versions widgets exist; name the kinds, and give --crd or one of apiVersions
    ");
}

#[test]
fn a_resource_is_audited_in_one_version_and_judged_in_all() {
    let in_all = json!([forbidden(Value::Null)]);
    assert_eq!(
        plan(in_all, CRD),
        ["any: a <- widgets * CREATE,UPDATE; widgets v1 CREATE"]
    );
    assert_eq!(
        plan(json!([forbidden(json!(["v1beta1", "v1"]))]), CRD),
        ["v1-v1beta1: a <- widgets v1 CREATE; widgets v1,v1beta1 UPDATE"]
    );

    let in_each = json!([forbidden(json!("v1beta1")), forbidden(json!("v1"))]);
    assert_eq!(scanned(in_each.clone(), CRD), ["widgets v1"]);
    assert_snapshot!(manifest(in_each, CRD).exits_with(0).stderr, @"
    note: to audit field-guard-validate-v1, the audit scanner's account needs permission to list its resources
    note: field-guard-validate-v1beta1 is not audited, since another policy has widgets audited as v1, and a scan in a second version would overwrite its reports
    note: s.yaml:1: rules[1].forbidden[0]: kubectl scale can still change spec.size of Widget, since only createOnly checks scale requests; fix: add a rule with createOnly: [spec.size] and scale: {resources: [widgets], replicasPath: spec.size}, and an exception for those who may scale [open-scale]
    ");
}
