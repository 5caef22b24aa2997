//! Whether one entry has anything against a key.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::key::{ItemKey, item_key};
use crate::budget::{self, Memory, Work};
use crate::checks::Clash;
use crate::glob::{Glob, GlobIndex};
use crate::json::Node;
use crate::path::Path;
use crate::settings::EscapeHatch;
use crate::sorted::Texts;
use crate::value::folded;
use crate::walk::{IncomingItem, Place, Segment, select_values};

/// An entry's reserved globs with letter case taken out, if it is to be ignored.
pub struct FoldedGlobs(Option<Vec<Glob>>);

impl FoldedGlobs {
    pub fn of(entry: &EscapeHatch) -> Self {
        let fold = |glob: &Glob| {
            budget::spend(Work::Number);
            Glob::from(&*fold(entry, &glob.to_string()))
        };
        let all = || entry.reserved.iter().map(fold).collect();
        FoldedGlobs(entry.ignore_case.then(all))
    }
}

pub struct Matcher<'a, 'g> {
    pub entry: &'a EscapeHatch,
    globs: &'g [Glob],
    reserved: GlobIndex<'g>,
    shadows: BTreeMap<Cow<'a, str>, &'a Path>,
}

/// What a matcher has found out about the containers that it was last asked about, since they may be
/// large and asked about for each of their members.
#[derive(Default)]
pub struct Memo<'a> {
    parent: Option<usize>,
    is_set: BTreeMap<&'a Path, bool>,
    list: Option<usize>,
    /// By position.
    is_repeated: Vec<bool>,
    memory: Memory,
}

impl<'a: 'g, 'g> Matcher<'a, 'g> {
    pub fn new((entry, folded): (&'a EscapeHatch, &'g FoldedGlobs)) -> Self {
        let globs = folded.0.as_deref().unwrap_or(&entry.reserved);
        let mut shadows = BTreeMap::new();
        for (key, path) in &entry.shadows {
            let (among, bytes) = (shadows.len(), 20 + key.len());
            budget::spend(Work::Searched { among, bytes });
            shadows.insert(fold(entry, key), path);
        }
        Matcher {
            entry,
            globs,
            reserved: GlobIndex::new(globs),
            shadows,
        }
    }

    pub fn clash(&self, memo: &mut Memo<'a>, hatch: &Place<'a>, key: &str) -> Option<Clash<'a>> {
        budget::spend(Work::Match);
        let key = &*fold(self.entry, key);
        if let Some(position) = self.reserved.find(key) {
            return self.entry.reserved.get(position).map(Clash::Reserved);
        }
        let (among, bytes) = (self.shadows.len(), key.len());
        budget::spend(Work::Searched { among, bytes });
        let field = *self.shadows.get(key)?;
        let parent = holder_of(hatch)?;
        if memo.parent.replace(parent.id()) != Some(parent.id()) {
            memo.is_set.clear();
        }
        let among = memo.is_set.len();
        budget::spend(Work::Searched { among, bytes: 64 });
        let is_set = memo.is_set.entry(field).or_insert_with(|| {
            let mut is_set = false;
            select_values(parent, field, &mut |_| is_set = true);
            is_set
        });
        is_set.then_some(Clash::Shadows(field))
    }

    /// Whether the entry has this very key, and not only a glob that matches it.
    pub fn spells_out(&self, key: &str) -> bool {
        let key = &*fold(self.entry, key);
        self.shadows.contains_key(key) || self.globs.iter().any(|it| it.literal() == Some(key))
    }

    /// Every item with a repeated key clashes, so that their order makes no difference.
    pub fn repeat(
        &self,
        memo: &mut Memo<'a>,
        hatch: &Place<'a>,
        item: IncomingItem<'a>,
    ) -> Option<Clash<'a>> {
        self.entry.key_field.as_ref()?;
        // The path selects either the list, or each of its items.
        let (list, position) = match (item.position, hatch.segment()) {
            (Some(position), _) => (hatch, position),
            (None, Segment::Item { positions, .. }) => (hatch.parent()?, positions.new?),
            (None, _) => return None,
        };
        let list = list.values().new?;
        if memo.list.replace(list.id()) != Some(list.id()) {
            memo.is_repeated = self.repeats_in(list);
            memo.memory = Memory::of(memo.is_repeated.len());
        }
        (memo.is_repeated.get(position) == Some(&true)).then_some(Clash::Repeated)
    }

    /// For each item, whether another has its key.
    fn repeats_in(&self, list: Node<'a>) -> Vec<bool> {
        let mut keys = Texts::default();
        for (position, value) in list.items().enumerate() {
            let position = Some(position);
            keys.push(|out| {
                // The mark tells an empty key from none.
                if let ItemKey::Known(key) = item_key(self.entry, IncomingItem { position, value })
                {
                    out.extend(["=", &fold(self.entry, &key.text)]);
                }
            });
        }
        let firsts = keys.sorted().firsts();
        let mut is_repeated = vec![false; firsts.len()];
        for (position, first) in firsts.iter().map(|it| *it as usize).enumerate() {
            if let Ok(both) = is_repeated.get_disjoint_mut([first, position]) {
                both.into_iter().for_each(|it| *it = true);
            }
        }
        is_repeated
    }
}

/// The map that holds a hatch, even where the path goes on into the hatch's items.
fn holder_of<'a>(hatch: &Place<'a>) -> Option<Node<'a>> {
    let mut above = hatch.upwards().skip(1);
    above.find_map(|place| place.values().new.filter(|it| it.is_map()))
}

fn fold<'t>(entry: &EscapeHatch, text: &'t str) -> Cow<'t, str> {
    let is_folded_already = || {
        budget::spend(Work::Read(text.len() / 2));
        text.bytes()
            .all(|it| it.is_ascii() && !it.is_ascii_uppercase())
    };
    if !entry.ignore_case || is_folded_already() {
        return text.into();
    }
    budget::spend(Work::Allocation);
    folded(text).collect()
}
