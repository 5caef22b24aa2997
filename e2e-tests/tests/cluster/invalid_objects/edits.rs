//! Edits that may make a manifest invalid.

use serde_json::{Value, json};

/// A manifest with one edit.
pub struct Edit {
    /// Where the edit is, as a JSON Pointer.
    pub pointer: String,
    /// The value that is put there.
    pub value: Value,
    /// Whether `check` must deny the result if the API server's validation refuses it.
    pub is_covered: bool,
}

const IDENTITY: [&str; 4] = [
    "/apiVersion",
    "/kind",
    "/metadata/name",
    "/metadata/namespace",
];

/// Parts of the lower-case pointers under which `check` validates every string.
const COVERED: [&str; 6] = [
    "/metadata/",
    "selector",
    "/matchexpressions/",
    "/ports/",
    "/volumemounts/",
    "/data/",
];

/// A wrong type and a malformed string for each value, an unknown key for each map, and a second
/// member for each union.
pub fn of(manifest: &Value) -> Vec<Edit> {
    let mut edits = Vec::new();
    visit("", manifest, &mut edits);
    edits
}

impl Edit {
    /// The manifest after this edit.
    pub fn applied_to(&self, manifest: &Value) -> Value {
        let mut edited = manifest.clone();
        let (parent, key) = self.pointer.rsplit_once('/').unwrap();
        match edited.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = self.value.clone(),
            map => map[key.replace("~1", "/")] = self.value.clone(),
        }
        edited
    }
}

fn visit(pointer: &str, value: &Value, edits: &mut Vec<Edit>) {
    if IDENTITY.contains(&pointer) {
        return;
    }
    let is_covered = COVERED
        .iter()
        .any(|part| pointer.to_lowercase().contains(part));
    let edit = |pointer: &str, value, is_covered| Edit {
        pointer: pointer.to_owned(),
        value,
        is_covered,
    };
    match value {
        Value::Object(members) => {
            edits.push(edit(&format!("{pointer}/Bad key"), json!("YQ=="), true));
            for (key, member) in members {
                if let Some((other, value)) = other_member(key) {
                    edits.push(edit(&format!("{pointer}/{other}"), value, true));
                }
                visit(
                    &format!("{pointer}/{}", key.replace('/', "~1")),
                    member,
                    edits,
                );
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                visit(&format!("{pointer}/{index}"), item, edits);
            }
        }
        Value::String(_) => {
            edits.push(edit(pointer, json!("Bad value!"), is_covered));
            edits.push(edit(pointer, json!(true), true));
        }
        _ => {
            edits.push(edit(pointer, json!(70_000), is_covered));
            edits.push(edit(pointer, json!(1.5), true));
        }
    }
}

/// Another member of the union that a field belongs to, with a valid value.
fn other_member(field: &str) -> Option<(&'static str, Value)> {
    Some(match field {
        "averageUtilization" => ("averageValue", json!(1)),
        "caBundle" => ("url", json!("https://example.com")),
        "configMapRef" => ("secretRef", json!({"name": "a"})),
        "downwardAPI" => ("secret", json!({"name": "a"})),
        "emptyDir" | "local" => ("hostPath", json!({"path": "/a"})),
        "exec" => ("sleep", json!({"seconds": 1})),
        "fieldRef" => ("resourceFieldRef", json!({"resource": "limits.cpu"})),
        "grpc" | "httpGet" => ("exec", json!({"command": ["a"]})),
        "ipBlock" => ("podSelector", json!({})),
        "minAvailable" => ("maxUnavailable", json!(0)),
        "parameterNotFoundAction" => ("selector", json!({})),
        "service" => ("resource", json!({"kind": "Bucket", "name": "a"})),
        "subPath" => ("subPathExpr", json!("a")),
        "valueFrom" => ("value", json!("a")),
        _ => return None,
    })
}
