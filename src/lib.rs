//! A Kubewarden policy that guards how the fields of any Kubernetes object may change.
//!
//! Built for `wasm32`, this crate is the policy module. Built natively, it gives the same answers
//! through [`validate`] and [`validate_settings`].
//!
//! ```
//! use field_guard_policy::{Cluster, ObjectRef, validate};
//!
//! struct Offline;
//! impl Cluster for Offline {
//!     fn get(&mut self, _: &ObjectRef) -> Result<(), String> {
//!         Err("no cluster".to_owned())
//!     }
//!
//!     fn read(&mut self, _: &ObjectRef, _: &[String]) -> Result<String, String> {
//!         Err("no cluster".to_owned())
//!     }
//! }
//!
//! let payload = br#"{
//!   "settings": {"rules": [{"name": "r", "apiGroups": "", "kinds": "Pod", "createOnly": "spec.a"}]},
//!   "request": {"operation": "UPDATE", "kind": {"group": "", "version": "v1", "kind": "Pod"},
//!               "oldObject": {"spec": {"a": 1}}, "object": {"spec": {"a": 2}}}
//! }"#;
//! let message = validate(payload, &mut Offline).message;
//! assert_eq!(message.unwrap(), "r: spec.a is create-only: cannot change 1 to 2.");
//! ```
//!
//! The hidden modules are shared with the other crates of the workspace, and are not a stable API.
//! To read the source, start at `payload::answer` and follow it into `verdict::judge`.

// A panic in wasm becomes a denial with no explanation.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::todo,
    clippy::unimplemented,
    clippy::unreachable,
    clippy::unwrap_used
)]

mod budget;
#[doc(hidden)]
pub mod checks;
mod cluster;
#[doc(hidden)]
pub mod glob;
#[cfg(target_arch = "wasm32")]
mod host;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod lookup;
#[doc(hidden)]
pub mod managed_fields;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod path;
mod payload;
#[doc(hidden)]
pub mod quote;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod response;
mod revert;
#[doc(hidden)]
pub mod settings;
mod sorted;
#[doc(hidden)]
pub mod testing;
#[doc(hidden)]
pub mod value;
#[doc(hidden)]
pub mod verdict;
#[doc(hidden)]
pub mod walk;

pub use cluster::Cluster;
pub use lookup::{ListRef, ObjectRef};
pub use response::Response;

/// Judges the payload that Kubewarden sends to `validate`: the JSON `{"request": …, "settings":
/// …}`.
///
/// The request is denied if it or the settings cannot be parsed. Only [`validate_settings`] checks
/// that the settings are consistent.
pub fn validate(payload: &[u8], cluster: &mut dyn Cluster) -> Response {
    payload::answer(payload, &mut cluster::ClusterAdapter(cluster))
}

/// Validates settings that are given as JSON.
pub fn validate_settings(settings: &[u8]) -> Result<(), InvalidSettings> {
    settings::Settings::parse(settings)
        .map(drop)
        .map_err(InvalidSettings)
}

/// An error in the settings. It displays the location, the cause and, for a typo, the likely
/// spelling.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct InvalidSettings(settings::SettingsError);
