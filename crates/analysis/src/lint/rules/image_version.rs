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
use field_guard_policy::value::{Compare, Equivalence};

use crate::lint::conditions::literals;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("image-version");

/// Checks the paths of the rule's entries.
pub(super) fn check_entry_paths(context: &RuleContext<'_>) {
    for entry in context.rule.paths() {
        if entry.equivalence.compare == Compare::Version && is_container_image(entry.path) {
            report_image(context, entry.location(), entry.path, "");
        }
    }
}

/// Checks a condition's paths and literals.
pub(super) fn check_condition(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    match site.condition.compare {
        Some(Compare::Version) => check_compared_paths(context, site),
        Some(Compare::ImageVersion) => check_literals(context, site),
        _ => {}
    }
}

/// Checks that a condition with `compare: version` reads no image.
fn check_compared_paths(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let condition = site.condition;
    let image = std::iter::once(&condition.subject)
        .chain(condition.operand())
        .flat_map(|operand| operand.paths_from_root(site.entry_paths()))
        .find(is_container_image);
    if let Some(path) = image {
        let more = match literals(condition).next() {
            Some(_) => ", and each version as an image, as in \"app:1.2\"",
            None => "",
        };
        report_image(context, site.location(), &path, more);
    }
}

/// Checks that a condition with `compare: imageVersion` lists no bare version.
fn check_literals(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let path = &site.condition.subject.path;
    // A string that is not an image still equals itself, and a label has no colon, so it holds no image.
    if paths::holds_only_names(path) {
        return;
    }
    let as_version = Equivalence::of(Compare::Version);
    let version = literals(site.condition)
        .filter(|value| as_version.parse_ordered(*value).is_some())
        .find_map(JsonRef::as_str);
    if let Some(version) = version {
        let value = quoted(version);
        context.report(LINT).at(
            site.location(),
            format!("{value} is a version, not an image, so no image at {path} equals it"),
            format!("write it as an image, as in \"app:{version}\"; the name is not compared"),
        );
    }
}

/// Reports an image that is compared as a version. `more` is the rest of the fix.
fn report_image(context: &RuleContext<'_>, location: Location, path: &Path, more: &str) {
    context.report(LINT).at(
        location,
        format!("{path} is an image reference, not a version, so its values cannot be ordered"),
        format!("write compare: imageVersion{more}"),
    );
}

fn is_container_image(path: &Path) -> bool {
    let keys: Vec<&str> = path.steps().iter().filter_map(Step::literal_key).collect();
    let lists = ["containers", "initContainers", "ephemeralContainers"];
    matches!(keys[..], [.., list, "image"] if lists.contains(&list))
}
