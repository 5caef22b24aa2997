//! `escapeHatches`: free-form fields whose keys must not clash with real fields.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Clash, Found, Problem, Violation, entry_of, start};
use crate::glob::Glob;
use crate::json::Node;
use crate::path::Path;
use crate::request::Request;
use crate::settings::{Check, EscapeHatch, Rule};
use crate::value::{Equivalence, folded, scalar_text};
use crate::walk::{Place, Segment, Sides, Spot};

pub fn check<'a>(request: &Request<'a>, rule: &'a Rule, found: &mut Found<'_, 'a>) {
    if request.objects.new.is_none() || rule.escape_hatches.is_empty() {
        return;
    }
    let mut matchers: Vec<_> = rule.escape_hatches.iter().map(Matcher::new).collect();
    let mut each_clash = |object, visit: &mut dyn FnMut(&Use<'a>, Identity<'a>)| {
        start(request, Sides::of(None, object), rule, Check::EscapeHatches).select(&mut |spot| {
            let entries = spot
                .arrivals()
                .filter_map(|it| entry_of(&rule.escape_hatches, it));
            for entry in entries.map(|(index, _)| index).collect::<BTreeSet<_>>() {
                let Some(matcher) = matchers.get_mut(entry) else {
                    continue;
                };
                matcher.clashes(&spot.place, &mut |used, clash| {
                    let mut text = Equivalence::default().fingerprint(used.value);
                    text.push_str(&used.key);
                    visit(used, Identity { entry, clash, text });
                });
            }
        });
    };

    // Counted, not placed: an old clash may move with its list, but a copy of it is a new one.
    let mut tolerated: BTreeMap<Identity<'a>, usize> = BTreeMap::new();
    each_clash(request.objects.old, &mut |_, identity| {
        *tolerated.entry(identity).or_default() += 1
    });
    each_clash(
        request.objects.new,
        &mut |used, identity| match tolerated.get_mut(&identity) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let (key, clash) = (&used.key, identity.clash);
                found(Violation::new(&used.place, Problem::Clash { key, clash }));
            }
        },
    );
}

/// What makes a clash the same one in the stored and the incoming object.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Identity<'a> {
    entry: usize,
    clash: Clash<'a>,
    /// The value and the key.
    text: String,
}

/// One key in a hatch.
struct Use<'a> {
    place: Place<'a>,
    key: Cow<'a, str>,
    value: Node<'a>,
}

/// An entry, with letter case taken out where it is to be ignored.
struct Matcher<'a> {
    entry: &'a EscapeHatch,
    reserved: Vec<Glob>,
    shadows: BTreeMap<String, &'a Path>,
    /// Whether a shadowed field is set in a parent, which may be large and asked about often.
    is_set: BTreeMap<(usize, &'a Path), bool>,
    /// How often each key stands in the list that was last asked about.
    key_counts: BTreeMap<String, usize>,
    counted_list: Option<usize>,
}

impl<'a> Matcher<'a> {
    fn new(entry: &'a EscapeHatch) -> Self {
        let fold = |text: &str| fold(entry, text).into_owned();
        Matcher {
            entry,
            reserved: entry
                .reserved
                .iter()
                .map(|it| fold(&it.to_string()).into())
                .collect(),
            shadows: entry
                .shadows
                .iter()
                .map(|(key, path)| (fold(key), path))
                .collect(),
            is_set: BTreeMap::new(),
            key_counts: BTreeMap::new(),
            counted_list: None,
        }
    }

    fn clashes(&mut self, hatch: &Place<'a>, visit: &mut dyn FnMut(&Use<'a>, Clash<'a>)) {
        let has_keyed_items = self.entry.key_field.is_some();
        match hatch.values().new {
            Some(map) if map.is_map() && !(hatch.is_item() && has_keyed_items) => {
                for (key, value) in map.sorted_members() {
                    if let Some(clash) = self.clash(hatch, key) {
                        let place = hatch.child(Segment::Key(key), Sides::of(None, Some(value)));
                        visit(
                            &Use {
                                place,
                                key: key.into(),
                                value,
                            },
                            clash,
                        );
                    }
                }
            }
            _ => {
                for (place, value) in hatch.incoming_items() {
                    let (key, clash) = match item_key(self.entry, value) {
                        ItemKey::Absent => continue,
                        ItemKey::Unreadable => ("".into(), Some(Clash::Keyless)),
                        ItemKey::Text(key) => {
                            let clash = self
                                .clash(hatch, &key)
                                .or_else(|| self.repeat(&place, &key));
                            (key, clash)
                        }
                    };
                    if let Some(clash) = clash {
                        visit(&Use { place, key, value }, clash);
                    }
                }
            }
        }
    }

    /// Every item with a repeated key clashes, so that their order makes no difference.
    fn repeat(&mut self, item: &Place<'a>, key: &str) -> Option<Clash<'a>> {
        let entry = self.entry;
        let list = item
            .parent()?
            .values()
            .new
            .filter(|_| entry.key_field.is_some())?;
        if self.counted_list != Some(list.id()) {
            self.counted_list = Some(list.id());
            self.key_counts.clear();
            for item in list.items() {
                if let ItemKey::Text(key) = item_key(entry, item) {
                    *self
                        .key_counts
                        .entry(fold(entry, &key).into_owned())
                        .or_default() += 1;
                }
            }
        }
        (self.key_counts.get(fold(entry, key).as_ref()) > Some(&1)).then_some(Clash::Repeated)
    }

    fn clash(&mut self, hatch: &Place<'a>, key: &str) -> Option<Clash<'a>> {
        let key = &*fold(self.entry, key);
        let mut reserved = self.reserved.iter().zip(&self.entry.reserved);
        if let Some((_, as_written)) = reserved.find(|(glob, _)| glob.matches(key)) {
            return Some(Clash::Reserved(as_written));
        }
        let field = *self.shadows.get(key)?;
        // The parent is the map that holds the hatch, even where the path goes on into its items.
        let mut ancestors = std::iter::successors(hatch.parent(), |place| place.parent());
        let parent = ancestors.find_map(|place| place.values().new.filter(|it| it.is_map()))?;
        let is_set = self.is_set.entry((parent.id(), field)).or_insert_with(|| {
            let mut is_set = false;
            Spot::select_in(Some(parent), field, |_| is_set = true);
            is_set
        });
        is_set.then_some(Clash::Shadows(field))
    }
}

fn fold<'t>(entry: &EscapeHatch, text: &'t str) -> Cow<'t, str> {
    if entry.ignore_case {
        folded(text).collect()
    } else {
        text.into()
    }
}

enum ItemKey<'a> {
    Text(Cow<'a, str>),
    /// The item has no key, and so passes nothing through.
    Absent,
    Unreadable,
}

fn item_key<'a>(entry: &EscapeHatch, item: Node<'a>) -> ItemKey<'a> {
    let key = match (&entry.key_field, item.text()) {
        // `--flag=value` counts as `--flag`.
        (_, Some(text)) => Some(text.split_once('=').map_or(text, |(flag, _)| flag).into()),
        (Some(field), _) if item.is_map() => {
            match item
                .get(field)
                .or_else(|| item.at(field.split('.')))
                .filter(|it| !it.is_null())
            {
                Some(key) => scalar_text(key),
                None => return ItemKey::Absent,
            }
        }
        _ => scalar_text(item),
    };
    key.map_or(ItemKey::Unreadable, ItemKey::Text)
}
