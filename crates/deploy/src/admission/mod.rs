//! Passes a request through the policies and the API server's own validation, without a cluster.
//!
//! [`Admission::admit`] gives the result. Its other methods answer what a result does not say.

mod admit;
mod chain;
mod convert;
mod exceptions;
mod inconclusive;
mod lists;
mod lookup;
mod routing;
pub(crate) mod variables;
mod versions;
mod webhook;

pub use admit::Validation;
pub use chain::{Admission, Clock};
pub use exceptions::UsedException;
