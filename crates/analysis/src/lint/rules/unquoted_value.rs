//! Finds a boolean, a number or `null` that is listed for a string field, in a condition or in
//! `transitions`. YAML reads `True` as a boolean and `1.30` as a number, and neither equals a string.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when: [{path: metadata.labels.frozen, in: [true]}]
//! createOnly: [data, metadata.labels.frozen]
//! ```
//!
//! **Fix:** Put the value in quotes, here `"true"`.

use field_guard_apiserver::JsonType;

use crate::lint::prelude::*;
use crate::lint::types::{NeededType, TypeMismatch};

pub(super) const LINT: Lint = Lint::error("unquoted-value");

/// Reports a type mismatch if quotes would correct it.
pub(super) fn check(context: &RuleContext<'_>, location: &Location, mismatch: &TypeMismatch) {
    if !mismatch.lacks_quotes() {
        return;
    }
    let NeededType::EqualTo(value_type, value) = &mismatch.needed else {
        return;
    };
    let fix = match value_type {
        JsonType::Null => "put it in quotes if it is a string; for an unset field, use exists",
        // YAML has already turned True and yes into true, and 1.30 into 1.3, so the spelling is lost.
        _ => {
            "put the values in quotes, spelled as they are in the object, as in \"True\" or \"1.30\""
        }
    };
    let path = &mismatch.path;
    let message = format!("{path} is always a string, and never equals {value}");
    context.report(LINT).at(location.clone(), message, fix);
}
