//! What a kubeconfig makes the command send. The cluster tests cover TLS, and compare with kubectl.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{MockCluster, Request, Response, kubeconfig};
use crate::support::{Table, TestDir};

const LIVE: &str = "check --live --new new.yaml --kubeconfig kube/config";
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: s}}";

fn start() -> (TestDir, MockCluster) {
    let dir = TestDir::empty();
    let cluster = MockCluster::start(&dir, &[], |_| None);
    dir.write("new.yaml", SECRET);
    (dir, cluster)
}

/// The headers that say who sends a request, one on each line.
fn identity(request: &Request) -> String {
    let mut headers = request.headers.clone();
    headers.retain(|line| line.starts_with("authorization") || line.starts_with("impersonate"));
    headers.sort();
    if headers.is_empty() {
        return "anonymous".into();
    }
    headers.join("\n")
}

/// The identity in the last request of a run with this kubeconfig, or else the run's error.
fn outcome(dir: &TestDir, cluster: &MockCluster, config: impl AsRef<[u8]>) -> String {
    let run = dir.write("kube/config", config).run(LIVE);
    match run.code {
        0 => identity(cluster.requests().last().unwrap()),
        _ => run.to_string(),
    }
}

#[test]
fn credentials_are_chosen_as_kubectl_chooses_them() {
    let (dir, cluster) = start();
    dir.write("kube/token", "from-file\r\n")
        .write("kube/empty", "\n");
    let exec = json!({"command": "sh", "args": ["-c", "echo 'status: {token: from-plugin}'"]});
    let mut table = Table::default();
    for user in [
        json!({"tokenFile": "token"}),
        json!({"tokenFile": "token", "token": "inline"}),
        json!({"tokenFile": "token", "token": "", "exec": exec}),
        json!({"tokenFile": "lost", "token": "inline"}),
        json!({"tokenFile": "empty", "token": "inline"}),
        json!({"tokenFile": "", "token": "inline", "username": "", "password": "", "as": ""}),
        json!({"token": "inline", "exec": exec}),
        json!({"token": "inline", "auth-provider": {"name": "oidc", "config": null}}),
        json!({"token": "inline", "client-key": "lost", "client-certificate-data": ""}),
        json!({"token": "", "exec": exec}),
        json!({"token": null, "auth-provider": null, "as-groups": null, "exec": exec}),
        json!({"username": "me", "password": "mine"}),
        json!({"as": "ann", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"a/b": ["c"]}}),
        json!(null),
        json!({"tokenFile": "lost"}),
        json!({"tokenFile": "empty"}),
        json!({"as-groups": ["a"]}),
        json!({"client-certificate-data": "AAAA"}),
        json!({"client-certificate": "token", "client-key": "token"}),
        json!({"exec": {"command": "./lost", "installHint": "Install it\nwith brew.\n"}}),
    ] {
        let config = kubeconfig(&cluster.url, user.clone()).to_string();
        table.add(user.to_string(), outcome(&dir, &cluster, config));
    }
    assert_snapshot!(table);
}

#[test]
fn the_file_is_read_as_kubectl_reads_it() {
    let (dir, cluster) = start();
    let yaml = format!(
        "apiVersion: v1
kind: Config
preferences: null
current-context: stale
current-context: c
contexts:
- {{name: unfinished, context: {{namespace: shop}}}}
- {{name: c, context: {{cluster: c, user: u, extensions: [{{name: e, extension: null}}]}}}}
clusters:
- name: c
  cluster:
    server: {}/
    disable-compression: yes
users:
- name: u
  user: {{token: t, exec: null}}
",
        cluster.url
    );
    let with_mark = format!("\u{feff}{}", yaml.replace('\n', "\r\n"));
    let utf16 = with_mark.encode_utf16().flat_map(u16::to_le_bytes);
    for config in [utf16.collect(), with_mark.into_bytes(), yaml.into_bytes()] {
        assert_eq!(outcome(&dir, &cluster, config), "authorization: Bearer t");
    }
}

#[test]
fn an_incomplete_kubeconfig_is_explained() {
    let (dir, cluster) = start();
    let context = |context: Value| {
        json!({"current-context": "c", "contexts": [{"name": "c", "context": context}], "clusters": [{"name": "bare"}]}).to_string()
    };
    let server = |server: Value| {
        let mut config = kubeconfig("", json!({"token": "t"}));
        config["clusters"][0]["cluster"] = server;
        config.to_string()
    };
    let (address, https) = (
        cluster.url.replace("http://", ""),
        cluster.url.replace("http", "https"),
    );
    let mut table = Table::default();
    for (name, config) in [
        ("an empty file", String::new()),
        (
            "null lists",
            "{clusters: null, contexts: null, users: null, current-context: ''}".into(),
        ),
        ("no cluster", context(json!({}))),
        ("no server", context(json!({"cluster": "bare"}))),
        ("an undefined cluster", context(json!({"cluster": "gone"}))),
        (
            "no scheme, which is plain HTTP without credentials",
            server(json!({"server": address})),
        ),
        (
            "no scheme, and a CA",
            server(json!({"server": address, "certificate-authority": "ca"})),
        ),
        (
            "a lost CA",
            server(json!({"server": https, "certificate-authority": "lost"})),
        ),
        (
            "a CA that is not PEM",
            server(json!({"server": https, "certificate-authority-data": "AAAA"})),
        ),
        (
            "a CA that is not base64",
            server(json!({"server": https, "certificate-authority-data": "-"})),
        ),
    ] {
        table.add(name.to_owned(), outcome(&dir, &cluster, config));
    }
    assert_snapshot!(table);
}

#[test]
fn a_servers_path_comes_before_every_request() {
    let dir = TestDir::empty();
    let cluster = MockCluster::start(&dir, &[], |_| Some(Response::ok(json!({"items": []}))));
    let server = format!("{}/k8s/clusters/c-1/", cluster.url);
    dir.write("kubeconfig", kubeconfig(&server, json!({})).to_string());
    dir.run("derive --live");
    let path = &cluster.requests()[0].path;
    assert!(path.starts_with("/k8s/clusters/c-1/apis/"), "{path}");
}

#[test]
fn as_replaces_the_kubeconfigs_impersonation_in_dry_runs_only() {
    let (dir, cluster) = start();
    let config = kubeconfig(&cluster.url, json!({"as": "ann", "as-uid": "7"}));
    dir.write("kube/config", config.to_string());
    dir.run(&format!("{LIVE} --as bob")).exits_with(0);
    for request in cluster.requests() {
        let is_read = request.method == "GET";
        assert_eq!(request.has("impersonate-user: ann"), is_read);
        assert_eq!(request.has("impersonate-uid: 7"), is_read);
        assert_eq!(request.has("impersonate-user: bob"), !is_read);
    }
}

#[cfg(unix)]
#[test]
fn a_plugin_runs_once_until_its_token_expires_and_leaves_standard_input_alone() {
    let (dir, cluster) = start();
    std::fs::create_dir_all(dir.path().join("kube/bin")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", dir.path().join("kube/bin/sh")).unwrap();
    let script = r#"cat; echo "$KUBERNETES_EXEC_INFO" >> runs; echo "please wait" >&2
        echo "status: {token: t$(grep -c . runs), expirationTimestamp: '$YEAR-01-01T00:00:00Z'}""#;
    let run_until = |year: &str| {
        let exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": "./bin/sh",
            "args": ["-c", script],
            "env": [{"name": "YEAR", "value": year}],
            "provideClusterInfo": true,
        });
        let mut config = kubeconfig(&cluster.url, json!({"exec": exec}));
        config["clusters"][0]["cluster"]["extensions"] =
            json!([{"name": "client.authentication.k8s.io/exec", "extension": {"a": 1}}]);
        dir.write("kube/config", config.to_string());
        let arguments = LIVE.replace("new.yaml", "-");
        dir.run_with_input(&arguments, SECRET).exits_with(0)
    };

    assert_eq!(run_until("2999").stderr, "please wait\n");
    let input: Value = serde_json::from_str(&dir.read("runs")).unwrap();
    let server = json!({"server": cluster.url, "config": {"a": 1}});
    assert_eq!(
        input["spec"],
        json!({"interactive": false, "cluster": server})
    );
    let requests = cluster.requests();
    assert!(
        requests
            .iter()
            .all(|request| request.has("authorization: Bearer t1"))
    );

    run_until("2000");
    let mut identities: Vec<_> = cluster.requests()[requests.len()..]
        .iter()
        .map(identity)
        .collect();
    identities.dedup();
    assert_eq!(identities.len(), requests.len(), "each has a new token");
}
