//! Runs the cases in `tests/crd-rules` on a real API server, and compares its verdicts with those
//! of `check`.

use std::fs;

use field_guard_e2e::cluster::{Client, Reply};
use field_guard_e2e::command::{as_stream, check};
use field_guard_e2e::programs::wait_until;
use field_guard_testkit::crd_cases;
use field_guard_testkit::crd_validation::{
    self, LENIENT_PATCH, LENIENT_PUT, Method, with_sync_options,
};
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "transition rules",
        transition_rules_get_the_api_servers_verdict,
    ),
    Scenario::new(
        "schemas and ratcheting",
        schemas_and_ratcheting_get_the_api_servers_verdict,
    ),
    Scenario::new(
        "pruning and defaults",
        pruning_and_defaults_are_the_api_servers,
    ),
    Scenario::new(
        "status writes and messages",
        status_writes_and_messages_are_the_api_servers,
    ),
];

const SAMPLES: &str = "/apis/example.com/v1/namespaces/dev/samples";

fn transition_rules_get_the_api_servers_verdict(cluster: &TestCluster) {
    let (crd, writes) = crd_cases::transitions();
    cluster.install_crds(&crd.to_string());
    let client = cluster.api.client();
    let (mut old, mut replies) = (Vec::new(), Vec::new());
    for write in &writes {
        replies.push(match &write.stored {
            None => client.post(&format!("{SAMPLES}?dryRun=All"), &write.incoming),
            Some(stored) => {
                old.push(client.post(SAMPLES, stored).succeeds());
                replace(&client, old.last().unwrap(), &write.incoming)
            }
        });
    }
    let new: Vec<_> = writes.iter().map(|write| write.incoming.clone()).collect();
    let results = results_of(cluster, &crd, &old, &with_sync_options(&new, LENIENT_PUT));
    assert_eq!(results.len(), writes.len());

    let mut disagreements = Vec::new();
    for ((write, reply), result) in writes.iter().zip(replies).zip(results) {
        let is_as_expected =
            reply.is_success() == write.is_admitted && (reply.is_success() || reply.code == 422);
        if !is_as_expected || result["allowed"] != write.is_admitted {
            let (what, ours) = (&write.description, &result["message"]);
            disagreements.push(format!(
                "{what}\n  server: {}\n  check: {ours}",
                reply.summary()
            ));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

fn schemas_and_ratcheting_get_the_api_servers_verdict(cluster: &TestCluster) {
    let (crd, writes) = crd_validation::writes();
    let client = cluster.api.client();
    // An invalid object can only be stored before the CRD forbids it.
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    cluster.install_crds(&crd_cases::crd_with_spec(anything).to_string());
    let store = |object: &Value| client.post(SAMPLES, object).succeeds();
    let stored: Vec<_> = writes
        .iter()
        .map(|write| write.stored.as_ref().map(store))
        .collect();
    let outdated = store(&crd_cases::sample("outdated", json!({"revision": "1"})));
    let crd_path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/samples.example.com";
    let schema =
        json!([{"op": "replace", "path": "/spec/versions", "value": crd["spec"]["versions"]}]);
    client.json_patch(crd_path, &schema).succeeds();
    let create = |object: &Value| {
        client.post(
            &format!("{SAMPLES}?dryRun=All&fieldValidation=Strict"),
            object,
        )
    };
    let undeclared = crd_cases::sample("probe", json!({"undeclared": 1}));
    wait_until("the new schema", || Ok(create(&undeclared).code == 400)).unwrap();

    let apply = |object: &Value| {
        let query = "dryRun=All&fieldManager=kubectl&force=true&fieldValidation=Strict";
        client.apply(&format!("{}?{query}", url_path(object)), object)
    };
    let corrected = [crd_cases::sample("outdated", json!({"revision": 1}))];
    let refusal = apply(&corrected[0]).summary();
    assert!(refusal.contains("typed live object"), "{refusal}");

    let mut disagreements = Vec::new();
    for (write, stored) in writes.iter().zip(&stored) {
        let reply = match (write.method, stored) {
            (Method::ClientSide, None) => create(&write.incoming),
            (Method::ClientSide, Some(stored)) => replace(&client, stored, &write.incoming),
            (Method::ServerSide, _) => apply(&write.incoming),
        };
        if reply.is_success() != write.is_admitted {
            disagreements.push(format!(
                "{}\n  server: {}",
                write.description,
                reply.summary()
            ));
        }
    }
    let crd = write_file(cluster, "crd", &[crd]);
    let check_with = |tool: &str, old: &[Value], new: &[Value]| {
        let [old, new] =
            [("old", old), ("new", new)].map(|(name, objects)| write_file(cluster, name, objects));
        check(&[
            "--kube-version",
            "1.34",
            "--tool",
            tool,
            "--crd",
            &crd,
            "--old",
            &old,
            "--new",
            &new,
        ])
    };
    let report = check_with("flux", &[outdated], &corrected);
    assert_eq!(
        report["results"][0]["violations"][0]["path"],
        "spec.revision"
    );
    disagreements.extend(crd_validation::disagreements(&writes, check_with));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

fn pruning_and_defaults_are_the_api_servers(cluster: &TestCluster) {
    let (mut crd, cases) = crd_cases::storing();
    cluster.install_crds(&crd.to_string());
    let mut live = Vec::new();
    for case in &cases {
        let object = match &case.earlier {
            None => cluster
                .api
                .client()
                .post(SAMPLES, &case.manifest)
                .succeeds(),
            Some(earlier) => {
                cluster.admin.send("apply", earlier).succeeds();
                cluster.admin.send("apply", &case.manifest).succeeds();
                cluster.api.client().get(&url_path(earlier)).succeeds()
            }
        };
        assert_eq!(object["spec"], case.stored_spec, "{}", case.manifest);
        live.push(object);
    }

    // Under this rule, any difference between an object and its own manifest is a refusal.
    let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    spec["x-kubernetes-validations"] = json!([{"rule": "self == oldSelf"}]);
    let sent_again = |case: crd_cases::Storing| {
        let options = case.earlier.map_or(LENIENT_PUT, |_| LENIENT_PATCH);
        with_sync_options(&[case.manifest], options)
    };
    let manifests: Vec<_> = cases.into_iter().flat_map(sent_again).collect();
    let results = results_of(cluster, &crd, &live, &manifests);
    assert_eq!(results.len(), manifests.len());
    for result in results {
        assert!(
            result["operation"] == "UPDATE" && result["allowed"] == true,
            "{result}"
        );
    }
}

fn status_writes_and_messages_are_the_api_servers(cluster: &TestCluster) {
    let (crd, manifest, writes) = crd_cases::status_writes();
    cluster.install_crds(&crd.to_string());
    let client = cluster.api.client();
    let stored = client.post(SAMPLES, &manifest).succeeds();
    assert_eq!(
        results_of(cluster, &crd, &[], &[manifest])[0]["allowed"],
        true
    );

    let crd = write_file(cluster, "crd", &[crd]);
    for write in writes {
        let request = write.request(&stored);
        let path = format!("{}/{}", url_path(&stored), write.subresource);
        let path = format!("{}?dryRun=All", path.trim_end_matches('/'));
        let reply = client.put(&path, &request["object"]);
        assert_eq!(
            reply.is_success(),
            write.refusal.is_none(),
            "{}",
            reply.summary()
        );
        if let Some((field, message)) = write.refusal {
            let cause = &reply.json()["details"]["causes"][0];
            let has_message = cause["message"].as_str().unwrap().ends_with(message);
            assert!(cause["field"] == field && has_message, "{cause}");
        }
        let request = write_file(cluster, "request", &[request]);
        write.assert_is_answered_by(&check(&["--crd", &crd, "--request", &request])["results"][0]);
    }
}

fn url_path(object: &Value) -> String {
    format!("{SAMPLES}/{}", object["metadata"]["name"].as_str().unwrap())
}

fn replace(client: &Client, stored: &Value, manifest: &Value) -> Reply {
    let mut object = stored.clone();
    object["spec"] = manifest["spec"].clone();
    client.put(&format!("{}?dryRun=All", url_path(stored)), &object)
}

fn results_of(cluster: &TestCluster, crd: &Value, old: &[Value], new: &[Value]) -> Vec<Value> {
    let crd = write_file(cluster, "crd", std::slice::from_ref(crd));
    let (old, new) = (
        write_file(cluster, "old", old),
        write_file(cluster, "new", new),
    );
    let mut report = check(&[
        "--tool", "argocd", "--crd", &crd, "--old", &old, "--new", &new,
    ]);
    serde_json::from_value(report["results"].take()).unwrap()
}

fn write_file(cluster: &TestCluster, name: &str, documents: &[Value]) -> String {
    let path = cluster.api.folder().join(format!("{name}.yaml"));
    fs::write(&path, as_stream(documents)).unwrap();
    path.to_str().unwrap().to_owned()
}
