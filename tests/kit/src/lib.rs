//! What field-guard's test suites share: cases, recorded requests, generators, and one interface
//! to the native build and the module.

pub mod bad_input;
pub mod case;
pub mod cluster;
pub mod crd_cases;
pub mod engine;
pub mod files;
pub mod fuzz;
pub mod generate;
pub mod hostile;
pub mod request;
pub mod runner;
