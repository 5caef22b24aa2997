//! Validation of operands, and of the other objects that they read.

use super::{ValidationResult, namespace, reject_if, target};
use crate::names::{LAST_APPLIED_KEYS, is_its_own_namespace, is_object_name};
use crate::path::{Path, Step};
use crate::settings::error::Invalid;
use crate::settings::{LiteralOrOperand, Operand, OperandStart, OtherObject, Rule, Scale};

/// The fields of an admission request that `request` can read.
const REQUEST_FIELDS: [&str; 5] = ["userInfo", "options", "operation", "subResource", "dryRun"];

/// Validates an operand, apart from the operands inside it. `paths` are those of its entry, if it has
/// one.
pub fn operand(rule: &Rule, paths: Option<&[Path]>, operand: &Operand) -> ValidationResult {
    same_key(paths, operand)?;
    match (&operand.start, &operand.object) {
        (OperandStart::List(_), _) => Ok(()),
        (OperandStart::Request, _) => in_request(operand),
        (_, Some(object)) => in_other_object(operand, object),
        (_, None) => in_own_object(rule, paths, operand),
    }
}

/// Rejects `sameKey` where no member with a key is being checked.
pub fn same_key(paths: Option<&[Path]>, operand: &Operand) -> ValidationResult {
    if operand.same_key.is_none() {
        return Ok(());
    }
    let paths = paths.ok_or_else(|| Invalid::SameKeyOutsideEntry.at("sameKey"))?;
    match paths.iter().find(|path| !path.selects_members_by_key()) {
        Some(path) => Err(Invalid::NoKeyIn("entry's path", path.clone()).at("sameKey")),
        None => Ok(()),
    }
}

/// Validates an operand that reads the request.
fn in_request(operand: &Operand) -> ValidationResult {
    let error = |key: &'static str| Invalid::RequestWith(key).at(key);
    reject_if(operand.from.is_some(), || error("from"))?;
    reject_if(operand.object.is_some(), || error("object"))?;
    let first = operand.path.steps().first().and_then(Step::literal_key);
    reject_if(
        !first.is_some_and(|key| REQUEST_FIELDS.contains(&key)),
        || Invalid::NotInRequest(operand.path.clone()).at("request"),
    )
}

/// Validates an operand that reads the request's own object.
fn in_own_object(rule: &Rule, paths: Option<&[Path]>, operand: &Operand) -> ValidationResult {
    let reject = |cause: Invalid| Err(cause.at(operand.key()));
    if operand.starts_at_item() {
        let Some(paths) = paths else {
            return reject(Invalid::ItemOutsideEntry);
        };
        if let Some(path) = paths.iter().find(|path| !path.has_wildcard()) {
            return reject(Invalid::ItemWithoutWildcard(path.clone()));
        }
    }
    let Some(replicas_path) = rule.scale.as_ref().map(Scale::replicas_path) else {
        return Ok(());
    };
    let keys = operand.path.plain_keys().unwrap_or_default();
    let is_in_a_scale =
        operand.path == replicas_path || matches!(keys[..], ["metadata", "name" | "namespace"]);
    if operand.starts_at_root() && is_in_a_scale {
        Ok(())
    } else {
        reject(Invalid::NotInScale(operand.path.clone(), replicas_path))
    }
}

/// Validates an operand that reads another object.
fn in_other_object(operand: &Operand, object: &OtherObject) -> ValidationResult {
    let error = |key: &'static str| Invalid::ObjectWith(key).at(key);
    reject_if(operand.starts_at_item(), || error("item"))?;
    reject_if(operand.from.is_some(), || error("from"))?;
    other_object(object).map_err(|error| error.in_key("object"))?;
    reject_if(
        object.target.is_secret() && may_reach_secret_data(&operand.path),
        || Invalid::SecretData(operand.path.clone()).at("path"),
    )
}

/// Validates an operand's `object`.
fn other_object(object: &OtherObject) -> ValidationResult {
    target(&object.target)?;
    namespace_or_operand(object.namespace.as_ref())?;
    match &object.name {
        LiteralOrOperand::Literal(name) if is_surely_a_path(name, object) => {
            Err(Invalid::PathAsName(name.clone()).at("name"))
        }
        LiteralOrOperand::Literal(name) => reject_if(!is_object_name(name), || {
            Invalid::NotA(name.clone(), "an object's name").at("name")
        }),
        LiteralOrOperand::Operand(operand) => {
            single_value(operand).map_err(|error| error.in_key("name"))
        }
    }
}

/// Validates the `namespace` of an `object` or of a list.
pub fn namespace_or_operand(written: Option<&LiteralOrOperand<String>>) -> ValidationResult {
    match written {
        None => Ok(()),
        Some(LiteralOrOperand::Literal(name)) => namespace(Some(name)),
        Some(LiteralOrOperand::Operand(operand)) => {
            single_value(operand).map_err(|error| error.in_key("namespace"))
        }
    }
}

/// Whether a literal name was clearly meant as a path. Such an object would never be found, and the
/// condition would silently treat it as missing.
fn is_surely_a_path(name: &str, object: &OtherObject) -> bool {
    let is_a_namespace = is_its_own_namespace(object.target.group(), &object.target.kind);
    matches!(name, "metadata.name" | "metadata.namespace")
        || (is_a_namespace && name.contains('.') && is_object_name(name))
}

/// Rejects an operand that could select several values.
pub fn single_value(operand: &Operand) -> ValidationResult {
    reject_if(operand.path_before_key().has_wildcard(), || {
        Invalid::WildcardInOperand(operand.path.clone()).at(operand.key())
    })
}

fn may_reach_secret_data(path: &Path) -> bool {
    match path.steps().first().and_then(Step::literal_key) {
        Some("type" | "immutable") => false,
        Some("metadata") => path.overlaps(&Path::from_keys(&LAST_APPLIED_KEYS)),
        _ => true,
    }
}
