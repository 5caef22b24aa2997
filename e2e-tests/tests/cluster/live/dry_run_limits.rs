//! `check --live` on writes that a single dry-run apply cannot predict.

use serde_json::{Value, json};

use super::helpers::{apply, check, policy, with};
use crate::objects::{object, pod, schemaless_crd, service, widget};
use crate::test_cluster::TestCluster;

/// Objects may depend on a Namespace, a ServiceAccount or a CRD that the same deployment creates.
pub fn first_deployment(cluster: &TestCluster) {
    policy(
        cluster,
        "example.com",
        "Novelty",
        json!({"forbidden": "spec.bad"}),
    );
    let bare = |kind, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    let mut incoming = vec![
        with(widget("w"), json!({"metadata": {"namespace": "fresh"}})),
        bare("Namespace", "fresh"),
        bare("ServiceAccount", "fresh"),
        with(pod("p"), json!({"spec": {"serviceAccountName": "fresh"}})),
        schemaless_crd("Novelty"),
        object("example.com/v1", "Novelty", "good", json!({})),
    ];
    let notes = [
        "does not have the Namespace fresh yet",
        "does not have the ServiceAccount dev/fresh yet",
        "does not serve this version of the kind yet",
        "6 admitted",
    ];
    check(cluster, &incoming, "policy.yaml", 0, &notes);
    incoming.push(object(
        "example.com/v1",
        "Novelty",
        "bad",
        json!({"bad": 1}),
    ));
    check(
        cluster,
        &incoming,
        "policy.yaml",
        1,
        &["6 admitted, 1 denied"],
    );
    assert!(!cluster.admin.run("get namespace fresh").succeeded);
}

/// An object in a new namespace gets the API server's validation, but not another namespace's rules.
pub fn new_namespace(cluster: &TestCluster) {
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "fresh"}});
    let in_namespace = |object| {
        let object = with(object, json!({"metadata": {"namespace": "fresh"}}));
        [namespace.clone(), object]
    };
    let invalid = in_namespace(with(service("web"), json!({"spec": {"type": "Nodeport"}})));
    check(cluster, &invalid, "", 1, &["spec.type: Unsupported value"]);

    cluster
        .admin
        .run("create serviceaccount default -n default")
        .succeeds();
    let never = with(
        pod("p"),
        json!({"spec": {"restartPolicy": "never", "serviceAccountName": "a"}}),
    );
    check(
        cluster,
        &in_namespace(never),
        "",
        1,
        &["spec.restartPolicy: Unsupported value"],
    );
    for (secret_type, data, code) in [
        ("tls", json!({"tls.crt": "a", "tls.key": "b"}), 0),
        ("tls", json!({"tls.crt": "a"}), 1),
        (
            "dockerconfigjson",
            json!({".dockerconfigjson": "{\"auths\": {}}"}),
            0,
        ),
        ("dockerconfigjson", json!({".dockerconfigjson": "auths"}), 1),
    ] {
        let secret_type = format!("kubernetes.io/{secret_type}");
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "type": secret_type, "stringData": data});
        let real = cluster.admin.send("create --dry-run=server", &secret);
        assert_eq!(real.succeeded, code == 0, "{real:#?}");
        check(cluster, &in_namespace(secret), "", code, &[]);
    }

    let valid = in_namespace(service("web"));
    let offline = ["2 admitted", "does not have the Namespace fresh yet"];
    check(cluster, &valid, "", 0, &offline);
    let namesake = with(
        service("web"),
        json!({"metadata": {"namespace": "default"}}),
    );
    cluster
        .admin
        .send("create -n default", &namesake)
        .succeeds();
    check(cluster, &valid, "", 0, &offline);

    // This user may create the Namespace, and nothing in any other.
    for arguments in [
        "create clusterrole founder --verb=create,patch --resource=namespaces",
        "create clusterrole patcher --verb=patch --resource=services",
        "create clusterrolebinding founder --clusterrole=founder --user=ann",
        "create clusterrolebinding patcher --clusterrole=patcher --user=ann",
    ] {
        cluster.admin.run(arguments).succeeds();
    }
    check(
        cluster,
        &valid,
        "--as ann --tool kubectl-server-side",
        0,
        &offline,
    );
}

/// A dry run allocates nothing, so the cluster does not see that two Services ask for one value.
pub fn shared_allocations(cluster: &TestCluster) {
    let port =
        |name, protocol| json!({"name": name, "port": 53, "protocol": protocol, "nodePort": 30053});
    let on_node_port =
        json!({"type": "NodePort", "ports": [port("tcp", "TCP"), port("udp", "UDP")]});
    let pair = |spec: &Value| ["a", "b"].map(|name| with(service(name), json!({"spec": spec})));
    for (spec, text) in [
        (
            on_node_port,
            "nodePort: the node port 30053 is taken by the Service dev/a",
        ),
        (
            json!({"clusterIP": "10.0.0.53"}),
            "spec.clusterIP: the address 10.0.0.53 is taken by the Service dev/a",
        ),
    ] {
        let services = pair(&spec);
        check(cluster, &services, "", 1, &[text, "1 admitted, 1 denied"]);
        apply(cluster, "kubectl", &services[0]);
        check(cluster, &services, "", 1, &["1 admitted, 1 denied"]);
        check(
            cluster,
            &services[1..],
            "",
            1,
            &["denied   CREATE Service dev/b"],
        );
        assert!(!cluster.admin.send("create", &services[1]).succeeded);
        cluster.admin.run("delete service a").succeeds();
    }
    let headless = pair(&json!({"clusterIP": "None"}));
    check(cluster, &headless, "", 0, &["2 admitted"]);
}

/// A binding may refer to a Role that the same deployment creates. The server looks for the role
/// only if the user may not bind every role.
pub fn missing_role(cluster: &TestCluster) {
    for arguments in [
        "create role binder --verb=create,patch --resource=roles,rolebindings",
        "create rolebinding binder --role=binder --user=ann",
    ] {
        cluster.admin.run(arguments).succeeds();
    }
    let rbac = |kind| json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": {"name": "reader"}});
    let reference =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"});
    let binding = with(rbac("RoleBinding"), json!({"roleRef": reference}));
    let texts = ["denied", "the missing object is the Role dev/reader"];
    check(
        cluster,
        std::slice::from_ref(&binding),
        "--as ann",
        1,
        &texts,
    );
    let texts = ["2 admitted", "does not have the Role dev/reader yet"];
    check(cluster, &[binding, rbac("Role")], "--as ann", 0, &texts);
}

/// An object that needs its CRD's new schema is checked offline.
pub fn changed_crd(cluster: &TestCluster) {
    apply(cluster, "kubectl", &widget("grown"));
    let mut crd = cluster.admin.get("crd widgets.example.com");
    policy(
        cluster,
        "example.com",
        "Widget",
        json!({"createOnly": "spec.disk"}),
    );
    let same = check(
        cluster,
        &[crd.clone(), widget("grown")],
        "policy.yaml",
        0,
        &[],
    );
    assert!(!same.contains("its CRD changes"), "{same}");

    let versions = crd["spec"]["versions"].as_array_mut().unwrap();
    let spec = &mut versions[0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    spec["properties"]["colour"] = json!({"type": "string"});
    versions.push(with(
        versions[0].clone(),
        json!({"name": "v2", "storage": false}),
    ));
    for (change, code, text) in [
        (json!({}), 0, "admitted UPDATE Widget"),
        (json!({"spec": {"colour": 1}}), 1, "spec.colour"),
        (
            json!({"spec": {"colour": "red"}}),
            0,
            "checked offline, since its CRD changes",
        ),
        (
            json!({"spec": {"colour": "red", "disk": "b"}}),
            1,
            "deny: r: spec.disk",
        ),
        (
            json!({"apiVersion": "example.com/v2", "spec": {"disk": "b"}}),
            1,
            "deny: r: spec.disk",
        ),
    ] {
        check(
            cluster,
            &[crd.clone(), with(widget("grown"), change)],
            "policy.yaml",
            code,
            &[text],
        );
    }
}

/// Hooks and forced objects are deleted and created again, and `generateName` always creates.
pub fn replaced(cluster: &TestCluster) {
    let job = |image: &str, annotations: Value| {
        let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": image}]});
        let job = object(
            "batch/v1",
            "Job",
            "migrate",
            json!({"template": {"spec": pod}}),
        );
        with(job, json!({"metadata": {"annotations": annotations}}))
    };
    apply(cluster, "kubectl", &job("app:1", json!({})));
    check(
        cluster,
        &[job("app:2", json!({}))],
        "",
        1,
        &["field is immutable"],
    );
    let hook = json!({"helm.sh/hook": "pre-upgrade"});
    let forced = json!({"kustomize.toolkit.fluxcd.io/force": "enabled"});
    for annotation in [&hook, &forced] {
        check(
            cluster,
            &[job("app:2", annotation.clone())],
            "",
            0,
            &["admitted CREATE Job"],
        );
        check(
            cluster,
            &[job("", annotation.clone())],
            "",
            1,
            &["image: Required value"],
        );
    }
    check(
        cluster,
        &[job("app:1", forced)],
        "",
        0,
        &["admitted UPDATE Job"],
    );
    policy(cluster, "batch", "Job", json!({"denyDelete": true}));
    check(
        cluster,
        &[job("app:2", hook)],
        "policy.yaml",
        1,
        &["denied   DELETE Job"],
    );

    let mut nameless = job("app:1", json!({}));
    nameless["metadata"] = json!({"generateName": "once-"});
    check(
        cluster,
        &[nameless],
        "",
        0,
        &["admitted CREATE Job dev/once- "],
    );
    assert_eq!(
        cluster.admin.get("jobs")["items"].as_array().unwrap().len(),
        1
    );
}
