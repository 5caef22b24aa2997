//! API resources as discovery lists them, and the names by which kubectl finds them.

use std::fmt;

use field_guard_policy::names::split_api_version;

/// How the core API group, whose real name is empty, is written in a [`KindName`].
pub const CORE_GROUP: &str = "core";

/// The short names of the built-in kinds, by group and kind.
const SHORT_NAMES: [(&str, &str, &[&str]); 26] = [
    ("", "ConfigMap", &["cm"]),
    ("", "Endpoints", &["ep"]),
    ("", "Event", &["ev"]),
    ("", "LimitRange", &["limits"]),
    ("", "Namespace", &["ns"]),
    ("", "Node", &["no"]),
    ("", "PersistentVolume", &["pv"]),
    ("", "PersistentVolumeClaim", &["pvc"]),
    ("", "Pod", &["po"]),
    ("", "ReplicationController", &["rc"]),
    ("", "ResourceQuota", &["quota"]),
    ("", "Service", &["svc"]),
    ("", "ServiceAccount", &["sa"]),
    (
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        &["crd", "crds"],
    ),
    ("apps", "DaemonSet", &["ds"]),
    ("apps", "Deployment", &["deploy"]),
    ("apps", "ReplicaSet", &["rs"]),
    ("apps", "StatefulSet", &["sts"]),
    ("autoscaling", "HorizontalPodAutoscaler", &["hpa"]),
    ("batch", "CronJob", &["cj"]),
    ("certificates.k8s.io", "CertificateSigningRequest", &["csr"]),
    ("networking.k8s.io", "Ingress", &["ing"]),
    ("networking.k8s.io", "NetworkPolicy", &["netpol"]),
    ("policy", "PodDisruptionBudget", &["pdb"]),
    ("scheduling.k8s.io", "PriorityClass", &["pc"]),
    ("storage.k8s.io", "StorageClass", &["sc"]),
];

/// One version of one kind, with the names that `kubectl api-resources` shows for it.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    /// The group and version, such as `apps/v1`.
    pub api_version: String,
    /// The kind, such as `Deployment`.
    pub kind: String,
    /// The name in URLs, such as `deployments`.
    pub plural: String,
    /// The singular name, such as `deployment`. It may be empty.
    pub singular: String,
    /// The abbreviations, such as `deploy`.
    pub short_names: Vec<String>,
    /// Whether its objects are in namespaces.
    pub is_namespaced: bool,
}

impl Resource {
    /// A resource for matching names without a cluster. A built-in kind gets its short names.
    pub fn offline(group: &str, version: &str, kind: &str, plural: &str) -> Resource {
        let short_names = SHORT_NAMES
            .iter()
            .filter(|row| (row.0, row.1) == (group, kind))
            .flat_map(|row| row.2);
        Resource {
            api_version: match group {
                "" => version.to_owned(),
                group => format!("{group}/{version}"),
            },
            kind: kind.to_owned(),
            plural: plural.to_owned(),
            short_names: short_names.map(ToString::to_string).collect(),
            ..Resource::default()
        }
    }

    /// A resource of the core group, which every cluster serves.
    pub fn core(kind: &str, plural: &str, is_namespaced: bool) -> Resource {
        Resource {
            is_namespaced,
            ..Resource::offline("", "v1", kind, plural)
        }
    }

    /// The API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }
}

/// A kind as it can be written for kubectl: `Deployment`, `deploy`, `deployments.apps` or
/// `deployments.v1.apps`.
pub struct KindName<'a>(pub &'a str);

/// How closely one part of a [`KindName`] matches. The closer match sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    Exact,
    Abbreviated,
}

impl KindName<'_> {
    /// The part before the first dot.
    pub fn without_group(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// Whether the group and version that are written, if any, match this `apiVersion`.
    pub fn may_be_in(&self, api_version: &str) -> bool {
        self.match_group(api_version).is_some()
    }

    /// Whether this is one of the resource's names.
    pub fn matches(&self, resource: &Resource) -> bool {
        self.match_resource(resource).is_some()
    }

    /// The resources that match most closely, in their given order.
    pub fn best_among<'r>(&self, resources: &'r [Resource]) -> Vec<&'r Resource> {
        let match_of = |resource| self.match_resource(resource);
        let best = resources.iter().filter_map(match_of).min();
        let is_best = |resource: &&'r Resource| best.is_some() && match_of(resource) == best;
        resources.iter().filter(is_best).collect()
    }

    /// How the group matches, and then how the name does.
    fn match_resource(&self, resource: &Resource) -> Option<(NameMatch, NameMatch)> {
        let is_written =
            |name: &String| !name.is_empty() && name.eq_ignore_ascii_case(self.without_group());
        let full_names = [&resource.kind, &resource.plural, &resource.singular];
        let name_match = if full_names.into_iter().any(is_written) {
            NameMatch::Exact
        } else if resource.short_names.iter().any(is_written) {
            NameMatch::Abbreviated
        } else {
            return None;
        };
        Some((self.match_group(&resource.api_version)?, name_match))
    }

    /// How the written group and version match. A group may be cut short.
    fn match_group(&self, api_version: &str) -> Option<NameMatch> {
        let (group, version) = split_api_version(api_version);
        let written = self.0.split_once('.').unwrap_or_default().1.to_lowercase();
        let is_group = |text: &str| text == group || (group.is_empty() && text == CORE_GROUP);
        let parts = written.split_once('.');
        let is_version_and_group =
            parts.is_some_and(|(first, rest)| first == version && is_group(rest));
        if written.is_empty() || is_group(&written) || is_version_and_group {
            Some(NameMatch::Exact)
        } else {
            group
                .starts_with(&written)
                .then_some(NameMatch::Abbreviated)
        }
    }
}

impl fmt::Display for KindName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_finds_the_resources_that_match_it_most_closely() {
        let resources = [
            Resource::offline("", "v1", "Event", "events"),
            Resource::offline("events.k8s.io", "v1", "Event", "events"),
            Resource::offline("apps", "v1", "Deployment", "deployments"),
            Resource::offline("apps.example.com", "v2", "Deployment", "deployments"),
        ];
        for (name, expected) in [
            ("deploy", &["apps/v1"][..]),
            ("Deployment", &["apps/v1", "apps.example.com/v2"]),
            ("deployments.apps", &["apps/v1"]),
            ("deployments.apps.ex", &["apps.example.com/v2"]),
            ("deployments.v1.apps", &["apps/v1"]),
            ("deployments.v2.apps", &[]),
            ("event.core", &["v1"]),
            ("events.v1.", &["v1"]),
            ("", &[]),
        ] {
            let found = KindName(name).best_among(&resources);
            let api_versions: Vec<_> = found.iter().map(|resource| &resource.api_version).collect();
            assert_eq!(api_versions, expected, "{name}");
        }
    }
}
