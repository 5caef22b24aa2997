//! The fields that rules read of other objects, and the field masks that ask the host for them.

use crate::budget::{self, Work};
use crate::path::{Path, Step};
use crate::settings::{Operand, Rule, Target};
use crate::sorted::{heap_sorted, sorted_by_string};

/// The paths that any rule reads in a single object of a kind, so that one lookup serves all rules.
pub fn paths_read<'r>(rules: &[&'r Rule], api_version: &str, kind: &str) -> Vec<&'r Path> {
    let mut paths = Vec::new();
    for_each_operand(rules, &mut |operand| {
        let object = operand.object.as_ref();
        if object.is_some_and(|object| is_kind(&object.target, api_version, kind)) {
            paths.push(&operand.path);
        }
    });
    paths
}

/// The paths that any rule reads in the listed objects of a kind, sorted and without repeats.
pub fn paths_listed<'r>(rules: &[&'r Rule], api_version: &str, kind: &str) -> Vec<&'r Path> {
    let mut paths = Vec::new();
    for_each_operand(rules, &mut |operand| {
        if let Some(query) = operand.query()
            && is_kind(&query.target, api_version, kind)
        {
            let conditions = query.conditions.iter();
            paths.extend(conditions.map(|condition| condition.subject.path_before_key()));
        }
    });
    let mut paths = heap_sorted(paths);
    paths.dedup();
    paths
}

/// Visits the operands of the conditions that read the cluster.
fn for_each_operand<'r>(rules: &[&'r Rule], visit: &mut dyn FnMut(&'r Operand)) {
    for rule in budget::until_exhausted(rules) {
        budget::spend(Work::Read(rule.size));
        for condition in rule.conditions_on_other_objects() {
            budget::spend(Work::Visit);
            for (_, operand) in condition.operands() {
                visit(operand);
            }
        }
    }
}

fn is_kind(target: &Target, api_version: &str, kind: &str) -> bool {
    target.kind == kind && target.api_version == api_version
}

/// The field masks that cover some paths. If that takes the whole object there are none, which is how
/// the host is asked for all of it.
pub fn covering(paths: &[&Path]) -> Vec<String> {
    let mut masks: Vec<String> = paths.iter().map(|path| mask_for(path.steps())).collect();
    if masks.is_empty() {
        masks.push("metadata".to_owned());
    }
    if masks.iter().any(String::is_empty) {
        masks.clear();
    }
    without_covered(&masks)
}

/// The field mask for a path: its leading steps that are plain keys without dots.
fn mask_for(steps: &[Step]) -> String {
    let keys = steps.iter().map_while(Step::literal_key);
    let keys = keys.take_while(|key| !key.is_empty() && !key.contains('.'));
    keys.collect::<Vec<_>>().join(".")
}

/// Drops each mask that lies under another. Given `spec` and `spec.a`, the host would keep only
/// `spec.a`.
fn without_covered(masks: &[String]) -> Vec<String> {
    let ended: Vec<String> = masks.iter().map(|mask| format!("{mask}.")).collect();
    let ended: Vec<&str> = ended.iter().map(String::as_str).collect();
    let mut sorted = sorted_by_string(&ended, |mask| mask);
    sorted.dedup_by(|later, earlier| later.starts_with(*earlier));
    let kept = sorted.into_iter().filter_map(|mask| mask.strip_suffix('.'));
    kept.map(str::to_owned).collect()
}
