//! Finds the other object that an operand reads.

use std::rc::Rc;

use super::{ConditionEvaluator, LookupMode, UndecidedReason};
use crate::checks::operand::OperandReader;
use crate::json::Tokens;
use crate::lookup::{LookupError, ObjectRef};
use crate::names::{is_label, is_object_name};
use crate::settings::{LiteralOrOperand, OtherObject};

impl<'a> ConditionEvaluator<'a, '_> {
    /// Looks up an object. `None` if it does not exist, or if its name is unset.
    pub(super) fn read_other_object(
        &self,
        other: &'a OtherObject,
        reader: OperandReader<'_, 'a>,
    ) -> Result<Option<Rc<Tokens<'static>>>, UndecidedReason> {
        let invalid = UndecidedReason::InvalidName;
        let Some(name) = self.name_in(&other.name, reader, is_object_name, invalid)? else {
            return Ok(None);
        };
        let namespace = self.namespace_in(other.namespace.as_ref(), reader)?;
        self.check_lookups_are_enabled()?;
        let object = ObjectRef::new(&other.target, namespace.as_deref(), name);
        match self.lookups.read(&object) {
            Ok(content) => Ok(Some(content)),
            Err(LookupError::NoSuchObject) => Ok(None),
            // A kind that is not served is undecided too. Otherwise a misspelled kind would turn
            // the guard off.
            Err(error) => Err(UndecidedReason::Lookup {
                object,
                error,
                is_confidential: other.operands().any(|(_, operand)| operand.needs_lookup()),
            }),
        }
    }

    /// Fails while lookups are deferred.
    pub(super) fn check_lookups_are_enabled(&self) -> Result<(), UndecidedReason> {
        match self.lookup_mode {
            LookupMode::Enabled => Ok(()),
            LookupMode::Deferred => Err(UndecidedReason::LookupDeferred),
        }
    }

    /// The namespace that a `namespace` key gives, or else the request's. `None` if that has none.
    pub(super) fn namespace_in(
        &self,
        written: Option<&'a LiteralOrOperand<String>>,
        reader: OperandReader<'_, 'a>,
    ) -> Result<Option<String>, UndecidedReason> {
        let invalid = UndecidedReason::InvalidNamespace;
        let given = match written {
            Some(written) => self.name_in(written, reader, is_label, invalid.clone())?,
            None => None,
        };
        match (given, self.request.namespace()) {
            (Some(given), _) => Ok(Some(given)),
            (None, "") => Ok(None),
            (None, own) if is_label(own) => Ok(Some(own.to_owned())),
            (None, _) => Err(invalid),
        }
    }

    /// A name that is written out or read from a field. `None` if the field is unset or empty.
    fn name_in(
        &self,
        written: &'a LiteralOrOperand<String>,
        reader: OperandReader<'_, 'a>,
        is_valid: fn(&str) -> bool,
        invalid: UndecidedReason,
    ) -> Result<Option<String>, UndecidedReason> {
        let operand = match written {
            LiteralOrOperand::Literal(name) if is_valid(name) => return Ok(Some(name.clone())),
            LiteralOrOperand::Literal(_) => return Err(invalid),
            LiteralOrOperand::Operand(operand) => operand,
        };
        let mut found = None;
        self.values_of(operand, reader)?.for_each(&mut |value| {
            found = Some(match value.as_str() {
                _ if found.is_some() => Err(UndecidedReason::SeveralNames),
                Some("") => Ok(None),
                Some(name) if is_valid(name) => Ok(Some(name.to_owned())),
                _ => Err(invalid.clone()),
            });
        });
        found.unwrap_or(Ok(None))
    }
}
