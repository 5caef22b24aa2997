//! `field-guard helm`, with a script in place of Helm. The cluster tests run the real one.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Request, Response};
use crate::support::{Run, Table, TestDir};

const SECRETS: &str = "/api/v1/namespaces/dev/secrets";

/// Logs its arguments and its input, and answers with the first of the files whose name fits.
const SCRIPT: &str = r#"#!/bin/sh
echo "$*" >> calls
cat >> input
case $1 in get) name=$2;; *) name=$1;; esac
case "$*" in *--revision=1*) name=$name-1;; *--take-ownership*) test -f adopted.out && name=adopted;; esac
if test -f $name.err; then echo "password: hunter2"; cat $name.err >&2; exit 1; fi
cat $name.out
"#;

/// A cluster with the Secrets `db` and `old` of the release `shop`, and a Helm that keeps only `db`.
struct Setup {
    dir: TestDir,
    cluster: MockCluster,
}

fn secret(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"password": "hunter2"}})
}

fn manifest(objects: &[Value]) -> String {
    let document = |object: &Value| {
        let name = object["metadata"]["name"].as_str().unwrap();
        format!("---\n# Source: shop/templates/{name}.yaml\n{object}\n")
    };
    objects.iter().map(document).collect()
}

fn hook(name: &str, events: &str) -> Value {
    let mut object = secret(name);
    object["metadata"]["annotations"] = json!({"helm.sh/hook": events});
    json!({"path": format!("shop/templates/{name}.yaml"), "manifest": object.to_string()})
}

impl Setup {
    fn new() -> Setup {
        let dir = TestDir::empty();
        let stored = |name: &str| {
            let metadata = json!({
                "name": name, "namespace": "dev", "uid": name, "resourceVersion": "1",
                "managedFields": [{"manager": "helm", "operation": "Apply", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:type": {}}}],
            });
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "Opaque"})
        };
        let paths = ["db", "old", "foreign"].map(|name| (format!("{SECRETS}/{name}"), name));
        let objects = paths.each_ref().map(|(path, name)| (&**path, stored(name)));
        let cluster = MockCluster::start(&dir, &objects, |request| {
            (request.method == "DELETE").then(|| Response::ok(json!({})))
        });
        dir.write("bin/helm", SCRIPT)
            .write("chart/templates/db.yaml", "");
        fs::set_permissions(dir.path().join("bin/helm"), Permissions::from_mode(0o755)).unwrap();
        let metadata = json!({"revision": 2, "status": "deployed", "applyMethod": "ssa"});
        dir.write("metadata.out", metadata.to_string())
            .write("manifest.out", manifest(&[secret("db"), secret("old")]));
        let setup = Setup { dir, cluster };
        setup.renders("upgrade.out", json!({}));
        setup
    }

    /// Sets the release that a dry run prints, with these fields in place of the usual ones.
    fn renders(&self, file: &str, fields: Value) -> &Self {
        let mut release = json!({"info": {"status": "pending-upgrade"}, "apply_method": "ssa", "manifest": manifest(&[secret("db")])});
        json_patch::merge(&mut release, &fields);
        self.dir
            .write(file, format!("Pulled: shop:1.0\n{release}\n"));
        self
    }

    fn command(&self, arguments: &str) -> Command {
        self.dir.write("calls", "").write("input", "");
        let mut command = self.dir.command(&format!("helm {arguments}"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("HELM_")) {
            command.env_remove(name);
        }
        let bin = self.dir.path().join("bin");
        command.env("PATH", format!("{}:/usr/bin:/bin", bin.display()));
        command
    }

    /// Runs the command, and asserts that it shows no Secret's value.
    fn run(&self, arguments: &str) -> Run {
        let run = self.dir.run_command(self.command(arguments), "");
        assert!(!run.to_string().contains("hunter2"), "{run}");
        run
    }

    fn writes(&self) -> Vec<Request> {
        let mut requests = self.cluster.requests();
        requests.retain(|request| request.method != "GET");
        requests
    }
}

#[test]
fn checks_the_rendering_against_the_deployed_revision() {
    let setup = Setup::new();
    let hooks = [
        hook("migrate", "pre-upgrade"),
        hook("migrate", "post-upgrade"),
        hook("seed", "pre-install"),
        hook("probe", "test"),
    ];
    setup.renders("upgrade.out", json!({"hooks": hooks}));
    let rule = json!({"name": "keep", "kinds": ["Secret"], "apiGroups": [""], "denyDelete": true});
    setup
        .dir
        .write("policy.yaml", json!({"rules": [rule]}).to_string());
    let mut table = Table::default();
    for arguments in [
        "upgrade shop ./chart",
        "upgrade shop oci://registry.example.com/shop --no-hooks",
        "--policy policy.yaml --quiet upgrade shop chart",
        "--policy policy.yaml -o github upgrade shop chart",
    ] {
        table.add(arguments.into(), setup.run(arguments));
    }
    assert_snapshot!(table);
}

#[test]
fn no_flag_ends_the_dry_run() {
    let setup = Setup::new();
    let mut table = Table::default();
    for arguments in [
        "shop chart",
        "shop chart --dry-run=none",
        "--dry-run=false shop --dry_run=none chart --dry-run",
        "shop chart -o yaml --output=table -oyaml --hide-secret --debug -v 9 --dependency-update",
        "shop -- chart",
        "shop chart --description --dry-run=none",
        "shop chart --from-a-later-helm --dry-run=none",
        "-io table shop chart --create-namespace",
        "shop chart -fa.yaml -f=b.yaml --values c.yaml --set a=b --wait --server-side auto",
        "shop chart --description",
        "shop chart -- --dry-run=none",
        "shop -- --dry-run=none",
        "shop chart --from-a-later-helm hunter2",
        "shop chart -x",
        "shop chart --strict",
        "shop chart --help",
    ] {
        let run = setup.run(&format!("upgrade {arguments}"));
        let calls = setup.dir.read("calls");
        table.add(
            arguments.into(),
            calls.lines().next().unwrap_or(&run.stderr),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn helm_and_the_check_reach_the_same_cluster() {
    let setup = Setup::new();
    let flags = "--kubeconfig kubeconfig --context test -n other upgrade shop chart -n dev --kube-token mine --kube-as-user jo --set a=b";
    setup.run(flags).exits_with(0);
    assert_snapshot!(setup.dir.read("calls"), @"
    upgrade shop chart --dry-run=server --output=json --kubeconfig=kubeconfig --kube-context=test --namespace=other --namespace=dev --kube-token=mine --kube-as-user=jo --set=a=b
    get metadata shop --output=json --kubeconfig=kubeconfig --kube-context=test --namespace=other --namespace=dev --kube-token=mine --kube-as-user=jo
    get manifest shop --revision=2 --kubeconfig=kubeconfig --kube-context=test --namespace=other --namespace=dev --kube-token=mine --kube-as-user=jo
    ");
    let last = setup.writes().pop().unwrap();
    assert!(
        last.has("authorization: Bearer mine") && last.has("impersonate-user: jo"),
        "{last:?}"
    );

    // A plugin gets those flags, and Helm's own path, as variables.
    fs::rename(setup.dir.path().join("bin"), setup.dir.path().join("opt")).unwrap();
    let mut command = setup.command("upgrade shop chart");
    command.envs([
        ("HELM_BIN", "opt/helm"),
        ("HELM_NAMESPACE", "prod"),
        ("HELM_KUBECONTEXT", ""),
        ("HELM_KUBETOKEN", "plugin"),
        ("HELM_KUBEASUSER", "al"),
        ("HELM_KUBEASGROUPS", "a,b"),
    ]);
    setup.dir.run_command(command, "").exits_with(0);
    let last = setup.writes().pop().unwrap();
    assert_eq!(last.path, "/api/v1/namespaces/prod/secrets/db");
    assert!(
        last.has("authorization: Bearer plugin") && last.has("impersonate-group: b"),
        "{last:?}"
    );
}

#[test]
fn the_flags_choose_how_objects_are_written() {
    let mut table = Table::default();
    for (method, arguments) in [
        (json!("ssa"), "upgrade shop chart"),
        (
            json!("ssa"),
            "upgrade shop chart --force-conflicts --force-conflicts=false",
        ),
        (json!("ssa"), "upgrade shop chart --force-conflicts"),
        (
            json!("ssa"),
            "--force-conflicts --field-manager ci upgrade shop chart",
        ),
        (json!("ssa"), "upgrade shop chart --force-replace"),
        (json!("csa"), "upgrade shop chart"),
        (json!("csa"), "--tool helm upgrade shop chart"),
        (json!("csa"), "upgrade shop chart --force-conflicts"),
        (json!("csa"), "upgrade shop chart --force-replace"),
        (json!(null), "upgrade shop chart --force"),
    ] {
        let setup = Setup::new();
        setup.renders("upgrade.out", json!({"apply_method": method}));
        let run = setup.run(arguments);
        let describe = |write: &Request| format!("{} {}", write.method, write.query.join(" "));
        let write = setup.writes().first().map(describe);
        table.add(
            format!("{method}: {arguments}"),
            write.unwrap_or_else(|| run.to_string()),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn upgrades_from_the_deployed_revision_after_a_failed_one() {
    let setup = Setup::new();
    let history =
        json!([{"revision": 1, "status": "deployed"}, {"revision": 2, "status": "failed"}]);
    setup
        .dir
        .write("metadata.out", history[1].to_string())
        .write("metadata-1.out", history[0].to_string())
        .write("history.out", history.to_string())
        .write(
            "manifest-1.out",
            manifest(&[secret("db"), secret("foreign")]),
        );
    assert_snapshot!(setup.run("upgrade shop chart"), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Secret dev/db (chart/templates/db.yaml)
    admitted DELETE Secret dev/foreign (shop/templates/foreign.yaml in revision 1)
    2 requests: 2 admitted
    ");
}

#[test]
fn a_failure_of_the_release_is_a_denial_and_any_other_is_an_error() {
    let unserved = r#"resource mapping not found for name: "web" namespace: "" from "": no matches for kind "Ingress" in version "extensions/v1beta1"
ensure CRDs are installed first"#;
    let setup = Setup::new();
    let mut table = Table::default();
    for message in [
        &format!(
            "UPGRADE FAILED: [{unserved}, {}]",
            unserved.replace("web", "api")
        ),
        &format!(
            "UPGRADE FAILED: unable to build kubernetes objects from current release manifest: {unserved}"
        ),
        r#"UPGRADE FAILED: unable to continue with update: Secret "foreign" in namespace "dev" exists and cannot be imported into the current release: invalid ownership metadata"#,
        "UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress",
        r#"UPGRADE FAILED: "shop" has no deployed releases"#,
        "UPGRADE FAILED: chart requires kubeVersion: <1.20 which is incompatible with Kubernetes v1.34.0",
        "if any flags in the group [force force-conflicts] are set none of the others can be",
        r#"UPGRADE FAILED: unable to decode "": Object 'Kind' is missing in '{"stringData":{"a":"hunter2"}}'"#,
        "UPGRADE FAILED: execution error at (shop/templates/db.yaml:1:3): kind not set",
        "UPGRADE FAILED: values don't meet the specifications of the schema(s):\nshop:\n- at '/password': 'hunter2' does not match pattern '^.{8}'",
        "UPGRADE FAILED: YAML parse error on shop/templates/db.yaml: yaml: unknown anchor 'hunter2' referenced",
        r#"failed parsing --set data: key "swordfish" has no value"#,
        "found in Chart.yaml, but missing in charts/ directory: redis",
        "kubernetes cluster unreachable: connection refused",
    ] {
        setup.dir.write(
            "upgrade.err",
            format!("level=WARN msg=hunter2\nError: {message}\n"),
        );
        let run = setup.run("upgrade shop chart --set password=a,swordfish");
        table.add(message.lines().next().unwrap().into(), run);
    }
    assert_snapshot!(table);
}

#[test]
fn a_failure_of_the_release_is_in_every_format() {
    let setup = Setup::new();
    let message = r#"Error: UPGRADE FAILED: "shop" has no deployed releases"#;
    setup.dir.write("upgrade.err", message);
    let run = |format| {
        setup
            .run(&format!("-o {format} upgrade shop chart"))
            .exits_with(1)
    };
    assert_eq!(
        run("json").json()["results"][0]["violations"][0]["rule"],
        "helm"
    );
    assert_eq!(
        run("sarif").json()["runs"][0]["results"][0]["level"],
        "error"
    );
    assert!(run("github").stdout.starts_with("::error "));
}

#[test]
fn a_refused_adoption_is_rendered_again_with_the_same_piped_values() {
    let setup = Setup::new();
    let message = r#"Error: UPGRADE FAILED: unable to continue with update: Secret "foreign" in namespace "dev" exists and cannot be imported into the current release: invalid ownership metadata"#;
    setup.dir.write("upgrade.err", message);
    setup.renders(
        "adopted.out",
        json!({"manifest": manifest(&[secret("db"), secret("foreign")])}),
    );
    for values in ["-f -", "-f a.yaml,/dev/stdin", "--set-file a=/dev/stdin"] {
        let command = setup.command(&format!("upgrade shop chart {values}"));
        let run = setup.dir.run_command(command, "a: 1\n");
        assert_eq!(setup.dir.read("input"), "a: 1\na: 1\n");
        assert!(!setup.dir.read("calls").contains("/dev/stdin"));
        insta::allow_duplicates! {
            assert_snapshot!(run, @"
            exit_code: 1
            ----- stdout -----
            admitted UPDATE Secret dev/db (chart/templates/db.yaml)
            denied   UPDATE Secret dev/foreign (shop/templates/foreign.yaml)
              deny: helm: metadata: the object exists and is not in the release, so Helm refuses to adopt it: it lacks app.kubernetes.io/managed-by; it lacks meta.helm.sh/release-name; it lacks meta.helm.sh/release-namespace
              remedy: Give Helm --take-ownership, or give the stored object the release's label and annotations.
            admitted DELETE Secret dev/old (shop/templates/old.yaml in revision 2)
            3 requests: 2 admitted, 1 denied
            ");
        }
    }
}

#[test]
fn a_missing_or_strange_helm_is_an_error() {
    let setup = Setup::new();
    setup.dir.write("upgrade.out", "password: hunter2");
    assert_snapshot!(setup.run("upgrade shop chart"), @"
    exit_code: 2
    ----- stderr -----
    error: helm upgrade: its output is not the JSON that Helm prints
    ");
    let mut command = setup.command("upgrade shop chart");
    command.env("PATH", setup.dir.path());
    assert_snapshot!(setup.dir.run_command(command, ""), @"
    exit_code: 2
    ----- stderr -----
    error: helm: cannot be run: No such file or directory (os error [ERRNO]); install Helm 3.13 or later, and put it on PATH
    ");
}

#[test]
fn the_plugin_has_the_version_of_the_command() {
    let plugin = files::yaml(&files::read("plugin.yaml"));
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
}
