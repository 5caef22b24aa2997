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
        if replacement.tries_the_update() && !self.sets_off(replacement, write)? {
            let mut update = self.send(write, self.judges)?;
            if !update.allowed {
                let note =
                    format!("it is {replacement}, but a policy's denial does not set that off");
                update.notes.push(note);
            }
            return Ok(vec![update]);
        }
        let delete = self.send(&Write::Delete((**old).clone()), self.judges)?;
        let create = self.send(&Write::Create(new.clone()), self.judges)?;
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

    /// The API server refuses what it refuses, whether or not its verdict was asked for.
    fn sets_off(&self, replacement: Replacement, update: &Write) -> Result<bool> {
        let tried = self.send(update, Judges::PoliciesAndServer)?;
        let denial = tried.message.as_deref().unwrap_or_default();
        Ok(tried.is_refused_by_the_server() || replacement.is_set_off_by(denial))
    }

    fn send(&self, write: &Write, judges: Judges) -> Result<Judgement> {
        let mut notes = Vec::new();
        let request = write.request(self.args, self.catalog, &mut notes)?;
        let mut judgement = self.admission.judge(request, write.origin(), judges)?;
        judgement.notes.splice(..0, notes);
        Ok(judgement)
    }
}
