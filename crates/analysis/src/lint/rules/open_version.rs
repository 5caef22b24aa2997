//! Finds an API version in which a write bypasses the rule. That happens if the policy is not sent the
//! write, if it is sent the write in a version that the rule does not select or that lacks one of the
//! rule's fields, or if only that version has the subresource. The same goes for an Event that is
//! written in [the other API group](../operating.md#api-versions).
//!
//! **Fix:** Let `manifest --crd` print the policies. For a subresource, add a rule for that version.

use crate::lint::prelude::*;
use crate::lint::webhook_gaps::{MissedRequest, WebhookGap};
use crate::lint::wording::list_only_versions_fix;

pub(super) const LINT: Lint = Lint::error("open-version");

/// Checks the rule's subresources, however the rule is installed. The API server can convert a write
/// to a subresource only to a version that has that subresource too.
pub(super) fn check_subresources(context: &RuleContext<'_>) {
    for request in &context.required_requests {
        let suitable = &request.versions.known;
        if suitable.is_empty() {
            continue;
        }
        let mut versions = context.versions_for(request);
        versions.retain(|kind| kind.has_subresource(request.subresource));
        if !versions.iter().any(|kind| suitable.contains(&kind.version))
            && let Some(Kind { version, .. }) = versions.iter().find(|kind| kind.is_served)
        {
            context.report(LINT).at(
                key("apiVersions"),
                format!("a write of {} in {version} bypasses the rule, since none of the rule's versions has that subresource", request.resource()),
                format!("add a rule for {version}, or give the rule's version that subresource in the CRD"),
            );
        }
    }
}

/// Checks a request that the policy's webhook rules ask for in the wrong version or group.
pub(super) fn check_request(context: &RuleContext<'_>, missed: &MissedRequest<'_>) {
    let rule = &context.rule.name;
    match &missed.gap {
        WebhookGap::NotConverted(written) => {
            let needed = missed.needed_versions();
            let message = format!(
                "a write of {} in {written} bypasses rule {rule}, which has to see it as {}",
                missed.request.resource(),
                needed.join(" or ")
            );
            context.report(LINT).at_spec("rules", message, list_only_versions_fix(&needed));
        }
        WebhookGap::OtherEventGroup(group) => context.report(LINT).at_spec(
            "rules",
            format!("an Event that is written in the API group \"{group}\" bypasses rule {rule}, since it is not converted to the rule's group"),
            format!("generate the policies with field-guard manifest, or put the rule in a policy with matchPolicy: Equivalent whose webhook rules do not match events in \"{group}\""),
        ),
        WebhookGap::NotSent | WebhookGap::OtherFields(_) => {}
    }
}
