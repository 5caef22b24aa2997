//! The fields that the test freezes, and the objects that hold them.

use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::objects::{schemaless_crd, signing_request};

/// One frozen field of one kind.
pub struct FrozenField {
    sample: Value,
    /// The field's path.
    pub path: String,
    /// A valid value that differs from the stored one.
    pub new_value: Value,
}

/// The fields in `kinds.yaml`, and a label and an annotation of each kind.
pub fn all() -> Vec<FrozenField> {
    let mut frozen_fields = Vec::new();
    for entry in files::yaml(include_str!("kinds.yaml")).as_array().unwrap() {
        let mut fields = entry["fields"].as_object().cloned().unwrap();
        for path in ["metadata.labels.frozen", "metadata.annotations.frozen"] {
            fields.insert(path.to_owned(), json!("changed"));
        }
        frozen_fields.extend(fields.into_iter().map(|(path, new_value)| FrozenField {
            sample: entry["object"].clone(),
            path,
            new_value,
        }));
    }
    frozen_fields
}

impl FrozenField {
    /// The kind that has the field.
    pub fn kind(&self) -> &str {
        self.sample["kind"].as_str().unwrap()
    }

    /// The version that the path is written for.
    pub fn api_version(&self) -> &str {
        self.sample["apiVersion"].as_str().unwrap()
    }

    /// The name of the field's rule, which no other field's rule has.
    pub fn rule_name(&self) -> String {
        let path: Vec<&str> = self.steps().collect();
        format!("{}-{}", self.kind(), path.join("-")).to_lowercase()
    }

    /// The rule that freezes the field.
    pub fn rule(&self) -> Value {
        let (group, _) = self.api_version().split_once('/').unwrap_or_default();
        json!({"name": self.rule_name(), "apiGroups": group, "kinds": self.kind(), "createOnly": self.path})
    }

    /// An object that no other attempt has touched.
    pub fn fresh_object(&self, number: usize) -> Value {
        let name = format!("attempt-{number}");
        let mut object = match self.kind() {
            "CertificateSigningRequest" => signing_request(&name),
            "CustomResourceDefinition" => schemaless_crd(&format!("Attempt{number}")),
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

    /// The field's value in an object. A missing one is created as null.
    pub fn value_in<'o>(&self, object: &'o mut Value) -> &'o mut Value {
        self.steps()
            .fold(object, |parent, step| match step.parse::<usize>() {
                Ok(position) => &mut parent[position],
                Err(_) => &mut parent[step],
            })
    }

    fn steps(&self) -> impl Iterator<Item = &str> {
        self.path
            .split(['.', '[', ']'])
            .filter(|step| !step.is_empty())
    }
}
