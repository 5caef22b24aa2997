//! Finds the same as [`never-sent`](#never-sent), for a subresource that few users may write, such as
//! `pods/resize`. Those users can bypass the rule.
//!
//! **Fix:** Add the webhook rule that the finding prints.

use crate::lint::prelude::*;
use crate::lint::webhook_gaps::{MissedRequest, WebhookGap};

pub(super) const LINT: Lint = Lint::error("open-subresource");

pub(super) fn check(context: &RuleContext<'_>, missed: &MissedRequest<'_>) {
    // With no schema, a write of the resource itself is needed only if there turns out to be no subresource.
    let is_subresource = !missed.request.subresource.is_empty();
    if matches!(missed.gap, WebhookGap::NotSent) && !missed.request.is_essential && is_subresource {
        let never_sent = missed.never_sent_message();
        context.report(LINT).at_spec(
            "rules",
            format!("{never_sent} in order to stop users who may write that subresource"),
            missed.add_webhook_rule_fix(),
        );
    }
}
