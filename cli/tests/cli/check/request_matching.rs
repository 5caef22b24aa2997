//! Which requests `check` sends to a policy, and which objects its lookups find.

use field_guard_testkit::case::all_cases;
use field_guard_testkit::files::yaml_documents;
use field_guard_testkit::request::widget_rule;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::manifest::manifest;
use crate::support::{CRD, TestDir, policy_document};

/// A change of `spec.size`, under a policy that freezes it and has these keys.
fn resized_under(spec: Value) -> TestDir {
    let dir = TestDir::empty();
    dir.write(
        "policy.yaml",
        policy_document(json!({"createOnly": "spec.size"}), spec).to_string(),
    )
    .write_update(json!({"spec": {"size": 1}}), json!({"spec": {"size": 2}}));
    dir
}

fn conditions(expressions: &[&str]) -> Value {
    let named = expressions.iter().zip('a'..);
    let named = named.map(|(expression, name)| json!({"name": name, "expression": expression}));
    json!({"matchConditions": named.collect::<Value>()})
}

#[test]
fn match_conditions_are_evaluated() {
    let check = |expressions: &[&str]| resized_under(conditions(expressions)).check("--as alice");
    let sent = check(&[
        "object.spec.size - 1 == oldObject.spec.size",
        "request.userInfo.username == 'alice'",
    ]);
    assert_snapshot!(sent, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
    assert_snapshot!(check(&["true", "!has(request.namespace)"]), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its matchConditions
    1 request: 1 admitted
    ");
    assert_snapshot!(check(&["object.spec.none == 1"]), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: the matchCondition a of p fails, so the API server refuses the request: no such key: none
    1 request: 1 denied
    ");
    check(&["object.spec.none == 1", "false"]).exits_with(0);
    assert_snapshot!(check(&["authorizer.path('/').check('get').allowed()"]), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
      note: p: its matchCondition a is assumed to be true, since authorizer cannot be evaluated offline
    1 request: 1 denied
    ");
    assert_snapshot!(check(&["quantity('1Gi').isLessThan(quantity('1G'))"]), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its matchConditions
    1 request: 1 admitted
    ");
    let failed = check(&["int(request.userInfo.username) == 1"]);
    assert_snapshot!(failed, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: the matchCondition a of p fails, so the API server refuses the request: a function cannot take the value that it is given
    1 request: 1 denied
    ");
    assert!(!failed.stdout.contains("alice"), "{failed:?}");
    for hostile in [
        "(".repeat(50_000),
        format!("{}true", "!".repeat(50_000)),
        format!("object{} == 1", ".a".repeat(40_000)),
    ] {
        assert!(check(&[&hostile]).code <= 1);
    }

    let mut failing_open = conditions(&["object.spec.none == 1"]);
    failing_open["failurePolicy"] = "Ignore".into();
    let run = resized_under(failing_open).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its matchConditions, of which one fails
    1 request: 1 admitted
    ");
}

#[test]
fn a_bypass_works_with_and_without_its_match_condition() {
    let printed = manifest(
        json!([{"createOnly": "spec.size"}]),
        "--bypass-group sre --bypass-user it's\"\\",
    )
    .stdout;
    let bare = yaml_documents(&printed)[0]["spec"]["settings"].to_string();
    for policy in [printed, bare] {
        let dir = resized_under(json!({}));
        dir.write("policy.yaml", policy);
        dir.check("--as a --as-group sre").exits_with(0);
        dir.check("--as it's\"\\").exits_with(0);
        dir.check("--as sre").exits_with(1);
    }
}

/// The mutating and validating policies together must agree with the plain settings.
#[test]
fn the_generated_policies_give_each_reverting_case_its_verdict() {
    let (dir, mut count) = (TestDir::empty(), 0);
    for case in all_cases().iter().filter(|case| case.expect != "invalid") {
        let (settings, mut request) = (case.settings(), case.request());
        if request["kind"]["kind"] == "Secret" {
            request["resource"] = json!({"group": "", "version": "v1", "resource": "secrets"});
        }
        let is_installable = settings.get("role").is_none() && case.example.is_none();
        if !is_installable
            || !settings.to_string().contains("\"revert\"")
            || request["subResource"].is_string()
        {
            continue;
        }
        dir.write("s.json", settings.to_string())
            .write("r.json", request.to_string());
        let policies = dir.run("manifest s.json --module m").exits_with(0).stdout;
        dir.write("p.yaml", policies);
        let verdict = |policy| {
            let run = dir.run(&format!("check {policy} --request r.json -o json"));
            run.json()["results"][0]["verdict"].take()
        };
        assert_eq!(verdict("p.yaml"), verdict("s.json"), "{}", case.name);
        count += 1;
    }
    assert!(count > 50, "{count}");
}

#[test]
fn a_write_is_converted_by_the_first_webhook_rule_and_then_the_crds_order() {
    let rule = |versions: Value| json!({"apiGroups": ["example.com"], "apiVersions": versions, "resources": ["widgets"], "operations": ["UPDATE"]});
    let check = |rules: Value| resized_under(json!({"rules": rules})).check(CRD);
    assert_snapshot!(check(json!([rule(json!(["v1beta1", "v1alpha1"]))])), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
      note: cannot be judged: the cluster would convert the object to v1alpha1 for rule r, and only the CRD's webhook can convert it; write the object in v1alpha1
    1 request: 1 denied
    ");
    let run = check(json!([
        rule(json!(["v9"])),
        rule(json!(["v1beta1"])),
        rule(json!(["v1alpha1"]))
    ]));
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
      note: cannot be judged: the cluster would convert the object to v1beta1 for rule r, and only the CRD's webhook can convert it; write the object in v1beta1
    1 request: 1 denied
    ");
    assert_snapshot!(check(json!([rule(json!(["v9"]))])), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its rules
    1 request: 1 admitted
    ");
}

#[test]
fn a_scale_requests_resource_is_converted_and_not_its_kind() {
    let rule = json!({"apiVersions": "v1", "createOnly": "spec.replicas", "scale": {"resources": "widgets"}});
    let webhook = json!({"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets/scale"], "operations": ["UPDATE"]});
    let mut spec =
        conditions(&["request.resource.version == 'v2' && request.kind.version == 'v1'"]);
    spec["rules"] = json!([webhook]);
    let request = json!({
        "operation": "UPDATE", "subResource": "scale", "namespace": "dev", "name": "w",
        "kind": {"group": "autoscaling", "version": "v1", "kind": "Scale"},
        "resource": {"group": "example.com", "version": "v2", "resource": "widgets"},
        "oldObject": {"spec": {"replicas": 1}}, "object": {"spec": {"replicas": 2}},
    });
    let run = TestDir::empty()
        .write("p.yaml", policy_document(rule, spec).to_string())
        .write("r.json", request.to_string())
        .run("check p.yaml --request r.json");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Scale dev/w (r.json:1)
      deny: r: spec.replicas is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}

#[test]
fn a_kind_that_is_exempt_from_webhooks_is_admitted_with_a_note() {
    let group = "admissionregistration.k8s.io";
    let configuration = json!({"apiVersion": format!("{group}/v1"), "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "c"}});
    let run = TestDir::with_rule(json!({"apiGroups": group, "kinds": "*", "denyDelete": true}))
        .write("old.yaml", configuration.to_string())
        .run("check policy.yaml --old old.yaml");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted DELETE ValidatingWebhookConfiguration c (old.yaml:1)
      note: the request violates a rule, but the API server never sends this kind to a webhook
    1 request: 1 admitted
    ");
}

#[test]
fn kubewardens_namespace_and_selector_handling_get_notes() {
    let sized = |size| json!({"metadata": {"namespace": "kubewarden"}, "spec": {"size": size}});
    let in_its_namespace = |spec| {
        resized_under(spec)
            .write_update(sized(1), sized(2))
            .check("")
    };
    assert_snapshot!(in_its_namespace(json!({})), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget kubewarden/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
      note: p: if Kubewarden runs in the namespace kubewarden, this request is never sent, and is admitted
    1 request: 1 denied
    ");
    let allowed = in_its_namespace(json!({"allowInsideAdmissionControllerNamespace": true}));
    assert_snapshot!(allowed, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget kubewarden/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");

    let by_label =
        |name| json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}});
    let run = resized_under(by_label("prod")).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
      note: p: Kubewarden 1.36 drops the matchLabels of its namespaceSelector; 1.37 keeps them, and may not send this request
    1 request: 1 denied
    ");
    assert_snapshot!(resized_under(by_label("dev")).check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}

#[test]
fn a_reference_finds_only_what_the_cluster_would() {
    let refers = |group, kind: &str, target: Value| {
        let reference = json!({"path": "spec.ref", "required": true, "targets": [target]});
        let rule = json!({"apiGroups": group, "kinds": kind, "references": [reference]});
        let dir = TestDir::empty();
        dir.write(
            "policy.yaml",
            json!({"rules": [widget_rule(rule)]}).to_string(),
        );
        dir
    };
    let volume = |reference: Value| json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "v"}, "spec": {"ref": reference}});
    let dir = refers(
        "",
        "PersistentVolume",
        json!({"apiVersion": "v1", "kind": "Secret"}),
    );
    dir.write(
        "s.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
    );
    let create = |reference| {
        dir.write("v.yaml", volume(reference).to_string())
            .run("check policy.yaml --new v.yaml --objects s.yaml")
    };
    assert_snapshot!(create(json!({"name": "s"})), @r#"
    exit_code: 1
    ----- stdout -----
    denied   CREATE PersistentVolume v (v.yaml:1)
      deny: r: spec.ref: Secret "s" not checked: the kind is namespaced, and no namespace is given
    1 request: 1 denied
    "#);
    create(json!({"name": "s", "namespace": "default"})).exits_with(0);

    let dir = refers(
        "example.com",
        "Widget",
        json!({"apiVersion": "example.com/v1", "kind": "Widget"}),
    );
    dir.write_update(json!({}), json!({"spec": {"ref": "w"}}));
    assert_snapshot!(dir.run("check policy.yaml --new new.yaml"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   CREATE Widget dev/w (new.yaml:1)
      deny: r: spec.ref: Widget "w" not found in namespace "dev"
    1 request: 1 denied
    "#);
    dir.check("").exits_with(0);
}

#[test]
fn match_conditions_get_every_field_of_the_request() {
    let is_sent = |flags: &str, expression: &str| {
        let mut spec = conditions(&[expression]);
        spec["rules"] = json!([{"apiGroups": ["example.com"], "apiVersions": ["v1beta1"], "resources": ["widgets"], "operations": ["UPDATE"]}]);
        let report = resized_under(spec)
            .check(&format!("{flags} -o json"))
            .exits_with(1)
            .json();
        assert_eq!(
            report["results"][0]["violations"][0]["path"], "spec.size",
            "{expression}"
        );
    };
    is_sent("", "request.requestKind.kind == request.kind.kind");
    is_sent(
        "",
        "request.requestKind.version == 'v1' && request.kind.version == 'v1beta1'",
    );
    is_sent("", "object.apiVersion == 'example.com/v1beta1'");
    is_sent(
        "",
        "request.requestResource == request.resource && !has(request.requestSubResource)",
    );
    is_sent(
        "",
        "request.options == {'apiVersion': 'meta.k8s.io/v1', 'kind': 'UpdateOptions'}",
    );
    is_sent(
        "--dry-run",
        "request.dryRun && request.options.dryRun == ['All']",
    );
}

#[test]
fn a_condition_reads_another_object_among_those_given_if_it_is_granted() {
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    let when = json!([{"object": namespace, "path": "metadata.labels.env", "in": ["prod"]}]);
    let rule = json!({"when": when, "createOnly": "spec.size", "action": "revert"});
    let dir = resized_under(json!({}));
    let check = |env: &str| {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "dev", "labels": {"env": env}}});
        dir.write("ns.yaml", namespace.to_string())
            .check("--objects ns.yaml")
    };
    dir.write("policy.yaml", manifest(json!([rule]), "").stdout);
    assert_snapshot!(check("prod"), @"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Widget dev/w (new.yaml:1)
      revert: a: spec.size is create-only: cannot change 1 to 2
        puts back spec.size: 1
    1 request: 1 reverted
    ");
    assert_snapshot!(check("test"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ");
    assert_snapshot!(dir.check(""), @r#"
    exit_code: 0
    ----- stdout -----
    reverted UPDATE Widget dev/w (new.yaml:1)
      revert: a: spec.size is create-only: cannot change 1 to 2 (the condition on metadata.labels.env could not be decided: Namespace "dev" was not given; give it with --objects)
        puts back spec.size: 1
      note: a condition reads a Namespace that was not given, so the condition is undecided, and the rule applies; give it with --objects
    1 request: 1 reverted
    "#);
    dir.write("policy.yaml", policy_document(rule, json!({})).to_string());
    assert_snapshot!(check("test"), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2 (the condition on metadata.labels.env could not be decided: lookup failed: add {apiVersion: v1, kind: Namespace} to the policy's contextAwareResources (for Namespace "dev"))
    1 request: 1 denied
    "#);
}

#[test]
fn a_condition_finds_the_requests_own_object_as_it_is_stored() {
    let itself = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": {"path": "metadata.name"}});
    let when = json!([{"object": itself, "path": "spec.locked", "in": [true]}]);
    let dir = TestDir::with_rule(json!({"when": when, "createOnly": "spec.size"}));
    let widget = |locked: bool, size: u8| json!({"spec": {"locked": locked, "size": size}});
    dir.write_update(widget(true, 1), widget(false, 2))
        .check("")
        .exits_with(1);
    dir.write_update(widget(false, 1), widget(true, 2))
        .check("")
        .exits_with(0);
}
