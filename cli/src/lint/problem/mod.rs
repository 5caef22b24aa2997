//! What `lint` can find: an enum for each topic, with each problem's words, code and fix.

mod action;
mod condition;
mod crd;
mod deletion;
mod installation;
mod name;
mod other_object;
mod path;
mod policy;
mod scale;
mod server;
mod version;

use std::fmt::Display;

use field_guard_policy::quote::quoted;

use super::code::Code;
pub use action::ActionProblem;
pub use condition::ConditionProblem;
pub use crd::CrdProblem;
pub use deletion::DeletionProblem;
pub use installation::{InstallationProblem, Unsent};
pub use name::{KindHint, NameHint, NameProblem};
pub use other_object::OtherObjectProblem;
pub use path::PathProblem;
pub use policy::PolicyProblem;
pub use scale::{ScaleProblem, ScaleRemedy};
pub use server::ServerProblem;
pub use version::VersionProblem;

/// It displays what is wrong.
pub trait Problem: Display + 'static {
    fn code(&self) -> Code;
    fn fix(&self) -> String;
}

/// Texts as a YAML list.
fn quoted_list<'t>(texts: impl IntoIterator<Item = &'t String>) -> String {
    let items: Vec<String> = texts.into_iter().map(|it| quoted(it)).collect();
    format!("[{}]", items.join(", "))
}
