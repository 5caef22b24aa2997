//! Reasons about field-guard settings without a request or a cluster.
//!
//! | to | use |
//! |---|---|
//! | read settings, or the policy documents that install them | [`policy`] |
//! | find rules that can be bypassed, or that can never work | [`lint`] |
//! | generate the policy documents for some settings | [`manifest`] |
//! | turn a CRD's validation rules into settings | [`derive`](mod@derive) |
//! | learn which requests a rule has to be sent | [`webhook_rules`] |
//! | learn whether a rule may deny or revert, and on which operations | [`rule_facts`] |
//! | list the paths that each field manager owns | [`owned_paths`] |
//!
//! This crate never restates what a rule does. It reads the facts that the policy crate acts on, or
//! runs that crate's checks, so the analysis cannot disagree with the policy.
//!
//! # Example
//!
//! Lint a rule that has a typo in its path:
//!
//! ```
//! use field_guard_analysis::lint;
//! use field_guard_analysis::policy::Policy;
//! use field_guard_apiserver::kinds::Catalog;
//! use field_guard_manifests::error::Origin;
//! use field_guard_manifests::input;
//!
//! let settings = "
//! rules:
//!   - name: frozen-selector
//!     apiGroups: [apps]
//!     kinds: [Deployment]
//!     createOnly: [spec.selecter]
//! ";
//! let document = input::read_text(settings, &Origin::of("settings.yaml"))?.remove(0);
//! let diagnostics = lint::check(&[Policy::from_settings(document)?], &Catalog::built_in());
//!
//! assert_eq!(diagnostics.len(), 1);
//! assert_eq!(diagnostics[0].lint.code, "unknown-path");
//! assert_eq!(diagnostics[0].fix, "did you mean spec.selector?");
//! # Ok::<(), field_guard_manifests::error::Error>(())
//! ```

mod api_versions;
mod crd_translation;
pub mod derive;
pub mod lint;
pub mod manifest;
mod match_conditions;
mod namespace_selector;
pub mod owned_paths;
pub mod policy;
pub mod rule_facts;
mod schema_paths;
pub mod webhook_rules;
mod yaml_escape;

pub use lint::NAMESPACE_NAME_LABEL;
