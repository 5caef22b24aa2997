//! The validation of a custom resource against its CRD's schema, and against the rules that do not
//! read `oldSelf`. The cluster tests run the cases of `validation.yaml` on a real API server.

use field_guard_testkit::crd_cases::{crd, crd_with_spec, sample};
use field_guard_testkit::crd_validation;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::crd_rules::{CHECK, dir, with_rules, with_spec_update};
use crate::support::{Run, Table, merged};

/// Checks the creation of a Sample whose `spec` has this schema and this value.
pub fn create(schema: Value, spec: Value, flags: &str) -> Run {
    let dir = dir(&crd_with_spec(schema), &[], &[sample("s", spec)]);
    dir.run(&format!("{CHECK} {flags}"))
}

/// The lines of a run that give a verdict, a reason or a remedy.
fn findings(run: &Run) -> String {
    let lines = run.stdout.lines().filter(|line| line.starts_with("  "));
    let lines: Vec<_> = lines.map(str::trim_start).collect();
    match lines[..] {
        [] => "admitted".to_owned(),
        _ => lines.join("\n").replace(" samples.example.com:", ""),
    }
}

/// Checks a recorded write to a Sample or its status.
fn recorded(crd: &Value, subresource: &str, old: &Value, new: &Value, flags: &str) -> Run {
    let request = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": "1",
            "operation": "UPDATE",
            "kind": {"group": "example.com", "version": "v1", "kind": "Sample"},
            "resource": {"group": "example.com", "version": "v1", "resource": "samples"},
            "subResource": subresource,
            "name": "s",
            "namespace": "dev",
            "userInfo": {},
            "oldObject": old,
            "object": new,
        },
    });
    dir(crd, &[], &[])
        .write("request.json", request.to_string())
        .run(&format!(
            "check --crd crd.json --request request.json {flags}"
        ))
}

#[test]
fn schemas_and_ratcheting_get_the_api_servers_verdict() {
    let (crd, writes) = crd_validation::writes();
    let disagreements = crd_validation::disagreements(&writes, |tool, old, new| {
        let flags = format!("--kube-version 1.34 --tool {tool} -o json");
        dir(&crd, old, new).run(&format!("{CHECK} {flags}")).json()
    });
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn a_refusal_names_the_field_the_value_and_the_limit() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let pair = json!({"type": "object", "properties": {"min": number, "max": number}});
    let with = |schema: &Value, more: Value| merged(schema, more);
    let either = json!([{"required": ["min"]}, {"required": ["max"]}]);
    let list = json!({"type": "array", "items": number});
    let disk = json!({"type": "object", "required": ["name"], "properties": {"name": text, "size": number}});
    let disks = json!({"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let embedded = json!({"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true});
    let message = json!({"rule": "self.max < 9", "fieldPath": ".max", "messageExpression": "'%d is too many'.format([self.max])"});
    let mut table = Table::default();
    for (schema, value) in [
        (text.clone(), json!(1.5)),
        (number.clone(), json!("3")),
        (list.clone(), json!([1, null])),
        (
            with(&text, json!({"enum": ["fast", "safe", "line\nbreak"]})),
            json!("slow"),
        ),
        (
            with(&number, json!({"enum": (0..99).collect::<Vec<_>>()})),
            json!(100),
        ),
        (with(&number, json!({"minimum": 1})), json!(0)),
        (
            with(&number, json!({"maximum": 9, "exclusiveMaximum": true})),
            json!(9),
        ),
        (with(&number, json!({"multipleOf": 5})), json!(7)),
        (json!({"type": "number", "multipleOf": 0.5}), json!(1)),
        (with(&text, json!({"maxLength": 3})), json!("ä".repeat(200))),
        (with(&text, json!({"pattern": r"^\d+Gi$"})), json!("1G")),
        (with(&text, json!({"format": "date-time"})), json!("today")),
        (with(&list, json!({"minItems": 1})), json!([])),
        (
            with(&pair, json!({"maxProperties": 1})),
            json!({"min": 1, "max": 2}),
        ),
        (with(&pair, json!({"oneOf": either})), json!({})),
        (
            with(&pair, json!({"oneOf": either})),
            json!({"min": 1, "max": 2}),
        ),
        (
            with(&pair, json!({"not": {"required": ["min", "max"]}})),
            json!({"min": 1, "max": 2}),
        ),
        (
            with(
                &text,
                json!({"anyOf": [{"format": "ipv4"}, {"enum": ["auto"]}]}),
            ),
            json!("a"),
        ),
        (
            with(&list, json!({"x-kubernetes-list-type": "set"})),
            json!([1, 2, 1]),
        ),
        (
            disks.clone(),
            json!([{"name": "a", "size": "big"}, {"size": 1}]),
        ),
        (disks, json!([{"name": "a"}, {"name": "a"}])),
        (
            embedded,
            json!({"kind": "a b", "metadata": {"labels": {"a": "b c"}}}),
        ),
        (with_rules(number.clone(), ["self % 2 == 1"]), json!(2)),
        (
            with_rules(pair.clone(), ["self.min <= self.max"]),
            json!({"min": 2, "max": 1}),
        ),
        (
            with_rules(pair.clone(), ["self.min <= self.max"]),
            json!({"min": 2}),
        ),
        (
            with(&pair, json!({"x-kubernetes-validations": [message]})),
            json!({"max": 10}),
        ),
    ] {
        let label = format!(
            "{:.60} under {:.150}",
            value.to_string(),
            schema.to_string()
        );
        table.add(
            label,
            findings(&create(schema, value, "--tool kubectl").exits_with(1)),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_unknown_field_is_refused_unless_the_tool_has_it_dropped() {
    let fields = json!({"size": {"type": "integer"}, "free": {"type": "object"}});
    let schema = json!({"type": "object", "properties": fields});
    let mut table = Table::default();
    for spec in [
        json!({"siz": 1, "colour": "red"}),
        json!({"free": {"a": 1}}),
        json!({"siz": null}),
    ] {
        for tool in ["kubectl", "kubectl-server-side", "helm-client-side"] {
            let run = create(schema.clone(), spec.clone(), &format!("--tool {tool}"));
            table.add(format!("{spec} with {tool}"), findings(&run));
        }
    }
    assert_snapshot!(table);
}

#[test]
fn only_a_patch_can_keep_a_value_of_the_wrong_type() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "integer"}}});
    let update = with_spec_update(
        schema.clone(),
        json!({"a": 1, "b": 1}),
        json!({"a": 1, "b": 2}),
    );
    update.run(&format!("{CHECK} --tool kubectl")).exits_with(0);
    let run = update.run(&format!("{CHECK} --tool kubectl-server-side"));
    assert_snapshot!(findings(&run.exits_with(1)), @"
    deny: spec.a: cannot be 1 (the CRD requires a string)
    remedy: Put the value in quotes.
    ");

    // An earlier manifest may never have been deployed, but a live object is what the server reads.
    let (mut old, new) = (sample("s", json!({"a": 1})), sample("s", json!({"a": "1"})));
    let apply = |old: &Value| {
        let dir = dir(
            &crd_with_spec(schema.clone()),
            std::slice::from_ref(old),
            std::slice::from_ref(&new),
        );
        dir.run(&format!(
            "{CHECK} --tool kubectl-server-side --force-conflicts"
        ))
    };
    apply(&old).exits_with(0);
    old["metadata"]["uid"] = "1".into();
    assert_snapshot!(findings(&apply(&old).exits_with(1)), @"
    deny: spec.a: is stored as 1 (the CRD requires a string, so a server-side apply cannot read the object)
    remedy: Correct the stored value first, with kubectl patch or kubectl edit.
    ");
}

#[test]
fn a_wrong_type_or_size_stops_the_rules_and_a_wrong_pattern_does_not() {
    let schema = json!({"type": "string", "maxLength": 3, "pattern": "^a"});
    let schema = with_rules(schema, ["self == 'a'"]);
    let refusals = |value: &str| {
        let report = create(schema.clone(), json!(value), "-o json").json();
        report["results"][0]["violations"].as_array().unwrap().len()
    };
    assert_eq!([refusals("long"), refusals("b")], [1, 2]);
}

#[test]
fn the_object_itself_is_never_ratcheted() {
    let schema = json!({"type": "object", "properties": {"spec": {"type": "integer"}}});
    let object = [sample("s", json!(0))];
    let required = merged(&schema, json!({"required": ["data"]}));
    for schema in [required, with_rules(schema, ["self.spec > 0"])] {
        dir(&crd(schema), &object, &object).run(CHECK).exits_with(1);
    }
}

#[test]
fn a_generated_name_is_validated() {
    let name =
        json!({"type": "object", "properties": {"name": {"type": "string", "maxLength": 9}}});
    let schema =
        json!({"type": "object", "properties": {"metadata": name, "spec": {"type": "integer"}}});
    let crd = crd(with_rules(
        schema,
        ["self.metadata.name.startsWith('job-')"],
    ));
    for (prefix, code) in [("job-", 0), ("run-", 1), ("job-a", 1)] {
        let mut object = sample("", json!(1));
        object["metadata"] = json!({"generateName": prefix, "namespace": "dev"});
        dir(&crd, &[], &[object])
            .run(&format!("{CHECK} --tool argocd"))
            .exits_with(code);
    }
}

#[test]
fn replicas_must_fit_a_scale_even_if_they_are_unchanged() {
    let mut crd =
        crd_with_spec(json!({"type": "object", "properties": {"count": {"type": "integer"}}}));
    crd["spec"]["versions"][0]["subresources"]["scale"] =
        json!({"specReplicasPath": ".spec.count", "statusReplicasPath": ".status.count"});
    let mut table = Table::default();
    for spec in [
        json!({}),
        json!({"count": 0}),
        json!({"count": -1}),
        json!({"count": 1u64 << 31}),
    ] {
        let object = [sample("s", spec.clone())];
        table.add(
            spec.to_string(),
            findings(&dir(&crd, &object, &object).run(CHECK)),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_status_write_is_validated_against_the_status_and_ratcheted_from_1_33() {
    let positive = json!({"type": "integer", "minimum": 1});
    let status = json!({"type": "object", "properties": {"a": positive, "b": positive}});
    let crd = crd(json!({"type": "object", "properties": {"spec": positive, "status": status}}));
    let object = |spec: i32, a: i32, b: i32| {
        let mut object = sample("s", json!(spec));
        object["status"] = json!({"a": a, "b": b});
        object
    };
    for (subresource, old, new, version, code) in [
        ("status", object(0, 1, 1), object(-1, 1, 2), "1.30", 0),
        ("status", object(1, 1, 1), object(1, 1, 0), "1.33", 1),
        ("status", object(1, 0, 1), object(1, 0, 2), "1.33", 0),
        ("status", object(1, 0, 1), object(1, 0, 2), "1.32", 1),
        ("", object(1, 0, 1), object(2, -1, 1), "1.30", 0),
    ] {
        let flags = format!("--kube-version {version}");
        recorded(&crd, subresource, &old, &new, &flags).exits_with(code);
    }
}

#[test]
fn newer_releases_validate_more_formats() {
    let mut table = Table::default();
    for (schema, value, versions) in [
        (
            json!({"type": "string", "format": "k8s-short-name"}),
            json!("a.b"),
            ["1.34", "1.35"],
        ),
        (
            json!({"type": "string", "format": "k8s-long-name"}),
            json!("a..b"),
            ["1.34", "1.35"],
        ),
        (
            json!({"type": "integer", "format": "int32"}),
            json!(1u64 << 31),
            ["1.35", "1.36"],
        ),
        (
            json!({"type": "integer", "format": "int32", "maximum": u32::MAX}),
            json!(1),
            ["1.35", "1.36"],
        ),
        (
            json!({"type": "number", "format": "float"}),
            json!(1e39),
            ["1.35", "1.36"],
        ),
        (
            json!({"type": "number", "multipleOf": 0.01}),
            json!(0.29),
            ["1.37", "1.36"],
        ),
    ] {
        let check = |version| {
            create(
                schema.clone(),
                value.clone(),
                &format!("--kube-version {version}"),
            )
        };
        check(versions[0]).exits_with(0);
        let label = format!("{value} under {schema} in {}", versions[1]);
        table.add(label, findings(&check(versions[1]).exits_with(1)));
    }
    assert_snapshot!(table);
}

#[test]
fn a_pattern_that_cannot_be_evaluated_gets_a_warning() {
    let pattern = json!({"pattern": r"[\x{d800}-\x{dfff}]"});
    let mut table = Table::default();
    for constraint in [
        pattern.clone(),
        json!({"not": pattern}),
        json!({"oneOf": [pattern, {"maxLength": 0}]}),
    ] {
        let item = merged(&constraint, json!({"type": "string"}));
        let schema = json!({"type": "array", "items": item});
        let run = create(schema.clone(), json!(["a", "b"]), "").exits_with(0);
        table.add(constraint.to_string(), findings(&run));
        create(schema, json!(["a"]), "--strict").exits_with(1);
    }
    assert_snapshot!(table);
}

#[test]
fn an_encrypted_value_is_not_judged_and_the_others_are() {
    let pin = with_rules(json!({"type": "integer"}), ["self > 999"]);
    let schema = json!({"type": "object", "properties": {"pin": pin, "tries": {"type": "integer", "minimum": 1}}});
    let check = |tries: i32| {
        let mut object = sample(
            "s",
            json!({"pin": "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:int]", "tries": tries}),
        );
        object["sops"] = json!({"mac": "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]", "version": "3.9.0"});
        dir(&crd_with_spec(schema.clone()), &[], &[object]).run(CHECK)
    };
    assert_snapshot!(findings(&check(1).exits_with(0)), @"
    note: values that are encrypted with SOPS, as in spec.pin, were not checked against the CRD
    ");
    check(0).exits_with(1);
}

#[test]
fn no_message_shows_a_redacted_value() {
    let token = json!({"type": "string", "pattern": "^tok-"});
    let fields = json!({"token": token, "tokens": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"}});
    let schema = with_rules(
        json!({"type": "object", "properties": fields}),
        ["self.token == ''"],
    );
    let secret = "hunter2-hunter2";
    let new = [sample(
        "s",
        json!({"token": secret, "tokens": [secret, secret]}),
    )];
    let rule = json!({"name": "r", "kinds": ["Sample"], "apiGroups": ["example.com"], "createOnly": "spec.token", "redact": true});
    let dir = dir(&crd_with_spec(schema), &[], &new);
    dir.write("policy.yaml", json!({"rules": [rule]}).to_string());
    let run = dir
        .run(&format!(
            "{CHECK} policy.yaml --server-rules --tool kubectl"
        ))
        .exits_with(1);
    assert_eq!(run.stdout.matches("<redacted>").count(), 3, "{run}");
    assert!(!run.stdout.contains("hunter2"), "{run}");
}
