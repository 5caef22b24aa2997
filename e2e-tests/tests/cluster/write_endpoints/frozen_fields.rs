//! The values that the sweep freezes, and the objects that hold them.

use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::objects::{schemaless_crd, signing_request};

/// One frozen value of one kind.
pub struct Target {
    sample: Value,
    pub path: String,
    pub new_value: Value,
}

pub fn all() -> Vec<Target> {
    let mut targets = Vec::new();
    for entry in files::yaml(include_str!("kinds.yaml")).as_array().unwrap() {
        let mut fields = entry["fields"].as_object().cloned().unwrap();
        for path in ["metadata.labels.frozen", "metadata.annotations.frozen"] {
            fields.insert(path.to_owned(), json!("changed"));
        }
        targets.extend(fields.into_iter().map(|(path, new_value)| Target {
            sample: entry["object"].clone(),
            path,
            new_value,
        }));
    }
    targets
}

impl Target {
    pub fn kind(&self) -> &str {
        self.sample["kind"].as_str().unwrap()
    }

    pub fn api_version(&self) -> &str {
        self.sample["apiVersion"].as_str().unwrap()
    }

    pub fn rule_name(&self) -> String {
        let path: Vec<&str> = self.steps().collect();
        format!("{}-{}", self.kind(), path.join("-")).to_lowercase()
    }

    pub fn rule(&self) -> Value {
        let (group, _) = self.api_version().split_once('/').unwrap_or_default();
        json!({"name": self.rule_name(), "apiGroups": group, "kinds": self.kind(), "createOnly": self.path})
    }

    /// An object that no other attempt has touched.
    pub fn fresh_object(&self, number: usize) -> Value {
        let name = format!("swept-{number}");
        let mut object = match self.kind() {
            "CertificateSigningRequest" => signing_request(&name),
            "CustomResourceDefinition" => schemaless_crd(&format!("Swept{number}")),
            _ => {
                let mut object = self.sample.clone();
                object["metadata"]["name"] = json!(name);
                object
            }
        };
        for map in ["labels", "annotations"] {
            object["metadata"][map] = json!({"frozen": "original"});
        }
        object
    }

    /// The frozen value's place in an object, which is made if it is missing.
    pub fn place_in<'o>(&self, object: &'o mut Value) -> &'o mut Value {
        self.steps()
            .fold(object, |parent, step| match step.parse::<usize>() {
                Ok(position) => &mut parent[position],
                Err(_) => &mut parent[step],
            })
    }

    fn steps(&self) -> impl Iterator<Item = &str> {
        self.path.split(['.', '[', ']']).filter(|it| !it.is_empty())
    }
}
