//! An offline kube-apiserver: what it would store, and what it would refuse.
//!
//! | to | use |
//! |---|---|
//! | look up a built-in kind, or load CRDs | [`kinds::Catalog`], and a kind's [`Schema`] |
//! | write an object as a known field manager | [`Updater`] |
//! | predict a known client's update of an object from a file | [`predict::written`] |
//! | predict an update when the manager and its tool are not known | [`predict::updated`] |
//! | read who owns which fields | [`ManagedFields`] and [`FieldSet`] |
//! | learn what the API server itself refuses | [`server`] |
//!
//! # Example
//!
//! Helm applies a ConfigMap, someone edits it, and Helm's next apply conflicts with the edit:
//!
//! ```
//! use field_guard_apiserver::kinds::Catalog;
//! use field_guard_apiserver::{ApplyError, OnConflict, Updater};
//! use serde_json::{Value, json};
//!
//! let catalog = Catalog::built_in();
//! let kind = catalog.find("", "ConfigMap");
//! let manifest = json!({
//!     "apiVersion": "v1",
//!     "kind": "ConfigMap",
//!     "metadata": {"name": "settings"},
//!     "data": {"zone": "a"},
//! });
//! let helm = Updater::new(kind, "helm");
//! let live = helm.apply(&Value::Null, &manifest, OnConflict::Fail)?.object;
//!
//! let mut edited = live.clone();
//! edited["data"]["zone"] = "b".into();
//! let live = Updater::new(kind, "kubectl-edit").replace(&live, edited)?.object;
//!
//! let Err(ApplyError::Conflicts(conflicts)) = helm.apply(&live, &manifest, OnConflict::Fail) else {
//!     panic!("kubectl-edit owns the zone");
//! };
//! assert_eq!(conflicts[0].to_string(), r#"data.zone is owned by "kubectl-edit""#);
//!
//! let forced = helm.apply(&live, &manifest, OnConflict::Force)?.object;
//! assert_eq!(forced["data"]["zone"], "a");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apply;
pub mod cel;
pub mod crd_changes;
pub mod discovery;
pub mod duration;
mod field_path;
mod json;
pub mod kinds;
pub mod locate;
mod managed_fields;
pub mod name_formats;
pub mod predict;
mod quantity;
pub mod request;
mod schema;
pub mod secrets;
pub mod server;
pub mod storage;
mod version;
pub mod wording;

pub use apply::{
    ApplyError, Conflict, OnConflict, OwnableField, Updater, WriteResult, ownable_fields,
};
pub use field_path::{FieldPath, PathSegment, truncate};
pub use kinds::list_keys;
pub use managed_fields::{
    FieldSet, InvalidManagedFields, ManagedFields, ManagedFieldsEntry, PathElement,
};
pub use schema::{JsonType, ListType, OwnedSchema, Schema, SchemaType};
pub use version::{KubeVersion, UnsupportedVersion};
