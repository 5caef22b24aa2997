//! The command's folders use each other in one direction only.

use std::collections::BTreeSet;
use std::fs;

use field_guard_testkit::files::root;
use walkdir::WalkDir;

/// Each may use only those after it. `docs/code.md` says what they are for.
const LAYERS: &[&str] = &[
    "main",
    "command_line",
    "check",
    "testing",
    "derive",
    "manifest",
    "lint",
    "owners",
    "flags",
    "cluster",
    "admission",
    "server",
    "translation",
    "objects",
    "stored",
    "filter",
    "needs",
    "policy",
    "evaluator",
    "kinds",
    "input",
    "annotations",
    "output",
    "error",
];

fn height(layer: &str) -> usize {
    let position = LAYERS.iter().position(|it| *it == layer);
    LAYERS.len() - position.unwrap_or_else(|| panic!("{layer} has no place among the layers"))
}

/// The names that follow `crate::`, alone or in braces.
fn layers_used_in(source: &str) -> BTreeSet<String> {
    let first_name = |path: &str| {
        let is_of_a_name = |it: &char| it.is_alphanumeric() || *it == '_';
        path.trim().chars().take_while(is_of_a_name).collect()
    };
    let after_each = source.split("crate::").skip(1);
    let paths = after_each.flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_name).collect()
}

#[test]
fn no_import_runs_upward() {
    let sources = root().join("cli/src");
    let mut upward = Vec::new();
    for entry in WalkDir::new(&sources) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|it| it != "rs") {
            continue;
        }
        let first = file.strip_prefix(&sources).unwrap().iter().next().unwrap();
        let layer = first.to_str().unwrap().trim_end_matches(".rs");
        for used in layers_used_in(&fs::read_to_string(&file).unwrap()) {
            if height(&used) > height(layer) {
                upward.push(format!("{} uses {used}", file.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
