//! The examples, the docs and the publishing files stay true.

mod manual;

use field_guard_testkit::case::cases_in;
use field_guard_testkit::engine::{Engine, Native};
use field_guard_testkit::files::{self, example_names, example_policies};
use field_guard_testkit::request::one_rule;
use serde_json::{Map, Value};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[track_caller]
fn assert_valid(settings: &Value, origin: &str) {
    let answer = Native.validate_settings(settings.to_string().as_bytes());
    assert_eq!(answer["valid"], true, "{origin}: {answer}");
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
