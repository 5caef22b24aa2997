//! The parts of an object that a set of paths can check, in a form that needs no pairing of list items.
//!
//! If two objects are equal in every part of the mask, those paths report no violation. The reverse
//! need not hold: wherever it would be hard to be exact, the mask includes more.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::glob::Glob;
use field_guard_policy::path::{Path, Specificity, Step};
use field_guard_policy::walk::{Area, Scope, Visibility};

// A value beyond these limits is included whole, which keeps a mask small for any settings.
const MAX_DEPTH: usize = 10;
const MAX_FIELDS_PER_MAP: usize = 200;
const MAX_NODES: usize = 2_000;

/// The parts of one value that matter.
#[derive(Default, PartialEq)]
pub enum FieldMask {
    /// No part of the value.
    #[default]
    Nothing,
    /// The whole value.
    Whole,
    /// Some of its fields or items.
    Partial(Box<PartialMask>),
}

/// The fields and items that matter in a value, which may turn out to be a map, a list or a scalar.
#[derive(PartialEq)]
pub struct PartialMask {
    /// Whether the value itself is guarded, so that it matters even if it is a scalar.
    pub is_guarded: bool,
    /// Whether a map with nothing of the mask in it equals no map at all, even if it is guarded.
    pub is_unset_when_empty: bool,
    /// For a map, the masks of the keys that some path names.
    pub fields: BTreeMap<String, FieldMask>,
    /// For a map, the mask of the keys that no path names.
    pub other_fields: Option<OtherFieldsMask>,
    /// For a list, the mask of its items. `None` includes the whole list.
    pub items: Option<ItemMask>,
}

/// The mask of a list: its length, and its items by position. An item that is not a map counts whole.
#[derive(PartialEq)]
pub struct ItemMask {
    /// The mask of each item.
    pub each: Box<PartialMask>,
    /// The list's keys. While they stay the same at each position, pairing by key is pairing by position.
    pub key_fields: Vec<String>,
    /// Restricts the mask to the items that have certain keys.
    pub only: Option<KeyFilter>,
    /// The only positions that matter, if the list is paired by position and every path names one.
    pub positions: Option<BTreeSet<usize>>,
}

/// Selects the list items that have one of several strings in a field.
#[derive(PartialEq)]
pub struct KeyFilter {
    /// The key field.
    pub field: String,
    /// The strings to select.
    pub values: Vec<String>,
}

/// The mask of the keys of a map that no path names literally.
#[derive(PartialEq)]
pub struct OtherFieldsMask {
    /// A key is included if it matches one of these.
    pub include: Vec<Glob>,
    /// A key is left out if it matches one of these.
    pub exclude: Vec<Glob>,
    /// The mask of each included key's value.
    pub mask: FieldMask,
}

impl FieldMask {
    /// Returns the mask of what `guarded` selects, less what `mutable` is certain to select. `pairing`
    /// are all the paths that may decide how list items are paired.
    pub fn new(scope: Scope, guarded: &[Path], mutable: &[Path], pairing: &[&Path]) -> FieldMask {
        let pairing = pairing.iter().filter(|path| path.pairs_by_content());
        let tails: Vec<PathTail<'_>> = guarded
            .iter()
            .map(|path| (path, PathRole::Guarded))
            .chain(mutable.iter().map(|path| (path, PathRole::Mutable)))
            .chain(pairing.map(|&path| (path, PathRole::Pairing)))
            .map(|(path, role)| PathTail {
                steps: path.steps(),
                role,
            })
            .collect();
        let root = MaskContext {
            is_guarded: false,
            area: Area::Top,
            depth: 0,
        };
        let nodes_left = MAX_NODES;
        MaskBuilder { scope, nodes_left }.value_mask(&tails, root)
    }

    /// Returns the mask of everything that the paths select, in any part of the object.
    pub fn covering(paths: &[Path]) -> FieldMask {
        FieldMask::new(Scope::Everything, paths, &[], &[])
    }

    /// Returns a mask that includes all of `masks`, and follows only named fields, to at most `depth`.
    pub fn simplified<'m>(masks: impl IntoIterator<Item = &'m FieldMask>, depth: usize) -> Self {
        let mut paths = Vec::new();
        for mask in masks {
            mask.collect_paths(&mut Vec::new(), depth, &mut paths);
        }
        FieldMask::covering(&paths)
    }

    /// Adds the paths that cover this mask, which is under `steps`.
    fn collect_paths(&self, steps: &mut Vec<Step>, depth: usize, paths: &mut Vec<Path>) {
        match self {
            FieldMask::Nothing => {}
            FieldMask::Partial(mask) if steps.len() < depth && mask.has_only_named_fields() => {
                for (key, child) in &mask.fields {
                    steps.push(Step::field(key));
                    child.collect_paths(steps, depth, paths);
                    steps.pop();
                }
            }
            FieldMask::Partial(_) | FieldMask::Whole => paths.push(Path::from_steps(steps.clone())),
        }
    }
}

impl PartialMask {
    /// Returns whether the whole value is hardly more than this mask, and so the simpler choice.
    fn is_nearly_whole(&self) -> bool {
        let has_every_key = |others: &OtherFieldsMask| {
            others.mask == FieldMask::Whole
                && others.exclude.is_empty()
                && others.include.iter().any(Glob::matches_everything)
        };
        self.items.is_none()
            && self.fields.values().all(|mask| *mask == FieldMask::Whole)
            && self.other_fields.as_ref().is_some_and(has_every_key)
    }

    /// Returns whether anything matters under one of the keys that the paths name.
    pub fn has_a_named_field(&self) -> bool {
        self.fields.values().any(|mask| *mask != FieldMask::Nothing)
    }

    fn has_only_named_fields(&self) -> bool {
        !self.is_guarded && self.other_fields.is_none() && self.has_a_named_field()
    }
}

/// The steps of a path that are still to be followed.
#[derive(Clone, Copy)]
struct PathTail<'p> {
    steps: &'p [Step],
    role: PathRole,
}

/// What a path contributes to a mask.
#[derive(Clone, Copy, PartialEq)]
enum PathRole {
    /// It adds fields, and is followed wherever it may match.
    Guarded,
    /// It removes fields, and is followed only where it is certain to match.
    Mutable,
    /// It only says how list items are paired, and is followed wherever it may match.
    Pairing,
}

/// Where in the object the builder is.
#[derive(Clone, Copy)]
struct MaskContext {
    /// Whether a guarded path ends at or above this value.
    is_guarded: bool,
    area: Area,
    depth: usize,
}

impl MaskContext {
    /// Returns the context of a list item, or of a key that no path names.
    fn unnamed_child(self) -> MaskContext {
        MaskContext {
            area: Area::Elsewhere,
            depth: self.depth + 1,
            ..self
        }
    }
}

/// Builds a [`FieldMask`] from paths.
struct MaskBuilder {
    scope: Scope,
    nodes_left: usize,
}

impl MaskBuilder {
    /// Returns the mask of the value that the paths have reached.
    fn value_mask(&mut self, tails: &[PathTail<'_>], mut context: MaskContext) -> FieldMask {
        let (ended, deeper): (Vec<PathTail<'_>>, Vec<PathTail<'_>>) =
            tails.iter().partition(|tail| tail.steps.is_empty());
        let has = |tails: &[PathTail<'_>], role| with_role(tails, role).next().is_some();
        context.is_guarded = has(&ended, PathRole::Guarded)
            || (context.is_guarded && !has(&ended, PathRole::Mutable));
        if !context.is_guarded && !has(&deeper, PathRole::Guarded) {
            return FieldMask::Nothing;
        }

        let keys = self.named_keys(&deeper, context);
        let has_mutable_child = has(&deeper, PathRole::Mutable);
        let is_too_large = context.depth >= MAX_DEPTH
            || keys.len() > MAX_FIELDS_PER_MAP.min(self.nodes_left)
            || self.nodes_left == 0;
        if (context.is_guarded && keys.is_empty() && !has_mutable_child) || is_too_large {
            return FieldMask::Whole;
        }
        self.nodes_left = self.nodes_left.saturating_sub(1 + keys.len());

        let fields = keys
            .into_iter()
            .map(|key| (key.to_owned(), self.field_mask(&deeper, context, key)))
            .collect();
        let mask = PartialMask {
            is_guarded: context.is_guarded,
            is_unset_when_empty: has_mutable_child || context.area == Area::Annotations,
            fields,
            other_fields: self.other_fields_mask(&deeper, context),
            items: self.item_mask(&deeper, context),
        };
        if mask.is_nearly_whole() {
            FieldMask::Whole
        } else {
            FieldMask::Partial(Box::new(mask))
        }
    }

    /// Returns the keys that need masks of their own: those that a path names, and those that the
    /// scope treats specially.
    fn named_keys<'t>(&self, tails: &[PathTail<'t>], context: MaskContext) -> BTreeSet<&'t str> {
        let mut next_steps = tails
            .iter()
            .filter(|tail| tail.role != PathRole::Pairing)
            .filter_map(|tail| tail.steps.first());
        let mut keys: BTreeSet<&str> = next_steps.clone().filter_map(Step::literal_key).collect();
        let reaches_any_key = context.is_guarded || next_steps.any(Step::is_wildcard);
        if reaches_any_key && self.scope != Scope::Everything {
            keys.extend(context.area.special_keys());
        }
        keys
    }

    /// Returns the mask of one named key of a map.
    fn field_mask(&mut self, tails: &[PathTail<'_>], map: MaskContext, key: &str) -> FieldMask {
        let matches_wildcards = match self.scope.visibility(map.area, key) {
            Visibility::Open => true,
            Visibility::IfNamed => false,
            Visibility::Hidden => return FieldMask::Nothing,
        };
        let inside = advance(tails, |step, _| match step {
            Step::Field(glob) => {
                glob.matches(key) && (matches_wildcards || glob.literal().is_some())
            }
            Step::Every => matches_wildcards,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => false,
        });
        let context = MaskContext {
            is_guarded: map.is_guarded && matches_wildcards,
            area: map.area.under(key),
            depth: map.depth + 1,
        };
        self.value_mask(&inside, context)
    }

    /// Returns the mask of the keys that no path names, if any of them matters.
    fn other_fields_mask(
        &mut self,
        tails: &[PathTail<'_>],
        map: MaskContext,
    ) -> Option<OtherFieldsMask> {
        let everything = Glob::from("*");
        let next_glob = |tail: &PathTail<'_>| match tail.steps.first()? {
            Step::Field(glob) if glob.literal().is_none() => Some(glob.clone()),
            Step::Every => Some(everything.clone()),
            _ => None,
        };
        let mut include: Vec<Glob> = with_role(tails, PathRole::Guarded)
            .filter_map(next_glob)
            .collect();
        let mut exclude = Vec::new();
        if include.is_empty() {
            let ending = with_role(tails, PathRole::Mutable).filter(|tail| tail.steps.len() == 1);
            exclude.extend(ending.filter_map(next_glob));
        }
        if map.is_guarded {
            include = vec![everything];
        }
        include.sort();
        include.dedup();

        let inside = advance(tails, |step, role| match step {
            // A pairing path may name a key that is not among the named keys.
            Step::Field(glob) => {
                role == PathRole::Pairing || (glob.literal().is_none() && role == PathRole::Guarded)
            }
            Step::Every => true,
            Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_) => false,
        });
        let mask = self.value_mask(&inside, map.unnamed_child());
        (mask != FieldMask::Nothing).then_some(OtherFieldsMask {
            include,
            exclude,
            mask,
        })
    }

    /// Returns the mask of a list's items, or `None` if the whole list must be included.
    fn item_mask(&mut self, tails: &[PathTail<'_>], list: MaskContext) -> Option<ItemMask> {
        // A field step also enters a list. But any value might be a list, and following that
        // possibility everywhere would double the mask at each level.
        let (field_steps, list_steps): (Vec<PathTail<'_>>, Vec<PathTail<'_>>) = tails
            .iter()
            .partition(|tail| matches!(tail.steps.first(), Some(Step::Field(_))));
        if list_steps.iter().all(|tail| tail.role == PathRole::Pairing) {
            return None;
        }
        let key_fields = key_fields(&list_steps)?;
        let mut inside = advance(&list_steps, |step, role| {
            role != PathRole::Mutable || step.specificity() == Specificity::Wildcard
        });
        inside.extend(field_steps);
        let FieldMask::Partial(each) = self.value_mask(&inside, list.unnamed_child()) else {
            return None;
        };
        let only = common_key_filter(tails)
            .filter(|filter| !list.is_guarded && key_fields == [&*filter.field]);
        let position = |tail: &PathTail<'_>| match tail.steps.first() {
            Some(Step::Position(position)) => Some(*position),
            _ => None,
        };
        let positions: Option<_> = with_role(tails, PathRole::Guarded).map(position).collect();
        Some(ItemMask {
            positions: positions.filter(|_| !list.is_guarded && key_fields.is_empty()),
            each,
            key_fields,
            only,
        })
    }
}

fn with_role<'t, 'p>(
    tails: &'t [PathTail<'p>],
    role: PathRole,
) -> impl Iterator<Item = &'t PathTail<'p>> {
    tails.iter().filter(move |tail| tail.role == role)
}

/// Returns the tails whose next step matches, each advanced past that step.
fn advance<'p>(
    tails: &[PathTail<'p>],
    matches: impl Fn(&Step, PathRole) -> bool,
) -> Vec<PathTail<'p>> {
    let advanced = |tail: &PathTail<'p>| {
        let (step, steps) = tail.steps.split_first()?;
        matches(step, tail.role).then_some(PathTail { steps, ..*tail })
    };
    tails.iter().filter_map(advanced).collect()
}

/// Returns the fields by which the paths pair a list's items, or `None` if one pairs them by value.
fn key_fields(tails: &[PathTail<'_>]) -> Option<Vec<String>> {
    let mut fields = BTreeSet::new();
    for step in tails.iter().filter_map(|tail| tail.steps.first()) {
        match step {
            Step::Set | Step::Scalars(_) => return None,
            Step::Keyed(keys) => {
                fields.extend(keys.fields.iter().filter_map(|key| key.split('.').next()));
            }
            Step::Field(_) | Step::Every | Step::Position(_) => {}
        }
    }
    Some(fields.into_iter().map(str::to_owned).collect())
}

/// Returns the items that the guarded paths select, if each names one by the same key, as `[name=app]` does.
fn common_key_filter(tails: &[PathTail<'_>]) -> Option<KeyFilter> {
    let (mut fields, mut values) = (BTreeSet::new(), BTreeSet::new());
    for tail in with_role(tails, PathRole::Guarded) {
        let Some(Step::Keyed(keys)) = tail.steps.first() else {
            return None;
        };
        let ([field], [Some(value)]) = (&keys.fields[..], &keys.wanted[..]) else {
            return None;
        };
        fields.insert(field);
        values.insert(value.clone());
    }
    let field = fields.first().filter(|_| fields.len() == 1)?;
    Some(KeyFilter {
        field: field.to_string(),
        values: values.into_iter().collect(),
    })
}
