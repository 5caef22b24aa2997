//! The GitHub workflow signs and publishes a release safely. It cannot run here, so it is read.

use field_guard_testkit::files;
use serde_json::Value;

const WORKFLOW: &str = ".github/workflows/ci.yml";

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

/// The files that the job `release` uploads, to be attached to the GitHub release.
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
    // The version is in a comment, so the file is read as text.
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
