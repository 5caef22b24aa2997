//! Reads Kubernetes objects from files, as kubectl does.
//!
//! kubectl reads YAML 1.1, merges `<<` keys in its own way, and unpacks `List`s. A general YAML
//! library would disagree with it, and so predict the wrong request. Every value here also keeps
//! its file and line, so that errors can point at it.
//!
//! ```
//! use field_guard_manifests::error::Origin;
//! use field_guard_manifests::input;
//!
//! let yaml = "
//! kind: ConfigMap
//! immutable: yes
//! ";
//! let documents = input::read_text(yaml, &Origin::of("config.yaml"))?;
//! let immutable = documents[0].get("immutable").unwrap();
//! assert_eq!(immutable.tree.to_json(), true);
//! assert_eq!(immutable.origin.to_string(), "config.yaml:3");
//! # Ok::<(), field_guard_manifests::error::Error>(())
//! ```
//!
//! [`search`] chooses the files of a folder, and [`input`] parses them.

pub mod error;
pub mod excludes;
pub mod input;
pub mod kustomization;
pub mod notes;
pub mod search;
