//! The examples, the docs and the publishing files stay true.

use field_guard_testkit::case::cases_in;
use field_guard_testkit::engine::{Engine, Native};
use field_guard_testkit::files::{self, example_names, example_policies};
use field_guard_testkit::request::{one_rule, update};
use serde_json::{Map, Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[track_caller]
fn assert_valid(settings: &Value, origin: &str) {
    let answer = Native.validate_settings(settings.to_string().as_bytes());
    assert_eq!(answer["valid"], true, "{origin}: {answer}");
}

fn pages() -> Vec<std::path::PathBuf> {
    [
        files::list("docs", "md"),
        vec![files::root().join("README.md")],
    ]
    .concat()
}

#[test]
fn every_example_has_an_admitted_and_a_refused_case() {
    let cases = cases_in("examples");
    for name in example_names() {
        let own = || {
            cases
                .iter()
                .filter(|case| case.example.as_ref() == Some(&name))
        };
        assert!(
            own().any(|case| case.expect == "allow"),
            "{name} admits nothing"
        );
        assert!(
            own().any(|case| case.expect != "allow"),
            "{name} refuses nothing"
        );
    }
}

/// `tests/stored/format-1` holds the examples of commit fd37ac5. They never change.
#[test]
fn settings_that_were_stored_in_format_1_still_load() {
    for file in files::list("tests/stored/format-1", "yaml") {
        let documents = files::yaml_documents(&files::read(&file));
        let policies: Vec<&Value> = documents
            .iter()
            .filter(|it| it["kind"] == "ClusterAdmissionPolicy")
            .collect();
        assert!(!policies.is_empty(), "{}", file.display());
        for policy in policies {
            assert_valid(&policy["spec"]["settings"], &file.display().to_string());
        }
    }
}

/// Such a table is about the snippet before it, and its first two columns hold a `spec`.
#[test]
fn every_table_of_verdicts_in_the_docs_is_true() {
    let mut rows = 0;
    for page in pages() {
        for section in files::read(&page).split("```yaml\n").skip(1) {
            let (snippet, after) = section.split_once("```").unwrap();
            let table = after
                .lines()
                .skip_while(|it| !it.starts_with("| stored `spec` |"));
            for row in table.take_while(|it| it.starts_with('|')).skip(2) {
                let cells: Vec<&str> = row
                    .split('|')
                    .map(|it| it.trim().trim_matches('`'))
                    .collect();
                let object = |cell: &str| json!({"spec": files::yaml(cell)});
                let request = update(object(cells[1]), object(cells[2]));
                let response = Native.judge(&one_rule(files::yaml(snippet)), &request);
                let verdict = match response["code"].as_u64() {
                    None => "admitted",
                    Some(403) => "denied",
                    Some(_) => "not judged",
                };
                assert_eq!(verdict, cells[3], "{row}: {response}");
                rows += 1;
            }
        }
    }
    assert!(rows >= 15, "only {rows} rows were found");
}

/// A snippet is a policy, settings, or the keys of one rule. Others open with a comment.
#[test]
fn every_settings_snippet_in_the_docs_loads() {
    let mut loaded = 0;
    for page in pages() {
        let text = files::read(&page);
        let snippets = text
            .split("```yaml\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap());
        for snippet in snippets.filter(|it| !it.starts_with("# .github/")) {
            let value = files::yaml(snippet);
            let settings = match (value.get("spec"), value.get("rules")) {
                (Some(spec), _) => spec["settings"].clone(),
                (None, Some(_)) => value,
                (None, None) => one_rule(value),
            };
            assert_valid(&settings, snippet);
            loaded += 1;
        }
    }
    assert!(loaded >= 10, "only {loaded} snippets were found");
}

#[test]
fn every_relative_link_in_the_docs_leads_to_a_file() {
    for page in pages() {
        let text = files::read(&page);
        let targets = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|it| !it.starts_with("https://")) {
            assert!(
                page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

#[test]
fn the_publishing_files_are_in_step() {
    let metadata = files::yaml(&files::read("metadata.yml"));
    let package = files::yaml(&files::read("artifacthub-pkg.yml"));
    assert_eq!(
        metadata["annotations"]["io.kubewarden.policy.version"],
        VERSION
    );
    assert_eq!(package["version"], VERSION);
    let image = package["containersImages"][0]["image"].as_str().unwrap();
    assert!(image.ends_with(&format!(":v{VERSION}")), "{image}");
    let questions = package["annotations"]["kubewarden/questions-ui"]
        .as_str()
        .unwrap();
    assert_eq!(
        files::yaml(questions),
        files::yaml(&files::read("questions-ui.yml"))
    );
    for policy in example_names()
        .iter()
        .flat_map(|name| example_policies(name))
    {
        assert_eq!(policy["spec"]["module"], format!("registry://{image}"));
    }
}

#[test]
fn the_form_with_its_defaults_gives_valid_settings() {
    let form = files::yaml(&files::read("questions-ui.yml"));
    let questions = form["questions"][0]["sequence_questions"]
        .as_array()
        .unwrap();
    let optional = questions.iter().filter(|it| it["required"] != true);
    let answers = optional.map(|it| {
        (
            it["variable"].as_str().unwrap().to_owned(),
            it["default"].clone(),
        )
    });
    let mut rule = Value::from(answers.collect::<Map<_, _>>());
    rule["createOnly"] = ["spec.a"].into();
    assert_valid(&one_rule(rule), "questions-ui.yml");
}
