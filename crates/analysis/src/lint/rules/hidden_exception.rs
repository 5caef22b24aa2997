//! Finds an exception whose `users` or `groups` match a user or a group in `bypass`. The bypass comes
//! first, so those requests need no annotation, get no warning or revert, and leave no audit annotation.
//!
//! **Fix:** Bypass another group, which people join only in an outage.
//!
//! This lint skips an exception that is for anyone, such as `users: ["*"]`. It knows which groups a
//! service account is in, but not which groups a person is in.

use field_guard_policy::glob::Globs;
use field_guard_policy::settings::Exception;

use crate::lint::diagnostic::Report;
use crate::lint::exceptions::EVERYONE;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("hidden-exception");

const SERVICE_ACCOUNTS: &str = "system:serviceaccounts";

/// One item of the settings' `bypass`.
#[derive(Clone, Copy)]
enum Bypassed<'a> {
    User(&'a str),
    Group(&'a str),
}

/// Checks a rule's own exceptions.
pub(super) fn check_rule(context: &RuleContext<'_>) {
    let exceptions = &context.rule.exceptions;
    check_exceptions(context.settings, exceptions, context.report(LINT));
}

/// Checks the top-level exceptions, which all rules share.
pub(super) fn check_settings(context: &PolicyContext<'_>) {
    let settings = &context.policy.settings;
    check_exceptions(settings, &settings.exceptions, context.report(LINT));
}

/// Reports each of some exceptions once for each item of the settings' `bypass` that hides it.
fn check_exceptions(settings: &Settings, exceptions: &[Exception], report: Report<'_>) {
    let bypass = &settings.bypass;
    let users = bypass.users.iter().map(|user| Bypassed::User(user));
    let all = users.chain(bypass.groups.iter().map(|group| Bypassed::Group(group)));
    for (index, exception) in exceptions.iter().enumerate() {
        for bypassed in all.clone().filter(|bypassed| bypassed.hides(exception)) {
            let who = match bypassed {
                Bypassed::User(user) => format!("the user {}", quoted(user)),
                Bypassed::Group(group) => format!("the group {}", quoted(group)),
            };
            let name = quoted(&exception.name);
            report.at(
                key("exceptions").index(index),
                format!("the bypass for {who} hides the exception {name}: those requests are admitted before any exception is tried, with no warning and no audit annotation"),
                format!("remove {who} from bypass in the settings and from manifest's flags, and bypass only a group that people join in an outage; or remove it from the exception"),
            );
        }
    }
}

impl Bypassed<'_> {
    /// Whether the exception singles out these users. One that is for anyone does not, since it still
    /// works for everybody else.
    fn hides(self, exception: &Exception) -> bool {
        if matches!(self, Bypassed::Group(EVERYONE)) {
            return true;
        }
        let users = exception.users.as_ref();
        let users = users.filter(|users| !users.iter().any(Glob::matches_everything));
        if let Some((users, usernames)) = users.zip(self.usernames()) {
            return users.iter().any(|user| user.overlaps(&usernames));
        }
        let matches_them =
            |globs: &Globs| self.known_groups().iter().any(|group| globs.matches(group));
        let groups = exception.groups.as_ref();
        groups.is_some_and(|globs| !globs.matches(EVERYONE) && matches_them(globs))
    }

    /// A glob for their usernames. Only for the service accounts' groups are the members known.
    fn usernames(self) -> Option<Glob> {
        match self {
            Bypassed::User(user) => Some(Glob::literal_of(user)),
            Bypassed::Group(group) => {
                let namespace = group.strip_prefix(SERVICE_ACCOUNTS)?;
                (namespace.is_empty() || namespace.starts_with(':'))
                    .then(|| Glob::from(format!("system:serviceaccount{namespace}:*").as_str()))
            }
        }
    }

    /// The groups that they are known to be in.
    fn known_groups(self) -> Vec<String> {
        let service_account_namespace = match self {
            Bypassed::User(user) => user
                .strip_prefix("system:serviceaccount:")
                .and_then(|account| Some(account.split_once(':')?.0)),
            Bypassed::Group(group) => group.strip_prefix("system:serviceaccounts:"),
        };
        match (service_account_namespace, self) {
            (Some(namespace), _) => vec![
                SERVICE_ACCOUNTS.to_owned(),
                format!("{SERVICE_ACCOUNTS}:{namespace}"),
            ],
            (None, Bypassed::Group(group)) => vec![group.to_owned()],
            (None, Bypassed::User(_)) => Vec::new(),
        }
    }
}
