//! Shows the built module judging recorded requests and test cases under the examples' settings.

use field_guard_e2e::module::POLICY;
use field_guard_testkit::case::cases_in;
use field_guard_testkit::engine::{Engine, outcome, payload, words};
use field_guard_testkit::files::{example_settings, recorded};
use serde_json::Value;

/// One step of a story: its description, the example that judges it, and the recorded request.
type DemoStep = (&'static str, &'static str, &'static str);

const STORIES: [(&str, &[DemoStep]); 5] = [
    (
        "A controller patches a field that was resolved at creation",
        &[
            (
                "The vSphere provider patches the friendly image name back, and powers the VM on",
                "vsphere-machines",
                "vm-controller-repatches-image",
            ),
            (
                "A person changes the class and the storage",
                "vsphere-machines",
                "vm-user-changes-class",
            ),
        ],
    ),
    (
        "A restore creates an object before what it refers to",
        &[
            (
                "Velero restores a ClusterBootstrap first",
                "tanzu-bootstrap-required",
                "bootstrap-restored-first",
            ),
            (
                "A person creates one whose references dangle",
                "tanzu-bootstrap-required",
                "bootstrap-user-creates-dangling",
            ),
        ],
    ),
    (
        "An escape hatch does nothing, or fights a real field",
        &[
            (
                "A port's valueSpecs set its name and MAC address",
                "openstack-value-specs",
                "port-value-specs-clash",
            ),
            (
                "They set a plugin's key",
                "openstack-value-specs",
                "port-value-specs-plugin-key",
            ),
            (
                "The same, on a provider that ignores them",
                "openstack-value-specs-ignored",
                "port-value-specs-plugin-key",
            ),
        ],
    ),
    (
        "An immutability webhook denies Cluster API's dry-run",
        &[
            (
                "Cluster API dry-runs a new flavor on the template",
                "cluster-api-templates",
                "template-topology-dry-run",
            ),
            (
                "kubectl diff tries the same",
                "cluster-api-templates",
                "template-plain-dry-run",
            ),
            (
                "A real write carries Cluster API's annotation",
                "cluster-api-templates",
                "template-real-write-with-annotation",
            ),
            (
                "The old template is deleted",
                "cluster-api-templates",
                "template-deleted",
            ),
        ],
    ),
    (
        "A deploy tool takes fields that it was told to ignore",
        &[
            (
                "Pulumi patches kube-proxy's image",
                "pulumi-ownership",
                "daemonset-patch-takes-image",
            ),
            (
                "Its next apply also claims the labels",
                "pulumi-ownership",
                "daemonset-patch-claims-labels",
            ),
        ],
    ),
];

/// Stories whose steps are cases in `tests/cases/examples.yaml`, by their names.
const STORIES_FROM_CASES: [(&str, &[&str]); 4] = [
    (
        "Production is protected, and the rest is not",
        &[
            "a production database goes to the next major version",
            "a production database skips a major version",
            "a production database is deleted",
            "a database is deleted in a sandbox",
        ],
    ),
    (
        "A change request takes its phases in order",
        &["a draft goes to review", "a draft jumps to done"],
    ),
    (
        "An object cannot be deleted while it is in use",
        &[
            "a Secret that a Deployment mounts is deleted",
            "a Secret that nothing uses is deleted",
        ],
    ),
    (
        "Nothing is rolled out at the weekend",
        &[
            "an image changes on a Saturday",
            "the image changes on Monday",
        ],
    ),
];

fn main() {
    for (number, (title, steps)) in (1..).zip(STORIES) {
        println!("\nStory {number}: {title}");
        for (step, example, file) in steps {
            let request = recorded(&format!("{file}.json"));
            let response = POLICY.judge(&example_settings(example), &request);
            show(step, example, &request, &response);
        }
    }

    let cases = cases_in("examples");
    for (number, (title, names)) in (STORIES.len() + 1..).zip(STORIES_FROM_CASES) {
        println!("\nStory {number}: {title}");
        for name in names {
            let case = cases.iter().find(|case| case.name == *name).expect(name);
            let example = case.example.as_ref().expect("a case of an example");
            let request = case.request();
            let response = POLICY.validate(&payload(&case.settings(), &request), &case.cluster);
            let step = name[..1].to_uppercase() + &name[1..];
            show(&step, example, &request, &response);
        }
    }
}

fn show(step: &str, example: &str, request: &Value, response: &Value) {
    println!("\n  {step} (examples/{example}.yaml)");
    println!("    => {}", verdict(response));
    for line in words(response).lines() {
        println!("       {}", line.replace("; ", ";\n       "));
    }
    if let Some(object) = response.get("mutated_object") {
        let paths = json_patch::diff(&request["object"], object).0;
        let paths: Vec<_> = paths
            .iter()
            .map(|operation| operation.path().as_str())
            .collect();
        println!("       patched: {}", paths.join(", "));
    }
}

fn verdict(response: &Value) -> String {
    let verdict = match outcome(response) {
        "deny" => format!("DENIED ({})", response["code"]),
        "revert" => "ADMITTED, with fields put back".to_owned(),
        "warn" => "ADMITTED, with warnings".to_owned(),
        _ => "ADMITTED".to_owned(),
    };
    match response["audit_annotations"]["exceptions"].as_str() {
        Some(exceptions) => format!("{verdict}, under the exception {exceptions}"),
        None => verdict,
    }
}
