//! Connecting to a cluster: the kubeconfig, and network, credential and API failures.

use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use field_guard_testkit::request::widget;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::mock_cluster::{CRDS, MockCluster, Request, Response, TOKEN, kubeconfig};
use crate::support::{Table, TestDir};

const LIVE: &str = "check policy.yaml --live --new new.yaml";
const PASSWORD: &str = "hunter2";

fn dir() -> TestDir {
    let dir = TestDir::with_rule(json!({"createOnly": "spec.a"}));
    dir.write("new.yaml", widget(json!({})).to_string());
    dir
}

#[test]
fn no_cluster_is_contacted_unless_asked_for() {
    let dir = dir();
    let cluster = MockCluster::start(&dir, &[], |_| None);
    for arguments in [
        "check policy.yaml --new new.yaml",
        "lint policy.yaml",
        "manifest policy.yaml --module registry://example.com/m:v1",
        "derive Job",
        "owners -f new.yaml",
    ] {
        dir.run(arguments).exits_with(0);
    }
    let mut table = Table::default();
    for arguments in [
        "lint policy.yaml --context test",
        "check --new new.yaml --kubeconfig kubeconfig",
        "check --old new.yaml --context test",
        "check --live --new new.yaml --as-group g",
        "check --live --new new.yaml --request-timeout soon",
        "owners -f new.yaml --context test",
    ] {
        table.add(arguments.to_string(), dir.run(arguments).exits_with(2));
    }
    assert_snapshot!(table);
    assert!(cluster.requests().is_empty());
}

#[test]
fn the_kubeconfig_is_found_as_kubectl_finds_it() {
    let dir = dir();
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 2
    ----- stderr -----
    error: kubeconfig: there is no kubeconfig; give one with --kubeconfig or KUBECONFIG
    ");
    assert_snapshot!(dir.run(&format!("{LIVE} --kubeconfig lost")), @"
    exit_code: 2
    ----- stderr -----
    error: lost: cannot be read: No such file or directory (os error [ERRNO])
    ");

    let cluster = MockCluster::start(&dir, &[], |_| None);
    let whole = kubeconfig(&cluster.url, json!({"token": TOKEN}));
    let other = json!({"name": "other", "context": {"cluster": "test", "namespace": "shop"}});
    let stale = json!({"name": "stale", "context": {"cluster": "test", "user": "gone"}});
    let first = json!({"current-context": "", "contexts": [other, stale]});
    dir.write("first", first.to_string())
        .write(".kube/config", whole.to_string());
    dir.write(
        "new.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
    );
    let list = std::env::join_paths(["first", "lost", "kubeconfig"]).unwrap();
    let list = list.to_str().unwrap();
    let mut table = Table::default();
    for (variable, flags) in [
        ("", ""),
        (list, ""),
        (list, "--context other"),
        (list, "--context stale"),
        (list, "--context other -n mine"),
        (list, "--context none"),
        ("first", ""),
        ("first", "--kubeconfig kubeconfig"),
    ] {
        let mut command = dir.command(&format!("{LIVE} {flags}"));
        command.env("KUBECONFIG", variable);
        let variable = variable.replace(';', ":");
        table.add(
            format!("KUBECONFIG={variable} {flags}"),
            dir.run_command(command, ""),
        );
    }
    assert_snapshot!("kubeconfig_lookup", table);
    assert!(cluster.requests()[0].has(&format!("authorization: Bearer {TOKEN}")));
}

#[test]
fn a_dead_or_silent_server_is_an_error() {
    let dir = dir();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    // Nothing can listen on the port that this holds.
    let held = TcpStream::connect(silent.local_addr().unwrap()).unwrap();
    let mut table = Table::default();
    for (server_state, address, timeout) in [
        ("dead", held.local_addr(), "1m30s"),
        ("silent", silent.local_addr(), "200ms"),
    ] {
        let address = address.unwrap();
        let server = format!("http://me:{PASSWORD}@{address}");
        dir.write("kubeconfig", kubeconfig(&server, json!({})).to_string());
        for arguments in [LIVE, "owners widgets", "lint policy.yaml --live"] {
            let run = dir.run(&format!("{arguments} --request-timeout {timeout}"));
            let run = run.exits_with(2);
            table.add(format!("{server_state}: {arguments}"), &run);
            assert!(!run.stderr.contains(PASSWORD), "{run:?}");
        }
    }
    assert_snapshot!(table);
}

#[test]
fn errors_show_no_credentials() {
    let dir = dir();
    let echo = |request: &Request| Some(Response::raw(400, request.headers.concat()));
    let cluster = MockCluster::start(&dir, &[], echo);
    let with_user = |user: Value| kubeconfig(&cluster.url, user).to_string();
    let plugin = |script: String| {
        let exec = json!({"command": "sh", "args": ["-c", script], "apiVersion": "client.authentication.k8s.io/v1"});
        with_user(json!({"exec": exec}))
    };
    let mut proxied = kubeconfig(&cluster.url, json!({}));
    let proxy = cluster
        .url
        .replace("http://", &format!("ftp://me:{PASSWORD}@"));
    proxied["clusters"][0]["cluster"]["proxy-url"] = proxy.into();
    let mut table = Table::default();
    for (config, name) in [
        (
            with_user(json!({"token": PASSWORD})),
            "the server echoes the token",
        ),
        (
            format!("users:\n- name: a\n  user: {PASSWORD}\n"),
            "a malformed kubeconfig",
        ),
        (plugin(format!("echo {PASSWORD}; exit 3")), "a plugin fails"),
        (
            plugin(format!("echo {PASSWORD}")),
            "a plugin prints a bare password",
        ),
        (proxied.to_string(), "an FTP proxy"),
        (
            format!("users:\n- name: a\n  user:\n    token: *{PASSWORD}\n"),
            "a token that YAML reads as an alias",
        ),
        (
            format!("users:\n- name: a\n  user:\n    token: {PASSWORD}: a\n"),
            "a token that is not YAML",
        ),
        (
            with_user(json!({"token": format!("{PASSWORD}\n{PASSWORD}")})),
            "a token of two lines",
        ),
        (
            with_user(json!({"tokenFile": PASSWORD})),
            "a token in place of its file",
        ),
        (
            with_user(json!({"client-certificate-data": "AAAA", "client-key": PASSWORD})),
            "a key in place of its file",
        ),
        (
            with_user(json!({"client-certificate-data": "AAAA", "client-key-data": PASSWORD})),
            "a key that is not base64",
        ),
        (
            with_user(json!({"auth-provider": {"name": "oidc", "config": {"id-token": PASSWORD}}})),
            "a malformed OIDC token",
        ),
    ] {
        let run = dir.write("kubeconfig", config).run(LIVE).exits_with(2);
        table.add(name.to_string(), &run);
        assert!(!run.stderr.contains(PASSWORD), "{run:?}");
    }
    assert_snapshot!(table);
}

#[test]
fn an_api_failure_is_an_error_and_not_a_verdict() {
    let rbac = r#"widgets.example.com "w" is forbidden: User "me" cannot do that"#;
    let outage = r#"Internal error occurred: failed calling webhook "x""#;
    let mut table = Table::default();
    for (method, code, message) in [
        ("GET", 401, "Unauthorized"),
        ("GET", 403, rbac),
        ("PATCH", 401, "Unauthorized"),
        ("PATCH", 403, rbac),
        ("PATCH", 429, "too many requests"),
        ("PATCH", 500, outage),
    ] {
        let dir = dir();
        let _cluster = MockCluster::start(&dir, &[], move |request| {
            let answer = Response::failure(code, message).with_header("Retry-After: 0");
            (request.method == method && request.path.ends_with("/w")).then_some(answer)
        });
        table.add(
            format!("{method}, {code}, {message}"),
            dir.run(LIVE).exits_with(2),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_request_to_a_busy_server_is_retried() {
    let (dir, calls) = (dir(), AtomicUsize::new(0));
    let _cluster = MockCluster::start(&dir, &[], move |request| {
        let code = [429, 503].get(
            request
                .is_apply()
                .then(|| calls.fetch_add(1, Ordering::Relaxed))?,
        )?;
        Some(Response::failure(*code, "later").with_header("Retry-After: 0"))
    });
    assert_snapshot!(dir.run(LIVE), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Widget dev/w (new.yaml:1)
    1 request: 1 admitted
    ");
}

#[test]
fn an_unknown_kind_or_an_unsafe_name_is_denied() {
    let dir = dir();
    let cluster = MockCluster::start(&dir, &[], |_| None);
    let mut table = Table::default();
    for object in [
        json!({"kind": "Gizmo"}),
        json!({"apiVersion": "example.com/v2"}),
        json!({"apiVersion": "broken.example/v1"}),
        json!({"metadata": {"name": "w/status"}}),
        json!({"metadata": {"namespace": ".."}}),
    ] {
        table.add(
            object.to_string(),
            dir.write("new.yaml", widget(object).to_string()).run(LIVE),
        );
    }
    assert_snapshot!(table);
    dir.write(
        "new.yaml",
        widget(json!({"metadata": {"name": "w?a=#"}})).to_string(),
    );
    dir.run(&format!("{LIVE} --field-manager a&dryRun=#"))
        .exits_with(0);
    let apply = cluster.requests().pop().unwrap();
    assert!(apply.path.ends_with("/w%3Fa%3D%23") && apply.has("fieldManager=a%26dryRun%3D%23"));
}

#[test]
fn eight_requests_are_made_at_once_and_no_more() {
    let named = |index| widget(json!({"metadata": {"name": format!("w{index}")}}));
    let dir = dir();
    dir.write(
        "new.yaml",
        (0..40).map(named).collect::<Value>().to_string(),
    );
    // The number of open requests, and its peak.
    let load = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = load.clone();
    let _cluster = MockCluster::start(&dir, &[], move |request| {
        let (counts, changed) = &*shared;
        let mut counts = request.is_apply().then(|| counts.lock().unwrap())?;
        counts.0 += 1;
        counts.1 = counts.1.max(counts.0);
        changed.notify_all();
        let timeout = Duration::from_secs(20);
        (counts, _) = changed
            .wait_timeout_while(counts, timeout, |counts| counts.1 < 8)
            .unwrap();
        // Leave time for a ninth request to arrive.
        (counts, _) = changed
            .wait_timeout_while(counts, timeout / 400, |_| true)
            .unwrap();
        counts.0 -= 1;
        None
    });
    let run = dir.run(&format!("{LIVE} -o json")).exits_with(0);
    assert_eq!(load.0.lock().unwrap().1, 8);
    let names: Vec<_> = (0..40)
        .map(|index| run.json()["results"][index]["name"].clone())
        .collect();
    assert_eq!(
        names,
        (0..40).map(|index| format!("w{index}")).collect::<Vec<_>>()
    );
    assert_eq!(run.stderr, "", "no progress is drawn into a pipe");
}

#[test]
fn lint_manifest_and_derive_read_every_page_of_crds() {
    let crd = |kind: &str, plural: &str, field: &str| {
        let frozen =
            json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
        let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {field: frozen}}}});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
        let spec = json!({"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]});
        json!({"kind": "CustomResourceDefinition", "metadata": {"name": plural}, "spec": spec})
    };
    let dir = TestDir::with_rule(json!({"createOnly": "spec.disc"}));
    let cluster = MockCluster::start(&dir, &[], move |request| {
        Some(Response::ok(if request.has("continue=a%2Bb") {
            json!({"items": [crd("Widget", "widgetry", "disk")]})
        } else {
            json!({"metadata": {"continue": "a+b"}, "items": [crd("Gizmo", "gizmos", "zone")]})
        }))
    });
    assert_snapshot!(dir.run("lint policy.yaml --live"), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.disc is not in the schema of Widget: spec has no field disc [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.disc","kinds":["Widget"],"name":"r"}]}
        fix: did you mean spec.disk?
    1 finding.
    "#);
    assert_eq!(cluster.requests_for(CRDS).len(), 2);
    let manifest = dir
        .run("manifest policy.yaml --live --module registry://example.com/m:v1")
        .exits_with(0);
    assert!(manifest.stdout.contains("widgetry"), "{manifest}");
    let run = dir.run("derive --live");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    rules:
      # From the CRD gizmos.example.com.
      - name: gizmo
        apiGroups: [example.com]
        kinds: [Gizmo]
        createOnly:
          - path: spec.zone
            allow: [set, unset]
            emptyIsValue: true

      # From the CRD widgetry.example.com.
      - name: widget
        apiGroups: [example.com]
        kinds: [Widget]
        createOnly:
          - path: spec.disk
            allow: [set, unset]
            emptyIsValue: true
    ");

    dir.write("crd.json", crd("Widget", "widgets", "disc").to_string());
    dir.run("lint policy.yaml --live --crd crd.json")
        .exits_with(0);
}
