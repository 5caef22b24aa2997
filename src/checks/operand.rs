//! Reads the values that an operand selects, for conditions and `defaultFrom`.

use crate::budget::{self, Work};
use crate::json::{JsonRef, Tokens};
use crate::managed_fields;
use crate::path::{Path, Step};
use crate::settings::{Operand, OperandStart, Side};
use crate::walk::{OldNew, select_values};

/// What operands read: the request's own objects, and the item that is being checked.
pub struct OperandReader<'a> {
    /// The stored and the incoming object.
    pub objects: OldNew<JsonRef<'a>>,
    /// The list item or map value that `item` paths start at.
    pub item: Option<OldNew<JsonRef<'a>>>,
}

impl<'a> OperandReader<'a> {
    /// Where an operand's path starts, in each object.
    pub fn roots_of(&self, operand: &Operand) -> OldNew<JsonRef<'a>> {
        match operand.start {
            OperandStart::Root => self.objects,
            OperandStart::Item => self.item.unwrap_or(OldNew::EMPTY),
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

    /// Visits the values that an operand selects.
    pub fn select(&self, operand: &Operand, visit: &mut dyn FnMut(JsonRef<'_>)) {
        select(self.start_of(operand), &operand.path, visit);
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
