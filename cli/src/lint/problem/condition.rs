//! Conditions that never hold, or that a writer can lift.

use field_guard_analysis::questions::{Gap, Lift, Switch, Switched, USUAL_KEYS, Wanted, WrongSort};
use field_guard_apiserver::kinds::Sort;
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;

use super::{Code, Problem};

/// The fields that lists are most often keyed by.

#[derive(Debug, thiserror::Error)]
pub enum ConditionProblem {
    #[error("{} is always {}, and {}", .0.path, noun(.0.held), shortfall(&.0.wanted))]
    WrongSort(WrongSort),
    #[error("{0} is a string, so without compare it has no order, and the condition is undecided")]
    NoOrder(Path),
    #[error("in and notIn have no globs, so {path} would have to be {} itself", quoted(.value))]
    GlobValue {
        path: Path,
        value: String,
        is_negated: bool,
    },
    #[error("{} is read as a glob, in which only * is special, so it does not match {path} as a regular expression would", quoted(.value))]
    RegexAsGlob { path: Path, value: String },
    #[error("{} is a version and no image, so no image at {path} equals it", quoted(.value))]
    BareVersion { path: Path, value: String },
    #[error("the rule judges only deletions, in which {0} never counts as changed")]
    ChangedInDeletion(Path),
    #[error(
        "a Namespace has no metadata.namespace, so for that kind nothing is looked up, and the path is always unset"
    )]
    NamespaceOfNamespace { reads_itself: bool },
    #[error("{list} is a list, so any one item of it can make the condition fail")]
    AnyItem {
        list: Path,
        in_first_item: Path,
        in_every_item: Path,
    },
    #[error(
        "{list} is paired by position, so removing an item shifts the rest, and item then reads another"
    )]
    ItemByPosition { list: Path, fields: Vec<String> },
    #[error("anyone who may update the object can {}, and so {}", lifting(.0), gain(.0.switched))]
    Liftable(Switch),
    #[error(
        "the entry frees {0} and tests only its new value, so one request can set it and claim the exemption"
    )]
    Claimable(Path),
}

impl Problem for ConditionProblem {
    fn code(&self) -> Code {
        match self {
            Self::WrongSort(wrong) if lacks_quotes(wrong) => Code::UnquotedValue,
            Self::WrongSort(_) => Code::WrongType,
            Self::NoOrder(_) => Code::NoOrder,
            Self::GlobValue { .. } => Code::GlobValue,
            Self::RegexAsGlob { .. } => Code::RegexGlob,
            Self::BareVersion { .. } => Code::ImageVersion,
            Self::ChangedInDeletion(_) => Code::NeverChanged,
            Self::NamespaceOfNamespace { .. } => Code::NoNamespace,
            Self::AnyItem { .. } => Code::AnyItem,
            Self::ItemByPosition { .. } => Code::ItemByPosition,
            Self::Liftable(_) => Code::LiftableCondition,
            Self::Claimable(_) => Code::ClaimableExemption,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::WrongSort(wrong) => respelling(wrong),
            Self::NoOrder(_) => "add compare: quantity, duration, version or imageVersion".into(),
            Self::GlobValue { is_negated, .. } => match is_negated {
                true => "write notMatches in place of notIn".into(),
                false => "write matches in place of in".into(),
            },
            Self::RegexAsGlob { .. } => "write a glob for the whole value, as in \"pg:*\" for ^pg:.*$, and list each alternative".into(),
            Self::BareVersion { value, .. } => format!("write it as an image, as in \"app:{value}\"; the name is not compared"),
            Self::ChangedInDeletion(path) => format!("remove the condition; to refuse a change, add {path} to createOnly"),
            Self::NamespaceOfNamespace { reads_itself } => match reads_itself {
                true => "give Namespaces a rule of their own, whose condition has no object".into(),
                false => "give Namespaces a rule of their own, with name: {path: metadata.name}".into(),
            },
            Self::AnyItem {
                in_first_item,
                in_every_item,
                ..
            } => format!(
                "name one item, by a key or as in {in_first_item}; test each on its own, with item in an entry's when; or write {in_every_item} if this is meant"
            ),
            Self::ItemByPosition { list, fields } => {
                let usual = USUAL_KEYS
                    .into_iter()
                    .find(|key| fields.iter().any(|it| it == key));
                format!(
                    "pair the items by a key, as in {list}[{}=*]",
                    usual.unwrap_or("KEY")
                )
            }
            Self::Liftable(switch) => way_to_keep(switch, "this rule's"),
            Self::Claimable(_) => "remove from: incoming, so that the stored item is tested".into(),
        }
    }
}

fn gain(switched: Switched) -> &'static str {
    match switched {
        Switched::RuleOff => "turn the rule off",
        Switched::EntryOff => "turn the entry off",
        Switched::MutableOn => "make these paths mutable",
    }
}

fn shortfall(wanted: &Wanted) -> String {
    match wanted {
        Wanted::Value(_, value) => format!("never equals {value}"),
        Wanted::Text => "a glob matches only a string".into(),
        Wanted::Order => "has no order".into(),
        Wanted::Same(sort, other) => format!("never equals {other}, which is {}", noun(*sort)),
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
    wrong.held == Sort::Text
        && matches!(
            wrong.wanted,
            Wanted::Value(Sort::Null | Sort::Boolean | Sort::Number, _)
        )
}

fn respelling(wrong: &WrongSort) -> String {
    let WrongSort {
        path,
        held,
        wanted,
        fields,
    } = wrong;
    match (held, wanted, fields.first()) {
        (_, Wanted::Value(Sort::Null, _), _) => {
            "put it in quotes if it is text; for an unset field, use exists".into()
        }
        // YAML has made `true` of True and of yes, and 1.3 of 1.30, so the spelling is lost here.
        _ if lacks_quotes(wrong) => {
            "put the values in quotes, spelt as the object has them, as in \"True\" or \"1.30\""
                .into()
        }
        (Sort::List, _, Some(field)) => {
            format!("go on to a field of its items, as in {path}[*].{field}")
        }
        (Sort::List, _, None) => format!("a list is one value: write {path}[*] for its items"),
        (Sort::Map, _, Some(field)) => format!("go on to one of its fields, as in {path}.{field}"),
        (Sort::Map, _, None) => format!("go on to one of its keys, as in {path}[\"KEY\"]"),
        (_, Wanted::Value(_, value), _) => match without_quotes(value, *held) {
            Some(bare) => format!("write {bare} without quotes"),
            None => format!("list {} in its place", noun(*held)),
        },
        (_, Wanted::Text | Wanted::Order, _) => "list each value that is meant, without quotes, and with in or notIn if this is a condition".into(),
        (_, Wanted::Same(..), _) => "compare two fields of the same type".into(),
    }
}

/// A value that would be of the right type but for its quotes.
fn without_quotes(value: &str, held: Sort) -> Option<String> {
    Some(value.trim_matches('"').to_lowercase()).filter(|bare| match held {
        Sort::Boolean => bare.parse::<bool>().is_ok(),
        Sort::Number => bare.parse::<serde_json::Number>().is_ok(),
        Sort::Null | Sort::Text | Sort::List | Sort::Map => false,
    })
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
            "in rule {rule}, have {path} in createOnly with no default or allow, no compare, precision, transitions or when, and not in mutable"
        ),
        Gap::OpenException { rule, exception } => format!(
            "anyone can meet the exception {exception} of rule {rule}, which guards it: narrow that to some users or groups"
        ),
    }
}
