//! Helpers that the tests of several subcommands share.

pub mod mock_cluster;
mod objects;
mod run;
mod table;
mod test_dir;

pub use objects::{CRD, job, merged, object, policy_document};
pub use run::{Run, lint_codes};
pub use table::Table;
pub use test_dir::TestDir;
