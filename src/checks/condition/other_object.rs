//! Conditions that read another object.

use super::{ConditionEvaluator, LookupMode, UndecidedReason, predicate};
use crate::checks::operand::OperandReader;
use crate::lookup::{LookupError, ObjectRef};
use crate::names::{is_label, is_object_name};
use crate::settings::{Condition, LiteralOrOperand, OtherObject};

impl<'a> ConditionEvaluator<'a, '_> {
    /// Whether a condition's predicate holds in the object that it looks up.
    pub(super) fn in_other_object(
        &self,
        condition: &Condition,
        object: &OtherObject,
        reader: &OperandReader<'a>,
    ) -> Result<bool, UndecidedReason> {
        let in_missing_object = || predicate::holds(condition, None, reader);
        let Some(name) = name_of(object, reader)? else {
            return in_missing_object();
        };
        let namespace = object.namespace.as_deref();
        let namespace = match namespace.unwrap_or(self.request.namespace()) {
            "" => None,
            namespace if is_label(namespace) => Some(namespace),
            _ => return Err(UndecidedReason::InvalidNamespace),
        };
        if self.lookup_mode == LookupMode::Deferred {
            return Err(UndecidedReason::LookupDeferred);
        }
        let object = ObjectRef::new(&object.target, namespace, name);
        match self.lookups.read(&object) {
            Ok(content) => predicate::holds(condition, Some(content.root()), reader),
            Err(LookupError::NoSuchObject) => in_missing_object(),
            // A kind that is not served is undecided too. Otherwise a misspelled kind would turn
            // the guard off.
            Err(error) => Err(UndecidedReason::Lookup(object, error)),
        }
    }
}

/// The name of the object to look up. `None` if the field that holds it is unset or empty.
fn name_of(
    object: &OtherObject,
    reader: &OperandReader<'_>,
) -> Result<Option<String>, UndecidedReason> {
    let operand = match &object.name {
        LiteralOrOperand::Literal(name) if is_object_name(name) => return Ok(Some(name.clone())),
        LiteralOrOperand::Literal(_) => return Err(UndecidedReason::InvalidName),
        LiteralOrOperand::Operand(_) if reader.objects.is_empty() => {
            return Err(UndecidedReason::NoObject);
        }
        LiteralOrOperand::Operand(operand) => operand,
    };
    let mut found = None;
    reader.select(operand, &mut |value| {
        found = Some(match value.as_str() {
            _ if found.is_some() => Err(UndecidedReason::SeveralNames),
            Some("") => Ok(None),
            Some(name) if is_object_name(name) => Ok(Some(name.to_owned())),
            _ => Err(UndecidedReason::InvalidName),
        });
    });
    found.unwrap_or(Ok(None))
}
