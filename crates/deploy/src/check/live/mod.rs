//! Checks a deployment against a cluster, which supplies the stored objects and dry-runs each write.

mod checker;
mod diff;
mod discovery;
mod dry_run;
mod lookup;
mod managers;
mod pending;
mod response;

use std::collections::BTreeSet;
use std::rc::Rc;

use field_guard_analysis::policy;
use field_guard_apiserver::request::read_user_info;
use field_guard_apiserver::server::{InputHints, ServerRules};
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use k8s_openapi::api::authentication::v1::UserInfo;

use super::change::{self, ChangeLocation};
use super::inputs::Inputs;
use super::options::{CheckOptions, DeploymentCheck};
use super::sender::Sender;
use crate::admission::Admission;
use crate::objects::Inventory;
use crate::request;
use crate::result::AdmissionResult;
use crate::tools::kubectl;
use checker::LiveChecker;
use dry_run::DryRun;
use lookup::LiveObjects;
use pending::PendingDependencies;

impl DeploymentCheck {
    /// Checks `files.new` against the objects in a cluster, by dry runs. Nothing is written.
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
        let catalog = &inputs.catalog;
        let new = change::deduplicate(inputs.new)?;

        // Only policies read the user, so without any the cluster is not asked.
        let user = if policies.is_empty() {
            request::user_info("", &[])
        } else {
            current_user(&cluster, options, notes)?
        };
        let manager = options.field_manager.as_deref();
        let manager = manager.unwrap_or(kubectl::FIELD_MANAGER);
        let dry_runs = cluster.for_each("Trying the change", new, async |object| {
            DryRun::run(object, &cluster, catalog, manager).await
        })?;
        note_unknown_manager(&dry_runs, manager, notes);

        let live_objects = Rc::new(LiveObjects::new(cluster.clone(), &dry_runs));
        let deployed = dry_runs.iter().map(|dry_run| &dry_run.object);
        let from_files = inputs.others.iter().chain(deployed);
        let from_files = from_files.filter(|object| !live_objects.has_dry_run(&object.identity));
        let mut inventory = Inventory::new(from_files, InputHints::FLAGS);
        inventory.cluster = Some(live_objects.clone());

        let server = ServerRules::new(catalog, Default::default(), redactions)?;
        let checker = LiveChecker {
            sender: Sender {
                admission: Admission::new(policies, &server, catalog, &inventory),
                catalog,
                user,
                dry_run: options.dry_run == Some(true),
                field_manager: Some(manager),
            },
            has_policies: !policies.is_empty(),
            cluster: &cluster,
            manager,
            pending: PendingDependencies::new(&dry_runs, &inputs.others, catalog),
        };
        for dry_run in &dry_runs {
            let results = checker.check(dry_run)?;
            live_objects.take_error()?;
            let location = ChangeLocation::of_manifest(&dry_run.object);
            for mut result in results {
                result.resolve_inconclusive(options.allow_inconclusive);
                on_result(result, &location);
            }
        }
        Ok(())
    }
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

/// Adds a note if `manager` has never written some of the stored objects. An apply removes only
/// what the same manager applied before, so a wrong name would hide every removal.
fn note_unknown_manager(dry_runs: &[DryRun], manager: &str, notes: &mut Notes) {
    let written_by_others: Vec<_> = dry_runs
        .iter()
        .filter(|dry_run| dry_run.is_update())
        .filter_map(|dry_run| dry_run.stored.as_ref())
        .filter(|stored| !managers::has_written(stored, manager))
        .collect();
    let objects = match written_by_others.len() {
        0 => return,
        1 => "1 stored object".to_owned(),
        count => format!("{count} stored objects"),
    };
    let appliers = written_by_others.into_iter().flat_map(managers::appliers);
    let appliers: Vec<_> = appliers.collect::<BTreeSet<_>>().into_iter().collect();
    let remedy = if appliers.is_empty() {
        "give the --field-manager that writes them".to_owned()
    } else {
        format!("try --field-manager {}", appliers.join(" or "))
    };
    notes.note(format!(
        "{manager} has never applied {objects}, so fields that the manifest omits are kept, and their removal is not checked; {remedy}"
    ));
}
