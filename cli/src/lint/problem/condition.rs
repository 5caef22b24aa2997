//! Conditions that never hold, or that a writer can lift.

use field_guard_policy::internal::text::quoted;
use field_guard_policy::internal::{Gap, Lift, Path, Sort, Switch, WrongSort};

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum ConditionProblem {
    #[error("{} is always {}, and never equals {}", .0.path, noun(.0.held), .0.value)]
    WrongSort(WrongSort),
    #[error("conditions have no globs, so {path} would have to be {} itself", quoted(.value))]
    GlobValue { path: Path, value: String },
    #[error("{list} is a list, so any one item of it can turn the rule off")]
    AnyItem { list: Path, in_first_item: Path },
    #[error("anyone who may update the object can {}, and so turn the rule off", lifting(.0))]
    Liftable(Switch),
}

impl Problem for ConditionProblem {
    fn code(&self) -> Code {
        match self {
            Self::WrongSort(wrong) if lacks_quotes(wrong) => Code::UnquotedValue,
            Self::WrongSort(_) => Code::WrongType,
            Self::GlobValue { .. } => Code::GlobValue,
            Self::AnyItem { .. } => Code::AnyItem,
            Self::Liftable(_) => Code::LiftableCondition,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::WrongSort(wrong) => respelling(wrong),
            Self::GlobValue { .. } => "list each value in full".into(),
            Self::AnyItem { in_first_item, .. } => format!(
                "name one item, by a key or as in {in_first_item}; or list under in the values that turn the rule on"
            ),
            Self::Liftable(switch) => way_to_keep(switch, "this rule's"),
        }
    }
}

fn noun(sort: Sort) -> &'static str {
    match sort {
        Sort::Null => "null",
        Sort::Text => "a string",
        Sort::Number => "a number",
        Sort::Boolean => "a boolean",
        Sort::List => "a list",
        Sort::Map => "a map",
    }
}

fn lacks_quotes(wrong: &WrongSort) -> bool {
    wrong.held == Sort::Text && matches!(wrong.listed, Sort::Null | Sort::Boolean | Sort::Number)
}

fn respelling(wrong: &WrongSort) -> String {
    let WrongSort {
        path,
        value,
        fields,
        ..
    } = wrong;
    let bare = value.trim_matches('"').to_lowercase();
    let is_only_quoted = match wrong.held {
        Sort::Boolean => bare.parse::<bool>().is_ok(),
        Sort::Number => bare.parse::<serde_json::Number>().is_ok(),
        Sort::Null | Sort::Text | Sort::List | Sort::Map => false,
    };
    match (wrong.held, fields.first()) {
        _ if wrong.listed == Sort::Null => {
            "put it in quotes if it is text; for an unset field, use exists".into()
        }
        // YAML has made `true` of True and of yes, and 1.3 of 1.30, so the spelling is lost here.
        _ if lacks_quotes(wrong) => {
            "put the values in quotes, spelt as the object has them, as in \"True\" or \"1.30\""
                .into()
        }
        _ if is_only_quoted => format!("write {bare} without quotes"),
        (Sort::List | Sort::Map, Some(field)) => {
            format!("go on to one of its fields, as in {path}.{field}")
        }
        (Sort::Map, None) => format!("go on to one of its keys, as in {path}[\"KEY\"]"),
        (Sort::List, None) => {
            format!("name one item, as in {path}[0], or list whole lists, as in [[{value}]]")
        }
        (held, _) => format!("list {} in its place", noun(held)),
    }
}

/// What a writer does to a switch, as in "remove metadata.labels.tier".
pub(super) fn lifting(switch: &Switch) -> String {
    let verb = match switch.lift {
        Lift::Remove => "remove",
        Lift::RemoveOrChange => "remove or change",
        Lift::Set => "set",
        Lift::SetOrChange => "set or change",
    };
    format!("{verb} {}", switch.path)
}

/// `whose` names the rule that depends on the switch.
pub(super) fn way_to_keep(switch: &Switch, whose: &str) -> String {
    let path = &switch.path;
    match &switch.gap {
        Gap::Unguarded => format!("add {path} to {whose} createOnly"),
        Gap::NeedsAnotherRule => format!("add {path} to another rule's createOnly"),
        Gap::LaxEntry { rule } => format!(
            "in rule {rule}, have {path} in createOnly with no default or allow, and not in mutable"
        ),
        Gap::OpenException { rule, exception } => format!(
            "anyone can meet the exception {exception} of rule {rule}, which guards it: narrow that to some users or groups"
        ),
    }
}
