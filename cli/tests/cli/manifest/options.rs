//! The options that `manifest` gives its policies, and those that it keeps of its own output.

use field_guard_testkit::files::yaml_documents;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{manifest, manifest_documents};
use crate::support::{CRD, Run, TestDir};

fn freezing_size() -> Value {
    json!([{"createOnly": "spec.size"}])
}

fn regenerate(documents: &[Value], flags: &str) -> Run {
    TestDir::empty().run_with_input(
        &format!("manifest - --module m {flags}"),
        &stream(documents),
    )
}

fn regenerated(documents: &[Value], flags: &str) -> Vec<Value> {
    yaml_documents(&regenerate(documents, flags).exits_with(0).stdout)
}

fn stream(documents: &[Value]) -> String {
    documents
        .iter()
        .map(|document| format!("---\n{document}\n"))
        .collect()
}

#[test]
fn a_policy_fails_open_until_it_is_enforced() {
    let enforced = manifest_documents(freezing_size(), "");
    assert_eq!(enforced[0]["spec"]["failurePolicy"], Value::Null);
    for (start, end) in [
        ("--trial", "--trial=false"),
        ("--mode monitor", "--mode protect"),
    ] {
        let tried = regenerated(&enforced, start);
        assert_eq!(tried[0]["spec"]["failurePolicy"], "Ignore");
        let ended = regenerated(&tried, end);
        assert_eq!(ended[0]["spec"]["failurePolicy"], Value::Null);
        assert_eq!(ended[0]["metadata"], enforced[0]["metadata"]);
    }
}

#[test]
fn a_chosen_failure_policy_outlasts_the_trial() {
    for chosen in ["Fail", "Ignore"] {
        let tried = manifest_documents(
            freezing_size(),
            &format!("--trial --failure-policy {chosen}"),
        );
        for documents in [&tried, &regenerated(&tried, "--trial=false")] {
            assert_eq!(documents[0]["spec"]["failurePolicy"], chosen);
        }
    }
}

#[test]
fn a_policy_that_fails_open_may_evaluate_until_the_timeout() {
    let seconds = |documents: &[Value]| documents[0]["spec"]["timeoutEvalSeconds"].clone();
    let enforced = manifest_documents(freezing_size(), "");
    assert_eq!(seconds(&enforced), Value::Null);
    assert_eq!(
        seconds(&manifest_documents(
            freezing_size(),
            "--failure-policy Ignore"
        )),
        10
    );
    let fails_closed = manifest_documents(freezing_size(), "--trial --failure-policy Fail");
    assert_eq!(seconds(&fails_closed), Value::Null);

    let tried = manifest_documents(freezing_size(), "--trial");
    assert_eq!(seconds(&tried), 10);
    assert_eq!(regenerated(&tried, ""), tried);
    let shorter = regenerated(&tried, "--timeout 5");
    assert_eq!(seconds(&shorter), 5);
    assert_eq!(seconds(&regenerated(&shorter, "--timeout 20")), 20);
    let ended = regenerated(&tried, "--trial=false");
    assert_eq!(seconds(&ended), Value::Null);
    assert_eq!(ended[0]["metadata"], enforced[0]["metadata"]);
}

#[test]
fn a_policy_that_lists_objects_is_evaluated_until_the_timeout() {
    let in_use = json!({"anyObject": {"apiVersion": "v1", "kind": "Pod"}});
    let documents = manifest_documents(json!([{"denyDelete": true, "when": [in_use]}]), "");
    assert_eq!(documents[0]["spec"]["timeoutEvalSeconds"], 10);
    assert_eq!(regenerated(&documents, ""), documents);
    let shorter = regenerated(&documents, "--timeout 5");
    assert_eq!(shorter[0]["spec"]["timeoutEvalSeconds"], 5);
}

#[test]
fn a_chosen_evaluation_timeout_outlasts_the_trial() {
    for (flags, chosen) in [("", 10), ("", 3), ("--trial", 3)] {
        let mut edited = manifest_documents(freezing_size(), flags);
        edited[0]["spec"]["timeoutEvalSeconds"] = chosen.into();
        let tried = regenerated(&edited, "--trial");
        for documents in [&tried, &regenerated(&tried, "--trial=false")] {
            assert_eq!(documents[0]["spec"]["timeoutEvalSeconds"], chosen);
        }
    }
    let mut edited = manifest_documents(freezing_size(), "");
    edited[0]["spec"]["timeoutEvalSeconds"] = "3s".into();
    assert_snapshot!(regenerate(&edited, ""), @r#"
    exit_code: 2
    ----- stderr -----
    error: standard input:2: not a valid policy: timeoutEvalSeconds: invalid type: string "3s", expected i32
    "#);
}

#[test]
fn in_monitor_mode_the_mutating_policy_makes_no_patch() {
    let rules = json!([{"createOnly": "spec.size", "action": "revert"}]);
    let monitored = manifest_documents(rules.clone(), "--mode monitor");
    let on_trial = monitored
        .iter()
        .map(|policy| policy["spec"]["settings"]["trial"] == true);
    assert_eq!(on_trial.collect::<Vec<_>>(), [true, false]);
    assert_eq!(
        regenerated(&monitored, "--mode protect"),
        manifest_documents(rules, "--mode protect")
    );
}

#[test]
fn manual_edits_of_the_output_are_kept() {
    let mut edited = manifest_documents(freezing_size(), "");
    let added = json!({
        "objectSelector": {"matchLabels": {"example.com/guarded": "", "settings": "strict", "expression": "a"}},
        "namespaceSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": [""]}]},
        "allowInsideAdmissionControllerNamespace": true,
        "timeoutEvalSeconds": 8,
        "message": "",
        "aKeyOfALaterKubewarden": {"settings": [], "b": ""},
    });
    let spec = edited[0]["spec"].as_object_mut().unwrap();
    spec.extend(added.as_object().unwrap().clone());
    edited[0]["metadata"]["labels"]["team"] = "".into();
    edited[0]["metadata"]["annotations"] = json!({"io.kubewarden.policy.severity": "high"});
    assert_eq!(regenerated(&edited, ""), edited);
}

#[test]
fn options_that_only_one_input_policy_has_get_a_note() {
    let mut edited = manifest_documents(json!([{"createOnly": "spec", "action": "revert"}]), "");
    assert_snapshot!(regenerate(&edited, "").exits_with(0).stderr, @"note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions");
    edited[0]["spec"]["timeoutEvalSeconds"] = 3.into();
    assert_snapshot!(regenerate(&edited, "").exits_with(0).stderr, @"
    note: the policy field-guard-revert-any has different options from field-guard-validate-any; every policy gets those of field-guard-validate-any, which comes last
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    ");
}

#[test]
fn options_that_kubewarden_would_reject_get_an_error_or_a_note() {
    let mut installed = manifest_documents(freezing_size(), "");
    installed[0]["spec"]["timeoutEvalSeconds"] = 8.into();
    assert_snapshot!(regenerate(&installed, "--timeout 5"), @"
    exit_code: 2
    ----- stderr -----
    error: standard input:2: timeoutEvalSeconds is 8, and Kubewarden refuses one above the policy's timeout of 5 seconds; lower it, or give --timeout 8
    ");
    regenerate(&installed, "--timeout 8").exits_with(0);
    assert_snapshot!(regenerate(&installed, "--policy-server other").exits_with(0).stderr, @"
    note: Kubewarden does not let an installed policy change its --policy-server; install these under another --name, and delete the old policies once the new ones are active
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    ");
    assert_snapshot!(regenerate(&installed, "--mode monitor").exits_with(0).stderr, @"
    note: Kubewarden does not let an installed policy go from protect to monitor; use --trial, or install these under another --name, and delete the old policies once the new ones are active
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    ");
    assert_snapshot!(regenerate(&installed, "--policy-server default").exits_with(0).stderr, @"note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions");

    installed[0]["spec"]["timeoutEvalSeconds"] = 11.into();
    assert_snapshot!(regenerate(&installed, ""), @"
    exit_code: 2
    ----- stderr -----
    error: standard input:2: timeoutEvalSeconds is 11, and Kubewarden refuses one above the policy's timeout of 10 seconds; lower it, or give --timeout 11
    ");
}

#[test]
fn the_limits_on_size_are_stated() {
    let of_size = |kibibytes: usize, action: &str| {
        let message = "m".repeat(kibibytes << 10);
        manifest(
            json!([{"createOnly": "spec", "action": action, "message": message}]),
            "",
        )
    };
    assert_snapshot!(of_size(200, "deny").exits_with(0).stderr, @"note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions");
    assert_snapshot!(of_size(260, "deny").exits_with(0).stderr, @"
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    note: field-guard-validate-any has 260 KiB, and a client-side kubectl apply fails above 256 KiB; use kubectl apply --server-side
    note: these policies take 260 KiB of the 1 MiB ConfigMap that all policies of their policy-server share
    ");
    assert_snapshot!(of_size(600, "revert"), @"
    exit_code: 2
    ----- stderr -----
    error: s.yaml:1: these policies need 1201 KiB of settings, and all policies of a policy-server share one ConfigMap of 1 MiB; divide the rules among several installations, each with its own --name and --policy-server
    ");
}

#[test]
fn a_rule_on_namespaces_sees_the_request_that_leaves_the_selector() {
    let namespace = |labels: Value| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}});
    for kinds in ["Namespace", "*"] {
        let rules = json!([{"apiGroups": "", "kinds": kinds, "createOnly": "metadata.labels.env"}]);
        let policies = manifest_documents(rules, "--namespace-selector env=prod");
        assert_eq!(regenerated(&policies, ""), policies);

        let dir = TestDir::empty();
        dir.write("policy.yaml", stream(&policies));
        for (old, new, code) in [("prod", "dev", 1), ("dev", "prod", 1), ("dev", "test", 0)] {
            dir.write("old.yaml", namespace(json!({"env": old})).to_string());
            dir.write("new.yaml", namespace(json!({"env": new})).to_string());
            dir.check("").exits_with(code);
        }
        let findings = dir.run("lint policy.yaml").stdout;
        assert!(!findings.contains("-selector]"), "{findings}");
    }
}

#[test]
fn each_policy_hides_what_the_rules_of_the_others_redact() {
    let rules = json!([
        {"apiVersions": "v1", "createOnly": "spec.size", "redact": true},
        {"createOnly": "spec.zone", "redact": true},
        {"createOnly": "spec.*", "action": "warn"},
        {"kinds": "Gadget", "apiVersions": "v3", "createOnly": "spec"},
    ]);
    let policies = manifest_documents(rules, "");
    let entry = json!({"rule": "a", "apiGroups": ["example.com"], "kinds": ["Widget"], "apiVersions": ["v1"], "paths": ["spec.size"]});
    let redactions = |index: usize| &policies[index]["spec"]["settings"]["redactions"];
    assert_eq!(*redactions(0), json!([entry]));
    assert_eq!(redactions(1)[0]["paths"], json!(["spec.zone"]));
    assert_eq!(*redactions(2), Value::Null);
    assert_eq!(regenerated(&policies, ""), policies);

    // Alone, so that only its own settings can hide the value.
    let run = TestDir::empty()
        .write("policy.yaml", policies[0].to_string())
        .write_update(json!({"spec": {"size": 71}}), json!({"spec": {"size": 72}}))
        .check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    warned   UPDATE Widget dev/w (new.yaml:1)
      warn: c: spec.size is create-only: cannot change <redacted> to <redacted>
    1 request: 1 warned
    ");

    // Only v1 has a zone, and v1beta1 may call it something else.
    let rules = json!([{"createOnly": "spec.zone", "redact": true}, {"createOnly": "spec.region"}]);
    let in_v1beta1 = &manifest_documents(rules, CRD)[1]["spec"]["settings"];
    assert_eq!(in_v1beta1["redactions"][0]["apiVersions"], json!(["v1"]));
}

#[test]
fn a_bypass_flag_that_hides_an_exception_gets_a_note() {
    let exception = json!({"name": "break-glass", "groups": "sre", "action": "warn"});
    let rules = json!([{"createOnly": "spec.size", "exceptions": [exception]}]);
    assert_snapshot!(manifest(rules, "--bypass-group sre").exits_with(0).stderr, @r#"
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    note: s.yaml:1: rules[0].exceptions[0]: the bypass for the group "sre" hides the exception "break-glass": those requests are admitted before any exception is tried, with no warning and no audit annotation; fix: remove the group "sre" from bypass in the settings and from manifest's flags, and bypass only a group that people join in an outage; or remove it from the exception [hidden-exception]
    "#);
}
