//! Finds a kind, a version, an operation or a subresource that a rule needs, and that the policy's
//! webhook rules leave out. The rule never sees those requests.
//!
//! **Fix:** Add the webhook rule that the finding prints.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::webhook_gaps::{MissedRequest, WebhookGap};

pub(super) const LINT: Lint = Lint::error("never-sent", Topic::Installation, 1);

pub(super) fn check(
    context: &RuleContext<'_>,
    missed: &MissedRequest<'_>,
    report: &mut Report<'_>,
) {
    if matches!(missed.gap, WebhookGap::NotSent) && missed.request.is_essential {
        report.at_spec(
            "rules",
            missed.never_sent_message(context.rule),
            missed.add_webhook_rule_fix(),
        );
    }
}
