//! `settings.schema.json` is current, and agrees with the policy.

use field_guard_testkit::case::all_cases;
use field_guard_testkit::request::one_rule;
use field_guard_testkit::{files, generate};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

const FILE: &str = "settings.schema.json";

fn validator() -> jsonschema::Validator {
    jsonschema::validator_for(&serde_json::from_str(&files::read(FILE)).unwrap()).unwrap()
}

#[test]
#[cfg_attr(
    not(feature = "schema"),
    ignore = "needs --features schema, as make test gives it"
)]
fn the_file_is_what_the_types_generate() {
    #[cfg(feature = "schema")]
    {
        let generated = field_guard_policy::testing::settings_schema();
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(files::root().join(FILE), &generated).unwrap();
        }
        assert!(
            files::read(FILE) == generated,
            "{FILE} is out of date: run make schema"
        );
    }
}

#[test]
fn it_takes_every_example_and_all_valid_settings_of_the_cases() {
    let validator = validator();
    for case in all_cases().iter().filter(|case| case.expect != "invalid") {
        if let Err(error) = validator.validate(&case.settings()) {
            panic!("{}: {error}", case.name);
        }
    }
}

#[test]
fn it_takes_any_valid_rule() {
    let validator = validator();
    let result = TestRunner::new(generate::seeded(1000)).run(&generate::rule(), |rule| {
        prop_assert!(validator.is_valid(&one_rule(rule)));
        Ok(())
    });
    result.unwrap();
}

#[test]
fn it_catches_misspellings_and_wrong_types() {
    let validator = validator();
    for rule in [
        json!({"createonly": "spec"}),
        json!({"createOnly": [{"path": "spec", "allow": ["increse"]}]}),
        json!({"createOnly": {"path": "spec"}}),
        json!({"createOnly": [{"allow": "set"}]}),
        json!({"references": ["spec.a"]}),
        json!({"createOnly": [{"path": "spec", "transitions": [{"from": "a"}]}]}),
        json!({"createOnly": [{"path": "spec", "precision": "tiny"}]}),
        json!({"createOnly": [{"path": "spec", "defaultFrom": "spec.a"}]}),
        json!({"createOnly": "spec", "mutable": [{"path": "spec.a", "allow": "set"}]}),
        json!({"denyDelete": true, "when": [{"path": "spec", "sameAs": "spec.a"}]}),
        json!({"denyDelete": true, "when": [{"path": "spec", "atleast": 1}]}),
        json!({"denyDelete": true, "when": [{"object": {"kind": "Pod"}, "path": "spec", "exists": true}]}),
        json!({"denyDelete": "yes"}),
        json!({"denyDelete": true, "kinds": 5}),
    ] {
        assert!(!validator.is_valid(&one_rule(rule.clone())), "{rule}");
    }
}

#[test]
fn the_schema_of_test_files_takes_the_examples_and_catches_mistakes() {
    let schema = serde_json::from_str(&files::read("test.schema.json")).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    for file in files::list("examples/tests", "yaml") {
        if let Err(error) = validator.validate(&files::yaml(&files::read(&file))) {
            panic!("{}: {error}", file.display());
        }
    }
    let with_case = |case| json!({"policy": "p.yaml", "cases": [case]});
    assert!(validator.is_valid(&with_case(
        json!({"name": "a", "delete": true, "expect": "deny"})
    )));
    for case in [
        json!({"name": "a", "delete": true, "expect": "denied"}),
        json!({"name": "a", "delete": true, "expect": {"verdict": "deny", "rules": "r"}}),
        json!({"name": "a", "delete": true, "expect": "deny", "usr": "ann"}),
        json!({"name": "a", "delete": true, "expect": "deny", "stored": {"flie": "a.yaml"}}),
        json!({"name": "a", "delete": true, "scale": 1, "expect": "deny"}),
        json!({"name": "a", "delete": false, "expect": "deny"}),
        json!({"name": "a", "delete": true}),
        json!({"name": "a", "expect": "deny"}),
    ] {
        assert!(!validator.is_valid(&with_case(case.clone())), "{case}");
    }
}
