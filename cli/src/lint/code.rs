//! The code of each kind of finding, and its severity.

use std::fmt;
use std::str::FromStr;

use field_guard_policy::quote::{nearest, quoted};

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A rule can be got round, or can never do what it says. The exit code is 1.
    Fault,
    /// Worth knowing, and often intended.
    Advice,
}

/// Keeps a code's variant, name and severity on one line, so that none can be left out of a list.
macro_rules! codes {
    ($($variant:ident = $name:literal, $severity:ident;)*) => {
        /// Scripts and annotations rely on the names, so one never changes its meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    UnknownPath = "unknown-path", Fault;
    UnknownKeyField = "unknown-key-field", Fault;
    ServerWritten = "server-written", Fault;
    StringData = "string-data", Fault;
    NoOrder = "no-order", Fault;
    IntOrStringOrder = "int-or-string-order", Advice;
    ImageVersion = "image-version", Fault;
    UntouchedKind = "untouched-kind", Fault;

    UnquotedValue = "unquoted-value", Fault;
    WrongType = "wrong-type", Fault;
    GlobValue = "glob-value", Fault;
    RegexGlob = "regex-glob", Fault;
    NeverChanged = "never-changed", Fault;
    AnyItem = "any-item", Fault;
    LiftableCondition = "liftable-condition", Fault;
    ClaimableExemption = "claimable-exemption", Advice;
    ItemByPosition = "item-by-position", Advice;

    RevertByPosition = "revert-by-position", Advice;
    HiddenException = "hidden-exception", Fault;

    NoNamespace = "no-namespace", Fault;
    LiftableNamespaceLabel = "liftable-namespace-label", Advice;
    StoredName = "stored-name", Advice;
    OpenLookup = "open-lookup", Advice;

    UnknownGroup = "unknown-group", Fault;
    UnknownKind = "unknown-kind", Fault;
    UnknownVersion = "unknown-version", Fault;
    UnknownResource = "unknown-resource", Fault;
    UnknownTarget = "unknown-target", Fault;
    ImpossibleName = "impossible-name", Fault;
    ClusterScoped = "cluster-scoped", Fault;
    NoSchema = "no-schema", Advice;

    OpenScale = "open-scale", Fault;
    IdleScale = "idle-scale", Fault;
    UnsetCount = "unset-count", Fault;

    OpenEviction = "open-eviction", Fault;
    CrdDeletion = "crd-deletion", Advice;
    NamespaceDeletion = "namespace-deletion", Advice;
    OwnerDeletion = "owner-deletion", Advice;
    EditThenDelete = "edit-then-delete", Advice;
    StuckFinalizer = "stuck-finalizer", Fault;

    OpenBinding = "open-binding", Fault;
    BindingLabels = "binding-labels", Advice;
    ExemptKind = "exempt-kind", Fault;
    ExemptByWildcard = "exempt-by-wildcard", Advice;
    KubewardenNamespace = "kubewarden-namespace", Advice;
    ServiceAccountAlias = "service-account-alias", Fault;
    ServiceTypeDefaults = "service-type-defaults", Fault;
    // Nothing reports this, but installed policies may list it in their annotation.
    CrdRefuses = "crd-refuses", Advice;

    OpenVersion = "open-version", Fault;
    UnconvertedVersion = "unconverted-version", Advice;
    PrunedField = "pruned-field", Fault;
    OwnershipAcrossVersions = "ownership-across-versions", Fault;

    NeverSent = "never-sent", Fault;
    OpenSubresource = "open-subresource", Fault;
    OutsideNamespace = "outside-namespace", Fault;
    CannotMutate = "cannot-mutate", Fault;
    NotGranted = "not-granted", Fault;

    StaleFilter = "stale-filter", Fault;
    NoValidator = "no-validator", Fault;
    JudgesTooEarly = "judges-too-early", Advice;
    NotAudited = "not-audited", Advice;
    LiftableObjectSelector = "liftable-object-selector", Fault;
    LiftableNamespaceSelector = "liftable-namespace-selector", Advice;
    DroppedMatchLabels = "dropped-match-labels", Advice;
    FailsOpen = "fails-open", Advice;
    MonitorMode = "monitor-mode", Advice;
    Trial = "trial", Advice;
}

#[derive(Debug, thiserror::Error)]
#[error("there is no finding with the code {}{}", quoted(.written), did_you_mean(*.meant))]
pub struct UnknownCode {
    written: String,
    meant: Option<&'static str>,
}

fn did_you_mean(meant: Option<&str>) -> String {
    meant.map_or_else(String::new, |it| format!("; did you mean {it}?"))
}

impl FromStr for Code {
    type Err = UnknownCode;

    fn from_str(text: &str) -> Result<Code, UnknownCode> {
        let all = || Code::ALL.iter().copied();
        all()
            .find(|it| it.name() == text)
            .ok_or_else(|| UnknownCode {
                written: text.to_owned(),
                meant: nearest(text, all().map(Code::name)),
            })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
