//! `escapeHatches`: free-form fields whose keys must not clash with real fields.

mod key;
mod matcher;
mod tolerated;

use super::{Clash, Found, Problem, Task, Violation};
use crate::budget;
use crate::json::Node;
use crate::settings::EscapeHatch;
use crate::value::{Equivalence, scalar_text};
use crate::walk::{Doubt, IncomingItem, Place, Segment, Sides, Spot, Visibility};
use key::{ItemKey, item_key};
use matcher::{FoldedGlobs, Matcher, Memo};
use tolerated::Tolerated;

pub use key::ClashingKey;

pub fn check<'a>(task: &Task<'a, '_>, entries: &'a [EscapeHatch], found: &mut Found<'_, 'a>) {
    let folded: Vec<FoldedGlobs> = entries.iter().map(FoldedGlobs::of).collect();
    let matchers: Vec<Matcher<'a, '_>> = entries.iter().zip(&folded).map(Matcher::new).collect();

    // Most objects have no clash, and then the stored one is never read.
    let mut tolerated: Option<Tolerated> = None;
    let stored_clashes = || {
        let mut stored = Tolerated::builder();
        Search::new(&matchers).run(&task.stored(), &mut |used, clashes| {
            stored.add(|out| used.push_identity(out), clashes);
        });
        stored.build()
    };
    Search::new(&matchers).run(&task.incoming(), &mut |used, clashes| {
        let tolerated = tolerated.get_or_insert_with(stored_clashes);
        let same_use = tolerated.find(|out| used.push_identity(out));
        for clash in clashes {
            if !same_use.is_some_and(|same_use| tolerated.claim(same_use, clash)) {
                let problem = Problem::Clash {
                    key: &clash.key,
                    clash: clash.clash,
                };
                found(Violation::new(&used.place(), problem).resting_on(clash.doubt));
            }
        }
    });
}

/// One member of a hatch.
struct Use<'u, 'a> {
    hatch: &'u Place<'a>,
    member: Member<'a>,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    OfMap { key: &'a str, value: Node<'a> },
    OfList(IncomingItem<'a>),
}

impl<'a> Use<'_, 'a> {
    fn place(&self) -> Place<'a> {
        match self.member {
            Member::OfMap { key, value } => {
                let values = Sides::of(None, Some(value));
                self.hatch.child(Segment::Key(key), values)
            }
            Member::OfList(item) => self.hatch.of_incoming(item),
        }
    }

    /// Writes what makes this the same use in the stored and the incoming object: its value and key.
    fn push_identity(&self, out: &mut String) {
        let (Member::OfMap { value, .. } | Member::OfList(IncomingItem { value, .. })) =
            self.member;
        Equivalence::default().push_fingerprint(value, out);
        match self.member {
            Member::OfMap { key, .. } => out.push_str(key),
            // An item that is a map has its key among its values.
            Member::OfList(_) => out.extend(scalar_text(value).as_deref().map(key::before_value)),
        }
    }
}

/// What one entry has against a use.
struct EntryClash<'a> {
    entry: usize,
    key: ClashingKey<'a>,
    clash: Clash<'a>,
    doubt: Option<Doubt>,
}

/// Gets each use that clashes, once, with all that the entries have against it.
type Visit<'v, 'a> = dyn FnMut(&Use<'_, 'a>, &[EntryClash<'a>]) + 'v;

/// Goes through the hatches of one object. Entries that share a hatch share the pass over it.
struct Search<'s, 'a> {
    matchers: &'s [Matcher<'a, 's>],
    memos: Vec<Memo<'a>>,
    clashes: Vec<EntryClash<'a>>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(matchers: &'s [Matcher<'a, 's>]) -> Self {
        Search {
            matchers,
            memos: matchers.iter().map(|_| Memo::default()).collect(),
            clashes: Vec::new(),
        }
    }

    fn run(&mut self, object: &Spot<'a, '_>, visit: &mut Visit<'_, 'a>) {
        object.select(&mut |hatch| {
            let Some(value) = hatch.place.values().new else {
                return;
            };
            // To an entry with a `keyField`, a map in a list is one item and not a hatch of its own.
            let sees_a_map = |entry: &usize| {
                let has_key_field = |it: &Matcher<'_, '_>| it.entry.key_field.is_some();
                let is_one_item =
                    hatch.place.is_item() && self.matchers.get(*entry).is_some_and(has_key_field);
                value.is_map() && !is_one_item
            };
            let (of_map, of_list): (Vec<_>, Vec<_>) =
                hatch.entries().into_iter().partition(sees_a_map);
            if !of_map.is_empty() {
                for (key, value) in value.sorted_members() {
                    self.try_member(hatch, Member::OfMap { key, value }, &of_map, visit);
                }
            }
            if !of_list.is_empty() {
                for item in hatch.place.incoming_items() {
                    self.try_member(hatch, Member::OfList(item), &of_list, visit);
                }
            }
        });
    }

    fn try_member(
        &mut self,
        hatch: &Spot<'a, '_>,
        member: Member<'a>,
        entries: &[usize],
        visit: &mut Visit<'_, 'a>,
    ) {
        self.clashes.clear();
        for &entry in budget::while_it_lasts(entries) {
            let (Some(matcher), Some(memo)) = (self.matchers.get(entry), self.memos.get_mut(entry))
            else {
                continue;
            };
            if let Some((key, clash)) = clash_of(matcher, memo, hatch, member) {
                let doubt = hatch.doubt_about(entry);
                self.clashes.push(EntryClash {
                    entry,
                    key,
                    clash,
                    doubt,
                });
            }
        }
        if !self.clashes.is_empty() {
            let hatch = &hatch.place;
            visit(&Use { hatch, member }, &self.clashes);
        }
    }
}

fn clash_of<'a>(
    matcher: &Matcher<'a, '_>,
    memo: &mut Memo<'a>,
    hatch: &Spot<'a, '_>,
    member: Member<'a>,
) -> Option<(ClashingKey<'a>, Clash<'a>)> {
    match member {
        Member::OfMap { key, .. } => {
            let clash = matcher.clash(memo, &hatch.place, key)?;
            let is_judged = match hatch.visibility_of(key) {
                Visibility::Open => true,
                Visibility::IfNamed => matcher.spells_out(key),
                Visibility::Hidden => false,
            };
            is_judged.then_some((ClashingKey::name(key.into()), clash))
        }
        Member::OfList(item) => match item_key(matcher.entry, item) {
            ItemKey::Absent => None,
            ItemKey::Unreadable => Some((ClashingKey::name("".into()), Clash::Keyless)),
            ItemKey::Known(key) => {
                let clash = matcher.clash(memo, &hatch.place, &key.text);
                let clash = clash.or_else(|| matcher.repeat(memo, &hatch.place, item))?;
                Some((key, clash))
            }
        },
    }
}
