//! A cluster that answers look-ups in the host's words.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

/// The body of a `get_resource` call.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Lookup {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl Lookup {
    /// What the host says of an object that does not exist.
    pub fn not_found(&self) -> String {
        let Lookup {
            api_version,
            kind,
            namespace,
            name,
        } = self;
        format!(
            "Cannot find {api_version}/{kind} named '{name}' inside of namespace '{namespace:?}'"
        )
    }
}

/// A look-up and its answer.
pub type Exchange = (Lookup, Result<(), String>);

/// Clones share the record of look-ups.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FakeCluster {
    /// As `apiVersion/Kind namespace/name`; with no `namespace/`, a cluster-scoped object.
    has: Vec<String>,
    /// From `apiVersion/Kind` to the host's error text.
    fails: BTreeMap<String, String>,
    #[serde(skip)]
    asked: Arc<Mutex<Vec<Exchange>>>,
}

impl FakeCluster {
    pub fn get(&self, lookup: Lookup) -> Result<(), String> {
        let kind = format!("{}/{}", lookup.api_version, lookup.kind);
        let namespace = lookup.namespace.as_deref().unwrap_or_default();
        let spellings = [
            format!("{kind} {namespace}/{}", lookup.name),
            format!("{kind} {}", lookup.name),
        ];
        let answer = match self.fails.get(&kind) {
            Some(error) => Err(error.clone()),
            None if spellings.iter().any(|it| self.has.contains(it)) => Ok(()),
            None => Err(lookup.not_found()),
        };
        self.asked.lock().unwrap().push((lookup, answer.clone()));
        answer
    }

    /// The look-ups since the last call, with their answers.
    pub fn take_lookups(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}
