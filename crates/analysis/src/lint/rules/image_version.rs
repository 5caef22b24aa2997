//! Finds `compare: version` on a container's image, in an entry or a condition. An image reference is
//! not a version, so two images never have an order. It also finds a bare version, such as `"15.4"`,
//! that is listed under `compare: imageVersion`, where no image equals it.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! createOnly: [{path: "spec.containers[name=*].image", allow: [increase], compare: version}]
//! ```
//!
//! **Fix:** Write `compare: imageVersion`. A condition's literal is then an image, such as `app:1.2`.

use field_guard_policy::json::JsonRef;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::quote::quoted;
use field_guard_policy::value::{Compare, Equivalence};

use crate::lint::conditions::literals;
use crate::lint::context::{ConditionContext, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::paths;

pub(super) const LINT: Lint = Lint::error("image-version", Topic::Paths, 7);

/// Checks the paths of the rule's entries.
pub(super) fn check_entry_paths(context: &RuleContext<'_>, report: &mut Report<'_>) {
    for entry in context.rule.paths() {
        if entry.equivalence.compare == Compare::Version && is_container_image(entry.path) {
            report.at(
                entry.location(),
                message(entry.path),
                "write compare: imageVersion",
            );
        }
    }
}

/// Checks a condition's paths and literals.
pub(super) fn check_condition(
    _: &RuleContext<'_>,
    site: &ConditionContext<'_>,
    report: &mut Report<'_>,
) {
    match site.condition.compare {
        Some(Compare::Version) => check_compared_paths(site, report),
        Some(Compare::ImageVersion) => check_literals(site, report),
        _ => {}
    }
}

fn check_compared_paths(site: &ConditionContext<'_>, report: &mut Report<'_>) {
    let condition = site.condition;
    let image = std::iter::once(&condition.subject)
        .chain(condition.operand())
        .flat_map(|operand| operand.paths_from_root(site.entry_paths()))
        .find(is_container_image);
    if let Some(path) = image {
        let fix = match literals(condition).next() {
            Some(_) => {
                "write compare: imageVersion, and each version as an image, as in \"app:1.2\""
            }
            None => "write compare: imageVersion",
        };
        report.at(site.location.clone(), message(&path), fix);
    }
}

fn check_literals(site: &ConditionContext<'_>, report: &mut Report<'_>) {
    let path = &site.condition.subject.path;
    // A string that is not an image still equals itself, and a label has no colon, so it holds no image.
    if paths::holds_only_names(path) {
        return;
    }
    let version = literals(site.condition)
        .filter(|value| {
            Equivalence::of(Compare::Version)
                .parse_ordered(*value)
                .is_some()
        })
        .find_map(JsonRef::as_str);
    if let Some(version) = version {
        report.at(
            site.location.clone(),
            format!(
                "{} is a version, not an image, so no image at {path} equals it",
                quoted(version)
            ),
            format!("write it as an image, as in \"app:{version}\"; the name is not compared"),
        );
    }
}

fn message(path: &Path) -> String {
    format!("{path} is an image reference, not a version, so no two values of it have an order")
}

fn is_container_image(path: &Path) -> bool {
    let keys: Vec<&str> = path.steps().iter().filter_map(Step::literal_key).collect();
    matches!(
        keys[..],
        [
            ..,
            "containers" | "initContainers" | "ephemeralContainers",
            "image"
        ]
    )
}
