//! Reads the values that an operand selects, for conditions and `defaultFrom`.

use super::member_key::MemberKey;
use crate::budget::{self, Work};
use crate::json::{JsonRef, Tokens};
use crate::managed_fields;
use crate::path::{Path, Step};
use crate::request::Request;
use crate::settings::{Operand, OperandStart, Side};
use crate::walk::{ObjectField, OldNew, select_values};

/// What operands read without a lookup: the request, its objects, and the item that is being checked.
#[derive(Clone, Copy)]
pub struct OperandReader<'r, 'a> {
    /// The request, with its stored and incoming object.
    pub request: &'r Request<'a>,
    /// The list item or map value that `item` paths start at, and whose key `sameKey` uses.
    pub item: Option<&'r ObjectField<'a>>,
}

impl<'a> OperandReader<'_, 'a> {
    /// Where an operand's path starts, in each object.
    pub fn roots_of(&self, operand: &Operand) -> OldNew<JsonRef<'a>> {
        match operand.start {
            OperandStart::Root => self.request.objects,
            OperandStart::Item => self.item.map_or(OldNew::EMPTY, ObjectField::values),
            OperandStart::Request => {
                let root = self.request.root_for(&operand.path);
                OldNew::of(root, root)
            }
            OperandStart::List(_) => OldNew::EMPTY,
        }
    }

    /// The value where an operand's path starts. If only one object has it, it is read there,
    /// whatever `from` says.
    pub fn start_of(&self, operand: &Operand) -> Option<JsonRef<'a>> {
        let values = self.roots_of(operand);
        match operand.side() {
            Side::Stored => values.old.or(values.new),
            Side::Incoming => values.new_or_old(),
        }
    }

    /// The key that `sameKey` looks for. `None` if the item has none.
    pub fn key(&self) -> Option<MemberKey> {
        MemberKey::of(self.item?)
    }

    /// The first value that an operand selects in each object.
    pub fn first_values(&self, operand: &Operand) -> OldNew<JsonRef<'a>> {
        let key = operand.same_key.as_ref().and_then(|_| self.key());
        self.roots_of(operand).and_then(|start| {
            let mut first = None;
            select_values(start, operand.path_before_key(), &mut |value| {
                narrow_to_key(value, operand, key.as_ref(), &mut |value| {
                    first = first.or(Some(value))
                });
            });
            first
        })
    }
}

/// Visits what an operand selects from a value at its [`Operand::path_before_key`]. Without `sameKey`,
/// that is the value itself.
pub fn narrow_to_key<'a>(
    value: JsonRef<'a>,
    operand: &Operand,
    key: Option<&MemberKey>,
    visit: &mut dyn FnMut(JsonRef<'a>),
) {
    match (&operand.same_key, key) {
        (None, _) => visit(value),
        (Some(path), Some(key)) => key.members_in(value, path, &mut |member| {
            select_values(member, &path.in_member, visit)
        }),
        (Some(_), None) => {}
    }
}

/// Visits the values that a path selects.
pub fn select(start: Option<JsonRef<'_>>, path: &Path, visit: &mut dyn FnMut(JsonRef<'_>)) {
    with_managed_fields_parsed(OldNew::of(None, start), path, &mut |values, path| {
        if let Some(start) = values.new {
            select_values(start, path, &mut |value| visit(value));
        }
    });
}

/// Calls `read` with the values and the path. The scanner keeps `managedFields` as raw JSON, so if
/// the path leads into that, `read` is also called with it parsed, and with the rest of the path.
pub fn with_managed_fields_parsed(
    values: OldNew<JsonRef<'_>>,
    path: &Path,
    read: &mut dyn FnMut(OldNew<JsonRef<'_>>, &Path),
) {
    let Some((start, rest)) = path.steps().split_at_checked(managed_fields::KEYS.len()) else {
        return read(values, path);
    };
    let may_be = |(step, key): (&Step, &str)| match step {
        Step::Field(glob) => glob.matches(key),
        other => *other == Step::Every,
    };
    let enters_managed_fields = start.iter().zip(managed_fields::KEYS).all(may_be);
    let texts = values
        .filter(|_| enters_managed_fields)
        .and_then(|object| object.at(managed_fields::KEYS)?.as_raw());
    if texts.is_empty() || start.iter().any(Step::is_wildcard) {
        read(values, path);
    }
    if texts.is_empty() {
        return;
    }
    // Wrap it in a map, since a path needs at least one step.
    let wrapped = texts.map(|text| {
        budget::spend(Work::Read(2 * text.len()));
        format!("{{\"raw\":{text}}}")
    });
    let tokens = wrapped.as_ref().and_then(|json| Tokens::parse(json).ok());
    let path = Path::from_steps([&[Step::field("raw")], rest].concat());
    read(tokens.as_ref().map(Tokens::root), &path);
}
