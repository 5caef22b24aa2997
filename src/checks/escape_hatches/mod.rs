//! `escapeHatches`: free-form fields whose keys must not clash with real fields.

mod existing;
mod key;
mod matcher;

use super::{CheckContext, Clash, ClashingKey, OnViolation, Violation, ViolationKind};
use crate::budget;
use crate::json::JsonRef;
use crate::settings::EscapeHatch;
use crate::value::{Equivalence, scalar_text};
use crate::walk::{Dependencies, IncomingItem, ObjectField, OldNew, Segment, Visibility, WalkNode};
use existing::{ExistingClashes, ExistingClashesBuilder};
use key::{ItemKey, item_key};
use matcher::{FoldedGlobs, Matcher, MatcherCache};

/// Reports each clashing key that the stored object does not already have.
pub fn check<'a>(
    context: &CheckContext<'a, '_>,
    entries: &'a [EscapeHatch],
    on_violation: &mut OnViolation<'_, 'a>,
) {
    let folded: Vec<FoldedGlobs> = entries.iter().map(FoldedGlobs::of).collect();
    let matchers: Vec<Matcher<'a, '_>> = entries.iter().zip(&folded).map(Matcher::new).collect();

    // Most objects have no clash, and then the stored one is never read.
    let mut existing: Option<ExistingClashes> = None;
    let stored_clashes = || {
        let mut stored = ExistingClashesBuilder::default();
        ClashSearch::new(&matchers).run(&context.stored(), &mut |key_use, clashes| {
            stored.add(|out| key_use.push_identity(out), clashes);
        });
        stored.build()
    };
    ClashSearch::new(&matchers).run(&context.incoming(), &mut |key_use, clashes| {
        let existing = existing.get_or_insert_with(stored_clashes);
        let same_use = existing.find(|out| key_use.push_identity(out));
        for clash in clashes {
            if !same_use.is_some_and(|same_use| existing.claim(same_use, clash)) {
                let kind = ViolationKind::Clash {
                    key: &clash.key,
                    clash: clash.clash,
                };
                on_violation(
                    Violation::new(&key_use.field(), kind).depending_on(clash.dependencies),
                );
            }
        }
    });
}

/// One key of a hatch, with its value.
struct KeyUse<'u, 'a> {
    hatch: &'u ObjectField<'a>,
    child: HatchChild<'a>,
}

/// A child of a hatch.
#[derive(Clone, Copy)]
enum HatchChild<'a> {
    OfMap { key: &'a str, value: JsonRef<'a> },
    OfList(IncomingItem<'a>),
}

impl<'a> KeyUse<'_, 'a> {
    /// The field that holds the key's value.
    fn field(&self) -> ObjectField<'a> {
        match self.child {
            HatchChild::OfMap { key, value } => {
                let values = OldNew::of(None, Some(value));
                self.hatch.child(Segment::Key(key), values)
            }
            HatchChild::OfList(item) => self.hatch.of_incoming(item),
        }
    }

    /// Appends what identifies this use across the stored and the incoming object: its value and
    /// key.
    fn push_identity(&self, out: &mut String) {
        let (HatchChild::OfMap { value, .. } | HatchChild::OfList(IncomingItem { value, .. })) =
            self.child;
        Equivalence::default().write_canonical_form(value, out);
        match self.child {
            HatchChild::OfMap { key, .. } => out.push_str(key),
            // An item that is a map has its key among its values.
            HatchChild::OfList(_) => {
                out.extend(scalar_text(value).as_deref().map(key::before_value))
            }
        }
    }
}

/// A clash with one entry.
struct EntryClash<'a> {
    entry: usize,
    key: ClashingKey<'a>,
    clash: Clash<'a>,
    dependencies: Dependencies,
}

/// Receives each key that clashes, once, with its clashes for all entries.
type Visit<'v, 'a> = dyn FnMut(&KeyUse<'_, 'a>, &[EntryClash<'a>]) + 'v;

/// Searches the hatches of one object. Entries that select the same hatch share one iteration over
/// it.
struct ClashSearch<'s, 'a> {
    matchers: &'s [Matcher<'a, 's>],
    caches: Vec<MatcherCache<'a>>,
    clashes: Vec<EntryClash<'a>>,
}

impl<'s, 'a> ClashSearch<'s, 'a> {
    fn new(matchers: &'s [Matcher<'a, 's>]) -> Self {
        ClashSearch {
            matchers,
            caches: matchers.iter().map(|_| MatcherCache::default()).collect(),
            clashes: Vec::new(),
        }
    }

    /// Visits the clashing keys of every hatch in one object.
    fn run(&mut self, object: &WalkNode<'a, '_>, visit: &mut Visit<'_, 'a>) {
        object.select(&mut |hatch| {
            let Some(value) = hatch.field.values().new else {
                return;
            };
            // For an entry with a `keyField`, a map in a list is one item, and not a hatch of its
            // own.
            let sees_a_map = |entry: &usize| {
                let has_key_field = |matcher: &Matcher<'_, '_>| matcher.entry.key_field.is_some();
                let is_one_item =
                    hatch.field.is_item() && self.matchers.get(*entry).is_some_and(has_key_field);
                value.is_map() && !is_one_item
            };
            let (of_map, of_list): (Vec<_>, Vec<_>) =
                hatch.entries().into_iter().partition(sees_a_map);
            if !of_map.is_empty() {
                for (key, value) in value.sorted_members() {
                    self.check_child(hatch, HatchChild::OfMap { key, value }, &of_map, visit);
                }
            }
            if !of_list.is_empty() {
                for item in hatch.field.incoming_items() {
                    self.check_child(hatch, HatchChild::OfList(item), &of_list, visit);
                }
            }
        });
    }

    /// Checks one child of a hatch against the entries with these indices.
    fn check_child(
        &mut self,
        hatch: &WalkNode<'a, '_>,
        child: HatchChild<'a>,
        entries: &[usize],
        visit: &mut Visit<'_, 'a>,
    ) {
        self.clashes.clear();
        for &entry in budget::until_exhausted(entries) {
            let (Some(matcher), Some(cache)) =
                (self.matchers.get(entry), self.caches.get_mut(entry))
            else {
                continue;
            };
            if let Some((key, clash)) = clash_of(matcher, cache, hatch, child) {
                let dependencies = hatch.dependencies_of(entry);
                self.clashes.push(EntryClash {
                    entry,
                    key,
                    clash,
                    dependencies,
                });
            }
        }
        if !self.clashes.is_empty() {
            let hatch = &hatch.field;
            visit(&KeyUse { hatch, child }, &self.clashes);
        }
    }
}

/// A child's key and how it clashes with one entry, if it does.
fn clash_of<'a>(
    matcher: &Matcher<'a, '_>,
    cache: &mut MatcherCache<'a>,
    hatch: &WalkNode<'a, '_>,
    child: HatchChild<'a>,
) -> Option<(ClashingKey<'a>, Clash<'a>)> {
    match child {
        HatchChild::OfMap { key, .. } => {
            let clash = matcher.clash(cache, &hatch.field, key)?;
            let is_in_scope = match hatch.visibility_of(key) {
                Visibility::Open => true,
                Visibility::IfNamed => matcher.names_literally(key),
                Visibility::Hidden => false,
            };
            is_in_scope.then_some((ClashingKey::name(key.into()), clash))
        }
        HatchChild::OfList(item) => match item_key(matcher.entry, item) {
            ItemKey::Absent => None,
            ItemKey::Unreadable => Some((ClashingKey::name("".into()), Clash::Keyless)),
            ItemKey::Known(key) => {
                let clash = matcher.clash(cache, &hatch.field, &key.text);
                let clash = clash.or_else(|| matcher.repeat(cache, &hatch.field, item))?;
                Some((key, clash))
            }
        },
    }
}
