//! What `manifest` prints for one rule: webhook rules, RBAC, notes and YAML quoting.

use field_guard_testkit::case::all_cases;
use field_guard_testkit::files::yaml_documents;
use field_guard_testkit::request::one_rule;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Table, TestDir, lint_codes, policy_document};

fn manifest(rule: Value) -> (Vec<Value>, String) {
    let run = TestDir::with_rule(rule)
        .run("manifest policy.yaml --module registry://r/m:v1 --crd @/tests/crds")
        .exits_with(0);
    (yaml_documents(&run.stdout), run.stderr)
}

/// Each webhook rule as `group version resources operations`.
fn webhook_rules(rule: Value) -> Vec<String> {
    let (documents, _) = manifest(rule);
    let joined = |list: &Value| {
        list.as_array()
            .unwrap()
            .iter()
            .map(|item| item.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(",")
    };
    let rules = documents[0]["spec"]["rules"].as_array().unwrap().iter();
    rules
        .map(|rule| {
            ["apiGroups", "apiVersions", "resources", "operations"]
                .map(|key| joined(&rule[key]))
                .join(" ")
        })
        .collect()
}

#[test]
fn the_webhook_rules_are_the_narrowest() {
    assert_eq!(
        webhook_rules(json!({"createOnly": "spec"})),
        ["example.com * widgets UPDATE"]
    );
    assert_eq!(
        webhook_rules(json!({"forbidden": "spec", "denyDelete": true, "apiVersions": "v1"})),
        ["example.com v1 widgets CREATE,UPDATE,DELETE"]
    );
    assert_eq!(
        webhook_rules(json!({"createOnly": "status.phase"})),
        ["example.com * widgets/status UPDATE"]
    );
    assert_eq!(
        webhook_rules(json!({"createOnly": "metadata.labels"})),
        ["example.com * widgets UPDATE"]
    );
    assert_eq!(
        webhook_rules(json!({"createOnly": "spec", "kinds": ["W*", "Gadget"]})),
        ["example.com * * UPDATE"]
    );
    assert_eq!(
        webhook_rules(
            json!({"apiGroups": ["", "apps"], "kinds": ["Endpoints", "Deployment"], "createOnly": "spec", "scale": {"resources": "deployments"}})
        ),
        [
            " * endpoints UPDATE",
            "apps * deployments,deployments/scale UPDATE"
        ]
    );
    assert_eq!(
        webhook_rules(
            json!({"apiGroups": "", "kinds": "Pod", "createOnly": ["metadata.labels", "spec.containers[name=*].resources"]})
        ),
        [" * pods,pods/resize,pods/status UPDATE"]
    );
}

#[test]
fn guesses_get_a_note() {
    assert_eq!(manifest(json!({"createOnly": "spec.disk"})).1, "");
    let mut table = Table::default();
    for rule in [
        json!({"createOnly": "spec.disc"}),
        json!({"kinds": "GadgetPolicy", "createOnly": "spec"}),
        json!({"apiGroups": "*.com", "createOnly": "spec"}),
    ] {
        table.add(rule.to_string(), manifest(rule).1);
    }
    assert_snapshot!(table);
}

#[test]
fn a_revert_gets_a_validating_policy_and_a_lookup_gets_rbac() {
    let rule = json!({"createOnly": "spec", "action": "revert", "references": [{"path": "spec.a", "required": true, "targets": [{"apiVersion": "networking.k8s.io/v1", "kind": "Ingress"}]}]});
    let (documents, _) = manifest(rule.clone());
    let [first, validating, role, binding] = documents.as_slice() else {
        panic!("{documents:?}")
    };
    let targets = &rule["references"][0]["targets"];
    for (policy, role, mutating, granted) in [
        (first, "revert", true, &Value::Null),
        (validating, "validate", false, targets),
    ] {
        let spec = &policy["spec"];
        assert_eq!(
            json!([
                policy["metadata"]["name"],
                spec["module"],
                spec["mutating"],
                spec["backgroundAudit"]
            ]),
            json!([
                format!("field-guard-{role}-any"),
                "registry://r/m:v1",
                mutating,
                !mutating
            ])
        );
        let mut settings = one_rule(rule.clone());
        settings["role"] = role.into();
        assert_eq!(spec["settings"], settings);
        assert_eq!(&spec["contextAwareResources"], granted);
    }
    assert_eq!(first["spec"]["rules"][0]["operations"], json!(["UPDATE"]));
    assert_eq!(
        role["rules"],
        json!([{"apiGroups": ["networking.k8s.io"], "resources": ["ingresses"], "verbs": ["get"]}])
    );
    assert_eq!(binding["roleRef"]["name"], role["metadata"]["name"]);
    assert_eq!(
        binding["subjects"],
        json!([{"kind": "ServiceAccount", "name": "policy-server", "namespace": "kubewarden"}])
    );
}

#[test]
fn every_valid_rule_gets_a_policy_that_can_enforce_it() {
    let dir = TestDir::empty();
    let rules = all_cases()
        .into_iter()
        .filter(|case| case.expect != "invalid")
        .flat_map(|case| case.settings()["rules"].as_array().unwrap().clone());
    let renamed = rules
        .enumerate()
        .filter(|(_, rule)| rule["action"] != "allow")
        .map(|(index, mut rule)| {
            rule["name"] = format!("r{index}").into();
            rule
        });
    let renamed: Vec<Value> = renamed.collect();
    // All of them together would not fit in policy-server's ConfigMap.
    for rules in renamed.chunks(1000) {
        dir.write("all.json", json!({"rules": rules}).to_string());
        let policies = dir.run("manifest all.json --module m").exits_with(0).stdout;
        let run = dir.run_with_input("lint - -o json", &policies);
        let report = run.json();
        let codes = lint_codes(&report);
        for code in [
            "never-sent",
            "open-subresource",
            "cannot-mutate",
            "not-granted",
            "stale-filter",
        ] {
            assert!(!codes.contains(&code), "{code}: {run}");
        }
    }
}

#[test]
fn strings_that_look_like_other_yaml_are_quoted() {
    let texts = [
        "yes",
        "No",
        "on",
        "y",
        "n",
        "~",
        "null",
        "",
        "0777",
        "0o17",
        "0X1f",
        "0b1",
        "08",
        "1_000",
        "1_",
        "1e3",
        "1E3",
        "+.5",
        "1.",
        ".inf",
        "<<",
        "=",
        "*a",
        "&a",
        "!a",
        "a: b",
        "a #b",
        "- a",
        " a",
        "a ",
        "a\nb\n",
        "a\n---\nkind: Evil",
        "a\tb",
        "\u{1b}",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
        "{a}",
        "'",
        "\"",
        "\\",
        "%a",
        "@a",
        "`a",
    ];
    let default: Value = texts.iter().map(|text| (*text, *text)).collect();
    let dir = TestDir::with_rule(json!({"createOnly": [{"path": "spec.a", "default": default}]}));
    let run = dir
        .run("manifest policy.yaml --module a:{b}#c")
        .exits_with(0);
    assert_eq!(yaml_documents(&run.stdout)[0]["spec"]["module"], "a:{b}#c");
    // Read back as kubectl would, the default is still equal to the same value in an object.
    dir.write("policy.yaml", run.stdout)
        .write_update(json!({}), json!({"spec": {"a": default}}));
    dir.check("").exits_with(0);
    dir.write_update(json!({}), json!({"spec": {"a": 1}}))
        .check("")
        .exits_with(1);
}

#[test]
fn bad_arguments_are_refused() {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    assert_snapshot!(dir.run("manifest policy.yaml"), @"
    exit_code: 2
    ----- stderr -----
    error: the following required arguments were not provided:
      --module <URL>

    Usage: field-guard manifest --module <URL> <SETTINGS>

    For more information, try '--help'.
    ");
    assert_snapshot!(dir.run("manifest policy.yaml --module m --name Not_A_Name"), @"
    exit_code: 2
    ----- stderr -----
    error: invalid value 'Not_A_Name' for '--name <NAME>': a name has up to 200 lower-case letters, digits, dots and dashes, with at most 63 between dots

    For more information, try '--help'.
    ");
    assert_snapshot!(dir.run("manifest @/examples --module m"), @"
    exit_code: 2
    ----- stderr -----
    error: [ROOT]/examples/aws-cluster.yaml:29: these settings differ from those at [ROOT]/examples/autoscaled-replicas.yaml:124; give only one of them
    ");
}

#[test]
fn each_group_gets_the_kinds_that_it_may_have() {
    let deleting = |groups: Value, kinds: &str| {
        webhook_rules(json!({"apiGroups": groups, "kinds": kinds, "denyDelete": true}))
    };
    assert_eq!(
        deleting(json!(["", "serving.knative.dev"]), "Service"),
        [
            " * services DELETE",
            "serving.knative.dev * services DELETE"
        ]
    );
    assert_eq!(
        deleting(json!(["apps", "argoproj.io"]), "Rollout"),
        ["argoproj.io * rollouts DELETE"]
    );
    assert_eq!(
        deleting("apps".into(), "*Set"),
        ["apps * daemonsets,replicasets,statefulsets DELETE"]
    );
    assert_eq!(
        webhook_rules(
            json!({"apiGroups": "", "kinds": "Pod", "createOnly": "spec.containers.image"})
        ),
        [" * pods UPDATE"]
    );
}

#[test]
fn dropped_options_of_a_policy_document_get_a_note() {
    let policy = policy_document(json!({"denyDelete": true}), json!({"objectSelector": {}}));
    let run = TestDir::empty()
        .write("p.yaml", policy.to_string())
        .run("manifest p.yaml --module m")
        .exits_with(0);
    assert_snapshot!(run.stderr, @"
    note: only the policy's settings are copied; add its objectSelector again
    note: guessed the plural widgets for Widget; give its CRD with --crd to get its real plural and versions
    ");
}

#[test]
fn a_subresource_that_can_set_a_shadowed_field_is_sent() {
    let hatch = |field: &str| {
        let entry =
            json!({"path": "spec.containers[name=*].args[*]", "shadows": {"--cpus": field}});
        json!({"apiGroups": "", "kinds": "Pod", "escapeHatches": [entry]})
    };
    let is_resize_sent = |rule| {
        webhook_rules(rule)
            .iter()
            .any(|webhook| webhook.contains("pods/resize"))
    };
    assert!(is_resize_sent(hatch("resources.limits.cpu")));
    assert!(!is_resize_sent(hatch("workingDir")));
}

#[test]
fn background_audit_is_off_if_a_creation_can_only_warn() {
    let exception = json!({"name": "x", "users": "a", "action": "revert"});
    let rule = json!({"createOnly": "spec.size", "forbidden": "spec.disk", "action": "warn", "exceptions": [exception]});
    assert_eq!(manifest(rule).0[1]["spec"]["backgroundAudit"], false);
}

#[test]
fn invisible_characters_are_escaped_and_read_back() {
    for character in [
        '\u{ad}',
        '\u{61c}',
        '\u{202e}',
        '\u{2060}',
        '\u{feff}',
        '\u{e0041}',
    ] {
        let text = format!("a\\'{character}b\\0{character}\0{character}\u{2028}\u{85}");
        let exception =
            json!({"name": "x", "users": "a", "action": "warn", "labels": {&text: text}});
        let rule = json!({"denyDelete": true, "message": text, "exceptions": [exception]});
        let dir = TestDir::with_rule(rule.clone());
        let run = dir.run(&format!(
            "manifest policy.yaml --module registry://r/{character}"
        ));
        assert!(run.stdout.is_ascii(), "{run:?}");
        let spec = &yaml_documents(&run.stdout)[0]["spec"];
        assert_eq!(spec["settings"], one_rule(rule));
        assert_eq!(spec["module"], format!("registry://r/{character}"));
    }
}
