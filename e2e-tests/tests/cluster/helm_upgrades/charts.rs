//! The files of the cases' charts.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Value, json};

/// Stands for the API group of a case's own CRD.
pub const GROUP: &str = "GROUP";

/// A file of a chart, with one object.
#[derive(Clone)]
pub struct ChartFile {
    /// Its path in the chart.
    pub path: String,
    /// The object. Its strings may have template actions.
    pub object: Value,
    /// The `if` action that the whole object is under, if there is one.
    pub condition: Option<&'static str>,
}

impl ChartFile {
    /// A template, with `fields` merged into its object.
    fn new(api_version: &str, kind: &str, name: &str, fields: Value) -> Self {
        let path = format!("templates/{name}.yaml");
        let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
        ChartFile {
            path,
            object,
            condition: None,
        }
        .with(fields)
    }

    /// Merges fields into the object.
    pub fn with(mut self, fields: Value) -> Self {
        json_patch::merge(&mut self.object, &fields);
        self
    }

    /// Adds one of Helm's annotations, given without `helm.sh/`.
    pub fn annotated(self, key: &str, value: &str) -> Self {
        self.with(json!({"metadata": {"annotations": {format!("helm.sh/{key}"): value}}}))
    }

    /// Makes it a hook.
    pub fn hook(self, events: &str) -> Self {
        self.annotated("hook", events)
    }

    /// Makes it a hook that Helm does not delete before it creates it.
    pub fn lasting_hook(self, events: &str) -> Self {
        self.hook(events)
            .annotated("hook-delete-policy", "hook-failed")
    }

    /// Renders it only under an `if` action.
    pub fn under(mut self, condition: &'static str) -> Self {
        self.condition = Some(condition);
        self
    }

    /// Its content.
    pub fn text(&self) -> String {
        let document = format!("---\n{:#}\n", self.object);
        match self.condition {
            Some(condition) => format!("{condition}\n{document}{{{{ end }}}}\n"),
            None => document,
        }
    }

    /// Moves it to another path.
    pub fn at(mut self, path: &str) -> Self {
        self.path = path.to_owned();
        self
    }

    /// Moves it to `crds/`.
    pub fn in_crds(self) -> Self {
        self.at("crds/widgets.yaml")
    }
}

/// The `Chart.yaml` of a subchart.
pub fn subchart(name: &str) -> ChartFile {
    ChartFile {
        path: format!("charts/{name}/Chart.yaml"),
        object: json!({"apiVersion": "v2", "name": name, "version": "1.0.0"}),
        condition: None,
    }
}

/// A file that is not a template, with this many KiB of numbers that no compression can shorten.
pub fn ballast(kib: u64) -> ChartFile {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let numbers = (0..kib * 128).map(|number| format!("{:016x}", hasher.hash_one(number)));
    ChartFile {
        path: "ballast.json".into(),
        object: numbers.collect::<String>().into(),
        condition: None,
    }
}

/// The Deployment `web`, with these fields in its `spec`.
pub fn web(spec: Value) -> ChartFile {
    let labels = json!({"app": "web"});
    let pod = json!({"containers": [{"name": "web", "image": "web:1"}]});
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let base = json!({"replicas": 1, "selector": {"matchLabels": labels}, "template": template});
    ChartFile::new("apps/v1", "Deployment", "web", json!({"spec": base}))
        .with(json!({"spec": spec}))
}

/// The Deployment `web`, with these fields in its container.
pub fn web_with_container(mut container: Value) -> ChartFile {
    json_patch::merge(&mut container, &json!({"name": "web", "image": "web:1"}));
    web(json!({"template": {"spec": {"containers": [container]}}}))
}

/// The Deployment `web`, with one more label in its selector.
pub fn web_with_other_selector() -> ChartFile {
    let labels = json!({"tier": "front"});
    web(json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}))
}

/// The Service `dns`, with port 53 in each of these protocols.
pub fn dns(protocols: &[&str]) -> ChartFile {
    let port = |protocol: &&str| json!({"name": protocol.to_lowercase(), "port": 53, "protocol": protocol});
    let ports: Vec<_> = protocols.iter().map(port).collect();
    ChartFile::new("v1", "Service", "dns", json!({"spec": {"ports": ports}}))
}

/// A ConfigMap with one value.
pub fn config(name: &str, value: &str) -> ChartFile {
    ChartFile::new("v1", "ConfigMap", name, json!({"data": {"value": value}}))
}

/// The ConfigMap `frozen`, whose value cannot be updated.
pub fn frozen(value: &str) -> ChartFile {
    config("frozen", value).with(json!({"immutable": true}))
}

/// The PersistentVolumeClaim `data`.
pub fn claim() -> ChartFile {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    ChartFile::new("v1", "PersistentVolumeClaim", "data", json!({"spec": spec}))
}

/// The Job `job`.
pub fn job() -> ChartFile {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "job", "image": "job:1"}]});
    ChartFile::new(
        "batch/v1",
        "Job",
        "job",
        json!({"spec": {"template": {"spec": pod}}}),
    )
}

/// The ServiceAccount `runner`, and a Pod that runs as it.
pub fn account_and_pod() -> [ChartFile; 2] {
    let spec =
        json!({"serviceAccountName": "runner", "containers": [{"name": "a", "image": "a:1"}]});
    [
        ChartFile::new("v1", "ServiceAccount", "runner", json!({})),
        ChartFile::new("v1", "Pod", "pod", json!({"spec": spec})),
    ]
}

/// A Service with one node port.
pub fn on_node_port(name: &str, port: u16) -> ChartFile {
    let spec = json!({"type": "NodePort", "ports": [{"port": 53, "nodePort": port}]});
    ChartFile::new("v1", "Service", name, json!({"spec": spec}))
}

/// The CRD of Widgets, whose `spec` has these string fields.
pub fn crd(fields: &[&str]) -> ChartFile {
    let field = |name: &&str| (name.to_string(), json!({"type": "string"}));
    let spec = json!({"type": "object", "properties": fields.iter().map(field).collect::<Value>()});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let spec = json!({
        "group": GROUP,
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    });
    let (api_version, name) = ("apiextensions.k8s.io/v1", format!("widgets.{GROUP}"));
    ChartFile::new(
        api_version,
        "CustomResourceDefinition",
        &name,
        json!({"spec": spec}),
    )
}

/// The Widget `widget`, with this `spec`.
pub fn widget(spec: Value) -> ChartFile {
    ChartFile::new(
        &format!("{GROUP}/v1"),
        "Widget",
        "widget",
        json!({"spec": spec}),
    )
}
