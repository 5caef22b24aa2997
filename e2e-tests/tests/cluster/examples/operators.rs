//! The examples for particular operators and tools: vSphere, Tanzu, OpenStack, Cluster API and
//! Pulumi.

use field_guard_e2e::command::manifest;
use field_guard_testkit::files;
use field_guard_testkit::request::{managed_by, owned_by};
use serde_json::{Value, json};

use crate::objects::object;
use crate::test_cluster::{TestCluster, WITH_CRDS};

/// A controller's patch is stored without its change to a create-only field.
pub fn controller_patch(cluster: &TestCluster) {
    let spec =
        json!({"imageName": "vmi-0a0044d7", "className": "small", "powerState": "poweredOff"});
    let vm = object(
        "vmoperator.vmware.com/v1alpha1",
        "VirtualMachine",
        "worker",
        spec,
    );
    cluster.admin.send("create", &vm).succeeds();
    let target = "virtualmachine worker";
    let controller = cluster
        .admin
        .as_user("system:serviceaccount:svc-tkg-domain-c8:default");
    let patch = json!({"spec": {"imageName": "ubuntu", "powerState": "poweredOn"}});
    let repatch = || controller.patch(&format!("{target} --field-manager=capv"), &patch);

    let strict = json!({"rules": [{"name": "strict", "apiGroups": "vmoperator.vmware.com", "kinds": "VirtualMachine", "createOnly": "spec.imageName"}]});
    cluster.with_policies(&manifest("strict-vm", &strict, WITH_CRDS), || {
        repatch().is_denied("strict: spec.imageName");
        cluster.with_example("vsphere-machines", || {
            repatch().warns(r#"spec.imageName is create-only: cannot change "vmi-0a0044d7" to "ubuntu" (reverted)"#);
            let stored = cluster.admin.get(target);
            assert_eq!(stored["spec"], json!({"imageName": "vmi-0a0044d7", "className": "small", "powerState": "poweredOn"}));
            assert_eq!(owned_by(&stored, "capv"), ["/f:spec", "/f:spec/f:powerState"]);
            assert!(owned_by(&stored, "kubectl-create").contains(&"/f:spec/f:imageName".into()));
            cluster.assert_writes_nothing(target, || repatch().warns("(reverted)"));
            let change = json!({"spec": {"className": "large"}});
            cluster.user.patch(target, &change).is_denied("Create a new VirtualMachine instead.");
        });
    });
}

/// Velero may create an object before the one that it refers to, and a user may not.
pub fn restore(cluster: &TestCluster) {
    const TANZU: &str = "run.tanzu.vmware.com/v1alpha3";
    let bootstrap = |name, group: &str, kind: &str| {
        let reference = json!({"apiGroup": group, "kind": kind, "name": name});
        object(
            TANZU,
            "ClusterBootstrap",
            name,
            json!({"kapp": {"valuesFrom": {"providerRef": reference}}}),
        )
    };
    let with_kapp = |name| bootstrap(name, "run.tanzu.vmware.com", "KappControllerConfig");
    let TestCluster { admin, user, .. } = cluster;

    let required = cluster.example("tanzu-bootstrap-required");
    cluster.with_policies(&required, || {
        let denial = user
            .send("create", &with_kapp("typo"))
            .is_denied(r#"needs the RBAC verb "get""#);
        assert!(
            denial.contains("lookup failed") && !denial.contains("not found"),
            "{denial}"
        );
        cluster.with_rbac(&required, "kappcontrollerconfigs", || {
            let velero = admin.as_user("system:serviceaccount:velero:velero");
            let mut restored = with_kapp("restored");
            restored["metadata"]["labels"] = json!({"velero.io/restore-name": "nightly"});
            user.send("create", &restored).is_denied("not found");
            velero
                .send("create", &restored)
                .warns(r#"KappControllerConfig "restored" not found"#);
            let mut entry = managed_by("tanzu-addons", json!({"f:spec": {"f:kapp": {}}}));
            entry["apiVersion"] = json!(TANZU);
            let owners = json!({"metadata": {"managedFields": [entry]}});
            velero
                .patch("clusterbootstrap restored", &owners)
                .succeeds_silently();
            assert_eq!(
                owned_by(&admin.get("clusterbootstrap restored"), "tanzu-addons").len(),
                2
            );

            let mut own = with_kapp("own");
            own["metadata"]["finalizers"] = json!(["example.com/hold"]);
            user.send("create", &own)
                .is_denied(r#"KappControllerConfig "own" not found in namespace "dev""#);
            user.send(
                "create",
                &object(TANZU, "KappControllerConfig", "own", json!({})),
            )
            .succeeds();
            user.send("create", &own).succeeds_silently();
            user.run("delete kappcontrollerconfig/own clusterbootstrap/own --wait=false")
                .succeeds();
            // The config is gone, so a needless lookup would fail.
            user.patch(
                "clusterbootstrap own",
                &json!({"metadata": {"finalizers": null}}),
            )
            .succeeds_silently();
            assert!(
                admin
                    .run("get clusterbootstrap own")
                    .stderr
                    .contains("NotFound")
            );

            let uninstalled = bootstrap("cpi", "cpi.tanzu.vmware.com", "VSphereCPIConfig");
            user.send("create", &uninstalled)
                .is_denied("not found: the kind is not installed");
        });
    });
    cluster.with_example("tanzu-bootstrap", || {
        cluster.with_rbac(&required, "kappcontrollerconfigs", || {
            user.send("create", &with_kapp("early")).warns("not found");
        });
    });
}

/// A key in `valueSpecs` may not clash with a real field.
pub fn escape_hatch(cluster: &TestCluster) {
    let machine = |name, key: &str| {
        let port = json!({"macAddress": "fa:16:3e:00:00:01", "valueSpecs": [{"name": "a", "key": key, "value": "x"}]});
        object(
            "infrastructure.cluster.x-k8s.io/v1beta1",
            "OpenStackMachine",
            name,
            json!({"flavor": "s", "ports": [port]}),
        )
    };
    let user = &cluster.user;
    user.send("create", &machine("old", "mac_address"))
        .succeeds();
    cluster.with_example("openstack-value-specs", || {
        user.send("create", &machine("new", "mac_address"))
            .is_denied("clashes with the field macAddress");
        cluster
            .admin
            .as_user("system:serviceaccount:capi-system:capi-manager")
            .send("create", &machine("clone", "mac_address"))
            .warns("clashes with the field macAddress");
        user.send("create", &machine("new", "acme:qos"))
            .succeeds_silently();
        user.patch("openstackmachine old", &json!({"spec": {"flavor": "l"}}))
            .succeeds_silently();
    });
    cluster.with_example("openstack-value-specs-ignored", || {
        user.send("create", &machine("newer", "acme:qos"))
            .warns("ignores valueSpecs");
    });
}

/// Cluster API's own dry-run is admitted, and no other write to the template is.
pub fn dry_run(cluster: &TestCluster) {
    let template = |flavor: &str, annotations: Value| {
        let spec = json!({"template": {"spec": {"flavor": flavor, "image": "kube"}}});
        let mut template = object(
            "infrastructure.cluster.x-k8s.io/v1beta2",
            "CloudscaleMachineTemplate",
            "md-0",
            spec,
        );
        template["metadata"]["annotations"] = annotations;
        template
    };
    let annotated = template(
        "flex-16-8",
        json!({"topology.cluster.x-k8s.io/dry-run": ""}),
    );
    let capi = cluster
        .admin
        .as_user("system:serviceaccount:capi-system:capi-manager");
    let (apply, dry_run_apply) = (
        "apply --server-side",
        "apply --server-side --dry-run=server",
    );
    cluster.with_example("cluster-api-templates", || {
        capi.send(apply, &template("flex-8-4", json!({})))
            .succeeds_silently();
        cluster.assert_writes_nothing("cloudscalemachinetemplate md-0", || {
            assert!(
                capi.send(&format!("{dry_run_apply} --output=json"), &annotated)
                    .succeeds()
                    .stdout
                    .contains("flex-16-8")
            );
            capi.send(dry_run_apply, &template("flex-16-8", json!({})))
                .is_denied("spec.template.spec.flavor");
            capi.send(apply, &annotated)
                .is_denied("spec.template.spec.flavor");
        });
    });
}

/// Pulumi changes an image, and does not get to own the labels.
pub fn takeover(cluster: &TestCluster) {
    const PULUMI: &str = "pulumi-kubernetes-4f9c21ab";
    let labels = json!({"k8s-app": "kube-proxy"});
    let daemon_set = |image: &str| {
        let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "kube-proxy", "image": image}]}});
        object(
            "apps/v1",
            "DaemonSet",
            "kube-proxy",
            json!({"template": pod}),
        )
    };
    let apply = |manager: &str, manifest: &Value| {
        let command = format!(
            "apply -n kube-system --server-side --force-conflicts --field-manager={manager}"
        );
        cluster.user.send(&command, manifest)
    };
    let mut installed = daemon_set("kube-proxy:v1");
    installed["spec"]["selector"] = json!({"matchLabels": labels});
    apply("eks", &installed).succeeds();

    let (target, patch) = (
        "daemonset kube-proxy -n kube-system",
        daemon_set("kube-proxy:v2"),
    );
    // What the example's comment tells those to do who would rather refuse.
    let mut refusing = files::example_settings("pulumi-ownership");
    for rule in refusing["rules"].as_array_mut().unwrap() {
        rule.as_object_mut().unwrap().remove("action");
    }
    cluster.with_policies(&manifest("pulumi-refused", &refusing, &[]), || {
        apply(PULUMI, &patch)
            .is_denied(r#"spec.template.metadata.labels.k8s-app is owned by "eks""#);
    });
    cluster.with_example("pulumi-ownership", || {
        apply(PULUMI, &patch).warns("(reverted)");
        let stored = cluster.admin.get(target);
        assert_eq!(
            stored["spec"]["template"]["spec"]["containers"][0]["image"],
            "kube-proxy:v2"
        );
        let owns = |manager, part: &str| {
            owned_by(&stored, manager)
                .iter()
                .any(|field| field.contains(part))
        };
        assert!(
            owns(PULUMI, "f:image") && !owns(PULUMI, "f:labels") && owns("eks", "f:labels"),
            "{stored}"
        );
        cluster.assert_writes_nothing(target, || apply(PULUMI, &patch).warns("(reverted)"));
    });
}
