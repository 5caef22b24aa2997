//! A manifest of each built-in kind, and where the API server keeps it.

use field_guard_e2e::cluster::{Client, Reply};
use field_guard_testkit::files;
use serde_json::Value;

const NAMESPACE: &str = "dev";

/// A manifest, and the URL at which the API server keeps it.
#[derive(Clone)]
pub struct Sample {
    /// The manifest, with a namespace if its kind has one.
    pub manifest: Value,
    /// The path of its kind's objects, such as `/apis/apps/v1/namespaces/dev/deployments`.
    pub collection: String,
}

/// The samples in `samples/`, or in the folder that the variable `SAMPLES` names, without those whose
/// kind the server is too old for.
pub fn all(client: &Client) -> Vec<Sample> {
    let folder = std::env::var("SAMPLES");
    let folder = folder
        .as_deref()
        .unwrap_or("e2e-tests/tests/cluster/samples");
    let manifests = files::list(folder, "yaml").into_iter();
    manifests
        .flat_map(|file| files::yaml_documents(&files::read(file)))
        .filter(|manifest| {
            let is_served = discover(client, manifest).is_some();
            if !is_served {
                eprintln!("samples: skipped {}, which is not served", manifest["kind"]);
            }
            is_served
        })
        .map(|manifest| Sample::new(client, manifest))
        .collect()
}

/// The entry for a manifest's kind in API discovery, if the server serves it.
pub fn discover(client: &Client, manifest: &Value) -> Option<Value> {
    let reply = client.get(&format!("/{}", group_path(manifest)));
    let discovery = reply.is_success().then(|| reply.json())?;
    let is_of_kind = |resource: &&Value| {
        resource["kind"] == manifest["kind"] && !resource["name"].as_str().unwrap().contains('/')
    };
    discovery["resources"]
        .as_array()?
        .iter()
        .find(is_of_kind)
        .cloned()
}

/// The flag that tells `check` the server's version.
pub fn kube_version_flag(client: &Client) -> String {
    let info = client.get("/version").succeeds();
    format!("--kube-version={}", info["gitVersion"].as_str().unwrap())
}

/// The URL path of a manifest's group and version, such as `api/v1` or `apis/apps/v1`.
pub fn group_path(manifest: &Value) -> String {
    match manifest["apiVersion"].as_str().unwrap() {
        "v1" => "api/v1".to_owned(),
        group_version => format!("apis/{group_version}"),
    }
}

impl Sample {
    /// Looks the manifest's kind up in API discovery.
    pub fn new(client: &Client, mut manifest: Value) -> Sample {
        let group = group_path(&manifest);
        let resource = discover(client, &manifest).expect("the kind is served");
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

    /// The object's kind.
    pub fn kind(&self) -> &str {
        self.manifest["kind"].as_str().unwrap()
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        self.manifest["metadata"]["name"].as_str().unwrap()
    }

    /// The object's URL path.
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

    /// The same manifest under another name.
    pub fn named(&self, name: &str) -> Sample {
        let mut renamed = self.clone();
        renamed.manifest["metadata"]["name"] = name.into();
        renamed
    }

    /// Stores the object with a forced server-side apply.
    pub fn apply(&self, client: &Client) -> Reply {
        client.apply(
            &format!("{}?fieldManager=samples&force=true", self.path()),
            &self.manifest,
        )
    }

    /// Sends the same apply as a dry-run.
    pub fn dry_run(&self, client: &Client) -> Reply {
        client.apply(&self.dry_run_path(), &self.manifest)
    }

    /// Whether the API server would create the object, which must not exist yet. Some invalid Jobs
    /// get no reply at all.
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
