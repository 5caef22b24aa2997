//! Judges each write on the cluster's own objects, or offline where the cluster cannot try it yet.

use serde_json::Value;

use super::answers::{add_refusal, add_warnings};
use super::difference::merge_patch;
use super::excuses::{Excuses, lacking_role};
use super::managers;
use super::trial::Trial;
use crate::check::args::{self, CheckArgs};
use crate::check::replacement::{self, Step};
use crate::check::update::OfflineUpdate;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::stored::{self, Storing, Update};
use field_guard_client::cluster::{Cluster, DryRun, Fate, Refusal};
use field_guard_deploy::admission::{Admission, Judgement, Judges, Outcome, request};
use field_guard_manifests::error::Result;

pub struct Judge<'a> {
    pub admission: &'a Admission<'a>,
    pub has_policies: bool,
    pub catalog: &'a Catalog,
    pub args: &'a CheckArgs,
    pub user: Value,
    pub cluster: &'a Cluster,
    pub manager: &'a str,
    pub excuses: Excuses<'a>,
}

impl Judge<'_> {
    pub fn judge(&self, trial: &Trial) -> Result<Vec<Judgement>> {
        let (Some(replacement), Some(stored)) = (trial.replacement, &trial.stored) else {
            return Ok(vec![self.apply(trial)?]);
        };
        // The cluster's own verdict always counts here.
        replacement::judge(replacement, |step| match step {
            Step::TryToUpdate | Step::Update => self.apply(trial),
            Step::Delete => self.send(trial, stored.clone(), Value::Null, Judges::Policies),
            Step::Create => self.create_again(trial),
        })
    }

    fn apply(&self, trial: &Trial) -> Result<Judgement> {
        let Some(fate) = &trial.applied else {
            let cause = match trial.is_encrypted() {
                true => "it is encrypted with SOPS",
                false => "the cluster does not serve this version of the kind yet",
            };
            return self.offline(trial, cause);
        };
        let mut judgement = match &fate.outcome {
            Ok(incoming) => self.accepted(trial, incoming)?,
            Err(refusal) => match self.excuses.find(refusal, trial) {
                Some(excuse) => self.offline(trial, &excuse)?,
                None => self.refused(trial, refusal)?,
            },
        };
        add_warnings(&mut judgement, &fate.warnings);
        if trial.was_patched && judgement.verdict != Outcome::Allow {
            let note = "it was written client-side, so what was applied before and is now left out is taken as removed";
            judgement.notes.push(note.into());
        }
        Ok(judgement)
    }

    fn accepted(&self, trial: &Trial, incoming: &Value) -> Result<Judgement> {
        let stored = trial.stored.clone().unwrap_or_default();
        let owners = Vec::from_iter(managers::in_conflict(&stored, incoming, self.manager));
        let owners = owners.join(" and ");
        let mut judgement = self.send(trial, stored, incoming.clone(), Judges::Policies)?;
        if !owners.is_empty() {
            judgement.notes.push(format!(
                "it takes fields from {owners}, so without --force-conflicts the apply fails before any policy is asked"
            ));
        }
        if self.excuses.has_changed_crd(trial) {
            let note =
                "its CRD changes too, but it was tried under the one that the cluster has now";
            judgement.notes.push(note.into());
        }
        if trial.was_overtaken() {
            let note =
                "it kept changing while it was tried, so another's change may have been judged too";
            judgement.notes.push(note.into());
        }
        Ok(judgement)
    }

    /// The server gives no object. The file alone would seem to remove all that others have written.
    fn refused(&self, trial: &Trial, refusal: &Refusal) -> Result<Judgement> {
        let mut incoming = trial.stored.clone().unwrap_or_default();
        json_patch::merge(&mut incoming, &trial.object.to_json());
        // Our copy of Kubernetes' own rules names the very field and a remedy, which the server does not.
        let is_built_in = (trial.object.kind_in(self.catalog)).is_some_and(Kind::is_built_in);
        let judges = match is_built_in && !refusal.causes.is_empty() {
            true => Judges::PoliciesAndServer,
            false => Judges::Policies,
        };
        let (mut judgement, sent) =
            self.estimate(trial, trial.stored.as_ref(), incoming, judges)?;
        let reverted = if judgement.verdict == Outcome::Revert && !refusal.is_against_the_schema {
            self.try_the_reverted(trial, &sent)?
        } else {
            None
        };
        match reverted.map(|fate| fate.outcome) {
            Some(Ok(_)) => {
                let note = "the cluster refuses this today, and takes it once POLICY is there to revert it";
                judgement.notes.push(note.into());
                judgement
                    .unjudged
                    .extend(self.hidden_by_the_overlay(trial)?);
            }
            // The first refusal may be about the very fields that are put back.
            Some(Err(after_the_revert)) => add_refusal(&mut judgement, &after_the_revert),
            None => add_refusal(&mut judgement, refusal),
        }
        if let Some(role) = lacking_role(refusal, &trial.object) {
            (judgement.notes).push(format!("what the cluster does not find is the {role}"));
        }
        if self.has_policies && trial.stored.is_some() {
            let note = "POLICY judged the file laid over the stored object, which shows no removed field and no takeover";
            judgement.notes.push(note.into());
        }
        Ok(judgement)
    }

    /// The file laid over the stored object shows no removal and no takeover, which an apply may make.
    fn hidden_by_the_overlay(&self, trial: &Trial) -> Result<Vec<String>> {
        let (stored, written) = (trial.stored.as_ref(), trial.object.to_json());
        let (applied, _) = self.estimate(trial, stored, written, Judges::Policies)?;
        let mut causes = Vec::new();
        if !applied.unjudged.is_empty() {
            causes.push(
                "the cluster refuses the dry-run, so it does not say who would own the fields"
                    .to_owned(),
            );
        }
        causes.extend(applied.message.map(|denial| {
            format!("the cluster refuses the dry-run, and offline the apply is denied: {denial}")
        }));
        Ok(causes)
    }

    /// A revert comes before the server's validation, so it can rescue a write.
    fn try_the_reverted(&self, trial: &Trial, request: &Value) -> Result<Option<Fate>> {
        let Some(resource) = &trial.resource else {
            return Ok(None);
        };
        let write = DryRun {
            resource,
            object: &trial.object.to_json(),
            stored: trial.stored.as_ref(),
            field_manager: self.manager,
        };
        let patch = merge_patch(&request["oldObject"], &request["object"]);
        let fate = (self.cluster).wait_for(self.cluster.try_to_patch(&write, &patch))?;
        Ok(Some(fate))
    }

    fn offline(&self, trial: &Trial, cause: &str) -> Result<Judgement> {
        let (stored, written) = (trial.stored.as_ref(), trial.object.to_json());
        let (mut judgement, _) =
            self.estimate(trial, stored, written, Judges::PoliciesAndServer)?;
        judgement
            .notes
            .insert(0, format!("judged offline, since {cause}"));
        Ok(judgement)
    }

    /// The server validates the new object before it finds that the stored one is in the way.
    fn create_again(&self, trial: &Trial) -> Result<Judgement> {
        let (mut judgement, _) =
            self.estimate(trial, None, trial.object.to_json(), Judges::Policies)?;
        if let Some(fate) = &trial.created_again {
            if let Err(refusal) = &fate.outcome
                && !refusal.is_caused_by_its_namesake()
            {
                match self.excuses.find(refusal, trial) {
                    Some(cause) => (judgement.notes).push(format!("judged offline, since {cause}")),
                    None => add_refusal(&mut judgement, refusal),
                }
            }
            add_warnings(&mut judgement, &fate.warnings);
        }
        Ok(judgement)
    }

    /// Works out the incoming object as `--old` and `--new` do. Gives the request too, after any revert.
    fn estimate(
        &self,
        trial: &Trial,
        stored: Option<&Value>,
        incoming: Value,
        judges: Judges,
    ) -> Result<(Judgement, Value)> {
        let (kind, mut notes) = (trial.object.kind_in(self.catalog), Vec::new());
        if let Some(stored) = stored.cloned() {
            let update = OfflineUpdate {
                admission: self.admission,
                judges,
                kind,
                origin: &trial.object.document.origin,
                is_encrypted: trial.is_encrypted(),
                request_for: &|update| self.request(trial, update.stored, update.incoming),
            };
            return update.judge(Update { stored, incoming });
        }
        let incoming = stored::created(incoming, kind, &mut notes)?;
        let mut request = self.request(trial, Value::Null, incoming);
        let mut judgement = self.admit(trial, &mut request, judges)?;
        judgement.notes.splice(..0, notes);
        Ok((judgement, request))
    }

    fn send(&self, trial: &Trial, old: Value, new: Value, judges: Judges) -> Result<Judgement> {
        self.admit(trial, &mut self.request(trial, old, new), judges)
    }

    fn request(&self, trial: &Trial, old: Value, new: Value) -> Value {
        let operation = match (&old, &new) {
            (Value::Null, _) => "CREATE",
            (_, Value::Null) => "DELETE",
            _ => "UPDATE",
        };
        let mut request = request::about(operation, &trial.object, old, new, self.catalog);
        request["userInfo"] = self.user.clone();
        request::set_field_manager(&mut request, self.manager);
        request::set_dry_run(
            &mut request,
            self.args.dry_run == Some(args::DryRun::Server),
        );
        if let Some(resource) = &trial.resource {
            request["resource"]["resource"] = resource.plural.as_str().into();
        }
        request
    }

    fn admit(&self, trial: &Trial, request: &mut Value, judges: Judges) -> Result<Judgement> {
        let object = &trial.object;
        let (storing, origin) = (Some(Storing::default()), &object.document.origin);
        let mut judgement = self.admission.admit(request, storing, origin, judges)?;
        // The name that the server made up would differ from run to run.
        if object.identity.name.is_empty() {
            let prefix = request["object"]["metadata"]["generateName"].as_str();
            judgement.name = prefix.unwrap_or_default().to_owned();
        }
        Ok(judgement)
    }
}
