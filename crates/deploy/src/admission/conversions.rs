//! The API versions in which bare settings would be sent a write, once they are installed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::settings::Settings;
use serde_json::Value;

use field_guard_analysis::needs::{self, Need};
use field_guard_analysis::policy::webhook::operation_name;
use field_guard_analysis::policy::{BadPolicy, Policy};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_manifests::error::Result;

/// Some of a policy's rules, by their positions in it.
type RuleIndices = Vec<usize>;

/// Splits one policy's rules by the version that they need, as `manifest` would.
pub struct Conversions<'p> {
    policy: &'p Policy,
    /// The needs that not every version meets, each with the position of its rule.
    needs: Vec<(usize, Need)>,
    subsets: RefCell<BTreeMap<(RuleIndices, String), Rc<Settings>>>,
}

impl<'p> Conversions<'p> {
    pub fn of(policy: &'p Policy, catalog: &Catalog) -> Self {
        let mut needs = Vec::new();
        if policy.installation.is_none() {
            for (index, rule) in policy.settings.rules().iter().enumerate() {
                let own = needs::of(rule, catalog).into_iter();
                let limited = own.filter(|need| !need.versions.is_any());
                needs.extend(limited.map(|need| (index, need)));
            }
        }
        Conversions {
            policy,
            needs,
            subsets: RefCell::default(),
        }
    }

    /// Each version that a request is judged in, with its rules. The request's own version comes
    /// first. The result is empty if no rule needs another.
    pub fn rules_by_version(
        &self,
        request: &Value,
        catalog: &Catalog,
    ) -> Vec<(String, RuleIndices)> {
        let written = request["resource"]["version"].as_str().unwrap_or_default();
        let mut versions_by_rule: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (index, need) in self.needs.iter().filter(|(_, need)| is_for(need, request)) {
            let version = version_for(need, request, catalog).unwrap_or(written);
            let versions = versions_by_rule.entry(*index).or_default();
            versions.push(version.to_owned());
        }
        if versions_by_rule
            .values()
            .flatten()
            .all(|version| version == written)
        {
            return Vec::new();
        }
        let as_written = vec![written.to_owned()];
        let mut rules_by_version: BTreeMap<String, RuleIndices> = BTreeMap::new();
        for index in 0..self.policy.settings.rules().len() {
            for version in versions_by_rule.get(&index).unwrap_or(&as_written) {
                let rules = rules_by_version.entry(version.clone()).or_default();
                if rules.last() != Some(&index) {
                    rules.push(index);
                }
            }
        }
        let mut sorted: Vec<_> = rules_by_version.into_iter().collect();
        sorted.sort_by_key(|(version, _)| version != written);
        sorted
    }

    /// The policy's settings with only these rules, and with this `role` unless they have their own.
    pub fn subset(&self, rules: &[usize], role: &str) -> Result<Rc<Settings>> {
        let key = (rules.to_vec(), role.to_owned());
        if let Some(known) = self.subsets.borrow().get(&key) {
            return Ok(known.clone());
        }
        let source = &self.policy.source;
        let mut written = source.tree.to_json();
        let kept = rules.iter().map(|index| written["rules"][index].clone());
        written["rules"] = kept.collect();
        if written["role"].is_null() {
            written["role"] = role.into();
        }
        let mut settings = Settings::parse(written.to_string().as_bytes())
            .map_err(|error| source.origin.error(BadPolicy::Settings(error)))?;
        settings.redactions = self.policy.settings.redactions.clone();
        let settings = Rc::new(settings);
        self.subsets.borrow_mut().insert(key, settings.clone());
        Ok(settings)
    }
}

fn is_for(need: &Need, request: &Value) -> bool {
    let text = |pointer| {
        let value = request.pointer(pointer);
        value.and_then(Value::as_str).unwrap_or_default()
    };
    let subject = match need.door.subresource {
        "scale" => text("/resource/resource"),
        _ => text("/kind/kind"),
    };
    need.group.matches(text("/resource/group"))
        && need.subject.matches(subject)
        && need.door.subresource == text("/subResource")
        && operation_name(need.door.operation) == text("/operation")
}

/// The version that the API server converts a request to. `None` if it needs none, or finds none.
fn version_for<'n>(need: &'n Need, request: &Value, catalog: &Catalog) -> Option<&'n str> {
    let (listed, resource) = (&need.versions.listed, &request["resource"]);
    if listed.contains(resource["version"].as_str()?) {
        return None;
    }
    let is_its_kind =
        |kind: &Kind| resource["group"] == kind.group && resource["resource"] == kind.plural;
    let version = match catalog.conversion_order(is_its_kind, need.door.subresource) {
        Some(order) => order.into_iter().find_map(|version| listed.get(version)),
        None => listed.first(),
    };
    version.map(String::as_str)
}
