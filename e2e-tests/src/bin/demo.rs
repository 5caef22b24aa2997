//! Shows the built module judging the stories' recorded requests under the examples' settings.

use field_guard_e2e::module::POLICY;
use field_guard_testkit::engine::{Engine, outcome, words};
use field_guard_testkit::files::{example_settings, recorded};
use serde_json::Value;

/// What happens, the example that judges it, and the recorded request.
type Scene = (&'static str, &'static str, &'static str);

const STORIES: [(&str, &[Scene]); 5] = [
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

fn main() {
    for (number, (title, scenes)) in (1..).zip(STORIES) {
        println!("\nStory {number}: {title}");
        for (scene, example, file) in scenes {
            let request = recorded(&format!("{file}.json"));
            let response = POLICY.judge(&example_settings(example), &request);
            println!(
                "\n  {scene} (examples/{example}.yaml)\n    => {}",
                verdict(&response)
            );
            for line in words(&response).lines() {
                println!("       {}", line.replace("; ", ";\n       "));
            }
            if let Some(object) = response.get("mutated_object") {
                let paths = json_patch::diff(&request["object"], object).0;
                let paths: Vec<_> = paths.iter().map(|it| it.path().as_str()).collect();
                println!("       patched: {}", paths.join(", "));
            }
        }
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
