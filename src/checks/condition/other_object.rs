//! Conditions on another object.

use super::reading::Own;
use super::{Asking, Conditions, Obstacle, predicate};
use crate::lookup::{Miss, ObjectRef};
use crate::names::{is_label, is_object_name};
use crate::settings::{Condition, OrOperand, OtherObject};

impl<'a> Conditions<'a, '_> {
    pub(super) fn in_other_object(
        &self,
        condition: &Condition,
        object: &OtherObject,
        own: &Own<'a>,
    ) -> Result<bool, Obstacle> {
        let in_nothing = || predicate::holds(condition, None, own);
        let Some(name) = name_of(object, own)? else {
            return in_nothing();
        };
        let namespace = match (object.namespace.as_deref()).unwrap_or(self.request.namespace()) {
            "" => None,
            namespace if is_label(namespace) => Some(namespace.to_owned()),
            _ => return Err(Obstacle::InvalidNamespace),
        };
        if self.asking == Asking::NotYet {
            return Err(Obstacle::NotAskedYet);
        }
        let object = ObjectRef {
            api_version: object.target.api_version.clone(),
            kind: object.target.kind.clone(),
            namespace,
            name,
        };
        match self.lookups.read(&object) {
            Ok(content) => predicate::holds(condition, Some(content.root()), own),
            Err(Miss::NoSuchObject) => in_nothing(),
            // Even a kind that is not served, or a misspelt one would turn the guard off.
            Err(miss) => Err(Obstacle::Missed(object, miss)),
        }
    }
}

/// `None` where it is unset or empty.
fn name_of(object: &OtherObject, own: &Own<'_>) -> Result<Option<String>, Obstacle> {
    let operand = match &object.name {
        OrOperand::Literal(name) if is_object_name(name) => return Ok(Some(name.clone())),
        OrOperand::Literal(_) => return Err(Obstacle::InvalidName),
        OrOperand::Operand(_) if own.objects.latest().is_none() => return Err(Obstacle::NoObject),
        OrOperand::Operand(operand) => operand,
    };
    let mut found = None;
    own.select(operand, &mut |value| {
        found = Some(match value.text() {
            _ if found.is_some() => Err(Obstacle::SeveralNames),
            Some("") => Ok(None),
            Some(name) if is_object_name(name) => Ok(Some(name.to_owned())),
            _ => Err(Obstacle::InvalidName),
        });
    });
    found.unwrap_or(Ok(None))
}
