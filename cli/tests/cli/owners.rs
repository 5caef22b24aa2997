//! `owners`: the paths that it prints, and how it finds the objects.

use field_guard_testkit::request::{managed_by, widget};
use serde_json::{Value, json};

use crate::Desk;
use crate::mock_cluster::{Answer, MockCluster, WIDGETS};

fn owned(name: &str, entries: &[Value]) -> Value {
    widget(json!({"metadata": {"name": name, "managedFields": entries}}))
}

fn printed(objects: &[Value], flags: &str) -> String {
    let run =
        Desk::empty().run_with_input(&format!("owners -f - {flags}"), &json!(objects).to_string());
    run.gives(0, &[]).stdout
}

fn item(name: &str) -> String {
    format!("k:{}", json!({"name": name}))
}

#[test]
fn paths_are_folded_and_shared_ones_marked() {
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
    let expected = "\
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
";
    assert_eq!(printed(&object, ""), expected);
    let json: Value = serde_json::from_str(&printed(&object, "-o json")).unwrap();
    let shared =
        json!({"path": "spec.replicas", "objects": 1, "sharedWith": ["helm"], "partly": false});
    assert_eq!(json["kinds"][0]["managers"][1]["fields"][1], shared);
    assert_eq!(json["kinds"][0]["managers"][2]["subresource"], "status");
}

#[test]
fn many_objects_are_summed_up_with_a_star_only_where_it_is_true() {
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
    let expected = "\
Widget.example.com (3 objects)
  helm (Apply, in 3 objects)
    2  spec.parts[name=*].image
    1  spec.parts[name=c].image
  mesh (Apply, in 1 object)
    1  spec.parts[name=proxy]
  vpa (Apply, in 3 objects)
    3  spec.parts[name=*].cpu
";
    assert_eq!(
        printed(
            &[object("a", false), object("b", false), object("c", true)],
            ""
        ),
        expected
    );
}

#[test]
fn a_path_is_not_folded_over_an_item_that_another_has_made() {
    let in_app = |fields: Value| json!({"f:spec": {"f:parts": {item("app"): fields}}});
    let maker = managed_by("helm", in_app(json!({".": {}, "f:name": {}})));
    let editor = managed_by("editor", in_app(json!({"f:image": {}})));
    let text = printed(&[owned("w", &[maker, editor])], "");
    assert!(
        text.ends_with("editor (Apply)\n    spec.parts[name=app].image\n"),
        "{text}"
    );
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
    assert!(
        text.contains("spec.set[=*]  # partly")
            && text.contains("spec.list[name=n,token=*]  # partly"),
        "{text}"
    );
    assert!(!(text + &printed(&[object], "-o json")).contains("hunter"));
}

/// Each manager owns one field. A takeover of each must be denied under its printed path, and no other.
#[test]
fn a_printed_path_means_that_field_to_ownership() {
    const APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
    let keys = ["a.b/c", "*", "a*", "ab", "", "q\"\\\n", "0", "é \u{202e}"];
    let names = ["*", "a,b]", "", "x y"];
    let mut fields =
        Vec::from_iter(keys.map(|it| json!({"f:spec": {"f:map": {format!("f:{it}"): {}}}})));
    fields.extend(names.map(|it| json!({"f:spec": {"f:list": {item(it): {"f:x": {}}}}})));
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
            "map": Value::from_iter(keys.map(|it| (it, 1))),
            "list": names.map(|it| json!({"name": it, "x": 1})),
            "ports": [{"port": 80, "protocol": "TCP", "x": 1}, {"port": 80, "protocol": "UDP", "x": 1}],
            "positions": [1],
            "odd": [{"a b": 1}],
        },
    });
    let manager = |index: usize| format!("m{index:02}");
    let object = |index: usize, thief: Option<&Value>| {
        let entries = fields
            .iter()
            .enumerate()
            .map(|(index, it)| managed_by(&manager(index), it.clone()));
        let mut object = widget(content.clone());
        object["metadata"]["name"] = manager(index).into();
        object["metadata"]["managedFields"] = entries
            .chain(thief.map(|it| managed_by("thief", it.clone())))
            .collect();
        object
    };
    let owners: Value = serde_json::from_str(&printed(&[object(0, None)], "-o json")).unwrap();
    let rule = |it: &Value| {
        assert_eq!(it["fields"].as_array().unwrap().len(), 1, "{it}");
        json!({"name": it["manager"], "apiGroups": "example.com", "kinds": "Widget", "ownership": [{"path": it["fields"][0]["path"]}]})
    };
    let rules = Value::from_iter(
        owners["kinds"][0]["managers"]
            .as_array()
            .unwrap()
            .iter()
            .map(rule),
    );
    let old = Value::from_iter((0..fields.len()).map(|it| object(it, None)));
    let new = Value::from_iter(
        fields
            .iter()
            .enumerate()
            .map(|(index, it)| object(index, Some(it))),
    );
    // A review's objects are judged as they are, managedFields included.
    let review =
        |index: usize| field_guard_testkit::request::update(old[index].clone(), new[index].clone());
    let desk = Desk::empty();
    desk.put("policy.yaml", json!({"rules": rules}).to_string());
    desk.put(
        "reviews.json",
        Value::from_iter((0..fields.len()).map(review)).to_string(),
    );
    let report = desk
        .run("check policy.yaml --request reviews.json -o json")
        .gives(1, &[])
        .json();
    for index in 0..fields.len() {
        let violations = report["results"][index]["violations"].as_array().unwrap();
        let broken = Vec::from_iter(violations.iter().map(|it| it["rule"].as_str().unwrap()));
        assert_eq!(broken, [manager(index)], "{}", rules[index]);
    }
}

#[test]
fn managers_and_fields_have_the_names_that_ownership_knows() {
    let entries = [
        managed_by("kubectl", json!({"f:stringData": {"f:a": {}}})),
        managed_by("kubectl-client-side-apply", json!({"f:data": {"f:a": {}}})),
        managed_by("before-first-apply", json!({"f:data": {"f:a": {}}})),
    ];
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "managedFields": entries}});
    let text = printed(&[secret], "");
    assert!(
        text.contains("  kubectl (Apply)\n    data\n") && text.contains("no manager to ownership")
    );
    assert!(!text.contains("shared"), "{text}");
}

#[test]
fn saved_objects_are_chosen_by_kind_name_and_namespace() {
    let desk = Desk::empty();
    let deployment = |name, namespace| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": namespace}});
    desk.put(
        "all.json",
        json!([
            deployment("a", "dev"),
            deployment("b", "shop"),
            widget(json!({}))
        ])
        .to_string(),
    );
    desk.put(
        "bad.json",
        owned("w", &[managed_by("m", json!({"what": {}}))]).to_string(),
    );
    for (arguments, code, expected) in [
        (
            "",
            0,
            "no managedFields in 3 objects; kubectl get leaves them out unless it is given --show-managed-fields",
        ),
        ("deploy", 0, "Deployment.apps (2 objects)"),
        ("deployments.v1.apps b", 0, "Deployment.apps shop/b"),
        ("Deployment/a", 0, "Deployment.apps dev/a"),
        ("deployment -n shop", 0, "Deployment.apps shop/b"),
        (
            "deploy/a -n shop",
            2,
            "there is no deploy a in the namespace shop",
        ),
        ("deploy/a b", 2, "write KIND, KIND NAME or KIND/NAME"),
        (
            "-f bad.json",
            2,
            "bad.json:1: metadata.managedFields is not",
        ),
    ] {
        desk.run(&format!("owners -f all.json {arguments}"))
            .gives(code, &[expected]);
    }
}

#[test]
fn a_clusters_lists_are_paged_and_a_broken_group_is_passed_over() {
    let desk = Desk::empty();
    let object = |name| owned(name, &[managed_by("helm", json!({"f:spec": {}}))]);
    let stored = [
        (&*format!("{WIDGETS}/a"), object("a")),
        (
            "/apis/example.com/v1/widgets",
            json!({"items": [object("all")]}),
        ),
        ("/api/v1/namespaces/dev/secrets", json!({"items": null})),
    ];
    let cluster = MockCluster::start(&desk, &stored, move |it| {
        let page = match it.has("continue=next") {
            false => json!({"metadata": {"continue": "next"}, "items": [object("a"), object("b")]}),
            true => json!({"metadata": {"continue": ""}, "items": [object("c")]}),
        };
        (it.path == WIDGETS).then(|| Answer::ok(page))
    });
    for (arguments, code, expected) in [
        ("wd", 0, "3  spec"),
        ("Widget.example.com a", 0, "Widget.example.com dev/a"),
        ("widgets/a", 0, "Widget.example.com dev/a"),
        ("widget -A", 0, "dev/all"),
        ("secrets", 0, "there are no secrets in the namespace dev"),
        (
            "widget a -n shop",
            2,
            "there is no Widget a in the namespace shop",
        ),
        ("widget a -A", 2, "give -n instead of -A"),
        (
            "widgts",
            2,
            "no kind \"widgts\"; did you mean widgets? (it may be in a group that gave no answer",
        ),
    ] {
        desk.run(&format!("owners {arguments}"))
            .gives(code, &[expected]);
    }
    let pages = cluster.requests_for(WIDGETS);
    assert_eq!(pages.len(), 2);
    assert!(
        pages.iter().all(|it| it.has("limit=500")
            && it.headers.concat().contains("as=PartialObjectMetadataList"))
    );
}
