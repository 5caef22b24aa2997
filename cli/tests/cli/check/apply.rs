//! An apply has the same result for a built-in kind and for a custom kind of the same shape.

use serde_json::{Value, json};

use crate::support::{Run, TestDir, merged};

/// Both kinds keep strings in a map called `data`.
const KINDS: [(&str, &str); 2] = [("v1", "ConfigMap"), ("example.com/v1", "Profile")];

const PROFILE_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: profiles.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Profile, plural: profiles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          data: {type: object, additionalProperties: {type: string}}
";

/// A `managedFields` entry that owns these keys of `data`.
fn owning(api_version: &str, manager: &str, operation: &str, keys: &[&str]) -> Value {
    let fields: Value = keys
        .iter()
        .map(|key| (format!("f:{key}"), json!({})))
        .collect();
    json!({
        "manager": manager, "operation": operation, "apiVersion": api_version,
        "fieldsType": "FieldsV1", "fieldsV1": {"f:data": fields},
    })
}

/// Checks an update with `data.region` frozen. With an empty `policy`, the server's rules decide.
fn check(policy: &str, old: Value, new: Value) -> Run {
    let rule = json!({"apiGroups": ["", "example.com"], "kinds": ["ConfigMap", "Profile"], "createOnly": "data.region"});
    TestDir::with_rule(rule)
        .write("crd.yaml", PROFILE_CRD)
        .write_update(old, new)
        .run(&format!(
            "check {policy} --crd crd.yaml --old old.yaml --new new.yaml -o json"
        ))
}

#[test]
fn a_field_that_the_applier_omits_is_removed_although_an_updater_owns_as_many_fields() {
    for (api_version, kind) in KINDS {
        let manifest = json!({"apiVersion": api_version, "kind": kind, "data": {"tier": "gold", "cpu": "4", "disk": "9"}});
        let managers = [
            owning(api_version, "flux", "Apply", &["tier", "region"]),
            owning(api_version, "kubectl-edit", "Update", &["cpu", "disk"]),
        ];
        let metadata = json!({"uid": "u", "resourceVersion": "7", "managedFields": managers});
        let live = merged(
            &manifest,
            json!({"metadata": metadata, "data": {"region": "eu"}}),
        );
        let report = check("policy.yaml", live, manifest).exits_with(1).json();
        let violation = &report["results"][0]["violations"][0];
        assert_eq!(violation["path"], "data.region", "{kind}");
    }
}

#[test]
fn a_field_of_another_manager_stays_in_an_export_without_a_uid() {
    for (api_version, kind) in KINDS {
        let manifest = json!({"apiVersion": api_version, "kind": kind, "data": {"tier": "silver"}});
        let managers = [
            owning(api_version, "flux", "Apply", &["tier"]),
            owning(api_version, "placer", "Update", &["region"]),
        ];
        let metadata =
            json!({"creationTimestamp": "2026-03-01T08:00:00Z", "managedFields": managers});
        let data = json!({"tier": "gold", "region": "eu"});
        let export = merged(&manifest, json!({"metadata": metadata, "data": data}));
        check("policy.yaml", export, manifest).exits_with(0);
    }
}

#[test]
fn a_terminating_object_gets_no_new_finalizer() {
    for (api_version, kind) in KINDS {
        let terminating = |finalizers: &[&str]| {
            let metadata = json!({"uid": "u", "resourceVersion": "7", "deletionTimestamp": "2026-03-01T08:00:00Z", "finalizers": finalizers});
            json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
        };
        let (backup, audit) = ("example.com/backup", "example.com/audit");
        let run = check("", terminating(&[backup]), terminating(&[backup, audit]));
        let report = run.exits_with(1).json();
        let path = report["results"][0]["violations"][0]["path"].as_str();
        assert!(
            path.unwrap().starts_with("metadata.finalizers"),
            "{report:#}"
        );
        check("", terminating(&[backup, audit]), terminating(&[backup])).exits_with(0);
    }
}
