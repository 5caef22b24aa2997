//! `owners`: the paths that it prints, and how it finds the objects.

use field_guard_testkit::request::{managed_by, widget};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Response, WIDGETS};
use crate::support::{Table, TestDir};

fn owned(name: &str, entries: &[Value]) -> Value {
    widget(json!({"metadata": {"name": name, "managedFields": entries}}))
}

fn printed(objects: &[Value], flags: &str) -> String {
    let run = TestDir::empty()
        .run_with_input(&format!("owners -f - {flags}"), &json!(objects).to_string());
    run.exits_with(0).stdout
}

fn item(name: &str) -> String {
    format!("k:{}", json!({"name": name}))
}

#[test]
fn paths_are_collapsed_and_shared_ones_marked() {
    let helm = json!({
        "f:metadata": {"f:labels": {".": {}, "f:app": {}}},
        "f:spec": {"f:replicas": {}, "f:disk": {"f:size": {}, "f:class": {}}, "f:parts": {item("app"): {".": {}, "f:name": {}, "f:image": {}}}},
    });
    let mesh = json!({"f:spec": {"f:replicas": {}, "f:parts": {item("proxy"): {"f:image": {}}}}});
    let status = json!({"manager": "operator", "operation": "Update", "subresource": "status", "fieldsV1": {"f:status": {"f:phase": {}}}});
    let object = [owned(
        "w",
        &[managed_by("helm", helm), managed_by("mesh", mesh), status],
    )];
    assert_snapshot!(printed(&object, ""), @"
    Widget.example.com dev/w
      helm (Apply)
        metadata.labels
        spec.disk
        spec.parts[name=app]
        spec.replicas  # shared with mesh
      mesh (Apply)
        spec.parts[name=proxy]
        spec.replicas  # shared with helm
      operator (Update, through status)
        status
    ");
    let json: Value = serde_json::from_str(&printed(&object, "-o json")).unwrap();
    let shared =
        json!({"path": "spec.replicas", "objects": 1, "sharedWith": ["helm"], "partly": false});
    assert_eq!(json["kinds"][0]["managers"][1]["fields"][1], shared);
    assert_eq!(json["kinds"][0]["managers"][2]["subresource"], "status");
}

#[test]
fn a_summary_uses_a_wildcard_only_where_it_is_accurate() {
    let object = |name: &str, has_proxy: bool| {
        let parts =
            |name: &str, field: &str| json!({"f:spec": {"f:parts": {item(name): {field: {}}}}});
        let mut entries = vec![
            managed_by("helm", parts(name, "f:image")),
            managed_by("vpa", parts(name, "f:cpu")),
        ];
        entries.extend(has_proxy.then(|| managed_by("mesh", parts("proxy", "f:image"))));
        owned(name, &entries)
    };
    let objects = [object("a", false), object("b", false), object("c", true)];
    assert_snapshot!(printed(&objects, ""), @"
    Widget.example.com (3 objects)
      helm (Apply, in 3 objects)
        2  spec.parts[name=*].image
        1  spec.parts[name=c].image
      mesh (Apply, in 1 object)
        1  spec.parts[name=proxy]
      vpa (Apply, in 3 objects)
        3  spec.parts[name=*].cpu
    ");
}

#[test]
fn a_path_is_not_collapsed_to_an_item_that_another_manager_created() {
    let in_app = |fields: Value| json!({"f:spec": {"f:parts": {item("app"): fields}}});
    let maker = managed_by("helm", in_app(json!({".": {}, "f:name": {}})));
    let editor = managed_by("editor", in_app(json!({"f:image": {}})));
    let text = printed(&[owned("w", &[maker, editor])], "");
    assert_snapshot!(text, @"
    Widget.example.com dev/w
      editor (Apply)
        spec.parts[name=app].image
    ");
}

#[test]
fn no_value_is_printed() {
    let fields = |secret: &str| {
        let (member, key) = (
            format!("v:\"{secret}\""),
            format!("k:{}", json!({"token": secret, "name": "n"})),
        );
        json!({"f:spec": {"f:set": {member: {}}, "f:list": {key: {"f:x": {}}}}})
    };
    let mut object = owned(
        "w",
        &[
            managed_by("a", fields("hunter2")),
            managed_by("b", fields("hunter3")),
        ],
    );
    object["spec"] = json!({"set": ["hunter2", "hunter3"]});
    let text = printed(std::slice::from_ref(&object), "");
    assert_snapshot!(text, @"
    Widget.example.com dev/w
      a (Apply)
        spec.list[name=n,token=*]  # partly
        spec.set[=*]  # partly
      b (Apply)
        spec.list[name=n,token=*]  # partly
        spec.set[=*]  # partly
    ");
    assert!(!(text + &printed(&[object], "-o json")).contains("hunter"));
}

/// Each manager owns one field. Taking it over must violate the rule with its printed path only.
#[test]
fn a_printed_path_selects_that_field_in_an_ownership_rule() {
    const APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
    let keys = ["a.b/c", "*", "a*", "ab", "", "q\"\\\n", "0", "é \u{202e}"];
    let names = ["*", "a,b]", "", "x y"];
    let mut fields: Vec<_> = keys
        .into_iter()
        .map(|key| json!({"f:spec": {"f:map": {format!("f:{key}"): {}}}}))
        .collect();
    fields.extend(names.map(|name| json!({"f:spec": {"f:list": {item(name): {"f:x": {}}}}})));
    fields.extend([
        json!({"f:spec": {"f:ports": {r#"k:{"port":80,"protocol":"TCP"}"#: {"f:x": {}}}}}),
        json!({"f:spec": {"f:ports": {r#"k:{"port":80,"protocol":"UDP"}"#: {"f:x": {}}}}}),
        json!({"f:spec": {"f:positions": {"i:0": {}}}}),
        json!({"f:spec": {"f:odd": {r#"k:{"a b":1}"#: {}}}}),
        json!({"f:metadata": {"f:finalizers": {r#"v:"f""#: {}}}}),
        json!({"f:metadata": {"f:annotations": {format!("f:{APPLIED}"): {}}}}),
        json!({"f:metadata": {"f:annotations": {"f:example.com/a": {}}}}),
    ]);
    let content = json!({
        "metadata": {"finalizers": ["f"], "annotations": {APPLIED: "{}", "example.com/a": "a"}},
        "spec": {
            "map": keys.into_iter().map(|key| (key, 1)).collect::<Value>(),
            "list": names.map(|name| json!({"name": name, "x": 1})),
            "ports": [{"port": 80, "protocol": "TCP", "x": 1}, {"port": 80, "protocol": "UDP", "x": 1}],
            "positions": [1],
            "odd": [{"a b": 1}],
        },
    });
    let manager = |index: usize| format!("m{index:02}");
    let object = |index: usize, taker: Option<&Value>| {
        let entries = fields
            .iter()
            .enumerate()
            .map(|(index, field)| managed_by(&manager(index), field.clone()));
        let mut object = widget(content.clone());
        object["metadata"]["name"] = manager(index).into();
        object["metadata"]["managedFields"] = entries
            .chain(taker.map(|field| managed_by("thief", field.clone())))
            .collect();
        object
    };
    let owners: Value = serde_json::from_str(&printed(&[object(0, None)], "-o json")).unwrap();
    let rule = |owner: &Value| {
        assert_eq!(owner["fields"].as_array().unwrap().len(), 1, "{owner}");
        json!({"name": owner["manager"], "apiGroups": "example.com", "kinds": "Widget", "ownership": [{"path": owner["fields"][0]["path"]}]})
    };
    let rules: Value = owners["kinds"][0]["managers"]
        .as_array()
        .unwrap()
        .iter()
        .map(rule)
        .collect();
    let old: Value = (0..fields.len()).map(|index| object(index, None)).collect();
    let new: Value = fields
        .iter()
        .enumerate()
        .map(|(index, field)| object(index, Some(field)))
        .collect();
    // A review's objects are judged as they are, managedFields included.
    let review =
        |index: usize| field_guard_testkit::request::update(old[index].clone(), new[index].clone());
    let dir = TestDir::empty();
    dir.write("policy.yaml", json!({"rules": rules}).to_string());
    dir.write(
        "reviews.json",
        (0..fields.len()).map(review).collect::<Value>().to_string(),
    );
    let report = dir
        .run("check policy.yaml --request reviews.json -o json")
        .exits_with(1)
        .json();
    for index in 0..fields.len() {
        let violations = report["results"][index]["violations"].as_array().unwrap();
        let broken: Vec<_> = violations
            .iter()
            .map(|violation| violation["rule"].as_str().unwrap())
            .collect();
        assert_eq!(broken, [manager(index)], "{}", rules[index]);
    }
}

#[test]
fn managers_and_fields_are_named_as_in_ownership_rules() {
    let entries = [
        managed_by("kubectl", json!({"f:stringData": {"f:a": {}}})),
        managed_by("kubectl-client-side-apply", json!({"f:data": {"f:a": {}}})),
        managed_by("before-first-apply", json!({"f:data": {"f:a": {}}})),
    ];
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "managedFields": entries}});
    let text = printed(&[secret], "");
    assert_snapshot!(text, @"
    Secret default/s
      before-first-apply (Apply, a placeholder, which never counts as an owner)
        data
      kubectl (Apply)
        data
      kubectl-client-side-apply (Apply)
        data
    ");
}

#[test]
fn saved_objects_are_chosen_by_kind_name_and_namespace() {
    let dir = TestDir::empty();
    let deployment = |name, namespace| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": namespace}});
    dir.write(
        "all.json",
        json!([
            deployment("a", "dev"),
            deployment("b", "shop"),
            widget(json!({}))
        ])
        .to_string(),
    );
    dir.write(
        "bad.json",
        owned("w", &[managed_by("m", json!({"what": {}}))]).to_string(),
    );
    let mut table = Table::default();
    for (arguments, code) in [
        ("", 0),
        ("deploy", 0),
        ("deployments.v1.apps b", 0),
        ("Deployment/a", 0),
        ("deployment -n shop", 0),
        ("deploy/a -n shop", 2),
        ("deploy/a b", 2),
        ("-f bad.json", 2),
    ] {
        table.add(
            format!("owners {arguments}"),
            dir.run(&format!("owners -f all.json {arguments}"))
                .exits_with(code),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn lists_are_paged_and_a_broken_api_group_is_skipped() {
    let dir = TestDir::empty();
    let object = |name| owned(name, &[managed_by("helm", json!({"f:spec": {}}))]);
    let stored = [
        (&*format!("{WIDGETS}/a"), object("a")),
        (
            "/apis/example.com/v1/widgets",
            json!({"items": [object("all")]}),
        ),
        ("/api/v1/namespaces/dev/secrets", json!({"items": null})),
    ];
    let cluster = MockCluster::start(&dir, &stored, move |request| {
        let page = if request.has("continue=next") {
            json!({"metadata": {"continue": ""}, "items": [object("c")]})
        } else {
            json!({"metadata": {"continue": "next"}, "items": [object("a"), object("b")]})
        };
        (request.path == WIDGETS).then(|| Response::ok(page))
    });
    let mut table = Table::default();
    for (arguments, code) in [
        ("wd", 0),
        ("Widget.example.com a", 0),
        ("widgets/a", 0),
        ("widget -A", 0),
        ("secrets", 0),
        ("widget a -n shop", 2),
        ("widget a -A", 2),
        ("widgts", 2),
    ] {
        table.add(
            format!("owners {arguments}"),
            dir.run(&format!("owners {arguments}")).exits_with(code),
        );
    }
    assert_snapshot!(table);
    let pages = cluster.requests_for(WIDGETS);
    assert_eq!(pages.len(), 2);
    assert!(pages.iter().all(|page| {
        page.has("limit=500")
            && page
                .headers
                .concat()
                .contains("as=PartialObjectMetadataList")
    }));
}
