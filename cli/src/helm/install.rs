//! What only an install writes: the chart's `crds/` folders, and the release's namespace.
//!
//! Helm's dry run neither installs nor prints the CRDs, so they come from `helm template`.

use std::collections::BTreeSet;

use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use serde_json::json;

use super::documents::{self, ChartDocument};
use super::program::Helm;
use super::render::NewRevision;

/// Adds the CRDs to a revision whose dry run has succeeded with these `extra` flags.
pub fn add_crds(
    helm: &Helm,
    extra: &[&str],
    namespace: &str,
    revision: &mut NewRevision,
) -> Result<()> {
    if helm.upgrade.is_on(&["skip-crds"]) {
        return Ok(());
    }
    // The templates are rendered too, and may fail without the cluster's objects and capabilities.
    let mut flags = vec!["--dry-run=server".to_owned()];
    flags.extend(revision.is_helm_3.then(|| "--validate".to_owned()));
    flags.extend(extra.iter().map(|flag| flag.to_string()));
    let leading = leading_crds(helm, &flags, namespace)?;
    revision.crds = from_crds_folders(leading, &revision.templates);
    Ok(())
}

/// Renders an install whose dry run fails on an unknown kind, which the chart's `crds/` may define.
/// Returns `None` if no CRD is installed.
pub fn render_with_own_crds(
    helm: &Helm,
    cluster: &ClusterClient,
    namespace: &str,
    notes: &mut Notes,
) -> Result<Option<NewRevision>> {
    if helm.upgrade.is_on(&["skip-crds"]) {
        return Ok(None);
    }
    let is_helm_3 = helm.is_version_3()?;
    let mut flags = capability_flags(cluster)?;
    // Helm 3 can look up objects without checking the kinds. Helm 4 does both or neither.
    flags.extend(is_helm_3.then(|| "--dry-run=server".to_owned()));
    let leading = leading_crds(helm, &flags, namespace)?;
    if leading.is_empty() {
        return Ok(None);
    }
    flags.extend(leading.iter().flat_map(flags_for_crd));
    let templates = documents::split(&helm.template(|_| true, &flags)?, namespace)?;
    if !is_helm_3 {
        notes.note(
            "the chart is rendered without the cluster, since its own CRDs are not installed yet, so lookup finds nothing"
                .into(),
        );
    }
    Ok(Some(NewRevision {
        crds: from_crds_folders(leading, &templates),
        templates,
        is_server_side: !is_helm_3 && helm.upgrade.values("server-side").last() != Some("false"),
        is_helm_3,
    }))
}

/// Whether a namespace is known not to exist. A user may lack the permission to read it.
pub fn is_namespace_missing(cluster: &ClusterClient, namespace: &str) -> Result<bool> {
    let resource = cluster.wait_for(cluster.resource("v1", "Namespace"))?;
    Ok(resource
        .is_some_and(|resource| matches!(cluster.metadata(&resource, "", namespace), Ok(None))))
}

/// The Namespace that `--create-namespace` creates.
pub fn created_namespace(name: &str) -> Result<ChartDocument> {
    let metadata = json!({"name": name, "labels": {"name": name}});
    let object = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
    let source = Some("--create-namespace".to_owned());
    ChartDocument::new(source, format!("# Helm's own.\n{object}"), name)
}

/// The documents of the `crds/` folders, which `helm template` prints first, and perhaps some CRDs
/// among the templates that follow.
///
/// Helm prints each file as it is. So a document may have no `# Source:` comment, or one that is left
/// from the chart that the file was generated with.
fn leading_crds(helm: &Helm, flags: &[String], namespace: &str) -> Result<Vec<ChartDocument>> {
    let flags = [flags, &["--include-crds".to_owned()]].concat();
    // An install does not pass these files through the post-renderer.
    let output = helm.template(|name| !name.starts_with("post-render"), &flags)?;
    let all = documents::split(&output, namespace)?;
    let Some(last) = all.iter().rposition(ChartDocument::is_from_crds_folder) else {
        return Ok(Vec::new());
    };
    let may_be_in_file = |(index, document): &(usize, ChartDocument)| {
        *index <= last || document.source.is_none() || document.is_crd()
    };
    let leading = all.into_iter().enumerate().take_while(may_be_in_file);
    Ok(leading.map(|(_, document)| document).collect())
}

/// Removes the templates from the [`leading_crds`], and gives each of the others its file.
fn from_crds_folders(
    leading: Vec<ChartDocument>,
    templates: &[ChartDocument],
) -> Vec<ChartDocument> {
    let templates: BTreeSet<_> = templates.iter().map(|document| &document.object).collect();
    let (mut crds, mut file) = (Vec::new(), None);
    for mut document in leading {
        if document.is_from_crds_folder() {
            file.clone_from(&document.source);
        } else if file.is_none()
            || (document.source.is_some() && templates.contains(&document.object))
        {
            continue;
        }
        document.source.clone_from(&file);
        crds.push(document);
    }
    crds
}

/// The flags that give `helm template` the cluster's `.Capabilities`.
fn capability_flags(cluster: &ClusterClient) -> Result<Vec<String>> {
    let version = cluster.version()?;
    let mut flags: Vec<_> = version
        .map(|version| format!("--kube-version={version}.0"))
        .into_iter()
        .collect();
    for (api_version, resources) in cluster.served()? {
        let kinds = resources.iter().map(|resource| &*resource.kind);
        flags.push(api_versions_flag(&api_version, kinds));
    }
    Ok(flags)
}

/// The flags that add what a CRD serves to `.Capabilities`.
fn flags_for_crd(document: &ChartDocument) -> Vec<String> {
    let spec = &document.to_json()["spec"];
    let versions = spec["versions"].as_array().into_iter().flatten();
    versions
        .filter(|version| version["served"] == true)
        .filter_map(|version| {
            let api_version = format!("{}/{}", spec["group"].as_str()?, version["name"].as_str()?);
            Some(api_versions_flag(
                &api_version,
                spec["names"]["kind"].as_str(),
            ))
        })
        .collect()
}

fn api_versions_flag<'k>(api_version: &str, kinds: impl IntoIterator<Item = &'k str>) -> String {
    let mut flag = format!("--api-versions={api_version}");
    for kind in kinds {
        flag.extend([",", api_version, "/", kind]);
    }
    flag
}
