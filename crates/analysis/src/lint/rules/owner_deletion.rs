//! Finds `denyDelete` with an exception that admits the garbage collector. Deleting an object's owner
//! then deletes the object, and anyone who may update it can give it an owner.
//!
//! **Fix:** Leave the garbage collector out of the exception.

use crate::lint::exceptions::admitting_controller;
use crate::lint::prelude::*;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::warning("owner-deletion");

pub(super) fn check(context: &RuleContext<'_>) {
    if checks_deletion(context.rule)
        && let Some(exception) =
            admitting_controller(context.settings, context.rule, "generic-garbage-collector")
    {
        context.report(LINT).at(
            key("denyDelete"),
            format!("the exception {} admits the garbage collector, so deleting an object's owner deletes it", exception.name),
            "remove the garbage collector from the exception, since anyone who may update the object can give it an owner",
        );
    }
}
