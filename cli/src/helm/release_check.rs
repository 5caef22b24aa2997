//! Checks the rendered revision against the deployed one, on the cluster.

use std::path::Path;

use field_guard_analysis::policy::Policy;
use field_guard_apiserver::request::Operation;
use field_guard_client::ClusterClient;
use field_guard_deploy::{
    AdmissionResult, ChangeLocation, DeploymentCheck, HelmMethod, HelmRelease, InputFiles,
    ToolOptions,
};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::notes::Notes;

use super::args::HelmArgs;
use super::deployed::Deployed;
use super::documents::ChartDocument;
use super::failure::{self, FailedObject, Failure};
use super::program::Helm;
use super::render::{self, NewRevision};
use super::upgrade::Upgrade;
use super::{install, stream};
use crate::check::OnResult;

/// One upgrade's check.
struct ReleaseCheck<'a> {
    args: &'a HelmArgs,
    upgrade: &'a Upgrade,
    namespace: String,
    is_install: bool,
    on_result: OnResult<'a>,
    has_denial: bool,
}

/// Checks the upgrade that `helm` has the arguments of.
pub fn run(
    args: &HelmArgs,
    helm: &Helm,
    policies: Vec<Policy>,
    notes: &mut Notes,
    on_result: OnResult<'_>,
) -> Result<()> {
    let upgrade = &helm.upgrade;
    // This comes first, so that the user sees a credential plugin's prompt to log in.
    let cluster = connect(args, upgrade)?;
    let namespace = upgrade.namespace();
    let namespace = namespace.unwrap_or_else(|| cluster.namespace.clone());
    let rendering = render::render(helm, &cluster, &namespace, notes)?;
    let mut check = ReleaseCheck {
        args,
        upgrade,
        namespace,
        is_install: rendering.is_install,
        on_result,
        has_denial: false,
    };
    if let Some(revision) = &rendering.revision {
        let deployed = if rendering.is_install {
            Deployed::default()
        } else {
            Deployed::read(helm, &check.namespace)?
        };
        check.check_revision(&deployed, revision, policies, cluster, notes)?;
        if let Some(violation) = revision.size_violation.clone() {
            check.report_failure(violation.into());
        }
    } else {
        notes.note("Helm stops before it shows the objects, so nothing else is checked".into());
    }
    // The check of the objects reports the same failures, with more detail.
    if !check.has_denial {
        for failure in rendering.failures {
            check.report_failure(failure);
        }
    }
    Ok(())
}

fn connect(args: &HelmArgs, upgrade: &Upgrade) -> Result<ClusterClient> {
    let options = upgrade.connect_options(args.cluster.options().request_timeout);
    ClusterClient::connect(&options, args.verdict.impersonation()?)
}

impl ReleaseCheck<'_> {
    /// Checks all that Helm writes and deletes on the way to a new revision.
    fn check_revision(
        &mut self,
        deployed: &Deployed,
        revision: &NewRevision,
        policies: Vec<Policy>,
        cluster: ClusterClient,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut check = DeploymentCheck {
            policies,
            files: InputFiles {
                objects: self.args.verdict.objects.clone(),
                crds: self.args.crds.clone(),
                namespace: Some(self.namespace.clone()),
                allow_empty: true,
                ..InputFiles::default()
            },
            options: self.args.verdict.options(),
        };
        let method = self.method(deployed, revision);
        let force_conflicts = self.upgrade.is_on(&["force-conflicts"]);
        let release = self.release();
        if let Some(conflict) = method.flag_conflict(force_conflicts, release.force_replace)
            && !self.is_install
        {
            self.report_failure(conflict.into());
            return Ok(());
        }
        check.options.tool = ToolOptions {
            tool: Some(method.tool()),
            field_manager: self.args.field_manager.clone(),
            force_conflicts,
            release: Some(release),
        };
        let mut namespace = None;
        if self.is_install {
            let is_missing = install::is_namespace_missing(&cluster, &self.namespace)?;
            let created = install::created_namespace(&self.namespace)?;
            match (self.upgrade.is_on(&["create-namespace"]), is_missing) {
                (true, true) => namespace = Some(created),
                (true, false) => install::check_permission(&cluster, &created, method)?,
                (false, true) => {
                    self.report_failure(failure::missing_namespace(&self.namespace));
                    return Ok(());
                }
                (false, false) => {}
            }
        }

        let action = if self.is_install {
            "install"
        } else {
            "upgrade"
        };
        let runs_hooks = !self.upgrade.is_on(&["no-hooks"]);
        let templates = || revision.templates.iter();
        let written = (revision.crds.iter().chain(&namespace))
            .chain(templates().filter(|template| template.hook.is_none()))
            .chain(templates().filter(|template| runs_hooks && template.runs_on(action)));
        // A chart may write an object twice, for example as a hook and as part of the release.
        let mut batches = stream::without_repeats(written).into_iter();
        let old = stream::without_repeats(deployed.documents.iter()).swap_remove(0);
        let first = Batch {
            old: &old,
            revision: deployed.revision,
            new: &batches.next().unwrap_or_default(),
            already_reported: 0,
            fails_to_create: false,
        };
        self.check_batch(&mut check, &first, cluster, notes)?;
        for repeated in batches {
            // The repeated objects may be in a Namespace that the first batch creates.
            let is_needed = |document: &&ChartDocument| {
                document.is_namespace()
                    && repeated.iter().all(|other| other.object != document.object)
            };
            let namespaces: Vec<_> = first.new.iter().copied().filter(is_needed).collect();
            let repeats = Batch {
                old: &[],
                new: &[namespaces.as_slice(), &repeated].concat(),
                already_reported: namespaces.len(),
                fails_to_create: self.is_install && !method.is_server_side(),
                ..first
            };
            let cluster = connect(self.args, self.upgrade)?;
            self.check_batch(&mut check, &repeats, cluster, notes)?;
        }
        Ok(())
    }

    /// How Helm writes the revision.
    fn method(&self, deployed: &Deployed, revision: &NewRevision) -> HelmMethod {
        let given = self.args.tool.map(HelmMethod::is_server_side);
        match (given.unwrap_or(revision.is_server_side), revision.is_helm_3) {
            (true, _) if deployed.is_server_side => HelmMethod::ServerSide,
            (true, _) => HelmMethod::ServerSideWithMigration,
            (false, true) => HelmMethod::Helm3,
            (false, false) => HelmMethod::ClientSide,
        }
    }

    fn release(&self) -> HelmRelease {
        HelmRelease {
            name: self.upgrade.release.clone(),
            namespace: self.namespace.clone(),
            is_install: self.is_install,
            take_ownership: self.upgrade.is_on(&["take-ownership"]),
            force_replace: self.upgrade.is_on(&["force-replace", "force"]),
        }
    }

    /// Runs the live check, and points its results and notes at the chart's files.
    fn check_batch(
        &mut self,
        check: &mut DeploymentCheck,
        batch: &Batch<'_>,
        cluster: ClusterClient,
        notes: &mut Notes,
    ) -> Result<()> {
        let revision = format!("revision {}", batch.revision);
        let in_revision = |source: &str| format!("{source} in {revision}");
        let (old, old_map) = stream::join(&revision, batch.old, in_revision);
        let local_file = |source: &str| local_file(&self.upgrade.chart, source);
        let (new, new_map) = stream::join("the rendered chart", batch.new, local_file);
        (check.files.old, check.files.new) = (Some(old), Some(new));

        let trace_in = |message: &str| old_map.trace_in(&new_map.trace_in(message));
        let mut own_notes = Notes::default();
        check.run_live(cluster, &mut own_notes, |mut result, _| {
            let index = new_map.index_of(&result.source);
            if index.is_some_and(|index| index < batch.already_reported) {
                return;
            }
            if batch.fails_to_create
                && result.operation == Operation::Create
                && let Some(new) = index.map(|index| batch.new[index])
                && new.hook.is_none()
                && !new.is_from_crds_folder()
            {
                result.add_violation(failure::created_twice(new));
            }
            let traced = new_map
                .trace(&result.source)
                .or_else(|| old_map.trace(&result.source));
            result.source = traced.unwrap_or(result.source);
            for note in &mut result.notes {
                *note = trace_in(note);
            }
            self.report(result);
        })?;
        for note in own_notes.iter() {
            notes.note(trace_in(&note.text));
        }
        Ok(())
    }

    fn report_failure(&mut self, failure: Failure) {
        let release = FailedObject {
            api_version: String::new(),
            kind: "Release".into(),
            namespace: self.namespace.clone(),
            name: self.upgrade.release.clone(),
            exists: !self.is_install,
        };
        self.report(failure.into_result(release, Origin::of(&self.upgrade.chart)));
    }

    fn report(&mut self, result: AdmissionResult) {
        self.has_denial |= !result.allowed;
        let location = ChangeLocation {
            origin: result.source.clone(),
            manifest: None,
        };
        (self.on_result)(result, &location);
    }
}

/// The documents of one run of the live check.
#[derive(Clone, Copy)]
struct Batch<'a> {
    /// The deployed documents.
    old: &'a [&'a ChartDocument],
    /// The number of the revision that has them.
    revision: u64,
    /// The rendered documents.
    new: &'a [&'a ChartDocument],
    /// How many documents at the start of `new` get no result, because an earlier batch has reported
    /// them. They are the Namespaces that the other documents may need.
    already_reported: usize,
    /// Whether Helm creates the release's objects outright, although an earlier batch has them too.
    fails_to_create: bool,
}

/// The path of a template if the chart is a local folder that has it, and otherwise Helm's name for it.
fn local_file(chart: &str, source: &str) -> String {
    let in_chart = source
        .split_once('/')
        .map(|(_, file)| Path::new(chart).join(file));
    match in_chart.filter(|path| path.is_file()) {
        Some(path) => path
            .strip_prefix(".")
            .unwrap_or(&path)
            .display()
            .to_string(),
        None => source.to_owned(),
    }
}
