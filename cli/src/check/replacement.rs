//! Judges a write as its deployment tool would make it, which may be to delete and create instead.

use super::args::CheckArgs;
use super::marks::Replacement;
use super::writes::Write;
use crate::admission::{Admission, Judgement, Judges};
use crate::error::Result;
use crate::kinds::Catalog;
use crate::objects::Object;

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
        let mut notes = Vec::new();
        let request = write.request(self.args, self.catalog, &mut notes)?;
        let mut judgement = self.admission.judge(request, write.origin(), judges)?;
        judgement.notes.splice(..0, notes);
        Ok(judgement)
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
