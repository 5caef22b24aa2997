//! Variables such as `${HOST}`, which Flux replaces before it applies a manifest.

use field_guard_apiserver::locate;
use field_guard_apiserver::server::ServerVerdict;
use field_guard_policy::path::Path;
use field_guard_policy::report::{Effect, ViolationMessage};
use serde_json::Value;

const VARIABLE_START: &str = "${";
const REMEDY: &str = "This may be valid once Flux has replaced the variable. To check that, give the output of `flux build kustomization`.";

/// Turns the refusals of an object's values that have a variable into warnings.
pub(crate) fn warn_instead(verdict: &mut ServerVerdict, object: &Value) {
    let is_variable = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.contains(VARIABLE_START))
    };
    let has_variable = |refusal: &mut ViolationMessage| {
        refusal.path.contains(VARIABLE_START)
            || refusal.path.parse::<Path>().is_ok_and(|path| {
                let mut values = locate::all(&path, object).into_iter();
                values.any(|(_, value)| is_variable(value))
            })
    };
    let refusals = verdict.refusals.extract_if(.., has_variable);
    verdict
        .warnings
        .extend(refusals.map(|refusal| ViolationMessage {
            effect: Effect::Warn,
            remedy: Some(REMEDY.to_owned()),
            ..refusal
        }));
}
