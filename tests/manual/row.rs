//! Runs one row of a verdict table. A column that is not listed here fails the test.
//!
//! | column | cell |
//! |---|---|
//! | stored, incoming | the object as YAML, or "no object" |
//! | stored `a.b`, incoming `a.b` | the value at that path as YAML, "unset" or "no object" |
//! | stored owners, incoming owners | the managers that own every field of that object's `spec` |
//! | user, subresource | its name |
//! | now | the time |
//! | in the cluster | Kind `name`, optionally with `YAML`; "nothing" or "no connection" |
//! | verdict | "admitted", "warned", "denied", "denied (500)", or reverted to `YAML` |
//! | lookups | the number of lookups |
//! | message contains | a part of the denial or of the warnings |
//! | why | an explanation, which is not tested |

use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, outcome, payload, words};
use field_guard_testkit::files;
use field_guard_testkit::request::{managed_by, request};
use serde_json::{Map, Value, json};

const STORED_OWNERS: &str = "stored owners";
const INCOMING_OWNERS: &str = "incoming owners";
const USER: &str = "user";
const SUBRESOURCE: &str = "subresource";
const NOW: &str = "now";
const CLUSTER: &str = "in the cluster";
const VERDICT: &str = "verdict";
const LOOKUPS: &str = "lookups";
const MESSAGE: &str = "message contains";
const NAMED_COLUMNS: [&str; 10] = [
    STORED_OWNERS,
    INCOMING_OWNERS,
    USER,
    SUBRESOURCE,
    NOW,
    CLUSTER,
    VERDICT,
    LOOKUPS,
    MESSAGE,
    "why",
];

/// One row of a Markdown table.
pub struct Row<'page> {
    /// The row's line number in its page.
    pub line: usize,
    cells: Vec<Cell<'page>>,
}

/// One cell of a row, with the heading of its column.
struct Cell<'page> {
    column: &'page str,
    text: &'page str,
}

impl<'page> Row<'page> {
    /// Builds a row from pairs of a column's heading and a cell's text.
    pub fn new(line: usize, cells: impl Iterator<Item = (&'page str, &'page str)>) -> Self {
        let cells = cells.map(|(column, text)| Cell { column, text }).collect();
        Row { line, cells }
    }

    /// Whether the row belongs to a verdict table.
    pub fn has_verdict(&self) -> bool {
        self.text(VERDICT).is_some()
    }

    /// Sends the row's request to the policy. The error says how the response differs from the row.
    pub fn run(&self, settings: &Value) -> Result<(), String> {
        if let Some(cell) = self.cells.iter().find(|cell| !cell.has_known_column()) {
            return Err(format!("unknown column {:?}", cell.column));
        }
        let mut cluster = fake_cluster(self.text(CLUSTER).unwrap_or("nothing"), settings);
        if let Some(time) = self.text(NOW) {
            cluster = cluster.at(code_spans(time)[0]);
        }
        let response = Native.validate(&payload(settings, &self.request()), &cluster);

        if !self.matches_verdict(&response) {
            return Err(format!("wrong verdict: {response}"));
        }
        if let Some(expected) = self.text(MESSAGE)
            && !words(&response).contains(code_spans(expected)[0])
        {
            return Err(format!("wrong message: {response}"));
        }
        let lookups = cluster.take_lookups().len().to_string();
        match self.text(LOOKUPS) {
            Some(expected) if expected != lookups => Err(format!("{lookups} lookups were made")),
            _ => Ok(()),
        }
    }

    fn text(&self, column: &str) -> Option<&'page str> {
        let cell = self.cells.iter().find(|cell| cell.column == column)?;
        Some(cell.text)
    }

    fn request(&self) -> Value {
        let mut request = request(
            self.object("stored", STORED_OWNERS),
            self.object("incoming", INCOMING_OWNERS),
        );
        if let Some(user) = self.text(USER) {
            request["userInfo"]["username"] = json!(code_spans(user)[0]);
        }
        if let Some(subresource) = self.text(SUBRESOURCE) {
            request["subResource"] = json!(code_spans(subresource)[0]);
        }
        if request["subResource"] == "scale" {
            request["kind"] = json!({"group": "autoscaling", "version": "v1", "kind": "Scale"});
        }
        request
    }

    /// The stored or the incoming object, built from the columns that start with `side`.
    fn object(&self, side: &str, owners_column: &str) -> Option<Value> {
        let mut object = json!({});
        for cell in &self.cells {
            let Some(path) = cell.path_in(side) else {
                continue;
            };
            match cell.text {
                "no object" => return None,
                "unset" => {}
                text => *value_at(&mut object, &path) = files::yaml(code_spans(text)[0]),
            }
        }
        if let Some(owners) = self.text(owners_column) {
            let keys = object["spec"].as_object().expect("a spec to own").keys();
            let fields: Map<_, _> = keys.map(|key| (format!("f:{key}"), json!({}))).collect();
            object["metadata"]["managedFields"] = code_spans(owners)
                .into_iter()
                .map(|manager| managed_by(manager, json!({"f:spec": fields})))
                .collect();
        }
        Some(object)
    }

    fn matches_verdict(&self, response: &Value) -> bool {
        let verdict = self.text(VERDICT).expect("a verdict");
        match outcome(response) {
            "allow" => verdict == "admitted",
            "warn" => verdict == "warned",
            "deny" if response["code"] == 403 => verdict == "denied",
            "deny" => verdict == format!("denied ({})", response["code"]),
            _ => verdict.strip_prefix("reverted to ").is_some_and(|value| {
                self.reverted_value(response) == files::yaml(code_spans(value)[0])
            }),
        }
    }

    /// The reverted object's value at the path of the first incoming column.
    fn reverted_value(&self, response: &Value) -> Value {
        let path = self.cells.iter().find_map(|cell| cell.path_in("incoming"));
        let mut reverted = response["mutated_object"].clone();
        value_at(&mut reverted, &path.expect("an incoming column")).take()
    }
}

impl<'page> Cell<'page> {
    /// The path of the cell's value in the stored or the incoming object, if the column is for
    /// that `side`.
    fn path_in(&self, side: &str) -> Option<Vec<&'page str>> {
        match self.column.strip_prefix(side)? {
            "" => Some(Vec::new()),
            path => Some(code_spans(path).first()?.split('.').collect()),
        }
    }

    fn has_known_column(&self) -> bool {
        NAMED_COLUMNS.contains(&self.column)
            || self.path_in("stored").is_some()
            || self.path_in("incoming").is_some()
    }
}

/// The parts of `text` that are between backticks.
fn code_spans(text: &str) -> Vec<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

/// The value at `path`. Missing maps on the way to it are created.
fn value_at<'v>(object: &'v mut Value, path: &[&str]) -> &'v mut Value {
    path.iter().fold(object, |value, key| &mut value[*key])
}

/// The cluster that a cell describes. API versions are taken from the settings.
fn fake_cluster(description: &str, settings: &Value) -> FakeCluster {
    let kinds = looked_up_kinds(settings);
    match description {
        "nothing" => FakeCluster::default(),
        "no connection" => {
            let mut cluster = FakeCluster::default();
            for LookedUpKind { api_version, kind } in kinds {
                let error = "ServiceError: client error (Connect)";
                cluster = cluster.failing(&format!("{api_version}/{kind}"), error);
            }
            cluster
        }
        _ => {
            let (kind, _) = description.split_once(' ').expect("a kind and a name");
            let target = kinds.iter().find(|target| target.kind == kind).expect(kind);
            let spans = code_spans(description);
            let mut object = spans.get(1).map_or(json!({}), |yaml| files::yaml(yaml));
            object["apiVersion"] = json!(target.api_version);
            object["kind"] = json!(kind);
            object["metadata"]["name"] = json!(spans[0]);
            if !["Namespace", "StorageClass"].contains(&kind) {
                object["metadata"]["namespace"] = json!("dev");
            }
            FakeCluster::holding(vec![object])
        }
    }
}

/// A kind that the settings may look up.
struct LookedUpKind<'settings> {
    api_version: &'settings str,
    kind: &'settings str,
}

/// Every map with `apiVersion` and `kind`, at any depth of the settings.
fn looked_up_kinds(value: &Value) -> Vec<LookedUpKind<'_>> {
    if let (Some(api_version), Some(kind)) = (value["apiVersion"].as_str(), value["kind"].as_str())
    {
        return vec![LookedUpKind { api_version, kind }];
    }
    match value {
        Value::Object(map) => map.values().flat_map(looked_up_kinds).collect(),
        Value::Array(list) => list.iter().flat_map(looked_up_kinds).collect(),
        _ => Vec::new(),
    }
}
