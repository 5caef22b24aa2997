//! Finds a window of a `during` whose `until` is in the past. It never opens again, and a rule or an
//! exception with no other window does nothing any more.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! createOnly: [data]
//! during: [{from: "2020-12-20T00:00:00Z", until: "2021-01-04T00:00:00Z"}]
//! ```
//!
//! **Fix:** Give the window new times, or remove it. If it is the last one, remove the whole rule or
//! exception, since without `during` that would apply all the time.

use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use field_guard_policy::settings::{Exception, Window};

use crate::lint::diagnostic::Report;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("ended-window");

/// Checks the windows of a rule, and of its own exceptions.
pub(super) fn check_rule(context: &RuleContext<'_>) {
    let (rule, report) = (context.rule, context.report(LINT));
    check_windows(
        rule.during.as_deref(),
        &Location::default(),
        "rule",
        &report,
    );
    check_exceptions(&rule.exceptions, &report);
}

/// Checks the windows of the top-level exceptions.
pub(super) fn check_settings(context: &PolicyContext<'_>) {
    check_exceptions(&context.policy.settings.exceptions, &context.report(LINT));
}

fn check_exceptions(exceptions: &[Exception], report: &Report<'_>) {
    for (index, exception) in exceptions.iter().enumerate() {
        let location = key("exceptions").index(index);
        check_windows(exception.during.as_deref(), &location, "exception", report);
    }
}

/// Checks the `during` of a rule or an exception. `owner` says which it is.
fn check_windows(during: Option<&[Window]>, location: &Location, owner: &str, report: &Report<'_>) {
    let windows = during.unwrap_or_default();
    let have_all_ended = windows.iter().all(|window| past_end(window).is_some());
    for (index, window) in windows.iter().enumerate() {
        let Some(end) = past_end(window) else {
            continue;
        };
        let ended = format!(
            "this window ended at {}",
            end.to_rfc3339_opts(SecondsFormat::Secs, true)
        );
        let (message, fix) = if have_all_ended {
            (
                format!("{ended}, and no other is left, so the {owner} never applies again"),
                format!(
                    "give it new times, or remove the whole {owner}; without during it would always apply"
                ),
            )
        } else {
            (ended, "remove it".to_owned())
        };
        report.at(location.clone().key("during").index(index), message, fix);
    }
}

/// The end of a window, if that is in the past.
fn past_end(window: &Window) -> Option<DateTime<Utc>> {
    match window {
        Window::Fixed { until, .. } => {
            until.filter(|until| SystemTime::from(*until) <= SystemTime::now())
        }
        Window::Weekly { .. } | Window::FromAnnotation { .. } => None,
    }
}
