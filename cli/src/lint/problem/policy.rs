//! What weakens all the rules of a policy document.

use field_guard_policy::internal::{NAMESPACE_NAME_LABEL, Switch};

use super::condition::{lifting, way_to_keep};
use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum PolicyProblem {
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
}

impl Problem for PolicyProblem {
    fn code(&self) -> Code {
        match self {
            Self::LiftableObjectSelector { .. } => Code::LiftableObjectSelector,
            Self::LiftableNamespaceSelector { .. } => Code::LiftableNamespaceSelector,
            Self::DroppedMatchLabels { .. } => Code::DroppedMatchLabels,
            Self::FailsOpen { .. } => Code::FailsOpen,
            Self::MonitorMode { .. } => Code::MonitorMode,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::LiftableObjectSelector { rule, switch, .. } => {
                way_to_keep(switch, &format!("rule {rule}'s"))
            }
            Self::LiftableNamespaceSelector { .. } => format!(
                "select by {NAMESPACE_NAME_LABEL}, or freeze the label in a policy that has no selector"
            ),
            Self::DroppedMatchLabels { .. } => "use matchExpressions".into(),
            Self::FailsOpen { .. } => {
                "set failurePolicy: Fail if the rules must hold in an outage".into()
            }
            Self::MonitorMode { .. } => "set mode: protect to enforce the rules".into(),
        }
    }
}
