//! Follows a path through a schema, as the walk does through an object.

use field_guard_policy::glob::Glob;
use field_guard_policy::path::Step;

/// What a schema says of the values at one place. The command implements it for OpenAPI schemas.
pub trait Shape<'s>: Copy {
    /// The fields that it names, if it is a map.
    fn fields(self) -> Vec<(&'s str, Self)>;
    /// One of those fields. A schema that can find it without listing them all should do so.
    fn field(self, name: &str) -> Option<Self> {
        let mut fields = self.fields().into_iter();
        fields.find(|(it, _)| *it == name).map(|(_, shape)| shape)
    }
    /// What keys that it does not name may hold, if it may have any.
    fn other_fields(self) -> Option<Self>;
    /// What its items hold, if it may be a list.
    fn items(self) -> Option<Self>;
    /// Whether it says nothing, so that anything may stand here.
    fn is_open(self) -> bool;
    /// Whether the value is stored as a string.
    fn is_text(self) -> bool;
    /// Whether it is declared to be a whole number or a string, and nothing says which.
    fn is_number_or_text(self) -> bool {
        false
    }
    /// The value's type, if it can have only one.
    fn sort(self) -> Option<Sort>;
    /// Whether it requires a field, or gives it a default.
    fn always_has(self, field: &str) -> bool;
}

/// A JSON type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Null,
    Text,
    Number,
    Boolean,
    List,
    Map,
}

/// A place in a schema that a path selects.
#[derive(Clone, Copy)]
pub struct Selected<S> {
    pub shape: S,
    /// The nearest map above it. `None` at the top.
    pub holder: Option<S>,
}

/// What some steps select under any of the shapes. Nothing, if they all lack it.
pub fn follow<'s, S: Shape<'s>>(from: &[S], steps: &[Step]) -> Vec<Selected<S>> {
    let holder = None;
    let start = from.iter().map(|&shape| Selected { shape, holder });
    steps.iter().fold(start.collect(), |places, step| {
        let next = places.into_iter().flat_map(|place| take(place, step));
        next.collect()
    })
}

/// Like [`follow`], for when the holders do not matter.
pub fn shapes_at<'s, S: Shape<'s>>(from: &[S], steps: &[Step]) -> Vec<S> {
    follow(from, steps).iter().map(|it| it.shape).collect()
}

fn take<'s, S: Shape<'s>>(place: Selected<S>, step: &Step) -> Vec<Selected<S>> {
    let members = |key: &Glob| {
        let map = through_lists(place.shape);
        let holder = Some(map);
        let shapes = fields_matching(map, key).into_iter();
        shapes.map(|shape| Selected { shape, holder }).collect()
    };
    match (step, place.shape.items()) {
        (Step::Field(key), _) => members(key),
        (Step::Every, None) => members(&"*".into()),
        (Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_), None) => Vec::new(),
        (Step::Scalars(_), Some(item)) if item.sort() == Some(Sort::Map) => Vec::new(),
        (Step::Keyed(keys), Some(item)) if !keys.fields.iter().all(|it| has_key(item, it)) => {
            Vec::new()
        }
        (
            Step::Every | Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_),
            Some(shape),
        ) => {
            // Where anything may stand, the value may as well be a map that holds its members.
            let holder = if place.shape.is_open() {
                Some(place.shape)
            } else {
                place.holder
            };
            vec![Selected { shape, holder }]
        }
    }
}

fn fields_matching<'s, S: Shape<'s>>(map: S, key: &Glob) -> Vec<S> {
    if let Some(name) = key.literal() {
        return Vec::from_iter(map.field(name).or_else(|| map.other_fields()));
    }
    let named = map.fields().into_iter().filter(|(it, _)| key.matches(it));
    let named = named.map(|(_, shape)| shape);
    named.chain(map.other_fields()).collect()
}

/// The innermost items if this is a list, which is where a field step goes.
pub fn through_lists<'s, S: Shape<'s>>(shape: S) -> S {
    let items = shape.items().filter(|_| !shape.is_open());
    items.map_or(shape, through_lists)
}

/// Whether items of this shape can have a dotted key field.
pub fn has_key<'s, S: Shape<'s>>(item: S, dotted: &str) -> bool {
    let steps: Vec<Step> = dotted.split('.').map(Step::field).collect();
    !follow(&[item], &steps).is_empty()
}

/// Whether every scalar at or under a place is known to be a string.
pub fn holds_only_text<'s, S: Shape<'s>>(shape: S) -> bool {
    // Some schemas contain themselves.
    const MOST_LEVELS: usize = 8;
    let mut level = vec![shape];
    for _ in 0..MOST_LEVELS {
        let maps = level.iter().map(|it| through_lists(*it));
        let inside: Vec<Vec<S>> = maps
            .filter(|it| !it.is_text())
            .map(|map| fields_matching(map, &"*".into()))
            .collect();
        if inside.iter().any(Vec::is_empty) {
            return false;
        }
        level = inside.concat();
    }
    level.is_empty()
}

impl<'s> Shape<'s> for crate::Schema<'s> {
    fn fields(self) -> Vec<(&'s str, Self)> {
        self.fields()
    }
    fn field(self, name: &str) -> Option<Self> {
        self.field(name)
    }
    fn other_fields(self) -> Option<Self> {
        self.other_fields()
    }
    fn items(self) -> Option<Self> {
        self.possible_items()
    }
    fn is_open(self) -> bool {
        self.is_untyped()
    }
    fn is_text(self) -> bool {
        self.is_string()
    }
    fn is_number_or_text(self) -> bool {
        self.is_int_or_string() && !self.is_quantity()
    }
    fn sort(self) -> Option<Sort> {
        use crate::JsonType;
        Some(match self.json_type()? {
            JsonType::Null => Sort::Null,
            JsonType::String => Sort::Text,
            JsonType::Number => Sort::Number,
            JsonType::Boolean => Sort::Boolean,
            JsonType::Array => Sort::List,
            JsonType::Object => Sort::Map,
        })
    }
    fn always_has(self, field: &str) -> bool {
        self.always_has(field)
    }
}
