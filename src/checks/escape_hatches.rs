//! `escapeHatches`: free-form fields whose keys must not clash with real fields.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Clash, Found, Problem, Violation, entry_of, start};
use crate::glob::{Glob, any_matches};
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
        }
    }

    fn clashes(&mut self, hatch: &Place<'a>, visit: &mut dyn FnMut(&Use<'a>, Clash<'a>)) {
        let entry = self.entry;
        let mut seen = BTreeSet::new();
        let mut judge = |place, key: Option<Cow<'a, str>>, value, may_repeat: bool| {
            let clash = key.as_ref().map_or(Some(Clash::Keyless), |key| {
                let key = fold(entry, key);
                let is_repeated = !may_repeat && !seen.insert(key.to_string());
                self.clash(hatch, &key)
                    .or(is_repeated.then_some(Clash::Repeated))
            });
            if let Some(clash) = clash {
                let key = key.unwrap_or_default();
                visit(&Use { place, key, value }, clash);
            }
        };
        match (hatch.values().new, &entry.key_field) {
            (Some(map), key_field) if map.is_map() && !(hatch.is_item() && key_field.is_some()) => {
                for (key, value) in map.sorted_members() {
                    let place = hatch.child(Segment::Key(key), Sides::of(None, Some(value)));
                    if place.values().new.is_some() {
                        judge(place, Some(key.into()), value, true);
                    }
                }
            }
            (_, key_field) => {
                for (place, item) in hatch.incoming_items() {
                    let key = match key_field.as_ref().filter(|_| item.is_map()) {
                        None => flag_name(item),
                        Some(field) => match item.get(field).filter(|it| !it.is_null()) {
                            Some(key) => scalar_text(key),
                            None => continue,
                        },
                    };
                    judge(place, key, item, key_field.is_none());
                }
            }
        }
    }

    fn clash(&mut self, hatch: &Place<'a>, key: &str) -> Option<Clash<'a>> {
        if any_matches(&self.reserved, key) {
            return Some(Clash::Reserved);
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

/// `--flag=value` counts as `--flag`.
fn flag_name(item: Node<'_>) -> Option<Cow<'_, str>> {
    match item.text().and_then(|text| text.split_once('=')) {
        Some((name, _)) => Some(name.into()),
        None => scalar_text(item),
    }
}
