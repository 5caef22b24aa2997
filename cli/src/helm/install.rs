//! What only an install writes: the chart's `crds/` folders, and the release's namespace.
//!
//! Helm's dry run neither installs nor prints the CRDs, so they come from `helm template`.

use std::collections::BTreeSet;

use field_guard_apiserver::OnConflict;
use field_guard_apiserver::discovery::Resource;
use field_guard_client::{ClusterClient, DryRunWrite};
use field_guard_deploy::HelmMethod;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use serde_json::json;

use super::capabilities::Capabilities;
use super::documents::{self, ChartDocument};
use super::program::Helm;
use super::render::NewRevision;

/// Adds to a revision what its dry run leaves out: the CRDs, and the objects of their kinds that the
/// chart renders only if `.Capabilities` has the kind.
pub fn add_crds(
    helm: &Helm,
    cluster: &ClusterClient,
    namespace: &str,
    revision: &mut NewRevision,
) -> Result<()> {
    if helm.upgrade.is_on(&["skip-crds"]) {
        return Ok(());
    }
    let mut capabilities = Capabilities::of(cluster)?;
    let flags = capabilities.template_flags(revision.is_helm_3);
    let leading = match leading_crds(helm, &flags, namespace) {
        Ok(leading) => leading,
        Err(error) if revision.is_helm_3 => return Err(error),
        // The templates are rendered too, and may need `lookup`. With the cluster, Helm takes the
        // CRDs for part of the release, and would refuse to adopt those that exist.
        Err(_) => {
            let flags = ["--dry-run=server", "--take-ownership"].map(String::from);
            let leading = leading_crds(helm, &flags, namespace)?;
            revision.crds = from_crds_folders(leading, &revision.templates);
            return Ok(());
        }
    };
    revision.crds = from_crds_folders(leading, &revision.templates);

    let new_kinds = capabilities.add_crds(&revision.crds);
    if !new_kinds.is_empty() {
        let flags = capabilities.template_flags(revision.is_helm_3);
        let mut templates = documents::split(&helm.template(|_| true, &flags)?, namespace)?;
        // The dry run would have failed on any other object of such a kind, unless it is a hook.
        templates.retain(|template| {
            let is_known = |known: &ChartDocument| known.object == template.object;
            new_kinds.contains(&template.api_version_and_kind)
                && (template.hook.is_none() || !revision.templates.iter().any(is_known))
        });
        revision.templates.extend(templates);
    }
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
    let mut capabilities = Capabilities::of(cluster)?;
    let leading = leading_crds(helm, &capabilities.template_flags(is_helm_3), namespace)?;
    if leading.is_empty() {
        return Ok(None);
    }
    capabilities.add_crds(&leading);
    let flags = capabilities.template_flags(is_helm_3);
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
        size_violation: None,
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

/// Fails if the user may not write a Namespace that exists. `--create-namespace` writes it anyway.
pub fn check_permission(
    cluster: &ClusterClient,
    namespace: &ChartDocument,
    method: HelmMethod,
) -> Result<()> {
    let write = DryRunWrite {
        resource: &Resource::core("Namespace", "namespaces", false),
        object: &namespace.to_json(),
        stored: None,
        field_manager: "helm",
        is_strict: false,
    };
    if method.is_server_side() {
        cluster.wait_for(cluster.dry_run_apply(&write, OnConflict::Fail))?;
    } else {
        cluster.wait_for(cluster.dry_run_create(&write))?;
    }
    Ok(())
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
