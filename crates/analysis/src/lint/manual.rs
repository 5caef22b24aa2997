//! Generates `docs/commands/lint-codes.md` from the doc comment at the top of each file in `rules/`.
//!
//! To update the page, run these tests with `UPDATE_LINT_CODES=1`.

use std::fmt::Write;

use field_guard_testkit::files;
use serde_json::json;

use super::diagnostic::{Lint, Severity};
use super::rules::LINTS;
use super::tests::codes_in;

const PAGE: &str = "docs/commands/lint-codes.md";

const INTRODUCTION: &str = "\
<!-- Generated from the files in crates/analysis/src/lint/rules/. Edit those, and run `make lint-codes`. -->

# Lint codes

Each finding of [`field-guard lint`](lint.md) has one of these codes. An **error** makes the command \
exit with 1. A **warning** is often intended, and does not affect the exit code. You can \
[accept a finding](lint.md#accepting-a-finding) of either severity.

The examples show the keys of one rule that gets the finding. Where a fix adds another rule, that rule \
has to [meet some conditions](lint.md#when-another-rule-closes-the-gap) to count.
";

/// If a lint is the first of a section: the section's heading, and any text that comes before its lints.
fn section_starting_at(lint: &Lint) -> Option<&'static str> {
    Some(match lint.code {
        "unknown-path" => {
            "Paths\n\nThese lints check every path: those of entries, conditions, operands, an object's \
             `name` and `defaultFrom`. An `item` is followed from the list item or map value that the entry \
             selects. A condition on another object is compared with that object's schema, if its kind \
             and version are known."
        }
        "unquoted-value" => "Conditions\n\nThese lints check a rule's `when`, and each entry's.",
        "revert-by-position" => "Actions and exceptions",
        "no-namespace" => "Other objects",
        "unknown-group" => "Names",
        "open-scale" => "Replica counts",
        "open-eviction" => "Deletion",
        "open-binding" => "The API server and Kubewarden",
        "open-version" => "API versions",
        "never-sent" => {
            "What a rule needs from its policy\n\nThese lints need a policy document, and do not run on plain settings."
        }
        "stale-filter" => {
            "Whole policies\n\nThese findings belong to no rule, so accept them by their code alone."
        }
        _ => return None,
    })
}

/// The doc comment at the top of a lint's file, which is named after its code.
fn documentation(lint: &Lint) -> String {
    let file = format!(
        "crates/analysis/src/lint/rules/{}.rs",
        lint.code.replace('-', "_")
    );
    files::read(file)
        .lines()
        .map_while(|line| line.strip_prefix("//!"))
        .map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line)))
        .collect()
}

fn generate_page() -> String {
    let mut page = INTRODUCTION.to_owned();

    for lint in LINTS {
        if let Some(section) = section_starting_at(lint) {
            writeln!(page, "\n## {section}").unwrap();
        }
        let severity = match lint.severity {
            Severity::Error => "Error",
            Severity::Warning => "Warning",
        };
        write!(
            page,
            "\n### {}\n\n**{severity}.** {}",
            lint.code,
            documentation(lint)
        )
        .unwrap();
    }
    page
}

#[test]
fn the_page_is_up_to_date() {
    let page = generate_page();
    if std::env::var_os("UPDATE_LINT_CODES").is_some() {
        std::fs::write(files::root().join(PAGE), &page).unwrap();
    }
    assert!(
        files::read(PAGE) == page,
        "{PAGE} is out of date: run `make lint-codes`"
    );
}

#[test]
fn every_file_is_a_listed_lint_with_a_fix() {
    let mut in_folder: Vec<String> = files::list("crates/analysis/src/lint/rules", "rs")
        .iter()
        .map(|file| files::stem(file).replace('_', "-"))
        .filter(|name| name != "mod")
        .collect();
    in_folder.sort();
    let mut listed: Vec<&str> = LINTS.iter().map(|lint| lint.code).collect();
    listed.sort();
    assert_eq!(in_folder, listed);

    for lint in LINTS {
        assert!(
            documentation(lint).contains("**Fix:**"),
            "{} documents no fix",
            lint.code
        );
    }
}

#[test]
fn each_example_gets_its_finding() {
    let mut examples = 0;
    for lint in LINTS {
        for block in documentation(lint).split("```yaml\n").skip(1) {
            let mut rule = files::yaml(block.split("```").next().unwrap());
            rule["name"] = "example".into();
            let codes = codes_in(&json!({"rules": [rule]}));
            assert!(
                codes.contains(&lint.code),
                "the example of {} gets {codes:?}",
                lint.code
            );
            examples += 1;
        }
    }
    assert!(examples > 0);
}
