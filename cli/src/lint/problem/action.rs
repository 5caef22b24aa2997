//! Actions and exceptions that cannot do their work.

use field_guard_analysis::questions::{Bypassed, HiddenException, PositionalList};
use field_guard_policy::quote::quoted;

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum ActionProblem {
    #[error(
        "{} pairs the items of {} by position, so a request that changes more in that list may be denied instead of reverted",
        .0.path,
        .0.list
    )]
    RevertByPosition(PositionalList),
    #[error(
        "the bypass for {} hides the exception {}: those requests are admitted before any exception is tried, with no warning and no audit annotation",
        describe(&.0.bypassed),
        quoted(&.0.exception)
    )]
    HiddenException(HiddenException),
}

fn describe(bypassed: &Bypassed) -> String {
    match bypassed {
        Bypassed::User(user) => format!("the user {}", quoted(user)),
        Bypassed::Group(group) => format!("the group {}", quoted(group)),
    }
}

impl Problem for ActionProblem {
    fn code(&self) -> Code {
        match self {
            Self::RevertByPosition(_) => Code::RevertByPosition,
            Self::HiddenException(_) => Code::HiddenException,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::RevertByPosition(list) => {
                let keyed = &list.keyed;
                let mut fix = if list.is_key_declared {
                    format!("pair them as the schema does, and write {keyed}")
                } else {
                    format!(
                        "the schema declares no key, but if their order does not matter, pair them by a field or by value, as in {keyed}"
                    )
                };
                if list.names_a_position {
                    fix.push_str(", with the one item's value in place of the *");
                }
                fix
            }
            Self::HiddenException(hidden) => format!(
                "take {} out of bypass in the settings and out of manifest's flags, and bypass only a group that people join in an outage; or take it out of the exception",
                describe(&hidden.bypassed)
            ),
        }
    }
}
