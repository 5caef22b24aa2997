//! Counts records by rule, user and kind, in a fixed amount of memory.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use field_guard_deploy::objects::qualified_kind;
use field_guard_policy::record::{Record, RecordedObject, RecordedViolation};
use field_guard_policy::settings::Action;
use serde::Serialize;

use super::line::LoggedRecord;

/// The most groups that are kept for each outcome, so that warnings cannot crowd out denials.
const MAX_GROUPS: usize = 2_000;

/// What happened to a request. The variants are in the order of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A trial admitted a request that would be denied.
    WouldDeny,
    /// A trial admitted a request that would be reverted.
    WouldRevert,
    /// It was denied.
    Denied,
    /// It was reverted.
    Reverted,
    /// It was admitted with a warning, as it would be outside a trial too.
    Warned,
}

/// What the violations of one group have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupKey {
    /// The rule's name. Empty for requests that could not be judged.
    pub rule: String,
    /// The user.
    pub user: String,
    /// The kind with its API group, or the resource for a `scale` request.
    pub kind: String,
    /// The exception that chose the action.
    pub exception: Option<String>,
    /// The failure that led to the action.
    pub error: Option<String>,
}

/// The sum of one group's violations.
#[derive(Default)]
pub struct Group {
    /// The number of requests, without dry-runs.
    pub requests: usize,
    /// The number of dry-runs.
    pub dry_runs: usize,
    /// The times of the first and the last request, if the logs have times.
    pub period: Option<(DateTime<Utc>, DateTime<Utc>)>,
    /// The operations.
    pub operations: Sample<3>,
    /// The paths of the fields.
    pub paths: Sample<20>,
    /// The objects, as `NAMESPACE/NAME` or `NAME`.
    pub objects: Sample<5>,
    /// The names of the logs.
    pub logs: Sample<20>,
}

/// The first `N` different values of some kind.
#[derive(Default)]
pub struct Sample<const N: usize> {
    /// The values.
    pub values: BTreeSet<String>,
    /// Whether there are other values too.
    pub has_more: bool,
}

/// Counts over all records. Each record counts once, under its gravest outcome.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    /// All records, without duplicates and without those of the audit scanner.
    pub records: usize,
    /// Those of them that are dry-runs.
    pub dry_runs: usize,
    /// The records with [`Outcome::WouldDeny`].
    pub would_deny: usize,
    /// The records with [`Outcome::WouldRevert`].
    pub would_revert: usize,
    /// The records with [`Outcome::Denied`].
    pub denied: usize,
    /// The records with [`Outcome::Reverted`].
    pub reverted: usize,
    /// The records with [`Outcome::Warned`].
    pub warned: usize,
    /// The records that were skipped because they come from Kubewarden's audit scanner.
    pub from_audit_scanner: usize,
    /// The violations that did not fit in their records.
    pub omitted_by_policy: usize,
    /// The violations that are in no group, because there are too many groups.
    pub not_listed: usize,
}

/// The sum of all records.
#[derive(Default)]
pub struct Summary {
    groups: BTreeMap<Outcome, BTreeMap<GroupKey, Group>>,
    /// The counts over all records.
    pub totals: Totals,
}

impl Summary {
    /// Counts a record from the log with this name.
    pub fn add(&mut self, log: &str, LoggedRecord { record, time, .. }: LoggedRecord) {
        // The scanner replays stored objects. Every real request has a user, even an anonymous one.
        if record.user.is_empty() && record.operation == "CREATE" {
            self.totals.from_audit_scanner += 1;
            return;
        }
        self.totals.add(&record);
        for violation in &record.violations {
            let groups = self.groups.entry(outcome(&record, violation)).or_default();
            let key = GroupKey::of(&record, violation);
            if groups.len() == MAX_GROUPS && !groups.contains_key(&key) {
                self.totals.not_listed += 1;
                continue;
            }
            let group = groups.entry(key).or_default();
            group.add(&record, time, log);
            for path in &violation.paths {
                group.paths.add(path);
            }
        }
    }

    /// Notes that a record which has been counted is also in the log with this name.
    pub fn add_duplicate(&mut self, log: &str, record: &Record) {
        for violation in &record.violations {
            let groups = self.groups.entry(outcome(record, violation)).or_default();
            if let Some(group) = groups.get_mut(&GroupKey::of(record, violation)) {
                group.logs.add(log);
            }
        }
    }

    /// The groups, in the order of their outcomes and keys.
    pub fn groups(&self) -> impl Iterator<Item = (Outcome, &GroupKey, &Group)> {
        self.groups.iter().flat_map(|(&outcome, groups)| {
            groups.iter().map(move |(key, group)| (outcome, key, group))
        })
    }
}

impl GroupKey {
    fn of(record: &Record, violation: &RecordedViolation) -> GroupKey {
        GroupKey {
            rule: violation.rule.clone(),
            user: record.user.clone(),
            kind: kind_of(&record.object),
            exception: violation.exception.clone(),
            error: violation.error.clone(),
        }
    }
}

impl Totals {
    fn add(&mut self, record: &Record) {
        self.records += 1;
        self.dry_runs += usize::from(record.dry_run);
        self.omitted_by_policy = self.omitted_by_policy.saturating_add(record.omitted);
        let violations = record.violations.iter();
        match violations.map(|violation| outcome(record, violation)).min() {
            Some(Outcome::WouldDeny) => self.would_deny += 1,
            Some(Outcome::WouldRevert) => self.would_revert += 1,
            Some(Outcome::Denied) => self.denied += 1,
            Some(Outcome::Reverted) => self.reverted += 1,
            Some(Outcome::Warned) | None => self.warned += 1,
        }
    }
}

impl Group {
    fn add(&mut self, record: &Record, time: Option<DateTime<Utc>>, log: &str) {
        if record.dry_run {
            self.dry_runs += 1;
        } else {
            self.requests += 1;
        }
        if let Some(time) = time {
            let (first, last) = self.period.unwrap_or((time, time));
            self.period = Some((first.min(time), last.max(time)));
        }
        self.operations.add(&record.operation);
        self.logs.add(log);
        let RecordedObject {
            namespace, name, ..
        } = &record.object;
        match namespace.as_str() {
            "" => self.objects.add(name),
            _ => self.objects.add(&format!("{namespace}/{name}")),
        }
    }
}

impl<const N: usize> Sample<N> {
    fn add(&mut self, value: &str) {
        if value.is_empty() || self.values.contains(value) {
            return;
        }
        if self.values.len() < N {
            self.values.insert(value.to_owned());
        } else {
            self.has_more = true;
        }
    }
}

fn outcome(record: &Record, violation: &RecordedViolation) -> Outcome {
    match violation.action {
        Action::Deny if record.trial => Outcome::WouldDeny,
        Action::Revert if record.trial => Outcome::WouldRevert,
        Action::Deny => Outcome::Denied,
        Action::Revert => Outcome::Reverted,
        Action::Warn | Action::Allow => Outcome::Warned,
    }
}

/// Names an object's kind. A `scale` request does not say which kind it scales, but its resource does.
fn kind_of(object: &RecordedObject) -> String {
    match object.subresource.as_str() {
        "scale" => format!("{}/scale", qualified_kind(&object.group, &object.resource)),
        _ => qualified_kind(&object.group, &object.kind),
    }
}
