//! Runs one row of a table of verdicts. A column that is not listed here fails the test.
//!
//! | column | cell |
//! |---|---|
//! | stored, incoming | the object as YAML, or "no object" |
//! | stored `a.b`, incoming `a.b` | the value there as YAML, "unset" or "no object" |
//! | stored owners, incoming owners | the managers that own each field of that object's `spec` |
//! | user, subresource | its name |
//! | in the cluster | Kind `name`, perhaps with `YAML`; "nothing", "no such kind" or "no connection" |
//! | verdict | "admitted", "warned", "denied", "denied (500)", or reverted to `YAML` |
//! | look-ups | their number |
//! | the message has | a part of the message or of the warnings |
//! | why | prose |

use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, outcome, payload, words};
use field_guard_testkit::files;
use field_guard_testkit::request::{managed_by, request};
use serde_json::{Map, Value, json};

const STORED_OWNERS: &str = "stored owners";
const INCOMING_OWNERS: &str = "incoming owners";
const USER: &str = "user";
const SUBRESOURCE: &str = "subresource";
const CLUSTER: &str = "in the cluster";
const VERDICT: &str = "verdict";
const LOOK_UPS: &str = "look-ups";
const MESSAGE: &str = "the message has";
const NAMED_COLUMNS: [&str; 9] = [
    STORED_OWNERS,
    INCOMING_OWNERS,
    USER,
    SUBRESOURCE,
    CLUSTER,
    VERDICT,
    LOOK_UPS,
    MESSAGE,
    "why",
];

pub struct Row<'p> {
    pub line: usize,
    cells: Vec<Cell<'p>>,
}

struct Cell<'p> {
    column: &'p str,
    text: &'p str,
}

impl<'p> Row<'p> {
    /// Each cell comes after its column's heading.
    pub fn new(line: usize, cells: impl Iterator<Item = (&'p str, &'p str)>) -> Self {
        let cells = cells.map(|(column, text)| Cell { column, text }).collect();
        Row { line, cells }
    }

    pub fn has_verdict(&self) -> bool {
        self.text(VERDICT).is_some()
    }

    /// Says what is wrong with the row, if anything is.
    pub fn run(&self, settings: &Value) -> Result<(), String> {
        if let Some(cell) = self.cells.iter().find(|it| !it.is_understood()) {
            return Err(format!("unknown column {:?}", cell.column));
        }
        let cluster = cluster(self.text(CLUSTER).unwrap_or("nothing"), settings);
        let response = Native.validate(&payload(settings, &self.request()), &cluster);
        let look_ups = cluster.take_lookups().len().to_string();

        let is_said = |text| words(&response).contains(code_in(text)[0]);
        if !self.has_verdict_of(&response) {
            Err(format!("another verdict: {response}"))
        } else if !self.text(MESSAGE).is_none_or(is_said) {
            Err(format!("another message: {response}"))
        } else if self.text(LOOK_UPS).is_some_and(|it| it != look_ups) {
            Err(format!("{look_ups} look-ups"))
        } else {
            Ok(())
        }
    }

    fn text(&self, column: &str) -> Option<&'p str> {
        let cell = self.cells.iter().find(|it| it.column == column);
        cell.map(|it| it.text)
    }

    fn request(&self) -> Value {
        let mut request = request(
            self.object("stored", STORED_OWNERS),
            self.object("incoming", INCOMING_OWNERS),
        );
        if let Some(user) = self.text(USER) {
            request["userInfo"]["username"] = json!(code_in(user)[0]);
        }
        if let Some(subresource) = self.text(SUBRESOURCE) {
            request["subResource"] = json!(code_in(subresource)[0]);
        }
        if request["subResource"] == "scale" {
            request["kind"] = json!({"group": "autoscaling", "version": "v1", "kind": "Scale"});
        }
        request
    }

    fn object(&self, side: &str, owners_column: &str) -> Option<Value> {
        let mut object = json!({});
        for cell in &self.cells {
            match (cell.keys_in(side), cell.text) {
                (None, _) | (_, "unset") => {}
                (Some(_), "no object") => return None,
                (Some(keys), text) => *place(&mut object, &keys) = files::yaml(code_in(text)[0]),
            }
        }
        if let Some(owners) = self.text(owners_column) {
            let keys = object["spec"].as_object().expect("a spec to own").keys();
            let fields = Map::from_iter(keys.map(|key| (format!("f:{key}"), json!({}))));
            let entry = |manager| managed_by(manager, json!({"f:spec": fields}));
            object["metadata"]["managedFields"] = code_in(owners).into_iter().map(entry).collect();
        }
        Some(object)
    }

    /// What a revert leaves is given for the place of the first incoming column.
    fn has_verdict_of(&self, response: &Value) -> bool {
        let verdict = self.text(VERDICT).expect("a verdict");
        match outcome(response) {
            "allow" => verdict == "admitted",
            "warn" => verdict == "warned",
            "deny" if response["code"] == 403 => verdict == "denied",
            "deny" => verdict == format!("denied ({})", response["code"]),
            _ => verdict.strip_prefix("reverted to ").is_some_and(|result| {
                let keys = self.cells.iter().find_map(|it| it.keys_in("incoming"));
                let mut reverted = response["mutated_object"].clone();
                *place(&mut reverted, &keys.unwrap()) == files::yaml(code_in(result)[0])
            }),
        }
    }
}

impl<'p> Cell<'p> {
    /// The way to the cell's value from the top of the stored or the incoming object.
    fn keys_in(&self, side: &str) -> Option<Vec<&'p str>> {
        match self.column.strip_prefix(side)? {
            "" => Some(Vec::new()),
            path => Some(code_in(path).first()?.split('.').collect()),
        }
    }

    fn is_understood(&self) -> bool {
        NAMED_COLUMNS.contains(&self.column)
            || self.keys_in("stored").is_some()
            || self.keys_in("incoming").is_some()
    }
}

/// The parts of a text that stand in backticks.
fn code_in(text: &str) -> Vec<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

fn place<'v>(object: &'v mut Value, keys: &[&str]) -> &'v mut Value {
    keys.iter().fold(object, |value, key| &mut value[*key])
}

/// The cluster that a cell describes. It takes API versions from the settings.
fn cluster(text: &str, settings: &Value) -> FakeCluster {
    let targets = targets_in(settings);
    let failing = |error: fn(&str) -> String| {
        targets.iter().fold(FakeCluster::default(), |cluster, it| {
            let kind = format!("{}/{}", it.api_version, it.kind);
            cluster.failing(&kind, &error(&kind))
        })
    };
    match text {
        "nothing" => FakeCluster::default(),
        "no such kind" => failing(|kind| format!("Cannot find resource {kind}")),
        "no connection" => failing(|_| "ServiceError: client error (Connect)".to_owned()),
        _ => {
            let (kind, _) = text.split_once(' ').expect("a kind and a name");
            let target = targets.iter().find(|it| it.kind == kind).expect(kind);
            let code = code_in(text);
            let mut object = code.get(1).map_or(json!({}), |it| files::yaml(it));
            object["apiVersion"] = json!(target.api_version);
            object["kind"] = json!(kind);
            object["metadata"]["name"] = json!(code[0]);
            FakeCluster::holding(vec![object])
        }
    }
}

/// A kind that the settings may look up.
struct Target<'s> {
    api_version: &'s str,
    kind: &'s str,
}

fn targets_in(value: &Value) -> Vec<Target<'_>> {
    if let (Some(api_version), Some(kind)) = (value["apiVersion"].as_str(), value["kind"].as_str())
    {
        return vec![Target { api_version, kind }];
    }
    match value {
        Value::Object(map) => map.values().flat_map(targets_in).collect(),
        Value::Array(list) => list.iter().flat_map(targets_in).collect(),
        _ => Vec::new(),
    }
}
