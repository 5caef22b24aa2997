//! What weakens all the rules of a policy document.

use field_guard_analysis::questions::{NAMESPACE_NAME_LABEL, Switch};

use super::condition::{lifting, way_to_keep};
use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum PolicyProblem {
    #[error(
        "the matchCondition {condition} of {policy} is stale: it is not the one for these settings, so the wrong requests may reach the policy"
    )]
    StaleFilter {
        policy: String,
        condition: &'static str,
    },
    #[error("{policy} only reverts, and no policy here denies or warns by rule {rule}")]
    NoValidator { policy: String, rule: String },
    #[error(
        "{policy} mutates, so it judges objects before the API server has filled them in, and may deny harmless writes"
    )]
    JudgesTooEarly { policy: String },
    #[error("the audit scanner passes over {policy}, since {}", why_not_audited(.missing))]
    NotAudited {
        policy: String,
        missing: Option<String>,
    },
    #[error("anyone who may update an object can {}, and then it is no longer sent to {policy}", lifting(.switch))]
    LiftableObjectSelector {
        policy: String,
        /// The first rule whose objects that holds for.
        rule: String,
        switch: Switch,
    },
    #[error(
        "anyone who may update a Namespace can edit its label {label}, and so turn {policy} off there"
    )]
    LiftableNamespaceSelector { policy: String, label: String },
    #[error(
        "Kubewarden 1.36 drops matchLabels from the namespaceSelector of {policy}, which then applies more widely"
    )]
    DroppedMatchLabels { policy: String },
    #[error("{policy} admits every write while policy-server cannot be reached")]
    FailsOpen { policy: String },
    #[error("{policy} only monitors, so it admits every write")]
    MonitorMode { policy: String },
    #[error("{policy} is on trial, so it only warns")]
    Trial { policy: String },
}

fn why_not_audited(missing: &Option<String>) -> String {
    match missing {
        Some(resource) => format!("it cannot list {resource}"),
        None => "no webhook rule names CREATE without a *".to_owned(),
    }
}

impl Problem for PolicyProblem {
    fn code(&self) -> Code {
        match self {
            Self::LiftableObjectSelector { .. } => Code::LiftableObjectSelector,
            Self::LiftableNamespaceSelector { .. } => Code::LiftableNamespaceSelector,
            Self::DroppedMatchLabels { .. } => Code::DroppedMatchLabels,
            Self::FailsOpen { .. } => Code::FailsOpen,
            Self::MonitorMode { .. } => Code::MonitorMode,
            Self::Trial { .. } => Code::Trial,
            Self::StaleFilter { .. } => Code::StaleFilter,
            Self::NoValidator { .. } => Code::NoValidator,
            Self::JudgesTooEarly { .. } => Code::JudgesTooEarly,
            Self::NotAudited { .. } => Code::NotAudited,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::LiftableObjectSelector { rule, switch, .. } => {
                way_to_keep(switch, &format!("rule {rule}'s"))
            }
            Self::LiftableNamespaceSelector { .. } => format!(
                "select by {NAMESPACE_NAME_LABEL}, or freeze the label in a rule for Namespaces and run field-guard manifest again"
            ),
            Self::DroppedMatchLabels { .. } => "use matchExpressions".into(),
            Self::FailsOpen { .. } => {
                "set failurePolicy: Fail if the rules must hold in an outage".into()
            }
            Self::MonitorMode { .. } => "set mode: protect to enforce the rules".into(),
            Self::Trial { .. } => "run field-guard manifest --trial=false to enforce the rules".into(),
            Self::StaleFilter { .. } => "run field-guard manifest again, on your settings or on this file".into(),
            Self::NoValidator { .. } => "lint and apply it together with its validating policy".into(),
            Self::JudgesTooEarly { .. } => {
                "let field-guard manifest print a policy that only reverts, beside one that validates".into()
            }
            Self::NotAudited { .. } => {
                "list only versions and resources that exist together, or set backgroundAudit: false".into()
            }
        }
    }
}
