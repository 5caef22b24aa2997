//! A chart's `.Capabilities`, for `helm template`, which does not ask the cluster for them.

use std::collections::BTreeSet;

use field_guard_apiserver::KubeVersion;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;

use super::documents::ChartDocument;

/// What a cluster tells a chart about itself.
pub struct Capabilities {
    version: Option<KubeVersion>,
    /// Each API version, such as `apps/v1`, and each kind in it, such as `apps/v1/Deployment`.
    api_versions: BTreeSet<String>,
}

impl Capabilities {
    /// Asks the cluster.
    pub fn of(cluster: &ClusterClient) -> Result<Capabilities> {
        let mut api_versions = BTreeSet::new();
        for (api_version, resources) in cluster.served()? {
            let kinds = resources.iter().map(|resource| &resource.kind);
            api_versions.extend(kinds.map(|kind| format!("{api_version}/{kind}")));
            api_versions.insert(api_version);
        }
        Ok(Capabilities {
            version: cluster.version()?,
            api_versions,
        })
    }

    /// Adds what some CRDs serve. Returns the kinds that are new, each after its API version.
    pub fn add_crds(&mut self, crds: &[ChartDocument]) -> BTreeSet<String> {
        let mut new_kinds = BTreeSet::new();
        for crd in crds {
            let spec = &crd.to_json()["spec"];
            let [group, kind] = [&spec["group"], &spec["names"]["kind"]]
                .map(|name| name.as_str().unwrap_or_default());
            let versions = spec["versions"].as_array().into_iter().flatten();
            let served = versions.filter(|version| version["served"] == true);
            for version in served.filter_map(|version| version["name"].as_str()) {
                self.api_versions.insert(format!("{group}/{version}"));
                let kind = format!("{group}/{version}/{kind}");
                if self.api_versions.insert(kind.clone()) {
                    new_kinds.insert(kind);
                }
            }
        }
        new_kinds
    }

    /// The flags that make `helm template` render as for this cluster, without checking the kinds.
    /// Helm 3 can still `lookup` objects then. Helm 4 does both or neither.
    pub fn template_flags(&self, is_helm_3: bool) -> Vec<String> {
        let api_versions = self.api_versions.iter();
        api_versions
            .map(|api_version| format!("--api-versions={api_version}"))
            .chain(
                self.version
                    .map(|version| format!("--kube-version={version}.0")),
            )
            .chain(is_helm_3.then(|| "--dry-run=server".to_owned()))
            .collect()
    }
}
