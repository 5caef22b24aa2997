//! An index of kinds by group and by name, so that a search does not slow down with the number of CRDs.

use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::glob::Glob;

use super::kind::Kind;

/// For each key, the positions of its kinds in [`KindIndex::kinds`].
type Positions = BTreeMap<String, Vec<usize>>;

/// Every known version of every kind.
#[derive(Clone, Default)]
pub(super) struct KindIndex {
    kinds: Vec<Rc<Kind>>,
    by_group: Positions,
    /// By kind, and also by plural.
    by_name: Positions,
}

impl KindIndex {
    /// Adds one version of a kind.
    pub fn add(&mut self, kind: Rc<Kind>) {
        let position = self.kinds.len();
        let group = self.by_group.entry(kind.group.clone()).or_default();
        group.push(position);
        for name in [&kind.name, &kind.plural] {
            self.by_name.entry(name.clone()).or_default().push(position);
        }
        self.kinds.push(kind);
    }

    /// Whether any kind is in this group.
    pub fn has_group(&self, group: &str) -> bool {
        self.by_group.contains_key(group)
    }

    /// The kinds in these groups whose name or plural matches, in the order in which they were added.
    pub fn matching(&self, groups: &[Glob], names: &[Glob]) -> Vec<&Rc<Kind>> {
        let lists = [
            look_up(&self.by_group, groups),
            look_up(&self.by_name, names),
        ];
        let shortest = lists
            .into_iter()
            .flatten()
            .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let mut positions = match shortest {
            Some(lists) => lists.concat(),
            None => (0..self.kinds.len()).collect(),
        };
        positions.sort_unstable();
        positions.dedup();

        let matches = |globs: &[Glob], name: &str| globs.iter().any(|glob| glob.matches(name));
        positions
            .into_iter()
            .map(|position| &self.kinds[position])
            .filter(|kind| matches(groups, &kind.group))
            .filter(|kind| matches(names, &kind.name) || matches(names, &kind.plural))
            .collect()
    }
}

/// The positions under each key. `None` if a key is a pattern, which cannot be looked up.
fn look_up<'p>(positions: &'p Positions, keys: &[Glob]) -> Option<Vec<&'p [usize]>> {
    let under = |key: &str| positions.get(key).map_or(&[][..], Vec::as_slice);
    keys.iter().map(|key| key.literal().map(under)).collect()
}
