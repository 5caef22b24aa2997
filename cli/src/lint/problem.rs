//! Everything that `lint` can find: what it says, its code, its severity and its fix.

use field_guard_policy::internal::text::nearest;
use field_guard_policy::internal::{DeadEnd, Lack, Lift, Path, Switch, Target};

const MOST_FIELDS_LISTED: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// A rule does less than it says. The exit code is 1.
    Fault,
    /// Worth knowing, and often intended.
    Advice,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{} is not in the schema of {kinds}: {}", .end.path, reason(.end))]
    UnknownPath { kinds: String, end: DeadEnd },
    #[error("the hatch's items have no field {field}")]
    UnknownKeyField { field: String, fields: Vec<String> },
    #[error("{0} is a string, so without compare it can neither increase nor decrease")]
    NoOrder(Path),
    #[error("the API server writes {0}, so it is never judged")]
    ServerWritten(Path),
    #[error("the API server moves stringData into data before admission")]
    StringData,
    #[error("{0} is always a string, and equals no boolean or number")]
    UnquotedValue(Path),
    #[error("{kind} has none of the rule's paths, such as {}", .end.path)]
    UntouchedKind { kind: String, end: DeadEnd },

    #[error("there is no group {group}")]
    UnknownGroup { group: String, meant: String },
    #[error("the rule's groups and versions have no kind {kind}")]
    UnknownKind { kind: String, hint: KindHint },
    #[error("there is no resource {resource}")]
    UnknownResource { resource: String, meant: String },
    #[error("{} has no kind {}", .target.api_version, .target.kind)]
    UnknownTarget { target: Target, hint: KindHint },
    #[error("{0} is cluster-scoped, so it is in none of these namespaces")]
    ClusterScoped(String),
    #[error("no schema for {kinds}, so the paths of rule {rule} are not checked")]
    NoSchema { kinds: String, rule: String },

    #[error("scale requests are judged as a change at {0}, which createOnly lets through")]
    IdleScale(Path),
    #[error("{count} of {kind} is frozen, but kubectl scale can still change it")]
    OpenScale {
        kind: String,
        plural: String,
        count: Path,
        needs_another_rule: bool,
    },
    #[error("anyone who may update the object can {} {}, and so turn the rule off", verb(.0.lift), .0.path)]
    LiftableCondition(Switch),

    #[error("{0}")]
    NeverSent(Unsent),
    #[error("{0} to stop those who may write that subresource")]
    OpenSubresource(Unsent),
    #[error("Kubewarden 1.36 drops matchLabels from the namespaceSelector of {policy}")]
    DroppedMatchLabels { policy: String },
    #[error(
        "{policy} is sent only its own namespace's objects, and rule {rule} selects none of them"
    )]
    OutsideNamespace { policy: String, rule: String },
    #[error("rule {rule} reverts, but {policy} may not mutate, so each revert becomes a rejection")]
    CannotMutate { policy: String, rule: String },
    #[error("{policy} may not look up {} {}, so every such look-up fails", .target.api_version, .target.kind)]
    NotGranted {
        policy: String,
        target: Target,
        is_namespaced: bool,
    },
}

/// What is known of a kind that is not where a rule looks for it.
#[derive(Debug)]
pub enum KindHint {
    Version(String),
    Group(String),
    Spelling(String),
}

/// A request that a rule needs, and that its policy's webhook rules do not ask for.
#[derive(Debug, thiserror::Error)]
#[error("{policy} is never sent {operation} of {resource} ({subject}), which rule {rule} needs")]
pub struct Unsent {
    pub policy: String,
    pub rule: String,
    pub subject: String,
    pub group: String,
    pub version: String,
    pub resource: String,
    pub operation: &'static str,
}

impl Problem {
    /// Scripts may rely on these, so one never changes its meaning.
    pub fn code(&self) -> &'static str {
        match self {
            Problem::UnknownPath { .. } => "unknown-path",
            Problem::UnknownKeyField { .. } => "unknown-key-field",
            Problem::NoOrder(_) => "no-order",
            Problem::ServerWritten(_) => "server-written",
            Problem::StringData => "string-data",
            Problem::UnquotedValue(_) => "unquoted-value",
            Problem::UntouchedKind { .. } => "untouched-kind",
            Problem::UnknownGroup { .. } => "unknown-group",
            Problem::UnknownKind { .. } => "unknown-kind",
            Problem::UnknownResource { .. } => "unknown-resource",
            Problem::UnknownTarget { .. } => "unknown-target",
            Problem::ClusterScoped(_) => "cluster-scoped",
            Problem::NoSchema { .. } => "no-schema",
            Problem::IdleScale(_) => "idle-scale",
            Problem::OpenScale { .. } => "open-scale",
            Problem::LiftableCondition(_) => "liftable-condition",
            Problem::NeverSent(_) => "never-sent",
            Problem::OpenSubresource(_) => "open-subresource",
            Problem::DroppedMatchLabels { .. } => "dropped-match-labels",
            Problem::OutsideNamespace { .. } => "outside-namespace",
            Problem::CannotMutate { .. } => "cannot-mutate",
            Problem::NotGranted { .. } => "not-granted",
        }
    }

    pub fn severity(&self) -> Severity {
        match self {
            Problem::NoSchema { .. } | Problem::OpenSubresource(_) => Severity::Advice,
            Problem::UnknownPath { .. }
            | Problem::UnknownKeyField { .. }
            | Problem::NoOrder(_)
            | Problem::ServerWritten(_)
            | Problem::StringData
            | Problem::UnquotedValue(_)
            | Problem::UntouchedKind { .. }
            | Problem::UnknownGroup { .. }
            | Problem::UnknownKind { .. }
            | Problem::UnknownResource { .. }
            | Problem::UnknownTarget { .. }
            | Problem::ClusterScoped(_)
            | Problem::IdleScale(_)
            | Problem::OpenScale { .. }
            | Problem::LiftableCondition(_)
            | Problem::NeverSent(_)
            | Problem::DroppedMatchLabels { .. }
            | Problem::OutsideNamespace { .. }
            | Problem::CannotMutate { .. }
            | Problem::NotGranted { .. } => Severity::Fault,
        }
    }

    pub fn fix(&self) -> String {
        match self {
            Problem::UnknownPath { end, .. } | Problem::UntouchedKind { end, .. } => way_on(end),
            Problem::UnknownKeyField { field, fields } => {
                match nearest(field, fields.iter().map(String::as_str)) {
                    Some(meant) => format!("did you mean {meant}?"),
                    None => format!("use one of their fields: {}", fields.join(", ")),
                }
            }
            Problem::NoOrder(_) => "add compare: quantity, duration or version".into(),
            Problem::ServerWritten(_) => "remove the path".into(),
            Problem::StringData => "write data in its place".into(),
            Problem::UnquotedValue(_) => "put the values in quotes".into(),
            Problem::UnknownGroup { meant, .. } => format!("did you mean \"{meant}\"?"),
            Problem::UnknownKind { hint, .. } | Problem::UnknownTarget { hint, .. } => match hint {
                KindHint::Version(version) => format!("its version is {version}"),
                KindHint::Group(group) => format!("its group is \"{group}\""),
                KindHint::Spelling(meant) => format!("did you mean {meant}?"),
            },
            Problem::UnknownResource { meant, .. } => format!("did you mean {meant}?"),
            Problem::ClusterScoped(_) => "add \"\" to namespaces".into(),
            Problem::NoSchema { .. } => "--crd adds schemas".into(),
            Problem::IdleScale(count) => {
                format!("add {count} to createOnly, or correct replicasPath")
            }
            Problem::OpenScale {
                plural,
                count,
                needs_another_rule,
                ..
            } => {
                let opening = match needs_another_rule {
                    true => "add a rule with no when and",
                    false => "write",
                };
                format!(
                    "{opening} scale: {{resources: [{plural}], replicasPath: {count}}}, or make {count} mutable"
                )
            }
            Problem::LiftableCondition(switch) => {
                let whose = match switch.can_guard_itself {
                    true => "this rule's",
                    false => "another rule's",
                };
                format!("add {} to {whose} createOnly", switch.path)
            }
            Problem::NeverSent(unsent) | Problem::OpenSubresource(unsent) => {
                let Unsent {
                    group,
                    version,
                    resource,
                    operation,
                    ..
                } = unsent;
                format!(
                    "add to spec.rules: {{apiGroups: [\"{group}\"], apiVersions: [\"{version}\"], resources: [\"{resource}\"], operations: [{operation}]}}"
                )
            }
            Problem::DroppedMatchLabels { .. } => "use matchExpressions".into(),
            Problem::OutsideNamespace { .. } => "make it a ClusterAdmissionPolicy".into(),
            Problem::CannotMutate { .. } => {
                "set mutating: true, and keep a second policy with mutating: false".into()
            }
            Problem::NotGranted {
                target: Target { api_version, kind },
                is_namespaced,
                ..
            } => {
                let entry = format!("{{apiVersion: {api_version}, kind: {kind}}}");
                match is_namespaced {
                    true => format!(
                        "an AdmissionPolicy can look nothing up: make it a ClusterAdmissionPolicy with {entry} in contextAwareResources"
                    ),
                    false => format!("add {entry} to spec.contextAwareResources"),
                }
            }
        }
    }
}

fn verb(lift: Lift) -> &'static str {
    match lift {
        Lift::Remove => "remove",
        Lift::RemoveOrChange => "remove or change",
        Lift::Set => "set",
        Lift::SetOrChange => "set or change",
    }
}

fn place_reached(end: &DeadEnd) -> String {
    let path = end.reached.as_ref();
    path.map_or_else(|| "the top".to_owned(), Path::to_string)
}

fn reason(end: &DeadEnd) -> String {
    let place = place_reached(end);
    match &end.lack {
        Lack::Field(name) => format!("{place} has no field {name}"),
        Lack::Keys(fields) => format!("the items of {place} have no key {}", fields.join(",")),
        Lack::Members => format!("{place} has no members"),
        Lack::Items => format!("{place} is not a list"),
    }
}

fn way_on(end: &DeadEnd) -> String {
    match (&end.meant, end.fields.split_at_checked(MOST_FIELDS_LISTED)) {
        (Some(meant), _) => format!("did you mean {meant}?"),
        (None, _) if end.fields.is_empty() => format!("end the path at {}", place_reached(end)),
        (None, Some((listed, [_, ..]))) => {
            format!("use one of the fields there: {}, …", listed.join(", "))
        }
        (None, _) => format!("use one of the fields there: {}", end.fields.join(", ")),
    }
}
