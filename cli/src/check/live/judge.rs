//! Judges each write on the cluster's own objects, or offline where the cluster cannot try it yet.

use std::collections::BTreeSet;

use serde_json::Value;

use super::answers::{add_refusal, add_warnings};
use super::trial::Trial;
use crate::admission::{Admission, Judgement, Judges, request};
use crate::check::args::{CheckArgs, DryRun};
use crate::check::replacement::{self, Step};
use crate::cluster::Refusal;
use crate::error::Result;
use crate::kinds::{Catalog, Kind};
use crate::objects::{Identity, Object, sops};
use crate::stored::{self, Update};

pub struct Judge<'a> {
    pub admission: &'a Admission<'a>,
    pub has_policies: bool,
    pub catalog: &'a Catalog,
    pub args: &'a CheckArgs,
    pub user: Value,
    /// The objects that were given, and that the cluster may not have yet.
    pub to_be_created: Vec<&'a Object>,
    /// By group and kind.
    pub changed_crds: BTreeSet<(&'a str, &'a str)>,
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
            Err(refusal) => match self.excuse_for(refusal, trial) {
                Some(excuse) => self.offline(trial, &excuse)?,
                None => self.refused(trial, refusal)?,
            },
        };
        add_warnings(&mut judgement, &fate.warnings);
        Ok(judgement)
    }

    fn accepted(&self, trial: &Trial, incoming: &Value) -> Result<Judgement> {
        let stored = trial.stored.clone().unwrap_or_default();
        let mut judgement = self.send(trial, stored, incoming.clone(), Judges::Policies)?;
        if self.has_changed_crd(trial) {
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
        let mut judgement = self.estimate(trial, trial.stored.as_ref(), incoming, judges)?;
        add_refusal(&mut judgement, refusal);
        if self.has_policies && trial.stored.is_some() {
            let note = "POLICY judged the file laid over the stored object, which shows no removed field and no takeover";
            judgement.notes.push(note.into());
        }
        Ok(judgement)
    }

    fn offline(&self, trial: &Trial, cause: &str) -> Result<Judgement> {
        let (stored, written) = (trial.stored.as_ref(), trial.object.to_json());
        let mut judgement = self.estimate(trial, stored, written, Judges::PoliciesAndServer)?;
        judgement
            .notes
            .insert(0, format!("judged offline, since {cause}"));
        Ok(judgement)
    }

    /// The server validates the new object before it finds that the stored one is in the way.
    fn create_again(&self, trial: &Trial) -> Result<Judgement> {
        let mut judgement = self.estimate(trial, None, trial.object.to_json(), Judges::Policies)?;
        if let Some(fate) = &trial.created_again {
            if let Err(refusal) = &fate.outcome
                && !refusal.is_caused_by_its_namesake()
            {
                match self.excuse_for(refusal, trial) {
                    Some(cause) => (judgement.notes).push(format!("judged offline, since {cause}")),
                    None => add_refusal(&mut judgement, refusal),
                }
            }
            add_warnings(&mut judgement, &fate.warnings);
        }
        Ok(judgement)
    }

    /// Why a refusal may be gone once the rest of the change is made.
    fn excuse_for(&self, refusal: &Refusal, trial: &Trial) -> Option<String> {
        let is_lacking = |it: &&Identity| {
            let plural = || self.catalog.plural(&it.group, &it.kind).text;
            ["", &trial.object.identity.namespace].contains(&it.namespace.as_str())
                && refusal.mentions(&it.name)
                && refusal.is_for_lack_of(&it.group, &it.kind, &plural(), &it.name)
        };
        let mut awaited = self.to_be_created.iter().map(|it| &it.identity);
        if let Some(lacking) = awaited.find(is_lacking) {
            return Some(format!("the cluster does not have the {lacking} yet"));
        }
        (self.has_changed_crd(trial) && !refusal.is_from_admission).then(|| {
            let message = &refusal.message;
            format!(
                "its CRD changes too; under the one that it has now, the cluster says: {message}"
            )
        })
    }

    fn has_changed_crd(&self, trial: &Trial) -> bool {
        let Identity { group, kind, .. } = &trial.object.identity;
        self.changed_crds.contains(&(group, kind))
    }

    /// Works out the incoming object as `--old` and `--new` do.
    fn estimate(
        &self,
        trial: &Trial,
        stored: Option<&Value>,
        incoming: Value,
        judges: Judges,
    ) -> Result<Judgement> {
        let (kind, mut notes) = (trial.object.kind_in(self.catalog), Vec::new());
        let (stored, incoming) = match stored.cloned() {
            None => (Value::Null, stored::created(incoming, kind, &mut notes)?),
            Some(mut stored) => {
                // It was read in another version if its own is not served yet.
                stored["apiVersion"] = incoming["apiVersion"].clone();
                let mut written = Update { stored, incoming };
                if trial.is_encrypted() {
                    notes.extend(sops::take_as_unchanged(&mut written));
                }
                let update = stored::updated(written, kind, &mut notes)?;
                (update.stored, update.incoming)
            }
        };
        let mut judgement = self.send(trial, stored, incoming, judges)?;
        judgement.notes.splice(..0, notes);
        Ok(judgement)
    }

    fn send(&self, trial: &Trial, old: Value, new: Value, judges: Judges) -> Result<Judgement> {
        let operation = match (&old, &new) {
            (Value::Null, _) => "CREATE",
            (_, Value::Null) => "DELETE",
            _ => "UPDATE",
        };
        let prefix = new["metadata"]["generateName"].as_str().map(str::to_owned);
        let object = &trial.object;
        let mut request = request::about(operation, object, old, new, self.catalog);
        request["userInfo"] = self.user.clone();
        request["dryRun"] = (self.args.dry_run == Some(DryRun::Server)).into();
        if let Some(resource) = &trial.resource {
            request["resource"]["resource"] = resource.plural.as_str().into();
        }
        let mut judgement = (self.admission).judge(request, &object.document.origin, judges)?;
        // The name that the server made up would differ from run to run.
        if object.identity.name.is_empty() {
            judgement.name = prefix.unwrap_or_default();
        }
        Ok(judgement)
    }
}
