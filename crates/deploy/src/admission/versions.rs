//! The API versions in which plain settings would receive a request once they are installed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_analysis::policy::{BadPolicy, Policy};
use field_guard_analysis::webhook_rules::{RequiredRequest, required_requests};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt, operation_name};
use field_guard_manifests::error::Result;
use field_guard_policy::settings::{PolicyRole, Settings};

/// Some of a policy's rules, by index.
type RuleIndices = Vec<usize>;

/// Groups a policy's rules by the API version that they need, as `field-guard manifest` does.
pub(super) struct RuleVersions<'p> {
    policy: &'p Policy,
    /// The requests that rules need in particular versions, each with its rule's index.
    requirements: Vec<(usize, RequiredRequest)>,
    /// The results of [`RuleVersions::subset`] so far.
    subsets: RefCell<BTreeMap<(RuleIndices, PolicyRole), Rc<Settings>>>,
}

impl<'p> RuleVersions<'p> {
    /// Finds the rules that need particular versions. An installed policy has none, since its
    /// webhook rules decide the version.
    pub fn new(policy: &'p Policy, catalog: &Catalog) -> Self {
        let mut requirements = Vec::new();
        if policy.installation.is_none() {
            for (index, rule) in policy.settings.rules.iter().enumerate() {
                for required in required_requests(rule, catalog) {
                    if !required.versions.is_any() {
                        requirements.push((index, required));
                    }
                }
            }
        }
        RuleVersions {
            policy,
            requirements,
            subsets: RefCell::default(),
        }
    }

    /// Each version that a request is evaluated in, with its rules. The request's own version comes
    /// first. The result is empty if no rule needs another version.
    pub fn rules_by_version(
        &self,
        request: &AdmissionRequest,
        catalog: &Catalog,
    ) -> Vec<(String, RuleIndices)> {
        let original = request.resource.version.as_str();
        let mut versions_by_rule: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for (index, required) in &self.requirements {
            if matches(required, request) {
                let version = converted_version(required, request, catalog).unwrap_or(original);
                versions_by_rule.entry(*index).or_default().push(version);
            }
        }
        let mut all_versions = versions_by_rule.values().flatten();
        if all_versions.all(|version| *version == original) {
            return Vec::new();
        }
        let unconverted = vec![original];
        let mut rules_by_version: BTreeMap<String, RuleIndices> = BTreeMap::new();
        for index in 0..self.policy.settings.rules.len() {
            for &version in versions_by_rule.get(&index).unwrap_or(&unconverted) {
                let rules = rules_by_version.entry(version.to_owned()).or_default();
                if rules.last() != Some(&index) {
                    rules.push(index);
                }
            }
        }
        let mut sorted: Vec<_> = rules_by_version.into_iter().collect();
        sorted.sort_by_key(|(version, _)| version != original);
        sorted
    }

    /// The policy's settings with only these rules, and with this `role` unless they set one.
    pub fn subset(&self, rules: &[usize], role: PolicyRole) -> Result<Rc<Settings>> {
        let key = (rules.to_vec(), role);
        if let Some(cached) = self.subsets.borrow().get(&key) {
            return Ok(cached.clone());
        }
        let source = &self.policy.source;
        let mut json = source.tree.to_json();
        json["rules"] = rules
            .iter()
            .map(|index| json["rules"][index].clone())
            .collect();
        if json["role"].is_null() {
            json["role"] = match role {
                PolicyRole::Revert => "revert".into(),
                PolicyRole::Validate => "validate".into(),
            };
        }
        let mut settings = Settings::parse(json.to_string().as_bytes())
            .map_err(|error| source.origin.error(BadPolicy::Settings(error)))?;
        settings.redactions = self.policy.settings.redactions.clone();
        let settings = Rc::new(settings);
        self.subsets.borrow_mut().insert(key, settings.clone());
        Ok(settings)
    }
}

/// Whether a request is one that a rule requires, in any version.
fn matches(required: &RequiredRequest, request: &AdmissionRequest) -> bool {
    let kind_or_resource = match required.subresource {
        "scale" => &request.resource.resource,
        _ => &request.kind.kind,
    };
    required.group.matches(&request.resource.group)
        && required.subject.matches(kind_or_resource)
        && required.subresource == request.subresource()
        && required.operation.name() == operation_name(&request.operation)
}

/// The version that the API server converts a request to, if it needs converting and can be.
fn converted_version<'n>(
    required: &'n RequiredRequest,
    request: &AdmissionRequest,
    catalog: &Catalog,
) -> Option<&'n str> {
    let (listed, resource) = (&required.versions.listed, &request.resource);
    if resource.version.is_empty() || listed.contains(&resource.version) {
        return None;
    }
    let is_requested =
        |kind: &Kind| kind.group == resource.group && kind.plural == resource.resource;
    let version = match catalog.conversion_order(is_requested, required.subresource) {
        Some(order) => order.into_iter().find_map(|version| listed.get(version)),
        None => listed.first(),
    };
    version.map(String::as_str)
}
