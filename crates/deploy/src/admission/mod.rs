//! Passes a request through the policies and the API server's own validation, without a cluster.

mod chain;
mod convert;
mod exceptions;
mod in_flight;
mod inconclusive;
mod lookup;
mod routing;
mod versions;
mod webhook;

pub use chain::{Admission, Validation};
pub use exceptions::UsedException;
