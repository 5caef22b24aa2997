//! One random write, and its outcome both on the API server and offline.

use std::collections::BTreeSet;
use std::fmt;

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::predict::{self, Update, Write, WriteMethod};
use field_guard_apiserver::{ApplyError, OnConflict, Updater};
use field_guard_e2e::cluster::{Client, Reply};
use serde_json::{Value, json};

use super::template::Random;
use crate::test_cluster::TestCluster;

/// The API server treats `kubectl` specially. With these, it never has to merge the oldest managers.
const MANAGERS: [&str; 3] = ["first", "second", "kubectl"];

/// How an object is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Apply(OnConflict),
    ClientSideApply,
    /// A PUT of a manifest, as by `kubectl replace`.
    Replace,
    MergePatch,
    /// A PUT of the live object with one part removed.
    Edit,
    Status,
}

/// The verbs, each as often as it should be picked. The first six can create an object.
const VERBS: [Verb; 12] = [
    Verb::Apply(OnConflict::Fail),
    Verb::Apply(OnConflict::Fail),
    Verb::Apply(OnConflict::Force),
    Verb::Apply(OnConflict::Force),
    Verb::ClientSideApply,
    Verb::ClientSideApply,
    Verb::Apply(OnConflict::Fail),
    Verb::Apply(OnConflict::Force),
    Verb::Replace,
    Verb::MergePatch,
    Verb::Edit,
    Verb::Status,
];

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Verb::Apply(OnConflict::Fail) => "server-side apply",
            Verb::Apply(OnConflict::Force) => "forced server-side apply",
            Verb::ClientSideApply => "kubectl apply",
            Verb::Replace => "replace",
            Verb::MergePatch => "merge patch",
            Verb::Edit => "update",
            Verb::Status => "status update",
        }
    }
}

/// A write by one manager.
pub struct RandomWrite {
    pub verb: Verb,
    manager: &'static str,
    body: Value,
}

impl RandomWrite {
    /// Picks the next write. `live` is null until the object exists.
    ///
    /// `manifest` is the one that was last written. It gets a small change or is made anew, since
    /// two unrelated manifests nearly always conflict.
    pub fn new(random: &mut Random, templates: &Value, manifest: &mut Value, live: &Value) -> Self {
        let verb = *random.pick(if live.is_null() { &VERBS[..6] } else { &VERBS });
        if live.is_null() || random.below(2) == 0 {
            let name = manifest["metadata"]["name"].take();
            *manifest = random.expand(&templates["manifest"]);
            manifest["metadata"]["name"] = name;
            manifest["metadata"]["namespace"] = "dev".into();
        } else {
            random.remove_part(&mut manifest["spec"]);
        }
        let mut body = match verb {
            Verb::Edit | Verb::Status => live.clone(),
            _ => manifest.clone(),
        };
        match verb {
            // This is how a client clears the managers.
            Verb::Edit if random.below(8) == 0 => body["metadata"]["managedFields"] = json!([{}]),
            Verb::Edit => random.remove_part(&mut body["spec"]),
            Verb::Status => body["status"] = random.expand(&templates["status"]),
            Verb::Replace => {
                body["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
            }
            _ => {}
        }
        RandomWrite {
            verb,
            manager: MANAGERS[random.below(MANAGERS.len())],
            body,
        }
    }

    /// What [`Updater`] makes of the write.
    pub fn predict(&self, kind: &Kind, live: &Value) -> WriteOutcome {
        let updater = Updater::new(Some(kind), self.manager);
        let body = self.body.clone();
        let result = match self.verb {
            Verb::Apply(on_conflict) => match updater.apply(live, &body, on_conflict) {
                Err(ApplyError::Conflicts(conflicts)) => {
                    let conflicts = conflicts.iter();
                    let conflicts = conflicts
                        .map(|conflict| describe(&conflict.manager, &conflict.path.to_string()));
                    return WriteOutcome::Conflicts(conflicts.collect());
                }
                Err(ApplyError::DuplicateKey(_)) => return WriteOutcome::DuplicateKey,
                other => Ok(other.unwrap()),
            },
            Verb::ClientSideApply => {
                let write = Write {
                    method: WriteMethod::ClientSideApply,
                    manager: self.manager,
                    migration: None,
                    previous: None,
                };
                let inputs = Update {
                    stored: live.clone(),
                    incoming: body,
                };
                let prediction = predict::written(inputs, &write, Some(kind), &mut Vec::new());
                updater.replace(live, prediction.unwrap().merged)
            }
            Verb::Replace | Verb::Edit => updater.replace(live, body),
            Verb::MergePatch => {
                let mut patched = live.clone();
                json_patch::merge(&mut patched, &body);
                updater.replace(live, patched)
            }
            Verb::Status => updater.replace_status(live, body),
        };
        WriteOutcome::Stored(result.unwrap().object)
    }

    /// What the API server makes of the write.
    pub fn send(&self, cluster: &TestCluster, client: &Client, kind: &Kind) -> WriteOutcome {
        let name = self.body["metadata"]["name"].as_str().unwrap();
        let path = format!(
            "/apis/{}/{}/namespaces/dev/{}/{name}",
            kind.group, kind.version, kind.plural
        );
        let query = format!("?fieldManager={}", self.manager);
        let reply = match self.verb {
            Verb::Apply(on_conflict) => {
                let force = on_conflict == OnConflict::Force;
                client.apply(&format!("{path}{query}&force={force}"), &self.body)
            }
            Verb::MergePatch => client.merge_patch(&format!("{path}{query}"), &self.body),
            Verb::Replace | Verb::Edit => client.put(&format!("{path}{query}"), &self.body),
            Verb::Status => client.put(&format!("{path}/status{query}"), &self.body),
            Verb::ClientSideApply => {
                let arguments = format!("apply --validate=false --field-manager={}", self.manager);
                let output = cluster.admin.send(&arguments, &self.body);
                if !output.succeeded {
                    assert!(output.stderr.contains("is invalid"), "{self}: {output:?}");
                    return WriteOutcome::Invalid;
                }
                client.get(&path)
            }
        };
        WriteOutcome::of(&reply)
    }
}

impl fmt::Display for RandomWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} by {} of {}",
            self.verb.name(),
            self.manager,
            self.body
        )
    }
}

/// The result of a write.
#[derive(Debug)]
pub enum WriteOutcome {
    Stored(Value),
    Conflicts(BTreeSet<String>),
    /// A server-side apply has two list items with the same key.
    DuplicateKey,
    /// The merged object failed validation, which [`Updater`] does not do.
    Invalid,
}

impl WriteOutcome {
    fn of(reply: &Reply) -> Self {
        match reply.code {
            409 => {
                let status = reply.json();
                let causes = status["details"]["causes"].as_array().unwrap().iter();
                let conflicts = causes.map(|cause| {
                    // The message is `conflict with "MANAGER"`, and then details.
                    let manager = cause["message"].as_str().unwrap().split('"').nth(1);
                    describe(manager.unwrap(), cause["field"].as_str().unwrap())
                });
                WriteOutcome::Conflicts(conflicts.collect())
            }
            500 if reply.text.contains("duplicate entries for key") => WriteOutcome::DuplicateKey,
            422 => WriteOutcome::Invalid,
            _ => WriteOutcome::Stored(reply.succeeds()),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            WriteOutcome::Stored(_) => "stored",
            WriteOutcome::Conflicts(_) => "conflict",
            WriteOutcome::DuplicateKey => "duplicate key",
            WriteOutcome::Invalid => "invalid",
        }
    }

    /// How this prediction differs from the real outcome, if it does.
    pub fn difference_from(&self, real: &WriteOutcome) -> Option<String> {
        match (self, real) {
            (WriteOutcome::Stored(_), WriteOutcome::Invalid)
            | (WriteOutcome::DuplicateKey, WriteOutcome::DuplicateKey) => None,
            (WriteOutcome::Stored(ours), WriteOutcome::Stored(real)) => {
                let patch = json_patch::diff(&comparable(ours), &comparable(real));
                (!patch.is_empty()).then(|| format!("the prediction needs the patch {patch}"))
            }
            (WriteOutcome::Conflicts(ours), WriteOutcome::Conflicts(real)) if ours == real => None,
            _ => Some(format!("predicted {self:?}, but got {real:?}")),
        }
    }
}

/// A conflict as its manager and the words of its path, since the two sides punctuate paths differently.
fn describe(manager: &str, path: &str) -> String {
    let words = path.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    format!("{manager}: {}", words.join(" "))
}

/// An object without what the API server generates, and with its managers by name instead of by time.
fn comparable(object: &Value) -> Value {
    let mut object = object.clone();
    let metadata = object["metadata"].as_object_mut().unwrap();
    for generated in ["creationTimestamp", "generation", "resourceVersion", "uid"] {
        metadata.remove(generated);
    }
    if let Some(Value::Array(entries)) = metadata.remove("managedFields") {
        for mut entry in entries {
            entry.as_object_mut().unwrap().remove("time");
            let name = ["manager", "operation", "subresource"].map(|key| entry[key].as_str());
            let name = name.map(Option::unwrap_or_default).join(" ");
            object["metadata"]["managedFields"][name] = entry;
        }
    }
    // A status is not decoded offline, so it lacks the empty values that Go always encodes.
    if object["status"] == json!({}) {
        object.as_object_mut().unwrap().remove("status");
    }
    object
}
