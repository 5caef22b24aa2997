//! Checks a deployment against a cluster, which supplies the stored objects and dry-runs each write.

mod allocator;
mod checked_write;
mod checker;
mod diff;
mod discovery;
mod dry_run;
mod early_validation;
mod in_use;
mod lookup;
mod managers;
mod pending;
mod response;
mod stored;
mod writer;

use std::collections::BTreeSet;
use std::rc::Rc;

use field_guard_analysis::policy;
use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::read_user_info;
use field_guard_apiserver::server::{InputHints, KnownApis, ServerRules};
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use k8s_openapi::api::authentication::v1::UserInfo;

use super::change::{self, ChangeLocation, ObjectChange};
use super::crds::{self, IncomingCrds};
use super::data_loss::{DataLossCheck, KnownObjects};
use super::dependencies::NewDependencies;
use super::either_side;
use super::inputs::Inputs;
use super::options::{CheckOptions, DeploymentCheck};
use super::order::EarlyObjects;
use super::sender::Sender;
use super::unpaired::ForgottenNamespace;
use crate::admission::Admission;
use crate::objects::{Inventory, Object};
use crate::request;
use crate::result::AdmissionResult;
use crate::tools::{Choice, Deployment, Plan, Tools};
use allocator::Allocator;
use checker::LiveChecker;
use dry_run::DryRun;
use in_use::DeletionRefusals;
use lookup::LiveObjects;
use pending::PendingDependencies;
use stored::{Incoming, LiveObject};

impl DeploymentCheck {
    /// Checks `files.new` against the objects in a cluster, by dry runs. Nothing is written.
    ///
    /// `files.old` is what was deployed before. An object that is only there is deleted.
    pub fn run_live(
        &self,
        mut cluster: ClusterClient,
        notes: &mut Notes,
        mut on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let (policies, options) = (&self.policies, &self.options);
        let mut inputs = Inputs::load(self, Some(&cluster.namespace), notes)?;
        let redactions = policy::redactions(policies);
        cluster.redactions = redactions.to_vec();
        let cluster = Rc::new(cluster);
        discovery::discover_kinds(&cluster, &mut inputs)?;
        let version = match options.kube_version {
            Some(version) => Some(version),
            None => cluster.version()?.map(KubeVersion::nearest_supported),
        };
        // Only policies read the user, so without any the cluster is not asked.
        let user = if policies.is_empty() {
            request::user_info("", &[])
        } else {
            current_user(&cluster, options, notes)?
        };
        let known = KnownObjects::live(&inputs);

        let changes = change::between(inputs.old, inputs.new, notes)?;
        let mut forgotten_namespace = ForgottenNamespace::find(&changes);
        let (incoming, removed) = self.read_stored(changes, &cluster, &inputs.catalog)?;
        let tools = self.live_tools_for(&incoming, &removed, &inputs.others);
        let keeps_order = self.files.keeps_order();
        let ordered = incoming.iter().filter(|_| keeps_order);
        let early =
            EarlyObjects::find(ordered.map(|new| (&new.live.object, new.live.stored.is_none())));
        let incoming_crds = install_crds(&incoming, &tools, &early, &mut inputs.catalog);
        let catalog = &inputs.catalog;
        let tried = cluster.for_each("Trying the change", incoming, async |incoming| {
            let kind = incoming.live.object.kind_in(catalog);
            let choice = tools.choose(&incoming.state(), kind);
            try_choice(incoming, choice, &cluster, catalog).await
        })?;
        let (dry_runs, client_side_runs): (Vec<_>, Vec<_>) = tried.into_iter().unzip();
        // For a real Helm release, the manager is not in doubt.
        if options.tool.release.is_none() {
            note_unknown_manager(&dry_runs, notes);
        }

        let live_objects = Rc::new(LiveObjects::new(cluster.clone(), &dry_runs));
        let written = dry_runs
            .iter()
            .filter(|run| matches!(run.plan, Plan::Write(_)));
        let from_files = inputs.others.iter().chain(written.map(DryRun::object));
        let from_files = from_files.filter(|object| !live_objects.has_dry_run(&object.identity));
        let mut inventory = Inventory::new(from_files, InputHints::FLAGS);
        inventory.cluster = Some(live_objects.clone());
        let existing = removed.iter().filter(|old| old.stored.is_some());
        inventory.add_deleted(existing.map(|old| &old.object));

        let served = dry_runs
            .iter()
            .filter(|run| run.incoming.live.resource.is_some());
        let known_apis = KnownApis::discovered(served.map(|run| run.object().api()));
        let server = ServerRules::new(catalog, version, redactions)?.with_known_apis(known_apis);
        let allocator = Allocator::run(&dry_runs, &cluster, notes);
        let created = dry_runs.iter().filter(|run| run.stored().is_none());
        let changed = dry_runs
            .iter()
            .map(DryRun::object)
            .chain(removed.iter().map(|old| &old.object));
        let checker = LiveChecker {
            sender: Sender {
                admission: Admission::new(policies, &server, catalog, &inventory, options.clock()),
                server: &server,
                catalog,
                user,
                dry_run: options.dry_run == Some(true),
                is_tool_named: options.tool.tool.is_some(),
                is_manager_known: true,
                data_loss: Some(DataLossCheck::new(
                    known,
                    &tools,
                    catalog,
                    Some(&cluster),
                    options.allow_data_loss,
                )),
            },
            cluster: &cluster,
            tools: &tools,
            pending: PendingDependencies::new(&dry_runs, &inputs.others, catalog, &allocator),
            incoming_crds,
            early,
            allocator: &allocator,
            new_dependencies: NewDependencies::among(created.map(DryRun::object)),
            given_kinds: &inputs.given_kinds,
            deletion_refusals: DeletionRefusals {
                policies,
                changed_kinds: changed
                    .map(|object| object.identity.kind.as_str())
                    .collect(),
            },
        };
        let mut report = |results: Vec<AdmissionResult>, location| {
            live_objects.take_error()?;
            for mut result in results {
                if let Some(forgotten) = forgotten_namespace.take() {
                    result.add_violation(forgotten.warning());
                }
                result.resolve_inconclusive(options.allow_inconclusive);
                on_result(result, &location);
            }
            Ok(())
        };
        for (dry_run, client_side) in dry_runs.iter().zip(&client_side_runs) {
            let mut results = checker.check(dry_run, notes)?;
            if let Some(client_side) = client_side {
                let client_side = checker.check(client_side, &mut Notes::default())?;
                results = either_side::worse(results, client_side);
            }
            report(results, ChangeLocation::of_manifest(dry_run.object()))?;
        }
        for old in &removed {
            let location = ChangeLocation::of_deletion(&old.object);
            report(checker.remove(old, notes)?, location)?;
        }
        Ok(())
    }

    /// Reads the stored objects: those of the incoming ones, and those that are only in `--old`.
    fn read_stored(
        &self,
        changes: Vec<ObjectChange>,
        cluster: &ClusterClient,
        catalog: &Catalog,
    ) -> Result<(Vec<Incoming>, Vec<LiveObject>)> {
        let (mut pairs, mut removed) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                ObjectChange::Create(new) => pairs.push((new, None)),
                ObjectChange::Update { old, new } => pairs.push((new, Some(*old))),
                ObjectChange::Delete(old) => removed.push(old),
            }
        }
        let is_tool_named = self.options.tool.tool.is_some();
        let incoming = cluster.for_each("Reading the objects", pairs, async |(new, old)| {
            let live = LiveObject::read(new, cluster, catalog).await?;
            Ok(Incoming::new(live, old, is_tool_named))
        })?;
        let removed = cluster.for_each("Reading the old objects", removed, async |old| {
            LiveObject::read(old, cluster, catalog).await
        })?;
        Ok((incoming, removed))
    }

    /// The tools that may deploy these objects.
    fn live_tools_for(
        &self,
        incoming: &[Incoming],
        removed: &[LiveObject],
        others: &[Object],
    ) -> Tools<'_> {
        let objects: Vec<_> = incoming.iter().map(|new| &new.live.object).collect();
        let stored = || incoming.iter().filter_map(|new| new.live.stored.as_ref());
        let is_first = match &self.files.old {
            Some(_) => removed.is_empty() && incoming.iter().all(|new| new.previous.is_none()),
            // Those two kinds are often made before an application is first deployed.
            None => incoming.iter().all(|new| {
                let identity = &new.live.object.identity;
                new.live.stored.is_none() || identity.is_crd() || identity.is_namespace()
            }),
        };
        let deployment = Deployment {
            options: &self.options.tool,
            namespace: self.files.namespace.as_deref(),
            objects: &objects,
            others,
            stored_metadata: &|| stored().map(|object| object["metadata"].clone()).collect(),
            is_first,
        };
        Tools::new(&self.options.tool, &deployment)
    }
}

/// Makes the incoming CRDs that the tool writes define their kinds.
fn install_crds(
    incoming: &[Incoming],
    tools: &Tools<'_>,
    early: &EarlyObjects,
    catalog: &mut Catalog,
) -> IncomingCrds {
    let (mut written, mut incoming_crds) = (Vec::new(), IncomingCrds::default());
    for crd in incoming
        .iter()
        .filter(|new| new.live.object.identity.is_crd())
    {
        let (object, state) = (&crd.live.object, crd.state());
        let deployer = tools.choose(&state, object.kind_in(catalog)).deployer;
        let is_written = matches!(deployer.plan(&state), Plan::Write(_));
        let is_installed = crd.live.stored.is_some();
        incoming_crds.add(object, is_written, is_installed, catalog);
        if is_written && !(is_installed && early.precede(object, &deployer)) {
            written.push(object);
        }
    }
    crds::install(catalog, &written);
    incoming_crds
}

/// Tries an object with its deployer, and with the client-side one if that could end differently.
async fn try_choice<'t>(
    incoming: Incoming,
    choice: Choice<'t>,
    cluster: &ClusterClient,
    catalog: &Catalog,
) -> Result<(DryRun<'t>, Option<DryRun<'t>>)> {
    let run = DryRun::run(incoming, choice.deployer, cluster, catalog).await?;
    // An object that a server-side apply can create can be created client-side too.
    let is_settled = run.stored().is_none() && run.applied_object().is_some();
    let client_side = match choice.client_side.filter(|_| !is_settled) {
        Some(deployer) => {
            Some(DryRun::run(run.incoming.clone(), deployer, cluster, catalog).await?)
        }
        None => None,
    };
    Ok((run, client_side))
}

/// The `userInfo` of the requests.
fn current_user(
    cluster: &ClusterClient,
    options: &CheckOptions,
    notes: &mut Notes,
) -> Result<UserInfo> {
    if let Some(user) = &options.user {
        return Ok(request::user_info(user, &options.groups));
    }
    if let Some(user) = cluster.writer()? {
        return Ok(read_user_info(&user));
    }
    notes.note(
        "the cluster does not say who the user is, so POLICY sees a user with no name; give --as"
            .into(),
    );
    Ok(request::user_info("", &[]))
}

/// Adds a note if a server-side apply's manager has never written some of the stored objects. An
/// apply removes only what the same manager applied before, so a wrong name would hide every removal.
fn note_unknown_manager(dry_runs: &[DryRun<'_>], notes: &mut Notes) {
    let written_by_others: Vec<_> = dry_runs
        .iter()
        .filter(|run| run.write.is_some() && run.plan.is_server_side())
        .filter_map(|run| Some((run.stored()?, &run.deployer.manager)))
        .filter(|(stored, _)| stored["metadata"]["managedFields"].is_array())
        .filter(|(stored, manager)| !managers::has_written(stored, manager))
        .collect();
    let (objects, manager) = match written_by_others[..] {
        [] => return,
        [(_, manager)] => ("1 stored object".to_owned(), manager),
        [(_, manager), ..] => (
            format!("{} stored objects", written_by_others.len()),
            manager,
        ),
    };
    let appliers = written_by_others
        .iter()
        .flat_map(|(stored, _)| managers::appliers(stored));
    let appliers: Vec<_> = appliers.collect::<BTreeSet<_>>().into_iter().collect();
    let remedy = if appliers.is_empty() {
        "give the --tool or the --field-manager that writes them".to_owned()
    } else {
        format!("try --field-manager {}", appliers.join(" or "))
    };
    notes.note(format!(
        "{manager} has never applied {objects}, so fields that the manifest omits are kept, and their removal is not checked; {remedy}"
    ));
}
