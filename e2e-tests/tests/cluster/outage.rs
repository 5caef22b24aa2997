//! While the webhook's server is down, only writes that could violate a rule fail.

use field_guard_e2e::cluster::Webhook;
use field_guard_e2e::command::manifest;
use field_guard_e2e::programs;
use field_guard_testkit::files;
use field_guard_testkit::request::widget_rule;
use serde_json::{Value, json};

use crate::harness::Scenario;
use crate::objects::{deployment, pod, team_label, widget};
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("an outage, for Deployments and Pods", workloads),
    Scenario::new("an outage, for a custom kind and its subresources", widgets),
    Scenario::new("an outage, for the changes that allow permits", permitted),
    Scenario::new("an outage, with rules for labelled namespaces", labelled),
    Scenario::new("an outage, with 100 rules", many_rules),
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

fn permitted(cluster: &TestCluster) {
    let (user, claim) = (&cluster.user, "pvc permitted");
    cluster.create_bound_claim("dev", "permitted");
    user.send("create", &deployment("growing", "app:1"))
        .succeeds();
    let storage = |size: &str| spec("resources", json!({"requests": {"storage": size}}));
    let finalizers = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    let containers = |list: Value| spec("template", spec("containers", list));
    let limited = |name: &str, memory: &str| json!({"name": name, "image": "app:1", "resources": {"limits": {"memory": memory}}});

    let settings = files::yaml(include_str!("outage_permitted.yaml"));
    let policies = manifest("permitted", &settings, &[]);
    cluster.during_outage(&policies, || {
        for (target, permitted, violating) in [
            (claim, storage("10Gi"), storage("5Gi")),
            (claim, team_label("a"), team_label("b")),
            (
                claim,
                finalizers(&["a.io/x", "b.io/y"]),
                finalizers(&["a.io/z"]),
            ),
            (
                "deployment growing",
                containers(json!([limited("app", "1Gi")])),
                containers(json!([limited("app", "1G")])),
            ),
            (
                "deployment growing",
                containers(json!([limited("new", "1Mi"), limited("app", "2Gi")])),
                containers(json!([limited("app", "2Gi")])),
            ),
        ] {
            user.patch(target, &permitted).succeeds_silently();
            user.patch(target, &violating).fails_to_call();
        }
        user.patch(claim, &spec("volumeName", "disk"))
            .succeeds_silently();
        user.run("scale deployment growing --replicas=5")
            .succeeds_silently();
        user.run("scale deployment growing --replicas=0")
            .fails_to_call();
    });
}

fn labelled(cluster: &TestCluster) {
    let user = &cluster.user;
    let in_namespaces = |name: &str, test: Value, mut rule: Value| {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
        rule["when"] = json!([{"object": namespace, "path": "metadata.labels.env"}]);
        rule["when"][0]
            .as_object_mut()
            .unwrap()
            .extend(test.as_object().cloned().unwrap());
        rule["name"] = json!(name);
        widget_rule(rule)
    };
    let rules = [
        in_namespaces("kept", json!({"in": ["live"]}), json!({"denyDelete": true})),
        in_namespaces(
            "disk",
            json!({"exists": true}),
            json!({"createOnly": "spec.disk", "action": "revert"}),
        ),
        widget_rule(json!({"name": "size", "createOnly": "spec.size", "action": "revert"})),
    ];
    for namespace in ["live", "staging", "unlabelled"] {
        cluster.api.create_namespace(namespace);
        user.send(&format!("create -n {namespace}"), &widget("w"))
            .succeeds();
    }
    user.run("label namespace live env=live").succeeds();
    user.run("label namespace staging env=staging").succeeds();

    let policies = manifest("labelled", &json!({"rules": rules}), WITH_CRDS);
    cluster.during_outage(&policies, || {
        let change =
            |namespace: &str, patch| user.patch(&format!("widget w -n {namespace}"), &patch);
        change("live", spec("disk", "b")).fails_to_call();
        change("staging", spec("disk", "b")).fails_to_call();
        change("unlabelled", spec("disk", "b")).succeeds_silently();
        change("unlabelled", spec("size", 3)).fails_to_call();
        user.run("delete widget w -n live").fails_to_call();
        user.run("delete widget w -n staging").succeeds_silently();
        user.run("delete widget w -n unlabelled")
            .succeeds_silently();
    });
}

fn many_rules(cluster: &TestCluster) {
    let user = &cluster.user;
    let rule = |n: usize| {
        let (name, namespace) = (format!("many-{n}"), format!("team-{n}"));
        let paths = ["spec.disk".to_owned(), format!("spec.options.k{n}")];
        widget_rule(
            json!({"name": name, "namespaces": namespace, "names": name, "createOnly": paths}),
        )
    };
    let objects = [
        ("team-99", "many-99"),
        ("team-99", "many-98"),
        ("dev", "many-99"),
    ];
    cluster.api.create_namespace("team-99");
    for (namespace, name) in objects {
        user.send(&format!("create -n {namespace}"), &widget(name))
            .succeeds();
    }
    let settings = json!({"rules": (0..100).map(rule).collect::<Value>()});
    cluster.during_outage(&manifest("many", &settings, WITH_CRDS), || {
        let [named, other_name, other_namespace] =
            objects.map(|(namespace, name)| format!("widget {name} -n {namespace}"));
        user.patch(&named, &spec("disk", "b")).fails_to_call();
        user.patch(&named, &spec("options", json!({"k98": "b"})))
            .succeeds_silently();
        user.patch(&other_name, &spec("disk", "b"))
            .succeeds_silently();
        user.patch(&other_namespace, &spec("disk", "b"))
            .succeeds_silently();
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
