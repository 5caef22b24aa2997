//! A change in a test file alters and takes over the same fields as on a real API server.

use std::collections::BTreeSet;

use field_guard_e2e::command::{check, file_of, test};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[Scenario::new(
    "a case has the violations of the real write",
    a_case_has_the_violations_of_the_real_write,
)];

const WEB: &str = "/apis/apps/v1/namespaces/dev/deployments/web";

const SETTINGS: &str = "
rules:
  - {name: changed, apiGroups: apps, kinds: Deployment, createOnly: [spec, metadata.finalizers]}
  - {name: taken, apiGroups: apps, kinds: Deployment, ownership: [spec, metadata.finalizers]}
";

/// The stored object, which the manager `first` applies.
const MANIFEST: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: dev, finalizers: [example.com/a]}
spec:
  replicas: 3
  minReadySeconds: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {disk: ssd}
      containers:
        - name: web
          image: web:1
          args: [a, b]
          ports: [{containerPort: 80, name: http}]
          resources: {limits: {cpu: 500m}}
        - {name: log, image: log:1, env: [{name: A, value: a}]}
";

/// Partial objects. Each is tried as a merge patch, and as another manager's apply.
const PARTS: &str = "
- {spec: {replicas: 4}}
- {spec: {replicas: 3, paused: true}}
- {metadata: {finalizers: [example.com/a, example.com/b]}}
- {metadata: {finalizers: [example.com/b]}}
- {spec: {template: {metadata: {labels: {tier: front}}}}}
- {spec: {template: {spec: {nodeSelector: {zone: a}}}}}
- {spec: {template: {spec: {containers: [{name: web, image: web:2}]}}}}
- {spec: {template: {spec: {containers: [{name: web, image: web:1, args: [a, c]}]}}}}
- {spec: {template: {spec: {containers: [{name: web, image: web:1, ports: [{containerPort: 80, name: www}]}]}}}}
- {spec: {template: {spec: {containers: [{name: web, image: web:1, resources: {limits: {cpu: '0.5'}}}]}}}}
- {spec: {template: {spec: {containers: [{name: log, image: log:1, env: [{name: B, value: b}]}]}}}}
- {spec: {template: {spec: {containers: [{name: new, image: new:1}]}}}}
";

/// Fields to remove. Each is removed by a JSON patch, and left out of the owner's next apply.
const REMOVED: [&str; 7] = [
    "/metadata/finalizers",
    "/spec/replicas",
    "/spec/minReadySeconds",
    "/spec/template/spec/nodeSelector",
    "/spec/template/spec/containers/0/ports",
    "/spec/template/spec/containers/0/resources/limits",
    "/spec/template/spec/containers/1",
];

fn a_case_has_the_violations_of_the_real_write(cluster: &TestCluster) {
    let (client, manifest) = (cluster.api.client(), files::yaml(MANIFEST));
    let stored = client
        .apply(&format!("{WEB}?fieldManager=first"), &manifest)
        .succeeds();
    let settings = file_of(SETTINGS);
    let policy = settings.path().to_str().unwrap();
    let owners = json!({"first": ["spec", "metadata.finalizers"]});

    let (mut disagreements, mut takeovers) = (Vec::new(), 0);
    let changes = changes(&manifest);
    for (manager, key, body) in &changes {
        let address = format!("{WEB}?dryRun=All&fieldManager={manager}");
        let reply = match *key {
            "mergePatch" => client.merge_patch(&address, body),
            "jsonPatch" => client.json_patch(&address, body),
            _ => client.apply(&format!("{address}&force=true"), body),
        };
        let real = violations_of_update(policy, manager, &stored, &reply.succeeds());
        takeovers += usize::from(real.iter().any(|line| line.starts_with("taken")));
        for defaults in [
            json!({"stored": stored}),
            json!({"stored": manifest, "owners": owners}),
        ] {
            // No rule warns, so the case fails, and its violations are printed.
            let case = json!({"name": "a", "fieldManager": manager, *key: body, "expect": "warn"});
            let printed = test(&json!({"policy": policy, "defaults": defaults, "cases": [case]}));
            let ours = printed
                .lines()
                .filter_map(|line| line.strip_prefix("    deny: "));
            let ours: BTreeSet<_> = ours.map(str::to_owned).collect();
            if ours != real {
                disagreements.push(format!("{case}\n  server: {real:#?}\n  test: {ours:#?}"));
            }
        }
    }
    eprintln!(
        "test_files: {} changes, {takeovers} of them with a takeover",
        changes.len()
    );
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(takeovers > 0 && takeovers < changes.len());
}

/// The changes to try: the field manager, the key in a test case, and the body.
fn changes(manifest: &Value) -> Vec<(&'static str, &'static str, Value)> {
    let mut changes = Vec::new();
    for part in files::yaml(PARTS).as_array().unwrap() {
        let mut applied = part.clone();
        (applied["apiVersion"], applied["kind"]) = ("apps/v1".into(), "Deployment".into());
        applied["metadata"]["name"] = "web".into();
        changes.push(("second", "mergePatch", part.clone()));
        changes.push(("second", "serverSideApply", applied));
    }
    for pointer in REMOVED {
        let mut applied = manifest.clone();
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match applied.pointer_mut(parent).unwrap() {
            Value::Array(items) => drop(items.remove(last.parse().unwrap())),
            map => drop(map.as_object_mut().unwrap().remove(last)),
        }
        changes.push((
            "second",
            "jsonPatch",
            json!([{"op": "remove", "path": pointer}]),
        ));
        changes.push(("first", "serverSideApply", applied));
    }
    changes
}

fn violations_of_update(
    policy: &str,
    manager: &str,
    stored: &Value,
    incoming: &Value,
) -> BTreeSet<String> {
    let request = json!({
        "operation": "UPDATE",
        "kind": {"group": "apps", "version": "v1", "kind": "Deployment"},
        "options": {"fieldManager": manager},
        "oldObject": stored,
        "object": incoming,
    });
    let request = file_of(&request.to_string());
    let report = check(&[policy, "--request", request.path().to_str().unwrap()]);
    let violations = report["results"][0]["violations"].as_array().unwrap();
    let line = |violation: &Value| {
        format!(
            "{}: {}",
            violation["rule"].as_str().unwrap(),
            violation["text"].as_str().unwrap()
        )
    };
    violations.iter().map(line).collect()
}
