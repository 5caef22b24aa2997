//! The values that a condition's paths select.

use crate::budget::{self, Work};
use crate::json::{Node, Tokens};
use crate::managed_fields;
use crate::path::{Path, Step};
use crate::settings::{Operand, Source, Start};
use crate::walk::{Sides, select_values};

/// What operands read: the request's objects, and the member that is being judged.
pub struct Own<'a> {
    pub objects: Sides<Node<'a>>,
    pub member: Option<Sides<Node<'a>>>,
}

impl<'a> Own<'a> {
    /// Where an operand's path starts, in each object.
    pub fn sides_of(&self, operand: &Operand) -> Sides<Node<'a>> {
        match operand.start {
            Start::Top => self.objects,
            Start::Item => self.member.unwrap_or(Sides::of(None, None)),
        }
    }

    /// What only one object has is read there, whatever `from` says.
    pub fn start_of(&self, operand: &Operand) -> Option<Node<'a>> {
        let sides = self.sides_of(operand);
        match operand.source() {
            Source::Stored => sides.old.or(sides.new),
            Source::Incoming => sides.latest(),
        }
    }

    pub fn select(&self, operand: &Operand, visit: &mut dyn FnMut(Node<'_>)) {
        select(self.start_of(operand), &operand.path, visit);
    }
}

/// Visits the values that a path selects.
pub fn select(start: Option<Node<'_>>, path: &Path, visit: &mut dyn FnMut(Node<'_>)) {
    readable(Sides::of(None, start), path, &mut |sides, path| {
        if let Some(start) = sides.new {
            select_values(start, path, &mut |value| visit(value));
        }
    });
}

/// Gives `read` the values and the path. The scanner leaves `managedFields` unread, so where the path
/// goes into that, `read` gets it too, read, with the rest of the path.
pub fn readable(sides: Sides<Node<'_>>, path: &Path, read: &mut dyn FnMut(Sides<Node<'_>>, &Path)) {
    let Some((start, rest)) = path.steps().split_at_checked(managed_fields::KEYS.len()) else {
        return read(sides, path);
    };
    let may_be = |(step, key): (&Step, &str)| match step {
        Step::Field(glob) => glob.matches(key),
        other => *other == Step::Every,
    };
    let goes_into_it = start.iter().zip(managed_fields::KEYS).all(may_be);
    let texts =
        (sides.filter(|_| goes_into_it)).and_then(|it| it.at(managed_fields::KEYS)?.unread());
    if texts.latest().is_none() || start.iter().any(Step::is_wildcard) {
        read(sides, path);
    }
    if texts.latest().is_none() {
        return;
    }
    // Under a key, since a path needs a step.
    let wrapped = texts.map(|text| {
        budget::spend(Work::Read(2 * text.len()));
        format!("{{\"it\":{text}}}")
    });
    let tokens = Sides::of(wrapped.old.as_deref(), wrapped.new.as_deref())
        .and_then(|it| Tokens::parse(it).ok());
    let roots = Sides::of(tokens.old.as_ref(), tokens.new.as_ref()).map(Tokens::root);
    read(
        roots,
        &Path::from_steps([&[Step::field("it")], rest].concat()),
    );
}
