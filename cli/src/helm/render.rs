//! Has Helm render the upgrade.

use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::SourceComment;
use field_guard_manifests::notes::Notes;
use field_guard_policy::report::ViolationMessage;
use serde::Deserialize;

use super::deployed::SERVER_SIDE_APPLY;
use super::documents::{self, ChartDocument};
use super::failure::{self, Failure};
use super::program::{self, Helm, json_in, parse_json};
use super::{install, release_size};

/// What Helm makes of an upgrade.
pub struct Rendering {
    /// Whether there is no release yet, so that Helm installs one.
    pub is_install: bool,
    /// The new revision, unless Helm fails before it shows one.
    pub revision: Option<NewRevision>,
    /// The failures that Helm's dry run reports.
    pub failures: Vec<Failure>,
}

/// The revision that an upgrade would make.
pub struct NewRevision {
    /// The files in `crds/` that are installed.
    pub crds: Vec<ChartDocument>,
    /// The templates, including all hooks.
    pub templates: Vec<ChartDocument>,
    /// Whether it is applied server-side.
    pub is_server_side: bool,
    /// Whether Helm 3 applies it.
    pub is_helm_3: bool,
    /// The denial or the warning, if it is too large to be stored, or nearly so.
    pub size_violation: Option<ViolationMessage>,
}

/// A release, as `helm upgrade --output=json` prints it.
#[derive(Deserialize)]
struct Release {
    info: ReleaseInfo,
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    hooks: Vec<Hook>,
    apply_method: Option<String>,
}

#[derive(Deserialize)]
struct ReleaseInfo {
    status: String,
}

#[derive(Deserialize)]
struct Hook {
    path: String,
    manifest: String,
}

/// Renders the upgrade. It is an error if Helm can neither do that nor tell that it would fail.
pub fn render(
    helm: &Helm,
    cluster: &ClusterClient,
    namespace: &str,
    notes: &mut Notes,
) -> Result<Rendering> {
    let message = match helm.dry_run(&[])? {
        Ok(output) => return read_release(helm, &output, cluster, namespace),
        Err(message) => message,
    };
    let failures = failure::shown_by(&message);
    if failures.is_empty() {
        return Err(program::error("upgrade", message));
    }
    // Helm names only the first object that it does not adopt. The check finds all of them, and
    // whatever else is wrong. Before 3.17, Helm lacks the flag.
    if failure::is_refused_adoption(&message)
        && helm.can_render_again()
        && let Ok(output) = helm.dry_run(&["--take-ownership"])?
    {
        let rendering = read_release(helm, &output, cluster, namespace)?;
        return Ok(Rendering {
            failures,
            ..rendering
        });
    }
    let is_install =
        !message.text.starts_with("UPGRADE FAILED") && helm.upgrade.is_on(&["install"]);
    if is_install
        && failure::is_unserved_kind(&message)
        && let Some(revision) = install::render_with_own_crds(helm, cluster, namespace, notes)?
    {
        return Ok(Rendering {
            is_install,
            revision: Some(revision),
            failures: Vec::new(),
        });
    }
    Ok(Rendering {
        is_install,
        revision: None,
        failures,
    })
}

/// Reads the output of a dry run that has succeeded.
fn read_release(
    helm: &Helm,
    output: &str,
    cluster: &ClusterClient,
    namespace: &str,
) -> Result<Rendering> {
    let release: Release = parse_json("upgrade", output)?;
    let mut templates = documents::split(&release.manifest, namespace)?;
    for Hook { path, manifest } in release.hooks {
        let hook = format!("{}{path}\n{manifest}", SourceComment::PREFIX);
        templates.extend(documents::split(&hook, namespace)?);
    }
    let mut revision = NewRevision {
        crds: Vec::new(),
        templates,
        is_server_side: release.apply_method.as_deref() == Some(SERVER_SIDE_APPLY),
        is_helm_3: release.apply_method.is_none(),
        size_violation: release_size::check(json_in(output)),
    };
    let is_install = release.info.status == "pending-install";
    if is_install {
        install::add_crds(helm, cluster, namespace, &mut revision)?;
    }
    Ok(Rendering {
        is_install,
        revision: Some(revision),
        failures: Vec::new(),
    })
}
