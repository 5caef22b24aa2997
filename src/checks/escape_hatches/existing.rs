//! The clashes that the stored object already has, which are tolerated.
//!
//! They are counted rather than located: an existing clash may move within its list, but a copy of
//! it is new.

use super::EntryClash;
use crate::budget::{self, MemoryReservation, Work};
use crate::checks::Clash;
use crate::sorted::{SortedStrings, StringPool};

/// One stored clash: the key's use, the entry, the kind of clash, and whether it is still free. For
/// one use and entry, the kind determines the rest.
///
/// These are packed into one integer, in that order, so that sorting them reuses the module's code
/// for sorting integers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StoredClash(u64);

impl StoredClash {
    /// Set while no incoming clash has been matched with it. Free clashes sort last.
    const FREE: u64 = 1;

    /// Packs a clash that has not been matched yet. `used` is the index of the key's use.
    fn free(used: usize, clash: &EntryClash<'_>) -> StoredClash {
        let kind = match clash.clash {
            Clash::Reserved(_) => 0,
            Clash::Shadows(_) => 1,
            Clash::Repeated => 2,
            Clash::Keyless => 3,
        };
        // A rule has at most a thousand paths.
        StoredClash((clash.entry as u64) << 16 | kind << 8 | StoredClash::FREE).of_use(used as u32)
    }

    fn used(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn of_use(self, used: u32) -> StoredClash {
        StoredClash(u64::from(used) << 32 | u64::from(self.0 as u32))
    }
}

/// Collects the stored object's clashes.
#[derive(Default)]
pub struct ExistingClashesBuilder {
    uses: StringPool,
    stored: Vec<StoredClash>,
    memory: MemoryReservation,
}

impl ExistingClashesBuilder {
    /// Adds the clashes of one key. `identity` writes what identifies its use.
    pub fn add(&mut self, identity: impl FnOnce(&mut String), clashes: &[EntryClash<'_>]) {
        let used = self.uses.push(identity);
        budget::spend(Work::Values(2 * clashes.len()));
        if self
            .memory
            .try_reserve(&mut self.stored, clashes.len(), size_of::<StoredClash>())
        {
            let packed = clashes.iter().map(|clash| StoredClash::free(used, clash));
            self.stored.extend(packed);
        }
    }

    /// Sorts the clashes for searching.
    pub fn build(mut self) -> ExistingClashes {
        let uses = self.uses.sorted();
        let first_indices = uses.first_indices();
        for packed in &mut self.stored {
            if let Some(first) = first_indices.get(packed.used()) {
                *packed = packed.of_use(*first);
            }
        }
        if !self.stored.is_sorted() && budget::try_spend(Work::Sort(2 * self.stored.len())) {
            self.stored.sort_unstable();
        }
        ExistingClashes {
            uses,
            stored: self.stored,
            identity: String::new(),
            _memory: self.memory,
        }
    }
}

/// The stored object's clashes.
pub struct ExistingClashes {
    uses: SortedStrings,
    /// Sorted. Identical uses all have the index of the first of them.
    stored: Vec<StoredClash>,
    identity: String,
    _memory: MemoryReservation,
}

/// A use of a key that the stored object has too, and the range of its clashes.
#[derive(Clone, Copy)]
pub struct StoredUse {
    index: usize,
    first: usize,
    count: usize,
}

impl ExistingClashes {
    /// Finds a use of a key in the stored object. `identity` writes what identifies it.
    pub fn find(&mut self, identity: impl FnOnce(&mut String)) -> Option<StoredUse> {
        if self.stored.is_empty() {
            return None;
        }
        self.identity.clear();
        identity(&mut self.identity);
        let index = self.uses.find(&self.identity)?;
        let (among, bytes) = (self.stored.len(), 0);
        budget::spend(Work::Search { among, bytes });
        let end_of = |used: usize| self.stored.partition_point(|stored| stored.used() < used);
        let first = end_of(index);
        Some(StoredUse {
            index,
            first,
            count: end_of(index + 1) - first,
        })
    }

    /// Matches an incoming clash with a stored one that is still free, and returns whether there
    /// was one.
    pub fn claim(&mut self, used: StoredUse, clash: &EntryClash<'_>) -> bool {
        let range = used.first..used.first + used.count;
        let stored = self.stored.get_mut(range).unwrap_or_default();
        let (among, bytes) = (stored.len(), 0);
        budget::spend(Work::Search { among, bytes });
        let wanted = StoredClash::free(used.index, clash);
        let first_free = stored.partition_point(|packed| *packed < wanted);
        let packed = stored
            .get_mut(first_free)
            .filter(|packed| **packed == wanted);
        packed
            .map(|packed| packed.0 &= !StoredClash::FREE)
            .is_some()
    }
}
