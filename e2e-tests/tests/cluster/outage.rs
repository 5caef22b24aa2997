//! While the webhook's server is down, only writes that could violate a rule fail.

use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::manifest;
use field_guard_e2e::programs;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, pod, team_label, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("an outage, for Deployments and Pods", workloads),
    Scenario::new("an outage, for a custom kind and its subresources", widgets),
    Scenario::new("an outage, with --bypass-group and --bypass-user", bypass),
    Scenario::new("an outage, with --failure-policy Ignore", ignored),
    Scenario::new("an outage, with --no-filter", unfiltered),
    Scenario::new("an outage, ended by the manual's command", removed),
];

fn policies(flags: &[&str]) -> Vec<Value> {
    let settings = files::yaml(include_str!("outage.yaml"));
    manifest("outage", &settings, &[WITH_CRDS, flags].concat())
}

fn spec(field: &str, value: impl Into<Value>) -> Value {
    json!({"spec": {field: value.into()}})
}

fn workloads(cluster: &TestCluster) {
    let (user, target) = (&cluster.user, "deployment dns");
    let as_owner = "apply --server-side --field-manager=owner";
    user.send(as_owner, &deployment("dns", "dns:1")).succeeds();
    let priority = spec("template", spec("priorityClassName", "high"));
    let mut on_host = pod("on-host");
    on_host["spec"]["hostNetwork"] = json!(true);

    let mut webhook = Webhook::install(&cluster.api, &policies(&[])).unwrap();
    user.patch(target, &priority).is_denied("priorityClassName");
    user.patch(target, &spec("replicas", 3)).warns("(reverted)");
    user.send("create", &on_host).is_denied("spec.hostNetwork");

    webhook.stop();
    user.patch(target, &priority).fails_to_call();
    user.patch(target, &spec("replicas", 3)).fails_to_call();
    user.send("create", &on_host).fails_to_call();

    user.send(as_owner, &deployment("dns", "dns:2"))
        .succeeds_silently();
    user.run("set image deployment/dns app=dns:3")
        .succeeds_silently();
    user.run("rollout restart deployment/dns")
        .succeeds_silently();
    user.patch(target, &team_label("a")).succeeds_silently();
    let status = json!({"status": {"replicas": 2}});
    user.patch("deployment dns --subresource=status", &status)
        .succeeds_silently();
    user.run("scale deployment dns --replicas=4")
        .succeeds_silently();
    user.send("create", &deployment("new", "app:1"))
        .succeeds_silently();
    user.run("delete deployment new").succeeds_silently();
    user.send("create", &pod("plain")).succeeds_silently();
    user.run("set image pod/plain app=app:2")
        .succeeds_silently();
}

fn widgets(cluster: &TestCluster) {
    let user = &cluster.user;
    cluster.api.create_namespace("other");
    let status = |target: &str, field: &str| {
        let patch = json!({"status": {field: "b"}});
        user.patch(&format!("{target} --subresource=status"), &patch)
    };
    let guarded_writes = |target: &str| {
        [
            user.patch(target, &spec("disk", "b")),
            status(target, "address"),
            user.run(&format!("scale {target} --replicas=3")),
            user.run(&format!("delete {target}")),
        ]
    };
    cluster.during_outage(&policies(&[]), || {
        for (namespace, name) in [
            ("dev", "guarded-1"),
            ("dev", "free-1"),
            ("other", "guarded-1"),
        ] {
            user.send(&format!("create -n {namespace}"), &widget(name))
                .succeeds_silently();
        }
        let guarded = "widget guarded-1";
        for write in guarded_writes(guarded) {
            write.fails_to_call();
        }
        user.patch(guarded, &spec("zones", ["a"]))
            .succeeds_silently();
        status(guarded, "phase").succeeds_silently();
        user.run("scale widget guarded-1 --replicas=2")
            .succeeds_silently();
        for unselected in ["widget free-1", "widget guarded-1 -n other"] {
            for write in guarded_writes(unselected) {
                write.succeeds_silently();
            }
        }
    });
}

fn bypass(cluster: &TestCluster) {
    cluster.user.send("create", &widget("guarded-2")).succeeds();
    let (user, on_call) = (&cluster.user, &cluster.admin.as_user("on-call"));
    let (target, as_sre) = ("widget guarded-2", "widget guarded-2 --as-group=sre");
    let flags = ["--bypass-group=sre", "--bypass-user=on-call"];
    let assert_bypass_works = |first: &str, second: &str| {
        user.patch(as_sre, &spec("disk", first)).succeeds_silently();
        on_call
            .patch(target, &spec("disk", second))
            .succeeds_silently();
        assert_eq!(user.get(target)["spec"]["disk"], second);
    };
    let mut policies = policies(&flags);
    cluster.during_outage(&policies, || {
        user.patch(target, &spec("disk", "x")).fails_to_call();
        user.patch("widget guarded-2 --as-group=sre-2", &spec("disk", "x"))
            .fails_to_call();
        assert_bypass_works("b", "c");
    });
    // Kubewarden drops matchConditions where it cannot detect the feature.
    for policy in &mut policies {
        policy["spec"]["matchConditions"] = json!([]);
    }
    cluster.with_policies(&policies, || {
        user.patch(target, &spec("disk", "x"))
            .is_denied("spec.disk");
        assert_bypass_works("d", "e");
    });
}

fn ignored(cluster: &TestCluster) {
    cluster.user.send("create", &widget("guarded-3")).succeeds();
    let change = || cluster.user.patch("widget guarded-3", &spec("disk", "b"));
    let policies = policies(&["--failure-policy=Ignore"]);
    let mut webhook = Webhook::install(&cluster.api, &policies).unwrap();
    change().is_denied("spec.disk");
    webhook.stop();
    change().succeeds_silently();
}

fn unfiltered(cluster: &TestCluster) {
    cluster.user.send("create", &widget("guarded-4")).succeeds();
    let policies = policies(&["--no-filter", "--bypass-group=sre"]);
    cluster.during_outage(&policies, || {
        let label = |target| cluster.user.patch(target, &team_label("a"));
        label("widget guarded-4").fails_to_call();
        label("widget guarded-4 --as-group=sre").succeeds_silently();
    });
}

/// The manual's recovery command must find the webhook configurations under both of Kubewarden's
/// naming schemes.
fn removed(cluster: &TestCluster) {
    let page = files::read("docs/operating.md");
    let mut blocks = page
        .split("```sh\n")
        .filter_map(|rest| rest.split("```").next());
    let command = blocks
        .find(|block| block.contains("xargs kubectl delete"))
        .unwrap();

    let configuration = |kind: &str, name: &str| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": format!("{kind}WebhookConfiguration"), "metadata": {"name": name}});
    for (kind, name) in [
        ("Validating", "clusterwide-my-guard-validate-any"),
        ("Mutating", "clusterwide-my-guard-revert-v1"),
        ("Validating", "kw.cap.my-guard-validate-any"),
        ("Mutating", "kw.cap.my-guard-revert-any"),
        ("Validating", "kw.cap.my-guard-of-others"),
    ] {
        cluster
            .admin
            .send("create", &configuration(kind, name))
            .succeeds();
    }
    let kubectl = programs::find("kubectl").unwrap();
    let path = format!(
        "{}:{}",
        kubectl.parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = programs::isolated("bash", cluster.api.folder()).unwrap();
    shell
        .env("PATH", path)
        .env("KUBECONFIG", cluster.api.admin_kubeconfig());
    programs::output_of(shell.args(["-c", command])).unwrap();

    let list = "get validatingwebhookconfigurations,mutatingwebhookconfigurations --output=name";
    let all = cluster.admin.run(list).succeeds().stdout;
    let left: Vec<&str> = all
        .lines()
        .filter(|name| name.contains("my-guard"))
        .collect();
    assert!(
        matches!(left[..], [other] if other.ends_with("of-others")),
        "{all}"
    );
}
