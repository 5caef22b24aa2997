//! Shares entries out among as few rules as will judge them all.
//!
//! All of a CRD's rules must hold, but within one of ours a single entry decides each place. So
//! entries whose paths overlap go into separate rules, unless the one that decides refuses all that
//! the other would.

use super::entry::Entry;
use super::scale::Count;
use field_guard_analysis::translation::{Side, Test};

const MOST_PATHS_IN_A_RULE: usize = 1000;

/// The entries of one rule.
#[derive(Default)]
pub struct Pack {
    pub entries: Vec<Entry>,
    pub judges_scale: bool,
    paths: usize,
}

pub fn packs(mut entries: Vec<Entry>, count: Option<&Count<'_>>) -> Vec<Pack> {
    let needs_scale = |entry: &Entry| count.is_some_and(|it| it.is_guarded_by(entry));
    // Those for scale requests decide what may join them. The deepest come next, so that most fields
    // stand in the first rule, and an entry with no `when` is there for the others to be tightened by.
    entries.sort_by_cached_key(|it| {
        (
            !needs_scale(it),
            std::cmp::Reverse(it.place.steps().len()),
            it.when.size(),
        )
    });
    let mut packs: Vec<Pack> = Vec::new();
    for entry in entries {
        let judges_scale = needs_scale(&entry);
        let suits_scale = count.is_none_or(|it| it.can_answer(&entry));
        let mut open = packs
            .iter_mut()
            .filter(|it| suits_scale || !it.judges_scale);
        match open.find_map(|pack| Some((pack.fitted(&entry)?, pack))) {
            Some((entry, pack)) => pack.add(entry),
            None => {
                let pack = packs.push_mut(Pack {
                    judges_scale,
                    ..Pack::default()
                });
                pack.add(entry);
            }
        }
    }
    for pack in &mut packs {
        pack.entries.sort_by(|a, b| a.place.cmp(&b.place));
    }
    packs
}

fn paths_of(entry: &Entry) -> usize {
    1 + entry.leniency.size()
}

impl Pack {
    fn add(&mut self, entry: Entry) {
        self.paths += paths_of(&entry);
        self.entries.push(entry);
    }

    /// The entry as it could stand here.
    fn fitted(&self, entry: &Entry) -> Option<Entry> {
        if self.paths + paths_of(entry) > MOST_PATHS_IN_A_RULE {
            return None;
        }
        let rivals = || (self.entries.iter()).filter(|it| it.place.interferes_with(&entry.place));
        // An entry with a `when` takes the place of one without, so it has to do that one's work too.
        let plain = rivals().find(|it| it.place == entry.place && it.when.size() == 0);
        let fitted = match plain {
            Some(_) if entry.when.size() == 0 => return None,
            Some(plain) => entry.tightened_by(plain)?,
            None => entry.clone(),
        };
        let is_plain = |it: &Entry| plain.is_some_and(|plain| std::ptr::eq(it, plain));
        // A freed time or field can empty a map, which an entry would take for a removal.
        let is_undisturbed = |it: &Entry| {
            it.options.limit.is_some() == fitted.options.limit.is_some()
                || [it, &fitted].iter().all(|it| {
                    it.leniency.respellable.is_empty() && it.leniency.interchangeable.is_empty()
                })
        };
        let can_stay =
            |it: &Entry| is_undisturbed(it) && (is_plain(it) || can_stand_together(it, &fitted));
        rivals().all(can_stay).then(|| fitted.clone())
    }
}

fn can_stand_together(one: &Entry, other: &Entry) -> bool {
    let are_exclusive = || !one.when.and(&other.when).is_possible();
    let is_about_emptying = |list: &Entry, item: &Entry| {
        let is_empty = |side: Side| list.when.has(&side.at(&list.place).is_not(Test::Filled));
        item.place.parent().as_ref() == Some(&list.place)
            && list.leniency.is_none()
            && Side::BOTH.into_iter().any(is_empty)
    };
    match one.place == other.place {
        true => one.options == other.options || are_exclusive(),
        false => {
            (is_about_emptying(one, other) || is_about_emptying(other, one)) && are_exclusive()
        }
    }
}
