//! Follows docs/adopting.md from top to bottom, with the page's own files and command lines.

use std::fs;

use field_guard_e2e::cluster::Outcome;
use field_guard_e2e::command::in_cluster;
use field_guard_testkit::files;
use serde_json::{Value, json};

use super::{apply, run, with};
use crate::objects::{deployment, team_label};
use crate::stage::Stage;

const WEB: &str = "deployment web -n shop";

pub fn every_step(stage: &Stage) {
    let page = Page::read();
    stage.api.create_namespace("shop");
    apply(stage, "helm", &rendered("app:1"));
    autoscale(stage, 5);

    let owners = run(stage, page.arguments("field-guard owners"), 0, &[]);
    for line in page.block("$ field-guard owners").lines().skip(1) {
        assert!(owners.contains(line), "{line:?} is not in:\n{owners}");
    }

    let save = |name: &str, text: &str| fs::write(stage.api.folder().join(name), text).unwrap();
    let derived = ["kinds:", "StatefulSet"];
    run(stage, page.arguments("field-guard derive"), 0, &derived);
    save("settings.yaml", page.block("# settings.yaml"));
    run(stage, page.arguments("field-guard lint"), 0, &[]);

    let export = stage.admin.run(page.arguments("kubectl get")).succeeds();
    save("web.yaml", &export.stdout);
    let test_file = "settings.guard-test.yaml";
    save(test_file, page.block(&format!("# {test_file}")));
    run(stage, page.arguments("field-guard test"), 0, &[]);

    save("rendered.yaml", &rendered("app:2").to_string());
    let verdict = ["revert: autoscaled: spec.replicas", "--force-conflicts"];
    run(stage, page.arguments("field-guard check"), 0, &verdict);

    let install = page.arguments("field-guard manifest");
    stage.under(&policies(stage, install), || trial(stage));
    let protecting = install.replace("--trial", "");
    stage.under(&policies(stage, &protecting), || protection(stage));
}

fn trial(stage: &Stage) {
    upgrade(stage, "app:2").warns("autoscaled");
    assert_eq!(stage.admin.get(WEB)["spec"]["replicas"], 2);
    (stage.person.patch(WEB, &team_label("other"))).warns("team-label");
    stage.person.patch(WEB, &team_label("shop")).succeeds();
}

fn protection(stage: &Stage) {
    autoscale(stage, 6);
    upgrade(stage, "app:3").warns("(reverted)");
    let spec = stage.admin.get(WEB)["spec"].take();
    assert_eq!(spec["replicas"], 6);
    assert_eq!(spec["template"]["spec"]["containers"][0]["image"], "app:3");

    let relabel =
        |flags: &str, team| (stage.person).patch(&format!("{WEB} {flags}"), &team_label(team));
    relabel("", "other").is_denied("team-label");
    relabel("--as-group=platform", "other").warns("platform");
}

fn rendered(image: &str) -> Value {
    let metadata = json!({"metadata": {"namespace": "shop", "labels": {"team": "shop"}}});
    with(deployment("web", image), metadata)
}

/// Writes as `helm upgrade --force-conflicts` does.
fn upgrade(stage: &Stage, image: &str) -> Outcome {
    let arguments = "apply --server-side --force-conflicts --field-manager=helm";
    stage.person.send(arguments, &rendered(image))
}

fn autoscale(stage: &Stage, replicas: u8) {
    let target = format!("{WEB} --subresource=scale --field-manager=kube-controller-manager");
    let count = json!({"spec": {"replicas": replicas}});
    stage.admin.patch(&target, &count).succeeds_silently();
}

fn policies(stage: &Stage, arguments: &str) -> Vec<Value> {
    let output = in_cluster(&stage.api, arguments);
    assert!(output.status.success(), "{arguments}: {output:?}");
    files::yaml_documents(&String::from_utf8_lossy(&output.stdout))
}

struct Page(String);

impl Page {
    fn read() -> Self {
        Page(files::read("docs/adopting.md").replace("\\\n", ""))
    }

    /// The code block whose first line starts so.
    fn block(&self, start: &str) -> &str {
        let mut blocks = (self.0.split("```")).filter_map(|it| Some(it.split_once('\n')?.1));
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
