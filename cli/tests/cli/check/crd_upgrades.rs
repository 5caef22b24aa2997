//! Changes to a CRD that drop stored fields, or could break objects or clients.

use insta::assert_snapshot;
use serde_json::{Map, Value, json};

use crate::support::mock_cluster::{CRDS, MockCluster, Response};
use crate::support::{Run, Table, TestDir, merged};

const CHECK: &str = "check --quiet --old old.yaml --new new.yaml --objects objects.yaml";
const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";

/// The schema of an object with these fields.
fn fields(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn typed(name: &str) -> Value {
    json!({"type": name})
}

fn list_of(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn map_of(values: Value) -> Value {
    json!({"type": "object", "additionalProperties": values})
}

/// A served version whose `spec` has this schema.
fn version(name: &str, is_storage: bool, spec: &Value) -> Value {
    let schema = fields(json!({"spec": spec}));
    json!({"name": name, "served": true, "storage": is_storage, "schema": {"openAPIV3Schema": schema}})
}

fn crd_with(versions: &[Value]) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": versions},
    })
}

/// The CRD of Widget, with one version whose `spec` has this schema.
pub fn crd(spec: &Value) -> Value {
    crd_with(&[version("v1", true, spec)])
}

/// The CRD in which `spec.a` has this schema.
fn crd_with_a(schema: &Value) -> Value {
    crd(&fields(json!({"a": schema})))
}

fn with_webhook(crd: &Value) -> Value {
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": "dev", "name": "convert"}}});
    merged(
        crd,
        json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}}),
    )
}

/// A manifest of a Widget in the namespace `dev`.
pub fn widget(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name, "namespace": "dev"}, "spec": spec})
}

fn upgrade(old: &Value, new: &Value, objects: &[Value], flags: &str) -> Run {
    let dir = TestDir::empty();
    dir.write("old.yaml", old.to_string())
        .write("new.yaml", new.to_string())
        .write("objects.yaml", Value::from(objects).to_string());
    dir.run(&format!("{CHECK} {flags}"))
}

/// The findings of an upgrade, one on each line and without their remedies.
fn findings(old: &Value, new: &Value, objects: &[Value]) -> String {
    let run = upgrade(old, new, objects, "");
    assert_eq!(
        run.code,
        i32::from(run.stdout.contains("  deny: ")),
        "{run}"
    );
    let is_finding =
        |line: &&str| line.contains(": data-loss: ") || line.contains(": crd-change: ");
    let lines: Vec<_> = run
        .stdout
        .lines()
        .filter(is_finding)
        .map(str::trim)
        .collect();
    lines.join("\n")
}

fn with_rule(schema: &Value, rule: &str) -> Value {
    merged(
        schema,
        json!({"x-kubernetes-validations": [{"rule": rule}]}),
    )
}

#[test]
fn a_removed_field_is_a_denial_if_an_object_has_it_and_otherwise_a_warning() {
    let old = crd(&fields(
        json!({"size": typed("integer"), "comment": typed("string")}),
    ));
    let new = crd(&fields(json!({"size": typed("integer")})));
    let with_comment = ["a", "b", "c", "d"].map(|name| widget(name, json!({"comment": "private"})));
    let without = [widget("e", json!({"size": 1}))];
    let mut table = Table::default();
    for (label, objects, flags, code) in [
        ("objects have it", &with_comment[..], "", 1),
        ("objects have it", &with_comment, "--allow-data-loss", 0),
        ("no object has it", &without, "", 0),
        ("no object has it", &without, "--strict", 1),
    ] {
        let run = upgrade(&old, &new, objects, flags).exits_with(code);
        table.add(format!("{label} {flags}"), run);
    }
    assert_snapshot!(table);
}

#[test]
fn a_crd_in_the_crd_flag_is_the_stored_one_if_it_changes() {
    let dir = TestDir::empty();
    dir.write("installed.yaml", crd_with_a(&typed("string")).to_string())
        .write("new.yaml", crd(&fields(json!({}))).to_string())
        .write("objects.yaml", widget("w", json!({"a": "x"})).to_string())
        .write("old.yaml", "");
    let dropped = dir
        .run(&format!("{CHECK} --crd installed.yaml"))
        .exits_with(1);
    let loss = "spec.a is dropped by the new CRD (in v1), and its value is lost in 1 object: dev/w";
    assert!(dropped.stdout.contains(loss), "{dropped}");

    let same = dir
        .run("check --old old.yaml --new new.yaml --crd new.yaml")
        .exits_with(0);
    assert!(same.stdout.contains("admitted CREATE"), "{same}");
}

#[test]
fn an_object_in_several_files_counts_once() {
    let (old, new) = (
        crd_with_a(&typed("string")),
        crd(&fields(json!({"b": typed("string")}))),
    );
    let (before, after) = (
        widget("w", json!({"a": "x"})),
        widget("w", json!({"b": "x"})),
    );
    assert_eq!(
        findings(&json!([old, before]), &json!([new, after]), &[before]),
        "deny: data-loss: spec.a is dropped by the new CRD (in v1), and its value is lost in 1 object: dev/w"
    );
}

#[test]
fn a_field_is_lost_only_if_the_old_crd_kept_it_and_the_new_one_prunes_it() {
    let (only_x, x_and_y) = (
        fields(json!({"x": typed("string")})),
        fields(json!({"x": typed("string"), "y": typed("string")})),
    );
    let open = |schema: &Value| merged(schema, json!({PRESERVE: true}));
    let both = json!({"x": "1", "y": "2"});
    let embedded = merged(&only_x, json!({"x-kubernetes-embedded-resource": true}));
    let mut table = Table::default();
    for (label, old, new, value) in [
        (
            "a removed subtree",
            fields(json!({"t": x_and_y})),
            only_x.clone(),
            json!({"t": both}),
        ),
        (
            "in a list",
            list_of(x_and_y.clone()),
            list_of(only_x.clone()),
            json!([{"x": "1"}, both]),
        ),
        (
            "in a map",
            map_of(x_and_y.clone()),
            map_of(only_x.clone()),
            json!({"k": both}),
        ),
        (
            "no longer preserved",
            open(&only_x),
            only_x.clone(),
            both.clone(),
        ),
        (
            "no longer preserved, but declared",
            open(&only_x),
            x_and_y.clone(),
            both.clone(),
        ),
        (
            "no longer preserved by the list",
            open(&list_of(only_x.clone())),
            list_of(only_x.clone()),
            json!([both]),
        ),
        (
            "declared inside a preserved object",
            open(&typed("object")),
            open(&fields(json!({"t": only_x}))),
            json!({"t": both}),
        ),
        (
            "a map becomes a struct",
            map_of(typed("string")),
            only_x.clone(),
            both.clone(),
        ),
        (
            "a struct becomes a map",
            x_and_y.clone(),
            map_of(typed("string")),
            both.clone(),
        ),
        (
            "a nested struct becomes a map",
            fields(json!({"t": x_and_y})),
            map_of(only_x.clone()),
            json!({"t": both}),
        ),
        (
            "an object becomes a string",
            x_and_y.clone(),
            typed("string"),
            both.clone(),
        ),
        (
            "no longer an embedded resource",
            embedded,
            only_x.clone(),
            json!({"kind": "K", "x": "1"}),
        ),
        (
            "removed, but now preserved",
            x_and_y.clone(),
            open(&only_x),
            both.clone(),
        ),
        (
            "already pruned",
            only_x.clone(),
            typed("object"),
            json!({"y": "2"}),
        ),
        (
            "only a default",
            fields(json!({"y": {"type": "string", "default": "d"}})),
            only_x.clone(),
            json!({}),
        ),
        (
            "only a null",
            fields(json!({"y": {"type": "string", "nullable": true}})),
            only_x.clone(),
            json!({"y": null}),
        ),
    ] {
        let object = widget("w", json!({"a": value}));
        table.add(
            label.to_owned(),
            findings(&crd_with_a(&old), &crd_with_a(&new), &[object]),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_manifests_status_is_not_stored_if_it_is_a_subresource() {
    let with_status = |status: Value| {
        let schema = json!({"openAPIV3Schema": fields(json!({"status": status}))});
        let patch = json!({"schema": schema, "subresources": {"status": {}}});
        crd_with(&[merged(&version("v1", true, &typed("object")), patch)])
    };
    let (old, new) = (
        with_status(fields(json!({"a": typed("string")}))),
        with_status(typed("object")),
    );
    let manifest = merged(&widget("w", json!({})), json!({"status": {"a": "x"}}));
    let live = merged(&manifest, json!({"metadata": {"uid": "1"}}));
    upgrade(&old, &new, &[manifest], "").exits_with(0);
    upgrade(&old, &new, &[live], "").exits_with(1);
}

#[test]
fn a_changed_default_in_the_status_is_silent() {
    let [old, new] = ["Waiting", "Pending"].map(|phase| {
        let status = fields(json!({"phase": {"type": "string", "default": phase}}));
        let schema = json!({"openAPIV3Schema": {"properties": {"status": status}}});
        crd_with(&[merged(
            &version("v1", true, &typed("object")),
            json!({"schema": schema}),
        )])
    });
    upgrade(&old, &new, &[], "--strict").exits_with(0);
}

#[test]
fn turning_on_pruning_for_a_whole_crd_loses_the_undeclared_fields() {
    let new = crd_with_a(&typed("string"));
    let old = merged(&new, json!({"spec": {"preserveUnknownFields": true}}));
    let found = findings(&old, &new, &[widget("w", json!({"a": "x", "b": "x"}))]);
    assert!(
        found.starts_with("deny: data-loss: spec.b is dropped"),
        "{found}"
    );
}

#[test]
fn versions_and_conversion_decide_what_is_lost() {
    let (full, less) = (
        fields(json!({"a": typed("string")})),
        fields(json!({"b": typed("string")})),
    );
    let two = |storage: &str, v1: &Value, v2: &Value| {
        crd_with(&[
            version("v1", storage == "v1", v1),
            version("v2", storage == "v2", v2),
        ])
    };
    let unserved = merged(&version("v1", false, &full), json!({"served": false}));
    let only_v2 = crd_with(&[version("v2", true, &full)]);
    let mut table = Table::default();
    for (label, old, new) in [
        (
            "removed from both versions",
            two("v1", &full, &full),
            two("v1", &less, &less),
        ),
        (
            "the new storage version lacks it",
            crd(&full),
            two("v2", &full, &less),
        ),
        (
            "the same, with a webhook",
            crd(&full),
            with_webhook(&two("v2", &full, &less)),
        ),
        (
            "a new version that is not stored lacks it",
            crd(&full),
            two("v1", &full, &less),
        ),
        (
            "removed from a version that the object does not use",
            two("v1", &full, &full),
            two("v1", &full, &less),
        ),
        (
            "removed from the version that it is written in",
            two("v2", &full, &full),
            two("v2", &less, &full),
        ),
        (
            "the same, with a webhook",
            with_webhook(&two("v2", &full, &full)),
            with_webhook(&two("v2", &less, &full)),
        ),
        (
            "removed from the storage version, with a webhook",
            with_webhook(&two("v1", &full, &full)),
            with_webhook(&two("v1", &less, &full)),
        ),
        (
            "the storage version never had it",
            two("v2", &full, &less),
            two("v2", &less, &less),
        ),
        (
            "the webhook is removed",
            with_webhook(&two("v1", &full, &less)),
            two("v1", &full, &less),
        ),
        (
            "its version is no longer served",
            two("v2", &full, &full),
            crd_with(&[unserved.clone(), version("v2", true, &full)]),
        ),
        (
            "its version is removed",
            two("v2", &full, &full),
            only_v2.clone(),
        ),
        (
            "a version that was not served is removed",
            crd_with(&[unserved, version("v2", true, &full)]),
            only_v2,
        ),
    ] {
        table.add(
            label.to_owned(),
            findings(&old, &new, &[widget("w", json!({"a": "x"}))]),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn each_narrowing_is_a_warning_that_names_the_objects_it_breaks() {
    let (text, number) = (typed("string"), typed("integer"));
    let texts = list_of(text.clone());
    let pair = fields(json!({"x": text, "y": text}));
    let keyed =
        |key: &str| json!({"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key]});
    let pairs = list_of(merged(&pair, json!({"required": ["x", "y"]})));
    let mut table = Table::default();
    for (base, old, new, value) in [
        (&text, json!({}), json!({"type": "integer"}), json!("1")),
        (&number, json!({"type": "number"}), json!({}), json!(1.5)),
        (
            &pair,
            json!({}),
            json!({"required": ["y"]}),
            json!({"x": "1"}),
        ),
        (&text, json!({}), json!({"enum": ["a", "b"]}), json!("c")),
        (
            &text,
            json!({"enum": ["a", "b"]}),
            json!({"enum": ["a", "c"]}),
            json!("b"),
        ),
        (
            &number,
            json!({"minimum": 1}),
            json!({"minimum": 2}),
            json!(1),
        ),
        (&number, json!({}), json!({"maximum": 0}), json!(1)),
        (
            &number,
            json!({"maximum": 5}),
            json!({"maximum": 5, "exclusiveMaximum": true}),
            json!(5),
        ),
        (
            &number,
            json!({"multipleOf": 2}),
            json!({"multipleOf": 4}),
            json!(6),
        ),
        (&text, json!({}), json!({"minLength": 1}), json!("")),
        (
            &text,
            json!({"maxLength": 9}),
            json!({"maxLength": 2}),
            json!("ää"),
        ),
        (
            &texts,
            json!({}),
            json!({"minItems": 1, "maxItems": 3}),
            json!([]),
        ),
        (
            &pair,
            json!({}),
            json!({"maxProperties": 1}),
            json!({"x": "1", "y": "2"}),
        ),
        (&text, json!({"nullable": true}), json!({}), Value::Null),
        (
            &text,
            json!({"pattern": "^[a-z]+$"}),
            json!({"pattern": "^[a-c]+$"}),
            json!("z"),
        ),
        (&text, json!({}), json!({"format": "date-time"}), json!("x")),
        (
            &pair,
            json!({}),
            json!({"oneOf": [{"required": ["x"]}, {"required": ["y"]}]}),
            json!({}),
        ),
        (
            &texts,
            json!({}),
            json!({"x-kubernetes-list-type": "set"}),
            json!([]),
        ),
        (&pairs, keyed("x"), keyed("y"), json!([])),
        (
            &text,
            json!({"default": "a"}),
            json!({"default": "b"}),
            json!("a"),
        ),
        (&text, json!({"default": "a"}), json!({}), json!("a")),
        (
            &text,
            json!({"default": "é".repeat(90) + "a"}),
            json!({"default": "é".repeat(90) + "b"}),
            json!("a"),
        ),
        (
            &text,
            json!({}),
            with_rule(&json!({}), "self == oldSelf"),
            json!("a"),
        ),
        (
            &pair,
            json!({}),
            with_rule(&json!({}), "oldSelf.x == self.x"),
            json!({}),
        ),
        (
            &pair,
            json!({}),
            with_rule(&json!({}), "!has(oldSelf.x) || has(self.x)"),
            json!({}),
        ),
        (
            &pair,
            json!({}),
            with_rule(&json!({}), "has(self.x) ||\n  has(self.y)"),
            json!({}),
        ),
    ] {
        let label = format!("{old} to {new}");
        let [old, new] = [old, new].map(|patch| crd_with_a(&merged(base, patch)));
        let found = findings(&old, &new, &[widget("w", json!({"a": value}))]);
        assert!(found.starts_with("warn: "), "{label}: {found}");
        table.add(label, found);
    }
    assert_snapshot!(table);
}

#[test]
fn widenings_and_additions_are_silent() {
    let (text, number) = (typed("string"), typed("integer"));
    let kinds = fields(json!({"kind": {"type": "string", "enum": ["A"]}}));
    let more_kinds = json!({"properties": {"kind": {"enum": ["A", "B"]}, "b": text}});
    let int_or_string =
        json!({"type": null, "x-kubernetes-int-or-string": true, "anyOf": [number, text]});
    for (base, old, new) in [
        (
            &text,
            json!({"description": "a"}),
            json!({"description": "b"}),
        ),
        (&text, json!({"enum": ["a"]}), json!({"enum": ["b", "a"]})),
        (
            &text,
            json!({"enum": ["a"]}),
            json!({"enum": ["a"], "maxLength": 5, "pattern": "^[a-z]$"}),
        ),
        (
            &text,
            json!({"enum": ["a"], "pattern": "a", "format": "uri", "minLength": 1}),
            json!({}),
        ),
        (
            &text,
            json!({"maxLength": 1}),
            json!({"maxLength": 2, "minLength": 0, "nullable": true, "default": "a"}),
        ),
        (
            &number,
            json!({"minimum": 1}),
            json!({"minimum": 0, "exclusiveMinimum": true}),
        ),
        (
            &number,
            json!({"multipleOf": 4, "format": "int32"}),
            json!({"multipleOf": 2, "format": "int64"}),
        ),
        (&number, json!({}), json!({"type": "number"})),
        (&number, json!({}), int_or_string),
        (&kinds, json!({"required": ["kind"]}), json!({})),
        (
            &kinds,
            json!({}),
            json!({"required": ["b"], "properties": {"b": {"type": "string", "default": "x"}}}),
        ),
        (
            &kinds,
            json!({}),
            json!({"properties": {"b": merged(&kinds, json!({"required": ["kind"]}))}}),
        ),
        (
            &kinds,
            json!({}),
            json!({"properties": {"b": with_rule(&text, "self == oldSelf")}}),
        ),
        (
            &kinds,
            json!({}),
            with_rule(&more_kinds, "!has(self.b) || self.b != ''"),
        ),
        (
            &kinds,
            json!({}),
            with_rule(&more_kinds, "self.kind == 'B' ? has(self.b) : !has(self.b)"),
        ),
        (
            &text,
            with_rule(&json!({}), "self != 'a b'"),
            with_rule(&json!({}), "self!=\"a b\""),
        ),
        (&text, with_rule(&json!({}), "self == oldSelf"), json!({})),
        (
            &list_of(text.clone()),
            json!({}),
            json!({"x-kubernetes-list-type": "atomic"}),
        ),
    ] {
        let label = format!("{old} to {new}");
        let [old, new] = [old, new].map(|patch| crd_with_a(&merged(base, patch)));
        let run = upgrade(&old, &new, &[], "--strict");
        assert_eq!(run.stdout, "1 request: 1 admitted\n", "{label}");
    }
}

#[test]
fn a_rule_that_needs_a_new_field_is_a_warning() {
    let old = fields(json!({"x": typed("string")}));
    let with_b = |b: Value, rule| with_rule(&merged(&old, json!({"properties": {"b": b}})), rule);
    for new in [
        with_b(typed("string"), "has(self.b)"),
        with_b(
            json!({"type": "string", "default": "d"}),
            "!has(self.b) || has(self.x)",
        ),
    ] {
        let found = findings(&crd(&old), &crd(&new), &[]);
        assert!(
            found.contains("spec has the new or changed rule"),
            "{new}: {found}"
        );
    }
}

#[test]
fn a_removed_subresource_or_name_is_a_warning() {
    let spec = fields(json!({"a": typed("string")}));
    let more =
        json!({"subresources": {"status": {}}, "selectableFields": [{"jsonPath": ".spec.a"}]});
    let old = crd_with(&[merged(&version("v1", true, &spec), more)]);
    let old = merged(&old, json!({"spec": {"names": {"shortNames": ["wd"]}}}));
    assert_snapshot!(upgrade(&old, &crd(&spec), &[], "").exits_with(0));
}

#[test]
fn many_changes_are_counted_and_those_that_break_an_object_are_shown() {
    let all = |schema: Value| {
        let names = (0..2000).map(|index| (format!("f{index:04}"), schema.clone()));
        names.collect::<Map<_, _>>()
    };
    let old = crd(&fields(all(typed("string")).into()));
    let new = crd(&fields(all(typed("integer")).into()));
    let found = findings(&old, &new, &[widget("w", json!({"f0050": "x"}))]);
    let lines: Vec<_> = found.lines().collect();
    assert_eq!(lines.len(), 21);
    assert!(
        lines[19].contains("spec.f0050") && lines[19].ends_with("dev/w"),
        "{found}"
    );
    assert!(lines[20].contains("1980 more changes"), "{found}");

    let found = findings(
        &old,
        &crd(&typed("object")),
        &[widget("w", all("x".into()).into())],
    );
    assert_eq!(found.lines().count(), 21);
    assert!(found.contains("objects lose 1980 more fields"), "{found}");
}

#[test]
fn a_crd_that_the_tool_does_not_update_loses_nothing() {
    let skipped = json!({"metadata": {"annotations": {"argocd.argoproj.io/hook": "Skip"}}});
    let (old, new) = (
        crd_with_a(&typed("string")),
        merged(&crd(&typed("object")), skipped),
    );
    let objects = [widget("w", json!({"a": "x"}))];
    upgrade(&old, &new, &objects, "--tool argocd").exits_with(0);
    upgrade(&old, &new, &objects, "--tool kubectl").exits_with(1);
}

#[test]
fn with_a_cluster_every_page_of_objects_is_read_or_the_denial_says_why_not() {
    let old = merged(
        &crd_with_a(&typed("string")),
        json!({"metadata": {"uid": "1"}}),
    );
    let mut table = Table::default();
    for (label, new, may_list, code) in [
        ("a field is dropped", typed("object"), true, 1),
        (
            "the same, and listing is forbidden",
            typed("object"),
            false,
            1,
        ),
        (
            "nothing can be dropped, and listing is forbidden",
            fields(json!({"a": {"type": "string", "maxLength": 1}})),
            false,
            0,
        ),
    ] {
        let dir = TestDir::empty();
        dir.write("new.yaml", crd(&new).to_string());
        let path = format!("{CRDS}/widgets.example.com");
        let stored = [(&*path, old.clone())];
        let _cluster = MockCluster::start(&dir, &stored, move |request| match &*request.path {
            "/apis/apiextensions.k8s.io/v1" => Some(Response::ok(
                json!({"resources": [{"kind": "CustomResourceDefinition", "name": "customresourcedefinitions"}]}),
            )),
            "/apis/example.com/v1/widgets" if !may_list => {
                Some(Response::failure(403, "forbidden"))
            }
            "/apis/example.com/v1/widgets" => Some(Response::ok(if request.has("continue=next") {
                json!({"items": [widget("last", json!({"a": "x"}))]})
            } else {
                json!({"items": [widget("first", json!({}))], "metadata": {"continue": "next"}})
            })),
            _ => None,
        });
        let run = dir.run("check --live --tool flux --new new.yaml");
        table.add(label.to_owned(), run.exits_with(code));
    }
    assert_snapshot!(table);
}
