//! Finds a kind, a version, an operation or a subresource that a rule needs, and that the policy's
//! webhook rules leave out. The rule never sees those requests.
//!
//! **Fix:** Add the webhook rule that the finding prints.

use crate::lint::prelude::*;
use crate::lint::webhook_gaps::{MissedRequest, WebhookGap};

pub(super) const LINT: Lint = Lint::error("never-sent");

pub(super) fn check(context: &RuleContext<'_>, missed: &MissedRequest<'_>) {
    if matches!(missed.gap, WebhookGap::NotSent) && missed.request.is_essential {
        let (message, fix) = (missed.never_sent_message(), missed.add_webhook_rule_fix());
        context.report(LINT).at_spec("rules", message, fix);
    }
}
