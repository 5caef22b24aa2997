//! What differs between releases of Kubernetes: the rules, the feature gates, the APIs and their fields.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir, job, merged, object};

const MINORS: std::ops::RangeInclusive<u8> = 30..=37;

/// An update, with a label that becomes its object's name, and the releases that admit it.
type Case = (&'static str, Value, Value, fn(u8) -> bool);

/// Checks all the updates in one run for each release.
#[track_caller]
fn assert_admitted_in(cases: &[Case]) {
    let stream = |side: fn(&Case) -> &Value| {
        let objects = cases.iter().filter(|case| !side(case).is_null());
        let named = objects.map(|case| merged(side(case), json!({"metadata": {"name": case.0}})));
        named.collect::<Value>().to_string()
    };
    let dir = TestDir::empty();
    dir.write("old.json", stream(|case| &case.1))
        .write("new.json", stream(|case| &case.2));
    for minor in MINORS {
        let flags = format!("--tool kubectl --kube-version 1.{minor} -o json");
        let report = dir
            .run(&format!("check --old old.json --new new.json {flags}"))
            .json();
        let results = report["results"].as_array().unwrap();
        for (name, _, _, is_admitted) in cases {
            let result = results
                .iter()
                .find(|result| result["name"] == *name)
                .unwrap();
            assert_eq!(
                result["allowed"],
                is_admitted(minor),
                "1.{minor}: {result:#}"
            );
        }
    }
}

fn check(old: Option<&Value>, new: &Value, flags: &str) -> Run {
    let dir = TestDir::empty();
    dir.write("new.yaml", new.to_string());
    let Some(old) = old else {
        return dir.run(&format!("check --new new.yaml {flags}"));
    };
    dir.write("old.yaml", old.to_string());
    dir.run(&format!("check --old old.yaml --new new.yaml {flags}"))
}

fn live(object: &Value, status: Value) -> Value {
    merged(object, json!({"metadata": {"uid": "u"}, "status": status}))
}

fn with_pod(workload: &Value, pod: Value) -> Value {
    merged(workload, json!({"spec": {"template": {"spec": pod}}}))
}

fn with_container(workload: &Value, container: Value) -> Value {
    let container = merged(&json!({"name": "c", "image": "a:1"}), container);
    with_pod(workload, json!({"containers": [container]}))
}

fn workload(kind: &str, spec: Value) -> Value {
    let labels = json!({"app": "x"});
    let base =
        json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
    let workload = object("apps/v1", kind, json!({"spec": merged(&base, spec)}));
    with_container(&workload, json!({}))
}

fn suspended_job() -> Value {
    merged(&job("a:1"), json!({"spec": {"suspend": true}}))
}

fn with_cpu(job: &Value) -> Value {
    with_container(job, json!({"resources": {"requests": {"cpu": "2"}}}))
}

#[test]
fn a_suspended_job_can_change_more_from_1_36_on() {
    let job = suspended_job();
    let moved = with_pod(&job, json!({"nodeSelector": {"disk": "ssd"}}));
    let started = |condition: &str, active: u8| {
        let conditions = json!([{"type": condition, "status": "True"}]);
        live(
            &job,
            json!({"startTime": "2026-01-01T00:00:00Z", "active": active, "conditions": conditions}),
        )
    };
    let running = merged(&job, json!({"spec": {"suspend": false}}));
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("nodes", job.clone(), moved.clone(), |_| true),
        ("resources", job.clone(), with_cpu(&job), |minor| minor >= 36),
        ("resources-and-resume", job.clone(), with_cpu(&running), |minor| minor >= 36),
        ("resources-and-suspend", running.clone(), with_cpu(&job), |_| false),
        ("pod-resources", job.clone(), with_pod(&job, json!({"resources": {"limits": {"cpu": "1"}}})), |minor| matches!(minor, 32 | 33)),
        ("image", job.clone(), with_container(&job, json!({"image": "a:2"})), |_| false),
        ("started-nodes", started("Suspended", 0), moved.clone(), |minor| minor >= 36),
        ("started-resources", started("Suspended", 0), with_cpu(&job), |minor| minor >= 36),
        ("active-nodes", started("Suspended", 1), moved.clone(), |_| false),
        ("active-resources", started("Suspended", 1), with_cpu(&job), |_| false),
        ("complete", started("Complete", 0), with_cpu(&job), |_| false),
    ]);
}

#[test]
fn a_suspended_jobs_verdict_says_what_it_assumes_or_waits_for() {
    let job = suspended_job();
    let moved = with_pod(&job, json!({"nodeSelector": {"disk": "ssd"}}));
    let active = live(
        &job,
        json!({"startTime": "2026-01-01T00:00:00Z", "active": 1}),
    );
    let mut table = Table::default();
    for (label, old) in [("a manifest", &job), ("an active Job", &active)] {
        for flag in ["--kube-version 1.35", ""] {
            table.add(format!("{label} {flag}"), check(Some(old), &moved, flag));
        }
    }
    assert_snapshot!(table);
}

#[test]
fn a_gated_field_is_immutable_once_its_gate_is_on() {
    let job = job("a:1");
    let pod = |pod| with_pod(&job, pod);
    let container = |container| with_container(&job, container);
    let spec = |spec| merged(&job, json!({"spec": spec}));
    let image =
        |reference| pod(json!({"volumes": [{"name": "m", "image": {"reference": reference}}]}));
    let bundle = |name| {
        let sources = json!([{"clusterTrustBundle": {"name": name, "path": "ca"}}]);
        pod(json!({"volumes": [{"name": "m", "projected": {"sources": sources}}]}))
    };
    let managed = spec(json!({"managedBy": "example.com/queue"}));
    let device = |size| {
        let exactly = json!({"deviceClassName": "gpu", "capacity": {"requests": {"memory": size}}});
        let devices = json!({"requests": [{"name": "r", "exactly": exactly}]});
        object(
            "resource.k8s.io/v1",
            "ResourceClaim",
            json!({"spec": {"devices": devices}}),
        )
    };
    // A field is refused both before it exists, and once its gate is on.
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("image", image("m:1"), image("m:2"), |minor| (31..=34).contains(&minor)),
        ("live-image", live(&image("m:1"), json!({})), image("m:2"), |_| false),
        ("hostname", job.clone(), pod(json!({"hostnameOverride": "h"})), |minor| minor == 34),
        ("restart", job.clone(), container(json!({"restartPolicy": "Never"})), |minor| minor == 34),
        ("bundle", bundle("a"), bundle("b"), |minor| minor <= 36),
        ("users", job.clone(), pod(json!({"hostUsers": false})), |minor| minor <= 32),
        ("groups", job.clone(), pod(json!({"securityContext": {"supplementalGroupsPolicy": "Strict"}})), |minor| matches!(minor, 31 | 32)),
        ("signal", job.clone(), container(json!({"lifecycle": {"stopSignal": "SIGINT"}})), |minor| minor >= 33),
        ("managed-again", managed.clone(), managed.clone(), |minor| minor >= 32),
        ("no-longer-managed", managed.clone(), job.clone(), |minor| minor <= 31),
        ("capacity", device("1Gi"), device("2Gi"), |minor| matches!(minor, 34 | 35)),
    ]);
    let run = check(Some(&image("m:1")), &image("m:2"), "--kube-version 1.33");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Job default/x (new.yaml:1)
      note: the feature gate ImageVolume is assumed to be off, as in Kubernetes 1.33, so its fields are dropped; if it is on, the verdict may differ
    1 request: 1 admitted
    ");
}

#[test]
fn storage_rules_differ_between_releases() {
    let node = |id, count| {
        let drivers = json!([{"name": "d", "nodeID": id, "allocatable": {"count": count}}]);
        object(
            "storage.k8s.io/v1",
            "CSINode",
            json!({"spec": {"drivers": drivers}}),
        )
    };
    let claim = |size, class: Option<&str>| {
        let spec =
            json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
        let spec = merged(&spec, json!({"volumeAttributesClassName": class}));
        object("v1", "PersistentVolumeClaim", json!({"spec": spec}))
    };
    let never_grew = live(
        &claim("9Gi", None),
        json!({"phase": "Bound", "capacity": {"storage": "1Gi"}}),
    );
    let pending = live(&claim("1Gi", None), json!({"phase": "Pending"}));
    let volume = |class| {
        let spec = json!({"csi": {"driver": "d", "volumeHandle": "h"}, "volumeAttributesClassName": class});
        object("v1", "PersistentVolume", json!({"spec": spec}))
    };
    let history = |limit| workload("StatefulSet", json!({"revisionHistoryLimit": limit}));
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("allocatable", node("a", 1), node("a", 2), |minor| minor >= 35),
        ("node-id", node("a", 1), node("b", 1), |_| false),
        ("recover", never_grew, claim("2Gi", None), |minor| minor >= 32),
        ("attributes", pending, claim("1Gi", Some("gold")), |minor| minor <= 33),
        ("volume-attributes", volume("gold"), volume("silver"), |minor| minor >= 31),
        ("history", history(1), history(2), |minor| minor >= 33),
    ]);
}

#[test]
fn the_kinds_that_become_stable_in_1_37_have_schemas_and_rules() {
    let migration = |spec| {
        object(
            "storagemigration.k8s.io/v1",
            "StorageVersionMigration",
            json!({"spec": spec}),
        )
    };
    let of = |resource| migration(json!({"resource": {"group": "", "resource": resource}}));
    let bundle = object(
        "certificates.k8s.io/v1",
        "ClusterTrustBundle",
        json!({"spec": {"trustBundle": "pem"}}),
    );
    let signed = merged(&bundle, json!({"spec": {"signerName": "example.com/a"}}));
    let request = json!({"spec": {"signerName": "example.com/a", "stubPKCS10Request": "AA=="}});
    let request = object("certificates.k8s.io/v1", "PodCertificateRequest", request);
    let with_key = merged(&request, json!({"spec": {"pkixPublicKey": "AA=="}}));
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("request", Value::Null, request, |minor| minor == 37),
        ("beta-field", Value::Null, with_key, |_| false),
        ("misspelt", Value::Null, migration(json!({"resourse": {}})), |_| false),
        ("same", of("secrets"), of("secrets"), |minor| minor == 37),
        ("other", of("secrets"), of("pods"), |_| false),
        ("bundle", Value::Null, bundle.clone(), |minor| minor == 37),
        ("signer", bundle, signed, |_| false),
    ]);
}

#[test]
fn an_api_that_is_not_served_is_denied_with_what_to_write_instead() {
    let mut table = Table::default();
    for (api_version, kind, version) in [
        ("batch/v1beta1", "CronJob", "1.34"),
        ("extensions/v1beta1", "Deployment", "1.37"),
        ("extensions/v1beta1", "Ingress", "1.30"),
        ("policy/v1beta1", "PodSecurityPolicy", "1.37"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.37"),
        ("events.k8s.io/v1beta1", "Event", "1.37"),
        ("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "1.32"),
        ("resource.k8s.io/v1", "DeviceClass", "1.33"),
        ("resource.k8s.io/v1beta1", "DeviceClass", "1.33"),
        ("resource.k8s.io/v1beta1", "DeviceClass", "1.34"),
        ("apps/v1", "Deploymint", "1.37"),
        ("apps/v2", "Deployment", "1.37"),
        ("app/v1", "Deployment", "1.37"),
        ("v1", "Deployment", "1.37"),
        ("networking.k8s.io/v1", "HTTPRoute", "1.37"),
    ] {
        let manifest = object(api_version, kind, json!({}));
        let run = check(None, &manifest, &format!("--kube-version {version}")).exits_with(1);
        table.add(format!("{api_version} {kind} on {version}"), run.stdout);
    }
    assert_snapshot!(table);
}

#[test]
fn an_api_that_may_be_served_is_admitted() {
    let new = |api_version, kind| object(api_version, kind, json!({}));
    let class = object(
        "resource.k8s.io/v1beta1",
        "DeviceClass",
        json!({"spec": {}}),
    );
    let cron_job = new("batch/v1beta1", "CronJob");
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("route", Value::Null, new("gateway.networking.k8s.io/v1", "HTTPRoute"), |_| true),
        ("snapshot", Value::Null, new("snapshot.storage.k8s.io/v1", "VolumeSnapshot"), |_| true),
        ("knative", Value::Null, new("serving.knative.dev/v1", "Service"), |_| true),
        ("review", Value::Null, new("authentication.k8s.io/v1", "TokenReview"), |_| true),
        ("flow", Value::Null, new("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema"), |minor| minor <= 31),
        // A deployed object shows that its API is enabled, but not that the cluster still has it.
        ("deployed", class.clone(), class.clone(), |minor| minor >= 32),
        ("beside", Value::Null, class, |minor| minor >= 32),
        ("removed", cron_job.clone(), cron_job, |_| false),
    ]);
}

#[test]
fn a_crd_serves_only_its_served_versions() {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    // A CRD may be in a group of Kubernetes' own.
    let spec = json!({
        "group": "networking.k8s.io",
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": false, "storage": false, "schema": schema},
            {"name": "v2", "served": true, "storage": true, "schema": schema},
        ],
    });
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        json!({"spec": spec}),
    );
    let dir = TestDir::empty();
    dir.write("crd.yaml", crd.to_string());
    let mut table = Table::default();
    for version in ["v1", "v2", "v3"] {
        let widget = object(&format!("networking.k8s.io/{version}"), "Widget", json!({}));
        dir.write("new.yaml", widget.to_string());
        table.add(
            version.into(),
            dir.run("check --crd crd.yaml --new new.yaml"),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_field_that_the_release_lacks_is_unknown() {
    let deployment = workload("Deployment", json!({}));
    let volumes =
        json!([{"name": "a", "emptyDir": {}}, {"name": "m", "image": {"reference": "m:1"}}]);
    let image = with_pod(&deployment, json!({"volumes": volumes}));
    let claims = |claim| {
        with_pod(
            &deployment,
            json!({"resourceClaims": [merged(&claim, json!({"name": "gpu"}))]}),
        )
    };
    let reference = with_pod(
        &deployment,
        json!({"workloadRef": {"name": "w", "podGroup": "g"}}),
    );
    let labelled = merged(
        &deployment,
        json!({"metadata": {"labels": {"image": "a", "resources": "b"}}}),
    );
    #[rustfmt::skip]
    assert_admitted_in(&[
        ("image", Value::Null, image.clone(), |minor| minor >= 31),
        ("claim", Value::Null, claims(json!({"resourceClaimName": "a"})), |minor| minor >= 31),
        ("source", Value::Null, claims(json!({"source": {"resourceClaimName": "a"}})), |minor| minor == 30),
        ("reference", Value::Null, reference, |minor| minor == 35),
        ("same-names", Value::Null, with_cpu(&labelled), |_| true),
    ]);
    let mut table = Table::default();
    for tool in ["helm", "helm-client-side"] {
        let flags = format!("--kube-version 1.30 --tool {tool}");
        table.add(flags.clone(), check(None, &image, &flags));
    }
    assert_snapshot!(table);
}

#[test]
fn rolling_update_goes_only_with_its_own_type() {
    let of = |kind, strategy| {
        let field = if kind == "Deployment" {
            "strategy"
        } else {
            "updateStrategy"
        };
        workload(kind, json!({field: strategy}))
    };
    let both = |name| json!({"type": name, "rollingUpdate": {}});
    let only = |name| json!({"type": name});
    let mut table = Table::default();
    for (kind, old, new, flags) in [
        ("Deployment", None, both("Recreate"), ""),
        ("Deployment", Some(only("Recreate")), both("Recreate"), ""),
        (
            "Deployment",
            Some(only("RollingUpdate")),
            only("Recreate"),
            "--tool helm",
        ),
        (
            "Deployment",
            Some(only("RollingUpdate")),
            only("Recreate"),
            "--tool kubectl",
        ),
        (
            "StatefulSet",
            Some(Value::Null),
            only("OnDelete"),
            "--tool kubectl",
        ),
        ("StatefulSet", None, only("Recreate"), "--kube-version 1.36"),
        ("StatefulSet", None, only("Recreate"), "--kube-version 1.37"),
        ("StatefulSet", None, both("Recreate"), "--kube-version 1.37"),
        (
            "StatefulSet",
            Some(only("Recreate")),
            only("Recreate"),
            "--kube-version 1.37",
        ),
        ("DaemonSet", None, both("OnDelete"), ""),
        ("DaemonSet", None, only("Recreate"), ""),
    ] {
        let label = format!(
            "{kind} from {} to {new} {flags}",
            old.as_ref().map_or("nothing".into(), Value::to_string)
        );
        let old = old.map(|old| of(kind, old));
        table.add(label, check(old.as_ref(), &of(kind, new), flags));
    }
    assert_snapshot!(table);
}
