//! A manifest of each built-in kind, and where the API server keeps it.

use field_guard_e2e::cluster::{Client, Reply};
use field_guard_testkit::files;
use serde_json::Value;

pub const NAMESPACE: &str = "dev";

#[derive(Clone)]
pub struct Sample {
    pub manifest: Value,
    /// The path of its kind's objects, such as `/apis/apps/v1/namespaces/dev/deployments`.
    collection: String,
}

/// Those in `samples/`, or in the folder that `SAMPLES` names.
pub fn all(client: &Client) -> Vec<Sample> {
    let folder = std::env::var("SAMPLES");
    let folder = folder
        .as_deref()
        .unwrap_or("e2e-tests/tests/cluster/samples");
    let manifests = files::list(folder, "yaml").into_iter();
    manifests
        .flat_map(|file| files::yaml_documents(&files::read(file)))
        .map(|manifest| Sample::new(client, manifest))
        .collect()
}

/// `api/v1` or `apis/apps/v1`.
pub fn group_path(manifest: &Value) -> String {
    match manifest["apiVersion"].as_str().unwrap() {
        "v1" => "api/v1".to_owned(),
        group_version => format!("apis/{group_version}"),
    }
}

impl Sample {
    pub fn new(client: &Client, mut manifest: Value) -> Sample {
        let group = group_path(&manifest);
        let discovery = client.get(&format!("/{group}")).succeeds();
        let mut resources = discovery["resources"].as_array().unwrap().iter();
        let is_it = |it: &&Value| {
            it["kind"] == manifest["kind"] && !it["name"].as_str().unwrap().contains('/')
        };
        let resource = resources.find(is_it).expect("the kind is served");
        let plural = resource["name"].as_str().unwrap();
        let collection = if resource["namespaced"] == true {
            manifest["metadata"]["namespace"] = NAMESPACE.into();
            format!("/{group}/namespaces/{NAMESPACE}/{plural}")
        } else {
            format!("/{group}/{plural}")
        };
        Sample {
            manifest,
            collection,
        }
    }

    pub fn kind(&self) -> &str {
        self.manifest["kind"].as_str().unwrap()
    }

    pub fn name(&self) -> &str {
        self.manifest["metadata"]["name"].as_str().unwrap()
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection, self.name())
    }

    /// Another manifest of the same kind.
    pub fn with(&self, manifest: Value) -> Sample {
        let collection = self.collection.clone();
        Sample {
            manifest,
            collection,
        }
    }

    pub fn named(&self, name: &str) -> Sample {
        let mut renamed = self.clone();
        renamed.manifest["metadata"]["name"] = name.into();
        renamed
    }

    pub fn apply(&self, client: &Client) -> Reply {
        client.apply(
            &format!("{}?fieldManager=samples&force=true", self.path()),
            &self.manifest,
        )
    }

    pub fn dry_run(&self, client: &Client) -> Reply {
        client.apply(&self.dry_run_path(), &self.manifest)
    }

    /// Ask this before the object exists. Some invalid Jobs get no reply at all.
    pub fn can_be_created(&self, client: &Client) -> bool {
        self.try_dry_run(client).is_some()
    }

    /// The object that the server would store, if it accepts the manifest.
    pub fn try_dry_run(&self, client: &Client) -> Option<Value> {
        let reply = client
            .try_apply(&self.dry_run_path(), &self.manifest)
            .ok()?;
        reply.is_success().then(|| reply.json())
    }

    fn dry_run_path(&self) -> String {
        format!("{}?fieldManager=samples&force=true&dryRun=All", self.path())
    }
}
