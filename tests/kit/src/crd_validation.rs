//! The cases in `tests/crd-rules/validation.yaml`: schemas, CEL rules and their ratcheting.

use serde_json::{Map, Value, json};

use crate::crd_cases::{crd_with_spec, sample};
use crate::files;

/// How a manifest is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// As a whole object or a patch, with strict field validation.
    ClientSide,
    /// As a server-side apply.
    ServerSide,
}

/// A write to one field of a `Sample`.
pub struct Write {
    /// The value and its schema, for failure messages.
    pub description: String,
    /// How it is sent.
    pub method: Method,
    /// The object before the write, which may be invalid, or `None` for a CREATE.
    pub stored: Option<Value>,
    /// The object that is written.
    pub incoming: Value,
    /// Whether Kubernetes 1.34 admits the write.
    pub is_admitted: bool,
}

/// The keys that list values to create, and whether a client-side and a server-side write succeed.
const CREATIONS: [(&str, [bool; 2]); 4] = [
    ("valid", [true, true]),
    ("invalid", [false, false]),
    ("onlyClientSide", [true, false]),
    ("onlyServerSide", [false, true]),
];

/// One CRD with a field for each schema, and the writes that try them.
pub fn writes() -> (Value, Vec<Write>) {
    let cases = files::yaml(&files::read("tests/crd-rules/validation.yaml"));
    let mut fields = Map::from_iter([("revision".to_owned(), json!({"type": "integer"}))]);
    let mut writes = Vec::new();
    for (number, case) in cases.as_array().expect("a list").iter().enumerate() {
        let (field, schema) = (format!("f{number}"), &case["schema"]);
        let rows = |key: &str| case[key].as_array().into_iter().flatten();
        let mut add = |method, old: Option<&Value>, new: &Value, is_admitted| {
            let name = format!("s{}", writes.len());
            // The revision changes, so that `spec` as a whole is never ratcheted.
            let object =
                |value, revision| sample(&name, json!({&field: value, "revision": revision}));
            writes.push(Write {
                description: format!("{method:?}: {} to {new} under {schema}", json!(old)),
                method,
                stored: old.map(|old| object(old.clone(), 1)),
                incoming: object(new.clone(), 2),
                is_admitted,
            });
        };
        for (key, [client_side, server_side]) in CREATIONS {
            for value in rows(key) {
                add(Method::ClientSide, None, value, client_side);
                // A scalar of the right type is validated alike, however it is sent.
                if schema["format"].is_null() && schema["pattern"].is_null() || !value.is_string() {
                    add(Method::ServerSide, None, value, server_side);
                }
            }
        }
        for (key, is_admitted) in [("admits", true), ("refuses", false)] {
            for change in rows(key) {
                let new = change.get("new").unwrap_or(&change["old"]);
                add(Method::ClientSide, Some(&change["old"]), new, is_admitted);
            }
        }
        fields.insert(field, schema.clone());
    }
    let spec = json!({"type": "object", "properties": fields});
    (crd_with_spec(spec), writes)
}

/// The writes that `check` judges wrongly, or does not check in full. `check` gets a `--tool`, the
/// stored objects and the incoming ones, and returns the JSON report.
pub fn disagreements(
    writes: &[Write],
    check: impl Fn(&str, &[Value], &[Value]) -> Value,
) -> Vec<String> {
    let mut disagreements = Vec::new();
    for (method, tool) in [
        (Method::ClientSide, "kubectl"),
        (Method::ServerSide, "kubectl-server-side"),
    ] {
        let writes = || writes.iter().filter(|write| write.method == method);
        let old: Vec<_> = writes().filter_map(|write| write.stored.clone()).collect();
        let new: Vec<_> = writes().map(|write| write.incoming.clone()).collect();
        let report = check(tool, &old, &new);
        let results = report["results"].as_array().expect("a report");
        assert_eq!(results.len(), new.len());
        for (write, result) in writes().zip(results) {
            assert_eq!(result["name"], write.incoming["metadata"]["name"]);
            let is_unchecked = result["warnings"].to_string().contains("not checked");
            if result["allowed"] != write.is_admitted || is_unchecked {
                let (what, message, warnings) =
                    (&write.description, &result["message"], &result["warnings"]);
                disagreements.push(format!("{what}\n  check: {message} {warnings}"));
            }
        }
    }
    disagreements
}

/// The Argo CD sync options with which a manifest is sent as a PUT, and has its unknown fields pruned.
pub const LENIENT_PUT: &str = "Replace=true,Validate=false";
/// Like [`LENIENT_PUT`], for a client-side apply.
pub const LENIENT_PATCH: &str = "Validate=false";

/// The manifests with these sync options. Argo CD is the tool that can write in any of those ways.
pub fn with_sync_options(manifests: &[Value], options: &str) -> Vec<Value> {
    let mut manifests = manifests.to_vec();
    for manifest in &mut manifests {
        manifest["metadata"]["annotations"]["argocd.argoproj.io/sync-options"] = options.into();
    }
    manifests
}
