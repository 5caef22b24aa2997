//! Follows docs/getting-started.md from top to bottom, with the page's own files and command lines.

use std::fs;

use field_guard_e2e::cluster::CommandOutput;
use field_guard_e2e::command::in_cluster;
use field_guard_testkit::files;
use serde_json::{Value, json};

use super::helpers::{apply, run, with};
use crate::objects::{deployment, team_label};
use crate::test_cluster::TestCluster;

const WEB: &str = "deployment web -n shop";

/// Runs the page's commands, and checks what the resulting policies do in a trial and when
/// enforced.
pub fn every_step(cluster: &TestCluster) {
    let page = ManualPage::read();
    cluster.api.create_namespace("shop");
    apply(cluster, "helm", &rendered("app:1"));
    autoscale(cluster, 5);

    let owners = run(cluster, page.arguments("field-guard owners"), 0, &[]);
    for line in page.block("$ field-guard owners").lines().skip(1) {
        assert!(owners.contains(line), "{line:?} is not in:\n{owners}");
    }

    let save = |name: &str, text: &str| fs::write(cluster.api.folder().join(name), text).unwrap();
    let derived = ["kinds:", "StatefulSet"];
    run(cluster, page.arguments("field-guard derive"), 0, &derived);
    save("settings.yaml", page.block("# settings.yaml"));
    run(cluster, page.arguments("field-guard lint"), 0, &[]);

    let export = cluster.admin.run(page.arguments("kubectl get")).succeeds();
    save("web.yaml", &export.stdout);
    let test_file = "settings.guard-test.yaml";
    save(test_file, page.block(&format!("# {test_file}")));
    run(cluster, page.arguments("field-guard test"), 0, &[]);

    save("rendered.yaml", &rendered("app:2").to_string());
    let forced = page.arguments("field-guard check");
    run(cluster, forced, 0, &["revert: autoscaled: spec.replicas"]);
    let unforced = forced.replace("--force-conflicts", "");
    run(cluster, &unforced, 1, &["deny: conflict: spec.replicas"]);

    let install = page.arguments("field-guard manifest");
    cluster.with_policies(&policies(cluster, install), || trial(cluster));
    let protecting = install.replace("--trial", "");
    cluster.with_policies(&policies(cluster, &protecting), || protection(cluster));
}

fn trial(cluster: &TestCluster) {
    upgrade(cluster, "app:2").warns("autoscaled");
    assert_eq!(cluster.admin.get(WEB)["spec"]["replicas"], 2);
    cluster
        .user
        .patch(WEB, &team_label("other"))
        .warns("team-label");
    cluster.user.patch(WEB, &team_label("shop")).succeeds();
}

fn protection(cluster: &TestCluster) {
    autoscale(cluster, 6);
    upgrade(cluster, "app:3").warns("(reverted)");
    let spec = cluster.admin.get(WEB)["spec"].take();
    assert_eq!(spec["replicas"], 6);
    assert_eq!(spec["template"]["spec"]["containers"][0]["image"], "app:3");

    let relabel = |flags: &str, team| {
        cluster
            .user
            .patch(&format!("{WEB} {flags}"), &team_label(team))
    };
    relabel("", "other").is_denied("team-label");
    relabel("--as-group=platform", "other").warns("platform");
}

fn rendered(image: &str) -> Value {
    let metadata = json!({"metadata": {"namespace": "shop", "labels": {"team": "shop"}}});
    let release = json!({"metadata": {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "shop"},
    }});
    with(with(deployment("web", image), metadata), release)
}

/// Writes as `helm upgrade --force-conflicts` does.
fn upgrade(cluster: &TestCluster, image: &str) -> CommandOutput {
    let arguments = "apply --server-side --force-conflicts --field-manager=helm";
    cluster.user.send(arguments, &rendered(image))
}

fn autoscale(cluster: &TestCluster, replicas: u8) {
    let target = format!("{WEB} --subresource=scale --field-manager=kube-controller-manager");
    let count = json!({"spec": {"replicas": replicas}});
    cluster.admin.patch(&target, &count).succeeds_silently();
}

fn policies(cluster: &TestCluster, arguments: &str) -> Vec<Value> {
    let output = in_cluster(&cluster.api, arguments);
    assert!(output.status.success(), "{arguments}: {output:?}");
    files::yaml_documents(&String::from_utf8_lossy(&output.stdout))
}

struct ManualPage(String);

impl ManualPage {
    fn read() -> Self {
        ManualPage(files::read("docs/getting-started.md").replace("\\\n", ""))
    }

    /// The code block whose first line starts so.
    fn block(&self, start: &str) -> &str {
        let mut blocks = self
            .0
            .split("```")
            .filter_map(|block| Some(block.split_once('\n')?.1));
        let found = blocks.find(|code| code.starts_with(start));
        found.unwrap_or_else(|| panic!("no block starts with {start:?}"))
    }

    /// The command line that starts so, without its program and any redirection.
    fn arguments(&self, start: &str) -> &str {
        let mut lines = self.0.lines().map(|line| line.trim_start_matches("$ "));
        let found = lines.find(|line| line.starts_with(start));
        let line = found.unwrap_or_else(|| panic!("no command starts with {start:?}"));
        let end = line.find(['|', '>']).unwrap_or(line.len());
        line[..end].split_once(' ').expect("arguments").1
    }
}
