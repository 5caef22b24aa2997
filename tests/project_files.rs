//! The examples, the manual and the publishing files are correct and up to date.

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

/// A bypass wins over an exception, so break-glass would need no annotation and leave no record.
#[test]
fn no_recipe_has_a_bypass_beside_its_exceptions() {
    for name in example_names() {
        for policy in example_policies(&name) {
            assert_eq!(policy["spec"]["settings"].get("bypass"), None, "{name}");
        }
    }
    let recipes = files::read("docs/recipes.md");
    let snippets = recipes.split("```").skip(1).step_by(2);
    for snippet in snippets {
        assert!(!snippet.contains("bypass"), "{snippet}");
    }
}

/// `tests/stored` holds the examples of each release, which never change: `format-1` those of commit
/// fd37ac5, and `format-2` those of e78eb32.
#[test]
fn settings_that_were_stored_with_a_release_still_load() {
    let formats = ["tests/stored/format-1", "tests/stored/format-2"];
    for file in formats.map(|folder| files::list(folder, "yaml")).concat() {
        let documents = files::yaml_documents(&files::read(&file));
        let policies: Vec<&Value> = documents
            .iter()
            .filter(|document| document["kind"] == "ClusterAdmissionPolicy")
            .collect();
        assert!(!policies.is_empty(), "{}", file.display());
        for policy in policies {
            assert_valid(&policy["spec"]["settings"], &file.display().to_string());
        }
    }
    for file in files::list("tests/stored/format-2/settings", "yaml") {
        let settings = files::yaml(&files::read(&file));
        assert_valid(&settings, &file.display().to_string());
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

/// Asserts that an Artifact Hub entry recommends `field-guard manifest` for this image, and no scaffold.
#[track_caller]
fn assert_recommends_manifest(entry: &str, image: &str) {
    let entry = files::yaml(entry);
    let install = entry["install"].as_str().unwrap();
    let command = format!("\nfield-guard manifest settings.yaml --module registry://{image} ");
    assert!(install.contains(&command), "{install}");
    assert!(!install.contains("scaffold"), "{install}");
}

#[test]
fn the_artifact_hub_entry_recommends_manifest() {
    let image = format!("registry.example.com/field-guard:v{VERSION}");
    assert_recommends_manifest(&files::read("artifacthub-pkg.yml"), &image);
}

/// Runs `make artifacthub-pkg.yml` with a fake kwctl, which recommends this command.
///
/// The end-to-end tests run the same rule with the real kwctl, where that is installed.
#[cfg(unix)]
fn regenerated_entry(recommended: &str) -> Option<String> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    // The Makefile puts this folder first on PATH.
    let programs = folder.path().join(".tools/rust/bin");
    fs::create_dir_all(&programs).unwrap();
    let script = format!("#!/bin/sh\necho 'install: |\n  Install it:\n  {recommended}'\n");
    fs::write(programs.join("kwctl"), script).unwrap();
    fs::set_permissions(programs.join("kwctl"), Permissions::from_mode(0o755)).unwrap();

    let output = std::process::Command::new("make")
        .arg("--file")
        .arg(files::root().join("Makefile"))
        .arg("artifacthub-pkg.yml")
        .current_dir(folder.path())
        .output()
        .unwrap();
    let entry = folder.path().join("artifacthub-pkg.yml");
    output.status.success().then(|| files::read(entry))
}

#[cfg(unix)]
#[test]
fn a_regenerated_artifact_hub_entry_recommends_manifest_or_is_an_error() {
    let image = "registry.example.org/policies/field-guard:v9.9.9";
    let scaffold = format!("kwctl scaffold manifest -t ClusterAdmissionPolicy registry://{image}");
    assert_recommends_manifest(&regenerated_entry(&scaffold).unwrap(), image);
    assert_eq!(regenerated_entry("kwctl install"), None);
}

#[test]
fn the_form_with_its_defaults_gives_valid_settings() {
    let form = files::yaml(&files::read("questions-ui.yml"));
    let questions = form["questions"][0]["sequence_questions"]
        .as_array()
        .unwrap();
    let optional = questions
        .iter()
        .filter(|question| question["required"] != true);
    let answers = optional.map(|question| {
        (
            question["variable"].as_str().unwrap().to_owned(),
            question["default"].clone(),
        )
    });
    let mut rule = Value::from(answers.collect::<Map<_, _>>());
    rule["createOnly"] = ["spec.a"].into();
    assert_valid(&one_rule(rule), "questions-ui.yml");
}
