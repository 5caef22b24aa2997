//! Compares `check` with the API server's answers to objects that may be invalid by themselves.

mod edits;

use field_guard_e2e::cluster::{Client, Reply};
use field_guard_e2e::command::{as_stream, check, file_of};
use field_guard_testkit::files;
use serde_json::Value;

use crate::harness::Scenario;
use crate::samples::Sample;
use crate::test_cluster::TestCluster;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("edited fields", edited_fields_get_the_api_servers_answer),
    Scenario::new("names", names_get_the_api_servers_answer),
];

/// The status of an object that is decoded, and then fails validation.
const UNPROCESSABLE: u16 = 422;

/// One dry-run creation, with the API server's answer.
struct Attempt {
    description: String,
    manifest: Value,
    reply: Reply,
    /// Whether `check` must deny it if validation refuses it. It must always if decoding does.
    is_covered: bool,
}

fn edited_fields_get_the_api_servers_answer(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let (mut applied, mut created) = (Vec::new(), Vec::new());
    for sample in samples(client) {
        sample.dry_run(client).succeeds();
        for (index, edit) in edits::of(&sample.manifest).iter().enumerate() {
            let edited = sample.with(edit.applied_to(&sample.manifest));
            let edited = edited.named(&format!("edit-{index}"));
            // Each value has two edits, so every third gives both decoders some of each.
            let (attempts, reply) = match index % 3 {
                0 => (&mut applied, edited.dry_run(client)),
                _ => (&mut created, create(client, &edited)),
            };
            attempts.push(Attempt {
                description: format!("{} {}: {}", sample.kind(), edit.pointer, edit.value),
                manifest: edited.manifest,
                reply,
                is_covered: edit.is_covered,
            });
        }
    }
    assert_agreement(client, &applied, "kubectl-server-side");
    assert_agreement(client, &created, "kubectl");
}

fn names_get_the_api_servers_answer(cluster: &TestCluster) {
    let client = &cluster.api.client();
    let mut names = ["A", "a.b", "1a", "a:b", "a-"].map(str::to_owned).to_vec();
    names.extend([52, 53, 63, 64, 253, 254].map(|length| "a".repeat(length)));
    let mut attempts = Vec::new();
    for sample in samples(client) {
        for name in &names {
            let named = sample.named(name);
            attempts.push(Attempt {
                description: format!("{} {name}", sample.kind()),
                reply: create(client, &named),
                manifest: named.manifest,
                is_covered: true,
            });
        }
    }
    assert_agreement(client, &attempts, "kubectl");
}

fn samples(client: &Client) -> Vec<Sample> {
    let manifests = files::yaml_documents(include_str!("samples.yaml")).into_iter();
    let samples = manifests.map(|manifest| Sample::new(client, manifest));
    samples.collect()
}

fn create(client: &Client, sample: &Sample) -> Reply {
    let path = format!("{}?dryRun=All&fieldValidation=Strict", sample.collection);
    client.post(&path, &sample.manifest)
}

/// Asserts that `check` denies nothing that the server accepts, and misses nothing that it covers.
fn assert_agreement(client: &Client, attempts: &[Attempt], tool: &str) {
    let manifests: Vec<_> = attempts.iter().map(|each| each.manifest.clone()).collect();
    let (old, new) = (file_of(""), file_of(&as_stream(&manifests)));
    let version = client.get("/version").succeeds();
    let report = check(&[
        &format!("--old={}", old.path().display()),
        &format!("--new={}", new.path().display()),
        &format!("--tool={tool}"),
        &format!("--kube-version={}", version["gitVersion"].as_str().unwrap()),
    ]);
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), attempts.len());

    let mut disagreements = Vec::new();
    for (attempt, result) in attempts.iter().zip(results) {
        let (description, reply) = (&attempt.description, &attempt.reply);
        assert_eq!(result["name"], attempt.manifest["metadata"]["name"]);
        let must_be_denied = attempt.is_covered || reply.code != UNPROCESSABLE;
        if reply.is_success() && result["allowed"] == false {
            disagreements.push(format!("denied {description}: {}", result["message"]));
        } else if !reply.is_success() && must_be_denied && result["allowed"] == true {
            disagreements.push(format!("missed {description}: {}", reply.summary()));
        }
    }
    let accepted = attempts.iter().filter(|each| each.reply.is_success());
    let (accepted, all) = (accepted.count(), attempts.len());
    eprintln!("invalid_objects: the server accepted {accepted} of {all} objects from {tool}");
    assert!(0 < accepted && accepted < all);
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
