//! The sentence for each kind of violation.

use super::place::path_of;
use super::{Effect, Restored};
use crate::checks::{Clash, Problem, Referent, Unchecked, Violation};
use crate::json::Node;
use crate::lookup::{Failure, MOST_LOOKUPS, Miss, ObjectRef};
use crate::quote::{printable, quoted_within, shortened};
use crate::settings::Allow;
use crate::value::scalar_text;
use crate::walk::Place;

const REDACTED: &str = "<redacted>";

/// Flux with `force` deletes and recreates an object whose denial has one of these in it.
const RECREATE_PHRASES: [&str; 2] = ["is immutable", "immutable field"];

pub struct Style {
    redacts: bool,
    key_bytes: usize,
    path_bytes: usize,
    value_bytes: usize,
}

impl Style {
    pub fn new(effect: Effect, redacts: bool) -> Self {
        // A denial has room for the longest label key; a warning has 256 bytes in all.
        let (key_bytes, path_bytes, value_bytes) = match effect {
            Effect::Deny => (320, 360, 100),
            Effect::Warn | Effect::Revert => (100, 140, 48),
        };
        Style {
            redacts,
            key_bytes,
            path_bytes,
            value_bytes,
        }
    }

    pub fn path(&self, place: &Place<'_>) -> String {
        // Shorter keys keep the end of a long path in sight.
        let printed = [self.key_bytes, 40].map(|limit| path_of(place, limit).to_string());
        let [full, brief] = printed;
        harmless(if full.len() <= self.path_bytes {
            full
        } else {
            shortened(brief, self.path_bytes)
        })
    }

    pub fn violation(&self, violation: &Violation<'_, '_>) -> String {
        let (place, path) = (&violation.place, self.path(&violation.place));
        harmless(match &violation.problem {
            Problem::Changed(allowed, order) => {
                format!(
                    "{path} is create-only: cannot {}{}",
                    self.change(place),
                    direction(allowed, order.is_some() || place.values().is_one_sided())
                )
            }
            Problem::RepeatedItem => {
                format!(
                    "{path} is create-only: cannot {}, since another item has the same key",
                    self.change(place)
                )
            }
            Problem::Deleted => "this object is protected: cannot delete it".to_owned(),
            Problem::Forbidden => format!("{path} is forbidden: cannot {}", self.change(place)),
            Problem::Reference(Referent::Missed(object, miss)) => {
                format!("{path}: {}", self.miss(object, *miss))
            }
            Problem::Reference(Referent::Unchecked(name, reason)) => {
                let name = if name.is_empty() {
                    "reference".to_owned()
                } else {
                    self.secret(name)
                };
                format!("{path}: {name} not checked: {}", unchecked(*reason))
            }
            Problem::Clash { key, clash } => format!("{path}: {}", self.clash(place, key, *clash)),
            Problem::Takeover {
                owner,
                taker,
                changes_value,
            } => {
                let act = match taker {
                    Some(taker) => format!("{} cannot take it over", self.name(taker)),
                    None => "cannot drop its owner".to_owned(),
                };
                let value = match (changes_value, place.values().new) {
                    (false, Some(value)) => {
                        format!(", even with the same value {}", self.value(value))
                    }
                    _ => format!(" and {}", self.change(place)),
                };
                format!("{path} is owned by {}: {act}{value}", self.name(owner))
            }
            Problem::ManagedFieldsEmptied => {
                format!("{path} cannot be emptied while protected fields have owners")
            }
            Problem::ManagedFieldsMalformed => {
                format!("{path} is malformed, so ownership cannot be judged")
            }
        })
    }

    pub fn restored(&self, undo: &Place<'_>) -> Restored {
        let place = undo.unit_of_revert();
        Restored {
            path: self.path(place),
            value: place.values().old.map(|value| self.value(value)),
        }
    }

    fn change(&self, place: &Place<'_>) -> String {
        let values = place.values().and_then(|value| Some(self.value(value)));
        match (values.old, values.new, place.is_item()) {
            (Some(old), Some(new), _) => format!("change {old} to {new}"),
            (None, Some(new), true) => format!("add {new}"),
            (None, Some(new), false) => format!("set it to {new}"),
            (Some(old), None, _) => format!("remove {old}"),
            (None, None, _) => "change it".to_owned(),
        }
    }

    fn miss(&self, object: &ObjectRef, miss: Miss) -> String {
        let ObjectRef {
            api_version,
            kind,
            namespace,
            name,
        } = object;
        let named = format!("{kind} {}", self.secret(name));
        match (miss, namespace) {
            (Miss::NoSuchObject, Some(namespace)) => {
                format!("{named} not found in namespace {}", self.secret(namespace))
            }
            (Miss::NoSuchObject, None) => format!("{named} not found"),
            (Miss::NoSuchKind, _) => {
                format!("{named} not found: the kind is not installed at {api_version}")
            }
            (Miss::NamespaceNeeded, _) => {
                format!("{named} not checked: the kind is namespaced, and no namespace is given")
            }
            (Miss::OverLimit, _) => {
                format!("{named} not checked: over the limit of {MOST_LOOKUPS} look-ups a request")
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
                    Failure::Unknown => "policy-server's log has the cause".to_owned(),
                };
                format!("look-up failed: {remedy} (for {named})")
            }
        }
    }

    fn clash(&self, place: &Place<'_>, key: &str, clash: Clash<'_>) -> String {
        // Where a whole item stands as the key, redaction leaves only the settings' own text.
        let whole_item = place
            .values()
            .new
            .filter(|_| place.is_item())
            .and_then(scalar_text);
        let key = match clash {
            _ if whole_item.as_deref() != Some(key) => self.name(key),
            Clash::Reserved(glob) if self.redacts => self.name(&glob.to_string()),
            _ => self.secret(key),
        };
        match clash {
            Clash::Reserved(_) => format!("the key {key} is reserved"),
            Clash::Shadows(field) => format!("the key {key} clashes with the field {field}, which is set"),
            Clash::Repeated => format!("the key {key} is repeated"),
            Clash::Keyless => "this item's key cannot be told; a list of maps needs a keyField that holds a scalar".to_owned(),
        }
    }

    fn value(&self, value: Node<'_>) -> String {
        match value.text() {
            Some(text) => self.secret(text),
            None if self.redacts => REDACTED.to_owned(),
            None => {
                let json = shortened(
                    serde_json::to_string(&value).unwrap_or_default(),
                    self.value_bytes,
                );
                shortened(printable(&json), self.value_bytes)
            }
        }
    }

    /// Text from the request that redaction hides.
    fn secret(&self, text: &str) -> String {
        if self.redacts {
            REDACTED.to_owned()
        } else {
            self.name(text)
        }
    }

    /// Text from the request that says where or who, and so is never hidden.
    fn name(&self, text: &str) -> String {
        quoted_within(text, self.value_bytes)
    }
}

/// `is_clear` is false for two values with no order, which may look as if they moved the right way.
fn direction(allowed: &[Allow], is_clear: bool) -> String {
    let direction = match (
        allowed.contains(&Allow::Increase),
        allowed.contains(&Allow::Decrease),
    ) {
        (false, false) => return String::new(),
        (true, false) => "increase",
        (false, true) => "decrease",
        (true, true) => "increase or decrease",
    };
    let remark = if is_clear {
        ""
    } else {
        ", and these have no order"
    };
    format!(" (it may only {direction}{remark})")
}

fn unchecked(reason: Unchecked) -> &'static str {
    match reason {
        Unchecked::NotAReference => "it is neither a name nor a map with a name",
        Unchecked::NotATarget => "its kind is not a target of the rule",
        Unchecked::AmbiguousKind => "it does not say which of the rule's targets it means",
        Unchecked::OtherNamespace => "it is in another namespace, and crossNamespace is off",
        Unchecked::InvalidName => "it is not a valid name",
        Unchecked::InvalidNamespace => "its namespace is not a valid name",
    }
}

/// The phrases can only come from the request, and so stand in quotes, where an escape is read.
fn harmless(text: String) -> String {
    RECREATE_PHRASES.iter().fold(text, |text, phrase| {
        text.replace(phrase, &phrase.replace(' ', "\\u0020"))
    })
}
