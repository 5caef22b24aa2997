//! Finds `namespaces` that leave out a cluster-scoped kind which the rule names. Its objects are in no
//! namespace, so the rule never selects them.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [PersistentVolume]
//! namespaces: [prod]
//! createOnly: [spec.persistentVolumeReclaimPolicy]
//! ```
//!
//! **Fix:** Add `""` to `namespaces`.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};

pub(super) const LINT: Lint = Lint::error("cluster-scoped", Topic::Names, 7);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    for kind in context.kinds.iter().filter(|kind| !kind.is_namespaced) {
        let is_named = rule
            .kinds
            .iter()
            .any(|name| name.literal() == Some(&kind.name));
        if is_named && !rule.selects_cluster_scoped(&kind.group, &kind.name) {
            report.at(
                key("namespaces"),
                format!(
                    "{} is cluster-scoped, so it is in none of these namespaces",
                    kind.name
                ),
                "add \"\" to namespaces",
            );
        }
    }
}
