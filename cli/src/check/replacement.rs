//! Judges a write as its deployment tool would make it, which may be to delete and create instead.

use serde_json::Value;

use super::args::CheckArgs;
use super::marks::Replacement;
use super::update::OfflineUpdate;
use super::writes::{Write, as_asked};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::stored::Update;
use field_guard_deploy::admission::{Admission, Judgement, Judges, request};
use field_guard_deploy::objects::{Object, sops};
use field_guard_manifests::error::Result;

pub struct Deployer<'a> {
    pub admission: &'a Admission<'a>,
    pub judges: Judges,
    pub args: &'a CheckArgs,
    pub catalog: &'a Catalog,
}

impl Deployer<'_> {
    pub fn judge(&self, write: &Write) -> Result<Vec<Judgement>> {
        let Write::Update { old, new } = write else {
            return Ok(vec![self.send(write, self.judges)?]);
        };
        let metadata = |of: &Object| {
            let written = of.document.get("metadata");
            written.map(|it| it.tree.to_json()).unwrap_or_default()
        };
        let Some(replacement) = Replacement::asked_by(&metadata(new), &metadata(old)) else {
            return Ok(vec![self.send(write, self.judges)?]);
        };
        judge(replacement, |step| match step {
            Step::TryToUpdate => self.send(write, Judges::PoliciesAndServer),
            Step::Update => self.send(write, self.judges),
            Step::Delete => self.send(&Write::Delete((**old).clone()), self.judges),
            Step::Create => self.send(&Write::Create(new.clone()), self.judges),
        })
    }

    fn send(&self, write: &Write, judges: Judges) -> Result<Judgement> {
        let (catalog, mut notes) = (self.catalog, Vec::new());
        let request = match write {
            Write::Create(new) => {
                let incoming = new.as_stored(catalog, &mut notes)?;
                request::about("CREATE", new, Value::Null, incoming, catalog)
            }
            Write::Delete(old) => {
                let stored = old.as_stored(catalog, &mut Vec::new())?;
                request::about("DELETE", old, stored, Value::Null, catalog)
            }
            Write::Update { old, new } => return self.update(old, new, judges),
            Write::Recorded(document) => document.tree.to_json(),
        };
        let request = &mut as_asked(request, self.args);
        let mut judgement = self
            .admission
            .admit(request, None, write.origin(), judges)?;
        judgement.notes.splice(..0, notes);
        Ok(judgement)
    }

    fn update(&self, old: &Object, new: &Object, judges: Judges) -> Result<Judgement> {
        let update = OfflineUpdate {
            admission: self.admission,
            judges,
            kind: new.kind_in(self.catalog),
            origin: &new.document.origin,
            is_encrypted: sops::is_encrypted(&old.document) || sops::is_encrypted(&new.document),
            request_for: &|Update { stored, incoming }| {
                let request = request::about("UPDATE", new, stored, incoming, self.catalog);
                as_asked(request, self.args)
            },
        };
        let (stored, incoming) = (old.to_json(), new.to_json());
        Ok(update.judge(Update { stored, incoming })?.0)
    }
}

/// A request that a tool may make for a stored object with a mark.
pub enum Step {
    /// The update with what the API server refuses, whether or not its verdict was asked for.
    TryToUpdate,
    Update,
    Delete,
    Create,
}

pub fn judge(
    replacement: Replacement,
    send: impl Fn(Step) -> Result<Judgement>,
) -> Result<Vec<Judgement>> {
    if replacement.tries_the_update() && !sets_off(replacement, &send(Step::TryToUpdate)?) {
        let mut update = send(Step::Update)?;
        if !update.allowed {
            let note = format!("it is {replacement}, but a policy's denial does not set that off");
            update.notes.push(note);
        }
        return Ok(vec![update]);
    }
    let (delete, create) = (send(Step::Delete)?, send(Step::Create)?);
    // A deletion that nothing minds is not worth a line of its own.
    let mut judgements = Vec::from_iter((!delete.is_silent()).then_some(delete));
    judgements.push(create);
    for judgement in &mut judgements {
        let note = format!(
            "it is {replacement}, which that tool deletes and creates again, so it is not judged as an update"
        );
        judgement.notes.insert(0, note);
    }
    Ok(judgements)
}

fn sets_off(replacement: Replacement, tried: &Judgement) -> bool {
    let denial = tried.message.as_deref().unwrap_or_default();
    tried.is_refused_by_the_server() || replacement.is_set_off_by(denial)
}
