//! The writes that bare settings would see in another API version, once they are installed.

use field_guard_policy::internal::{Rule, Settings};
use serde_json::Value;

use crate::kinds::Catalog;
use crate::needs::{self, Need};
use crate::policy::webhook::operation_name;

/// The needs that not every version meets, each with its rule.
pub struct Conversions<'s>(Vec<(&'s Rule, Need)>);

impl<'s> Conversions<'s> {
    pub fn of(settings: &'s Settings, catalog: &Catalog) -> Self {
        let of_rule = |rule| {
            needs::of(rule, catalog)
                .into_iter()
                .map(move |need| (rule, need))
        };
        let all = settings.rules().iter().flat_map(of_rule);
        Conversions(all.filter(|(_, need)| !need.versions.is_any()).collect())
    }

    pub fn notes_on(&self, request: &Value) -> Vec<String> {
        let text = |key: &str| request["kind"][key].as_str().unwrap_or_default();
        let converted = self.0.iter().filter(|(_, need)| {
            need.group.matches(text("group"))
                && need.subject.matches(text("kind"))
                && need.door.subresource == request["subResource"].as_str().unwrap_or_default()
                && operation_name(need.door.operation) == request["operation"]
                && !need.versions.listed.contains(text("version"))
        });
        let notes = converted.map(|(rule, need)| {
            format!(
                "the cluster would convert the object to {} for rule {}; its fields were judged as written",
                Vec::from_iter(need.versions.listed.iter().cloned()).join(" or "),
                rule.name()
            )
        });
        notes.collect()
    }
}
