//! Conditions on other objects that do more, or less, than they seem to.

use field_guard_policy::path::Path;

use super::{Code, Problem};

#[derive(Debug, thiserror::Error)]
pub enum OtherObjectProblem {
    #[error(
        "anyone who may update the Namespace can edit its {0}, which this condition depends on"
    )]
    LiftableNamespaceLabel(Path),
    #[error(
        "the rule guards {0}, but tests the object that its stored value names, not the one that an update asks for"
    )]
    StoredName(Path),
    #[error(
        "a requester picks the {kind} that is tested, outside the request's namespace, and can tell from the answer whether it passes"
    )]
    OpenLookup { kind: String },
}

impl Problem for OtherObjectProblem {
    fn code(&self) -> Code {
        match self {
            Self::LiftableNamespaceLabel(_) => Code::LiftableNamespaceLabel,
            Self::StoredName(_) => Code::StoredName,
            Self::OpenLookup { .. } => Code::OpenLookup,
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::LiftableNamespaceLabel(label) => format!(
                "add a rule with apiGroups: [\"\"], kinds: [Namespace] and {label} in createOnly"
            ),
            Self::StoredName(_) => {
                "add from: incoming to the name, or from: stored if that is meant".into()
            }
            Self::OpenLookup { .. } => format!(
                "write the name out, or use --ignore {} if the answer is no secret",
                self.code()
            ),
        }
    }
}
