//! Answers about settings that need no request. The command asks these, and works nothing out itself.
//!
//! Each answer comes from the facts that the evaluator acts on, or from running the checks. The module
//! calls none of this, so none of it is linked into it.

mod aliases;
mod conditions;
mod dead_end;
mod deletion;
mod edits;
mod exceptions;
mod interest;
mod misfits;
mod needs;
mod patterns;
mod peers;
mod scaling;
mod selection;
mod shape;
mod switches;
mod versions;
mod watch;

pub use aliases::{AliasGap, Harm};
pub use conditions::WrongSort;
pub use dead_end::{DeadEnd, Lack};
pub use interest::{Expected, Interest, Precondition, Requester, Takeover, Triggers};
pub use misfits::Misfit;
pub use needs::Part;
pub use patterns::{NameOf, Pattern};
pub use peers::Peers;
pub use scaling::OpenCount;
pub use shape::{Shape, Sort};
pub use switches::{Gap, LabelTest, Lift, NAMESPACE_NAME_LABEL, Switch};
pub use watch::{Items, OtherFields, Parts, Watch};
