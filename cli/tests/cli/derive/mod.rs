//! `field-guard derive`.

mod agreement;
mod built_in;
mod custom;
mod limits;
mod options;
mod random;
mod reverts;
mod versions;

use field_guard_testkit::crd_cases::{self, sample};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::support::{Run, TestDir};

/// A schema, from the short form that `shapes.yaml` describes.
fn schema(short: &Value) -> Value {
    let Value::Object(mut keys) = short.clone() else {
        return json!({"type": short});
    };
    let usual_type = if keys.contains_key("enum") {
        "string"
    } else {
        "object"
    };
    keys.entry("type").or_insert(usual_type.into());
    if let Some(rule) = keys.remove("rule") {
        let validation = if rule.is_string() {
            json!({"rule": rule})
        } else {
            rule
        };
        keys.insert("x-kubernetes-validations".into(), json!([validation]));
    }
    for (key, inner) in &mut keys {
        match (key.as_str(), inner) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| *field = schema(field))
            }
            ("items" | "additionalProperties", inner) => *inner = schema(inner),
            _ => {}
        }
    }
    keys.into()
}

/// The CRD of `Sample`, from a shape's `spec`, `status` and `rule`. Every object has a `spec`.
pub fn crd(shape: &Value) -> Value {
    let mut root = json!({"properties": {"spec": shape["spec"]}, "required": ["spec"]});
    if let Some(status) = shape.get("status") {
        root["properties"]["status"] = status.clone();
    }
    if let Some(rule) = shape.get("rule") {
        root["rule"] = rule.clone();
    }
    crd_cases::crd(schema(&root))
}

fn shapes() -> Vec<Value> {
    serde_json::from_value(files::yaml(include_str!("shapes.yaml"))).unwrap()
}

/// A run of `derive`, with its input in `crd.json` and its output in `policy.yaml`.
struct Derived {
    dir: TestDir,
    run: Run,
}

impl Derived {
    fn from(crd: &Value, flags: &str) -> Derived {
        let dir = TestDir::empty();
        let run =
            (dir.write("crd.json", crd.to_string())).run(&format!("derive --crd crd.json {flags}"));
        dir.write("policy.yaml", &run.stdout);
        Derived { dir, run }
    }

    fn from_spec(spec: Value, flags: &str) -> Derived {
        Derived::from(&crd(&json!({"spec": spec})), flags)
    }

    fn rules(&self) -> Vec<Value> {
        assert_eq!(self.run.code, 0, "{:?}", self.run);
        serde_json::from_value(files::yaml(&self.run.stdout)["rules"].take()).unwrap()
    }

    /// The rules, without their names and selectors.
    fn checks(&self) -> Vec<Value> {
        let mut rules = self.rules();
        for rule in rules.iter_mut().filter_map(Value::as_object_mut) {
            rule.retain(|key, _| !["name", "apiGroups", "kinds"].contains(&key.as_str()));
        }
        rules
    }

    /// The errors and warnings that `lint` finds in the settings.
    fn findings(&self) -> Value {
        let report = self.dir.run("lint policy.yaml --crd crd.json -o json");
        report.json()["findings"].take()
    }

    /// The settings' verdict on an update of `spec`.
    fn verdict(&self, old: Value, new: Value) -> Value {
        (self.dir.write("old.yaml", sample("s", old).to_string()))
            .write("new.yaml", sample("s", new).to_string());
        self.dir.check("--crd crd.json -o json").json()["results"][0]["verdict"].take()
    }
}
