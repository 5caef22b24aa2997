//! Two fields that the API server keeps equal, and a rule that treats them differently.

use super::edits::{Edit, edit};
use super::peers::{Peer, Peers};
use crate::path::Path;
use crate::settings::{Check, Location, Rule};

/// One of the two fields is guarded against an edit that the other is not.
#[derive(Debug)]
pub struct AliasGap {
    pub guarded: Path,
    pub free: Path,
    pub harm: Harm,
}

#[derive(Debug)]
pub enum Harm {
    /// The free field fills the guarded one again after a revert.
    Refills,
    /// The rule frees a field on purpose, which cannot change without the guarded one.
    FreesInVain,
}

impl Peers<'_> {
    /// How a rule fails by telling a field from its alias, and where in the rule. The API server
    /// copies the field over the alias, and the alias into the field only while that is unset.
    pub fn alias_gap(
        &self,
        rule: &Rule,
        field: &Path,
        alias: &Path,
    ) -> Option<(Location, AliasGap)> {
        let (one, another) = (r#""a""#, r#""b""#);
        let edits = [
            Edit::of(None, Some(one.to_owned())),
            edit(one, another),
            Edit::of(Some(one.to_owned()), None),
        ];
        let gap = |guarded: &Path, free: &Path, edit: &Edit| {
            let check = rule.objector(&guarded.plain_keys()?, edit, can_be_reverted)?;
            let free_keys = free.plain_keys()?;
            let stops_it = |rule: &Rule| rule.stops(&free_keys, edit, can_be_reverted);
            if stops_it(rule) {
                return None;
            }
            let reverts_it = |peer: Peer<'_>| {
                peer.backs(rule) && peer.settings.may_revert(peer.rule) && stops_it(peer.rule)
            };
            let is_copied_over = guarded == alias || edit.old.is_none();
            let (place, harm) = match rule.place_that_could_free(free) {
                Some(place) => (place, Harm::FreesInVain),
                None if is_copied_over
                    && self.own.may_revert(rule)
                    && !self.all().any(reverts_it) =>
                {
                    (rule.entry_for(check, guarded)?, Harm::Refills)
                }
                None => return None,
            };
            let (guarded, free) = (guarded.clone(), free.clone());
            Some((
                place,
                AliasGap {
                    guarded,
                    free,
                    harm,
                },
            ))
        };
        (edits.iter()).find_map(|edit| gap(field, alias, edit).or_else(|| gap(alias, field, edit)))
    }
}

impl Rule {
    /// The `mutable` path or the entry that takes exactly this field out of a wider one.
    fn place_that_could_free(&self, field: &Path) -> Option<Location> {
        let mut own = self.paths().into_iter().filter(|it| it.path == field);
        let deciding = own.find(|it| it.check.is_none_or(|it| it.facts().has_one_entry_per_path));
        deciding.map(|it| it.location())
    }
}

fn can_be_reverted(check: &Check<'_>) -> bool {
    check.facts().can_be_reverted
}
