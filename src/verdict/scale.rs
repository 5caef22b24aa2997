//! Judges a `scale` request as the change that it would make to its parent.

use crate::checks::synthetic_object::SyntheticObject;
use crate::checks::{CheckContext, LookupMode};
use crate::json::{JsonRef, Token};
use crate::lookup::Lookup;
use crate::request::Request;
use crate::settings::{Check, Rule, Scale};
use crate::walk::{ObjectField, OldNew};

/// Calls `run` with the check's context for a synthetic parent, which has only a name, a
/// namespace and the replica count.
pub fn on_parent(
    request: &Request<'_>,
    rule: &Rule,
    check: Check<'_>,
    lookups: &dyn Lookup,
    lookup_mode: LookupMode,
    run: impl FnOnce(&CheckContext<'_, '_>),
) {
    let counts = count_in(request).values();
    let Some(path) = rule.scale.as_ref().map(Scale::replicas_path) else {
        return;
    };
    let keys = path.plain_keys().unwrap_or_default();
    let parent = |count: Option<&str>| {
        SyntheticObject::new(&keys, count).with_name(request.name(), request.namespace())
    };
    let old = parent(Some(&count_as_json(counts.old)));
    let new = parent(Some(&count_as_json(counts.new)));
    let unset = parent(None);
    // A count is a scalar, so these fail only once the budget is exhausted.
    let (Ok(old), Ok(new), Ok(unset)) = (old.tokens(), new.tokens(), unset.tokens()) else {
        return;
    };
    let context_from = |old| {
        let request = request.with_objects(OldNew::of(Some(old), Some(new.root())));
        CheckContext::new(&request, rule, check, lookups, lookup_mode)
    };

    let from_count = context_from(old.root());
    let gets_first_count = is_unset(counts.old) && !is_unset(counts.new);
    if gets_first_count && from_count.distinguishes_unset_from_zero(keys.len()) {
        run(&context_from(unset.root()));
    } else {
        run(&from_count);
    }
}

/// The replica count of the Scale itself, which is the field that a revert restores.
pub fn count_in<'a>(request: &Request<'a>) -> ObjectField<'a> {
    ObjectField::root(request.objects).at(&Scale::REPLICAS)
}

/// Whether a revert would leave the Scale with no count. The API server would reject that with a
/// message that names no rule.
pub fn has_no_stored_count(request: &Request<'_>) -> bool {
    request.is_scale() && is_unset(count_in(request).values().old)
}

/// Whether a Scale's count means "unset". The API server gives a negative count for a parent that
/// has none.
fn is_unset(count: Option<JsonRef<'_>>) -> bool {
    matches!(count.map(JsonRef::token), Some(Token::Number(number)) if number.as_f64() < 0.0)
}

/// The count as JSON. Go omits a 0, and most entries treat an unset count as 0 too.
fn count_as_json(count: Option<JsonRef<'_>>) -> String {
    let json = count
        .filter(|_| !is_unset(count))
        .and_then(|count| serde_json::to_string(&count).ok());
    json.unwrap_or_else(|| "0".to_owned())
}
