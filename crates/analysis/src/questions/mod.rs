//! Answers about settings that need no request. The command asks these, and works nothing out itself.
//!
//! Each answer comes from the facts that the evaluator acts on, or from running the checks. The module
//! calls none of this, so none of it is linked into it.

mod absent;
mod aliases;
mod bypass;
mod cases;
mod conditions;
mod cover;
mod dead_end;
mod deletion;
mod edits;
mod exceptions;
mod exemptions;
mod finalizers;
mod interest;
mod lifting;
mod likeness;
mod misfits;
mod needs;
mod other_objects;
mod owners;
mod patterns;
mod peers;
mod positional_lists;
mod pruning;
mod refusing;
mod respelling;
mod rule_index;
mod scaling;
mod selection;
mod sorts;
mod switches;
mod versions;
mod watch;

pub use aliases::{AliasGap, Harm};
pub use bypass::{Bypassed, HiddenException};
pub use dead_end::{DeadEnd, Lack};
pub use field_guard_apiserver::kinds::{Shape, Sort};
pub use interest::{Expected, Interest, Precondition, Requester, Takeover, Triggers};
pub use lifting::{LabelTest, Lift};
pub use misfits::Misfit;
pub use needs::Part;
pub use owners::{Holding, Owner, UnreadableOwners};
pub use patterns::{NameOf, Pattern};
pub use peers::Peers;
pub use positional_lists::{PositionalList, USUAL_KEYS};
pub use rule_index::RuleIndex;
pub use scaling::OpenCount;
pub use sorts::{Wanted, WrongSort};
pub use switches::{Gap, NAMESPACE_NAME_LABEL, Switch, Switched};
pub use watch::{Items, OtherFields, Parts, Watch};

/// The extension traits of this module.
pub mod prelude {
    pub use super::absent::RuleAbsent;
    pub use super::aliases::RuleAliases;
    pub use super::bypass::SettingsBypass;
    pub use super::cases::RuleCases;
    pub use super::cover::PathCover;
    pub use super::cover::RuleCover;
    pub use super::deletion::RuleDeletion;
    pub use super::edits::ConditionEdits;
    pub use super::edits::RuleEdits;
    pub use super::exceptions::ExceptionExceptions;
    pub use super::exceptions::SettingsExceptions;
    pub use super::finalizers::SettingsFinalizers;
    pub use super::interest::SettingsInterest;
    pub use super::likeness::ConditionLikeness;
    pub use super::likeness::OperandLikeness;
    pub use super::likeness::OtherObjectLikeness;
    pub use super::misfits::RuleMisfits;
    pub use super::needs::RuleNeeds;
    pub use super::needs::SettingsNeeds;
    pub use super::other_objects::RuleOtherObjects;
    pub use super::patterns::RulePatterns;
    pub use super::positional_lists::RulePositionalLists;
    pub use super::pruning::RulePruning;
    pub use super::refusing::RulePathRefusing;
    pub use super::refusing::RuleRefusing;
    pub use super::scaling::RuleScaling;
    pub use super::selection::RuleSelection;
    pub use super::switches::RuleSwitches;
    pub use super::switches::SettingsSwitches;
    pub use super::versions::RuleVersions;
}
