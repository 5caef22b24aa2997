//! Exceptions that a bypass hides: a bypassed request is admitted before any exception is tried.

use super::exceptions::EVERYONE;
use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::settings::{Exception, Location, Rule, Settings};

const SERVICE_ACCOUNTS: &str = "system:serviceaccounts";

/// An exception that is written for users who are bypassed.
#[derive(Debug)]
pub struct HiddenException {
    pub exception: String,
    pub bypassed: Bypassed,
}

/// One entry of a bypass.
#[derive(Clone, Debug)]
pub enum Bypassed {
    User(String),
    Group(String),
}

pub trait SettingsBypass {
    /// The shared exceptions that the bypass hides, each with its place in the settings.
    fn hidden_shared_exceptions(&self) -> Vec<(Location, HiddenException)>;

    /// A rule's own exceptions that the bypass hides, each with its place in the rule.
    fn hidden_exceptions_of(&self, rule: &Rule) -> Vec<(Location, HiddenException)>;

    fn hidden_among(&self, exceptions: &[Exception]) -> Vec<(Location, HiddenException)>;
}

impl SettingsBypass for Settings {
    fn hidden_shared_exceptions(&self) -> Vec<(Location, HiddenException)> {
        self.hidden_among(&self.exceptions)
    }

    fn hidden_exceptions_of(&self, rule: &Rule) -> Vec<(Location, HiddenException)> {
        self.hidden_among(&rule.exceptions)
    }

    fn hidden_among(&self, exceptions: &[Exception]) -> Vec<(Location, HiddenException)> {
        let mut hidden = Vec::new();
        for (index, exception) in exceptions.iter().enumerate() {
            let users = self.bypass.users.iter().cloned().map(Bypassed::User);
            let groups = self.bypass.groups.iter().cloned().map(Bypassed::Group);
            for bypassed in users.chain(groups).filter(|entry| entry.hides(exception)) {
                let place = Location::default().key("exceptions").index(index);
                let exception = exception.name.clone();
                hidden.push((
                    place,
                    HiddenException {
                        exception,
                        bypassed,
                    },
                ));
            }
        }
        hidden
    }
}

impl Bypassed {
    /// Whether the exception singles out these users. One that is for anyone does not, since it still
    /// does its work for everybody else.
    fn hides(&self, exception: &Exception) -> bool {
        if matches!(self, Bypassed::Group(group) if group == EVERYONE) {
            return true;
        }
        let users =
            (exception.users.as_ref()).filter(|users| !users.iter().any(Glob::matches_everything));
        let groups = (exception.groups.as_ref()).filter(|groups| !groups.matches(EVERYONE));
        let names_a_group =
            |groups: &Globs| self.groups().iter().any(|group| groups.matches(group));
        match users.zip(self.usernames()) {
            Some((users, usernames)) => users.iter().any(|user| user.overlaps(&usernames)),
            None => groups.is_some_and(names_a_group),
        }
    }

    /// A glob for their usernames. Kubernetes fixes the members only of the service accounts' groups.
    fn usernames(&self) -> Option<Glob> {
        match self {
            Bypassed::User(user) => Some(Glob::exactly(user)),
            Bypassed::Group(group) => {
                let namespace = group.strip_prefix(SERVICE_ACCOUNTS)?;
                (namespace.is_empty() || namespace.starts_with(':'))
                    .then(|| Glob::from(format!("system:serviceaccount{namespace}:*").as_str()))
            }
        }
    }

    /// The groups that they are known to be in.
    fn groups(&self) -> Vec<String> {
        let namespace = match self {
            Bypassed::User(user) => (user.strip_prefix("system:serviceaccount:"))
                .and_then(|account| Some(account.split_once(':')?.0)),
            Bypassed::Group(group) => group.strip_prefix("system:serviceaccounts:"),
        };
        match (namespace, self) {
            (Some(namespace), _) => vec![
                SERVICE_ACCOUNTS.to_owned(),
                format!("{SERVICE_ACCOUNTS}:{namespace}"),
            ],
            (None, Bypassed::Group(group)) => vec![group.clone()],
            (None, Bypassed::User(_)) => Vec::new(),
        }
    }
}
