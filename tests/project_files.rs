//! The examples, the manual and the publishing files are correct and up to date.

mod manual;

use field_guard_testkit::case::cases_in;
use field_guard_testkit::engine::{Engine, Native};
use field_guard_testkit::files::{self, example_names, example_policies};
use field_guard_testkit::request::one_rule;
use serde_json::{Map, Value};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const WORKFLOW: &str = ".github/workflows/ci.yml";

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

/// The steps of one job of the GitHub workflow, or of all jobs.
fn workflow_steps(wanted: Option<&str>) -> Vec<Value> {
    let workflow = files::yaml(&files::read(WORKFLOW));
    let jobs = workflow["jobs"].as_object().unwrap().iter();
    jobs.filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name))
        .flat_map(|(_, job)| job["steps"].as_array().unwrap().clone())
        .collect()
}

/// The shell lines of one job, in order and without their indentation.
fn commands_of(job: &str) -> Vec<String> {
    let steps = workflow_steps(Some(job));
    let scripts = steps.iter().filter_map(|step| step["run"].as_str());
    let lines = scripts.flat_map(str::lines);
    lines.map(|line| line.trim().to_owned()).collect()
}

/// The files that the job `release` hands on, to be attached to the GitHub release.
fn released_files() -> Vec<String> {
    let steps = workflow_steps(Some("release"));
    let paths = steps
        .iter()
        .filter_map(|step| step["with"]["path"].as_str());
    paths.flat_map(str::lines).map(str::to_owned).collect()
}

/// Kubewarden looks for the `.sig` tag, which cosign 3 writes only when it is told to.
#[test]
fn the_module_is_signed_in_both_of_cosigns_formats() {
    let mut signings = commands_of("release");
    signings.retain(|line| line.starts_with("cosign sign "));
    assert_eq!(
        signings,
        [
            r#"cosign sign --yes --new-bundle-format=false --use-signing-config=false "$reference""#,
            r#"cosign sign --yes --new-bundle-format=true --use-signing-config=true "$reference""#,
        ]
    );
}

#[test]
fn every_action_is_pinned_to_a_commit_and_none_needs_node_20() {
    // The first major version whose action.yml says `using: node24`. A composite action needs no Node.
    let oldest_major = |action: &str| match action {
        "actions/checkout" => 5,
        "actions/download-artifact" => 7,
        "actions/upload-artifact" => 6,
        "mamba-org/setup-micromamba" => 3,
        "kubewarden/github-actions/kwctl-installer"
        | "kubewarden/github-actions/syft-installer"
        | "sigstore/cosign-installer" => 0,
        _ => panic!("read which Node {action} runs on, and list it here"),
    };
    // The version stands in a comment, so the file is read as text.
    let workflow = files::read(WORKFLOW);
    let uses: Vec<&str> = workflow
        .lines()
        .filter_map(|line| Some(line.split_once("uses: ")?.1))
        .collect();
    assert!(!uses.is_empty());
    for used in uses {
        let (action, pin) = used.split_once('@').expect(used);
        let (commit, version) = pin.split_once(" # v").expect(used);
        let is_hex = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        assert!(commit.len() == 40 && is_hex, "{used}");
        let major: u32 = version.split('.').next().unwrap().parse().expect(used);
        assert!(major >= oldest_major(action), "{used}");
    }
}

/// Build scripts run in the checkout, in a job whose token can push packages.
#[test]
fn no_checkout_keeps_the_token() {
    let mut checkouts = workflow_steps(None);
    checkouts.retain(|step| {
        let action = step["uses"].as_str().unwrap_or_default();
        action.starts_with("actions/checkout@")
    });
    assert!(!checkouts.is_empty());
    for step in checkouts {
        assert_eq!(step["with"]["persist-credentials"], false, "{step}");
    }
}

/// For a source on GitHub, kwctl links the Artifact Hub entry to the release's `policy.wasm`.
#[test]
fn the_release_has_the_annotated_module_as_policy_wasm() {
    assert!(commands_of("release").contains(&"cp annotated-policy.wasm policy.wasm".to_owned()));
    assert!(released_files().contains(&"policy.wasm".to_owned()));
}

#[test]
fn the_release_has_a_signed_bill_of_materials() {
    let (bill, signature) = (
        "policy-sbom.spdx.json",
        "policy-sbom.spdx.jsonl.bundle.sigstore",
    );
    let script = commands_of("release").join("\n");
    assert!(script.contains(&format!("--output spdx-json={bill}")));
    assert!(script.contains(&format!(
        "cosign sign-blob --yes --bundle {signature} {bill}"
    )));
    for file in [bill, signature] {
        assert!(released_files().contains(&file.to_owned()), "{file}");
    }
}

#[test]
fn a_tag_with_a_suffix_makes_a_prerelease() {
    let step = workflow_steps(Some("publish")).pop().unwrap();
    assert_eq!(
        step["env"]["PRERELEASE"],
        "${{ contains(github.ref_name, '-') }}"
    );
    let script = step["run"].as_str().unwrap();
    assert!(script.contains(r#"--prerelease="$PRERELEASE""#), "{script}");
}

/// Asserts that an Artifact Hub entry advises `field-guard manifest` for this image, and no scaffold.
#[track_caller]
fn assert_advises_manifest(entry: &str, image: &str) {
    let entry = files::yaml(entry);
    let install = entry["install"].as_str().unwrap();
    let command = format!("\nfield-guard manifest settings.yaml --module registry://{image} ");
    assert!(install.contains(&command), "{install}");
    assert!(!install.contains("scaffold"), "{install}");
}

#[test]
fn the_artifact_hub_entry_advises_manifest() {
    let image = format!("registry.example.com/field-guard:v{VERSION}");
    assert_advises_manifest(&files::read("artifacthub-pkg.yml"), &image);
}

/// Runs `make artifacthub-pkg.yml` with a stand-in for kwctl, which advises this command.
///
/// The end-to-end tests run the same rule with the real kwctl, where that is installed.
#[cfg(unix)]
fn regenerated_entry(advised: &str) -> Option<String> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    // The Makefile puts this folder first on PATH.
    let programs = folder.path().join(".tools/rust/bin");
    fs::create_dir_all(&programs).unwrap();
    let script = format!("#!/bin/sh\necho 'install: |\n  Install it:\n  {advised}'\n");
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
fn a_regenerated_artifact_hub_entry_advises_manifest_or_is_an_error() {
    let image = "registry.example.org/policies/field-guard:v9.9.9";
    let scaffold = format!("kwctl scaffold manifest -t ClusterAdmissionPolicy registry://{image}");
    assert_advises_manifest(&regenerated_entry(&scaffold).unwrap(), image);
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
