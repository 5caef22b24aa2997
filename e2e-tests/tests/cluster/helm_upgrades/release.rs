//! The release `shop` in a namespace of its own, and the programs that act on it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs};

use field_guard_e2e::cluster::{ApiServer, CommandOutput};
use field_guard_e2e::command::BINARY;
use field_guard_e2e::programs::{find, isolated, output_of, wait_until};
use field_guard_testkit::files;
use serde_json::{Value, json};

use super::charts::{ChartFile, GROUP};

/// The paths of the namespaced kinds that the charts and Helm write.
const COLLECTIONS: [(&str, &str); 6] = [
    ("api/v1", "configmaps"),
    ("api/v1", "persistentvolumeclaims"),
    ("api/v1", "secrets"),
    ("api/v1", "services"),
    ("apis/apps/v1", "deployments"),
    ("apis/GROUP/v1", "widgets"),
];

/// The stored objects of a case, each under its plural and its name, as in `services/web`.
pub type Stored = BTreeMap<String, Value>;

/// A release, with a folder for its charts.
pub struct Release<'a> {
    api: &'a ApiServer,
    /// Its namespace, which also makes the group of its CRD unique.
    pub namespace: String,
    folder: PathBuf,
}

/// Whether the Helm on PATH is Helm 3.
pub fn is_helm_3(api: &ApiServer) -> bool {
    let mut helm = isolated("helm", api.folder()).unwrap();
    let version = output_of(helm.args(["version", "--short"])).unwrap();
    version.starts_with("v3.")
}

impl<'a> Release<'a> {
    /// Makes the folder, but nothing in the cluster.
    pub fn new(api: &'a ApiServer, namespace: &str) -> Self {
        let folder = api.folder().join(namespace);
        fs::create_dir_all(&folder).unwrap();
        Release {
            api,
            namespace: namespace.to_owned(),
            folder,
        }
    }

    /// Writes a chart to the folder `name`, and what `helm template --include-crds` would print for
    /// it to `name.yaml`.
    pub fn write_chart(&self, name: &str, files: &[ChartFile]) {
        let metadata = json!({"apiVersion": "v2", "name": "shop", "version": "1.0.0"});
        self.write(&format!("{name}/Chart.yaml"), &metadata.to_string());
        let mut rendered = String::new();
        for file @ ChartFile { path, object, .. } in files {
            self.write(&format!("{name}/{path}"), &file.text());
            rendered += &format!("---\n# Source: shop/{path}\n{object}\n");
        }
        self.write(&format!("{name}.yaml"), &rendered);
    }

    /// Writes a file in the folder.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(self.with_group(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, self.with_group(text)).unwrap();
    }

    /// Runs Helm. `arguments` are split at white space.
    pub fn helm(&self, arguments: &str) -> CommandOutput {
        self.helm_command(arguments).output().unwrap().into()
    }

    /// Runs the release's first upgrade, and kills Helm once it has recorded the new revision.
    pub fn interrupt(&self, arguments: &str) {
        let mut helm = self.helm_command(arguments).spawn().unwrap();
        let record = self.path("secrets/sh.helm.release.v1.shop.v2");
        let recorded = wait_until("Helm has started", || Ok(self.get(&record).is_some()));
        helm.kill().unwrap();
        helm.wait().unwrap();
        recorded.unwrap();
    }

    /// Runs the command. `arguments` are split at white space.
    pub fn field_guard(&self, arguments: &str) -> Output {
        let mut command = Command::new(&*BINARY);
        command
            .env_clear()
            .env("HOME", &self.folder)
            .env("GOGC", "400");
        command.env("KUBECONFIG", self.api.admin_kubeconfig());
        self.with_arguments(command, arguments).output().unwrap()
    }

    /// Installs the repository's plugin for this release's Helm.
    pub fn install_plugin(&self) {
        let mut helm = isolated("helm", &self.folder).unwrap();
        output_of(helm.args(["plugin", "install"]).arg(files::root())).unwrap();
    }

    /// Creates an object outside the release, in a collection such as `configmaps`.
    pub fn create(&self, plural: &str, file: &ChartFile) {
        let object = serde_json::from_str(&self.with_group(&file.object.to_string())).unwrap();
        let path = format!("{}?fieldManager=other", self.path(plural));
        self.api.client().post(&path, &object).succeeds();
    }

    /// Patches an object such as `deployments/web/scale`, as the field manager `other`.
    pub fn patch(&self, target: &str, patch: Value) {
        let path = format!("{}?fieldManager=other", self.path(target));
        self.api.client().merge_patch(&path, &patch).succeeds();
    }

    /// Everything that the cluster has of this case, including Helm's record of the release.
    pub fn stored(&self) -> Stored {
        let (client, mut stored) = (self.api.client(), Stored::new());
        for (_, plural) in COLLECTIONS {
            let list = client.get(&self.path(plural)).json();
            for mut item in list["items"].as_array().cloned().unwrap_or_default() {
                item["apiVersion"] = list["apiVersion"].clone();
                item["kind"] = list["kind"].as_str().unwrap().strip_suffix("List").into();
                let name = item["metadata"]["name"].as_str().unwrap();
                stored.insert(format!("{plural}/{name}"), item);
            }
        }
        let namespace = self.get(&format!("/api/v1/namespaces/{}", self.namespace));
        stored.extend(namespace.map(|object| ("namespaces/own".to_owned(), object)));
        stored.extend(self.crd().map(|object| ("crds/widgets".to_owned(), object)));
        stored
    }

    /// The case's CRD, if it is installed.
    pub fn crd(&self) -> Option<Value> {
        self.get(&self.with_group(&format!("{}/widgets.{GROUP}", self.path("crds"))))
    }

    fn get(&self, path: &str) -> Option<Value> {
        let reply = self.api.client().get(path);
        reply.is_success().then(|| reply.json())
    }

    fn path(&self, target: &str) -> String {
        if target == "crds" {
            return "/apis/apiextensions.k8s.io/v1/customresourcedefinitions".into();
        }
        let mut collections = COLLECTIONS.iter();
        let (root, _) = collections
            .find(|(_, plural)| target.starts_with(plural))
            .unwrap();
        self.with_group(&format!("/{root}/namespaces/{}/{target}", self.namespace))
    }

    fn with_group(&self, text: &str) -> String {
        text.replace(GROUP, &format!("{}.example.com", self.namespace))
    }

    fn helm_command(&self, arguments: &str) -> Command {
        let mut helm = isolated("helm", &self.folder).unwrap();
        // Unlike a variable, this reaches a plugin only if Helm passes it on.
        helm.arg("--kubeconfig").arg(self.api.admin_kubeconfig());
        self.with_arguments(helm, arguments)
    }

    fn with_arguments(&self, mut command: Command, arguments: &str) -> Command {
        let programs = [BINARY.clone(), find("helm").unwrap()];
        let path = env::join_paths(programs.iter().filter_map(|program| program.parent()));
        command.env("PATH", path.unwrap()).current_dir(&self.folder);
        command.args(arguments.split_whitespace());
        command.args(["-n", &self.namespace]);
        command
    }
}
