//! The parts of an object that some paths can judge, in a form that needs no pairing of items.
//!
//! Two objects that are equal in all watched parts give those paths no violation. The reverse need not
//! hold: wherever it would be hard to be exact, more is watched.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::glob::Glob;
use field_guard_policy::path::{Breadth, Path, Step};
use field_guard_policy::walk::{Area, Scope, Visibility};

/// Beyond these, a place is watched whole. They keep a watch small, whatever the settings.
const MOST_LEVELS: usize = 10;
const MOST_FIELDS_OF_A_MAP: usize = 200;
const MOST_PLACES: usize = 2_000;

/// What is watched at and under one place.
#[derive(Clone, Debug, PartialEq)]
pub enum Watch {
    Nothing,
    Whole,
    Parts(Box<Parts>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// Whether a value that is no map and no list counts too. Otherwise the paths find nothing in it.
    pub is_guarded: bool,
    /// Whether a map with nothing watched in it is as good as none, even if it is guarded.
    pub is_unset_when_empty: bool,
    /// Of a map: the keys that some path names.
    pub fields: BTreeMap<String, Watch>,
    /// Of a map: the keys that none names.
    pub other_fields: Option<OtherFields>,
    /// Of a list. `None` if it is watched whole.
    pub items: Option<Items>,
}

/// A list's length, and its items by position. An item that is no map is watched whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Items {
    pub each: Box<Parts>,
    /// While each position keeps these fields, pairing by key is pairing by position.
    pub key_fields: Vec<String>,
    /// If given, only the items that have one of some texts in a field.
    pub only: Option<Wanted>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    pub field: String,
    pub texts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OtherFields {
    /// The keys that match one of these, and none of `except`.
    pub among: Vec<Glob>,
    pub except: Vec<Glob>,
    pub watch: Watch,
}

/// How far a path has come.
#[derive(Clone, Copy)]
struct Trail<'p> {
    steps: &'p [Step],
    effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// Such a path goes on wherever it may match.
    Guards,
    /// A `mutable` one goes on only where it is sure to.
    Frees,
    /// This one only says how lists pair, wherever it may match.
    Pairs,
}

#[derive(Clone, Copy)]
struct Position {
    /// An entry at or above it judges all that is there.
    is_guarded: bool,
    area: Area,
    depth: usize,
}

/// Works out a watch from paths.
pub struct Watcher<'p> {
    scope: Scope,
    pairing: Vec<&'p Path>,
    places_left: usize,
}

impl<'p> Watcher<'p> {
    /// `pairing` are the paths that say how lists pair.
    pub fn new(scope: Scope, pairing: impl IntoIterator<Item = &'p Path>) -> Self {
        Watcher {
            scope,
            pairing: pairing
                .into_iter()
                .filter(|it| it.pairs_by_content())
                .collect(),
            places_left: MOST_PLACES,
        }
    }

    pub fn watch(mut self, guarded: &[Path], freed: &[Path]) -> Watch {
        let trail = |effect| {
            move |path| Trail {
                steps: Path::steps(path),
                effect,
            }
        };
        let mut trails: Vec<Trail<'_>> = guarded.iter().map(trail(Effect::Guards)).collect();
        trails.extend(freed.iter().map(trail(Effect::Frees)));
        trails.extend(self.pairing.iter().copied().map(trail(Effect::Pairs)));
        let top = Position {
            is_guarded: false,
            area: Area::Top,
            depth: 0,
        };
        self.at(&trails, top)
    }

    fn at(&mut self, trails: &[Trail<'_>], mut position: Position) -> Watch {
        let (ended, going_on): (Vec<Trail<'_>>, Vec<Trail<'_>>) =
            trails.iter().partition(|it| it.steps.is_empty());
        let has = |trails: &[Trail<'_>], effect| trails.iter().any(|it| it.effect == effect);
        position.is_guarded =
            has(&ended, Effect::Guards) || (position.is_guarded && !has(&ended, Effect::Frees));
        if !position.is_guarded && !has(&going_on, Effect::Guards) {
            return Watch::Nothing;
        }

        let keys = self.named_keys(&going_on, position);
        let has_nothing_left_out = keys.is_empty() && !has(&going_on, Effect::Frees);
        let is_too_large = position.depth >= MOST_LEVELS
            || keys.len() > MOST_FIELDS_OF_A_MAP.min(self.places_left)
            || self.places_left == 0;
        if (position.is_guarded && has_nothing_left_out) || is_too_large {
            return Watch::Whole;
        }
        self.places_left = self.places_left.saturating_sub(1 + keys.len());

        let fields = keys.into_iter().map(|key| {
            let watch = self.field(&going_on, position, key);
            (key.to_owned(), watch)
        });
        let parts = Parts {
            is_guarded: position.is_guarded,
            is_unset_when_empty: has(&going_on, Effect::Frees)
                || position.area == Area::Annotations,
            fields: fields.collect(),
            other_fields: self.other_fields(&going_on, position),
            items: self.items(&going_on, position),
        };
        match parts.is_all_there_is() {
            true => Watch::Whole,
            false => Watch::Parts(Box::new(parts)),
        }
    }

    fn named_keys<'t>(&self, trails: &[Trail<'t>], position: Position) -> BTreeSet<&'t str> {
        let judging = trails.iter().filter(|it| it.effect != Effect::Pairs);
        let first_steps = judging.filter_map(|it| it.steps.first());
        let mut keys: BTreeSet<&str> = first_steps.clone().filter_map(Step::literal_key).collect();
        let reaches_any_key = position.is_guarded || first_steps.clone().any(Step::is_wildcard);
        if reaches_any_key && self.scope != Scope::Everything {
            keys.extend(position.area.keys_apart());
        }
        keys
    }

    fn field(&mut self, trails: &[Trail<'_>], map: Position, key: &str) -> Watch {
        let is_open = match self.scope.visibility(map.area, key) {
            Visibility::Open => true,
            Visibility::IfNamed => false,
            Visibility::Hidden => return Watch::Nothing,
        };
        let inside = past(trails, |step, _| match step {
            Step::Field(glob) => glob.matches(key) && (is_open || glob.literal().is_some()),
            Step::Every => is_open,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => false,
        });
        let position = Position {
            is_guarded: map.is_guarded && is_open,
            area: map.area.under(key),
            depth: map.depth + 1,
        };
        self.at(&inside, position)
    }

    fn other_fields(&mut self, trails: &[Trail<'_>], map: Position) -> Option<OtherFields> {
        let everything = Glob::from("*");
        let pattern = |trail: &Trail<'_>| match trail.steps.first()? {
            Step::Field(glob) if glob.literal().is_none() => Some(glob.clone()),
            Step::Every => Some(everything.clone()),
            _ => None,
        };
        let mut among: Vec<Glob> = (trails.iter().filter(|it| it.effect == Effect::Guards))
            .filter_map(pattern)
            .collect();
        let mut except = Vec::new();
        if among.is_empty() {
            let frees_members = |it: &&Trail<'_>| it.effect == Effect::Frees && it.steps.len() == 1;
            except.extend(trails.iter().filter(frees_members).filter_map(pattern));
        }
        if map.is_guarded {
            among = vec![everything];
        }
        among.sort();
        among.dedup();

        let inside = past(trails, |step, effect| match step {
            // A path that only pairs may name a key that is not among the named ones.
            Step::Field(glob) => {
                effect == Effect::Pairs || (glob.literal().is_none() && effect == Effect::Guards)
            }
            Step::Every => true,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => false,
        });
        let watch = self.at(&inside, map.inside());
        (watch != Watch::Nothing).then_some(OtherFields {
            among,
            except,
            watch,
        })
    }

    fn items(&mut self, trails: &[Trail<'_>], list: Position) -> Option<Items> {
        // A field step enters a list too, but any place might be one, and following that everywhere
        // would double the watch at each level.
        let is_field = |step: &Step| matches!(step, Step::Field(_));
        let (waiting, entering): (Vec<Trail<'_>>, Vec<Trail<'_>>) =
            (trails.iter()).partition(|it| it.steps.first().is_some_and(is_field));
        if entering.iter().all(|it| it.effect == Effect::Pairs) {
            return None;
        }
        let key_fields = key_fields(&entering)?;
        let mut inside = past(&entering, |step, effect| {
            effect != Effect::Frees || step.breadth() == Breadth::Wildcard
        });
        inside.extend(waiting);
        let Watch::Parts(each) = self.at(&inside, list.inside()) else {
            return None;
        };
        let key_fields: Vec<String> = key_fields.into_iter().map(str::to_owned).collect();
        let only =
            wanted_by_all(trails).filter(|it| !list.is_guarded && key_fields == [&*it.field]);
        Some(Items {
            each,
            key_fields,
            only,
        })
    }
}

/// The fields by which these paths pair a list's items. `None` if one pairs them by their whole value.
fn key_fields<'p>(entering: &[Trail<'p>]) -> Option<BTreeSet<&'p str>> {
    let mut fields = BTreeSet::new();
    for step in entering.iter().filter_map(|it| it.steps.first()) {
        match step {
            Step::Set | Step::Scalars(_) => return None,
            Step::Keyed(keys) => {
                fields.extend(keys.fields.iter().filter_map(|it| it.split('.').next()))
            }
            Step::Field(_) | Step::Every | Step::Position(_) => {}
        }
    }
    Some(fields)
}

/// The items that the guarding paths name, if each does so as `[name=app]` does, by the same field.
fn wanted_by_all(trails: &[Trail<'_>]) -> Option<Wanted> {
    let (mut fields, mut texts) = (BTreeSet::new(), BTreeSet::new());
    for trail in trails.iter().filter(|it| it.effect == Effect::Guards) {
        let Some(Step::Keyed(keys)) = trail.steps.first() else {
            return None;
        };
        let ([field], [Some(text)]) = (&keys.fields[..], &keys.wanted[..]) else {
            return None;
        };
        fields.insert(field);
        texts.insert(text.clone());
    }
    let field = fields.first().filter(|_| fields.len() == 1)?;
    Some(Wanted {
        field: field.to_string(),
        texts: texts.into_iter().collect(),
    })
}

impl Position {
    /// That of an item, or of a key that no path names.
    fn inside(self) -> Position {
        Position {
            area: Area::Elsewhere,
            depth: self.depth + 1,
            ..self
        }
    }
}

/// The trails whose next step passes a test, each moved past it.
fn past<'p>(trails: &[Trail<'p>], passes: impl Fn(&Step, Effect) -> bool) -> Vec<Trail<'p>> {
    let moved = |trail: &Trail<'p>| {
        let (step, steps) = trail.steps.split_first()?;
        passes(step, trail.effect).then_some(Trail { steps, ..*trail })
    };
    trails.iter().filter_map(moved).collect()
}

impl Parts {
    /// Whether to watch the whole value would hardly be more, and much simpler.
    fn is_all_there_is(&self) -> bool {
        let has_every_key = |others: &OtherFields| {
            others.watch == Watch::Whole
                && others.except.is_empty()
                && others.among.iter().any(Glob::matches_everything)
        };
        self.items.is_none()
            && self.fields.values().all(|it| *it == Watch::Whole)
            && self.other_fields.as_ref().is_some_and(has_every_key)
    }
}

impl Watch {
    /// A watch of at least all that the given ones watch, which follows only named fields, and those
    /// for no more than `levels`.
    pub fn simplified<'w>(watches: impl IntoIterator<Item = &'w Watch>, levels: usize) -> Watch {
        let mut paths = Vec::new();
        for watch in watches {
            watch.collect_paths(&mut Vec::new(), levels, &mut paths);
        }
        Watcher::new(Scope::Everything, []).watch(&paths, &[])
    }

    fn collect_paths(&self, steps: &mut Vec<Step>, levels: usize, paths: &mut Vec<Path>) {
        match self {
            Watch::Nothing => {}
            Watch::Parts(parts) if steps.len() < levels && parts.has_only_named_fields() => {
                for (key, watch) in &parts.fields {
                    steps.push(Step::field(key));
                    watch.collect_paths(steps, levels, paths);
                    steps.pop();
                }
            }
            Watch::Parts(_) | Watch::Whole => paths.push(Path::from_steps(steps.clone())),
        }
    }
}

impl Parts {
    fn has_only_named_fields(&self) -> bool {
        let watches_one = self.fields.values().any(|it| *it != Watch::Nothing);
        !self.is_guarded && self.other_fields.is_none() && watches_one
    }
}
