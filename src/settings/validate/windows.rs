//! Validation of `during`.

use super::{ValidationResult, each, not_empty, reject_if};
use crate::settings::Window;
use crate::settings::error::Invalid;

/// Validates a rule's windows.
pub fn of_rule(during: Option<&[Window]>) -> ValidationResult {
    each("during", during.unwrap_or_default(), |window| {
        reject_if(matches!(window, Window::FromAnnotation { .. }), || {
            Invalid::AnnotationWindowOnRule.at("fromAnnotation")
        })
    })?;
    of_exception(during)
}

/// Validates an exception's windows.
pub fn of_exception(during: Option<&[Window]>) -> ValidationResult {
    let Some(windows) = during else {
        return Ok(());
    };
    not_empty("during", windows)?;
    each("during", windows, |window| match window {
        Window::Fixed {
            from: None,
            until: None,
        } => Err(Invalid::EmptyWindow.into()),
        Window::Fixed { from, until } => {
            let is_never_open = from.zip(*until).is_some_and(|(from, until)| until <= from);
            reject_if(is_never_open, || Invalid::WindowEndsFirst.at("until"))
        }
        Window::Weekly { days, .. } => not_empty("days", days),
        Window::FromAnnotation { key, .. } => not_empty("fromAnnotation", key.trim().as_bytes()),
    })
}
