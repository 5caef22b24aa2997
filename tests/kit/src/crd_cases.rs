//! The cases in `tests/crd-rules`, which the command and a real API server must judge alike.

use serde_json::{Map, Value, json};

use crate::files;

/// A write to one field of a `Sample`. A missing side is an object without that field.
pub struct Write {
    /// The change and its schema, for failure messages.
    pub description: String,
    /// The object before the write, or `None` for a CREATE.
    pub stored: Option<Value>,
    /// The object that is written.
    pub incoming: Value,
    /// Whether the API server admits the write.
    pub is_admitted: bool,
}

/// A CRD for `example.com/v1` and `Sample`, with a status subresource.
pub fn crd(schema: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "samples.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Sample", "plural": "samples"},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

/// The `Sample` CRD, with this schema for `spec`.
pub fn crd_with_spec(spec: Value) -> Value {
    crd(json!({"type": "object", "properties": {"spec": spec}}))
}

/// A `Sample` in the namespace `dev`.
pub fn sample(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "example.com/v1",
        "kind": "Sample",
        "metadata": {"name": name, "namespace": "dev"},
        "spec": spec,
    })
}

/// One CRD with a field for each rule, and the writes that try them.
pub fn transitions() -> (Value, Vec<Write>) {
    let mut cases = list_in("transitions.yaml");
    let expressions = files::yaml(&files::read("tests/crd-rules/expressions.yaml"));
    for (key, verdict) in [("hold", "admits"), ("fail", "refuses")] {
        cases.extend(items(&expressions[key]).iter().map(|expression| {
            let rule = format!("self == oldSelf || ({})", expression.as_str().unwrap());
            json!({"rule": rule, "type": "string", verdict: [{"old": "a", "new": "b"}]})
        }));
    }
    let (mut fields, mut writes) = (Map::new(), Vec::new());
    for (number, mut schema) in cases.into_iter().enumerate() {
        let field = format!("f{number}");
        let mut take = |key: &str| schema.as_object_mut().unwrap().remove(key);
        let verdicts = [(take("admits"), true), (take("refuses"), false)];
        if let Some(rule) = take("rule") {
            schema["x-kubernetes-validations"] = json!([{"rule": rule}]);
        }
        for (changes, is_admitted) in verdicts {
            for change in changes.iter().flat_map(items) {
                let name = format!("s{}", writes.len());
                let side = |key: &str| {
                    let member = change.get(key).map(|value| (field.clone(), value.clone()));
                    sample(&name, member.into_iter().collect())
                };
                let is_create = change.get("create").is_some();
                writes.push(Write {
                    description: format!("{change} under {schema}"),
                    stored: (!is_create).then(|| side("old")),
                    incoming: side(if is_create { "create" } else { "new" }),
                    is_admitted,
                });
            }
        }
        bound(&mut schema);
        fields.insert(field, schema);
    }
    (
        crd_with_spec(json!({"type": "object", "properties": fields})),
        writes,
    )
}

/// A manifest, perhaps applied after an earlier one, and the `spec` that is then stored.
pub struct Storing {
    /// A manifest that is applied first.
    pub earlier: Option<Value>,
    /// The manifest under test.
    pub manifest: Value,
    /// The `spec` that the API server stores.
    pub stored_spec: Value,
}

/// One CRD with a field for each schema, and what becomes of manifests under it.
pub fn storing() -> (Value, Vec<Storing>) {
    let (mut fields, mut cases) = (Map::new(), Vec::new());
    for (number, case) in list_in("storing.yaml").into_iter().enumerate() {
        let field = format!("f{number}");
        for row in items(&case["rows"]) {
            let name = format!("s{}", cases.len());
            let manifest = |value: &Value| sample(&name, json!({&field: value}));
            cases.push(Storing {
                earlier: row.get("after").map(manifest),
                manifest: manifest(&row["written"]),
                stored_spec: json!({&field: row["stored"]}),
            });
        }
        fields.insert(field, case["schema"].clone());
    }
    (
        crd_with_spec(json!({"type": "object", "properties": fields})),
        cases,
    )
}

/// A write of `spec.count` and `status.count` to a Sample whose `spec.count` is 5.
pub struct StatusWrite {
    /// `status`, or empty for the object itself.
    pub subresource: &'static str,
    counts: (i64, i64),
    /// The field that the refusal names, and its message.
    pub refusal: Option<(&'static str, &'static str)>,
}

/// A CRD with rules at its root, the manifest that creates the Sample, and the writes to it.
pub fn status_writes() -> (Value, Value, Vec<StatusWrite>) {
    let counter = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    let mut schema = json!({"type": "object", "properties": {"spec": counter, "status": counter}});
    schema["x-kubernetes-validations"] = json!([{
        "rule": "self.spec.count >= oldSelf.spec.count",
        "messageExpression": "' %s of %s had %d '.format([self.kind, self.apiVersion, oldSelf.spec.count])",
        "fieldPath": ".spec['count']",
    }, {
        "rule": "self.?status.count.orValue(0) <= oldSelf.?spec.count.orValue(0)",
        "optionalOldSelf": true,
        "messageExpression": "self.metadata.name + '\\n is on two lines'",
        "message": "ahead of its spec",
        "fieldPath": ".status.count",
    }]);
    let mut manifest = sample("s", json!({"count": 5}));
    manifest["status"] = json!({"count": 9});
    let writes = [
        ("", (6, 9), None),
        (
            "",
            (4, 1),
            Some(("spec.count", "Sample of example.com/v1 had 5")),
        ),
        ("status", (4, 1), None),
        (
            "status",
            (9, 9),
            Some(("status.count", "ahead of its spec")),
        ),
    ];
    let writes = writes.map(|(subresource, counts, refusal)| StatusWrite {
        subresource,
        counts,
        refusal,
    });
    (crd(schema), manifest, writes.into())
}

impl StatusWrite {
    /// The admission request for this write.
    pub fn request(&self, stored: &Value) -> Value {
        let mut object = stored.clone();
        object["spec"] = json!({"count": self.counts.0});
        object["status"] = json!({"count": self.counts.1});
        json!({
            "operation": "UPDATE",
            "kind": {"group": "example.com", "version": "v1", "kind": "Sample"},
            "subResource": self.subresource,
            "oldObject": stored,
            "object": object,
        })
    }

    /// Asserts that a result of `check -o json` has this write's verdict and message.
    #[track_caller]
    pub fn assert_is_answered_by(&self, result: &Value) {
        assert_eq!(result["allowed"], self.refusal.is_none(), "{result}");
        if let Some((field, message)) = self.refusal {
            let violation = &result["violations"][0];
            let text = violation["text"].as_str().unwrap();
            let has_message = text.ends_with(&format!(": {message})"));
            assert!(violation["path"] == field && has_message, "{violation}");
        }
    }
}

fn list_in(file: &str) -> Vec<Value> {
    items(&files::yaml(&files::read(format!(
        "tests/crd-rules/{file}"
    ))))
    .clone()
}

fn items(list: &Value) -> &Vec<Value> {
    list.as_array().expect("a list")
}

/// Limits the size of every string, list and map, since the API server refuses a rule whose cost
/// has no bound.
fn bound(schema: &mut Value) {
    let limit = match schema["type"].as_str() {
        Some("string") => "maxLength",
        Some("array") => "maxItems",
        Some("object") => "maxProperties",
        _ => return,
    };
    schema[limit] = 40.into();
    for (key, inner) in schema.as_object_mut().unwrap() {
        match (key.as_str(), inner) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(bound),
            ("items" | "additionalProperties", inner) => bound(inner),
            _ => {}
        }
    }
}
