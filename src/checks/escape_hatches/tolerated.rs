//! The clashes that the stored object has already.
//!
//! They are counted and not placed: an old clash may move with its list, but a copy of it is new.

use super::EntryClash;
use crate::budget::{self, Memory, Work};
use crate::checks::Clash;
use crate::sorted::{SortedTexts, Texts};

/// One stored clash: the use, the entry, the kind of clash, and whether it is free. For one use and
/// entry, the kind tells all the rest.
///
/// They are packed into one integer, in that order, so that marks share the module's code for sorting
/// integers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark(u64);

impl Mark {
    /// No incoming clash has been set against it yet. Those that are free sort last.
    const FREE: u64 = 1;

    fn free(used: usize, clash: &EntryClash<'_>) -> Mark {
        let kind = match clash.clash {
            Clash::Reserved(_) => 0,
            Clash::Shadows(_) => 1,
            Clash::Repeated => 2,
            Clash::Keyless => 3,
        };
        // A rule has at most a thousand paths.
        Mark((clash.entry as u64) << 16 | kind << 8 | Mark::FREE).of_use(used as u32)
    }

    fn used(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn of_use(self, used: u32) -> Mark {
        Mark(u64::from(used) << 32 | u64::from(self.0 as u32))
    }
}

#[derive(Default)]
pub struct Builder {
    uses: Texts,
    marks: Vec<Mark>,
    memory: Memory,
}

impl Builder {
    pub fn add(&mut self, identity: impl FnOnce(&mut String), clashes: &[EntryClash<'_>]) {
        let used = self.uses.push(identity);
        budget::spend(Work::Values(2 * clashes.len()));
        if (self.memory).make_room(&mut self.marks, clashes.len(), size_of::<Mark>()) {
            let marks = clashes.iter().map(|clash| Mark::free(used, clash));
            self.marks.extend(marks);
        }
    }

    pub fn build(mut self) -> Tolerated {
        let uses = self.uses.sorted();
        let firsts = uses.firsts();
        for mark in &mut self.marks {
            if let Some(first) = firsts.get(mark.used()) {
                *mark = mark.of_use(*first);
            }
        }
        if !self.marks.is_sorted() && budget::affords(Work::Sorted(2 * self.marks.len())) {
            self.marks.sort_unstable();
        }
        Tolerated {
            uses,
            marks: self.marks,
            identity: String::new(),
            _memory: self.memory,
        }
    }
}

pub struct Tolerated {
    uses: SortedTexts,
    /// Sorted. Equal uses have the number of the first of them.
    marks: Vec<Mark>,
    identity: String,
    _memory: Memory,
}

/// A use that the stored object has too, and where its marks are.
#[derive(Clone, Copy)]
pub struct StoredUse {
    number: usize,
    first_mark: usize,
    marks: usize,
}

impl Tolerated {
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub fn find(&mut self, identity: impl FnOnce(&mut String)) -> Option<StoredUse> {
        if self.marks.is_empty() {
            return None;
        }
        self.identity.clear();
        identity(&mut self.identity);
        let number = self.uses.find(&self.identity)?;
        let (among, bytes) = (self.marks.len(), 0);
        budget::spend(Work::Searched { among, bytes });
        let end_of = |used: usize| self.marks.partition_point(|it| it.used() < used);
        let first_mark = end_of(number);
        Some(StoredUse {
            number,
            first_mark,
            marks: end_of(number + 1) - first_mark,
        })
    }

    /// Sets an incoming clash against a stored one, if one is still free.
    pub fn claim(&mut self, used: StoredUse, clash: &EntryClash<'_>) -> bool {
        let range = used.first_mark..used.first_mark + used.marks;
        let marks = self.marks.get_mut(range).unwrap_or_default();
        let (among, bytes) = (marks.len(), 0);
        budget::spend(Work::Searched { among, bytes });
        let wanted = Mark::free(used.number, clash);
        let first_free = marks.partition_point(|mark| *mark < wanted);
        let mark = marks.get_mut(first_free).filter(|mark| **mark == wanted);
        mark.map(|mark| mark.0 &= !Mark::FREE).is_some()
    }
}
