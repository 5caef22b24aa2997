//! The violation record: what the module writes to policy-server's log and to the audit log.
//!
//! `field-guard report` reads these types back. Logs outlive releases, so a key may be added, but
//! never renamed.

use serde::{Deserialize, Serialize};

use crate::quote::{just_over, printable, shortened};
use crate::request::Request;
use crate::settings::Action;

/// The message of the log line, and the key of the audit annotation.
pub const RECORD_NAME: &str = "field-guard-violation";
/// The key under which the log line's `data` holds the record.
pub const LOG_KEY: &str = "fieldGuard";

/// The size limit of a record as JSON.
pub const MAX_RECORD_BYTES: usize = 8_000;
/// The length limit of each name. The longest user name of a service account has 339 bytes.
const MAX_NAME_BYTES: usize = 340;
/// The room that is kept for the digits of `omitted`.
const BYTES_FOR_OMITTED: usize = 20;

/// A request that was denied, reverted or warned about, or would have been outside a trial.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// The admission request's UID, which is different for each call of a webhook.
    pub uid: String,
    /// Whether the policy is on trial, so that it has admitted the request unchanged.
    pub trial: bool,
    /// Whether the request is a dry-run.
    pub dry_run: bool,
    /// `CREATE`, `UPDATE` or `DELETE`. Empty if the request could not be read.
    pub operation: String,
    /// The authenticated user.
    pub user: String,
    /// The object that the request writes.
    pub object: RecordedObject,
    /// One item for each rule and action.
    pub violations: Vec<RecordedViolation>,
    /// How many violations did not fit in the record.
    pub omitted: usize,
}

/// The identity of an object. A key that does not apply is empty.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash, Serialize)]
pub struct RecordedObject {
    /// The API group of the resource.
    pub group: String,
    /// The kind, which is `Scale` for the `scale` subresource.
    pub kind: String,
    /// The resource's plural name.
    pub resource: String,
    /// The subresource.
    pub subresource: String,
    /// The namespace.
    pub namespace: String,
    /// The name, or the `generateName` if the object has no name yet.
    pub name: String,
}

/// The violations of one rule that have the same action.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Hash, Serialize)]
pub struct RecordedViolation {
    /// The rule's name. Empty if the request could not be judged.
    pub rule: String,
    /// What happened to the request. In a trial, it is what would have happened.
    pub action: Action,
    /// The exception that chose the action, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
    /// The failure that led to the action. Without it, the request might have been admitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The paths of the first few fields.
    pub paths: Vec<String>,
}

/// Why the policy could not tell whether a request violates its rules.
#[derive(Clone, Copy)]
pub(crate) enum Failure {
    InvalidRequest,
    InvalidSettings,
    OverBudget,
    Lookup,
    Clock,
    Revert,
}

impl Failure {
    /// The value of `error` in a record.
    pub fn as_str(self) -> &'static str {
        match self {
            Failure::InvalidRequest => "invalid request",
            Failure::InvalidSettings => "invalid settings",
            Failure::OverBudget => "over the work budget",
            Failure::Lookup => "lookup failed",
            Failure::Clock => "no clock",
            Failure::Revert => "revert failed",
        }
    }
}

impl Record {
    /// Records some violations of a request, as many as fit in [`MAX_RECORD_BYTES`]. Each comes
    /// with the number of fields that it stands for, and `omitted` more are already left out.
    pub(crate) fn new(
        request: &Request<'_>,
        is_trial: bool,
        violations: Vec<(RecordedViolation, usize)>,
        omitted: usize,
    ) -> Record {
        let mut record = Record::of_request(request);
        (record.trial, record.omitted) = (is_trial, omitted);
        let mut room = MAX_RECORD_BYTES.saturating_sub(json_size(&record) + BYTES_FOR_OMITTED);
        let mut take_room = |size: usize| {
            // Each item of a list also needs a comma.
            let left = room.checked_sub(size + 1);
            room = left.unwrap_or(room);
            left.is_some()
        };
        // Knowing every rule matters more than knowing every path, so the paths come last.
        for (mut violation, count) in violations {
            let paths = std::mem::take(&mut violation.paths);
            if take_room(json_size(&violation)) {
                violation.paths = paths;
                record.violations.push(violation);
            } else {
                record.omitted += count;
            }
        }
        for violation in &mut record.violations {
            violation.paths.retain(|path| take_room(json_size(path)));
        }
        record
    }

    /// Records a request that is denied because it could not be judged. `request` is `None` if it
    /// could not even be read.
    pub(crate) fn of_failure(
        request: Option<&Request<'_>>,
        is_trial: bool,
        failure: Failure,
    ) -> Record {
        let violation = RecordedViolation {
            rule: String::new(),
            action: Action::Deny,
            exception: None,
            error: Some(failure.as_str().to_owned()),
            paths: Vec::new(),
        };
        let mut record = request.map(Record::of_request).unwrap_or_default();
        record.trial = is_trial;
        record.violations = vec![violation];
        record
    }

    /// A record that says which request it is about, and nothing else.
    fn of_request(request: &Request<'_>) -> Record {
        let group = if request.is_scale() {
            request.resource.group
        } else {
            request.kind.group
        };
        let namespace = if request.is_cluster_scoped() {
            ""
        } else {
            request.namespace()
        };
        Record {
            uid: recorded_name(request.uid),
            trial: false,
            dry_run: request.dry_run,
            operation: request.operation.name().to_owned(),
            user: recorded_name(request.user),
            object: RecordedObject {
                group: recorded_name(group),
                kind: recorded_name(request.kind.name),
                resource: recorded_name(request.resource.name),
                subresource: recorded_name(request.subresource),
                namespace: recorded_name(namespace),
                name: recorded_name(request.name()),
            },
            violations: Vec::new(),
            omitted: 0,
        }
    }
}

/// A name as a record holds it: shortened, and with no character that could break a line or mislead
/// a terminal. JSON's own escapes would not do, because policy-server writes the JSON anew.
// Inlined at each of its calls, it would add kilobytes to the module.
#[inline(never)]
pub(crate) fn recorded_name(name: &str) -> String {
    shortened(printable(just_over(name, MAX_NAME_BYTES)), MAX_NAME_BYTES)
}

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}
