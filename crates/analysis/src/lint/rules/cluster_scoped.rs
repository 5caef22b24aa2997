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

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("cluster-scoped");

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    for kind in context.kinds.iter().filter(|kind| !kind.is_namespaced) {
        let name = &kind.name;
        let is_named = rule.kinds.iter().any(|glob| glob.literal() == Some(name));
        if is_named && !rule.selects_cluster_scoped(&kind.group, name) {
            context.report(LINT).at(
                key("namespaces"),
                format!("{name} is cluster-scoped, so it is in none of these namespaces"),
                "add \"\" to namespaces",
            );
        }
    }
}
