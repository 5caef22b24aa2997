//! The parts of a CRD that say how its objects are served and stored.

use std::collections::BTreeMap;

use kube_core::Version;
use serde_json::Value;

use crate::json::ValueExt;

/// A CRD, with its versions indexed.
pub(super) struct Crd<'a> {
    /// The whole CRD.
    pub json: &'a Value,
    /// The items of `spec.versions`, by name.
    pub versions: BTreeMap<&'a str, &'a Value>,
    /// The name of the storage version.
    pub storage: &'a str,
}

impl<'a> Crd<'a> {
    /// Reads a CRD. Returns `None` if it has no storage version.
    pub fn new(json: &'a Value) -> Option<Self> {
        let named = |version: &'a Value| Some((version["name"].as_str()?, version));
        let versions = json.items("spec.versions").iter().filter_map(named);
        let versions: BTreeMap<_, _> = versions.collect();
        let (&storage, _) = versions.iter().find(|(_, spec)| spec["storage"] == true)?;
        Some(Crd {
            json,
            versions,
            storage,
        })
    }

    /// The value at a dotted path in a version, or null.
    pub fn in_version(&self, version: &str, path: &str) -> &'a Value {
        let version = self.versions.get(version);
        version.map_or(&Value::Null, |version| version.at(path))
    }

    /// A version's schema, or null.
    pub fn schema(&self, version: &str) -> &'a Value {
        self.in_version(version, "schema.openAPIV3Schema")
    }

    /// Whether clients can use a version.
    pub fn serves(&self, version: &str) -> bool {
        self.in_version(version, "served") == true
    }

    /// The version that a client gets if it names none, as in `kubectl edit`.
    pub fn preferred_version(&self) -> Option<&'a str> {
        let served = self.versions.keys().filter(|name| self.serves(name));
        served
            .copied()
            .max_by_key(|name| Version::parse(name).priority())
    }

    /// Whether a webhook converts between versions. Otherwise conversion only prunes.
    pub fn has_webhook(&self) -> bool {
        self.json.at("spec.conversion.strategy") == "Webhook"
    }

    /// Whether the deprecated `spec.preserveUnknownFields` turns pruning off.
    pub fn preserves_unknown_fields(&self) -> bool {
        self.json.at("spec.preserveUnknownFields") == true
    }
}
