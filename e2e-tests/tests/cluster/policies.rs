//! The sets of documents that the scenarios apply.

use std::collections::BTreeMap;
use std::process::Command;

use field_guard_e2e::programs::output_of;
use field_guard_testkit::files;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Source {
    /// The files in `examples`.
    Examples,
    /// What `field-guard manifest` makes of their settings.
    Generated,
}

pub struct Policies(BTreeMap<String, Vec<Value>>);

impl Policies {
    pub fn load(source: Source) -> Self {
        let example = |name: String| {
            let documents = match source {
                Source::Examples => {
                    files::yaml_documents(&files::read(format!("examples/{name}.yaml")))
                }
                Source::Generated => manifest(&name, &files::example_settings(&name)),
            };
            (name, documents)
        };
        let mut sets: BTreeMap<_, _> = files::example_names().into_iter().map(example).collect();

        // What the example's comment tells those to do who would rather refuse.
        let mut refusing = sets["pulumi-ownership"][1].clone();
        refusing["metadata"]["name"] = json!("pulumi-refused");
        for rule in refusing["spec"]["settings"]["rules"]
            .as_array_mut()
            .unwrap()
        {
            rule.as_object_mut().unwrap().remove("action");
        }
        sets.insert("pulumi-refused".into(), vec![refusing]);

        let strict = json!({"rules": [{"name": "strict", "apiGroups": "vmoperator.vmware.com", "kinds": "VirtualMachine", "createOnly": "spec.imageName"}]});
        for (name, settings) in [
            ("strict-vm", strict),
            (
                "subresources",
                files::yaml(include_str!("subresources.yaml")),
            ),
            ("quirks", files::yaml(include_str!("quirks.yaml"))),
            ("expensive", crate::quirks::expensive_settings()),
        ] {
            sets.insert(name.into(), manifest(name, &settings));
        }
        let mut validating = sets["quirks"][1].clone();
        validating["metadata"]["name"] = json!("quirks-alone");
        sets.insert("quirks-validating".into(), vec![validating]);
        Policies(sets)
    }

    pub fn of_kind(&self, set: &str, kind: &str) -> Vec<Value> {
        self.0[set]
            .iter()
            .filter(|it| it["kind"] == kind)
            .cloned()
            .collect()
    }

    pub fn all(&self) -> Vec<Value> {
        self.0
            .keys()
            .flat_map(|set| self.of_kind(set, "ClusterAdmissionPolicy"))
            .collect()
    }
}

fn manifest(name: &str, settings: &Value) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings.to_string()).unwrap();
    let mut command = Command::new(env!("CARGO"));
    command
        .args([
            "run",
            "--quiet",
            "--locked",
            "-p",
            "field-guard",
            "--",
            "manifest",
        ])
        .arg(file.path());
    command.args([
        "--name",
        name,
        "--crd",
        "tests/crds",
        "--module",
        "registry://registry.example.com/field-guard:v0",
    ]);
    files::yaml_documents(&output_of(command.current_dir(files::root())).unwrap())
}
