//! The sentence for each kind of violation.

use super::change::{Act, Mood, origin_of_value, refusal};
use super::shown::{Style, harmless};
use crate::checks::{
    Clash, ClashingKey, Obstacle, Problem, Referent, Unchecked, Undecided, Violation,
};
use crate::lookup::{Failure, MOST_LOOKUPS, Miss, ObjectRef};
use crate::revert::Hazard;
use crate::walk::Place;

pub fn sentence(
    violation: &Violation<'_, '_>,
    undecided: Option<&Undecided<'_>>,
    style: &Style<'_>,
    mood: Mood,
) -> String {
    let sentence = what_happened(violation, style, mood);
    harmless(match undecided {
        None => sentence,
        Some(Undecided { path, obstacle }) => {
            let (path, why) = (style.setting(path), why_undecided(obstacle, style));
            format!("{sentence} (the condition on {path} could not be decided: {why})")
        }
    })
}

/// What follows a violation under `revert` that is denied instead. `container` is a path.
pub fn why_not_reverted(container: &str, hazard: Hazard) -> String {
    match hazard {
        Hazard::ItemsMayHaveMoved => format!(
            " (not reverted, since {container} has other changes too and its items may have moved; the rule should pair that list by a key)"
        ),
        Hazard::TypeChanged => {
            format!(" (not reverted, since that would discard the new value of {container})")
        }
    }
}

/// No value is shown, since it may be another object's.
fn why_undecided(obstacle: &Obstacle, style: &Style<'_>) -> String {
    let why = match obstacle {
        Obstacle::Missed(object, miss) => return missed(object, *miss, style),
        Obstacle::NoOrder => "its values cannot be ordered",
        Obstacle::NotAskedYet => "the object that it reads was not looked up",
        Obstacle::SeveralNames => "the field that names the object to look up has several values",
        Obstacle::InvalidName => "the object to look up has an invalid name",
        Obstacle::InvalidNamespace => "the object to look up has an invalid namespace",
        Obstacle::NoObject => "the request has no oldObject, which names the object to look up",
    };
    why.to_owned()
}

fn what_happened(violation: &Violation<'_, '_>, style: &Style<'_>, mood: Mood) -> String {
    let place = &violation.place;
    let path = style.path(place);
    match violation.problem {
        Problem::Changed {
            entry,
            reason,
            guarded_depth,
        } => {
            let guarded = place.at_depth(guarded_depth).unwrap_or(place);
            let origin = origin_of_value(guarded, entry, style);
            let refusal = refusal(place, guarded, entry, reason, style, mood);
            format!("{path}{origin} {refusal}")
        }
        Problem::Deleted => {
            let act = Act::new("delete", "it").of_the_request(mood);
            format!("this object is protected: {act}")
        }
        Problem::Forbidden => {
            let act = Act::at(place, style).of_the_request(mood);
            format!("{path} is forbidden: {act}")
        }
        Problem::Reference(Referent::Missed(object, miss)) => {
            format!("{path}: {}", missed(object, miss, style))
        }
        Problem::Reference(Referent::Unchecked {
            name,
            kind,
            group,
            reason,
        }) => {
            let name = match name {
                "" => "reference".to_owned(),
                name => style.secret(name),
            };
            let why = unchecked(reason, kind, group, style);
            format!("{path}: {name} not checked: {why}")
        }
        Problem::Clash { key, clash } => format!("{path}: {}", clashing(key, clash, style)),
        Problem::Takeover {
            owner,
            taker,
            changes_value,
        } => {
            let act = takeover(place, taker, changes_value, style, mood);
            format!("{path} is owned by {}: {act}", style.name(owner))
        }
        Problem::ManagedFieldsEmptied => {
            let verb = match mood {
                Mood::Refused => "cannot be",
                Mood::Admitted => "is",
            };
            format!("{path} {verb} emptied while protected fields have owners")
        }
        Problem::ManagedFieldsMalformed => {
            format!("{path} is malformed, so ownership cannot be judged")
        }
    }
}

fn takeover(
    place: &Place<'_>,
    taker: Option<&str>,
    changes_value: bool,
    style: &Style<'_>,
    mood: Mood,
) -> String {
    let act = match taker {
        Some(taker) => {
            let act = Act::new("take", "it over").after_a_subject(mood);
            format!("{} {act}", style.name(taker))
        }
        None => Act::new("drop", "its owner").of_the_request(mood),
    };
    match place.values().new.filter(|_| !changes_value) {
        Some(value) => format!("{act}, even with the same value {}", style.value(value)),
        None => format!("{act} and {}", Act::at(place, style).after_and(mood)),
    }
}

fn clashing(key: &ClashingKey<'_>, clash: Clash<'_>, style: &Style<'_>) -> String {
    let key = match clash {
        _ if key.is_a_name => style.name(&key.text),
        // Where the key may be a value, redaction leaves only the settings' own text.
        Clash::Reserved(glob) if style.redacts() => {
            format!("that matches {}", style.name(&glob.to_string()))
        }
        _ => style.secret(&key.text),
    };
    match clash {
        Clash::Reserved(_) => format!("the key {key} is reserved"),
        Clash::Shadows(field) => {
            format!("the key {key} clashes with the field {field}, which is set")
        }
        Clash::Repeated => format!("the key {key} is repeated"),
        Clash::Keyless => {
            "this item's key cannot be read; a list of maps needs a keyField that holds a scalar"
                .to_owned()
        }
    }
}

fn missed(object: &ObjectRef, miss: Miss, style: &Style<'_>) -> String {
    let ObjectRef {
        api_version,
        kind,
        namespace,
        name,
    } = object;
    let named = format!("{kind} {}", style.secret(name));
    match (miss, namespace) {
        (Miss::NoSuchObject, Some(namespace)) => {
            format!("{named} not found in namespace {}", style.secret(namespace))
        }
        (Miss::NoSuchObject, None) => format!("{named} not found"),
        (Miss::NoSuchKind, _) => {
            format!("{named} not found: the kind is not installed at {api_version}")
        }
        (Miss::NamespaceNeeded, _) => {
            format!("{named} not checked: the kind is namespaced, and no namespace is given")
        }
        (Miss::NotGiven(how), _) => format!("{named} was not given; give it {how}"),
        (Miss::OtherVersion, _) => format!("{named} was not given as {api_version}"),
        (Miss::OverLimit, _) => {
            format!("{named} not checked: over the limit of {MOST_LOOKUPS} lookups per request")
        }
        // The remedy comes before the name, which a warning may have to cut.
        (Miss::Failed(failure), _) => {
            let remedy = match failure {
                Failure::KindNotGranted => format!(
                    "add {{apiVersion: {api_version}, kind: {kind}}} to the policy's contextAwareResources"
                ),
                Failure::CapabilityNotGranted => {
                    "grant the policy the host capability kubernetes/get_resource".to_owned()
                }
                Failure::Rbac => format!(
                    "policy-server's account needs the RBAC verb \"get\" on {api_version} {kind}"
                ),
                Failure::NoConnection => {
                    "policy-server has no connection to the API server; try again".to_owned()
                }
                Failure::NoContent => "the cluster does not give the content of objects".to_owned(),
                Failure::Unknown => "policy-server's log has the cause".to_owned(),
            };
            format!("lookup failed: {remedy} (for {named})")
        }
    }
}

fn unchecked(reason: Unchecked, kind: Option<&str>, group: Option<&str>, style: &Style) -> String {
    let why = match reason {
        Unchecked::NotAReference => "it is neither a name nor a map with a name",
        Unchecked::NotATarget => {
            let kind = kind.map_or_else(String::new, |kind| format!(" {}", style.secret(kind)));
            let group = group.map_or_else(String::new, |group| {
                format!(" in the group {}", style.secret(group))
            });
            return format!("its kind{kind}{group} is not a target of the rule");
        }
        Unchecked::AmbiguousKind => "it does not say which of the rule's targets it means",
        Unchecked::OtherNamespace => "it is in another namespace, and crossNamespace is off",
        Unchecked::InvalidName => "it is not a valid name",
        Unchecked::InvalidNamespace => "its namespace is not a valid name",
    };
    why.to_owned()
}
