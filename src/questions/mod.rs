//! Answers about settings that need no request. The command asks these, and works nothing out itself.
//!
//! Each answer comes from the facts that the evaluator acts on, or from running the checks. The module
//! calls none of this, so none of it is linked into it.

mod dead_end;
mod edits;
mod interest;
mod misfits;
mod needs;
mod selection;
mod shape;
mod versions;
mod watch;

pub use dead_end::{DeadEnd, Lack};
pub use edits::{Lift, Switch};
pub use misfits::Misfit;
pub use needs::Part;
pub use shape::Shape;
pub use watch::{OtherFields, Parts, Watch};

pub use interest::{Expected, Interest, Precondition, Requester, Takeover, Triggers};
