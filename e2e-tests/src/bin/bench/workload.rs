//! The benchmark's requests and settings: a recorded DaemonSet update, at three sizes.

use field_guard_testkit::files::recorded;
use serde_json::{Value, json};

/// The fields that every benchmark's rule makes immutable. The last is in the first container.
pub const FROZEN: [&str; 4] = [
    "spec.selector",
    "spec.template.metadata.labels",
    "spec.template.spec.priorityClassName",
    "spec.template.spec.containers[0].command",
];

/// How many env entries make about 7, 70 and 700 kB.
pub const ENV_ENTRIES: [usize; 3] = [0, 255, 2775];

/// What a violation puts into the frozen command.
pub const VIOLATING_FLAG: &str = "--v=4";

const CONTAINER: &str = "/spec/template/spec/containers/0";
const OWNED_ENV: &str = r#"/metadata/managedFields/0/fieldsV1/f:spec/f:template/f:spec/f:containers/k:{"name":"kube-proxy"}/f:env"#;

/// An update that changes the image and its owner, and nothing frozen.
pub fn update(env_entries: usize) -> Value {
    let mut request = recorded("daemonset-patch-takes-image.json");
    for side in ["object", "oldObject"] {
        for number in 0..env_entries {
            let name = format!("SETTING_{number:05}");
            let owned = json!({".": {}, "f:name": {}, "f:value": {}});
            request[side].pointer_mut(OWNED_ENV).expect("owned env")
                [format!(r#"k:{{"name":"{name}"}}"#)] = owned;
            let env =
                request[side].pointer_mut(CONTAINER).expect("a container")["env"].as_array_mut();
            env.expect("env")
                .push(json!({"name": name, "value": format!("value-of-setting-{number:05}")}));
        }
    }
    request
}

/// The same update, with a frozen field changed too.
pub fn violating(mut request: Value) -> Value {
    request["object"]
        .pointer_mut(CONTAINER)
        .expect("a container")["command"][1] = json!(VIOLATING_FLAG);
    request
}

/// A JSON patch that changes nothing frozen.
pub fn image_patch(release: u32) -> Value {
    let image = format!("registry.example.com/kube-proxy:v2.0.{release}");
    json!([{"op": "replace", "path": format!("{CONTAINER}/image"), "value": image}])
}

/// A JSON patch that raises a grow-only number.
pub fn number_patch(step: u32) -> Value {
    json!([{"op": "add", "path": "/spec/minReadySeconds", "value": 1 + step}])
}

/// A JSON patch that raises a grow-only quantity in a list.
pub fn quantity_patch(step: u32) -> Value {
    let path = format!("{CONTAINER}/resources/requests/cpu");
    json!([{"op": "replace", "path": path, "value": format!("{}m", 100 + step)}])
}

/// A JSON patch that changes a frozen field.
pub fn violating_patch() -> Value {
    json!([{"op": "replace", "path": format!("{CONTAINER}/command/1"), "value": VIOLATING_FLAG}])
}

fn rule(name: &str, kind: &str, check: &str, action: &str) -> Value {
    json!({"name": name, "apiGroups": ["apps"], "kinds": [kind], check: FROZEN, "action": action})
}

/// Settings that freeze four fields of DaemonSets.
pub fn frozen(action: &str) -> Value {
    json!({"rules": [rule("frozen", "DaemonSet", "createOnly", action)]})
}

/// The same settings, after some rules for other kinds.
pub fn frozen_among_other_rules(others: usize) -> Value {
    let others = (0..others).map(|n| {
        rule(
            &format!("other-{n}"),
            &format!("Kind{n}"),
            "createOnly",
            "deny",
        )
    });
    json!({"rules": others.chain([rule("frozen", "DaemonSet", "createOnly", "deny")]).collect::<Value>()})
}

/// Settings that protect the ownership of all of `spec`.
pub fn ownership() -> Value {
    json!({"rules": [{"name": "owned", "apiGroups": ["apps"], "kinds": ["DaemonSet"], "ownership": ["spec"]}]})
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty())
}

/// The frozen fields as settings of the SDK baseline.
pub fn for_baseline() -> Value {
    json!({"pointers": FROZEN.map(|path| steps(path).map(|step| format!("/{step}")).collect::<String>())})
}

/// The frozen fields as data for `frozen.rego`.
pub fn for_rego() -> Value {
    let step = |step: &str| step.parse::<u8>().map_or(json!(step), Value::from);
    json!({"paths": FROZEN.map(|path| steps(path).map(step).collect::<Value>())})
}
