//! Each kind of change in a test file makes the request that the API server would send.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::FILE;
use crate::support::{TestDir, policy_document};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      subresources: {status: {}, scale: {specReplicasPath: .spec.size}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {address: {type: string}}}
            spec:
              type: object
              properties:
                size: {type: integer}
                tier: {type: string, default: basic}
                zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                disks:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, properties: {name: {type: string}, size: {type: integer}}}
";

const HEAD: &str = "apiVersion: example.com/v1, kind: Widget, metadata: {name: w}";

/// Asserts that the cases pass with no notes. The stored object is a Widget, whose CRD is given.
#[track_caller]
fn assert_pass(dir: &TestDir, cases: &[&str]) {
    let case = |keys: &&str| {
        format!(
            "- {{name: {}, {}}}\n",
            json!(keys),
            keys.replace("HEAD", HEAD)
        )
    };
    let text = format!(
        "policy: policy.yaml\ncrds: [crd.yaml]\ndefaults:\n  namespace: dev\n  \
         stored: {{{HEAD}, spec: {{size: 3, zone: a}}, status: {{address: a}}}}\ncases:\n{}",
        cases.iter().map(case).collect::<String>()
    );
    let run = dir
        .write("crd.yaml", CRD)
        .write(FILE, text)
        .test("")
        .exits_with(0);
    assert!(!run.stdout.contains("note: "), "{}", run.stdout);
}

#[test]
fn whole_objects_and_patches_get_the_stored_form() {
    let dir = TestDir::with_rule(
        json!({"createOnly": ["spec.tier", "spec.zone", "status"], "namespaces": "dev"}),
    );
    assert_pass(
        &dir,
        &[
            "apply: {HEAD, spec: {size: 4, zone: a, tier: basic}}, expect: allow",
            "apply: {HEAD, spec: {size: 4}}, expect: {verdict: deny, path: spec.zone}",
            "replace: {HEAD, spec: {size: 4, zone: a}}, expect: allow",
            "replace: {HEAD, spec: {size: 4}}, expect: {verdict: deny, path: spec.zone}",
            "serverSideApply: {HEAD, spec: {size: 4}}, expect: allow",
            "mergePatch: {spec: {size: 4, tier: null}}, expect: allow",
            "mergePatch: {spec: {zone: null}}, expect: deny",
            "jsonPatch: [{op: test, path: /spec/tier, value: basic}, {op: remove, path: /spec/zone}], expect: deny",
            "storedWith: {spec: {tier: gold}}, mergePatch: {spec: {tier: null}}, expect: {verdict: deny, message: basic}",
            "namespace: other, mergePatch: {spec: {zone: b}}, expect: allow",
            "mergePatch: {spec: {colour: red, size: 4}}, acceptNotes: [does not declare], expect: allow",
        ],
    );
}

#[test]
fn a_patch_removes_what_an_apply_would_leave() {
    let rule = json!({"apiGroups": "", "kinds": "ConfigMap", "createOnly": "data.added"});
    let export =
        r#"stored: {apiVersion: v1, kind: ConfigMap, data: {added: a}, metadata: {name: c, uid: u,
        annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}}"#
            .replace('\n', "");
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {own: a}}";
    assert_pass(
        &TestDir::with_rule(rule),
        &[
            &format!("{export}, apply: {manifest}, expect: allow"),
            &format!("{export}, replace: {manifest}, expect: deny"),
            &format!("{export}, mergePatch: {{data: {{added: null}}}}, expect: deny"),
        ],
    );
}

#[test]
fn only_a_status_write_changes_the_status() {
    let rule = json!({"createOnly": "status.address"});
    assert_pass(
        &TestDir::with_rule(rule.clone()),
        &[
            "status: {address: b}, expect: {verdict: deny, message: '\"a\" to \"b\"'}",
            "mergePatch: {spec: {size: 4}, status: {address: b}}, acceptNotes: [drops a status], expect: allow",
        ],
    );
    // This policy is not sent the subresource.
    let dir = TestDir::empty();
    dir.write("policy.yaml", policy_document(rule, json!({})).to_string());
    assert_pass(
        &dir,
        &["status: {address: b}, acceptNotes: [is not sent], expect: allow"],
    );
}

#[test]
fn a_scale_is_judged_by_its_count_and_can_look_its_parent_up() {
    let parent = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": {"path": "metadata.name"}});
    let dir = TestDir::with_rule(json!({
        "when": [{"object": parent, "path": "spec.zone", "in": ["a"]}],
        "createOnly": [{"path": "spec.size", "allow": ["increase"]}],
        "scale": {"resources": ["widgets"], "replicasPath": "spec.size"},
        "exceptions": [{"name": "tool", "users": ["tool"], "action": "revert"}],
    }));
    assert_pass(
        &dir,
        &[
            "scale: 4, expect: allow",
            "scale: 0, expect: {verdict: deny, path: spec.size, message: 3 to 0}",
            "scale: 0, storedWith: {spec: {zone: b}}, expect: allow",
            "scale: 2, user: tool, expect: {verdict: revert, revertedTo: {spec.replicas: 3}}",
        ],
    );
}

#[test]
fn only_a_mutating_policy_is_told_that_there_is_no_count() {
    let rule = json!({
        "createOnly": [{"path": "spec.size", "allow": ["set"]}],
        "scale": {"resources": ["widgets"], "replicasPath": "spec.size"},
    });
    let policy = |is_mutating: bool| {
        let rules = json!([{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets/scale"], "operations": ["UPDATE"]}]);
        policy_document(
            rule.clone(),
            json!({"mutating": is_mutating, "rules": rules}),
        )
        .to_string()
    };
    let first_scale = "storedWith: {spec: {size: null}}, scale: 2, expect";
    let dir = TestDir::empty();
    assert_pass(
        dir.write("policy.yaml", policy(true)),
        &[&format!("{first_scale}: allow")],
    );
    dir.write("policy.yaml", policy(true) + &policy(false));
    assert_pass(
        &dir,
        &[&format!(
            "{first_scale}: {{verdict: deny, message: 0 to 2}}"
        )],
    );
}

/// The policy's match condition accepts only a request with the recorded request's fields.
#[test]
fn a_scale_request_matches_one_recorded_from_the_api_server() {
    let recorded = files::recorded("deployment-scaled.json");
    let parts = [
        "/kind/group",
        "/kind/version",
        "/kind/kind",
        "/resource/group",
        "/resource/version",
        "/resource/resource",
        "/subResource",
        "/name",
        "/namespace",
        "/operation",
        "/dryRun",
        "/userInfo/username",
        "/userInfo/groups",
        "/object/apiVersion",
        "/object/kind",
        "/object/spec",
        "/object/metadata/name",
        "/object/metadata/namespace",
        "/oldObject/spec",
    ];
    let is_alike = |pointer: &str| {
        let variable = if pointer.contains("bject/") {
            ""
        } else {
            "/request"
        };
        let field = format!("{variable}{pointer}")[1..].replace('/', ".");
        format!("{field} == {}", recorded.pointer(pointer).unwrap())
    };
    let expression = parts.map(is_alike).join(" && ") + " && !has(object.metadata.labels)";
    let rule = json!({"apiGroups": "apps", "kinds": "Deployment", "createOnly": "spec.replicas", "scale": {"resources": ["deployments"]}});
    let spec = json!({
        "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments/scale"], "operations": ["UPDATE"]}],
        "matchConditions": [{"name": "alike", "expression": expression}],
    });
    let dir = TestDir::empty();
    dir.write("policy.yaml", policy_document(rule, spec).to_string());
    let stored =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {a: b}}, spec: {}}";
    assert_pass(
        &dir,
        &[&format!(
            "stored: {stored}, user: dev-user, scale: 9, expect: {{verdict: deny, rule: r}}"
        )],
    );
}

#[test]
fn the_servers_rules_apply_only_when_asked_for() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec.size"}));
    let secret =
        "stored: {apiVersion: v1, kind: Secret, metadata: {name: s}}, mergePatch: {type: other}";
    assert_pass(
        &dir,
        &[
            "mergePatch: {spec: {zone: b}}, expect: allow",
            "serverRules: true, mergePatch: {spec: {zone: b}}, expect: {verdict: deny, path: spec.zone}",
            &format!(
                "serverRules: true, {secret}, expect: {{verdict: deny, message: the API server refuses}}"
            ),
        ],
    );
    assert_snapshot!(dir.test(""), @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  mergePatch: {spec: {zone: b}}, expect: allow
      passed  serverRules: true, mergePatch: {spec: {zone: b}}, expect: {verdict: deny, path: spec.zone}
      passed  serverRules: true, stored: {apiVersion: v1, kind: Secret, metadata: {name: s}}, mergePatch: {type: other}, expect: {verdict: deny, message: the API server refuses}
    not reached: rule r (policy.yaml:1): no case violates it
    3 cases: 3 passed; 1 rule not reached
    ");
    let run = dir
        .cases(&["name: a, serverRules: true, mergePatch: {spec: {zone: b}}, expect: allow"])
        .test("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  a
        note: the API server's own rules were not checked: pass its CRD under crds
    not reached: rule r (policy.yaml:1): no case violates it
    1 case: 1 passed; 1 note; 1 rule not reached
    ");
}

fn guarding_owners(more: Value) -> TestDir {
    let mut rule = json!({"ownership": [{"path": "spec", "ownedBy": ["first"]}]});
    rule.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    TestDir::with_rule(rule)
}

#[test]
fn a_write_moves_fields_between_owners() {
    let disks = "storedWith: {spec: {disks: [{name: a, size: 1}, {name: b, size: 1}]}}, \
        owners: {first: ['spec.disks[name=a]']}";
    assert_pass(
        &guarding_owners(json!({})),
        &[
            "owners: {first: [spec]}, mergePatch: {spec: {size: 4}}, expect: {verdict: deny, message: kubectl-patch}",
            "owners: {first: [spec]}, fieldManager: first, mergePatch: {spec: {size: 4}}, expect: allow",
            "owners: {first: [spec], other: [spec.size]}, mergePatch: {spec: {size: 4}}, expect: allow",
            "owners: {first: [spec.size], other: [spec.size]}, mergePatch: {spec: {size: 4}}, expect: deny",
            "owners: {first: [spec.size]}, mergePatch: {spec: {size: null}}, expect: allow",
            "owners: {first: [spec.size]}, replace: {HEAD, spec: {size: 3}}, expect: allow",
            "owners: {first: [spec.size]}, apply: {HEAD, spec: {size: 4}}, expect: deny",
            "owners: {first: [spec.size]}, serverSideApply: {HEAD, spec: {size: 3}}, expect: deny",
            "owners: {first: [spec.size]}, serverSideApply: {HEAD, spec: {zone: b}}, expect: allow",
            "owners: {first: [spec.size]}, mergePatch: {metadata: {managedFields: [{}]}}, expect: deny",
            &format!(
                "{disks}, serverSideApply: {{HEAD, spec: {{disks: [{{name: b, size: 2}}]}}}}, expect: allow"
            ),
            &format!(
                "{disks}, serverSideApply: {{HEAD, spec: {{disks: [{{name: a, size: 2}}]}}}}, expect: deny"
            ),
        ],
    );
    let run = guarding_owners(json!({}))
        .cases(&["name: a, mergePatch: {spec: {size: 4}}, expect: allow"])
        .test("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    a.guard-test.yaml
      passed  a
        note: rule r checks ownership, but no field of the stored object has an owner; add owners
    not reached: rule r (policy.yaml:1): no case violates it
    1 case: 1 passed; 1 note; 1 rule not reached
    ");
}

#[test]
fn a_server_side_apply_removes_what_its_manager_alone_had_applied() {
    let apply = "fieldManager: me, serverSideApply: {HEAD, spec: {size: 4}}";
    assert_pass(
        &guarding_owners(json!({"createOnly": "spec.zone"})),
        &[
            &format!("owners: {{me: [spec]}}, {apply}, expect: {{verdict: deny, path: spec.zone}}"),
            &format!("owners: {{me: [spec], other: [spec]}}, {apply}, expect: allow"),
        ],
    );
}
