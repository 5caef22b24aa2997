//! `check --live`: the cluster gives the stored objects, and works out the incoming ones.

mod answers;
mod difference;
mod excuses;
mod judge;
mod kinds;
mod look_ups;
mod managers;
mod trial;

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::args::CheckArgs;
use super::report::Report;
use super::sides::Sides;
use super::writes::{self, Write};
use crate::output::{Output, counted};
use excuses::Excuses;
use field_guard_analysis::policy::{self, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::ServerRules;
use field_guard_client::cluster::{Cluster, Impersonation};
use field_guard_deploy::admission::{Admission, request};
use field_guard_deploy::objects::{Inventory, Loader};
use field_guard_manifests::error::{Origin, Result};
use judge::Judge;
use look_ups::LookUps;
use trial::Trial;

/// The name that `kubectl apply --server-side` writes under.
const DEFAULT_FIELD_MANAGER: &str = "kubectl";

#[derive(Debug, thiserror::Error)]
#[error("with --live it needs --as, since the cluster impersonates no group without a user")]
struct GroupsWithoutUser;

pub fn run(args: &CheckArgs, policies: &[Policy], output: &mut Output) -> Result<bool> {
    let mut cluster = Cluster::connect(&args.crds.cluster, impersonation(args)?)?;
    cluster.redactions = policy::redactions(policies).to_vec();
    let cluster = Rc::new(cluster);
    let mut catalog = Catalog::load(&args.crds.paths)?;
    let mut loader = Loader {
        catalog: &catalog,
        namespace: args.namespace.as_deref().or(Some(&cluster.namespace)),
        notes: &mut output.notes,
    };
    let Sides {
        mut new,
        mut others,
        ..
    } = Sides::load(args, policies, &mut loader)?;
    kinds::learn(&cluster, &mut new, &mut others, &mut catalog)?;
    let new = writes::without_copies(new)?;

    let user = match policies.is_empty() {
        true => request::user_info("", &[]),
        false => user(&cluster, args, output)?,
    };
    let manager = (args.field_manager.as_deref()).unwrap_or(DEFAULT_FIELD_MANAGER);
    let trials = cluster.for_each("Trying the change", new, async |object| {
        Trial::run(object, &cluster, &catalog, manager).await
    })?;
    note_what_stays(&trials, manager, output);

    let look_ups = Rc::new(LookUps::new(cluster.clone(), &trials));
    let given = others.iter().chain(trials.iter().map(|it| &it.object));
    let inventory = Inventory::of(given.filter(|it| !look_ups.has_result_for(&it.identity)))
        .backed_by(look_ups.clone());
    let server = ServerRules::new(&catalog, policy::redactions(policies))?;
    let judge = Judge {
        admission: &Admission::new(policies, &server, &catalog, &inventory),
        has_policies: !policies.is_empty(),
        catalog: &catalog,
        args,
        user,
        cluster: &cluster,
        manager,
        excuses: Excuses::new(&trials, &others, &catalog),
    };
    let mut report = Report::new(args);
    for trial in &trials {
        let judgements = judge.judge(trial)?;
        look_ups.first_failure()?;
        // Annotations go to the lines of the object as it is written.
        let written = Write::Create(trial.object.clone());
        for judgement in judgements {
            report.add(judgement, &written, output);
        }
    }
    Ok(report.finish(output))
}

fn impersonation(args: &CheckArgs) -> Result<Option<Impersonation>> {
    let user = args.user.clone().filter(|it| !it.is_empty());
    if user.is_none() && !args.groups.is_empty() {
        return Err(Origin::of("--as-group").error(GroupsWithoutUser));
    }
    let groups = args.groups.clone();
    Ok(user.map(|user| Impersonation { user, groups }))
}

/// The `userInfo` of the requests.
fn user(cluster: &Cluster, args: &CheckArgs, output: &mut Output) -> Result<Value> {
    if let Some(user) = &args.user {
        return Ok(request::user_info(user, &args.groups));
    }
    Ok(cluster.writer()?.unwrap_or_else(|| {
        output.note(
            "the cluster does not say who the user is, so POLICY sees one with no name; give --as"
                .into(),
        );
        request::user_info("", &[])
    }))
}

/// An apply removes only what the same manager has applied, so the wrong name hides every removal.
fn note_what_stays(trials: &[Trial], manager: &str, output: &mut Output) {
    let updates = trials.iter().filter(|it| it.is_surely_an_update());
    let is_foreign = |it: &&Value| {
        !managers::has_applied(it, manager) && !managers::is_written_client_side(it, manager)
    };
    let stored = updates.filter_map(|it| it.stored.as_ref());
    let foreign = Vec::from_iter(stored.filter(is_foreign));
    if foreign.is_empty() {
        return;
    }
    let appliers = BTreeSet::from_iter(foreign.iter().flat_map(|it| managers::appliers(it)));
    let remedy = match Vec::from_iter(appliers).join(" or ") {
        none if none.is_empty() => "give the --field-manager that writes them".to_owned(),
        names => format!("try --field-manager {names}"),
    };
    output.note(format!(
        "{manager} has made no server-side apply to {}, so a field that is left out stays, and is no change; {remedy}",
        counted(foreign.len(), "stored object")
    ));
}
