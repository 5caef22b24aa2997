//! The values that an operand of a condition selects, wherever they are read.

use std::rc::Rc;

use super::{ConditionEvaluator, UndecidedReason};
use crate::checks::member_key::{MemberKey, has_keys_in};
use crate::checks::operand::{OperandReader, narrow_to_key, select};
use crate::json::{JsonRef, Tokens, ValueRows};
use crate::path::Step;
use crate::settings::Operand;

/// An operand, with everything that is needed to visit its values.
pub struct Values<'v> {
    /// Where they come from.
    pub source: Source<'v>,
    operand: &'v Operand,
    /// The key for `sameKey`.
    key: Option<MemberKey>,
}

/// Where an operand's values come from.
pub enum Source<'v> {
    /// Its path starts at this value, if there is one.
    Request(Option<JsonRef<'v>>),
    /// Its path starts at the top of a looked-up object.
    OtherObject(Rc<Tokens<'static>>),
    /// This row has what its path selects in a listed object.
    Listed(&'v ValueRows, usize),
}

impl<'v> Values<'v> {
    /// The values of an operand in a source.
    pub fn new(
        operand: &'v Operand,
        source: Source<'v>,
        reader: OperandReader<'_, '_>,
    ) -> Result<Self, UndecidedReason> {
        let key = operand
            .same_key
            .as_ref()
            .map(|_| reader.key().ok_or(UndecidedReason::NoKey));
        Ok(Values {
            source,
            operand,
            key: key.transpose()?,
        })
    }

    /// Visits the values.
    pub fn for_each(&self, visit: &mut dyn FnMut(JsonRef<'_>)) {
        self.for_each_before_key(&mut |value| {
            narrow_to_key(value, self.operand, self.key.as_ref(), &mut |value| {
                visit(value)
            });
        });
    }

    /// Fails if `sameKey` meets members that have no key. Selecting none could turn a guard off.
    pub fn check_keys(&self) -> Result<(), UndecidedReason> {
        let mut has_keys = true;
        if let Some(path) = &self.operand.same_key {
            self.for_each_before_key(&mut |collection| has_keys &= has_keys_in(collection, path));
        }
        has_keys.then_some(()).ok_or(UndecidedReason::NoKey)
    }

    fn for_each_before_key(&self, visit: &mut dyn FnMut(JsonRef<'_>)) {
        let path = self.operand.path_before_key();
        match &self.source {
            Source::Request(start) => select(*start, path, visit),
            Source::OtherObject(object) => select(Some(object.root()), path, visit),
            Source::Listed(rows, row) => rows.row(*row).for_each(visit),
        }
    }

    /// Whether some value passes a test.
    pub fn has_any(&self, mut passes: impl FnMut(JsonRef<'_>) -> bool) -> bool {
        let mut is_found = false;
        self.for_each(&mut |value| is_found = is_found || passes(value));
        is_found
    }
}

/// Whether an operand's path ends in `[=*]`.
pub fn is_a_set(operand: &Operand) -> bool {
    operand.path.steps().last() == Some(&Step::Set)
}

impl<'a> ConditionEvaluator<'a, '_> {
    /// The values of an operand. If it has an `object`, that is looked up.
    pub(super) fn values_of(
        &self,
        operand: &'a Operand,
        reader: OperandReader<'_, 'a>,
    ) -> Result<Values<'a>, UndecidedReason> {
        let source = match &operand.object {
            Some(object) => {
                let content = self.read_other_object(object, reader)?;
                content.map_or(Source::Request(None), Source::OtherObject)
            }
            None if operand.reads_own_object() && self.request.objects.is_empty() => {
                return Err(UndecidedReason::NoObject);
            }
            None => Source::Request(reader.start_of(operand)),
        };
        let values = Values::new(operand, source, reader)?;
        values.check_keys()?;
        Ok(values)
    }
}
