//! Matches keys against one `escapeHatches` entry.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::key::{ItemKey, item_key};
use crate::budget::{self, MemoryReservation, Work};
use crate::checks::Clash;
use crate::glob::{Glob, GlobIndex};
use crate::json::JsonRef;
use crate::path::Path;
use crate::settings::EscapeHatch;
use crate::sorted::StringPool;
use crate::value::fold_case;
use crate::walk::{IncomingItem, ObjectField, Segment, select_values};

/// An entry's `reserved` globs in lower case, if it has `ignoreCase`.
pub struct FoldedGlobs(Option<Vec<Glob>>);

impl FoldedGlobs {
    /// Folds an entry's globs.
    pub fn of(entry: &EscapeHatch) -> Self {
        let fold = |glob: &Glob| {
            budget::spend(Work::Number);
            Glob::from(&*fold(entry, &glob.to_string()))
        };
        let all = || entry.reserved.iter().map(fold).collect();
        FoldedGlobs(entry.ignore_case.then(all))
    }
}

/// An entry, indexed for matching keys.
pub struct Matcher<'a, 'g> {
    /// The entry.
    pub entry: &'a EscapeHatch,
    globs: &'g [Glob],
    reserved: GlobIndex<'g>,
    shadows: BTreeMap<Cow<'a, str>, &'a Path>,
}

/// What a matcher knows about the containers that it last saw. They may be large, and are needed
/// for each of their children.
#[derive(Default)]
pub struct MatcherCache<'a> {
    parent: Option<usize>,
    is_set: BTreeMap<&'a Path, bool>,
    list: Option<usize>,
    /// For each position in the list, whether its key is repeated.
    is_repeated: Vec<bool>,
    memory: MemoryReservation,
}

impl<'a: 'g, 'g> Matcher<'a, 'g> {
    /// Indexes an entry.
    pub fn new((entry, folded): (&'a EscapeHatch, &'g FoldedGlobs)) -> Self {
        let globs = folded.0.as_deref().unwrap_or(&entry.reserved);
        let mut shadows = BTreeMap::new();
        for (key, path) in &entry.shadows {
            let (among, bytes) = (shadows.len(), 20 + key.len());
            budget::spend(Work::Search { among, bytes });
            shadows.insert(fold(entry, key), path);
        }
        Matcher {
            entry,
            globs,
            reserved: GlobIndex::new(globs),
            shadows,
        }
    }

    /// Checks a key against `reserved` and `shadows`.
    pub fn clash(
        &self,
        cache: &mut MatcherCache<'a>,
        hatch: &ObjectField<'a>,
        key: &str,
    ) -> Option<Clash<'a>> {
        budget::spend(Work::Match);
        let key = &*fold(self.entry, key);
        if let Some(position) = self.reserved.find(key) {
            return self.entry.reserved.get(position).map(Clash::Reserved);
        }
        let (among, bytes) = (self.shadows.len(), key.len());
        budget::spend(Work::Search { among, bytes });
        let field = *self.shadows.get(key)?;
        let parent = parent_map(hatch)?;
        if cache.parent.replace(parent.id()) != Some(parent.id()) {
            cache.is_set.clear();
        }
        let among = cache.is_set.len();
        budget::spend(Work::Search { among, bytes: 64 });
        let is_set = cache.is_set.entry(field).or_insert_with(|| {
            let mut is_set = false;
            select_values(parent, field, &mut |_| is_set = true);
            is_set
        });
        is_set.then_some(Clash::Shadows(field))
    }

    /// Whether the entry names this key literally, and not only through a glob.
    pub fn names_literally(&self, key: &str) -> bool {
        let key = &*fold(self.entry, key);
        self.shadows.contains_key(key) || self.globs.iter().any(|glob| glob.literal() == Some(key))
    }

    /// Checks whether an item's key is repeated. Every item with that key clashes, so that their
    /// order makes no difference.
    pub fn repeat(
        &self,
        cache: &mut MatcherCache<'a>,
        hatch: &ObjectField<'a>,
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
        if cache.list.replace(list.id()) != Some(list.id()) {
            cache.is_repeated = self.repeats_in(list);
            cache.memory = MemoryReservation::new(cache.is_repeated.len());
        }
        (cache.is_repeated.get(position) == Some(&true)).then_some(Clash::Repeated)
    }

    /// For each item, whether another has the same key.
    fn repeats_in(&self, list: JsonRef<'a>) -> Vec<bool> {
        let mut keys = StringPool::default();
        for (position, value) in list.items().enumerate() {
            let position = Some(position);
            keys.push(|out| {
                // The prefix distinguishes an empty key from none.
                if let ItemKey::Known(key) = item_key(self.entry, IncomingItem { position, value })
                {
                    out.extend(["=", &fold(self.entry, &key.text)]);
                }
            });
        }
        let first_indices = keys.sorted().first_indices();
        let mut is_repeated = vec![false; first_indices.len()];
        for (position, &first) in first_indices.iter().enumerate() {
            if let Ok(both) = is_repeated.get_disjoint_mut([first as usize, position]) {
                both.into_iter().for_each(|flag| *flag = true);
            }
        }
        is_repeated
    }
}

/// The map that holds a hatch, even if the path continues into the hatch's items.
fn parent_map<'a>(hatch: &ObjectField<'a>) -> Option<JsonRef<'a>> {
    let mut above = hatch.ancestors().skip(1);
    above.find_map(|field| field.values().new.filter(|value| value.is_map()))
}

/// A key in lower case, if the entry has `ignoreCase`.
fn fold<'t>(entry: &EscapeHatch, text: &'t str) -> Cow<'t, str> {
    let is_folded_already = || {
        budget::spend(Work::Read(text.len() / 2));
        text.bytes()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    };
    if !entry.ignore_case || is_folded_already() {
        return text.into();
    }
    budget::spend(Work::Allocation);
    fold_case(text).collect()
}
