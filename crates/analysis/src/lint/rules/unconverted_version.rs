//! Finds a version of a custom kind that has the rule's paths, but other fields under them than the
//! storage version has. The rule checks every field of a write in that version. But a conversion webhook
//! may keep the other fields in an annotation, where the rule does not see them.
//!
//! **Fix:** Let `manifest --crd` print the policies.

use crate::lint::prelude::*;
use crate::lint::webhook_gaps::{MissedRequest, WebhookGap};
use crate::lint::wording::list_only_versions_fix;

pub(super) const LINT: Lint = Lint::warning("unconverted-version");

pub(super) fn check(context: &RuleContext<'_>, missed: &MissedRequest<'_>) {
    if let WebhookGap::OtherFields(written) = &missed.gap {
        let needed = missed.needed_versions();
        let message = format!(
            "rule {} checks a write of {} in {written} without the fields that only {} has, which the conversion webhook may let such a write change, for example through an annotation",
            context.rule.name,
            missed.request.resource(),
            needed.join(" or ")
        );
        let fix = list_only_versions_fix(&needed);
        context.report(LINT).at_spec("rules", message, fix);
    }
}
