//! Recognizes a record that was read before, in an overlapping log.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, RandomState};

use super::line::{LogSource, LoggedRecord};

/// The most records that are remembered, which keeps the memory under 20 MiB.
pub const MAX_REMEMBERED: usize = 400_000;

/// The records that have been read so far.
#[derive(Default)]
pub struct SeenRecords {
    hasher: RandomState,
    /// The first copy of each record, by the record's hash.
    first_copies: HashMap<u64, FirstCopy>,
    /// How many records were read again.
    pub duplicates: usize,
}

/// Where and when a record was first seen.
struct FirstCopy {
    source: LogSource,
    /// The sub-second part of its time, in nanoseconds, which is enough to tell two lines apart.
    nanoseconds: u32,
}

impl SeenRecords {
    /// Remembers a record, and returns whether it is new.
    ///
    /// The API server gives each call a new UID, so equal records are usually copies. They are not if
    /// the same component logged them at different times: then someone sent the same request again.
    pub fn insert(&mut self, logged: &LoggedRecord) -> bool {
        let nanoseconds = logged.time.map_or(0, |time| time.timestamp_subsec_nanos());
        let (source, has_room) = (logged.source, !self.is_full());
        let hash = self.hasher.hash_one(&logged.record);
        let is_duplicate = match self.first_copies.entry(hash) {
            Entry::Occupied(first) => {
                first.get().source != source || first.get().nanoseconds == nanoseconds
            }
            Entry::Vacant(slot) => {
                if has_room {
                    slot.insert(FirstCopy {
                        source,
                        nanoseconds,
                    });
                }
                false
            }
        };
        self.duplicates += usize::from(is_duplicate);
        !is_duplicate
    }

    /// Whether further records are no longer remembered.
    pub fn is_full(&self) -> bool {
        self.first_copies.len() == MAX_REMEMBERED
    }
}
