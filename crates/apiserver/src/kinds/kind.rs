//! One version of one kind.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use field_guard_manifests::error::Origin;
use field_guard_policy::path::Path;
use kube_core::Version;

use crate::discovery::Resource;
use crate::schema::{OwnedSchema, Schema};

/// One version of a built-in or custom kind.
pub struct Kind {
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The version, such as `v1`.
    pub version: String,
    /// The name of the kind, such as `Deployment`.
    pub name: String,
    /// The name of its resource, such as `deployments`.
    pub plural: String,
    /// Whether its objects are in namespaces.
    pub is_namespaced: bool,
    /// The field that its `scale` subresource changes, if it has one.
    pub replicas_path: Option<Path>,
    /// Whether clients can write it. The API server also converts to versions that are not served.
    pub is_served: bool,
    pub(super) is_storage_version: bool,
    pub(super) definition: Definition,
}

/// Where a kind's schema comes from.
pub(super) enum Definition {
    BuiltIn(LazyCell<Rc<OwnedSchema>>),
    Custom(CustomVersion),
}

/// What a CRD says about one of its versions.
pub struct CustomVersion {
    /// The file and line of the CRD.
    pub origin: Origin,
    /// Whether the version has a `status` subresource.
    pub(crate) has_status: bool,
    /// Whether the CRD has a conversion webhook.
    pub is_converted_by_webhook: bool,
    /// The CRD's deprecated `spec.preserveUnknownFields`, which turns pruning off.
    pub keeps_unknown_fields: bool,
    pub(super) singular: String,
    pub(super) short_names: Vec<String>,
    /// The schema as JSON. Most runs need a few schemas of thousands, so each is parsed on first use.
    pub(super) schema_json: String,
    pub(super) parsed_schema: OnceCell<Rc<OwnedSchema>>,
}

impl CustomVersion {
    /// Whether the version has an `openAPIV3Schema`.
    pub(crate) fn has_schema(&self) -> bool {
        self.owned_schema().root().is_declared()
    }

    /// The version's schema, which allows anything if the CRD has none.
    pub(crate) fn owned_schema(&self) -> &Rc<OwnedSchema> {
        self.parsed_schema.get_or_init(|| {
            let openapi = serde_json::from_str(&self.schema_json).unwrap_or_default();
            Rc::new(OwnedSchema::new(openapi))
        })
    }
}

impl Kind {
    /// Whether Kubernetes defines the kind, rather than a CRD.
    pub fn is_built_in(&self) -> bool {
        matches!(self.definition, Definition::BuiltIn(_))
    }

    /// Whether every cluster with the kind serves this version. Most serve no built-in alpha or beta.
    pub fn is_always_served(&self) -> bool {
        let is_stable = matches!(Version::parse(&self.version), Version::Stable(_));
        self.is_served && (is_stable || !self.is_built_in())
    }

    /// Whether this version has a subresource of its kind.
    ///
    /// Only `status` and `scale` can differ between versions, so the answer for any other name is yes.
    /// That includes `""`, the resource itself.
    pub fn has_subresource(&self, subresource: &str) -> bool {
        match (subresource, self.custom()) {
            ("status", Some(custom)) => custom.has_status,
            ("status", None) => self.schema().property("status").is_some(),
            ("scale", _) => self.replicas_path.is_some(),
            _ => true,
        }
    }

    /// The kind as discovery would list it, with its singular and short names.
    pub fn resource(&self) -> Resource {
        let mut resource = Resource::offline(&self.group, &self.version, &self.name, &self.plural);
        resource.is_namespaced = self.is_namespaced;
        if let Some(custom) = self.custom() {
            resource.singular.clone_from(&custom.singular);
            resource.short_names.clone_from(&custom.short_names);
        }
        resource
    }

    /// The schema of a kind, or one that declares only `metadata` if the kind is not known.
    pub(crate) fn schema_of(kind: Option<&Kind>) -> Schema<'_> {
        kind.map_or(Schema::of_unknown_kind(), Kind::schema)
    }

    /// The schema of its objects.
    pub fn schema(&self) -> Schema<'_> {
        self.owned_schema().root()
    }

    /// What the CRD of a custom kind says about this version.
    pub fn custom(&self) -> Option<&CustomVersion> {
        match &self.definition {
            Definition::BuiltIn(_) => None,
            Definition::Custom(custom) => Some(custom),
        }
    }

    /// The schema of what survives conversion to this version, if conversion only prunes.
    pub fn pruning_schema(&self) -> Option<Schema<'_>> {
        let custom = self.custom()?;
        let only_prunes = !custom.is_converted_by_webhook && !custom.keeps_unknown_fields;
        only_prunes.then(|| self.schema().pruned())
    }

    /// The schema, for a caller that keeps it.
    pub(crate) fn owned_schema(&self) -> &Rc<OwnedSchema> {
        match &self.definition {
            Definition::BuiltIn(schema) => schema,
            Definition::Custom(custom) => custom.owned_schema(),
        }
    }
}

/// The key fields of the list at a path, which are none for a set. `None` if the list is atomic or
/// not declared. `fields` leads from the root, and leaves out the steps into lists.
pub fn list_keys(kind: Option<&Kind>, fields: &[&str]) -> Option<Vec<String>> {
    let root = Kind::schema_of(kind);
    let list = fields.iter().fold(root, |schema, name| {
        schema.items().unwrap_or(schema).field_or_untyped(name)
    });
    list.list_type().keys().map(<[String]>::to_vec)
}
