//! Finds a kind that has none of the rule's paths, although another of the rule's kinds has them. The
//! rule seems to protect that kind, but does not.
//!
//! ```yaml
//! apiGroups: [batch]
//! kinds: [Job, CronJob]
//! createOnly: [spec.template]
//! ```
//!
//! **Fix:** Give the kind a rule with its own paths, here `spec.jobTemplate.spec.template`.

use field_guard_apiserver::Schema;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Rule;

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};
use crate::lint::missing_paths::MissingPath;
use crate::schema_paths::schemas_at;

pub(super) const LINT: Lint = Lint::error("untouched-kind", Topic::Paths, 8);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    if !checks_anything_in(rule, &context.schemas) {
        return;
    }
    for (index, name) in rule.kinds.iter().enumerate() {
        let versions = context
            .kinds
            .iter()
            .filter(|kind| name.literal() == Some(&kind.name));
        let schemas: Vec<Schema<'_>> = versions.map(|kind| kind.schema()).collect();
        if schemas.is_empty() || checks_anything_in(rule, &schemas) {
            continue;
        }
        let mut checked = rule
            .paths()
            .into_iter()
            .filter(|entry| entry.check.is_some());
        if let Some(missing) = checked.find_map(|entry| MissingPath::find(&schemas, entry.path)) {
            let message = format!(
                "{name} has none of the rule's paths, such as {}",
                missing.path
            );
            report.at(key("kinds").index(index), message, missing.fix());
        }
    }
}

fn checks_anything_in(rule: &Rule, schemas: &[Schema<'_>]) -> bool {
    let exists = |path: &Path| !schemas_at(schemas, path.steps()).is_empty();
    // An entry with no paths is about the object as a whole.
    rule.checks()
        .flat_map(|check| check.entries())
        .any(|entry| entry.paths.is_empty() || entry.paths.iter().any(exists))
}
