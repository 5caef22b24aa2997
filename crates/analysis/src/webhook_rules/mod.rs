//! Works out which requests the webhook rules must match for a field-guard rule to be enforced.
//!
//! [`crate::rule_facts`] says which operations and which parts of an object a rule checks. This module
//! adds the resources, subresources and API versions through which those parts can be written.

mod subresources;
mod versions;

use field_guard_apiserver::kinds::{Catalog, Kind, Plural};
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Operation, Rule};

use subresources::{SubresourceOperation, required_operations};
use versions::required_versions;

pub(crate) use versions::ANY_VERSION;
pub use versions::ApiVersions;

/// An operation on a resource or subresource that the API server must send to the policy.
pub struct RequiredRequest {
    /// The API group, as the rule writes it.
    pub group: Glob,
    /// The kind as the rule writes it, or the resource for the `scale` subresource.
    pub subject: Glob,
    /// The resource's name, or `None` if `subject` is a glob that can match any number of resources.
    pub plural: Option<Plural>,
    /// The subresource, or `""` for the resource itself.
    pub subresource: &'static str,
    /// The operation.
    pub operation: Operation,
    /// False if few clients are allowed to use the subresource, or if the request may not exist.
    pub is_essential: bool,
    /// The versions in which the request may be checked.
    pub versions: ApiVersions,
}

impl RequiredRequest {
    /// Returns whether it names this kind exactly, and not just through a glob.
    pub fn is_for(&self, kind: &Kind) -> bool {
        self.group.literal() == Some(&kind.group)
            && self
                .plural
                .as_ref()
                .is_some_and(|plural| plural.text == kind.plural)
    }

    /// Returns the resource as a webhook rule lists it, such as `pods/status`.
    pub fn resource(&self) -> String {
        with_subresource(self.plural_or_wildcard(), self.subresource)
    }

    /// Returns the resource's name, or `*` if it can be any.
    pub(crate) fn plural_or_wildcard(&self) -> &str {
        self.plural.as_ref().map_or("*", |plural| &plural.text)
    }
}

/// Joins a resource and a subresource, which may be `""`, as a webhook rule does.
pub(crate) fn with_subresource(resource: &str, subresource: &str) -> String {
    match subresource {
        "" => resource.to_owned(),
        _ => format!("{resource}/{subresource}"),
    }
}

/// Returns every request that the API server must send for the rule to be enforced.
pub fn required_requests(rule: &Rule, catalog: &Catalog) -> Vec<RequiredRequest> {
    let mut requests = Vec::new();
    for (group, name) in group_name_pairs(rule, &rule.kinds, |kind| &kind.name, catalog) {
        let matching =
            catalog.versions_by_kind(|kind| name.matches(&kind.name) && group.matches(&kind.group));
        let is_one_kind = name.literal().is_some() && group.literal().is_some();
        let versions: &[&Kind] = match matching.first() {
            Some(versions) if is_one_kind => versions,
            _ => &[],
        };
        let plural = name.literal().map(|name| match matching.first() {
            Some(versions) => Plural::known(&versions[0].plural),
            None => Plural::guess(name),
        });
        let resource = SelectedResource {
            group,
            name: &name,
            plural,
            versions,
        };
        let operations = required_operations(rule, versions, &matching.concat());
        requests.extend(resource.requests(rule, operations));

        // A kind that is selected by a glob arrives in the version that the client used. That is not
        // enough if some of its versions lack the rule's fields.
        if !is_one_kind {
            let written = ApiVersions::as_written(rule);
            let converted = matching
                .iter()
                .filter(|versions| versions.len() > 1)
                .flat_map(|versions| requests_for_versions(rule, versions))
                .filter(|request| request.versions.listed != written.listed);
            requests.extend(converted);
        }
    }

    let scaled = rule.scaled_resources().map_or(&[][..], |globs| globs);
    for (group, name) in group_name_pairs(rule, scaled, |kind| &kind.plural, catalog) {
        let versions = catalog.versions_by_kind(|kind| {
            name.literal() == Some(&kind.plural) && group.literal() == Some(&kind.group)
        });
        let resource = SelectedResource {
            group,
            name: &name,
            plural: name.literal().map(Plural::known),
            versions: &versions.concat(),
        };
        requests.extend(resource.requests(rule, [SubresourceOperation::SCALE]));
    }
    requests
}

/// Returns the required requests for one known kind, whether the rule names it or selects it by a glob.
pub(crate) fn required_requests_for_kind(
    rule: &Rule,
    group: &str,
    name: &str,
    catalog: &Catalog,
) -> Vec<RequiredRequest> {
    if !(rule.api_groups.matches(group) && rule.kinds.matches(name)) {
        return Vec::new();
    }
    catalog
        .versions_by_kind(|kind| kind.group == group && kind.name == name)
        .iter()
        .flat_map(|versions| requests_for_versions(rule, versions))
        .collect()
}

/// Returns the required requests for the kind that has these versions.
fn requests_for_versions(rule: &Rule, versions: &[&Kind]) -> Vec<RequiredRequest> {
    let kind = versions[0];
    let resource = SelectedResource {
        group: &Glob::literal_of(&kind.group),
        name: &Glob::literal_of(&kind.name),
        plural: Some(Plural::known(&kind.plural)),
        versions,
    };
    resource.requests(rule, required_operations(rule, versions, versions))
}

/// A resource that a rule selects, or a glob of resources.
struct SelectedResource<'a> {
    group: &'a Glob,
    name: &'a Glob,
    plural: Option<Plural>,
    /// Its versions, if it is a single kind with a schema.
    versions: &'a [&'a Kind],
}

impl SelectedResource<'_> {
    /// Returns a request for each operation, in each set of versions that the rule needs.
    fn requests(
        &self,
        rule: &Rule,
        operations: impl IntoIterator<Item = SubresourceOperation>,
    ) -> Vec<RequiredRequest> {
        let mut requests = Vec::new();
        for required in operations {
            for versions in required_versions(rule, self.versions, required.subresource) {
                requests.push(RequiredRequest {
                    group: self.group.clone(),
                    subject: self.name.clone(),
                    plural: self.plural.clone(),
                    subresource: required.subresource,
                    operation: required.operation,
                    is_essential: required.is_essential,
                    versions,
                });
            }
        }
        requests
    }
}

/// Pairs each of the rule's API groups with those of `names` (kinds or resources) that may be in it.
///
/// A rule for Pods and Deployments in `""` and `apps` does not mean Pods in `apps`. A group whose CRDs
/// are not known may have any kind.
fn group_name_pairs<'r>(
    rule: &'r Rule,
    names: &[Glob],
    name_of: fn(&Kind) -> &String,
    catalog: &Catalog,
) -> Vec<(&'r Glob, Glob)> {
    let is_built_in = |group: &Glob| {
        group
            .literal()
            .is_some_and(|group| catalog.is_built_in_group(group))
    };
    let has_custom_group = !rule.api_groups.iter().all(is_built_in);
    let mut pairs = Vec::new();
    for group in rule.api_groups.iter() {
        for name in names {
            let with_name = || catalog.all().filter(|kind| name.matches(name_of(kind)));
            let in_group: Vec<&Kind> = with_name()
                .filter(|kind| group.matches(&kind.group))
                .collect();
            let is_in_another_group = with_name().any(|kind| rule.api_groups.matches(&kind.group));
            let is_meant_for_another_group = match group.literal() {
                _ if !in_group.is_empty() => false,
                Some(_) if is_built_in(group) => is_in_another_group || has_custom_group,
                Some(group) => {
                    is_in_another_group && catalog.has_group(group) && name.literal().is_some()
                }
                None => false,
            };
            // Every kind of a built-in group is known, so a glob can be expanded instead of becoming `*`.
            if is_built_in(group) && !in_group.is_empty() && !name.matches_everything() {
                let names = in_group.iter().map(|kind| Glob::literal_of(name_of(kind)));
                pairs.extend(names.map(|name| (group, name)));
            } else if !is_meant_for_another_group {
                pairs.push((group, name.clone()));
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use field_guard_policy::settings::Settings;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_is_requested_through_every_subresource_that_can_write_it() {
        let catalog = Catalog::load(&[]).unwrap();
        for (path, expected) in [
            ("spec.containers[name=*].image", &["pods"][..]),
            (
                "spec.containers[name=*].resources",
                &["pods", "pods/resize"],
            ),
            ("status.phase", &["pods/status"]),
        ] {
            let rule = json!({"name": "a", "apiGroups": "", "kinds": "Pod", "createOnly": path});
            let settings =
                Settings::parse(json!({"rules": [rule]}).to_string().as_bytes()).unwrap();
            let requests = required_requests(&settings.rules[0], &catalog);
            let resources: Vec<String> = requests.iter().map(RequiredRequest::resource).collect();
            assert_eq!(resources, expected, "{path}");
        }
    }
}
