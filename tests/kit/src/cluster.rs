//! A fake cluster that answers lookups as Kubewarden's host does, with the same error messages.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use field_guard_policy::names::LAST_APPLIED;
use field_guard_policy::settings::parse_time;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

/// The fields that the host always sends, whatever the masks say.
const NEVER_PRUNED: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The body of a `get_resource` call, or of one of the two list calls.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Lookup {
    /// The object's group and version.
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// The namespace to look in, if any.
    pub namespace: Option<String>,
    /// The object's name. It is empty in a list call.
    #[serde(default)]
    pub name: String,
    /// The dotted paths that the host should send. With none, it sends everything.
    #[serde(default, deserialize_with = "none_for_null")]
    pub field_masks: Vec<String>,
}

fn none_for_null<'de, D: Deserializer<'de>>(masks: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(masks).map(Option::unwrap_or_default)
}

impl Lookup {
    /// Whether it is a list call.
    pub fn is_a_list(&self) -> bool {
        self.name.is_empty()
    }

    /// The name of the host's operation.
    pub fn operation(&self) -> &'static str {
        match (self.is_a_list(), &self.namespace) {
            (false, _) => "get_resource",
            (true, Some(_)) => "list_resources_by_namespace",
            (true, None) => "list_resources_all",
        }
    }

    /// The host's error message for a list of a cluster-scoped kind in a namespace.
    pub fn cluster_wide(&self) -> String {
        let Lookup {
            api_version, kind, ..
        } = self;
        format!(
            "resource {api_version}/{kind} is cluster wide. Cannot search for it inside of a namespace"
        )
    }

    /// The JSON that the host sends for a list of these objects.
    pub fn listed<'o>(&self, objects: impl Iterator<Item = &'o Value>) -> String {
        let as_listed = |object| {
            let mut sent = self.masked(object);
            if let Some(metadata) = sent["metadata"].as_object_mut() {
                metadata.remove("managedFields");
                if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
                    annotations.remove(LAST_APPLIED);
                }
            }
            sent
        };
        let items: Value = objects.map(as_listed).collect();
        let kind = format!("{}List", self.kind);
        json!({"apiVersion": self.api_version, "kind": kind, "metadata": {}, "items": items})
            .to_string()
    }

    /// The host's error message for an object that does not exist.
    pub fn not_found(&self) -> String {
        let Lookup {
            api_version,
            kind,
            namespace,
            name,
            ..
        } = self;
        format!(
            "Cannot find {api_version}/{kind} named '{name}' inside of namespace '{namespace:?}'"
        )
    }

    /// The JSON that the host sends for an object that it has found.
    pub fn found(&self, object: &Value) -> String {
        self.masked(object).to_string()
    }

    fn masked(&self, object: &Value) -> Value {
        let masks = self
            .field_masks
            .iter()
            .map(|mask| mask.split('.').collect());
        let masks: Vec<Vec<&str>> = masks.collect();
        let mut sent = pruned(object, &masks.iter().map(Vec::as_slice).collect::<Vec<_>>());
        for key in NEVER_PRUNED {
            sent[key] = object[key].clone();
        }
        sent
    }

    /// The masks that decide what is sent. With none at all, everything is, which reads as `*`.
    pub fn effective_masks(&self) -> Vec<&str> {
        if self.field_masks.is_empty() {
            return vec!["*"];
        }
        let has_no_effect =
            |mask: &str| NEVER_PRUNED.contains(&mask.split('.').next().unwrap_or(mask));
        let masks = self.field_masks.iter().map(String::as_str);
        masks.filter(|mask| !has_no_effect(mask)).collect()
    }

    /// The object as `apiVersion/Kind namespace/name`.
    pub fn address(&self) -> String {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        format!(
            "{}/{} {namespace}/{}",
            self.api_version, self.kind, self.name
        )
    }

    fn is_for_kind_of(&self, object: &Value) -> bool {
        object["apiVersion"] == self.api_version && object["kind"] == self.kind
    }

    /// Whether this lookup asks for the object. One with no namespace is cluster-scoped, and the
    /// host then ignores the namespace that it is given.
    fn names(&self, object: &Value) -> bool {
        let metadata = &object["metadata"];
        let namespace = metadata["namespace"].as_str();
        self.is_for_kind_of(object)
            && metadata["name"] == self.name
            && (namespace.is_none() || namespace == self.namespace.as_deref())
    }
}

/// The parts of a value that the masks select. As in the host, a mask passes through lists, and a
/// longer mask narrows a shorter one.
fn pruned(value: &Value, masks: &[&[&str]]) -> Value {
    let steps: Vec<_> = masks.iter().filter_map(|mask| mask.split_first()).collect();
    match value {
        Value::Object(map) if !steps.is_empty() => {
            let kept = map.iter().filter_map(|(key, member)| {
                let leading_here = steps.iter().filter(|(first, _)| *first == key);
                let rests: Vec<_> = leading_here.map(|(_, rest)| *rest).collect();
                (!rests.is_empty()).then(|| (key.clone(), pruned(member, &rests)))
            });
            Value::Object(kept.collect())
        }
        Value::Array(list) => list.iter().map(|item| pruned(item, masks)).collect(),
        whole => whole.clone(),
    }
}

/// A lookup, and the JSON or the error that answered it.
pub type Exchange = (Lookup, Result<String, String>);

/// The objects that a policy can look up, and a record of its lookups. Clones share the record.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FakeCluster {
    /// Objects with no content, as `apiVersion/Kind namespace/name`. With no `namespace/`, the
    /// object is cluster-scoped.
    has: Vec<String>,
    /// Whole objects, for conditions to read.
    objects: Vec<Value>,
    /// The host's error message for each `apiVersion/Kind` whose lookups fail.
    fails: BTreeMap<String, String>,
    #[serde(skip)]
    asked: Arc<Mutex<Vec<Exchange>>>,
    /// What the clock says. With `None`, it cannot be read.
    #[serde(skip)]
    time: Option<SystemTime>,
    #[serde(skip)]
    clock_reads: Arc<AtomicUsize>,
}

impl FakeCluster {
    /// A cluster with these objects.
    pub fn holding(objects: Vec<Value>) -> FakeCluster {
        FakeCluster {
            objects,
            ..FakeCluster::default()
        }
    }

    /// The same cluster, in which lookups of `apiVersion/Kind` get the host's error text.
    pub fn failing(mut self, kind: &str, error: &str) -> FakeCluster {
        self.fails.insert(kind.to_owned(), error.to_owned());
        self
    }

    /// The same cluster at an RFC 3339 time.
    pub fn at(mut self, time: &str) -> FakeCluster {
        self.time = Some(parse_time(time).expect("an RFC 3339 time").into());
        self
    }

    /// Reads the clock, and counts that.
    pub fn read_clock(&self) -> Option<SystemTime> {
        self.clock_reads.fetch_add(1, Ordering::Relaxed);
        self.time
    }

    /// How often the clock has been read since the last call.
    pub fn take_clock_reads(&self) -> usize {
        self.clock_reads.swap(0, Ordering::Relaxed)
    }

    /// Answers a lookup with the object's JSON or the host's error, and records both.
    pub fn get(&self, lookup: Lookup) -> Result<String, String> {
        let kind = format!("{}/{}", lookup.api_version, lookup.kind);
        let spellings = [lookup.address(), format!("{kind} {}", lookup.name)];
        let object = self.objects.iter().find(|object| lookup.names(object));
        let answer = match (self.fails.get(&kind), object) {
            (Some(error), _) => Err(error.clone()),
            (None, _) if lookup.is_a_list() => self.list(&lookup),
            (None, Some(object)) => Ok(lookup.found(object)),
            (None, None) if spellings.iter().any(|spelling| self.has.contains(spelling)) => {
                let metadata = json!({"name": lookup.name});
                let bare = json!({"apiVersion": lookup.api_version, "kind": lookup.kind, "metadata": metadata});
                Ok(bare.to_string())
            }
            (None, None) => Err(lookup.not_found()),
        };
        self.asked.lock().unwrap().push((lookup, answer.clone()));
        answer
    }

    /// Answers a list call from the whole objects.
    fn list(&self, lookup: &Lookup) -> Result<String, String> {
        let of_kind = self
            .objects
            .iter()
            .filter(|object| lookup.is_for_kind_of(object));
        let Some(namespace) = &lookup.namespace else {
            return Ok(lookup.listed(of_kind));
        };
        if of_kind
            .clone()
            .any(|object| object["metadata"]["namespace"].is_null())
        {
            return Err(lookup.cluster_wide());
        }
        Ok(lookup.listed(of_kind.filter(|object| object["metadata"]["namespace"] == *namespace)))
    }

    /// The lookups since the last call, with their answers.
    pub fn take_lookups(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}
