//! The fields whose values no message shows, whichever rule reports them.

use serde::Deserialize;

use super::{RequestedType, Rule};
use crate::glob::{Globs, matches_or_unset};
use crate::path::Path;

/// Fields whose values are hidden in the messages of every rule. `field-guard manifest` writes these for the rules that it puts in other policies.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Redaction {
    /// The rule that redacts these fields. `field-guard manifest` regenerates that rule's entry.
    pub rule: Option<String>,
    /// Globs for the API group. "" is the core group.
    pub api_groups: Globs,
    /// Globs for the kind.
    pub kinds: Globs,
    /// Globs for the version that the paths are written for. In any other, all values are hidden. Default: all.
    pub api_versions: Option<Globs>,
    /// Globs for the namespace. Default: all.
    pub namespaces: Option<Globs>,
    /// Globs for metadata.name, or for generateName if there is no name. Default: all.
    pub names: Option<Globs>,
    /// The paths of the fields. Everything under them is hidden too.
    pub paths: Vec<Path>,
}

static WHOLE_OBJECT: [Path; 1] = [Path::ROOT];

impl Redaction {
    /// The paths that it hides in the object with this type, namespace and name.
    pub fn paths_in(&self, requested: RequestedType<'_>, namespace: &str, name: &str) -> &[Path] {
        let (RequestedType::Object(type_name) | RequestedType::Scale(type_name)) = requested;
        let is_selected = requested.may_match(&self.api_groups, &self.kinds)
            && matches_or_unset(&self.namespaces, namespace)
            && matches_or_unset(&self.names, name);
        if !is_selected {
            &[]
        } else if matches_or_unset(&self.api_versions, type_name.version) {
            &self.paths
        } else {
            // Another version may keep the same value under any path.
            &WHOLE_OBJECT
        }
    }
}

impl Rule {
    /// Whether the rule has `redact` or `redactPaths`.
    pub(super) fn redacts(&self) -> bool {
        self.redact || !self.redact_paths.is_empty()
    }

    /// What the rule's `redact` and `redactPaths` hide. This does not depend on its conditions or
    /// exceptions, since a value is just as secret where the rule does not apply.
    pub(super) fn redaction(&self) -> Option<Redaction> {
        let mut paths = self.redact_paths.clone();
        if self.redact {
            for entry in self.checks().flat_map(|check| check.entries()) {
                paths.extend_from_slice(entry.paths);
                let fallback = entry.default_from.into_iter();
                paths.extend(fallback.flat_map(|operand| operand.paths_from_root(entry.paths)));
            }
            paths.extend(self.condition_paths());
        }
        (!paths.is_empty()).then(|| Redaction {
            rule: Some(self.name.clone()),
            api_groups: self.api_groups.clone(),
            kinds: self.kinds.clone(),
            api_versions: self.api_versions.clone(),
            namespaces: self.namespaces.clone(),
            names: self.names.clone(),
            paths,
        })
    }
}
