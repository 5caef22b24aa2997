//! Turns a deployment into admission requests, and predicts what the cluster would answer.
//!
//! [`DeploymentCheck`] is the entry point. It pairs the manifests that were deployed before with
//! the new ones, builds the request that the API server would send for each pair, and passes that
//! through the policies and the API server's own validation.
//!
//! ```
//! use field_guard_deploy::{DeploymentCheck, AdmissionDecision, InputFiles};
//! use field_guard_manifests::notes::Notes;
//!
//! let folder = tempfile::tempdir()?;
//! let (old, new) = (folder.path().join("old.yaml"), folder.path().join("new.yaml"));
//! let secret = "{apiVersion: v1, kind: Secret, metadata: {name: db}, type: Opaque}";
//! std::fs::write(&old, secret)?;
//! std::fs::write(&new, secret.replace("Opaque", "example.com/token"))?;
//!
//! let check = DeploymentCheck {
//!     files: InputFiles { old: Some(old.into()), new: Some(new.into()), ..InputFiles::default() },
//!     ..DeploymentCheck::default()
//! };
//! let mut results = Vec::new();
//! check.run_offline(&mut Notes::default(), |result, _location| results.push(result))?;
//!
//! assert_eq!(results[0].title(), "UPDATE Secret default/db");
//! assert_eq!(results[0].decision, AdmissionDecision::Deny);
//! assert_eq!(results[0].violations[0].path, "type");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A caller that builds its own requests, as `field-guard test` does, loads [`objects`], builds a
//! [`request`] and sends it through [`admission`].

pub mod admission;
mod check;
pub mod objects;
pub mod request;
mod result;
mod tools;

pub use check::{ChangeLocation, CheckOptions, DeploymentCheck, InputFiles, Manifests};
pub use result::{AdmissionDecision, AdmissionResult};
pub use tools::{HelmMethod, HelmRelease, TOOLS, Tool, ToolOptions};
