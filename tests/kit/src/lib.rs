//! What field-guard's test suites share: cases, recorded requests, generators, and one interface to
//! the native build and the module.
//!
//! ```
//! use field_guard_testkit::engine::{Engine, Native, outcome};
//! use field_guard_testkit::request::{one_rule, update};
//! use serde_json::json;
//!
//! let settings = one_rule(json!({"createOnly": "spec.disk"}));
//! let request = update(json!({"spec": {"disk": "a"}}), json!({"spec": {"disk": "b"}}));
//! assert_eq!(outcome(&Native.judge(&settings, &request)), "deny");
//! ```

pub mod bad_input;
pub mod case;
pub mod cluster;
pub mod crd_cases;
pub mod crd_validation;
pub mod engine;
pub mod files;
pub mod fuzz;
pub mod generate;
pub mod hostile;
pub mod lists;
pub mod logs;
pub mod permitted_writes;
pub mod request;
pub mod runner;
