//! Reaching a cluster: its configuration, and all that can go wrong on the way.

use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use field_guard_testkit::request::widget;
use serde_json::{Value, json};

use crate::Desk;
use crate::live::{LIVE, desk_with};
use crate::mock_cluster::{Answer, CRDS, MockCluster, TOKEN, kubeconfig};

const PASSWORD: &str = "hunter2";

fn desk() -> Desk {
    desk_with(json!({"createOnly": "spec.a"}), &[widget(json!({}))])
}

#[test]
fn no_cluster_is_contacted_unless_asked_for() {
    let desk = desk();
    let cluster = MockCluster::start(&desk, &[], |_| None);
    for arguments in [
        "check policy.yaml --new new.yaml",
        "lint policy.yaml",
        "manifest policy.yaml --module registry://example.com/m:v1",
        "derive Job",
        "owners -f new.yaml",
    ] {
        desk.run(arguments).gives(0, &[]);
    }
    for (arguments, cause) in [
        ("lint policy.yaml --context test", "--live"),
        ("check --new new.yaml --kubeconfig kubeconfig", "--live"),
        ("check --new new.yaml --field-manager x", "--live"),
        ("check --old new.yaml --context test", "cannot be used with"),
        (
            "check --live --old new.yaml --new new.yaml",
            "cannot be used with",
        ),
        ("check --live --new new.yaml --as-group g", "needs --as"),
        (
            "check --live --new new.yaml --request-timeout soon",
            "such as 500ms",
        ),
        ("owners -f new.yaml --context test", "cannot be used with"),
    ] {
        desk.run(arguments).gives(2, &[cause]);
    }
    assert!(cluster.requests().is_empty());
}

#[test]
fn the_kubeconfig_is_found_as_kubectl_finds_it() {
    let desk = desk();
    desk.run(LIVE).gives(2, &["there is no kubeconfig"]);
    desk.run(&format!("{LIVE} --kubeconfig lost"))
        .gives(2, &["lost: cannot be read"]);

    let cluster = MockCluster::start(&desk, &[], |_| None);
    let whole = kubeconfig(&cluster.url, json!({"token": TOKEN}));
    let other = json!({"name": "other", "context": {"cluster": "test", "namespace": "shop"}});
    let stale = json!({"name": "stale", "context": {"cluster": "test", "user": "gone"}});
    let first = json!({"current-context": "", "contexts": [other, stale]});
    desk.put("first", first.to_string())
        .put(".kube/config", whole.to_string());
    desk.put(
        "new.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
    );
    let list = std::env::join_paths(["first", "lost", "kubeconfig"]).unwrap();
    let list = list.to_str().unwrap();
    for (variable, flags, expected) in [
        ("", "", "Secret dev/s"),
        (list, "", "Secret dev/s"),
        (list, "--context other", "Secret shop/s"),
        (
            list,
            "--context stale",
            "the user \"gone\", which is not defined",
        ),
        (list, "--context other -n mine", "Secret mine/s"),
        (list, "--context none", "there is no context \"none\""),
        ("first", "", "no context is current"),
        ("first", "--kubeconfig kubeconfig", "Secret dev/s"),
    ] {
        let mut command = desk.command(&format!("{LIVE} {flags}"));
        let output = command.env("KUBECONFIG", variable).output().unwrap();
        let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(all.contains(expected), "{variable} {flags}: {all}");
    }
    assert!(cluster.requests()[0].has(&format!("authorization: Bearer {TOKEN}")));
}

#[test]
fn a_dead_or_silent_server_is_an_error() {
    let desk = desk();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    // Nothing can listen on the port that this holds.
    let held = TcpStream::connect(silent.local_addr().unwrap()).unwrap();
    for (address, timeout, cause) in [
        (held.local_addr(), "1m30s", "the cluster cannot be reached"),
        (silent.local_addr(), "200ms", "no answer within 200ms"),
    ] {
        let address = address.unwrap();
        let server = format!("http://me:{PASSWORD}@{address}");
        desk.put("kubeconfig", kubeconfig(&server, json!({})).to_string());
        for arguments in [LIVE, "owners widgets", "lint policy.yaml --live"] {
            let run = desk.run(&format!("{arguments} --request-timeout {timeout}"));
            let run = run.gives(2, &[&format!("http://{address}: cannot "), cause]);
            assert!(!run.stderr.contains(PASSWORD), "{run:?}");
        }
    }
}

#[test]
fn errors_show_no_credentials() {
    let desk = desk();
    let echo = |it: &crate::mock_cluster::Request| Some(Answer::raw(400, it.headers.concat()));
    let cluster = MockCluster::start(&desk, &[], echo);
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
    for (config, cause) in [
        (
            with_user(json!({"token": PASSWORD})),
            "not that of a Kubernetes API server",
        ),
        (
            format!("users:\n- name: a\n  user: {PASSWORD}\n"),
            "kubeconfig:3: not a valid kubeconfig",
        ),
        (
            plugin(format!("echo {PASSWORD}; exit 3")),
            "its plugin failed",
        ),
        (
            plugin(format!("echo {PASSWORD}")),
            "printed no ExecCredential",
        ),
        (proxied.to_string(), "a proxy's URL"),
        (
            kubeconfig(&cluster.url["http://".len()..], json!({})).to_string(),
            "must be a URL",
        ),
    ] {
        let run = desk.put("kubeconfig", config).run(LIVE).gives(2, &[cause]);
        assert!(!run.stderr.contains(PASSWORD), "{run:?}");
    }
}

#[test]
fn a_failure_is_no_verdict() {
    let rbac = r#"widgets.example.com "w" is forbidden: User "me" cannot do that"#;
    let outage = r#"Internal error occurred: failed calling webhook "x""#;
    for (method, code, message, expected) in [
        ("GET", 401, "Unauthorized", "log in again"),
        (
            "GET",
            403,
            rbac,
            "cannot read Widget dev/w: the cluster answers 403",
        ),
        ("PATCH", 401, "Unauthorized", "log in again"),
        (
            "PATCH",
            403,
            rbac,
            "cannot dry-run Widget dev/w: the cluster answers 403",
        ),
        ("PATCH", 429, "too many requests", "429: too many requests"),
        ("PATCH", 500, outage, "failed calling webhook"),
    ] {
        let desk = desk();
        let _cluster = MockCluster::start(&desk, &[], move |it| {
            let answer = Answer::failure(code, message).with("Retry-After: 0");
            (it.method == method && it.path.ends_with("/w")).then_some(answer)
        });
        desk.run(LIVE).gives(2, &[expected]);
    }
}

#[test]
fn a_busy_server_is_asked_again() {
    let (desk, calls) = (desk(), AtomicUsize::new(0));
    let _cluster = MockCluster::start(&desk, &[], move |it| {
        let code = [429, 503].get(
            it.is_apply()
                .then(|| calls.fetch_add(1, Ordering::Relaxed))?,
        )?;
        Some(Answer::failure(*code, "later").with("Retry-After: 0"))
    });
    desk.run(LIVE).gives(0, &["admitted CREATE Widget dev/w"]);
}

#[test]
fn an_unknown_kind_or_an_odd_name_is_an_error() {
    let desk = desk();
    let cluster = MockCluster::start(&desk, &[], |_| None);
    for (object, cause) in [
        (
            json!({"kind": "Gizmo"}),
            "new.yaml:1: the cluster serves no Gizmo in example.com/v1",
        ),
        (
            json!({"apiVersion": "example.com/v2"}),
            "serves no Widget in example.com/v2",
        ),
        (
            json!({"apiVersion": "broken.example/v1"}),
            "cannot list the kinds of broken.example/v1",
        ),
        (
            json!({"metadata": {"name": "w/status"}}),
            "cannot be part of an object's address",
        ),
        (
            json!({"metadata": {"namespace": ".."}}),
            "cannot be part of an object's address",
        ),
    ] {
        desk.put("new.yaml", widget(object).to_string())
            .run(LIVE)
            .gives(2, &[cause]);
    }
    desk.put(
        "new.yaml",
        widget(json!({"metadata": {"name": "w?a=#"}})).to_string(),
    );
    desk.run(&format!("{LIVE} --field-manager a&dryRun=#"))
        .gives(0, &[]);
    let apply = cluster.requests().pop().unwrap();
    assert!(apply.path.ends_with("/w%3Fa%3D%23") && apply.has("fieldManager=a%26dryRun%3D%23"));
}

#[test]
fn eight_requests_are_made_at_once_and_no_more() {
    let named = |index| widget(json!({"metadata": {"name": format!("w{index}")}}));
    let desk = desk_with(
        json!({"createOnly": "spec"}),
        &Vec::from_iter((0..40).map(named)),
    );
    // How many requests are open, and the most that ever were.
    let load = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = load.clone();
    let _cluster = MockCluster::start(&desk, &[], move |request| {
        let (counts, changed) = &*shared;
        let mut counts = request.is_apply().then(|| counts.lock().unwrap())?;
        counts.0 += 1;
        counts.1 = counts.1.max(counts.0);
        changed.notify_all();
        let patience = Duration::from_secs(20);
        (counts, _) = changed
            .wait_timeout_while(counts, patience, |it| it.1 < 8)
            .unwrap();
        // A ninth gets its chance to come.
        (counts, _) = changed
            .wait_timeout_while(counts, patience / 400, |_| true)
            .unwrap();
        counts.0 -= 1;
        None
    });
    let run = desk.run(&format!("{LIVE} -o json")).gives(0, &[]);
    assert_eq!(load.0.lock().unwrap().1, 8);
    let names = Vec::from_iter((0..40).map(|it| run.json()["results"][it]["name"].clone()));
    assert_eq!(names, Vec::from_iter((0..40).map(|it| format!("w{it}"))));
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
    let desk = Desk::with_rule(json!({"createOnly": "spec.disc"}));
    let cluster = MockCluster::start(&desk, &[], move |it| {
        Some(Answer::ok(match it.has("continue=a%2Bb") {
            false => {
                json!({"metadata": {"continue": "a+b"}, "items": [crd("Gizmo", "gizmos", "zone")]})
            }
            true => json!({"items": [crd("Widget", "widgetry", "disk")]}),
        }))
    });
    desk.run("lint policy.yaml --live")
        .gives(1, &["spec.disc", "disk"]);
    assert_eq!(cluster.requests_for(CRDS).len(), 2);
    desk.run("manifest policy.yaml --live --module registry://example.com/m:v1")
        .gives(0, &["widgetry"]);
    let derived = desk
        .run("derive --live")
        .gives(0, &["spec.zone", "spec.disk"]);
    assert!(!derived.stdout.contains("StatefulSet"));

    desk.put("crd.json", crd("Widget", "widgets", "disc").to_string());
    desk.run("lint policy.yaml --live --crd crd.json")
        .gives(0, &[]);
}
